//! Native span files: JSON Lines, each row with `start` and `end`.

use foldhash::HashSet;
use rayon::prelude::*;

use super::copies::Replacement;
use super::lost::LostText;
use super::stale::{self, StaleSearch};
use super::{Mover, leaks};
use crate::anchor::Status;
use crate::formats::json::{Node, Patch};
use crate::formats::quote::{Quote, TextVariants};
use crate::formats::{Error, Format, Shifted, SpanFile};
use crate::threads;

/// The fields that may quote a span's text.
const QUOTES: [&str; 2] = ["quote", "text"];
/// How many rows decide whether a field is a quote.
const SAMPLE: usize = 1000;
/// How many rows one thread takes at a time, and how many are in memory twice.
const CHUNK: usize = 1 << 12;
const BATCH: usize = 1 << 18;

/// A span's old text is sought if it fits its own row, or has up to so many bytes, as any name or address
/// does. Many longer spans would take quadratic time.
const LONGEST_SOUGHT: usize = 256;

pub(super) fn shift(file: &SpanFile, mover: &Mover) -> Result<Shifted, Error> {
    let mut shifted = Shifted::new(Format::Native);
    let quotes: Vec<_> =
        QUOTES.into_iter().filter(|name| is_quote(name, file, mover, &mut shifted)).collect();
    let shift_rows = |rows: &&[Node]| {
        let (mut part, mut replaced) = (Shifted::new(Format::Native), Vec::new());
        for &row in *rows {
            let span = shift_row(row, file, mover, &quotes, &mut part);
            replaced.extend(span.map_err(|error| error.on_line(file.line_of(row)))?);
        }
        Ok((part, replaced))
    };
    let (mut replaced, mut chunks) = (HashSet::default(), Vec::new());
    for batch in file.rows.chunks(BATCH) {
        for (part, spans) in map_all(&Vec::from_iter(batch.chunks(CHUNK)), shift_rows)? {
            chunks.push(shifted.contents.len()..shifted.contents.len() + part.contents.len());
            shifted.append(part);
            replaced.extend(spans);
        }
    }
    stale::warn(&mut shifted);
    let mut lost = LostText::new(mover.old.text(), mover.new.text());
    replaced.into_iter().for_each(|span| lost.add(span));
    let found = map_all(&chunks, |at| {
        leaks::search(shifted.contents[at.clone()].lines(), &lost, file.options)
    })?;
    shifted.leaks.extend(found.into_iter().flatten());
    leaks::report(&mut shifted);
    if file.is_array() {
        let mut whole = Patch::new(file.text);
        file.rows
            .iter()
            .zip(shifted.contents.lines())
            .for_each(|(&row, new)| whole.replace(row, new));
        shifted.contents = whole.finish_file();
    }
    Ok(shifted)
}

/// The work on each of `chunks`, or the first error. A file of one chunk starts no thread.
fn map_all<C: Sync, T: Send>(
    chunks: &[C],
    work: impl Fn(&C) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    if chunks.len() <= 1 {
        return chunks.iter().map(work).collect();
    }
    threads::install(|| chunks.par_iter().map(&work).collect::<Vec<_>>()).into_iter().collect()
}

/// Whether the field `name` quotes the span. `text` may as well be a remark about it, so it is a
/// quote only if most rows bear that out, in some unit and with some line ends.
fn is_quote(name: &str, file: &SpanFile, mover: &Mover, shifted: &mut Shifted) -> bool {
    if name != "text" {
        return true;
    }
    let stored: Vec<_> = (file.rows.iter().take(SAMPLE).filter_map(|row| row.object()))
        .filter(|row| !row.was_deleted())
        .filter_map(|row| {
            let (start, end) = (row.get("start")?.whole_number()?, row.get("end")?.whole_number()?);
            Some((start..end, row.string(name)?))
        })
        .collect();
    let spans: Vec<_> = stored.iter().map(|(at, text)| (at.clone(), Quote::exact(text))).collect();
    // A remark is seldom exactly as long as its span.
    let as_long = stored.iter().filter(|(at, text)| at.len() == file.unit().measure(text)).count();
    let is_quote = 2 * as_long > spans.len()
        || !spans.is_empty()
            && 2 * TextVariants::new(&mover.old).most_fitting(&spans) >= spans.len();
    if !is_quote && !spans.is_empty() {
        shifted.note("\"text\" does not quote the spans, so it is left as it is");
    }
    is_quote
}

/// Adds the row to `out`. Returns the span's texts if the old one is to be sought.
fn shift_row<'a>(
    node: Node,
    file: &SpanFile,
    mover: &Mover<'a>,
    quotes: &[&str],
    out: &mut Shifted,
) -> Result<Option<Replacement<'a>>, Error> {
    let row = node.row()?;
    let (start, end) = (row.require("start")?, row.require("end")?);
    let stored = start.offset("start")?..end.offset("end")?;
    let stays_deleted = stored.is_empty() && row.was_deleted();
    let quotes = quotes.iter().filter_map(|name| row.get(name)).filter(|_| !stays_deleted);
    for quote in quotes.clone().filter_map(Node::string) {
        mover.old.read(stored.clone(), Some(Quote::exact(&quote)))?;
    }
    let span = mover.old.read(stored, None)?;
    if !stays_deleted && !quotes.clone().any(Node::is_string) {
        mover.check_unit(span.range(), out);
    }
    let placed = mover.place(span)?;
    let status = if stays_deleted { Status::Deleted } else { placed.status };

    let mut patch = Patch::new(node.raw());
    let offsets = mover.new.write(placed.span.range());
    patch.replace(start, offsets.start);
    patch.replace(end, offsets.end);
    // A deleted span keeps its quote, which is all that is left of it.
    for quote in quotes.filter(|quote| quote.is_string() && status != Status::Deleted) {
        patch.replace_string(quote, &mover.new.text()[placed.span.range()]);
    }
    let (old, new) = (&mover.old.text()[span.range()], &mover.new.text()[placed.span.range()]);
    let replacement = (status >= Status::Edited).then_some(Replacement { old, new });
    if let Some(replacement) = replacement.filter(|_| status != Status::Deleted) {
        replacement.rewrite([node; 2], file.options, &mut patch, &mut out.copies);
    }
    if mover.is_changed {
        let limit = mover.old.text().len();
        StaleSearch { options: file.options, patch: &patch, is_span: true, limit }.run(&row, out);
    }
    patch.set_status(&row, status);
    patch.finish_row(&mut out.contents);
    out.record(status, mover.review, || {
        mover.passages(file.line_of(node), span.range(), placed.span.range())
    });
    Ok(replacement.filter(|_| old.len() <= node.raw().len().max(LONGEST_SOUGHT)))
}
