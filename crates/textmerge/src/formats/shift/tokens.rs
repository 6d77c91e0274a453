//! The token lists of Prodigy and spaCy.
//!
//! We do not have the user's tokenizer. Tokens that survive keep their bounds and their fields, new
//! text is cut at Unicode word boundaries, and no token crosses an end of a span.

use std::ops::Range;

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

use super::copies::Replacement;
use super::keys::names_offsets;
use super::rewrite::{Rewrite, Survivor};
use super::spacy::{is_space, space_token};
use super::stored::StoredSpan;
use crate::anchor::Status;
use crate::formats::Error;
use crate::formats::json::{Node, Object, Patch, quoted};

/// The fields that say only where a token is. One with others is an annotation of its own.
const PLAIN: [&str; 6] = ["text", "start", "end", "id", "ws", "disabled"];

/// The annotations that spaCy wants of all tokens if any has them. A new token has them empty.
const UNIFORM: [&str; 5] = ["tag", "pos", "morph", "lemma", "dep"];

/// The fields that may spell a token again.
const SPELLINGS: [&str; 4] = ["lemma", "norm", "orth", "lower"];

/// A token's bytes in the new text, and its index in the old list unless it is new.
type Token = (Range<usize>, Option<usize>);

pub(super) struct Renumbering {
    by_old_index: Vec<Option<usize>>,
    /// The new start of each token that survives, by its old one.
    starts: HashMap<usize, usize>,
    /// The new tokens of each span, by the address of its JSON.
    by_span: HashMap<usize, Range<usize>>,
}

impl Renumbering {
    pub(super) fn start(&self, old: usize) -> Option<usize> {
        self.starts.get(&old).copied()
    }

    /// The new tokens of a span that survives.
    pub(super) fn of_span(&self, span: Node) -> Option<Range<usize>> {
        self.by_span.get(&span.address()).cloned()
    }

    /// The new index of an old token. If it is gone, the last token of its `span` stands for it.
    pub(super) fn token(&self, old: usize, span: Option<Node>) -> Option<usize> {
        let of_span = || self.of_span(span?)?.next_back();
        self.by_old_index.get(old).copied().flatten().or_else(of_span)
    }
}

/// Rewrites the document's tokens, if it has any.
pub(super) fn shift(
    rewrite: &mut Rewrite,
    spans: &[Survivor],
) -> Result<Option<Renumbering>, Error> {
    let fields = &rewrite.document.fields;
    let tokens = fields
        .list("tokens")
        .filter(|(_, items)| !items.is_empty() && !rewrite.file.options.skips("tokens"));
    let Some(((_, items), list)) = tokens.zip(fields.get("tokens")) else { return Ok(None) };
    let old: Vec<_> = items.iter().map(|&item| parse(item)).collect::<Result<_, _>>()?;
    let mut tokens = retokenize(rewrite, &old, spans)?;
    if rewrite.is_spacy_doc {
        tokens = with_white_space(rewrite.mover.new.text(), tokens);
    }
    let unit = rewrite.file.unit();

    let mut by_old_index = vec![None; old.len()];
    let mut starts = HashMap::default();
    for (index, (bytes, origin)) in tokens.iter().enumerate() {
        if let Some(origin) = *origin {
            by_old_index[origin] = Some(index);
            let start = rewrite.mover.new.write(bytes.clone()).start;
            starts.insert(old[origin].0.offsets(unit)?.start, start);
        }
    }
    let model = &old[0].1;
    for (key, _) in model.fields.iter().filter(|(_, value)| value.whole_number().is_some()) {
        let Some(key) = key.string() else { continue };
        let (path, is_own) = (format!("tokens.{key}"), old[0].0.is_offset(model.get(&key)));
        if !is_own && names_offsets(&key, true) && !rewrite.file.options.skips(&path) {
            rewrite.out.stale.insert(path);
        }
    }
    if UNIFORM.iter().any(|name| model.get(name).is_some())
        && tokens.iter().any(|(_, origin)| origin.is_none())
    {
        rewrite.out.note("new tokens have empty tags, lemmas and dependencies");
    }
    let written: Vec<_> = (tokens.iter().enumerate())
        .map(|(index, (bytes, origin))| {
            write(rewrite, index, bytes, origin.map(|at| &old[at]), &old[0], &by_old_index)
        })
        .collect();
    let separator = if list.raw().contains("}, {") { ", " } else { "," };
    rewrite.patch.replace(list, format_args!("[{}]", written.join(separator)));
    // A token is no annotation to restore, so its old text goes to no side file.
    let is_plain = |(key, _): &(Node, Node)| PLAIN.contains(&key.raw().trim_matches('"'));
    let mut gone = old.iter().zip(&by_old_index).filter(|(_, new)| new.is_none());
    if gone.any(|((_, token), _)| !token.fields.iter().all(is_plain)) {
        rewrite.out.note("tokens whose text is gone were dropped, with their tags");
    }

    let mut by_span = HashMap::default();
    for (span, bytes) in spans {
        let first = tokens.partition_point(|(token, _)| token.end <= bytes.start);
        let end = tokens.partition_point(|(token, _)| token.start < bytes.end);
        by_span.insert(span.node.address(), first..end);
    }
    Ok(Some(Renumbering { by_old_index, starts, by_span }))
}

fn parse(item: Node<'_>) -> Result<(StoredSpan<'_>, Object<'_>), Error> {
    StoredSpan::parse(item)
        .zip(item.object())
        .ok_or_else(|| item.unlike("a token needs a start and an end"))
}

fn retokenize(
    rewrite: &Rewrite,
    old: &[(StoredSpan, Object)],
    spans: &[Survivor],
) -> Result<Vec<Token>, Error> {
    let (mover, text) = (&rewrite.mover, rewrite.mover.new.text());
    let mut placed = Vec::new();
    for (index, (stored, _)) in old.iter().enumerate() {
        let bytes = mover.old.read(stored.offsets(rewrite.file.unit())?, None)?;
        let new = mover.place(bytes)?;
        let mut range = new.span.range();
        if new.status >= Status::Edited && !mover.old.text()[bytes.range()].contains(is_space) {
            range.end = text[range.clone()].find(is_space).map_or(range.end, |at| range.start + at);
        }
        if rewrite.is_spacy_doc && !range.is_empty() {
            let is_blank = text[range.clone()].chars().all(is_space);
            range = if is_blank { space_token(text, range.start) } else { trimmed(text, range) };
        }
        placed.extend((!range.is_empty()).then_some((range, Some(index))));
    }
    placed.sort_by_key(|(bytes, _)| bytes.start);
    placed.push((text.len()..text.len(), None));

    let mut cuts: Vec<_> = spans.iter().flat_map(|(_, bytes)| [bytes.start, bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let (mut tokens, mut done) = (Vec::new(), 0);
    let mut push = |mut bytes: Range<usize>, mut origin: Option<usize>| {
        let inside = cuts[cuts.partition_point(|&cut| cut <= bytes.start)..].iter();
        for &cut in inside.take_while(|&&cut| cut < bytes.end) {
            tokens.push((std::mem::replace(&mut bytes.start, cut)..cut, origin.take()));
        }
        tokens.extend((!bytes.is_empty()).then_some((bytes, origin)));
    };
    for (bytes, origin) in placed {
        if bytes.start >= done {
            for word in text[done..bytes.start].split(is_space).flat_map(str::split_word_bounds) {
                let start = word.as_ptr().addr() - text.as_ptr().addr();
                push(start..start + word.len(), None);
            }
            done = bytes.end;
            push(bytes, origin);
        }
    }
    Ok(tokens)
}

fn trimmed(text: &str, bytes: Range<usize>) -> Range<usize> {
    let end = bytes.start + text[bytes.clone()].trim_end_matches(is_space).len();
    end - text[bytes.start..end].trim_start_matches(is_space).len()..end
}

/// `tokens` with just the tokens of white space that spaCy makes. A span may have cut a token of
/// several words, which leaves white space at the ends of its parts.
fn with_white_space(text: &str, tokens: Vec<Token>) -> Vec<Token> {
    let (mut all, mut origin) = (Vec::new(), None);
    let words = tokens.into_iter().map(|(bytes, origin)| (trimmed(text, bytes), origin));
    for (bytes, own) in words.chain([(text.len()..text.len() + 1, None)]) {
        if bytes.is_empty() {
            origin = origin.or(own);
            continue;
        }
        let space = Some(space_token(text, bytes.start)).filter(|space| !space.is_empty());
        all.extend(space.zip(Some(origin.take())));
        all.push((bytes, own));
    }
    // The last only stood for the end of the text.
    all.pop();
    all
}

/// A token's JSON. A new token gets those of the plain and uniform fields that `model` has.
fn write(
    rewrite: &Rewrite,
    index: usize,
    bytes: &Range<usize>,
    old: Option<&(StoredSpan, Object)>,
    model: &(StoredSpan, Object),
    by_old_index: &[Option<usize>],
) -> String {
    let (text, (stored, token)) = (rewrite.mover.new.text(), old.unwrap_or(model));
    let mut patch = Patch::new(token.node.raw());
    stored.write(&mut patch, rewrite.mover.new.write(bytes.clone()));
    patch.update(token, "text", quoted(&text[bytes.clone()]));
    let offsets = old.and_then(|_| stored.offsets(rewrite.file.unit()).ok());
    if let Some(was) = offsets.and_then(|at| rewrite.mover.old.read(at, None).ok()) {
        let edit =
            Replacement { old: &rewrite.mover.old.text()[was.range()], new: &text[bytes.clone()] };
        for spelling in SPELLINGS.iter().filter_map(|name| token.get(name)) {
            if spelling.string().is_some_and(|it| edit.is_copy(&it)) {
                patch.replace_string(spelling, edit.new);
            }
        }
    }
    patch.update(token, "id", index);
    patch.update(token, "ws", text[bytes.end..].starts_with(' '));
    if old.is_none() {
        patch.update(token, "disabled", false);
        patch.update(token, "head", index);
        UNIFORM.iter().for_each(|name| patch.update(token, name, quoted("")));
        let keys: Vec<_> = token.fields.iter().filter_map(|(key, _)| key.string()).collect();
        let is_kept = |key: &&str| {
            PLAIN.contains(key)
                || UNIFORM.contains(key)
                || *key == "head"
                || stored.is_offset(token.get(key))
        };
        let others: Vec<_> = keys.iter().map(|key| &**key).filter(|key| !is_kept(key)).collect();
        patch.remove_fields(token, &others);
    } else if let Some(head) = token.get("head").and_then(Node::whole_number) {
        // A token whose head is gone becomes a root, which spaCy writes as its own head.
        patch.update(token, "head", by_old_index.get(head).copied().flatten().unwrap_or(index));
    }
    patch.finish()
}
