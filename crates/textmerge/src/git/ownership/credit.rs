//! Who gets the credit for a commit, and who is still active.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use regex::bytes::{Regex, RegexBuilder};
use smallvec::SmallVec;

use super::year;
use crate::git::activity::{Evidence, Latest};
use crate::git::{CommitReader, DateFormat, Error, ObjectId, Repository, Signature};
use crate::output::text::{count, percent, readable};
use crate::people::{AuthorId, Joined, is_agent, is_bot};
use crate::report::Ownership;

/// How many names a note gives before it only counts the rest.
const NAMES_IN_A_NOTE: usize = 8;

/// A name with one address. It is signers who are left out, not people, since a pattern may match
/// only one of a person's addresses.
#[derive(Debug)]
pub(super) struct Signer {
    /// Once everyone is [identified](Credits::identify), the name that their person goes by.
    pub(super) name: Vec<u8>,
    /// The name in their commits.
    signed: Vec<u8>,
    pub(super) email: Vec<u8>,
    /// Set once they have lines in the report.
    pub(super) in_report: Option<AuthorId>,
    is_bot: bool,
    is_agent: bool,
    is_excluded: bool,
    /// Their lines, whether counted or left out.
    lines: u64,
}

#[derive(Debug)]
struct Pattern {
    text: String,
    regex: Regex,
    has_matched: bool,
}

/// Who signed one commit, and when.
#[derive(Clone, Debug)]
struct Credit {
    /// Places in [`Credits::signers`]: the author, and then the co-authors.
    signers: SmallVec<[usize; 2]>,
    time: i64,
    year: i32,
}

#[derive(Debug)]
pub(super) struct Credits<'r> {
    pub(super) repository: &'r Repository,
    pub(super) excludes_bots: bool,
    pub(super) counts_co_authors: bool,
    pub(super) signers: Vec<Signer>,
    reader: CommitReader<'r>,
    evidence: Evidence,
    patterns: Vec<Pattern>,
    /// The place of each `Name <address>` in `signers`.
    places: HashMap<Vec<u8>, usize>,
    commits: HashMap<ObjectId, Credit>,
    /// The lines of commits whose author is a coding agent.
    agents_wrote: u64,
    /// Those of the other commits that have one as a co-author.
    agents_co_wrote: u64,
}

impl<'r> Credits<'r> {
    pub(super) fn new(repository: &'r Repository) -> Result<Self, Error> {
        Ok(Self {
            repository,
            excludes_bots: false,
            counts_co_authors: false,
            signers: Vec::new(),
            // Reports are in UTF-8, whatever the user's terminal takes.
            reader: repository.commit_reader()?.encoding("UTF-8"),
            evidence: Evidence::default(),
            patterns: Vec::new(),
            places: HashMap::default(),
            commits: HashMap::default(),
            agents_wrote: 0,
            agents_co_wrote: 0,
        })
    }

    pub(super) fn exclude(&mut self, text: &str) -> Result<(), Error> {
        // As a regular expression, `dependabot[bot]` would not match that name.
        let build =
            |text: &str| RegexBuilder::new(text).unicode(false).case_insensitive(true).build();
        let regex = build(text).and_then(|_| build(&format!("(?:{text})|{}", regex::escape(text))));
        let regex = regex.map_err(|e| Error::other(format!("bad author pattern '{text}'"), e))?;
        self.patterns.push(Pattern { text: text.to_owned(), regex, has_matched: false });
        Ok(())
    }

    /// Reads who signed `commit`. Every commit is met before anyone is identified.
    pub(super) fn meet(&mut self, commit: ObjectId) -> Result<(), Error> {
        if !self.commits.contains_key(&commit) {
            let details = self.reader.read(commit)?;
            let author = &details.author;
            self.evidence.add(commit, &details);
            let signers = details.signers().map(|signature| self.place(signature)).collect();
            self.commits.insert(commit, Credit { signers, time: author.time, year: year(author) });
        }
        Ok(())
    }

    fn place(&mut self, signature: &Signature) -> usize {
        let (name, email) = (&signature.name[..], signature.address());
        let known = self.places.entry([name, b" <", email, b">"].concat());
        *known.or_insert_with_key(|both| {
            let is_bot = is_bot(name, email);
            let mut is_excluded = is_bot && self.excludes_bots;
            for pattern in &mut self.patterns {
                let matches = [both, name, email].iter().any(|text| pattern.regex.is_match(text));
                pattern.has_matched |= matches;
                is_excluded |= matches;
            }
            self.signers.push(Signer {
                name: name.to_vec(),
                signed: name.to_vec(),
                email: email.to_vec(),
                in_report: None,
                is_bot,
                is_agent: is_agent(name, email),
                is_excluded,
                lines: 0,
            });
            self.signers.len() - 1
        })
    }

    /// Gives each signer the name that their person goes by. A pattern that matches that name leaves
    /// out all of the person's signatures, since it is the name that a report shows.
    pub(super) fn identify(&mut self, tip: ObjectId) -> Result<(), Error> {
        let aliases = self.evidence.aliases(self.repository, &[tip])?;
        for signer in &mut self.signers {
            signer.name = aliases.name(&signer.signed, &signer.email).to_vec();
            for pattern in self.patterns.iter_mut().filter(|it| it.regex.is_match(&signer.name)) {
                (pattern.has_matched, signer.is_excluded) = (true, true);
            }
        }
        Ok(())
    }

    /// Those who share the lines of a commit, the author first. If all of them are excluded, it is
    /// the author alone, whose lines are then left out.
    fn sharers(&self, credit: &Credit) -> SmallVec<[usize; 2]> {
        let counted = if self.counts_co_authors { credit.signers.len() } else { 1 };
        let mut sharers = SmallVec::<[usize; 2]>::new();
        for &place in &credit.signers[..counted] {
            // A forge that squashes commits may list their author again, at another address.
            if sharers.iter().all(|&other| self.signers[other].name != self.signers[place].name) {
                sharers.push(place);
            }
        }
        sharers.retain(|&mut place| !self.signers[place].is_excluded);
        if sharers.is_empty() {
            sharers.push(credit.signers[0]);
        }
        sharers
    }

    /// Shares out one file, given the lines of each of its commits. Gives a signer, a year and a
    /// count for each share that is not left out.
    pub(super) fn divide(&mut self, totals: &[(ObjectId, u32)]) -> Vec<(usize, i32, u32)> {
        let mut shares = Vec::with_capacity(totals.len());
        for (commit, total) in totals {
            let credit = &self.commits[commit];
            match credit.signers.iter().position(|&place| self.signers[place].is_agent) {
                Some(0) => self.agents_wrote += u64::from(*total),
                Some(_) => self.agents_co_wrote += u64::from(*total),
                None => {}
            }
            let sharers = self.sharers(credit);
            let parts = sharers.len() as u32;
            for (nth, place) in (0..).zip(sharers) {
                let lines = total / parts + u32::from(nth < total % parts);
                let signer = &mut self.signers[place];
                signer.lines += u64::from(lines);
                if lines > 0 && !signer.is_excluded {
                    shares.push((place, credit.year, lines));
                }
            }
        }
        shares
    }

    /// Tells `ownership` who has one of the `latest` commits that was also written since their date.
    pub(super) fn find_active(&self, latest: &Latest, ownership: &mut Ownership) {
        // For each person, the date of their latest commit and the address that they used there.
        let mut people = HashMap::<&[u8], (i64, &[u8])>::default();
        let credits = latest.commits.iter().map(|commit| &self.commits[commit]);
        for credit in credits.filter(|credit| credit.time >= latest.since) {
            let signers = self.sharers(credit).into_iter().map(|place| &self.signers[place]);
            for signer in signers.filter(|signer| !signer.is_excluded) {
                // A bot is active, but has no address at which to ask it for a review.
                let this = (credit.time, if signer.is_bot { &[][..] } else { &signer.email });
                let known = people.entry(&signer.name).or_insert(this);
                *known = this.max(*known);
            }
        }
        let people = people.into_iter().map(|(name, (_, address))| (name, address));
        ownership.set_active(DateFormat::SHORT.format(latest.since, 0), people);
    }

    /// What a reader must know of who was counted.
    pub(super) fn notes(&self, unit: &str) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(lines) = self.describe(unit, |signer| signer.is_excluded) {
            notes.push(format!("left out {lines}"));
        }
        if let Some(lines) = self.describe(unit, |signer| signer.is_bot && !signer.is_excluded) {
            notes.push(format!("note: bots are counted, with {lines}"));
        }
        let by_agents = self.agents_wrote + self.agents_co_wrote;
        if by_agents > 0 {
            notes.push(format!(
                "note: coding agents wrote or co-wrote {} ({}): {} as author, {} as co-author",
                count(by_agents, unit),
                percent(by_agents, self.all_lines()),
                self.agents_wrote,
                self.agents_co_wrote,
            ));
        }
        let mut joined = Joined::default();
        for signer in self.signers.iter().filter(|signer| signer.lines > 0) {
            joined.add(&signer.name, &signer.signed);
        }
        notes.extend(Joined::describe(&joined.into_names()).map(|names| format!("note: {names}")));
        if self.counts_co_authors {
            notes.push(format!("note: a commit's {unit}s are shared with its co-authors"));
        }
        for pattern in self.patterns.iter().filter(|pattern| !pattern.has_matched) {
            notes.push(format!("warning: the pattern '{}' matches no author", pattern.text));
        }
        notes
    }

    /// Counted or left out.
    fn all_lines(&self) -> u64 {
        self.signers.iter().map(|signer| signer.lines).sum()
    }

    /// Such as `7 lines (2.0%) by Ada (4), Bo (3)`, unless those who are `meant` have no lines.
    fn describe(&self, unit: &str, meant: impl Fn(&Signer) -> bool) -> Option<String> {
        let mut by_name = BTreeMap::<_, u64>::new();
        for signer in self.signers.iter().filter(|signer| signer.lines > 0 && meant(signer)) {
            *by_name.entry(readable(&signer.name)).or_default() += signer.lines;
        }
        let lines = by_name.values().copied().reduce(|a, b| a + b)?;
        let mut ranked: Vec<_> = by_name.into_iter().collect();
        ranked.sort_by_key(|&(_, lines)| Reverse(lines));
        let (named, rest) = ranked.split_at(ranked.len().min(NAMES_IN_A_NOTE));
        let named = named.iter().map(|(name, lines)| format!("{name} ({lines})"));
        let rest = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
        let names = named.chain(rest).collect::<Vec<_>>().join(", ");
        let share = percent(lines, self.all_lines());
        Some(format!("{} ({share}) by {names}", count(lines, unit)))
    }
}
