//! Building, checking and removing a repository's indexes.

use std::num::NonZeroUsize;
use std::time::Duration;
use std::{fmt, thread};

use blame_core::index::{BuildError, Builder, Index, Stage, Update};
use bstr::ByteSlice;
use gix::objs::Kind;

use crate::git::blame::context::Context;
use crate::git::blame::history::GitHistory;
use crate::git::blame::scope::Scope;
use crate::git::store::{IndexKind, IndexWriter, Sharing};
use crate::git::{BlameOptions, Error, FileBlame, ObjectId, Repository};
use crate::output::json;
use crate::threads;

/// Hears how much of a stage is done, and of how much.
type Progress<'a> = &'a mut dyn FnMut(Stage, usize, usize);

/// How often in a stage the pages of packs and layers are given back. Each time, those still in use fault again.
const RELEASES: usize = 16;

/// The most commits in a layer. A history of Linux's shape takes some 300 MiB to build the first so
/// many, and an ordinary file's blame over the ten layers of all of it is no slower than over one.
const LAYER_COMMITS: NonZeroUsize = NonZeroUsize::new(1 << 17).unwrap();

impl Repository {
    /// The way to this repository's index. Every blame uses the index once it is there.
    ///
    /// ```no_run
    /// let repository = textmerge::git::Repository::open(".")?;
    /// let summary = repository.indexer().update(|_stage, _done, _total| {})?;
    /// println!("{} commits in {} bytes", summary.commits, summary.bytes);
    /// # Ok::<(), textmerge::git::Error>(())
    /// ```
    pub fn indexer(&self) -> Indexer<'_> {
        Indexer { repository: self, kinds: Vec::new(), tips: Vec::new(), refactoring: false }
    }
}

/// Keeps a repository's index, from [`Repository::indexer`]. It waits for any other that is at work
/// on the same repository; blames do not.
#[must_use]
pub struct Indexer<'r> {
    repository: &'r Repository,
    kinds: Vec<IndexKind>,
    tips: Vec<ObjectId>,
    refactoring: bool,
}

/// What an index holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndexSummary {
    /// How many commits it has.
    pub commits: usize,
    /// How many of them it lacked before.
    pub added: usize,
    /// How much room it takes, for all the options that it serves.
    pub bytes: u64,
}

impl Indexer<'_> {
    /// Serves these options too, from now on. What counts is how they diff, and `ignore_format`.
    /// For `ignore_refactoring`, the blame of the first commit to index, or of `HEAD`, is stored
    /// under the repository's settings.
    pub fn serve(mut self, options: &BlameOptions) -> Self {
        self.kinds.push(options.index_kind());
        self.refactoring |= options.ignores_refactoring();
        self
    }

    /// Indexes `commit` and its ancestors, in place of all branches and tags. Call it again for
    /// more.
    pub fn commit(mut self, commit: ObjectId) -> Self {
        self.tips.push(commit);
        self
    }

    /// Builds the index or extends it, for plain blame and for all options that it was ever asked
    /// to serve. One that is damaged or no longer holds is built anew.
    ///
    /// # Errors
    ///
    /// If a commit or a tree is missing, an object is damaged, or the index cannot be written. It is
    /// then as it was. A missing blob only leaves its diffs out.
    pub fn update(
        &self,
        mut progress: impl FnMut(Stage, usize, usize),
    ) -> Result<IndexSummary, Error> {
        self.update_with(&self.writer()?, &mut progress)
    }

    /// Updates the index after a `pause`, for a caller that hears of every change to a branch. It
    /// does nothing if there is no index, or another such call has yet to begin its work. So the
    /// hundred commits of a rebase cost a few updates.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn refresh(&self, pause: Duration) -> Result<(), Error> {
        let indexes = &self.repository.store()?.indexes;
        if !indexes.exist() {
            return Ok(());
        }
        let place = indexes.join_queue(self.sharing()?).map_err(|e| self.cannot("lock", e))?;
        let Some(place) = place else { return Ok(()) };
        thread::sleep(pause);
        let Some(mut writer) = indexes.exist().then(|| self.writer()).transpose()? else {
            return Ok(());
        };
        // The repository is read after this, so whoever was turned away has its change indexed.
        drop(place);
        let repository = &self.repository.reopened();
        repository.store()?.indexes.adopt(&mut writer);
        let (kinds, tips) = (self.kinds.clone(), self.tips.clone());
        let now = Indexer { repository, kinds, tips, refactoring: self.refactoring };
        // The index may have been dropped while this waited for the lock.
        match indexes.exist() {
            true => now.update_with(&writer, &mut |_, _, _| {}).map(drop),
            false => writer.drop_all().map_err(|error| self.cannot("remove", error)),
        }
    }

    fn update_with(
        &self,
        writer: &IndexWriter,
        progress: Progress<'_>,
    ) -> Result<IndexSummary, Error> {
        let summary = self.extend(writer, progress);
        // Also after a failure, which may be a full disk.
        let bytes = writer.sweep().map_err(|error| self.cannot("write", error));
        Ok(IndexSummary { bytes: bytes?, ..summary? })
    }

    fn extend(&self, writer: &IndexWriter, progress: Progress<'_>) -> Result<IndexSummary, Error> {
        let old = writer.listed().unwrap_or_default();
        let plain = BlameOptions::from_config(self.repository.config())?.index_kind();
        let earlier = old.iter().map(|listed| current(&listed.kind));
        let mut kinds = Vec::<IndexKind>::new();
        for kind in [plain].into_iter().chain(earlier).chain(self.kinds.iter().cloned()) {
            if !kinds.iter().any(|other| other.covers(&kind)) {
                kinds.retain(|other| !kind.covers(other));
                kinds.push(kind);
            }
        }
        let live = self.branches_and_tags()?;
        let tips = if self.tips.is_empty() { &live } else { &self.tips };
        let (mut new, mut summary) = (Vec::new(), IndexSummary::default());
        for kind in kinds {
            let own = old.iter().find(|listed| listed.kind == kind && writer.holds(listed));
            let sound = own.and_then(|listed| Some((writer.open(listed).ok()?, listed.clone())));
            let fresh = writer.fresh(kind);
            let (mut index, mut listed) = sound.unwrap_or_else(|| (fresh.empty(), fresh));
            let mut added = 0;
            while let Some(update) =
                self.build(writer, &listed.kind, &index, [tips, &live], progress)?
            {
                index = writer
                    .add(&mut listed, &update)
                    .map_err(|error| self.cannot("write", error))?;
                added += update.added;
            }
            summary.added = summary.added.max(added);
            summary.commits = summary.commits.max(index.commit_count() as usize);
            new.push(listed);
        }
        if new != old || summary.added > 0 {
            writer.commit(&new).map_err(|error| self.cannot("write", error))?;
        }
        let tip =
            self.tips.first().copied().or_else(|| self.repository.resolve_commit("HEAD").ok());
        // A linked work tree is often on an old branch, which must not displace the stored blame.
        let is_linked = self.repository.git_dir() != self.repository.common_dir();
        let follows = writer.has_rows() && !(is_linked && self.tips.is_empty());
        if let Some(tip) = tip.filter(|_| self.refactoring || follows) {
            let (files, mut rows) = (self.blame_refactored(tip, true)?, Vec::new());
            for file in &files {
                let mut row = Vec::new();
                json::write_line(&mut row, file).map_err(|error| self.cannot("write", error))?;
                rows.push((&*file.path, row));
            }
            writer.store_rows(&rows).map_err(|error| self.cannot("write", error))?;
        }
        Ok(summary)
    }

    fn blame_refactored(&self, commit: ObjectId, use_index: bool) -> Result<Vec<FileBlame>, Error> {
        let options =
            self.repository.blame_options()?.ignore_refactoring(true).use_index(use_index);
        self.repository.blame_tree(commit, &options)?.files()
    }

    /// Whether the stored blame under `--ignore-refactoring` is what a walk gives now.
    fn has_true_rows(&self, writer: &IndexWriter) -> Result<bool, Error> {
        let Some(stored) = writer.rows() else { return Ok(false) };
        let rows = stored.all().map(|row| serde_json::from_slice::<FileBlame>(row?).ok());
        let Some(mut rows) = rows.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let Some(rev) = rows.first().map(|row| row.rev) else { return Ok(true) };
        let mut fresh = self.blame_refactored(rev, false)?;
        [&mut rows, &mut fresh].into_iter().for_each(|all| all.sort_by(|a, b| a.path.cmp(&b.path)));
        Ok(rows == fresh)
    }

    /// Checks every checksum of the index, and everything in it against history. That takes as
    /// long as building it.
    ///
    /// # Errors
    ///
    /// If there is no index, or it is damaged, wrong or of no more use; or an object is missing.
    pub fn verify(
        &self,
        mut progress: impl FnMut(Stage, usize, usize),
    ) -> Result<IndexSummary, Error> {
        let store = self.repository.store()?;
        let fault = |cause: String| self.cannot("trust", cause);
        let writer = store.indexes.folder().exists().then(|| self.writer()).transpose()?;
        let listed = writer.as_ref().map(IndexWriter::listed).transpose();
        let listed = listed.map_err(|cause| fault(cause.to_string()))?.unwrap_or_default();
        let Some(writer) = writer.filter(|_| !listed.is_empty()) else {
            return Err(self.cannot("find", "`textmerge index` builds one"));
        };
        let mut summary = IndexSummary::default();
        for listed in listed {
            if !writer.holds(&listed) || listed.kind != current(&listed.kind) {
                let cause = "it was built under other grafts, replace refs, shallow cuts or rules";
                return Err(fault(cause.into()));
            }
            let index = writer.open(&listed).map_err(|cause| fault(cause.to_string()))?;
            // Commits that were rebased away and pruned can no longer be asked about.
            let mut reader = store.reader();
            let commits = (0..index.commit_count()).filter_map(|number| index.name(number));
            let commits = commits.filter_map(ObjectId::from_bytes);
            let tips: Vec<_> =
                commits.filter(|&id| reader.read(id, Kind::Commit).is_ok()).collect();
            let mut fresh = listed.empty();
            while let Some(update) =
                self.build(&writer, &listed.kind, &fresh, [&tips, &[]], &mut progress)?
            {
                fresh = fresh.bottom(update.kept);
                fresh.push(update.layer).map_err(|error| self.cannot("build", error))?;
            }
            if let Some(found) = index.disagreement(&fresh) {
                let commit = ObjectId::from_bytes(&found.commit).map(|id| id.to_string());
                let path = found.path.map(|path| format!("{} in ", path.as_bstr()));
                let [commit, path] = [commit, path].map(Option::unwrap_or_default);
                return Err(fault(format!("it is wrong about {path}commit {commit}; drop it")));
            } else if index.is_damaged() {
                return Err(fault("it is malformed; drop it".into()));
            }
            summary.commits = summary.commits.max(index.commit_count() as usize);
        }
        if writer.has_rows() && !self.has_true_rows(&writer)? {
            return Err(fault(
                "its blame for --ignore-refactoring is damaged or out of date".into(),
            ));
        }
        summary.bytes = writer.sweep().map_err(|error| self.cannot("read", error))?;
        Ok(summary)
    }

    /// Removes the index, if there is one.
    ///
    /// # Errors
    ///
    /// If its files cannot be deleted.
    pub fn remove(&self) -> Result<(), Error> {
        if self.repository.store()?.indexes.folder().exists() {
            self.writer()?.drop_all().map_err(|error| self.cannot("remove", error))?;
        }
        Ok(())
    }

    fn writer(&self) -> Result<IndexWriter, Error> {
        let writer = self.repository.store()?.indexes.writer(self.sharing()?);
        writer.map_err(|error| self.cannot("lock", error))
    }

    /// The permissions of what is written, if anything may be.
    fn sharing(&self) -> Result<Sharing, Error> {
        // Its owner could have put links there, which lead our writes to any file.
        if !self.repository.is_trusted() {
            let cause = "another user owns the repository; to trust it, list it in safe.directory";
            return Err(self.cannot("lock", cause));
        }
        self.repository.config().sharing()
    }

    fn cannot(
        &self,
        verb: &str,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Error {
        match self.repository.store().map(|store| store.indexes.folder().display()) {
            Ok(folder) => Error::other(format!("cannot {verb} the index in {folder}"), cause),
            Err(error) => error,
        }
    }

    /// The commits of `HEAD`, and of the branches, remote ones too, and tags that name one.
    fn branches_and_tags(&self) -> Result<Vec<ObjectId>, Error> {
        let mut names = vec!["HEAD".to_owned()];
        for prefix in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
            let references = self.repository.list_references(prefix)?;
            names.extend(references.iter().map(|reference| reference.id.to_string()));
        }
        Ok(names.iter().filter_map(|name| self.repository.resolve_commit(name).ok()).collect())
    }

    fn build(
        &self,
        writer: &IndexWriter,
        kind: &IndexKind,
        index: &Index,
        [tips, live]: [&[ObjectId]; 2],
        progress: Progress<'_>,
    ) -> Result<Option<Update>, Error> {
        let store = self.repository.store()?;
        // What a damaged commit-graph says must not be stored.
        store.audit_graph();
        let mut options =
            BlameOptions::default().textconv(false).ignore_format(kind.layout.is_some());
        options.diff = kind.diff;
        let mut reader = store.reader();
        let none = ObjectId(reader.hash_kind().null());
        let scope = Scope::new(&mut reader, &options, none, &[])?;
        let context = Context::new(self.repository, &options, scope);
        let [tips, live] = [tips, live]
            .map(|ids| ids.iter().map(|&id| reader.commits().index(id)).collect::<Vec<_>>());
        let threads = threads::count();
        let builder =
            Builder::new(|| GitHistory::new(&context, store.reader().among(threads.get()), None));
        let builder =
            builder.threads(threads).layout(options.ignore_format).max_commits(LAYER_COMMITS);
        let mut part = 0;
        let mut progress = |stage, done: usize, total: usize| {
            let now = done / total.div_ceil(RELEASES).max(1);
            if std::mem::replace(&mut part, now) != now || done == 0 {
                store.release_packs();
                writer.release_layers();
            }
            progress(stage, done, total);
        };
        builder.update(index, &tips, &live, &mut progress).map_err(|error| match error {
            BuildError::History(error) => error,
            other => self.cannot("build", other),
        })
    }
}

/// `kind` under today's rules of `--ignore-format`.
fn current(kind: &IndexKind) -> IndexKind {
    let layout = BlameOptions::default().ignore_format(kind.layout.is_some()).index_kind().layout;
    IndexKind { diff: kind.diff, layout }
}

impl fmt::Debug for Indexer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Indexer").field("tips", &self.tips).finish_non_exhaustive()
    }
}
