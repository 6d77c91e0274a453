//! Histories of prose, with the revisions that may have written each word of the last text.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;

use crate::tools::Tools;

pub(super) struct Case {
    pub(super) texts: Vec<String>,
    /// The offset of each word that is scored, and its possible origins.
    pub(super) words: Vec<(usize, Range<usize>)>,
}

/// Each run of letters and digits, with its offset. This is neither program's idea of a word.
fn words(text: &str) -> Vec<(usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word)).collect()
}

/// The first-parent histories of the 25 most-changed pages. Lists of changes and of people are
/// left out, since they are hardly prose.
pub(super) fn real(tools: &Tools) -> Result<Vec<Case>> {
    let present = tools.git_text(["ls-tree", "-r", "--name-only", "HEAD"])?;
    let log = "log --first-parent -m --reverse --raw --no-abbrev --no-renames --format= --diff-filter=AM -- *.md *.rst";
    let log = tools.git_text(log.split(' '))?;
    let mut pages = Vec::<(&str, Vec<&str>)>::new();
    for (change, path) in log.lines().filter_map(|row| row.split_once('\t')) {
        let blob = change.split(' ').nth(3).unwrap_or_default();
        match pages.iter_mut().find(|page| page.0 == path) {
            Some(page) => page.1.push(blob),
            None => pages.push((path, vec![blob])),
        }
    }
    pages.retain(|(path, _)| {
        let is_list =
            ["SUMMARY", "CHANGE", "HISTORY", "AUTHORS"].map(|it| path.to_uppercase().contains(it));
        !is_list.contains(&true) && present.lines().any(|line| line == *path)
    });
    pages.sort_by_key(|page| std::cmp::Reverse(page.1.len()));
    let texts = |blobs: &[&str]| {
        blobs.iter().map(|blob| tools.git_text(["cat-file", "blob", blob])).collect::<Result<_>>()
    };
    pages.iter().take(25).map(|(_, blobs)| texts(blobs).map(bounded)).collect()
}

/// A word is no older than its first use, and no younger than five words around it that have stood
/// together, just once, ever since.
fn bounded(texts: Vec<String>) -> Case {
    const RUN: usize = 5;
    let versions: Vec<Vec<_>> =
        texts.iter().map(|text| words(text).iter().map(|it| it.1).collect()).collect();
    let (mut first_use, last) = (HashMap::new(), words(&texts[texts.len() - 1]));
    let mut standing: Vec<_> = versions[texts.len() - 1].windows(RUN).enumerate().collect();
    let mut latest = vec![None; last.len()];
    for (revision, version) in versions.iter().enumerate().rev() {
        first_use.extend(version.iter().map(|word| (word.to_lowercase(), revision)));
        let mut counts = HashMap::<_, u32>::new();
        version.windows(RUN).for_each(|run| *counts.entry(run).or_default() += 1);
        standing.retain(|(_, run)| counts.get(run) == Some(&1));
        standing.iter().for_each(|&(at, _)| latest[at..at + RUN].fill(Some(revision)));
    }
    let bounds = |(&(at, word), latest): (&(usize, &str), Option<usize>)| {
        Some((at, first_use[&word.to_lowercase()]..latest? + 1))
    };
    let words = last.iter().zip(latest).filter_map(bounds).collect();
    Case { texts, words }
}

/// What a quarter of the revisions do. The others replace, insert or delete a few words.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Edits,
    Rewrapped,
    Moved,
    Reverted,
}

/// Text between spaces, with the revision that wrote it.
type Paragraph<'a> = Vec<(&'a str, usize)>;

struct Page<'a> {
    rng: Rng,
    paragraphs: Vec<Paragraph<'a>>,
    /// What edits take their words from.
    unused: Vec<&'a str>,
    width: usize,
    texts: Vec<String>,
}

/// 80 random revisions of the first half of `prose`, if it is long enough.
pub(super) fn generated(prose: &str, kind: Kind, seed: u64) -> Option<Case> {
    let paragraphs =
        prose.split("\n\n").filter(|it| !it.contains("```")).map(str::split_whitespace);
    let mut paragraphs: Vec<Paragraph> =
        paragraphs.map(|it| it.map(|chunk| (chunk, 0)).collect()).collect();
    paragraphs.retain(|paragraph| paragraph.len() > 12);
    let half = (paragraphs.len() >= 40).then_some(paragraphs.len() / 2)?;
    let unused = paragraphs.drain(half..).flatten().map(|(chunk, _)| chunk).collect();
    let mut page = Page {
        rng: Rng::with_seed(seed),
        paragraphs,
        unused,
        width: usize::MAX,
        texts: Vec::new(),
    };
    page.save();
    for _ in 0..80 {
        let kind = if page.rng.u8(..4) == 0 { kind } else { Kind::Edits };
        page.change(kind);
        page.save();
    }
    let chunks = page.paragraphs.iter().flatten();
    let origins = chunks.flat_map(|&(chunk, by)| words(chunk).into_iter().map(move |_| by..by + 1));
    let words = words(page.texts.last()?).into_iter().map(|(at, _)| at).zip(origins).collect();
    Some(Case { texts: page.texts, words })
}

impl<'a> Page<'a> {
    fn save(&mut self) {
        let mut text = String::new();
        for paragraph in &self.paragraphs {
            let mut column = 0;
            for (chunk, _) in paragraph {
                if column > 0 && column + chunk.len() > self.width {
                    text.replace_range(text.len() - 1.., "\n");
                    column = 0;
                }
                text.extend([chunk, " "]);
                column += chunk.len() + 1;
            }
            text.replace_range(text.len() - 1.., "\n\n");
        }
        self.texts.push(text);
    }

    fn fresh(&mut self, count: usize) -> Paragraph<'a> {
        let start = self.rng.usize(..self.unused.len() - count);
        self.unused[start..][..count].iter().map(|&chunk| (chunk, self.texts.len())).collect()
    }

    fn splice(&mut self, removed: usize, added: usize) {
        let (fresh, at) = (self.fresh(added), self.rng.usize(..self.paragraphs.len()));
        let paragraph = &mut self.paragraphs[at];
        let start = self.rng.usize(..paragraph.len());
        let end = if paragraph.len() > 8 { paragraph.len().min(start + removed) } else { start };
        paragraph.splice(start..end, fresh);
    }

    fn change(&mut self, kind: Kind) {
        let [from, to] = [(); 2].map(|()| self.rng.usize(..self.paragraphs.len()));
        let (few, several) = (self.rng.usize(1..=4), self.rng.usize(1..=9));
        match (kind, self.rng.u8(..6)) {
            (Kind::Edits, 0..2) => self.splice(1, 1),
            (Kind::Edits, 2..4) => self.splice(0, several),
            (Kind::Edits, _) => self.splice(few, 0),
            (Kind::Rewrapped, _) => self.width = [60, 72, 80, 100, usize::MAX][self.rng.usize(..5)],
            (Kind::Moved, 0..3) => {
                let paragraph = self.paragraphs.remove(from);
                self.paragraphs.insert(to, paragraph);
            }
            (Kind::Moved, _) => {
                let source = &mut self.paragraphs[from];
                let end = source.iter().position(|(chunk, _)| chunk.ends_with('.'));
                if let Some(end) = end.filter(|end| (7..source.len() - 1).contains(end)) {
                    let sentence: Vec<_> = source.drain(..=end).collect();
                    self.paragraphs[to].extend(sentence);
                }
            }
            (Kind::Reverted, 0..3) => {
                let graffiti = vec![self.fresh(3)];
                let page = std::mem::replace(&mut self.paragraphs, graffiti);
                self.save();
                self.paragraphs = page;
            }
            (Kind::Reverted, _) => {
                let paragraph = self.paragraphs.remove(from);
                for _ in 0..3 {
                    self.splice(0, several);
                    self.save();
                }
                self.paragraphs.insert(from, paragraph);
            }
        }
    }
}
