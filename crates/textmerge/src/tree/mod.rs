//! Texts as syntax trees, from which a merge takes its evidence.
//!
//! Each [`Reader`] gives the same kind of [`Tree`], so the judge of merges knows no language. A
//! tree leaves out what cannot change the meaning: white space, the commas of a list, needless
//! parentheses, the choice of quotes. Two texts with one digest are read alike.

mod front_matter;
#[cfg(feature = "grammars")]
mod grammar;
mod json;
mod markdown;
mod note;
mod prose;
mod reader;
mod table;
pub(crate) mod words;

use std::hash::{BuildHasher, Hash};
use std::ops::{BitOr, BitOrAssign, Index, Range};

use foldhash::fast::FixedState;
#[cfg(all(test, feature = "grammars"))]
pub(crate) use reader::BYTES_READ;
pub(crate) use reader::{Parser, Reader};

/// Deeper trees are not read, since the work on them recurses.
const MAX_DEPTH: usize = 400;

/// A node's place in its tree. A node comes before its descendants, and those before its siblings.
pub(crate) type Id = usize;

pub(crate) const ROOT: Id = 0;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// What the judge needs to know of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traits(u32);

impl Traits {
    pub(crate) const NONE: Self = Self(0);
    /// A keyword, a bracket or an operator.
    pub(crate) const TOKEN: Self = Self(1);
    /// An identifier.
    pub(crate) const NAME: Self = Self(1 << 1);
    /// An identifier where it is declared.
    pub(crate) const BINDS: Self = Self(1 << 2);
    /// An identifier that is looked up in an object, and not in the scopes around it.
    pub(crate) const MEMBER: Self = Self(1 << 3);
    pub(crate) const NUMBER: Self = Self(1 << 4);
    /// A string or the like, in which every byte counts.
    pub(crate) const LITERAL: Self = Self(1 << 5);
    /// A comment or a docstring, in which only the words count.
    pub(crate) const COMMENT: Self = Self(1 << 6);
    /// Its children are the words of running text.
    pub(crate) const PROSE: Self = Self(1 << 7);
    /// It only holds the items of its parent, so it never moves without that.
    pub(crate) const BODY: Self = Self(1 << 8);
    /// Its children are keys with values, whose order has no meaning.
    pub(crate) const MAP: Self = Self(1 << 9);
    /// What is declared inside is unknown outside.
    pub(crate) const SCOPE: Self = Self(1 << 10);
    /// A function, a type, a constant or the like, which others find by its name.
    pub(crate) const DEFINITION: Self = Self(1 << 11);
    pub(crate) const IMPORT: Self = Self(1 << 12);
    /// An element of a list of data, or of a list with bullets. It is no step of a program.
    pub(crate) const ENTRY: Self = Self(1 << 13);
    /// A heading, with all that stands under it.
    pub(crate) const SECTION: Self = Self(1 << 14);
    /// The parser could not make sense of it.
    pub(crate) const ERROR: Self = Self(1 << 15);
    /// A literal that holds code which is not parsed, such as the text of a macro.
    pub(crate) const CODE: Self = Self(1 << 16);
    /// A tag of a note: in its front matter, or a `#tag` at an end of a line.
    pub(crate) const TAG: Self = Self(1 << 17);
    /// The box of a task or the number of a heading, which is no word of the text after it.
    pub(crate) const MARKER: Self = Self(1 << 18);
    /// A section, paragraph, item or key of a note, which has a [`Tree::title`].
    pub(crate) const TITLED: Self = Self(1 << 19);
    /// An item of a note that starts with its number.
    pub(crate) const NUMBERED: Self = Self(1 << 20);
    /// The root of Markdown or plain text, whose items are known by their words alone.
    pub(crate) const DOCUMENT: Self = Self(1 << 21);

    /// Whether it has any of `these`.
    pub(crate) fn has(self, these: Self) -> bool {
        self.0 & these.0 != 0
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.and(other);
    }
}

/// A sort of node, as a reader knows it.
#[derive(Clone, Copy)]
struct Kind {
    id: u64,
    traits: Traits,
}

impl Kind {
    /// `id` tells it from the reader's other kinds.
    const fn new(id: u64, traits: Traits) -> Self {
        Self { id, traits }
    }

    /// A kind of its own for each `detail`, such as the level of a heading.
    fn with(self, detail: impl Hash) -> Self {
        Self { id: digest((self.id, detail)), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) kind: u64,
    /// Stands for its kind and all that it holds.
    pub(crate) hash: u64,
    /// Stands for the key, or the name that it defines.
    pub(crate) name: Option<u64>,
    pub(crate) traits: Traits,
    start: u32,
    end: u32,
    parent: u32,
    /// How many nodes it has, with itself.
    size: u32,
}

impl Node {
    pub(crate) fn is(&self, any: Traits) -> bool {
        self.traits.has(any)
    }

    pub(crate) fn is_leaf(&self) -> bool {
        self.size == 1
    }

    pub(crate) fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The root is its own parent.
    pub(crate) fn parent(&self) -> Id {
        self.parent as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tree<'a> {
    pub(crate) source: &'a [u8],
    nodes: Vec<Node>,
    /// How many places the parser refused, or a compiler would.
    pub(crate) faults: usize,
    /// The bytes that the parser could not make sense of.
    pub(crate) errors: Vec<Range<usize>>,
}

impl Index<Id> for Tree<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl<'a> Tree<'a> {
    #[cfg(all(test, feature = "grammars"))]
    pub(crate) fn has_errors(&self) -> bool {
        self.faults > 0
    }

    /// `id` and its descendants.
    pub(crate) fn subtree(&self, id: Id) -> Range<Id> {
        id..id + self[id].size as usize
    }

    pub(crate) fn children(&self, id: Id) -> impl Iterator<Item = Id> + Clone {
        let end = self.subtree(id).end;
        let first = Some(id + 1).filter(|&first| first < end);
        std::iter::successors(first, move |&child| {
            Some(self.subtree(child).end).filter(|&next| next < end)
        })
    }

    /// The nodes around `id`, from its parent to the root.
    pub(crate) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| (id != ROOT).then(|| self[id].parent())).skip(1)
    }

    pub(crate) fn text(&self, id: Id) -> &'a [u8] {
        &self.source[self[id].bytes()]
    }

    /// Stands for the text of `id`, without any tags, boxes and numbers of headings.
    pub(crate) fn wording(&self, id: Id) -> u64 {
        let leaves = self.subtree(id).map(|it| &self[it]).filter(|it| it.is_leaf());
        let words = leaves.filter(|it| !it.is(Traits::TAG | Traits::MARKER));
        words.fold(0, |sum, word| digest((sum, self[word.parent()].kind, word.hash)))
    }

    /// The wording of the heading, key or first paragraph of a part of a note.
    pub(crate) fn title(&self, id: Id) -> Option<u64> {
        let text = if self[id].is(Traits::PROSE) { id } else { id + 1 };
        self[id].is(Traits::TITLED).then(|| digest((self[id].kind, self.wording(text))))
    }

    pub(crate) fn starts_line(&self, id: Id) -> bool {
        let before = &self.source[..self[id].bytes().start];
        before == BOM
            || before
                .iter()
                .rev()
                .copied()
                .find(|byte| !b" \t".contains(byte))
                .is_none_or(|byte| byte == b'\n')
    }

    /// Whether `id` has lines of its own, as statements, keys and paragraphs usually do. People
    /// add, delete and move those one by one.
    pub(crate) fn is_item(&self, id: Id) -> bool {
        let node = &self[id];
        let mut after = self.source[node.bytes().end..].iter();
        !node.is(Traits::TOKEN | Traits::BODY)
            && !self[node.parent()].is(Traits::PROSE)
            && self.starts_line(id)
            && after.find(|byte| !b" \t\r,;".contains(byte)).is_none_or(|&byte| byte == b'\n')
    }
}

/// The tree of a file that has a reader.
#[cfg(all(test, feature = "grammars"))]
pub(crate) fn read<'a>(path: &[u8], text: &'a [u8]) -> Option<Tree<'a>> {
    Parser::new(Reader::detect(path, text, None)?).read(text)
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A digest of `text` under which any white space is as good as any other.
fn digest_of_words(text: &[u8]) -> u64 {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.fold(0, |sum, word| digest((sum, word)))
}

/// Makes a tree from the top down. White space at either end of a node is left out of its bytes.
struct Builder<'a> {
    tree: Tree<'a>,
    open: Vec<Id>,
    is_too_deep: bool,
}

impl<'a> Builder<'a> {
    fn new(source: &'a [u8], root: Kind) -> Self {
        let tree = Tree {
            source,
            nodes: Vec::with_capacity(source.len() / 4),
            faults: 0,
            errors: Vec::new(),
        };
        let mut builder = Self { tree, open: Vec::new(), is_too_deep: false };
        builder.open(root, 0);
        builder
    }

    fn innermost(&self) -> Id {
        self.open.last().copied().unwrap_or(ROOT)
    }

    fn push(&mut self, kind: Kind, bytes: Range<usize>, hash: u64) -> Id {
        self.tree.nodes.push(Node {
            kind: kind.id,
            hash,
            name: None,
            traits: kind.traits,
            start: bytes.start as u32,
            end: bytes.end as u32,
            parent: self.innermost() as u32,
            size: 1,
        });
        self.tree.nodes.len() - 1
    }

    /// Adds a leaf. Two of one kind are the same if their `key`s are.
    fn leaf(&mut self, kind: Kind, bytes: Range<usize>, key: impl Hash) -> Id {
        self.push(kind, self.trimmed(bytes), digest((kind.id, key)))
    }

    /// Adds a leaf in which every byte counts.
    fn exact(&mut self, kind: Kind, bytes: Range<usize>) -> Id {
        self.leaf(kind, bytes.clone(), &self.tree.source[bytes])
    }

    /// Adds the subtree `id` of another tree's `nodes`, whose text is `shift` bytes further on here.
    #[cfg(feature = "grammars")]
    fn copy(&mut self, nodes: &[Node], id: Id, shift: u32) -> Id {
        let (own, parent) = (self.tree.nodes.len(), self.innermost());
        self.tree.nodes.extend(nodes[id..][..nodes[id].size as usize].iter().map(|node| Node {
            start: node.start.wrapping_add(shift),
            end: node.end.wrapping_add(shift),
            parent: (node.parent() + own).wrapping_sub(id) as u32,
            ..node.clone()
        }));
        self.node(own).parent = parent as u32;
        own
    }

    fn open(&mut self, kind: Kind, start: usize) -> Id {
        let id = self.push(kind, start..start, 0);
        self.open.push(id);
        self.is_too_deep |= self.open.len() > MAX_DEPTH;
        id
    }

    /// Ends the innermost node at `end`, or with its last child if that is later.
    fn close(&mut self, end: usize) -> Id {
        let id = self.open.pop().expect("a node is open");
        self.tree.nodes[id].size = (self.tree.nodes.len() - id) as u32;
        let Range { mut start, end: mut last } = self.trimmed(self.tree[id].bytes().start..end);
        let mut hash = self.tree[id].kind;
        for child in self.tree.children(id).map(|child| &self.tree[child]) {
            hash = digest((hash, child.hash));
            (start, last) = (start.min(child.bytes().start), last.max(child.bytes().end));
        }
        let node = &mut self.tree.nodes[id];
        (node.hash, node.start, node.end) = (hash, start as u32, last as u32);
        id
    }

    fn trimmed(&self, bytes: Range<usize>) -> Range<usize> {
        let text = &self.tree.source[bytes.start..bytes.end.max(bytes.start)];
        let end = bytes.start + text.trim_ascii_end().len();
        end - text.trim_ascii().len()..end
    }

    fn node(&mut self, id: Id) -> &mut Node {
        &mut self.tree.nodes[id]
    }

    fn finish(mut self) -> Option<Tree<'a>> {
        while !self.open.is_empty() {
            self.close(0);
        }
        let len = self.tree.source.len() as u32;
        (self.node(ROOT).start, self.node(ROOT).end) = (0, len);
        (!self.is_too_deep).then_some(self.tree)
    }
}
