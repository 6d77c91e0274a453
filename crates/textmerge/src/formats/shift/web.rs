//! The W3C's Web Annotations, as Hypothesis and Recogito write them.
//!
//! An annotation's `target` has a `selector`, or several for the same text. A
//! `TextPositionSelector` has `start` and `end`. A `TextQuoteSelector` has the text as `exact`, with
//! its `prefix` and `suffix`, and so can be placed even with no old text.

use std::borrow::Cow;
use std::ops::Range;

use spanshift_core::ByteOffset;

use super::copies::Replacement;
use super::lost::LostText;
use super::{Mover, leaks};
use crate::anchor::{self, Status};
use crate::formats::json::{Node, Object, Patch, brief};
use crate::formats::quote::{Offsets, Quote, wrong_quote};
use crate::formats::{Error, ErrorKind, Format, Passage, Shifted, SpanFile};

/// The fields that list annotations or lead to them: those of the W3C's pages and collections, and
/// those of Hypothesis's search and export.
const CONTAINERS: [&str; 4] = ["items", "first", "rows", "annotations"];

/// A body with one of these purposes names its target, and does not quote it.
const NAMING_PURPOSES: [&str; 4] = ["tagging", "classifying", "identifying", "linking"];

/// The annotations that `node` is or holds.
fn annotations(node: Node<'_>) -> Vec<Object<'_>> {
    let mut found = Vec::new();
    for object in objects(Some(node)) {
        if object.get("target").is_some() {
            found.push(object);
        } else {
            found.extend(
                CONTAINERS.iter().filter_map(|name| object.get(name)).flat_map(annotations),
            );
        }
    }
    found
}

/// Whether `row` is an annotation with a selector, or holds one.
pub(in crate::formats) fn is_row(row: &Object) -> bool {
    let has_selector =
        |it: &Object| objects(it.get("target")).iter().any(|it| it.get("selector").is_some());
    row.node.raw().contains("\"selector\"") && annotations(row.node).iter().any(has_selector)
}

/// JSON-LD has one value or an array of them.
fn objects(value: Option<Node<'_>>) -> Vec<Object<'_>> {
    let items = value.map(|value| value.array().unwrap_or_else(|| vec![value]));
    items.into_iter().flatten().filter_map(Node::object).collect()
}

/// The selectors of one target.
struct Selectors<'a> {
    position: Option<Object<'a>>,
    quote: Option<Object<'a>>,
    has_others: bool,
}

impl<'a> Selectors<'a> {
    fn of(target: &Object<'a>) -> Self {
        let all = objects(target.get("selector"));
        // What refines a selector counts within it, so neither can move alone.
        let find = |name: &str| {
            let is_it = |it: &&Object| it.string("type").is_some_and(|own| own == name);
            all.iter().find(is_it).filter(|it| it.get("refinedBy").is_none()).cloned()
        };
        let position = find("TextPositionSelector");
        let quote = find("TextQuoteSelector").filter(|it| it.string("exact").is_some());
        let has_others = all.len() > position.iter().chain(&quote).count();
        Self { position, quote, has_others }
    }

    fn offsets(&self) -> Result<Option<Range<usize>>, Error> {
        let Some(position) = &self.position else { return Ok(None) };
        let offset = |name| position.require(name)?.offset(name);
        Ok(Some(offset("start")?..offset("end")?))
    }

    /// The prefix, the text and the suffix.
    fn texts(&self) -> Option<[Cow<'a, str>; 3]> {
        let quote = self.quote.as_ref()?;
        Some(["prefix", "exact", "suffix"].map(|name| quote.string(name).unwrap_or_default()))
    }

    /// The place of its quote in `text`.
    fn find(&self, text: &Offsets) -> Result<anchor::Placement, Error> {
        let no_quote = || Error::texts("this annotation has no quote, so it needs the old text");
        let [prefix, exact, suffix] = self.texts().ok_or_else(no_quote)?;
        let near = self.offsets()?.and_then(|at| text.read(at.start..at.start, None).ok());
        let near = near.map_or(ByteOffset(0), |span| span.start());
        Ok(anchor::Quote::new(&prefix, &exact, &suffix).near(near).find(text.text())?)
    }

    /// Its bytes in the old text, and what became of them.
    fn follow(&self, mover: &Mover) -> Result<(Range<usize>, anchor::Placement), Error> {
        let exact = self.texts().map(|[_, exact, _]| exact);
        let (old, status) = match self.offsets()? {
            Some(stored) => {
                (mover.old.read(stored, exact.as_deref().map(Quote::exact))?, Status::Kept)
            }
            None => self.find(&mover.old).map(|found| (found.span, found.status))?,
        };
        let (exact, found) = (exact.unwrap_or_default(), &mover.old.text()[old.range()]);
        if self.position.is_none() && !exact.split_whitespace().eq(found.split_whitespace()) {
            let message = format!(
                "{}; leave the old text out to go by the quotes",
                wrong_quote(&exact, found)
            );
            return Err(Error::new(ErrorKind::Quote, message));
        }
        let mut placed = mover.place(old)?;
        if status == Status::Ambiguous {
            placed.status = placed.status.max(status);
        }
        Ok((old.range(), placed))
    }

    /// A deleted span keeps its quote, which is all that is left of it.
    fn write(&self, patch: &mut Patch, new: &Offsets, placed: anchor::Placement) {
        let (text, bytes) = (new.text(), placed.span.range());
        if let Some(position) = &self.position {
            let offsets = new.write(bytes.clone());
            patch.update(position, "start", offsets.start);
            patch.update(position, "end", offsets.end);
        }
        let quote = self.quote.as_ref().filter(|_| placed.status != Status::Deleted);
        let Some((quote, [prefix, _, suffix])) = quote.zip(self.texts()) else { return };
        // The context is as long as it was.
        let len = |old: &str, new: &mut dyn Iterator<Item = char>| {
            new.take(old.chars().count()).map(char::len_utf8).sum::<usize>()
        };
        let start = bytes.start - len(&prefix, &mut text[..bytes.start].chars().rev());
        let end = bytes.end + len(&suffix, &mut text[bytes.end..].chars());
        for (name, part) in
            [("prefix", start..bytes.start), ("suffix", bytes.end..end), ("exact", bytes)]
        {
            quote.get(name).inspect(|&node| patch.replace_string(node, &text[part]));
        }
    }
}

/// Moves the annotations of `file` to `new`, by `mover` if the old text is known.
pub(super) fn shift(
    file: &SpanFile,
    new: &Offsets,
    mover: Option<&Mover>,
) -> Result<Shifted, Error> {
    let all: Vec<_> = file.rows.iter().flat_map(|&row| annotations(row)).collect();
    require_one_source(&all)?;
    let (mut out, mut whole) = (Shifted::new(Format::WebAnnotation), Patch::new(file.text));
    let (mut rows, mut around) = (Vec::new(), Patch::new(file.text));
    let mut lost = LostText::new(mover.map_or(new.text(), |mover| mover.old.text()), new.text());
    for annotation in &all {
        let json = shift_annotation(annotation, file, new, mover, &mut lost, &mut out)
            .map_err(|error| error.on_line(file.line_of(annotation.node)))?;
        whole.replace(annotation.node, &json);
        around.replace(annotation.node, "{}");
        rows.push(json);
    }
    rows.push(around.finish());
    out.leaks = leaks::search(rows.iter().map(String::as_str), &lost, file.options)?;
    leaks::report(&mut out);
    out.contents = whole.finish_file();
    Ok(out)
}

fn require_one_source(annotations: &[Object]) -> Result<(), Error> {
    let targets = annotations.iter().flat_map(|it| objects(it.get("target")));
    let mut sources = targets.filter(|it| it.get("selector").is_some()).filter_map(|target| {
        target.string("source").or_else(|| target.object("source")?.string("id"))
    });
    let first = sources.next().unwrap_or_default();
    sources.find(|other| *other != first).map_or(Ok(()), |other| {
        let [first, other] = [first, other].map(|source| brief(&source));
        Err(Error::texts(format!(
            "the annotations are on '{first}' and on '{other}'; give those of one text"
        )))
    })
}

/// The annotation's new JSON, with the worst status of its targets.
fn shift_annotation(
    annotation: &Object,
    file: &SpanFile,
    new: &Offsets,
    mover: Option<&Mover>,
    lost: &mut LostText,
    out: &mut Shifted,
) -> Result<String, Error> {
    let (mut patch, mut worst) = (Patch::new(annotation.node.raw()), None);
    let mut texts = Vec::new();
    for target in objects(annotation.get("target")) {
        let selectors = Selectors::of(&target);
        if selectors.position.is_none() && selectors.quote.is_none() {
            if selectors.has_others {
                out.warn("warning: some targets have no position or quote in the whole text, and were left as they are");
            }
            continue;
        }
        if selectors.has_others {
            out.note("selectors other than a position and a quote were left as they are");
        }
        let stored = selectors.offsets()?;
        let is_gone = annotation.was_deleted() && stored.is_none_or(|at| at.is_empty());
        let exact = selectors.texts().map(|[_, exact, _]| exact.into_owned());
        let (old, placed) = match mover.filter(|_| !is_gone) {
            Some(mover) => selectors
                .follow(mover)
                .map(|(old, placed)| (Passage::new(mover.old.text(), old), placed))?,
            // Only its quote can bring back what an earlier run found deleted.
            None if is_gone && exact.is_none() => {
                out.record(Status::Deleted, file.options.review, || {
                    (file.line_of(target.node), Passage::default(), Passage::default())
                });
                worst = Some(Status::Deleted);
                continue;
            }
            None => (
                Passage { text: exact.unwrap_or_default(), ..Passage::default() },
                selectors.find(new)?,
            ),
        };
        selectors.write(&mut patch, new, placed);
        if placed.status >= Status::Edited {
            texts.push((old.text.clone(), placed));
        }
        let describe =
            || (file.line_of(target.node), old, Passage::new(new.text(), placed.span.range()));
        out.record(placed.status, file.options.review, describe);
        worst = worst.max(Some(placed.status));
    }
    if let [(old, placed)] = &texts[..]
        && placed.status != Status::Deleted
        && let Some(body) = annotation.get("body").filter(|_| !file.options.skips("body"))
    {
        let replacement = Replacement { old, new: &new.text()[placed.span.range()] };
        let is_tag = |it: &Object| {
            let mut purposes = it.get("purpose").into_iter().chain(it.items("purpose"));
            purposes.any(|it| it.string().is_some_and(|it| NAMING_PURPOSES.contains(&&*it)))
        };
        for body in objects(Some(body)).iter().filter(|it| !is_tag(it)) {
            replacement.rewrite([body.node; 2], file.options, &mut patch, &mut out.copies);
        }
    }
    for (old, placed) in &texts {
        lost.add(Replacement { old, new: &new.text()[placed.span.range()] });
    }
    worst.inspect(|&status| patch.set_status(annotation, status));
    Ok(patch.finish())
}
