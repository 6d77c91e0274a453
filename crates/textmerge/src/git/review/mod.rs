//! Who wrote the lines that a change removes or rewrites.

mod rank;
mod staged;
mod summary;
mod touched;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use self::rank::Team;
use self::touched::After;
use crate::git::blame::attributes::{Languages, Textconv};
use crate::git::{BlameHunk, BlameOptions, CommitDetails, Error, FileBlame, ObjectId, Repository};
use crate::output::json::{self, Version};

/// Where a change ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiffTip {
    /// At this commit.
    Commit(ObjectId),
    /// At what is staged, as for `git diff --staged`. The user is among the change's authors.
    Staged,
}

/// How [`Repository::review`] finds the people to ask.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReviewOptions {
    active_since: Option<i64>,
    merge_into: Option<ObjectId>,
    files_only: bool,
}

impl ReviewOptions {
    /// Counts as active whoever has a commit since this time, in seconds from 1970. The default is a
    /// year before the change's last commit.
    pub fn active_since(self, seconds: i64) -> Self {
        Self { active_since: Some(seconds), ..self }
    }

    /// Names the tip of the branch that the change is for. Whoever has committed there since the two
    /// parted is active too.
    pub fn merge_into(self, branch: ObjectId) -> Self {
        Self { merge_into: Some(branch), ..self }
    }

    /// Finds only the [`files`](DiffBlame::files), and reads nothing about people.
    pub fn files_only(self, files_only: bool) -> Self {
        Self { files_only, ..self }
    }
}

/// The answer of [`Repository::blame_diff`]. It serializes as `blame-diff --json`, without its
/// `files`, which are rows of their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DiffBlame {
    version: Version<1>,
    /// For each file of the base that loses lines, its blame with hunks for just those.
    #[serde(skip)]
    pub files: Vec<FileBlame>,
    /// The people to ask for a review: the active ones first, and then by their lines. No bots, nor
    /// the change's own authors.
    pub reviewers: Vec<Reviewer>,
    /// The commits whose lines the change removes or rewrites, most lines first.
    pub corrected: Vec<CorrectedCommit>,
    /// The commits whose lines stand within three of a pure insertion, most lines first.
    pub nearby: Vec<CorrectedCommit>,
    /// From when on a commit makes someone [active](Reviewer::active), in seconds since 1970.
    pub active_since: i64,
    /// How many of the lines that count for reviewers are by the change's own authors, and no other
    /// person.
    pub own_lines: u64,
    /// How many of them are by bots alone.
    pub bot_lines: u64,
    /// By the name that a person goes by, the other names under which they signed the change or the
    /// lines that it touches.
    pub aliases: BTreeMap<String, BTreeSet<String>>,
    /// How many changed files were passed over, being binary or submodules.
    #[serde(skip)]
    pub skipped: usize,
    #[serde(skip)]
    is_staged: bool,
}

/// Someone who wrote or co-wrote lines that a change touches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reviewer {
    /// The name that they go by, which tells people apart.
    #[serde(serialize_with = "json::lossy")]
    pub name: Vec<u8>,
    /// The address in their latest commit, or if they are not active, their latest that counts here.
    #[serde(serialize_with = "json::lossy")]
    pub email: Vec<u8>,
    /// How many of their lines the change removes or rewrites.
    pub removed_lines: u64,
    /// How many of their lines stand within three of a pure insertion.
    pub nearby_lines: u64,
    /// When they wrote the latest of these lines, in seconds since 1970.
    pub latest: i64,
    /// Whether they wrote or co-wrote any commit since [`DiffBlame::active_since`].
    pub active: bool,
    /// How many lines they have in the whole of the touched files. It is 0 unless the touched lines
    /// name no active reviewer, when up to three active people are taken from these.
    pub file_lines: u64,
}

/// A commit whose lines a change removes or rewrites, or inserts next to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CorrectedCommit {
    /// The commit.
    pub commit: ObjectId,
    /// How many of its lines those are.
    pub lines: u64,
    /// Who made it, when and why.
    #[serde(flatten)]
    pub details: CommitDetails,
}

impl Repository {
    /// Blames, in `base`, the lines that the change to `tip` removes or rewrites, with one pass
    /// over history for all files. Renames are followed, and `options` decide both what counts as
    /// a change and where lines come from. `pathspecs` narrow it, as for
    /// [`TreeBlame::select`](super::TreeBlame::select), and speak of the paths in `base`.
    ///
    /// For a pull request, `base` is the [merge base](Self::merge_bases) of the two branches.
    ///
    /// ```no_run
    /// use textmerge::git::{BlameOptions, Repository};
    ///
    /// let repository = Repository::open(".")?;
    /// let [base, tip] = ["HEAD~10", "HEAD"].map(|name| repository.resolve_commit(name));
    /// let blame = repository.blame_diff(base?, tip?, &["src"], &BlameOptions::default())?;
    /// for reviewer in blame.reviewers.iter().take(3) {
    ///     println!("{}", String::from_utf8_lossy(&reviewer.name));
    /// }
    /// # Ok::<(), textmerge::git::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`blame_tree`](Self::blame_tree), and [`Error::UnmatchedPathspec`] for a pathspec
    /// that neither commit has a file for.
    pub fn blame_diff(
        &self,
        base: ObjectId,
        tip: ObjectId,
        pathspecs: &[impl AsRef<[u8]>],
        options: &BlameOptions,
    ) -> Result<DiffBlame, Error> {
        self.review(base, DiffTip::Commit(tip), pathspecs, options, &ReviewOptions::default())
    }

    /// As [`blame_diff`](Self::blame_diff), also for a change that is only staged.
    ///
    /// # Errors
    ///
    /// As for [`blame_diff`](Self::blame_diff). A staged change needs a work tree with no conflicts.
    pub fn review(
        &self,
        base: ObjectId,
        tip: DiffTip,
        pathspecs: &[impl AsRef<[u8]>],
        options: &BlameOptions,
        review: &ReviewOptions,
    ) -> Result<DiffBlame, Error> {
        let mut tree = self.blame_tree(base, options)?;
        let after = match tip {
            DiffTip::Commit(tip) => After::Commit(tip),
            DiffTip::Staged => After::Files(staged::files(self)?),
        };
        // A file that the change adds is a fair thing to name, though it has no lines to blame.
        let unmatched = tree.select_matching(pathspecs)?;
        if !unmatched.is_empty() {
            match &after {
                After::Commit(tip) => self.blame_tree(*tip, options)?.select(unmatched)?,
                After::Files(files) => self.blame_tree(base, options)?.check(files, unmatched)?,
            }
        }
        let mut changes = touched::changed_files(self, base, &after)?;
        let (mut touched, mut skipped) = (foldhash::HashMap::default(), 0);
        let mut selected = Vec::new();
        tree.retain(|path| changes.remove_entry(path).map(|file| selected.push(file)).is_some());
        let attributes = (&Languages::new(self, options), &Textconv::new(self, options));
        let mut reader = self.store()?.reader();
        for (path, changed) in selected {
            match touched::lines(&mut reader, (&path, &changed), options, attributes)? {
                Some(lines) if lines.removed.is_empty() && lines.nearby.is_empty() => {}
                Some(lines) => drop(touched.insert(path, lines)),
                None => skipped += 1,
            }
        }
        tree.retain(|path| touched.contains_key(path));
        let wanted = |lines: &touched::Touched| [&lines.removed[..], &lines.nearby].concat();
        tree.parts = touched.iter().map(|(path, lines)| (path.clone(), wanted(lines))).collect();

        let (mut files, mut nearby) = (tree.files()?, Vec::new());
        for file in &mut files {
            let lines = &touched[&file.path[..]];
            nearby.extend(clip(&file.hunks, &lines.nearby));
            file.hunks = clip(&file.hunks, &lines.removed);
        }
        files.retain(|file| !file.hunks.is_empty());
        let mut blame = DiffBlame {
            version: Version,
            files,
            reviewers: Vec::new(),
            corrected: Vec::new(),
            nearby: Vec::new(),
            active_since: 0,
            own_lines: 0,
            bot_lines: 0,
            aliases: BTreeMap::new(),
            skipped,
            is_staged: tip == DiffTip::Staged,
        };
        if review.files_only {
            return Ok(blame);
        }

        let mut team = Team::new(self, base, tip, review)?;
        team.add_touched(blame.files.iter().flat_map(|file| &file.hunks), &nearby)?;
        team.rank(&mut blame)?;
        // If the lines name nobody who can be asked, whoever works on those files today is the next best.
        if !touched.is_empty() && blame.reviewers.first().is_none_or(|first| !first.active) {
            let mut whole = self.blame_tree(base, options)?;
            whole.retain(|path| touched.contains_key(path));
            team.add_files(whole.files()?.iter().flat_map(|file| &file.hunks))?;
            team.rank(&mut blame)?;
        }
        Ok(blame)
    }
}

/// The parts of `hunks`, which cover the sorted `ranges`, that lie in those.
fn clip(hunks: &[BlameHunk], ranges: &[Range<u32>]) -> Vec<BlameHunk> {
    let parts = ranges.iter().flat_map(|range| {
        let first = hunks.partition_point(|hunk| hunk.range().end <= range.start);
        hunks[first..].iter().map_while(|hunk| hunk.clipped(range.clone()))
    });
    let mut parts = parts.collect();
    blame_core::coalesce(&mut parts);
    parts
}
