//! Keeping the index of each repository up to date, on a thread of its own.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use blame_core::index::Stage;
use foldhash::HashMap;
use serde_json::json;

use super::client::Client;
use super::pool::{Pool, WALKS};
use super::settings::Settings;
use crate::git::{Error, ObjectId, Repository};
use crate::output::text::with_causes;
use crate::threads::lock;

/// How long no file must have been blamed before an update starts. So hints go first, their memory
/// is free again, and the commits of a rebase share one update.
const PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Indexing {
    thread: Pool,
    /// For each work tree, the `HEAD` that was last seen.
    heads: Arc<Mutex<HashMap<PathBuf, ObjectId>>>,
}

impl Indexing {
    pub(super) fn new() -> Self {
        Self { thread: Pool::new(1), heads: Arc::default() }
    }

    /// Has the index updated if `HEAD` has moved. An update itself changes the repository, so no
    /// other change may start one.
    pub(super) fn notice(
        &self,
        repository: &Repository,
        settings: &Arc<Settings>,
        client: &Arc<Client>,
    ) {
        let is_wanted = settings.index != Some(false)
            && matches!(repository.config().boolean("textmerge.index"), Ok(None | Some(true)));
        let (Some(top), Ok(head)) = (repository.work_tree(), repository.resolve_commit("HEAD"))
        else {
            return;
        };
        if !is_wanted || lock(&self.heads).insert(top.to_owned(), head) == Some(head) {
            return;
        }
        let (top, heads) = (top.to_owned(), self.heads.clone());
        let (settings, client) = (settings.clone(), client.clone());
        // With no thread there is no index, and blame works all the same.
        let _ = self.thread.run(move || {
            let is_latest = || lock(&heads).get(&top) == Some(&head);
            if is_latest() {
                WALKS.wait_for_quiet(PAUSE);
            }
            if is_latest()
                && let Err(error) =
                    Repository::open(&top).and_then(|it| update(&it, &settings, &client))
            {
                client.log(&format!("no index: {}", with_causes(&error)));
            }
        });
    }
}

fn update(repository: &Repository, settings: &Settings, client: &Client) -> Result<(), Error> {
    // To store the blame of every file through refactorings would take too long to do unasked.
    let options = settings.options(repository, |_| {})?.ignore_refactoring(false);
    let token = client.start_progress();
    let tell = |value| token.iter().for_each(|token| client.progress(token, &value));
    tell(json!({"kind": "begin", "title": "Indexing history", "percentage": 0}));
    let mut told = 0;
    let outcome = repository.indexer().serve(&options).update(|stage, done, total| {
        let (before, message) = match stage {
            Stage::Commits => (0, "reading commits"),
            Stage::Renames => (1, "following files"),
            _ => (2, "diffing versions"),
        };
        let percentage = (100 * before + 100 * done.min(total) / total.max(1)) / 3;
        if percentage > told {
            told = percentage;
            tell(json!({"kind": "report", "message": message, "percentage": percentage}));
        }
    });
    tell(json!({"kind": "end"}));
    outcome.map(drop)
}
