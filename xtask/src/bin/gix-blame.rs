//! gix-blame as a process, to be timed beside ours. Prints the commit and original line of each
//! line of a file in `HEAD`.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("usage: gix-blame PATH")?;
    let mut repository = gix::discover(".")?;
    let cache =
        repository.compute_object_cache_size_for_tree_diffs(&**repository.index_or_empty()?);
    repository.object_cache_size_if_unset(cache);
    let options = gix::repository::blame_file::Options {
        rewrites: Some(gix::diff::Rewrites::default()),
        ..Default::default()
    };
    let blame =
        repository.blame_file(path.as_encoded_bytes().into(), repository.head_id()?, options)?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    for entry in blame.entries {
        for line in entry.range_in_source_file() {
            writeln!(out, "{} {}", entry.commit_id, line + 1)?;
        }
    }
    Ok(out.flush()?)
}
