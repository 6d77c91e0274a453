//! Settling conflicts: `rules` propose, and the `judge` accepts.
//!
//! With no reader for the file there is no evidence, and all conflicts stay. Start at `trial`.

mod align;
mod draft;
mod indent;
mod judge;
mod layout;
mod literal;
mod numbering;
mod overlap;
mod parts;
mod rules;
mod site;
mod tokens;
mod trial;
mod version;
mod words;

use blame_core::Change;
use blame_core::diff::Lines;
use bstr::ByteSlice;

use self::judge::{Judge, Side};
use self::overlap::{BASE, OURS, THEIRS};
use self::trial::Trial;
use super::chunk::Chunk;
use super::{MergeOptions, RenderOptions};
use crate::tree::Parser;

/// The chunks of a merge, and the text of each one that is settled.
pub(super) type Settled = (Vec<Chunk>, Vec<Vec<u8>>);

/// Settles what the rules can of the conflicts among `chunks`, or returns `None` if all must
/// stay. `files` are the base, ours and theirs, and `hunks` those of the two sides.
pub(super) fn settle(
    files: &[Lines; 3],
    hunks: [&[Change]; 2],
    chunks: &[Chunk],
    options: &MergeOptions,
) -> Option<Settled> {
    let texts = files.each_ref().map(Lines::text);
    // A virtual base keeps its conflicts. Each side has settled those in its own way, and to take
    // that for an edit of the base would make the shorter answer seem to contain the longer.
    if texts[BASE].contains_str(format!("< {}", RenderOptions::INNER_LABELS[0])) {
        return None;
    }
    let mut parser = Parser::new(options.reader(texts)?);
    let base = parser.read_first(texts[BASE])?;
    let ours = Side::new(&base, parser.read(texts[OURS])?);
    let theirs = Side::new(&base, parser.read(texts[THEIRS])?);
    Trial { options, parser, files, hunks, chunks, base: &base, ours: &ours, theirs: &theirs }
        .settle()
}

/// Whether the judge accepts `result` as the merge of the base, ours and theirs.
pub(crate) fn accepts(texts: [&[u8]; 3], result: &[u8], options: &MergeOptions) -> bool {
    let verdict = || {
        let mut parser = Parser::new(options.reader(texts)?);
        let base = parser.read_first(texts[BASE])?;
        let [ours, theirs] =
            [parser.read(texts[OURS])?, parser.read(texts[THEIRS])?].map(|it| Side::new(&base, it));
        Judge::new(&base, [&ours, &theirs], options.rules(), options.file_name())
            .check(&parser.read(result)?)
            .ok()
    };
    verdict().is_some()
}
