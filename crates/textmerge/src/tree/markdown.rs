//! Markdown, as pulldown-cmark reads it. Each heading holds what stands under it.

use std::ops::Range;

use bstr::ByteSlice;
use pulldown_cmark::{Event, HeadingLevel, MetadataBlockKind, Options, Parser, Tag, TagEnd};

use super::{Builder, Id, Kind, Traits, Tree, digest, digest_of_words, front_matter, note, prose};

const DOCUMENT: Kind = Kind::new(101, Traits::DOCUMENT);
const SECTION: Kind = Kind::new(102, Traits::SECTION);
const HEADING: Kind = Kind::new(103, Traits::PROSE.and(Traits::BODY));
const PARAGRAPH: Kind = Kind::new(104, Traits::PROSE);
/// The first paragraph of an item.
const ITEM_TEXT: Kind = Kind::new(105, Traits::PROSE.and(Traits::BODY));
const LIST: Kind = Kind::new(106, Traits::BODY);
const BULLETED: Kind = Kind::new(107, Traits::ENTRY);
const NUMBERED: Kind = Kind::new(108, Traits::NONE);
const BLOCK: Kind = Kind::new(109, Traits::NONE);
const ROW: Kind = Kind::new(110, Traits::ENTRY);
const INLINE: Kind = Kind::new(111, Traits::PROSE);
const VERBATIM: Kind = Kind::new(112, Traits::LITERAL);
const MARK: Kind = Kind::new(113, Traits::NONE);
const LINK_TARGET: Kind = Kind::new(114, Traits::ENTRY);
const BOX: Kind = Kind::new(115, Traits::MARKER);
/// Unindented lines right under an item, which CommonMark calls lazy continuation lines.
const LAZY: Kind = Kind::new(116, Traits::NONE);

/// A line of so many bytes may have been wrapped. It leaves a long word's room at a width of 72.
const WRAPPED: usize = 50;

/// `is_note` asks for the reading of [`Reader::Note`](super::Reader::Note).
pub(super) fn read(text: &[u8], is_note: bool) -> Option<Tree<'_>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let start = if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let events = Parser::new_ext(str::from_utf8(&text[start..]).ok()?, options).into_offset_iter();
    let mut events = events.map(|(event, bytes)| (event, start + bytes.start..start + bytes.end));
    let mut reader = Markdown {
        out: Builder::new(text, DOCUMENT),
        is_note,
        sections: Vec::new(),
        words: None,
        covered: start,
        is_in_bare_text: false,
        headings: Vec::new(),
    };
    while let Some((event, bytes)) = events.next() {
        reader.take(event, bytes, &mut events);
    }
    reader.link_targets(text.len());
    reader.out.finish()
}

struct Markdown<'a> {
    out: Builder<'a>,
    is_note: bool,
    /// The levels of the open sections.
    sections: Vec<HeadingLevel>,
    /// Text that is not yet cut into words, since the parser may hand over a word in pieces.
    words: Option<Range<usize>>,
    /// Where the last block ended, or the innermost one began.
    covered: usize,
    /// Whether a node is open for text that a tight list gives without a paragraph.
    is_in_bare_text: bool,
    /// The hashes of the cells that head the current table.
    headings: Vec<u64>,
}

impl Markdown<'_> {
    fn take<'e>(
        &mut self,
        event: Event<'e>,
        bytes: Range<usize>,
        events: &mut impl Iterator<Item = (Event<'e>, Range<usize>)>,
    ) {
        if let (Event::Text(_), Some(words)) = (&event, &mut self.words) {
            return words.end = bytes.end;
        }
        match self.words.take() {
            Some(words) if self.is_note => {
                let text = self.out.innermost();
                let is_heading = self.out.tree[text].is(Traits::BODY)
                    && self.out.tree[self.out.tree[text].parent()].is(Traits::SECTION);
                let starts_heading = is_heading && self.out.tree.nodes.len() == text + 1;
                note::words(&mut self.out, words, starts_heading);
            }
            Some(words) => prose::words(&mut self.out, words),
            None => {}
        }
        match event {
            Event::Start(tag) if is_inline(tag.to_end()) => {
                self.expect_text(bytes.start);
                let target = match &tag {
                    Tag::Link { dest_url, title, id, .. }
                    | Tag::Image { dest_url, title, id, .. } => {
                        // The target of a reference is a node of its own.
                        if id.is_empty() { digest((&**dest_url, &**title)) } else { digest(&**id) }
                    }
                    _ => 0,
                };
                self.out.open(INLINE.with((std::mem::discriminant(&tag), target)), bytes.start);
            }
            Event::End(tag) if is_inline(tag) => _ = self.out.close(bytes.end),
            Event::Start(tag @ (Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::MetadataBlock(_))) => {
                self.end_text();
                self.link_targets(bytes.start);
                let mut content = format!("{tag:?}");
                while let Some((Event::Text(text) | Event::Html(text), _)) = events.next() {
                    content += &text;
                }
                let is_head = self.is_note
                    && tag == Tag::MetadataBlock(MetadataBlockKind::YamlStyle)
                    && self.out.tree.nodes.len() == 1;
                if !is_head || front_matter::read(&mut self.out, bytes.clone()).is_none() {
                    self.out.leaf(VERBATIM, bytes.clone(), content.replace('\r', ""));
                }
                self.covered = bytes.end;
            }
            Event::Start(tag) => self.open_block(&tag, bytes.start),
            Event::End(tag) => self.close_block(tag, bytes.end),
            Event::Rule => {
                self.end_text();
                self.link_targets(bytes.start);
                self.out.leaf(BLOCK, bytes.clone(), "rule");
                self.covered = bytes.end;
            }
            Event::SoftBreak => self.part_lazy_line(bytes),
            inline => {
                self.expect_text(bytes.start);
                self.covered = bytes.end;
                match inline {
                    Event::Text(_) => self.words = Some(bytes),
                    Event::Code(code) => _ = self.out.leaf(MARK.with("code"), bytes, &*code),
                    Event::TaskListMarker(is_done) if self.is_note => {
                        _ = self.out.leaf(BOX, bytes, is_done)
                    }
                    Event::HardBreak => _ = self.out.leaf(MARK, bytes, "break"),
                    _ => {
                        _ = self.out.leaf(
                            MARK,
                            bytes.clone(),
                            digest_of_words(&self.out.tree.source[bytes]),
                        )
                    }
                }
            }
        }
    }

    /// Gives the line after `line_end` a place of its own in the list, if it is lazy. For CommonMark
    /// it goes on with the item above, but its writer puts new items between the two.
    fn part_lazy_line(&mut self, line_end: Range<usize>) {
        let tree = &self.out.tree;
        let column = |at: usize| at - tree.source[..at].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let is_item = |id: Id| [BULLETED.id, NUMBERED.id, LAZY.id].contains(&tree[id].kind);
        let Some(depth) = self.out.open.iter().position(|&id| is_item(id)) else { return };
        let (item, text) = (self.out.open[depth], self.out.innermost());
        let margin = tree.source[line_end.end..].find_not_byteset(" \t>").unwrap_or(0);
        let line = tree.source[line_end.end + margin..].lines().next().unwrap_or_default();
        let is_wrapped = line.first().is_some_and(u8::is_ascii_lowercase)
            || column(line_end.start) >= WRAPPED
                && line.iter().any(|&it| it.is_ascii_alphabetic() || !it.is_ascii());
        if is_wrapped
            || tree[item].kind == LAZY.id
            || !is_item(tree[text].parent())
            || margin > column(tree[item].bytes().start)
        {
            return;
        }
        // The parser will end each open node, so each gets a successor.
        let mut successors = Vec::new();
        for &id in &self.out.open[depth..] {
            successors.push(match id {
                _ if id == text => (TagEnd::Paragraph, ITEM_TEXT),
                _ if is_item(id) => (TagEnd::Item, LAZY),
                _ => (TagEnd::List(false), Kind::new(tree[id].kind, tree[id].traits)),
            });
        }
        let is_bare = std::mem::take(&mut self.is_in_bare_text);
        successors.iter().rev().for_each(|&(tag, _)| self.close_block(tag, 0));
        successors.iter().for_each(|&(_, kind)| _ = self.out.open(kind, line_end.end + margin));
        self.is_in_bare_text = is_bare;
    }

    fn expect_text(&mut self, start: usize) {
        if !self.out.tree[self.out.innermost()].is(Traits::PROSE) {
            self.open_paragraph(start);
            self.is_in_bare_text = true;
        }
    }

    fn end_text(&mut self) {
        if std::mem::take(&mut self.is_in_bare_text) {
            self.out.close(0);
        }
    }

    fn open_paragraph(&mut self, start: usize) {
        let parent = self.out.innermost();
        let is_in_item = [BULLETED.id, NUMBERED.id].contains(&self.out.tree[parent].kind);
        let is_first = self.out.tree.nodes.len() == parent + 1;
        self.out.open(if is_in_item && is_first { ITEM_TEXT } else { PARAGRAPH }, start);
    }

    fn open_block(&mut self, tag: &Tag, start: usize) {
        self.end_text();
        self.link_targets(start);
        self.covered = start;
        let kind = match tag {
            Tag::Paragraph => return self.open_paragraph(start),
            Tag::Heading { level, .. } => {
                // A heading in a list or a quotation has nothing under it.
                if self.out.open.len() == self.sections.len() + 1 {
                    while self.sections.pop_if(|open| *open >= *level).is_some() {
                        self.out.close(0);
                    }
                    self.sections.push(*level);
                    self.out.open(SECTION, start);
                }
                HEADING.with(*level as u8)
            }
            Tag::List(first) => LIST.with(first.is_some()),
            Tag::Item if self.out.tree[self.out.innermost()].kind == LIST.with(true).id => NUMBERED,
            Tag::Item => BULLETED,
            Tag::TableHead => {
                self.headings.clear();
                BLOCK.with("head")
            }
            // Under other headings it is another row.
            Tag::TableRow => ROW.with(&self.headings),
            Tag::TableCell => ITEM_TEXT.with(self.column()),
            Tag::Table(alignments) => {
                BLOCK.with(alignments.iter().map(|it| *it as u8).collect::<Vec<_>>())
            }
            Tag::FootnoteDefinition(label) => BLOCK.with(("footnote", &**label)),
            other => BLOCK.with(std::mem::discriminant(other)),
        };
        self.out.open(kind, start);
    }

    /// How many cells the open row has so far.
    fn column(&self) -> usize {
        let row = self.out.innermost();
        self.out.tree.nodes[row + 1..].iter().filter(|node| node.parent() == row).count()
    }

    fn close_block(&mut self, tag: TagEnd, end: usize) {
        self.end_text();
        if matches!(tag, TagEnd::Item | TagEnd::BlockQuote(_)) {
            self.link_targets(end);
        }
        let id = self.out.close(end);
        self.covered = self.covered.max(end);
        let (parent, hash) = (self.out.innermost(), self.out.tree[id].hash);
        if self.is_note {
            self.mark_part_of_note(id, tag);
        }
        match tag {
            TagEnd::Heading(_) if self.out.tree[parent].is(Traits::SECTION) => {
                self.out.node(parent).name = Some(hash)
            }
            TagEnd::TableCell if self.out.tree[parent].kind == BLOCK.with("head").id => {
                self.headings.push(hash)
            }
            _ => {}
        }
    }

    fn mark_part_of_note(&mut self, id: Id, tag: TagEnd) {
        let tree = &self.out.tree;
        let (node, parent) = (&tree[id], tree[id].parent());
        match tag {
            TagEnd::Heading(_) if tree[parent].is(Traits::SECTION) => {
                self.out.node(parent).traits |= Traits::TITLED
            }
            TagEnd::Paragraph if !node.is(Traits::BODY) => {
                self.out.node(id).traits |= Traits::TITLED
            }
            TagEnd::Item => {
                // An empty item only waits to be filled in.
                let has_words = tree.subtree(id).skip(2).any(|it| !tree[it].is(Traits::MARKER));
                if node.kind == NUMBERED.id {
                    self.out.node(id).traits |= Traits::NUMBERED | Traits::ENTRY;
                }
                if has_words {
                    self.out.node(id).traits |= Traits::TITLED;
                }
            }
            _ => {}
        }
    }

    /// Adds the lines such as `[name]: address` that lie before `end`. The parser reports none.
    fn link_targets(&mut self, end: usize) {
        let mut at = self.covered;
        for line in self.out.tree.source[at.min(end)..end].lines_with_terminator() {
            if line.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b'[') {
                let id = self.out.leaf(LINK_TARGET, at..at + line.len(), digest_of_words(line));
                let label = line
                    .split_once_str("]:")
                    .map(|(label, _)| label.trim_ascii().to_ascii_lowercase());
                self.out.node(id).name = label.map(digest);
            }
            at += line.len();
        }
        self.covered = self.covered.max(end);
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image
    )
}
