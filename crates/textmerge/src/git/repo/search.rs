//! Naming a commit by its message: `:/text` and `REV^{/text}`.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use bstr::ByteSlice;
use gix::objs::Kind;

use crate::git::posix::{Pattern, Syntax, decode};
use crate::git::store::Reader;
use crate::git::{Error, ObjectId};

/// The youngest commit that `tips` reach whose message matches `text`. After `!-` it must not
/// match, and `!!` stands for `!`.
pub(super) fn by_message(
    reader: &mut Reader<'_>,
    tips: &[ObjectId],
    text: &[u8],
) -> Result<Option<ObjectId>, Error> {
    let (text, wanted) = match text {
        [b'!', b'-', rest @ ..] => (rest, false),
        [b'!', b'!', ..] => (&text[1..], true),
        [b'!', ..] => return Ok(None),
        _ => (text, true),
    };
    let refused = |why| Error::other(format!("cannot search for '{}'", text.as_bstr()), why);
    let pattern = Pattern::new(text, Syntax::Extended).map_err(refused)?;
    let commits = reader.commits().clone();
    let (mut queue, mut seen) = (BinaryHeap::new(), HashSet::new());
    let mut met: Vec<_> = tips.iter().map(|&tip| commits.index(tip)).collect();
    loop {
        for commit in met.drain(..) {
            if seen.insert(commit) {
                // Of commits with one date, the first to be met is the first to be tried.
                queue.push((reader.time(commit)?, Reverse(seen.len()), commits.id(commit)));
            }
        }
        let Some((.., id)) = queue.pop() else { return Ok(None) };
        // The headers are not parsed, so an odd author line does no harm.
        let commit = reader.read(id, Kind::Commit)?;
        let message = commit.split_once_str("\n\n").map_or(&[][..], |(_, message)| message);
        if pattern.find(&decode(message)).map_err(refused)?.is_some() == wanted {
            return Ok(Some(id));
        }
        reader.parents(commits.index(id), |parent| met.push(parent))?;
    }
}
