//! A git repository.

use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use spanshift_core::{CharOffset, TextIndex, Unit};

use super::annotations::{self, Shifted};
use super::blame::{Commit, Options, Table, TableBuilder, lossy};
use super::fault::{Fault, Outcome};
use super::spans::{Placed, spans, text};
use super::{call, resolve};
use crate::git::{self, Contents, OpenOptions, PreparedBlame, Tracker, TreeItem, Watch};

#[pyclass(frozen, module = "textmerge._native")]
pub(super) struct Repository {
    directory: PathBuf,
    opened: Mutex<Option<(Arc<git::Repository>, Watch)>>,
}

/// A file to blame. With no revision it is in the work tree.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct File {
    path: PathBuf,
    rev: Option<String>,
    contents: Option<Vec<u8>>,
    /// As for `-L`.
    lines: Vec<String>,
    options: Options,
}

/// A file, its path from the top, and the chosen lines.
type Prepared<'r> = (PreparedBlame<'r>, Arc<[u8]>, Vec<Range<u32>>);

impl File {
    fn prepare(self, repository: &git::Repository) -> Outcome<Prepared<'_>> {
        let plan = self.options.plan(repository, self.rev.as_deref().unwrap_or("HEAD"))?;
        let path = repository.path_from_top(&self.path)?;
        let contents = match &self.contents {
            Some(bytes) => Some(Contents::Bytes(bytes)),
            None => self.rev.is_none().then_some(Contents::WorkTree),
        };
        let file = plan.prepare(&path, contents)?;
        let lines = file.line_ranges(&self.lines)?;
        Ok((file, path.into(), lines))
    }
}

/// From where to where annotations are tracked.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Route {
    old: Option<String>,
    new: Option<String>,
    base: Option<PathBuf>,
}

impl Route {
    fn tracker(self, repository: &git::Repository) -> Outcome<Tracker<'_>> {
        let [old, new] = [self.old, self.new]
            .map(|name| name.map(|name| repository.resolve_commit(name)).transpose());
        let tracker = Tracker::new(repository, old?, new?)?;
        let base = self.base.map(|folder| repository.path_from_top(folder)).transpose()?;
        Ok(base.into_iter().fold(tracker, Tracker::base))
    }
}

/// A commit, the file's path in it, the first and the count of each range of lines, and the diff.
type Change = (Commit, Vec<u8>, Vec<(u32, usize)>, String);

/// The removed lines, the JSON of `blame-diff`, and its corrected and nearby commits with their counts
/// of lines.
type DiffBlame = (Table, Vec<u8>, Vec<(Commit, u64)>, Vec<(Commit, u64)>);

fn warn_if_shallow(repository: &git::Repository) -> Outcome<()> {
    repository.shallow_warning()?.inspect(|warning| call::warn(warning));
    Ok(())
}

impl Repository {
    /// Runs `work` on the repository as it is now. It is opened again after a commit or a fetch.
    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&git::Repository, &AtomicBool) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let repository = call::inline(py, || {
            let mut opened = crate::threads::lock(&self.opened);
            opened.take_if(|(_, watch)| watch.has_changed());
            if let Some((repository, _)) = &*opened {
                return Ok(repository.clone());
            }
            let repository =
                OpenOptions::default().directory(&self.directory).on_warning(call::warn).open()?;
            let watch = repository.watch();
            Ok(opened.insert((Arc::new(repository), watch)).0.clone())
        })?;
        call::on_thread(py, move |stop| work(&repository, stop))
    }
}

#[pymethods]
impl Repository {
    #[new]
    fn new(py: Python<'_>, directory: PathBuf) -> PyResult<Self> {
        let repository = Self { directory, opened: Mutex::default() };
        repository.with(py, |_, _| Ok(())).map(|()| repository)
    }

    fn commit(&self, py: Python<'_>, rev: String) -> PyResult<Commit> {
        self.with(py, move |repository, _| {
            let id = repository.resolve_commit(rev)?;
            Ok(Commit(id, repository.commit_reader()?.read(id)?))
        })
    }

    fn merge_bases(&self, py: Python<'_>, a: String, b: String) -> PyResult<Vec<String>> {
        self.with(py, move |repository, _| {
            let bases = repository
                .merge_bases(repository.resolve_commit(a)?, repository.resolve_commit(b)?)?;
            Ok(bases.iter().map(ToString::to_string).collect())
        })
    }

    fn blame(&self, py: Python<'_>, file: File) -> PyResult<Table> {
        self.with(py, |repository, _| {
            let (file, path, lines) = file.prepare(repository)?;
            let mut table = TableBuilder::new(repository)?;
            table.add(&path, &file.hunks(lines)?)?;
            Ok(table.table)
        })
    }

    fn blame_words(&self, py: Python<'_>, file: File) -> PyResult<(String, Table)> {
        self.with(py, |repository, _| {
            let (file, path, lines) = file.prepare(repository)?;
            let mut table = TableBuilder::new(repository)?;
            let index = TextIndex::new(text(file.text(), "the file")?);
            let index_of = |byte| index.convert_units(byte, Unit::Byte, Unit::Char);
            for run in file.words(lines)?.runs {
                let (start, end) = (index_of(run.bytes.start)?, index_of(run.bytes.end)?);
                table.add_row(&path, (start, end - start), run.commit, (&run.orig_path, 0))?;
            }
            Ok((index.text().to_owned(), table.table))
        })
    }

    fn blame_tree(
        &self,
        py: Python<'_>,
        rev: String,
        paths: Vec<Vec<u8>>,
        options: Options,
    ) -> PyResult<Table> {
        self.with(py, move |repository, stop| {
            let plan = options.plan(repository, &rev)?;
            warn_if_shallow(repository)?;
            let mut tree = repository.blame_tree(plan.commit()?, plan.options())?;
            let mut table = TableBuilder::new(repository)?;
            tree.select(paths)?;
            let mut added = Ok(());
            tree.stream(|item| {
                if let TreeItem::Text(file) = item {
                    added = table.add(&file.path, &file.hunks);
                }
                let goes_on = added.is_ok() && !stop.load(Ordering::Relaxed);
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            added.map(|()| table.table)
        })
    }

    fn history(&self, py: Python<'_>, file: File, patch: bool) -> PyResult<Vec<Change>> {
        self.with(py, move |repository, _| {
            let (file, _, lines) = file.prepare(repository)?;
            let change = |change: git::LineChange| {
                let mut diff = Vec::new();
                if patch {
                    file.write_change(&change, false, &mut diff)?;
                }
                let lines =
                    change.lines.iter().map(|range| (range.start + 1, range.len())).collect();
                Ok((
                    Commit(change.commit, change.details),
                    change.path.to_vec(),
                    lines,
                    lossy(&diff),
                ))
            };
            file.history(lines)?.into_iter().map(change).collect()
        })
    }

    /// With no `tip`, the change ends at what is staged.
    fn blame_diff(
        &self,
        py: Python<'_>,
        change: (String, Option<String>),
        paths: Vec<Vec<u8>>,
        active_since: Option<i64>,
        options: Options,
    ) -> PyResult<DiffBlame> {
        self.with(py, move |repository, _| {
            let (base, tip) = change;
            let plan = options.plan(repository, &base)?;
            let tip = tip.map(|tip| repository.resolve_commit(tip)).transpose()?;
            let tip = tip.map_or(git::DiffTip::Staged, git::DiffTip::Commit);
            warn_if_shallow(repository)?;
            let options = plan.options().clone().for_report();
            let review =
                active_since.into_iter().fold(Default::default(), git::ReviewOptions::active_since);
            let blame = repository.review(plan.commit()?, tip, &paths, &options, &review)?;
            let mut table = TableBuilder::new(repository)?;
            blame.files.iter().try_for_each(|file| table.add(&file.path, &file.hunks))?;
            let summary = serde_json::to_vec(&blame).map_err(Fault::other)?;
            let [corrected, nearby] = [blame.corrected, blame.nearby].map(|commits| {
                commits
                    .into_iter()
                    .map(|one| (Commit(one.commit, one.details), one.lines))
                    .collect()
            });
            Ok((table.table, summary, corrected, nearby))
        })
    }

    fn track_spans(
        &self,
        py: Python<'_>,
        path: PathBuf,
        pairs: Vec<(i64, i64)>,
        route: Route,
    ) -> PyResult<Vec<(Vec<u8>, Placed)>> {
        self.with(py, move |repository, _| {
            let (path, spans) = (repository.path_from_top(path)?, spans::<CharOffset>(&pairs)?);
            let tracked = route.tracker(repository)?.track_spans(&path, &spans)?;
            let one = |one: git::Tracked<CharOffset>| {
                (one.path, (one.span.start().0, one.span.end().0, one.status.as_str()))
            };
            Ok(tracked.into_iter().map(one).collect())
        })
    }

    fn track(
        &self,
        py: Python<'_>,
        file: &[u8],
        baseline: Option<&[u8]>,
        route: Route,
        options: annotations::Options,
    ) -> PyResult<(Shifted, Vec<String>)> {
        let (file, baseline) = (file.to_vec(), baseline.map(<[u8]>::to_vec));
        self.with(py, move |repository, _| {
            let strict = options.strict();
            let (tracker, options) = (route.tracker(repository)?, options.convert()?);
            let Some(baseline) = baseline else {
                return Ok((strict.check(&tracker.track(&file, &options)?)?, Vec::new()));
            };
            let compared = tracker.baseline(&baseline, &file, &options)?;
            Ok((strict.check(compared.log())?, compared.new_results().map(str::to_owned).collect()))
        })
    }

    fn resolve(
        &self,
        py: Python<'_>,
        paths: Vec<Vec<u8>>,
        rules: Option<String>,
        dry_run: bool,
    ) -> PyResult<Vec<u8>> {
        self.with(py, move |repository, _| {
            resolve::resolve(repository, paths, rules.as_deref(), dry_run)
        })
    }

    fn undo_resolve(&self, py: Python<'_>, paths: Vec<Vec<u8>>) -> PyResult<Vec<u8>> {
        self.with(py, move |repository, _| resolve::json(&repository.undo_resolve(&paths)?))
    }

    fn resolve_log(&self, py: Python<'_>, paths: Vec<Vec<u8>>) -> PyResult<Vec<Vec<u8>>> {
        self.with(py, move |repository, _| {
            repository.resolve_log(&paths)?.iter().map(resolve::json).collect()
        })
    }

    fn index(&self, py: Python<'_>, options: Options) -> PyResult<()> {
        self.with(py, |repository, _| {
            let plan = options.plan(repository, "HEAD")?;
            Ok(repository.indexer().serve(plan.options()).update(|_, _, _| {}).map(drop)?)
        })
    }
}
