//! Time and memory at 100,000 and 1,000,000 commits, for three shapes of history.
#![allow(missing_docs, reason = "criterion's macros define public functions")]
#![allow(clippy::print_stdout, reason = "memory is reported beside criterion's own output")]

use std::hint::black_box;
use std::time::Duration;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use mergebase_core::Dag;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const SIZES: [u64; 2] = [100_000, 1_000_000];

/// The parents of a commit in a history of some size.
type Shape = fn(u64, u64) -> std::ops::Range<u64>;

const SHAPES: [(&str, Shape); 3] = [
    ("chain", |commit, _| commit.saturating_sub(1)..commit),
    // Each of a rung's two commits merges both of the rung below.
    ("ladder", |commit, _| (commit / 2 * 2).saturating_sub(2)..commit / 2 * 2),
    // The last two commits each merge all of the root's children.
    ("octopus", |commit, size| if commit < size - 2 { 0..commit.min(1) } else { 1..size - 2 }),
];

fn at_once(shape: Shape, size: u64) -> Dag<u64> {
    Dag::from_parents((0..size).map(|commit| (commit, shape(commit, size)))).unwrap()
}

fn one_by_one(shape: Shape, size: u64) -> Dag<u64> {
    let mut dag = Dag::new();
    (0..size).for_each(|commit| dag.insert(commit, shape(commit, size)).unwrap());
    dag
}

/// The heap bytes for each commit that `build` keeps, and the most that it holds on the way.
fn bytes_per_commit(size: u64, build: impl Fn() -> Dag<u64>) -> [f64; 2] {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let _dag = build();
    [HEAP.current_usage(), HEAP.peak_usage()].map(|bytes| (bytes - before) as f64 / size as f64)
}

fn scaling(criterion: &mut Criterion) {
    for (name, shape) in SHAPES {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(50)).measurement_time(Duration::from_millis(400));
        for size in SIZES {
            group.throughput(Throughput::Elements(size));
            for (way, build) in [("from_parents", at_once as fn(_, _) -> _), ("insert", one_by_one)]
            {
                let [kept, peak] = bytes_per_commit(size, || build(shape, size));
                let memory = format!("{kept:.1} bytes a commit, {peak:.1} at the peak");
                println!("{name}/{way}/{size}: {memory}");
                group
                    .bench_function(BenchmarkId::new(way, size), |b| b.iter(|| build(shape, size)));
            }
            let dag = at_once(shape, size);
            group.throughput(Throughput::Elements(1));
            for (reach, other) in [("bases_of_tips", size - 2), ("bases_of_tip_and_root", 0)] {
                group.bench_function(BenchmarkId::new(reach, size), |b| {
                    b.iter(|| dag.merge_bases(black_box(&(size - 1)), &other).unwrap());
                });
            }
        }
    }
}

criterion_group!(benches, scaling);
criterion_main!(benches);
