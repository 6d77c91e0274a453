//! Comparing all that a commit removed with all that it added.
//!
//! The word tracker pairs the words, in place first and then by tiling, each at most once. Lines
//! whose words went the same way are chained into *blocks*:
//!
//! ```text
//! removed from a.c            added to b.c
//! 40  int area(int side) {    7  int area(          two lines of paired words, and so a block,
//! 41    log("area");          8      int side) {
//! 42    return side * side;   9    log("size");     with an edited line inside it,
//! 43  }                      10    return side * side;
//!                            11  }                  which grows over the `}` that both have next
//! ```

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::Home;
use super::catalog::FileChanges;
use super::digest::{BLANK, Digest, Side, Word, weigh};
use super::renames::{Substitution, substitutions};
use crate::Change;
use crate::words::Syntax;
use crate::words::align::Alignment;
use crate::words::passages::Sides;
use crate::words::token::{Break, Token};

/// How much paired words must weigh for a move within a file, and for one between files. These are
/// the scores of git's `-M` and `-C`.
const WITHIN_FILE: u32 = 20;
const BETWEEN_FILES: u32 = 40;

/// The most lines between two of a block that have paired words: an edited statement or two.
const GAP: u32 = 12;

/// How many of the latest blocks a line may continue. Those between are lines paired by chance.
const OPEN_BLOCKS: usize = 4;

/// Lines of a file that may be those of `source`.
pub(super) struct Block {
    pub(super) source: usize,
    pub(super) lines: Change,
    /// Whether the new lines stand where the old ones stood.
    pub(super) is_in_place: bool,
}

/// For each line that a file lost to another: that file, which alone may have its origin.
type Destinations = HashMap<(usize, u32), usize>;

/// A commit against a parent. Files are named by their place in `files`, and all are digested.
pub(super) struct Comparison<C, P, V> {
    pub(super) files: FileChanges<C, P, V>,
    targets: HashMap<P, usize>,
    /// Those of each file's added lines, surest first.
    pub(super) blocks: Vec<Vec<Block>>,
    destinations: Destinations,
    /// Those in each file's blocks.
    pub(super) substitutions: Vec<Vec<Substitution>>,
    /// For two words, each file that has one for the other, and its first such substitution.
    pub(super) alike: HashMap<(Word, Word), Vec<(usize, usize)>>,
    /// Where a file declares the rename of one word to another for all, once that is known.
    pub(super) exported: Mutex<HashMap<(Word, Word), Option<Home>>>,
}

impl<C: Clone + Eq + Hash, P: Clone + Eq + Hash, V: Clone + Eq + Hash> Comparison<C, P, V> {
    pub(super) fn new(files: FileChanges<C, P, V>) -> Self {
        let digests: Vec<_> = files.iter().flat_map(|file| file.known_digest()).collect();
        let (blocks, destinations) = Tiling::new(&digests).finish();
        let substitutions = blocks.iter().zip(&digests);
        let substitutions = substitutions.map(|(own, new)| self::substitutions(&digests, new, own));
        let substitutions = Vec::from_iter(substitutions);
        let mut alike = HashMap::<_, Vec<(usize, usize)>>::default();
        for (file, own) in substitutions.iter().enumerate() {
            for (nth, it) in own.iter().enumerate() {
                let files = alike.entry((it.old, it.new)).or_default();
                if files.last().is_none_or(|last| last.0 != file) {
                    files.push((file, nth));
                }
            }
        }
        let paths = files.iter().enumerate().filter(|(_, file)| file.new.is_some());
        Self {
            targets: paths.map(|(place, file)| (file.path().clone(), place)).collect(),
            substitutions,
            alike,
            exported: Mutex::default(),
            blocks,
            destinations,
            files,
        }
    }

    /// Without the changes that the catalog holds too.
    pub(super) fn memory(&self) -> usize {
        let own = self.files.iter().filter(|file| Arc::strong_count(file) == 1);
        let blocks = self.blocks.iter().map(|own| size_of_val(&own[..]));
        let substitutions = self.substitutions.iter().map(|own| size_of_val(&own[..]));
        let rows = self.targets.capacity() + self.destinations.capacity() + self.alike.capacity();
        own.map(|file| file.memory()).chain(blocks).chain(substitutions).sum::<usize>()
            + rows * size_of::<((usize, u32), usize)>()
    }

    pub(super) fn target(&self, path: &P) -> Option<usize> {
        self.targets.get(path).copied()
    }

    pub(super) fn digest(&self, file: usize) -> &Digest {
        self.files[file].known_digest().expect("all files are digested")
    }

    /// Whether `source` removed `line`, and no file but `target` has taken it.
    pub(super) fn may_lend(&self, source: usize, line: u32, target: usize) -> bool {
        self.destinations.get(&(source, line)).copied().unwrap_or(source) == target
            && self.digest(source).removed.place(line).is_some()
    }
}

/// A changed line of any file.
struct Row<'a> {
    file: usize,
    hunk: usize,
    number: u32,
    hash: u32,
    words: &'a [Word],
    /// The file whose block has it.
    taken_by: Option<usize>,
}

/// A block in the making. Its ranges are of rows, and include their ends.
struct Chain {
    old: (usize, usize),
    new: (usize, usize),
    weight: u32,
    /// The old rows that have its paired words.
    anchors: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    /// As far as the first blank line, after which the lines more likely belong to the next block.
    ToBlank,
    Backward,
    Forward,
}

struct Tiling<'a> {
    files: usize,
    old: Vec<Row<'a>>,
    new: Vec<Row<'a>>,
    /// The old and the new rows of each hunk.
    hunks: Vec<[Range<usize>; 2]>,
    /// The blocks that are known from the start, whose words are not paired again.
    reordered: Vec<Chain>,
}

impl<'a> Tiling<'a> {
    fn new(digests: &[&'a Digest]) -> Self {
        let (mut old, mut new, mut hunks) = (Vec::new(), Vec::new(), Vec::new());
        let mut reordered = Vec::new();
        for (file, digest) in digests.iter().enumerate() {
            let rows = |first: usize, side: &Side, lines| {
                let places = side.places(lines);
                (first + places.start, first + places.end - 1)
            };
            let known = reordered.len();
            reordered.extend(digest.reordered.iter().map(|lines| Chain {
                old: rows(old.len(), &digest.removed, &lines.old),
                new: rows(new.len(), &digest.added, &lines.new),
                weight: 0,
                anchors: Vec::new(),
            }));
            for change in &digest.changes {
                let hunk = hunks.len();
                let add = |rows: &mut Vec<Row<'a>>, side: &'a Side, lines| {
                    let start = rows.len();
                    rows.extend(side.places(lines).map(|place| {
                        let (line, words) = (side.lines[place], side.words_of(place));
                        let (number, hash) = (line.number, line.hash);
                        Row { file, hunk, number, hash, words, taken_by: None }
                    }));
                    start..rows.len()
                };
                hunks.push([
                    add(&mut old, &digest.removed, &change.old),
                    add(&mut new, &digest.added, &change.new),
                ]);
            }
            for chain in &reordered[known..] {
                let (old, new) =
                    (&mut old[chain.old.0..=chain.old.1], &mut new[chain.new.0..=chain.new.1]);
                old.iter_mut().chain(new).for_each(|row| row.taken_by = Some(file));
            }
        }
        Self { files: digests.len(), old, new, hunks, reordered }
    }

    fn finish(mut self) -> (Vec<Vec<Block>>, Destinations) {
        let mut chains = self.chains();
        chains.sort_by_key(|chain| Reverse(chain.weight));
        let mut related = HashSet::default();
        chains.retain(|chain| self.is_no_chance(chain, &mut related));
        chains.splice(..0, std::mem::take(&mut self.reordered));
        for chain in &chains {
            let target = self.new[chain.new.0].file;
            chain.anchors.iter().for_each(|&row| _ = self.old[row].taken_by.get_or_insert(target));
        }
        for chain in &chains {
            let target = self.new[chain.new.0].file;
            let old = &mut self.old[chain.old.0..=chain.old.1];
            for row in old.iter_mut().chain(&mut self.new[chain.new.0..=chain.new.1]) {
                row.taken_by.get_or_insert(target);
            }
        }
        for direction in [Direction::ToBlank, Direction::Backward, Direction::Forward] {
            chains.iter_mut().for_each(|chain| self.grow(chain, direction));
        }

        let mut blocks: Vec<Vec<Block>> = (0..self.files).map(|_| Vec::new()).collect();
        let is_left = |rows: &[Row]| rows.iter().any(|row| row.taken_by.is_none());
        let rests = self.hunks.iter().filter_map(|[old, new]| {
            let is_left = is_left(&self.old[old.clone()]) && is_left(&self.new[new.clone()]);
            is_left.then(|| ((old.start, old.end - 1), (new.start, new.end - 1)))
        });
        for (old, new) in chains.iter().map(|chain| (chain.old, chain.new)).chain(rests) {
            let numbers = |rows: &[Row], (first, last): (usize, usize)| {
                rows[first].number..rows[last].number + 1
            };
            blocks[self.new[new.0].file].push(Block {
                source: self.old[old.0].file,
                lines: Change { old: numbers(&self.old, old), new: numbers(&self.new, new) },
                is_in_place: self.is_in_place(old, new),
            });
        }
        let destinations = self.old.iter().filter_map(|row| {
            Some(((row.file, row.number), row.taken_by.filter(|&file| file != row.file)?))
        });
        (blocks, destinations.collect())
    }

    /// The words of one side, as the word tracker takes them. A token's `start` is its row.
    fn tokens(&self, rows: &[Row], side: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        for hunk in &self.hunks {
            tokens.push(Token::edge(0, Break::Paragraph));
            let mut before = Break::Paragraph;
            for place in hunk[side].clone().filter(|&place| rows[place].taken_by.is_none()) {
                for word in rows[place].words {
                    let key = u64::from(word.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                    tokens.push(Token::word(key.rotate_left(32), place, word.weight(), before));
                    before = Break::None;
                }
                let is_blank = rows[place].hash == BLANK;
                before = before.max(if is_blank { Break::Paragraph } else { Break::Sentence });
            }
            tokens.push(Token::edge(0, Break::Paragraph));
        }
        tokens
    }

    fn chains(&self) -> Vec<Chain> {
        let mut chains = Vec::<Chain>::new();
        if self.old.is_empty() || self.new.is_empty() {
            return chains;
        }
        let (old, new) = (self.tokens(&self.old, 0), self.tokens(&self.new, 1));
        // Functions often end alike, so a tile must not run on into the last line of a neighbour.
        let sides = Sides { new: &new, old: &old };
        let links = Alignment::with_tiles_to(sides, Syntax::Code, Break::Paragraph).new;
        let paired = new.iter().zip(links).filter(|(token, _)| token.is_word());
        let paired: Vec<(usize, usize, u32)> = paired
            .filter_map(|(token, link)| {
                let from = old[link.partner()?].start;
                Some((token.start as usize, from as usize, token.weight.into()))
            })
            .collect();
        let follows = |rows: &[Row], a: usize, b: usize| {
            a <= b && rows[a].file == rows[b].file && rows[b].number - rows[a].number <= GAP
        };
        // The words of one new line that come from one place.
        for run in paired.chunk_by(|a, b| a.0 == b.0 && follows(&self.old, a.1, b.1)) {
            let (row, first, last) = (run[0].0, run[0].1, run[run.len() - 1].1);
            let weight: u32 = run.iter().map(|word| word.2).sum();
            if 2 * weight < weigh(self.new[row].words) {
                continue;
            }
            let open = chains.len().saturating_sub(OPEN_BLOCKS);
            let continued = chains[open..].iter_mut().filter(|chain| {
                follows(&self.new, chain.new.1, row) && follows(&self.old, chain.old.1, first)
            });
            let chain = match continued.min_by_key(|chain| first - chain.old.1) {
                Some(chain) => chain,
                None => {
                    let (old, new) = ((first, last), (row, row));
                    chains.push_mut(Chain { old, new, weight: 0, anchors: Vec::new() })
                }
            };
            (chain.old.1, chain.new.1, chain.weight) = (last, row, chain.weight + weight);
            chain.anchors.extend(run.chunk_by(|a, b| a.1 == b.1).map(|words| words[0].1));
        }
        chains
    }

    fn is_in_place(&self, old: (usize, usize), new: (usize, usize)) -> bool {
        self.old[old.0].hunk <= self.new[new.1].hunk && self.new[new.0].hunk <= self.old[old.1].hunk
    }

    /// Whether `chain` weighs enough for how far it went. `related` has the pairs of files between
    /// which heavier chains have moved, and which therefore count as one.
    fn is_no_chance(&self, chain: &Chain, related: &mut HashSet<(usize, usize)>) -> bool {
        let (old, new) = (&self.old[chain.old.0], &self.new[chain.new.0]);
        let is_near = old.file == new.file || related.contains(&(old.file, new.file));
        let fills = |rows: &[Row], hunk: &Range<usize>, (first, last): (usize, usize)| {
            let rest = (hunk.start..first).chain(last + 1..hunk.end);
            rest.into_iter().all(|row| rows[row].words.is_empty())
        };
        let ([taken, put_there], [taken_here, put]) =
            (&self.hunks[old.hunk], &self.hunks[new.hunk]);
        let is_all = fills(&self.old, taken, chain.old) && fills(&self.new, put, chain.new);
        let has_words = |rows: &[Row]| rows.iter().any(|row| !row.words.is_empty());
        let replacements =
            || [&self.new[put_there.clone()], &self.old[taken_here.clone()]].map(has_words);
        let least = if is_near { WITHIN_FILE } else { BETWEEN_FILES };
        let is_enough = self.is_in_place(chain.old, chain.new)
            || match is_all.then(replacements) {
                // Where a commit took out just this and put in just this, less is enough.
                Some([false, false]) => chain.weight >= least * 2 / 5,
                // One line was edited into what another was, as when two results are swapped.
                Some([true, true]) if chain.new.0 == chain.new.1 => false,
                _ => chain.weight >= least,
            };
        if chain.weight >= BETWEEN_FILES {
            related.insert((old.file, new.file));
        }
        is_enough
    }

    /// Extends `chain` over the free lines beside it that are alike on both sides or have no words.
    fn grow(&mut self, chain: &mut Chain, direction: Direction) {
        let is_forward = direction != Direction::Backward;
        let next = |rows: &[Row], from: usize| {
            let to = if is_forward { from + 1 } else { from.checked_sub(1)? };
            let (row, last) = (rows.get(to)?, &rows[from]);
            (row.hunk == last.hunk && row.taken_by.is_none()).then_some(to)
        };
        let is_marks = |row: &Row| row.words.is_empty() && row.hash != BLANK;
        let target = Some(self.new[chain.new.0].file);
        let (old_end, new_end) = match is_forward {
            true => (&mut chain.old.1, &mut chain.new.1),
            false => (&mut chain.old.0, &mut chain.new.0),
        };
        loop {
            let (old, new) = (next(&self.old, *old_end), next(&self.new, *new_end));
            let is_edit = |old: usize, new: usize| {
                let beyond = next(&self.old, old).zip(next(&self.new, new));
                let is_same = |(old, new): (usize, usize)| {
                    self.old[old].hash == self.new[new].hash && self.new[new].hash != BLANK
                };
                self.new[new].hash != BLANK && beyond.is_some_and(is_same)
            };
            let (old, new) = match (old, new) {
                (Some(a), Some(b)) if are_alike(&self.old[a], &self.new[b]) => (old, new),
                (_, Some(b)) if is_marks(&self.new[b]) => (None, new),
                (Some(a), _) if is_marks(&self.old[a]) => (old, None),
                (Some(a), Some(b)) if is_edit(a, b) => (old, new),
                _ => return,
            };
            if let Some(old) = old {
                (*old_end, self.old[old].taken_by) = (old, target);
            }
            if let Some(new) = new {
                (*new_end, self.new[new].taken_by) = (new, target);
                if direction == Direction::ToBlank && self.new[new].hash == BLANK {
                    return;
                }
            }
        }
    }
}

/// Whether two lines are the same, or the new one has half of its words from the old.
fn are_alike(old: &Row, new: &Row) -> bool {
    /// Only so many words of a line are looked at, which bounds the cost of minified text.
    const WORDS: usize = 32;
    let [a, b] = [old, new].map(|row| &row.words[..row.words.len().min(WORDS)]);
    let shared = b.iter().filter(|word| a.contains(word)).count();
    old.hash == new.hash || shared > 0 && 2 * shared >= a.len().max(b.len())
}
