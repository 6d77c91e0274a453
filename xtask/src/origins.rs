//! The origin of each line, read from git's porcelain or from our rows, so that the two compare.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};
use serde::Deserialize;

use crate::tools::{self, Tools};

/// The commit, path and line that a line comes from.
pub(crate) type Origin = (String, BString, u32);

/// The text files of `HEAD`, by git's judgement of their content.
pub(crate) fn text_files(tools: &Tools) -> Result<Vec<BString>> {
    let empty = tools.git_text(["hash-object", "-t", "tree", "--stdin"])?;
    let mut list = tools.git();
    list.arg(format!("--attr-source={}", empty.trim()));
    list.args(["diff-tree", "-r", "-z", "--numstat", "--ignore-submodules", empty.trim(), "HEAD"]);
    let rows = tools::stdout(&mut list)?;
    let text = rows.split_str("\0").filter(|row| !row.starts_with(b"-"));
    Ok(text.filter_map(|row| row.splitn_str(3, "\t").nth(2)).map(BString::from).collect())
}

/// Reads the output of `blame --porcelain` or `--line-porcelain`.
pub(crate) fn of_porcelain(output: &[u8]) -> Result<Vec<Origin>> {
    let (mut origins, mut paths) = (Vec::new(), BTreeMap::<&str, BString>::new());
    let mut header = None;
    for line in output.split_str("\n").filter(|line| !line.is_empty()) {
        match header {
            None => {
                let mut words = line.to_str()?.split(' ');
                let (commit, number) = words.next().zip(words.next()).context("a short header")?;
                header = Some((commit, number.parse()?));
            }
            Some((commit, number)) if line.starts_with(b"\t") => {
                let path = paths.get(commit).context("a line without a file name")?;
                origins.push((commit.to_owned(), path.clone(), number));
                header = None;
            }
            Some((commit, _)) => {
                paths.extend(line.strip_prefix(b"filename ").map(|path| (commit, unquote(path))));
            }
        }
    }
    Ok(origins)
}

/// Undoes the C quoting of a path.
fn unquote(path: &[u8]) -> BString {
    let Some(mut rest) = path.strip_prefix(b"\"").and_then(|path| path.strip_suffix(b"\"")) else {
        return path.into();
    };
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let (byte, len) = match *rest {
            [b'\\', a @ b'0'..=b'3', b, c, ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', letter, ..] => {
                (b"abtnvfr".find_byte(letter).map_or(letter, |n| 7 + n as u8), 2)
            }
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
    bytes.into()
}

/// The rows of `blame-tree --format jsonl`, by path.
pub(crate) struct Rows(BTreeMap<BString, Vec<Hunk>>);

#[derive(Deserialize)]
struct Row {
    path: String,
    path_hex: Option<String>,
    hunks: Vec<Hunk>,
}

#[derive(Deserialize)]
struct Hunk {
    lines: u32,
    commit: String,
    orig_path: String,
    orig_path_hex: Option<String>,
    orig_start: u32,
}

impl Rows {
    pub(crate) fn parse(output: &[u8]) -> Result<Self> {
        let rows = serde_json::Deserializer::from_slice(output).into_iter();
        let by_path = |row: Row| (path_bytes(&row.path, row.path_hex.as_deref()), row.hunks);
        Ok(Self(rows.map(|row| row.map(by_path)).collect::<Result<_, _>>()?))
    }

    /// Says where the row of `path` first differs from `expected`.
    pub(crate) fn difference(&self, path: &BString, expected: &[Origin]) -> Option<String> {
        let Some(hunks) = self.0.get(path) else { return Some(format!("{path}: no row")) };
        let origins = hunks.iter().flat_map(|hunk| {
            let path = path_bytes(&hunk.orig_path, hunk.orig_path_hex.as_deref());
            (0..hunk.lines)
                .map(move |line| (hunk.commit.clone(), path.clone(), hunk.orig_start + line))
        });
        let origins: Vec<Origin> = origins.collect();
        let line = (0..=origins.len()).find(|&line| origins.get(line) != expected.get(line))?;
        let (ours, gits) = (origins.get(line), expected.get(line));
        Some(format!("{path}:{}: {ours:?}, git's is {gits:?}", line + 1))
    }
}

fn path_bytes(text: &str, hex: Option<&str>) -> BString {
    let byte = |hex: &str, at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let decode = |hex: &str| (0..hex.len()).step_by(2).filter_map(|at| byte(hex, at)).collect();
    hex.map_or_else(|| text.into(), decode)
}
