//! `--json`: a row of `blame-tree`, with the details of the commits that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::git::{CommitDetails, Error, ObjectId, PreparedBlame};

#[derive(Serialize)]
struct Document<'a, R> {
    #[serde(flatten)]
    row: &'a R,
    commits: BTreeMap<ObjectId, CommitDetails>,
}

/// The details of each of `commits`, in UTF-8 whatever the user's terminal takes.
pub(super) fn details(
    blame: &PreparedBlame<'_>,
    commits: impl Iterator<Item = ObjectId>,
) -> Result<BTreeMap<ObjectId, CommitDetails>, Error> {
    let mut reader = blame.repository.commit_reader()?.encoding("UTF-8");
    let read = |id: ObjectId| match id.is_null() {
        true => Ok((id, reader.uncommitted(id, &blame.path, blame.source.as_deref()))),
        false => Ok((id, reader.read(id)?)),
    };
    commits.collect::<BTreeSet<_>>().into_iter().map(read).collect()
}

pub(super) fn write(
    blame: &PreparedBlame<'_>,
    row: &impl Serialize,
    commits: impl Iterator<Item = ObjectId>,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let document = Document { row, commits: details(blame, commits)? };
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = serde_json::to_writer(&mut out, &document).map_err(io::Error::from);
    let ended = written.and_then(|()| out.write_all(b"\n")).and_then(|()| out.flush());
    ended.map_err(|error| Error::other("cannot write the blame", error))
}
