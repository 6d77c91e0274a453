//! Markdown and reStructuredText: blocks of running text that can be wrapped anywhere, nested by
//! indentation, and blocks of code that cannot.

use super::cursor::Cursor;
use super::nesting::Nesting;
use crate::layout::syntax::chars::{self, indentation, line_end, run};
use crate::layout::syntax::token::{Kind, key, key_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Markup {
    Markdown,
    ReStructuredText,
}

/// The block that the last line with text belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block<'a> {
    /// One that the next line cannot continue.
    Closed,
    /// A paragraph, in so many levels of quotation.
    Paragraph(usize),
    /// A field or a directive of reST at this width, after its first line.
    Hanging(usize),
    /// Code up to this fence, which has this indentation.
    Fenced(&'a [u8], usize),
    /// Code for as long as it is indented beyond `outer`. `margin` is that of its first line.
    Indented { outer: usize, margin: Option<usize> },
}

struct Lexer<'a, 'c> {
    cursor: &'c mut Cursor<'a>,
    is_markdown: bool,
    /// A list item is a level, whose width is the column of its text.
    nesting: Nesting,
    block: Block<'a>,
    /// reST: the width of a block that announced code, with `::` or as a directive.
    announced: Option<usize>,
}

pub(super) fn lex(cursor: &mut Cursor, markup: Markup) {
    let (text, mut start) = (cursor.text, cursor.at);
    let is_markdown = markup == Markup::Markdown;
    let nesting = Nesting::default();
    let mut lexer = Lexer { cursor, is_markdown, nesting, block: Block::Closed, announced: None };
    while start < text.len() {
        let end = line_end(text, start);
        lexer.cursor.at = start;
        lexer.line(text[start..end].trim_ascii_end());
        if lexer.cursor.stops_early && !matches!(lexer.block, Block::Fenced(..)) {
            return lexer.cursor.at = end;
        }
        start = end + 1;
    }
    let Lexer { cursor, mut nesting, block, .. } = lexer;
    cursor.is_sound &= !matches!(block, Block::Fenced(..));
    cursor.at = text.len();
    cursor.mark_gap(Kind::Break);
    nesting.leave(0, text.len(), &mut cursor.tokens);
}

/// The length of the bullet or the number that starts a list item, and whether it may do so in the
/// middle of a paragraph.
fn list_marker(text: &[u8]) -> Option<(usize, bool)> {
    let digits = run(text, |byte| byte.is_ascii_digit());
    let is_marker = match digits {
        0 => b"-*+".contains(text.first()?),
        _ => b".)".contains(text.get(digits)?),
    };
    let is_spaced = text.get(digits + 1).is_none_or(u8::is_ascii_whitespace);
    (is_marker && is_spaced).then(|| (digits + 1, digits == 0 || &text[..digits] == b"1"))
}

impl<'a> Lexer<'a, '_> {
    /// Takes a line, which has no white space at its end. The cursor is at its start.
    fn line(&mut self, line: &'a [u8]) {
        let (text, width) = (line.trim_ascii_start(), indentation(line));
        if text.is_empty() {
            if let Some(outer) = self.announced.take() {
                self.block = Block::Indented { outer, margin: None };
            } else if let Block::Paragraph(_) | Block::Hanging(_) = self.block {
                self.block = Block::Closed;
            }
            return;
        }
        match self.block {
            Block::Fenced(fence, _)
                if text.starts_with(fence) && text.iter().all(|&b| b == fence[0]) =>
            {
                self.cursor.skip_white();
                self.cursor.mark_gap(Kind::Break);
                self.cursor.take(Kind::Mark, text.len()).key = key(b"```");
                self.block = Block::Closed;
            }
            Block::Fenced(_, margin) => self.code(line, margin),
            Block::Indented { outer, margin } if width > outer => {
                let margin = margin.unwrap_or(width);
                self.block = Block::Indented { outer, margin: Some(margin) };
                self.code(line, margin);
            }
            _ => self.text(line),
        }
    }

    /// Takes a line of code, with its indentation beyond `margin`.
    fn code(&mut self, line: &[u8], margin: usize) {
        let white = line.len() - line.trim_ascii_start().len();
        let skipped = (0..white).find(|&at| at >= margin || line[..at].ends_with(b"\t"));
        let skipped = skipped.unwrap_or(white);
        self.cursor.at += skipped;
        self.cursor.mark_gap(Kind::Break);
        self.cursor.take(Kind::String, line.len() - skipped);
    }

    fn text(&mut self, line: &'a [u8]) {
        let (start, end) = (self.cursor.at, self.cursor.at + line.len());
        let width = indentation(line);
        let prefix =
            run(line, |byte| byte.is_ascii_whitespace() || self.is_markdown && byte == b'>');
        let quotes = line[..prefix].iter().filter(|&&byte| byte == b'>').count();
        let text = &line[prefix..];
        let ruler = chars::ruler_length(text);
        let is_ruler = ruler == Some(text.len());
        let fence = run(text, |byte| self.is_markdown && byte == text[0] && b"`~".contains(&byte));
        let is_fence = fence >= 3 && quotes == 0 && !text[fence..].contains(&b'`');
        let hashes = run(text, |byte| self.is_markdown && byte == b'#');
        let is_heading = hashes > 0 && text.get(hashes).is_none_or(u8::is_ascii_whitespace);
        let is_row = text.starts_with(b"|") || text.starts_with(b"+-") || text.starts_with(b"+=");
        let stands_alone = is_ruler || is_heading || is_row || text.is_empty();
        let is_explicit = match self.is_markdown {
            true => text.starts_with(b"[") && memchr::memmem::find(text, b"]: ").is_some(),
            false => text.starts_with(b".. ") || is_field(text),
        };
        let outdents = width < self.nesting.width();
        let is_item = list_marker(text).is_some_and(|(_, interrupts)| {
            outdents || interrupts && self.is_markdown || !matches!(self.block, Block::Paragraph(_))
        });
        let continues = !(stands_alone || is_fence || is_item || is_explicit)
            && match self.block {
                // Two spaces at the end of a line are a line break that is meant.
                Block::Paragraph(level) if self.is_markdown => {
                    quotes <= level && !self.cursor.gap().starts_with(b"  ")
                }
                Block::Paragraph(_) => width == self.nesting.width(),
                Block::Hanging(outer) => width > outer && self.announced.is_none(),
                _ => false,
            };

        self.cursor.skip_white();
        if !continues {
            self.cursor.mark_gap(Kind::Break);
            self.nesting.leave(width, self.cursor.at, &mut self.cursor.tokens);
            let outer = self.nesting.width() + 3;
            if !self.is_markdown {
                self.nesting.go_to(width, self.cursor.at, &mut self.cursor.tokens);
            } else if width > outer && !matches!(self.block, Block::Paragraph(_)) {
                self.block = Block::Indented { outer, margin: Some(outer + 1) };
                return self.indented_code(start, line, outer + 1);
            }
            self.block = if stands_alone { Block::Closed } else { Block::Paragraph(quotes) };
        }
        while self.cursor.at < start + prefix {
            self.cursor.take(Kind::Mark, 1).optional = continues;
            self.cursor.at +=
                run(&self.cursor.text[self.cursor.at..end], |b| b.is_ascii_whitespace());
        }
        if is_fence {
            self.cursor.take(Kind::Mark, fence).key = key(b"```");
            self.block = Block::Fenced(&text[..fence], width);
        } else if let Some((length, _)) = list_marker(text).filter(|_| is_item) {
            let marker = self.cursor.take(Kind::Mark, length);
            marker.key = if length == 1 { key(b"- ") } else { key_of(&text[..length - 1]) };
            let column = width + length + run(&text[length..], |byte| byte == b' ').clamp(1, 4);
            if quotes == 0 {
                self.nesting.go_to(column, self.cursor.at, &mut self.cursor.tokens);
            }
        }
        self.words(end, continues, is_row);
        if !self.is_markdown {
            self.announce(text, width, is_explicit);
        }
    }

    /// Takes the first line of a block of code, of whose indentation structure may have taken some.
    fn indented_code(&mut self, start: usize, line: &[u8], margin: usize) {
        let from = self.cursor.at.min(start + margin);
        let tokens = self.cursor.tokens.iter_mut().rev();
        for token in tokens.take_while(|token| token.start as usize > from) {
            (token.start, token.end) = (from as u32, from as u32);
        }
        self.cursor.at = from;
        self.cursor.take(Kind::String, start + line.len() - from);
    }

    /// Notes whether a line of reST makes code of the indented block after it.
    fn announce(&mut self, text: &[u8], width: usize, is_explicit: bool) {
        let code = ["code", "sourcecode", "doctest", "test", "math", "raw", "parsed-literal"];
        match text.strip_prefix(b".. ") {
            Some(name) if code.iter().any(|code| name.starts_with(code.as_bytes())) => {
                self.announced = Some(width);
            }
            None if text.ends_with(b"::") => self.announced = Some(self.nesting.width()),
            _ => {}
        }
        // The lines that continue a field or a directive may be indented by any amount.
        if is_explicit {
            self.block = Block::Hanging(width);
        }
    }

    /// Takes the words and marks up to `end`.
    fn words(&mut self, end: usize, mut follows_text: bool, is_row: bool) {
        let cursor = &mut *self.cursor;
        let mut in_code = false;
        while cursor.at < end {
            let rest = &cursor.text[cursor.at..end];
            let (kind, length) = chars::next(rest);
            if rest[0].is_ascii_whitespace() {
                cursor.at += 1;
                continue;
            }
            if follows_text && is_spaced(cursor, is_row) {
                cursor.mark_gap(Kind::Space);
            }
            follows_text = true;
            in_code ^= rest[0] == b'`';
            let is_markup = self.is_markdown && !in_code;
            let dashes = run(rest, |byte| is_row && byte == b'-');
            match (rest, chars::ruler_length(rest)) {
                _ if dashes > 0 => cursor.take(Kind::Mark, dashes).key = key(b"---"),
                (_, Some(ruler)) if ruler == rest.len() && cursor.gap().len() != 1 || is_row => {
                    cursor.take(Kind::Mark, ruler).key = key(&rest[..3]);
                }
                ([b'_' | b'*', ..], _) if is_markup && emphasises(cursor) => {
                    cursor.take(Kind::Mark, 1).key = key(b"emphasis");
                }
                ([b'\\', b'_' | b'*', ..], _) if is_markup => {
                    cursor.take(Kind::Mark, 2).key = key(&rest[1..2]);
                }
                _ if kind == Kind::Word => {
                    let closing = rest[..length].iter().rev().take_while(|&&b| b == b'_').count();
                    let length = if is_markup { (length - closing).max(1) } else { length };
                    cursor.take(Kind::Word, length);
                }
                _ => _ = cursor.take(Kind::Mark, length),
            }
        }
    }
}

/// Whether `text` starts with reST's `:name: `.
fn is_field(text: &[u8]) -> bool {
    let Some(rest) = text.strip_prefix(b":") else { return false };
    let name = run(rest, |byte| byte != b':' && byte != b'`');
    name > 0 && matches!(rest[name..], [b':'] | [b':', b' ', ..])
}

/// Whether the `*` or `_` at the cursor touches text, unlike that of `a * b`.
fn emphasises(cursor: &Cursor) -> bool {
    cursor.gap().is_empty() || cursor.rest().get(1).is_some_and(|byte| !byte.is_ascii_whitespace())
}

/// Whether white space that counts lies before the cursor.
fn is_spaced(cursor: &Cursor, is_row: bool) -> bool {
    let Some(last) = cursor.tokens.iter().rfind(|token| !token.optional) else { return false };
    let (before, after) = (&cursor.text[last.range()], cursor.rest());
    let wraps = |text| bstr::decode_utf8(text).0.is_some_and(chars::wraps_anywhere);
    (last.end as usize) < cursor.at
        && !(wraps(before) || wraps(after))
        && !(is_row && (before == b"|" || after[0] == b'|'))
}
