//! A repository, as the formats see it.

use std::sync::Arc;

use super::changes::Changes;
use super::trees::Trees;
use crate::formats::track::{Commit, History, Revisions, Step};
use crate::formats::{Error, ErrorKind};
use crate::git::{self, ObjectId, Repository};

pub(super) struct Commits<'r> {
    repository: &'r Repository,
    /// The step that the caller named, whose renames and moves are worked out once for all calls.
    main: Option<(Step, Arc<Changes<'r>>)>,
}

impl<'r> Commits<'r> {
    pub(super) fn new(
        repository: &'r Repository,
        from: Option<ObjectId>,
        to: Option<ObjectId>,
    ) -> Result<Self, git::Error> {
        let main = from.map(|from| {
            let step = Step { from: from.to_string(), to: to.map(|to| to.to_string()) };
            Trees::new(repository, from, to).map(|trees| (step, Arc::new(Changes::new(trees))))
        });
        Ok(Self { repository, main: main.transpose()? })
    }
}

fn id(commit: &str) -> Result<ObjectId, git::Error> {
    commit.parse()
}

impl History for Commits<'_> {
    fn resolve(&self, name: &str) -> Option<Commit> {
        self.repository.resolve_commit(name).ok().map(|id| id.to_string())
    }

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<Commit>, Error> {
        Ok(self.repository.merge_base(id(one)?, &[id(other)?])?.map(|id| id.to_string()))
    }

    fn revisions(&self, step: &Step) -> Result<Arc<dyn Revisions + '_>, Error> {
        if let Some((_, changes)) = self.main.as_ref().filter(|(main, _)| main == step) {
            return Ok(changes.clone());
        }
        let to = step.to.as_deref().map(id).transpose()?;
        Ok(Arc::new(Changes::new(Trees::new(self.repository, id(&step.from)?, to)?)))
    }
}

impl From<git::Error> for Error {
    fn from(error: git::Error) -> Self {
        match error {
            git::Error::ObjectTooLarge { .. } => Self::new(ErrorKind::Unsupported, error),
            _ => Self::new(ErrorKind::Io, "cannot read the repository").caused_by(error),
        }
    }
}
