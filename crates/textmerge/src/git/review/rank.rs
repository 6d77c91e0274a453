//! From the blame of a change to the people to ask and the commits that it corrects.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use foldhash::{HashMap, HashSet};

use super::{CorrectedCommit, DiffBlame, DiffTip, ReviewOptions, Reviewer};
use crate::git::activity::Evidence;
use crate::git::{BlameHunk, CommitDetails, Error, ObjectId, Repository, Signature};
use crate::people::{Joined, is_bot};

/// How many people are taken from the rest of the files, as for a rule of `CODEOWNERS`.
const MAX_STAND_INS: usize = 3;

/// The lines of one commit.
#[derive(Clone, Copy, Default)]
struct Lines {
    removed: u64,
    nearby: u64,
    /// Anywhere in the touched files.
    in_files: u64,
}

/// What the history says of the people around a change.
pub(super) struct Team<'r> {
    repository: &'r Repository,
    /// The change's last commit, and those of the history that it is for.
    tips: Vec<ObjectId>,
    evidence: Evidence,
    /// The authors and co-authors of the change itself.
    own: Vec<Signature>,
    /// Those of the commits that make someone active.
    recent: Vec<Signature>,
    since: i64,
    commits: BTreeMap<ObjectId, (CommitDetails, Lines)>,
}

impl<'r> Team<'r> {
    pub(super) fn new(
        repository: &'r Repository,
        base: ObjectId,
        tip: DiffTip,
        options: &ReviewOptions,
    ) -> Result<Self, Error> {
        let mut reader = repository.commit_reader()?.encoding("UTF-8");
        let (last, mut own) = match tip {
            DiffTip::Commit(tip) => (tip, Vec::new()),
            DiffTip::Staged => (repository.head()?, vec![reader.user(repository.config())]),
        };
        let mut evidence = Evidence::default();
        own.iter().for_each(|user| evidence.add_user(user));
        for commit in repository.difference(&[last], &[base])? {
            let details = reader.read(commit)?;
            evidence.add(commit, &details);
            // Whoever only merged the change has not written it.
            if details.parents.len() < 2 {
                own.extend(details.signers().cloned());
            }
        }
        let tips = Vec::from_iter([last, base].into_iter().chain(options.merge_into));
        let latest = repository.latest_commits(&tips, options.active_since)?;
        let (mut recent, since) = (Vec::new(), latest.since);
        for commit in latest.commits {
            let details = reader.read(commit)?;
            evidence.add(commit, &details);
            recent.extend(details.signers().filter(|signer| signer.time >= since).cloned());
        }
        Ok(Self { repository, tips, evidence, own, recent, since, commits: BTreeMap::new() })
    }

    /// Counts the hunks that the change removes, and those around its pure insertions.
    pub(super) fn add_touched<'h>(
        &mut self,
        removed: impl Iterator<Item = &'h BlameHunk>,
        nearby: &[BlameHunk],
    ) -> Result<(), Error> {
        self.add(removed, |lines| &mut lines.removed)?;
        self.add(nearby.iter(), |lines| &mut lines.nearby)
    }

    /// Counts every hunk of the touched files.
    pub(super) fn add_files<'h>(
        &mut self,
        hunks: impl Iterator<Item = &'h BlameHunk>,
    ) -> Result<(), Error> {
        self.add(hunks, |lines| &mut lines.in_files)
    }

    fn add<'h>(
        &mut self,
        hunks: impl Iterator<Item = &'h BlameHunk>,
        count: fn(&mut Lines) -> &mut u64,
    ) -> Result<(), Error> {
        let mut reader = self.repository.commit_reader()?.encoding("UTF-8");
        for hunk in hunks {
            let (_, lines) = match self.commits.entry(hunk.commit) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let details = reader.read(hunk.commit)?;
                    self.evidence.add(hunk.commit, &details);
                    new.insert((details, Lines::default()))
                }
            };
            *count(lines) += u64::from(hunk.lines);
        }
        Ok(())
    }

    /// Fills in all of `blame` but its files. A commit's lines count in full for each of its people,
    /// since each knows them.
    pub(super) fn rank(&mut self, blame: &mut DiffBlame) -> Result<(), Error> {
        let aliases = self.evidence.aliases(self.repository, &self.tips)?;
        let name = |signer: &Signature| aliases.name(&signer.name, signer.address()).to_vec();
        let is_person = |signer: &&Signature| !is_bot(&signer.name, signer.address());
        let own: HashSet<_> = self.own.iter().filter(is_person).map(name).collect();
        let mut recent: Vec<_> = self.recent.iter().filter(is_person).collect();
        recent.sort_by_key(|signer| signer.time);
        let addresses: HashMap<_, _> = recent.iter().map(|it| (name(it), it.address())).collect();

        // Each reviewer, with the touched lines of which they are the author and no co-author.
        let mut found = HashMap::<_, (Reviewer, u64)>::default();
        (blame.own_lines, blame.bot_lines) = (0, 0);
        for (details, lines) in self.commits.values() {
            let touched = lines.removed + lines.nearby;
            let people = details.signers().enumerate().filter(|(_, signer)| is_person(signer));
            let (mut asked, mut is_own) = (HashSet::default(), false);
            for (nth, signer) in people {
                if own.contains(&name(signer)) {
                    is_own = true;
                } else if asked.insert(name(signer)) {
                    let (reviewer, authored) = found.entry(name(signer)).or_default();
                    reviewer.add(signer, *lines);
                    *authored += if nth == 0 { touched } else { 0 };
                }
            }
            if asked.is_empty() {
                *if is_own { &mut blame.own_lines } else { &mut blame.bot_lines } += touched;
            }
        }

        let mut ranked = Vec::new();
        for (name, (mut reviewer, authored)) in found {
            if let Some(address) = addresses.get(&name) {
                (reviewer.active, reviewer.email) = (true, address.to_vec());
            }
            ranked.push((Reviewer { name, ..reviewer }, authored));
        }
        ranked.sort_by_cached_key(|(one, authored)| {
            let rank = (one.active, one.touched_lines(), *authored, one.file_lines, one.latest);
            (Reverse(rank), one.name.clone())
        });
        let is_listed = |(place, (one, _)): &(usize, (Reviewer, u64))| {
            one.touched_lines() > 0 || one.active && *place < MAX_STAND_INS
        };
        let listed = ranked.into_iter().enumerate().filter(is_listed);
        blame.reviewers = listed.map(|(_, (reviewer, _))| reviewer).collect();
        let mut joined = Joined::default();
        let touched = self.commits.values().filter(|(_, lines)| lines.removed + lines.nearby > 0);
        for signer in touched.flat_map(|(details, _)| details.signers()).chain(&self.own) {
            joined.add(&name(signer), &signer.name);
        }
        blame.aliases = joined.into_names();
        blame.corrected = self.commits_by(|lines| lines.removed);
        blame.nearby = self.commits_by(|lines| lines.nearby);
        blame.active_since = self.since;
        Ok(())
    }

    /// The commits that have any lines of the kind `count`, with the most first.
    fn commits_by(&self, count: fn(&Lines) -> u64) -> Vec<CorrectedCommit> {
        let counted = self.commits.iter().filter(|(_, (_, lines))| count(lines) > 0);
        let mut commits = Vec::from_iter(counted.map(|(&commit, (details, lines))| {
            CorrectedCommit { commit, lines: count(lines), details: details.clone() }
        }));
        commits.sort_by_key(|one| Reverse((one.lines, one.details.author.time)));
        commits
    }
}

impl Reviewer {
    fn touched_lines(&self) -> u64 {
        self.removed_lines + self.nearby_lines
    }

    /// Counts the lines of one more commit.
    fn add(&mut self, signer: &Signature, lines: Lines) {
        self.removed_lines += lines.removed;
        self.nearby_lines += lines.nearby;
        self.file_lines += lines.in_files;
        // No signature has a time below the 0 that this starts from.
        if signer.time >= self.latest {
            (self.email, self.latest) = (signer.address().to_vec(), signer.time);
        }
    }
}
