//! Recognises one-line strings, inside which white space and punctuation are content.
//!
//! This is a guess, since an apostrophe or a lifetime looks like a quote. It decides only how
//! strictly tokens are compared, never what the tokens are.

use super::token::{Kind, Token, keys};

/// Sets `quoted` on the tokens of one line, and `optional` on what quoting alone requires.
pub(super) fn mark(line: &mut [Token]) {
    // A quote that found no partner tells the later ones of its kind not to look.
    let mut unpaired = Vec::new();
    let mut at = 0;
    while at < line.len() {
        if is_triple(line, at) {
            at += 3;
            continue;
        }
        if opens(line, at) && !unpaired.contains(&line[at].byte) {
            match (at + 1..line.len()).find(|&end| closes(line, end, line[at].byte)) {
                Some(end) => {
                    quote(&mut line[at..=end]);
                    at = end;
                }
                None => unpaired.push(line[at].byte),
            }
        }
        at += 1;
    }
}

/// Formatters trim and re-wrap what stands in triple quotes.
fn is_triple(line: &[Token], at: usize) -> bool {
    let same = |other: &Token| other.byte == line[at].byte && other.space == 0;
    line[at].kind == Kind::Quote && line.get(at + 1..at + 3).is_some_and(|r| r.iter().all(same))
}

fn opens(line: &[Token], at: usize) -> bool {
    let token = &line[at];
    if token.kind != Kind::Quote {
        return false;
    }
    let Some(before) = line[..at].last().filter(|_| token.space == 0) else { return true };
    let prefix = before.is_any(keys!("b" "f" "r" "u" "br" "rb" "fr" "rf" "L" "R" "N" "E"));
    let apostrophe = token.byte == b'\'' && before.kind == Kind::Word && !prefix;
    !apostrophe && !before.is(b"\\")
}

fn closes(line: &[Token], at: usize, quote: u8) -> bool {
    let escaped = line[at].space == 0 && line[at - 1].is(b"\\");
    let word_follows = line.get(at + 1).is_some_and(|t| t.kind == Kind::Word && t.space == 0);
    line[at].byte == quote && !escaped && !(quote == b'\'' && word_follows)
}

/// Marks a string's tokens, but not the code in a template's `${...}`.
fn quote(string: &mut [Token]) {
    let template = string[0].byte == b'`';
    let mut depth = 0;
    for at in 1..string.len() {
        string[at].quoted = depth == 0;
        if string[at].is(b"{") && (depth > 0 || template && string[at - 1].is(b"$")) {
            depth += 1;
        } else if string[at].is(b"}") && depth > 0 {
            depth -= 1;
        }
        // Which quotes need a backslash depends on the quotes around them.
        if string[at].is(b"\"") && string[at].space == 0 && string[at - 1].is(b"\\") {
            string[at - 1].optional = true;
        }
    }
}
