//! The loop that reads messages, and hands requests to workers.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, Write};
use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::client::{Client, Reply, raw};
use super::document::{self, MAX_LEN};
use super::indexing::Indexing;
use super::pages::Pages;
use super::pool::Pool;
use super::queue::{COMMANDS, Job, Queue, Task};
use super::repositories::Repositories;
use super::settings::Settings;
use super::worker::{self, Shared};
use super::{conflicts, transport};

/// Only the documents that were asked about last keep a thread and a blame.
const MAX_WORKERS: usize = 16;

/// The threads on which the others finish what they were asked. A slow file takes only one.
const SPARE_THREADS: usize = 4;

pub(super) fn run(mut input: impl BufRead, output: Box<dyn Write + Send>) -> io::Result<bool> {
    let client = Client::new(output);
    let (id, params) = loop {
        match transport::read(&mut input, &client)? {
            Some(Message::Request(Request { id, method, params })) if method == "initialize" => {
                break (id, params);
            }
            Some(Message::Request(early)) => {
                let refusal = (ErrorCode::ServerNotInitialized, "send initialize first".into());
                client.reply(early.id, Err(refusal));
            }
            Some(Message::Notification(note)) if note.method == "exit" => return Ok(false),
            Some(_) => {}
            None => return Ok(false),
        }
    };
    let client = client.with_capabilities(params["capabilities"].clone());
    client.reply(id, Ok(raw(capabilities(client.encoding().0))));
    let shared = Shared {
        client: Arc::new(client),
        indexing: Indexing::new(),
        repositories: Repositories::default(),
        pages: Pages::default(),
    };
    let mut server = Server {
        shared: Arc::new(shared),
        settings: Arc::default(),
        texts: HashMap::new(),
        workers: VecDeque::new(),
        pool: Pool::new(MAX_WORKERS + SPARE_THREADS),
        is_shut_down: false,
    };
    server.configure(Settings::at_start(&params["initializationOptions"]));
    while let Some(message) = transport::read(&mut input, &server.shared.client)? {
        match message {
            Message::Request(request) => server.request(request),
            Message::Notification(note) if note.method == "exit" => break,
            Message::Notification(note) => server.notice(note),
            Message::Response(response) => server.shared.client.hear(&response),
        }
    }
    Ok(server.is_shut_down)
}

fn capabilities(encoding: &str) -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": {"name": "textmerge", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": encoding,
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL},
            "inlayHintProvider": true,
            "hoverProvider": true,
            "codeActionProvider": true,
            "codeLensProvider": {},
            "executeCommandProvider": {"commands": COMMANDS.map(|(name, _)| name)},
        },
    })
}

struct Server {
    shared: Arc<Shared>,
    settings: Arc<Settings>,
    /// By URI. A document that is too long, or whose edits could not be followed, is not here.
    texts: HashMap<String, Arc<String>>,
    /// By URI, with the one used last at the back.
    workers: VecDeque<(String, Arc<Queue>)>,
    pool: Pool,
    is_shut_down: bool,
}

impl Server {
    fn request(&mut self, Request { id, method, mut params }: Request) {
        let task = match (&*method, params["command"].as_str()) {
            _ if self.is_shut_down => {
                Err((ErrorCode::InvalidRequest, "the server is shut down".into()))
            }
            ("shutdown", _) => {
                self.is_shut_down = true;
                // An editor may end the process as soon as it has the reply.
                self.shared.pages.clear();
                return self.shared.client.reply(id, Ok(raw(())));
            }
            ("textDocument/inlayHint", _) => Ok(Task::Hints),
            ("textDocument/hover", _) => Ok(Task::Hover),
            ("textDocument/codeAction", _) => Ok(Task::Actions),
            ("textDocument/codeLens", _) => Ok(Task::Lenses),
            ("textmerge/blame", _) => Ok(Task::BlameView),
            ("textmerge/history", _) => Ok(Task::HistoryView),
            ("textmerge/version", _) => Ok(Task::Version),
            ("workspace/executeCommand", name) => {
                name.and_then(Task::of_command).ok_or_else(|| {
                    (ErrorCode::InvalidParams, format!("unknown: {}", name.unwrap_or_default()))
                })
            }
            ("initialize", _) => Err((ErrorCode::InvalidRequest, "initialized already".into())),
            _ => Err((ErrorCode::MethodNotFound, format!("unknown: {method}"))),
        };
        if method == "workspace/executeCommand" {
            params = params["arguments"][0].clone();
        }
        let reply = task.and_then(|task| self.hand_over(id.clone(), task, params));
        if let Some(reply) = reply.transpose() {
            self.shared.client.reply(id, reply);
        }
    }

    /// Queues a request, or gives its result if no worker is needed.
    fn hand_over(
        &mut self,
        id: RequestId,
        task: Task,
        params: Value,
    ) -> Result<Option<Box<RawValue>>, (ErrorCode, String)> {
        let Some(uri) = params["textDocument"]["uri"].as_str().map(str::to_owned) else {
            return Err((ErrorCode::InvalidParams, "the request names no textDocument".into()));
        };
        let Some((text, path)) = self.texts.get(&uri).cloned().zip(document::path_of(&uri)) else {
            return Ok(Some(raw(())));
        };
        if task == Task::Lenses && !conflicts::may_have_conflict(&text) {
            return Ok(Some(raw(json!([]))));
        }
        let queue = match self.remove_worker(&uri) {
            Some(queue) => queue,
            None => {
                let queue = Arc::<Queue>::default();
                let (shared, its_queue) = (self.shared.clone(), queue.clone());
                let started = self.pool.run(move || worker::run(&shared, &its_queue, &path));
                started.map_err(|e| {
                    (ErrorCode::RequestFailed, format!("cannot start a thread: {e}"))
                })?;
                queue
            }
        };
        let job = Job { id, task, params, text, settings: self.settings.clone() };
        if let Some(dropped) = queue.push(job) {
            let reply: Reply = Err((ErrorCode::ContentModified, "later requests came".into()));
            self.shared.client.reply(dropped, reply);
        }
        self.workers.push_back((uri, queue));
        let is_full = self.workers.len() > MAX_WORKERS;
        if let Some((_, oldest)) = self.workers.pop_front_if(|_| is_full) {
            oldest.close();
        }
        Ok(None)
    }

    fn remove_worker(&mut self, uri: &str) -> Option<Arc<Queue>> {
        let place = self.workers.iter().position(|(own, _)| own == uri)?;
        self.workers.remove(place).map(|(_, queue)| queue)
    }

    fn notice(&mut self, Notification { method, params }: Notification) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        match &*method {
            "textDocument/didOpen" => {
                let text = params["textDocument"]["text"].as_str();
                self.keep(uri, text.map(|text| Arc::new(text.into())));
            }
            "textDocument/didChange" => {
                let (text, unit) = (self.texts.remove(uri), self.shared.client.encoding().1);
                let changes = params["contentChanges"].as_array().map_or(&[][..], Vec::as_slice);
                let text = document::apply(text.as_deref().map(String::as_str), changes, unit);
                self.keep(uri, text.map(Arc::new));
            }
            "textDocument/didClose" => {
                self.texts.remove(uri);
                self.remove_worker(uri).inspect(|queue| queue.close());
            }
            "workspace/didChangeConfiguration" => {
                self.configure(Settings::changed(&params["settings"]))
            }
            "$/cancelRequest" => {
                let Ok(id) = RequestId::deserialize(&params["id"]) else { return };
                if self.workers.iter().any(|(_, queue)| queue.take(&id)) {
                    let refusal = (ErrorCode::RequestCanceled, "cancelled".into());
                    self.shared.client.reply(id, Err(refusal));
                }
            }
            _ => {}
        }
    }

    fn keep(&mut self, uri: &str, text: Option<Arc<String>>) {
        match text.filter(|text| text.len() <= MAX_LEN) {
            Some(text) => drop(self.texts.insert(uri.to_owned(), text)),
            None => {
                self.texts.remove(uri);
                let cause = "it is over 16 MiB, or an edit did not fit its text";
                self.shared.client.log(&format!("no blame for {uri}: {cause}"));
            }
        }
    }

    fn configure(&mut self, settings: Option<serde_json::Result<Settings>>) {
        match settings {
            Some(Ok(settings)) if settings != *self.settings => {
                self.settings = Arc::new(settings);
                if !self.workers.is_empty() {
                    self.shared.client.refresh();
                }
            }
            Some(Err(error)) => self.shared.client.warn(&format!("bad settings: {error}")),
            _ => {}
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.workers.iter().for_each(|(_, queue)| queue.close());
        self.shared.pages.clear();
    }
}
