//! `--words` for people: the text with each author's words in a colour or after a tag, and a legend.
//!
//! ```text
//! AL 1) Tea is ⟦Bo⟧very ⟦AL⟧good.
//!
//! AL  3 words  75.0%  Ada Lovelace
//! Bo  1 word   25.0%  Bo
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use foldhash::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

use super::{BlameStyle, Output, digits};
use crate::git::{CommitDetails, ObjectId, WordRun};
use crate::output::color::paint;
use crate::output::table::Table;
use crate::output::text::{one_line, percent, printable, readable};
use crate::people::{Aliases, AuthorId, Joined, People};

/// The terminal's own colours, which suit its background, and then the same underlined. Authors
/// beyond these have their tags in the text.
const COLORS: [&str; 12] =
    ["34", "32", "35", "33", "36", "31", "4;34", "4;32", "4;35", "4;33", "4;36", "4;31"];

/// For whoever wrote what the range of revisions started with.
const DIM: &str = "2";

struct Author {
    name: String,
    tag: String,
    color: Option<&'static str>,
    words: u64,
}

pub(super) struct Legend {
    /// With the most words first.
    authors: Vec<Author>,
    /// Who was met under several names.
    joined: Option<String>,
    /// For each run, its place in `authors`.
    of_run: Vec<usize>,
}

impl Legend {
    pub(super) fn new(
        runs: &[WordRun],
        commits: &BTreeMap<ObjectId, CommitDetails>,
        aliases: &Aliases,
        style: &BlameStyle,
    ) -> Self {
        // `None` stands for everyone before the range of revisions.
        let (mut people, mut joined) = (People::default(), Joined::default());
        let mut counts = HashMap::<Option<AuthorId>, u64>::default();
        let mut writers = Vec::with_capacity(runs.len());
        for run in runs {
            let author = &commits[&run.commit].author;
            let name = aliases.name(&author.name, author.address());
            let writer = (!run.is_outside).then(|| people.identify(name, author.address()));
            writer.inspect(|_| joined.add(name, &author.name));
            *counts.entry(writer).or_default() += u64::from(run.words);
            writers.push(writer);
        }
        let label = |id: AuthorId| match &people[id] {
            person if style.show_email && !person.emails.is_empty() => person.emails.join(" "),
            person => person.name.clone(),
        };
        let mut ranked = Vec::from_iter(counts);
        ranked.sort_by_cached_key(|&(id, words)| (Reverse(words), id.map(label), id));
        let places: HashMap<_, _> = ranked.iter().map(|&(id, _)| id).zip(0..).collect();

        let (mut colors, mut tags) = (COLORS.into_iter(), HashSet::default());
        let mut authors = Vec::new();
        for (id, words) in ranked {
            let (tag, name, color) = match id.map(label) {
                Some(name) => (new_tag(&name, &mut tags), name, colors.next()),
                None => ("^".into(), "(before the range)".into(), Some(DIM)),
            };
            authors.push(Author { name, tag, color: color.filter(|_| style.color_words), words });
        }
        let joined = Joined::describe(&joined.into_names());
        Self { authors, joined, of_run: writers.iter().map(|id| places[id]).collect() }
    }

    /// Writes the lines of `text` that `runs` cover, and then the legend.
    pub(super) fn write(&self, text: &[u8], runs: &[WordRun], out: &mut Output) -> io::Result<()> {
        let newlines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u32;
        let Some(last) = runs.last() else { return Ok(()) };
        let number_width = digits(newlines(&text[..last.bytes.end.saturating_sub(1)]) + 1);
        let tag_width = self.authors.iter().map(|author| author.tag.width()).max().unwrap_or(0);
        // The author of the last words on the current line, once it has begun.
        let (mut current, mut number, mut passed) = (None, 1, 0);
        for (run, &place) in runs.iter().zip(&self.of_run) {
            let author = &self.authors[place];
            number += newlines(&text[passed..run.bytes.start]);
            passed = run.bytes.end;
            for piece in text[run.bytes.clone()].split_inclusive(|&byte| byte == b'\n') {
                let line = piece.strip_suffix(b"\n").map(|it| it.strip_suffix(b"\r").unwrap_or(it));
                let words = line.unwrap_or(piece);
                match current.replace(place) {
                    None => {
                        let tag = if words.trim_ascii().is_empty() { "" } else { &author.tag };
                        out.put(paint(tag, author.color));
                        out.pad(tag_width - tag.width());
                        out.number(number, number_width);
                        out.put(") ");
                    }
                    Some(before) if before != place && author.color.is_none() => {
                        write!(out.buffer, "⟦{}⟧", author.tag)?;
                    }
                    Some(_) => {}
                }
                out.put(paint(&printable(&readable(words)), author.color));
                if line.is_some() || passed == text.len() {
                    out.line(b"\n")?;
                    (current, number) = (None, number + 1);
                }
            }
        }
        self.write_legend(&mut out.buffer)
    }

    fn write_legend(&self, out: &mut impl Write) -> io::Result<()> {
        let total = self.authors.iter().map(|author| author.words).sum();
        let share = |&Author { words, .. }: &Author| {
            let noun = if words == 1 { "word " } else { "words" };
            format!("{words} {noun} {:>6}", percent(words, total))
        };
        Table::new(&self.authors)
            .colored("", |author| (author.tag.clone(), author.color))
            .number("", share)
            .colored("", |author| (author.name.clone(), author.color))
            .write(out)?;
        self.joined.iter().try_for_each(|names| writeln!(out, "Names {}.", one_line(names)))
    }
}

/// The initials of `name`, with a number if they are `taken`: `AL`, `AL2`, `AL3`.
fn new_tag(name: &str, taken: &mut HashSet<String>) -> String {
    let initials = initials(name);
    let (mut tag, mut number) = (initials.clone(), 1);
    while !taken.insert(tag.clone()) {
        number += 1;
        tag = format!("{initials}{number}");
    }
    tag
}

/// The first letters of a first and a last name, or the first two of a single one.
fn initials(name: &str) -> String {
    let name = name.split_once('@').map_or(name, |(mailbox, _)| mailbox);
    let mut parts = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    match (parts.next(), parts.next_back()) {
        (Some(first), Some(last)) => first.chars().take(1).chain(last.chars().take(1)).collect(),
        (first, _) => first.unwrap_or("?").chars().take(2).collect(),
    }
}
