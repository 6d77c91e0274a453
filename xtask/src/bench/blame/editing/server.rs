//! The language server, as an editor drives it.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::measure::{self, Cost};
use crate::tools::Tools;

/// Adds one to a bare clone, since the server finds the repository from a file's folder.
pub(super) fn work_tree(tools: &Tools) -> Result<PathBuf> {
    tools.git_text(["worktree", "add", "--quiet", "--detach", "tree"])?;
    Ok(tools.repo.join("tree"))
}

pub(super) struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub(super) fn start(tools: &Tools, settings: &Value) -> Result<Self> {
        let mut child =
            tools.textmerge().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut server = Self { child, input, output: BufReader::new(output) };
        server.ask("initialize", json!({"capabilities": {}, "initializationOptions": settings}))?;
        Ok(server)
    }

    /// Returns what names the document in a request.
    pub(super) fn open(&mut self, path: &Path, text: &str) -> Result<Value> {
        let uri = format!("file://{}", path.display());
        self.tell("textDocument/didOpen", json!({"textDocument": {"uri": uri, "text": text}}))?;
        Ok(json!({"uri": uri}))
    }

    pub(super) fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(Message::from(Notification { method: method.into(), params }).write(&mut self.input)?)
    }

    pub(super) fn send(&mut self, id: i32, method: &str, params: Value) -> Result<()> {
        let request = Request { id: id.into(), method: method.into(), params };
        Ok(Message::from(request).write(&mut self.input)?)
    }

    /// The next message as it arrives. Parsing it is the editor's work, and is not timed.
    pub(super) fn receive(&mut self) -> Result<Vec<u8>> {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            ensure!(self.output.read_line(&mut header)? > 0, "the server ended");
        }
        let mut reply = vec![0; header.trim_start_matches("Content-Length:").trim().parse()?];
        self.output.read_exact(&mut reply)?;
        Ok(reply)
    }

    pub(super) fn ask(&mut self, method: &str, params: Value) -> Result<Vec<u8>> {
        self.send(0, method, params)?;
        self.receive()
    }

    pub(super) fn stop(self) -> Result<Cost> {
        drop(self.input);
        Ok(measure::wait(self.child)?.1)
    }
}
