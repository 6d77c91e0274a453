//! The editor: what it can do, and sending to it.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use foldhash::HashMap;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use spanshift_core::Unit;

use crate::threads::lock;

/// A request's result, or the code and message of its failure.
pub(super) type Reply = Result<Box<RawValue>, (ErrorCode, String)>;

/// `result` as a reply holds it.
pub(super) fn raw(result: impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(&result).unwrap_or_default()
}

pub(super) struct Client {
    output: Mutex<Box<dyn Write + Send>>,
    capabilities: Value,
    requests: AtomicI32,
    /// Who waits to hear whether a request succeeded.
    waiting: Mutex<HashMap<RequestId, Sender<bool>>>,
}

impl Client {
    pub(super) fn new(output: Box<dyn Write + Send>) -> Self {
        Self {
            output: Mutex::new(output),
            capabilities: Value::Null,
            requests: AtomicI32::new(0),
            waiting: Mutex::default(),
        }
    }

    pub(super) fn with_capabilities(self, capabilities: Value) -> Self {
        Self { capabilities, ..self }
    }

    /// The first position encoding that the client offers, by name and as a unit.
    pub(super) fn encoding(&self) -> (&'static str, Unit) {
        let known = [("utf-16", Unit::Utf16), ("utf-8", Unit::Byte), ("utf-32", Unit::Char)];
        let offered = self.capabilities["general"]["positionEncodings"].as_array();
        let find = |offer: &Value| known.into_iter().find(|(name, _)| offer == name);
        offered.into_iter().flatten().find_map(find).unwrap_or(known[0])
    }

    pub(super) fn shows_markdown(&self) -> bool {
        let formats = self.capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        // They are in the order of preference.
        let first =
            formats.into_iter().flatten().find(|it| *it == "markdown" || *it == "plaintext");
        first.is_some_and(|format| format == "markdown")
    }

    /// Whether it takes a `CodeAction`, and not only a `Command`.
    pub(super) fn takes_action_literals(&self) -> bool {
        self.capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"].is_object()
    }

    /// Has the editor ask for its hints again.
    pub(super) fn refresh(&self) {
        if self.capabilities["workspace"]["inlayHint"]["refreshSupport"] == true {
            self.ask("workspace/inlayHint/refresh", Value::Null);
        }
        if self.capabilities["workspace"]["codeLens"]["refreshSupport"] == true {
            self.ask("workspace/codeLens/refresh", Value::Null);
        }
        if self.capabilities["experimental"]["textmerge"] == true {
            self.send(Notification { method: "textmerge/changed".into(), params: Value::Null });
        }
    }

    /// A token to report progress under, once the editor has agreed to show that.
    pub(super) fn start_progress(&self) -> Option<String> {
        if self.capabilities["window"]["workDoneProgress"] != true {
            return None;
        }
        let (number, (sender, answer)) =
            (self.requests.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        let (id, token) = (RequestId::from(number), format!("textmerge-{number}"));
        lock(&self.waiting).insert(id.clone(), sender);
        let method = "window/workDoneProgress/create".to_owned();
        self.send(Request { id, method, params: json!({"token": token}) });
        (answer.recv_timeout(PATIENCE) == Ok(true)).then_some(token)
    }

    pub(super) fn progress(&self, token: &str, value: &Value) {
        let params = json!({"token": token, "value": value});
        self.send(Notification { method: "$/progress".into(), params });
    }

    /// Takes the editor's answer to a request of ours.
    pub(super) fn hear(&self, response: &Response) {
        if let Some(sender) = lock(&self.waiting).remove(&response.id) {
            let _ = sender.send(json!(response)["error"].is_null());
        }
    }

    pub(super) fn inform(&self, message: &str) {
        self.notify("window/showMessage", INFO, &format!("textmerge: {message}"));
    }

    /// Has the editor open `uri` at `line`, and unless it surely can, tell the user where that is.
    pub(super) fn show_document(&self, uri: &str, line: u32) {
        // Helix opens documents, and does not say that it can.
        let support = &self.capabilities["window"]["showDocument"]["support"];
        if *support != false {
            let at = json!({"line": line, "character": 0});
            let selection = json!({"start": at, "end": at});
            self.ask(
                "window/showDocument",
                json!({"uri": uri, "takeFocus": true, "selection": selection}),
            );
        }
        if *support != true {
            self.notify("window/showMessage", INFO, &format!("textmerge wrote {uri}"));
        }
    }

    pub(super) fn warn(&self, message: &str) {
        self.notify("window/showMessage", WARNING, &format!("textmerge: {message}"));
    }

    pub(super) fn log(&self, message: &str) {
        self.notify("window/logMessage", INFO, message);
    }

    pub(super) fn reply(&self, id: RequestId, reply: Reply) {
        let result = match reply {
            Ok(result) => result,
            Err((code, message)) => {
                return self.send(Response::new_err(id, code as i32, inert(&message)));
            }
        };
        // lsp-server writes only a tree of values, which for a file's hints costs more than its blame.
        let start = format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, raw(id));
        let len = start.len() + result.get().len() + 1;
        self.write(
            &[&format!("Content-Length: {len}\r\n\r\n"), &*start, result.get(), "}"].concat(),
        );
    }

    /// Answers a message that could not be read. Its `id` may be null.
    pub(super) fn refuse(&self, id: &Value, code: ErrorCode, message: &str) {
        let error = json!({"code": code as i32, "message": message});
        let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    fn write(&self, message: &str) {
        let mut output = lock(&self.output);
        let _ = output.write_all(message.as_bytes()).and_then(|()| output.flush());
    }

    fn notify(&self, method: &str, kind: u8, message: &str) {
        let params = json!({"type": kind, "message": inert(message)});
        self.send(Notification { method: method.to_owned(), params });
    }

    fn ask(&self, method: &str, params: Value) {
        let id = self.requests.fetch_add(1, Ordering::Relaxed).into();
        self.send(Request { id, method: method.to_owned(), params });
    }

    fn send(&self, message: impl Into<Message>) {
        // An editor that no longer reads will close our input too, which ends the server.
        let _ = message.into().write(&mut *lock(&self.output));
    }
}

/// `message`, which may quote a repository, as text alone. VS Code makes `[title](command:...)` a link.
fn inert(message: &str) -> String {
    crate::output::text::printable(message).replace("](", "] (")
}

/// How long work waits for the editor's leave to show its progress.
const PATIENCE: Duration = Duration::from_secs(30);

/// The protocol's numbers for kinds of message.
const WARNING: u8 = 2;
const INFO: u8 = 3;
