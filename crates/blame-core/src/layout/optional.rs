//! Notes the tokens that a formatter may add or remove without changing the meaning.
//!
//! An optional token still pairs with its like, so a wrong guess here matters only where the two
//! versions differ.

use super::dialect::Dialect;
use super::token::{Kind, Token, keys};
use super::{parens, strings};

pub(super) fn mark(tokens: &mut [Token], dialect: Dialect) {
    let mut code = Vec::with_capacity(tokens.len());
    let mut start = 0;
    for line in tokens.chunk_by_mut(|a, b| a.line == b.line) {
        strings::mark(line);
        mark_leaders(line);
        mark_within_line(line, dialect);
        let is_code = |&at: &usize| !line[at].quoted && !line[at].optional;
        code.extend((0..comment_start(line)).filter(is_code).map(|at| start + at));
        start += line.len();
    }
    mark_split_strings(tokens);
    mark_commented_commas(tokens, &code);
    let mut code = Code { tokens, places: code };
    mark_groups(&mut code, dialect);
}

/// The tokens outside comments and strings. A string is represented by its opening quote.
pub(super) struct Code<'a> {
    tokens: &'a mut [Token],
    places: Vec<usize>,
}

impl Code<'_> {
    pub(super) fn get(&self, at: usize) -> Option<&Token> {
        self.places.get(at).map(|&place| &self.tokens[place])
    }

    pub(super) fn before(&self, at: usize) -> Option<&Token> {
        self.get(at.checked_sub(1)?)
    }

    /// Whether the next token of code is on a later line.
    pub(super) fn ends_line(&self, at: usize) -> bool {
        self.get(at + 1).is_none_or(|next| next.line != self[at].line)
    }

    fn excuse(&mut self, at: usize) {
        self.tokens[self.places[at]].optional = true;
    }
}

impl std::ops::Index<usize> for Code<'_> {
    type Output = Token;

    fn index(&self, at: usize) -> &Token {
        &self.tokens[self.places[at]]
    }
}

/// Re-wrapping a comment or a quotation changes how many markers it needs.
fn mark_leaders(line: &mut [Token]) {
    // A marker can be followed by nested ones, as in `// > text` and `;;; text`.
    let markers = 1 + line[1..].iter().take_while(|t| t.is_any(keys!(">" ";" ";;"))).count();
    let spaced = line.get(markers).is_none_or(|next| next.space != 0);
    if line[0].is_any(keys!("//" "///" "//!" "#" "##" "#:" ";;" "%%"))
        || spaced && line[0].is_any(keys!("*" "--" "---" ";" "%" ">"))
    {
        for token in &mut line[..markers] {
            (token.leader, token.optional) = (true, true);
        }
    }
}

fn comment_start(line: &[Token]) -> usize {
    let is_comment = |at: usize| {
        let (token, next) = (&line[at], line.get(at + 1));
        let marks = token.is_any(keys!("//" "///" "//!"))
            || token.is_any(keys!("#" "##" "#:")) && next.is_none_or(|next| next.space != 0);
        marks && !token.quoted && (at == 0 || token.space != 0)
    };
    (0..line.len()).find(|&at| is_comment(at)).unwrap_or(line.len())
}

fn mark_within_line(line: &mut [Token], dialect: Dialect) {
    if let [.., last] = line
        && last.is(b"\\")
    {
        last.optional = true;
    }
    if dialect != Dialect::Script {
        return;
    }
    for at in 0..line.len() {
        let [a, b, c, d, ..] = &mut line[at..] else { break };
        if a.is(b"{") && b.is(b"\"") && c.is(b"\"") && c.space != 0 && d.is(b"}") {
            // JSX spells out a space that a line break would swallow.
            [a, b, c, d].into_iter().for_each(|token| token.optional = true);
        } else if a.is(b"\"") && b.kind == Kind::Word && c.is(b"\"") && d.is(b":") && d.space == 0 {
            // The quotes around a key.
            (a.optional, c.optional) = (true, true);
        }
    }
}

/// A long string may be cut at a space into literals on consecutive lines.
fn mark_split_strings(tokens: &mut [Token]) {
    for at in 1..tokens.len().saturating_sub(1) {
        let [close, open, text] = &mut tokens[at - 1..=at + 1] else { continue };
        let cut = close.is(b"\"") && close.quoted && open.is(b"\"") && open.starts_line;
        if cut && text.quoted && (close.space != 0 || text.space != 0) {
            (close.optional, open.optional) = (true, true);
        }
    }
}

/// Trailing commas that only look like part of a comment: after Python's `a // b`, or before a `>`
/// that starts a line.
fn mark_commented_commas(tokens: &mut [Token], code: &[usize]) {
    let mut follows_marker = tokens.first().is_some_and(|token| token.leader);
    for at in 1..tokens.len() {
        let next = tokens[at];
        if next.starts_line {
            let is_commented = || code.binary_search(&(at - 1)).is_err();
            let closes =
                next.kind == Kind::Close && is_commented() || next.is(b">") && !follows_marker;
            tokens[at - 1].optional |= closes && tokens[at - 1].is(b",");
            follows_marker = next.leader;
        }
    }
}

/// What has been seen directly inside a bracket that is still open.
#[derive(Default)]
pub(super) struct Group {
    /// `None` if the bracket opened before the region.
    pub(super) open: Option<usize>,
    pub(super) commas: u32,
    pub(super) semicolons: u32,
    pub(super) loosest: parens::Binding,
    /// A `=>` since the last separator.
    arrow: bool,
    /// The statement is a jump or a `name: value`, which need no semicolon at the end of a block.
    is_final: bool,
    /// A `where`.
    bounds: bool,
}

fn mark_groups(code: &mut Code, dialect: Dialect) {
    let mut outer = Vec::new();
    let mut group = Group::default();
    for at in 0..code.places.len() {
        let token = code[at];
        match token.kind {
            Kind::Open => {
                let inner = Group { open: Some(at), ..Group::default() };
                outer.push(std::mem::replace(&mut group, inner));
            }
            Kind::Close => {
                let closed = std::mem::replace(&mut group, outer.pop().unwrap_or_default());
                if only_wraps(code, &closed, at) {
                    closed.open.into_iter().chain([at]).for_each(|at| code.excuse(at));
                }
            }
            Kind::Separator => separate(code, &mut group, at, dialect),
            _ => {
                group.arrow |= token.is(b"=>");
                group.is_final |= token.is_any(keys!(":" "return" "break" "continue"));
                group.bounds |= token.is(b"where");
                group.loosest = group.loosest.min(parens::binding(code, at));
                if starts_union(code, at) {
                    code.excuse(at);
                }
            }
        }
    }
    for open in outer.iter().chain([&group]).filter_map(|group| group.open) {
        if code[open].is(b"(") && code.ends_line(open) && parens::starts_expression(code, open) {
            code.excuse(open);
        }
    }
}

fn separate(code: &mut Code, group: &mut Group, at: usize, dialect: Dialect) {
    let next = code.get(at + 1).copied();
    let closes = next.is_some_and(|next| next.kind == Kind::Close);
    let optional = if code[at].is(b",") {
        group.commas += 1;
        let ends_list = next.is_some_and(|next| {
            next.is_any(keys!(">" ";")) || group.bounds && next.is_any(keys!("{" "="))
        });
        // A match arm's comma comes and goes with its braces.
        let ends_arm = group.arrow && code.ends_line(at);
        closes && !makes_tuple(code, group, at) || ends_list || ends_arm
    } else {
        group.semicolons += 1;
        let ends_block = next.is_some_and(|next| next.is(b"}"));
        match dialect {
            Dialect::Script => ends_block || code.ends_line(at) || code[at].starts_line,
            _ => ends_block && group.is_final,
        }
    };
    if optional {
        code.excuse(at);
    }
    (group.arrow, group.is_final) = (false, false);
}

/// `(a,)` is not `(a)`. With the comma at the end of a line, it must also not be a list of
/// parameters or imports.
fn makes_tuple(code: &Code, group: &Group, comma: usize) -> bool {
    let Some(open) = group.open.filter(|&open| code[open].is(b"(")) else { return false };
    let is_value = code.before(open).is_some_and(|before| before.is_any(keys!("=" "return" "%")))
        && !code.get(comma + 2).is_some_and(|after| after.is_any(keys!("=>" ":")));
    group.commas == 1 && !parens::is_call(code, open) && (is_value || !code.ends_line(comma))
}

/// The `|` before the first of several alternatives, each on its own line.
fn starts_union(code: &Code, at: usize) -> bool {
    let introduces =
        |token: &Token| token.kind == Kind::Open || token.is_any(keys!("=" ":" "<" ","));
    code[at].is(b"|") && code[at].starts_line && code.before(at).is_some_and(introduces)
}

fn only_wraps(code: &Code, group: &Group, close: usize) -> bool {
    let Some(open) = group.open else {
        return code[close].is(b")")
            && code[close].starts_line
            && parens::ends_expression(code, close);
    };
    if close == open + 1 {
        return false;
    }
    if code[open].is(b"(") && code[close].is(b")") {
        return parens::are_redundant(code, group, open, close);
    }
    // Braces around the single expression of a match arm or a closure.
    let jumps = code[open + 1].is_any(keys!("return" "break" "continue"));
    code[open].is(b"{")
        && code.before(open).is_some_and(|before| before.is_any(keys!("=>" "|" "||")))
        && (group.semicolons == 0 || group.semicolons == 1 && jumps && code[close - 1].is(b";"))
}
