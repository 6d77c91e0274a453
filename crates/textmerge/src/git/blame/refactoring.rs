//! `--ignore-refactoring`: what `blame_core::moves` reads of a repository, and where its work is kept.

use std::sync::Arc;

use blame_core::Change;
use blame_core::diff::Tokenized;
use blame_core::moves::{Code, Difference};

use super::context::Context;
use super::history::{GitHistory, file_at};
use super::{BlameOptions, File, Version};
use crate::git::store::{Bytes, CommitIndex, Commits, Reader, is_binary};
use crate::git::{Error, Repository};
use crate::layout::Verdicts;
use crate::syntax::Language;
use crate::threads::lock;

pub(super) type Finder = blame_core::moves::Finder<CommitIndex, Arc<[u8]>, Version>;

/// The finder that a repository used last, with all that its work depends on. An editor's next
/// blame and a report's next sample then read nothing twice.
struct LastFinder {
    finder: Arc<Finder>,
    tips: Vec<CommitIndex>,
    options: BlameOptions,
    numbering: Arc<Commits>,
}

/// The most that a resting repository's finder may hold. A much-changed file of git/git takes half.
const FINDER_BUDGET: usize = 32 << 20;

impl Repository {
    /// Gives back the memory that only made the last blame quick: decoded objects, pages of packs,
    /// and what was read of refactorings if that is much. A program that keeps a repository open
    /// calls this between files.
    pub fn rest(&self) {
        let Ok(store) = self.store() else { return };
        store.rest();
        let last = lock(&store.memo.finder)
            .as_ref()
            .and_then(|last| last.downcast_ref::<LastFinder>().map(|last| last.finder.clone()));
        if last.is_some_and(|finder| finder.memory() > FINDER_BUDGET) {
            *lock(&store.memo.finder) = None;
        }
    }
}

impl Context<'_> {
    fn finder(&self, reader: &Reader<'_>) -> &Arc<Finder> {
        self.finder.get_or_init(|| {
            let (options, numbering) = (self.options, reader.commits());
            let tips = match &options.horizon[..] {
                [] => self.scope.tips.clone(),
                horizon => horizon.iter().map(|&id| numbering.index(id)).collect(),
            };
            let finder =
                Finder::new(tips.clone(), &options.for_walk()).whole_paths(self.is_for_tree);
            // What a program makes of a file can change at any time.
            if self.textconv.is_active() {
                return Arc::new(finder);
            }
            let options = BlameOptions { horizon: Vec::new(), ..options.clone() };
            let mut last = lock(&reader.store().memo.finder);
            if let Some(last) = last.as_ref().and_then(|last| last.downcast_ref::<LastFinder>())
                && (&last.tips, &last.options) == (&tips, &options)
                && Arc::ptr_eq(&last.numbering, numbering)
            {
                return last.finder.clone();
            }
            let (finder, numbering) = (Arc::new(finder), numbering.clone());
            let kept = LastFinder { finder: finder.clone(), tips, options, numbering };
            *last = Some(Box::new(kept));
            finder
        })
    }
}

impl<'a> GitHistory<'a> {
    /// `None` unless refactorings are ignored.
    pub(super) fn finder(&self) -> Option<&'a Finder> {
        self.context.options.ignores_refactoring().then(|| &**self.context.finder(&self.reader))
    }
}

impl Code for GitHistory<'_> {
    type Language = Verdicts;

    fn text(&mut self, file: &File) -> Result<Option<Bytes>, Error> {
        match self.blamed_text(file).map_or_else(|| self.content(file), Ok) {
            Ok(text) => Ok((!is_binary(&text)).then_some(text)),
            Err(Error::ObjectTooLarge { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn compare(
        &mut self,
        old: &File,
        new: &File,
        changes: &mut Vec<Change>,
    ) -> Result<[Arc<Tokenized>; 2], Error> {
        self.turn_to(&new.path);
        self.find_changes(old, new, changes)
    }

    fn differences(
        &mut self,
        old: Option<&CommitIndex>,
        new: &CommitIndex,
    ) -> Result<Option<Vec<Difference<Self>>>, Error> {
        if *new == self.context.scope.uncommitted {
            return Ok(None);
        }
        let old = old.map(|&old| self.reader.tree_of(old)).transpose()?;
        let (new, mut found) = (self.reader.tree_of(*new)?, Vec::new());
        self.reader.diff_trees(old, Some(new), |path, old, new| {
            let [old, new] = [old, new].map(|it| it.and_then(Version::of).filter(|it| !it.is_link));
            if old != new {
                found.push((path.into(), old, new));
            }
        })?;
        Ok(Some(found))
    }

    fn may_differ(&mut self, commit: &CommitIndex, path: &Arc<[u8]>) -> Result<bool, Error> {
        // A filter speaks of the recorded parent.
        let is_recorded = self.context.options.grafts.is_empty();
        Ok(!(is_recorded && self.is_filtered_out(*commit, path)))
    }

    /// Those of the same language.
    fn neighbours(&mut self, file: &File) -> Result<Option<Vec<File>>, Error> {
        let language = |path: &[u8]| Language::from_path(path).map(Language::name);
        let own = language(&file.path).filter(|_| file.commit != self.context.scope.uncommitted);
        if own.is_none() {
            return Ok(None);
        }
        let tree = self.reader.tree_of(file.commit)?;
        let files = self.reader.files(tree)?.into_iter().filter(|(path, _)| language(path) == own);
        Ok(Some(files.filter_map(|(path, entry)| file_at(file.commit, &path, entry)).collect()))
    }

    fn language(&mut self, file: &File, text: &[u8]) -> Result<Verdicts, Error> {
        let name = self.context.languages.name(&file.path)?;
        let language = Language::detect(&file.path, text, name.as_deref().map(Vec::as_slice));
        Ok(Verdicts::new(language, file.path.clone()))
    }
}
