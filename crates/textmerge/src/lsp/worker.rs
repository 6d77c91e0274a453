//! The thread that answers the requests about one document.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;
use lsp_server::ErrorCode;
use serde_json::json;
use serde_json::value::RawValue;

use super::client::{Client, Reply, raw};
use super::document::{Positions, path_of};
use super::indexing::Indexing;
use super::origins::Origins;
use super::pages::{Note, Page, Pages, Version};
use super::pool::WALKS;
use super::queue::{Job, Next, Queue, Task};
use super::repositories::{Opened, Repositories, take_warnings};
use super::{actions, conflicts, hints, hover, views};
use crate::git::Error;

/// How often an idle worker looks whether its repository has changed.
const POLL: Duration = Duration::from_millis(500);

/// What all workers use.
pub(super) struct Shared {
    pub(super) client: Arc<Client>,
    pub(super) indexing: Indexing,
    pub(super) repositories: Repositories,
    pub(super) pages: Pages,
}

pub(super) fn run(shared: &Shared, queue: &Queue, path: &Path) {
    let mut worker = Worker { shared, queue, last_fault: String::new() };
    let mut next = Next::Idle;
    loop {
        next = match next {
            Next::Job(job) => {
                // The buffer of a symbolic link holds the file that it points to.
                let path = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
                let old =
                    Note::of(&path).and_then(|note| Some((path_of(&note.top)?, note.version)));
                // A folder of an old version may since have become another repository.
                let inside = old.as_ref().map_or_else(|| path.clone(), |(top, _)| top.join(".git"));
                let path =
                    old.as_ref().map_or(path, |(top, it)| top.join(it.path().to_path_lossy()));
                match shared.repositories.of(&inside) {
                    Ok(opened) => worker.serve(&opened, &path, old.map(|(_, it)| it), job),
                    Err(error) => {
                        worker.fail(job, &error);
                        Next::Idle
                    }
                }
            }
            Next::Idle => queue.next(POLL),
            Next::Stop => return,
        };
    }
}

struct Worker<'a> {
    shared: &'a Shared,
    queue: &'a Queue,
    /// So that the user hears of a fault once, and not at each keystroke.
    last_fault: String,
}

impl Worker<'_> {
    /// Answers `job` and those after it from one blame, until the repository or the settings change.
    fn serve(&mut self, opened: &Opened, path: &Path, old: Option<Version>, mut job: Job) -> Next {
        let settings = job.settings.clone();
        let own_files = opened.repository.path_from_top(path).unwrap_or_default();
        let own_files = opened.repository.watch_path(&own_files);
        let mut origins = Origins::new(&opened.repository, path, old, &settings);
        if origins.is_ok() {
            self.shared.indexing.notice(&opened.repository, &settings, &self.shared.client);
        }
        loop {
            match &mut origins {
                Ok(origins) => {
                    let pass = origins.is_new().then(|| WALKS.enter());
                    let outcome = catch_unwind(AssertUnwindSafe(|| self.answer(origins, &job)));
                    origins.rest();
                    if let Some(_pass) = pass {
                        opened.repository.rest();
                    }
                    match outcome {
                        Ok(Ok(result)) => self.reply(job, Ok(result)),
                        Ok(Err(error)) => self.fail(job, &error),
                        Err(_) => {
                            let bug = (ErrorCode::InternalError, "textmerge has a bug".into());
                            self.reply(job, Err(bug));
                            return Next::Idle;
                        }
                    }
                }
                Err(error) => self.fail(job, error),
            }
            job = loop {
                let next = self.queue.next(POLL);
                let is_own_change = own_files.has_changed();
                if is_own_change || opened.has_changed() {
                    if is_own_change || opened.is_news() {
                        self.shared.client.refresh();
                    }
                    return next;
                }
                match next {
                    Next::Job(job) if job.settings == settings => break job,
                    Next::Idle => {}
                    next => return next,
                }
            };
        }
    }

    fn answer(&self, origins: &mut Origins, job: &Job) -> Result<Box<RawValue>, Error> {
        if blame_core::diff::is_binary(job.text.as_bytes()) {
            return Ok(raw(()));
        }
        let Shared { client, pages, .. } = self.shared;
        let positions = &Positions::new(&job.text, client.encoding().1);
        let show = |page: Page| {
            let uri = pages.write(&page)?;
            client.show_document(&uri, page.line);
            Ok(raw(json!({"uri": uri, "line": page.line})))
        };
        match job.task {
            Task::Hints => hints::hints(origins, job, positions).map(raw),
            Task::Hover => hover::hover(origins, job, positions, client.shows_markdown()).map(raw),
            Task::Actions => {
                actions::list(origins, job, positions, client.takes_action_literals()).map(raw)
            }
            Task::History => show(actions::history(origins, job, positions)?),
            Task::OpenBefore => {
                let (page, remark) = actions::open_before(origins, job, positions)?;
                remark.inspect(|remark| client.inform(remark));
                show(page)
            }
            Task::Lenses => conflicts::lenses(origins, job, positions).map(raw),
            Task::Explain => show(conflicts::explain(origins, job)?),
            Task::Resolve => conflicts::resolve(origins, job).map(|it| client.inform(&it)).map(raw),
            Task::BlameView => views::blame(origins, job, positions).map(raw),
            Task::HistoryView => views::history(origins, job, positions).map(raw),
            Task::Version => {
                Ok(raw(json!({"uri": pages.write(&actions::version(origins, job)?)?})))
            }
        }
    }

    fn fail(&mut self, job: Job, error: &Error) {
        let fault = crate::output::text::with_causes(error);
        if job.task.is_asked_for() {
            return self.reply(job, Err((ErrorCode::RequestFailed, fault)));
        }
        if fault != self.last_fault {
            // A file with no history is no fault of anyone's.
            let is_ordinary = matches!(
                error,
                Error::NoRepository { .. }
                    | Error::OutsideRepository { .. }
                    | Error::UntrackedPath { .. }
                    | Error::UnknownRevision { .. }
            );
            if is_ordinary {
                self.shared.client.log(&fault)
            } else {
                self.shared.client.warn(&fault)
            }
            self.last_fault = fault;
        }
        self.reply(job, Ok(raw(())));
    }

    fn reply(&self, job: Job, reply: Reply) {
        take_warnings().iter().for_each(|warning| self.shared.client.warn(warning));
        if self.queue.take(&job.id) {
            self.shared.client.reply(job.id, reply);
        }
    }
}
