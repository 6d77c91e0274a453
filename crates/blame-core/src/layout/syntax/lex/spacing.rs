//! Adds tokens for the line breaks, indentation and spaces that carry meaning in code.

use std::ops::Range;

use super::cursor::{Cursor, structure};
use super::nesting::Nesting;
use crate::layout::syntax::chars::indentation;
use crate::layout::syntax::language::Spacing;
use crate::layout::syntax::token::{Kind, Token, key, keys};

pub(super) fn insert(cursor: &mut Cursor, spacing: Spacing) {
    if spacing == Spacing::Free {
        return;
    }
    let tokens = std::mem::take(&mut cursor.tokens);
    let out = Vec::with_capacity(tokens.len() + tokens.len() / 4);
    let mut pass = Pass { text: cursor.text, out, is_sound: true, ..Pass::default() };
    for (at, &token) in tokens.iter().enumerate() {
        pass.gap = pass.out.last().map_or(0, |last| last.end as usize)..token.start as usize;
        let is_continued = at > 0 && tokens[at - 1].is(b"\\") && tokens[at - 1].optional;
        let breaks = || pass.text[pass.gap.clone()].iter().filter(|&&byte| byte == b'\n').count();
        if token.starts_line && !(is_continued && breaks() == 1) {
            pass.end_line(spacing);
        }
        let mut token = token;
        if token.is_code() {
            match spacing {
                Spacing::Directives => pass.directive(&token),
                Spacing::Jumps if token.is_any(keys!(";" "}")) => pass.end_line(spacing),
                Spacing::AfterOperand => pass.after_operand(&mut token),
                Spacing::Lines => pass.count_bracket(&token),
                Spacing::Blocks => pass.block(&mut token),
                Spacing::Selectors => pass.selector(&tokens[at..]),
                Spacing::Commands => pass.command(&mut token),
                Spacing::Recipes => pass.recipe(&mut token),
                _ => {}
            }
            pass.statement.push_token(&token);
        }
        pass.out.push(token);
    }
    pass.gap = pass.out.last().map_or(0, |last| last.end as usize)..pass.text.len();
    pass.end_line(spacing);
    pass.nesting.leave(0, pass.text.len(), &mut pass.out);
    cursor.is_sound &= pass.is_sound && !pass.opens_block;
    cursor.tokens = pass.out;
}

/// The code since the last `Break`.
#[derive(Default)]
struct Statement {
    first: Option<Token>,
    last: Option<Token>,
    length: usize,
    /// Python: the `:` of its block, or a `lambda`, has passed. Make: its `=` or `:` has.
    is_divided: bool,
}

impl Statement {
    fn push_token(&mut self, token: &Token) {
        if token.kind == Kind::Break {
            return *self = Self::default();
        }
        self.first = self.first.or(Some(*token));
        self.last = Some(*token);
        self.length += 1;
    }
}

#[derive(Default)]
struct Pass<'a> {
    text: &'a [u8],
    out: Vec<Token>,
    is_sound: bool,
    /// The white space before the token at hand.
    gap: Range<usize>,
    statement: Statement,
    /// How many brackets are open. In a shell, only parentheses count.
    depth: u32,
    nesting: Nesting,
    /// The last statement ended in the `:` of a block.
    opens_block: bool,
    /// No statement has started on this line yet.
    is_new_line: bool,
    in_selector: bool,
    /// Make: the last token was the operator of an assignment or a rule.
    after_divider: bool,
}

impl Pass<'_> {
    fn add(&mut self, kind: Kind) {
        let token = structure(kind, self.text, self.gap.clone());
        self.gap.start = token.end as usize;
        self.out.push(token);
        if kind == Kind::Break {
            self.statement = Statement::default();
        }
    }

    fn count_bracket(&mut self, token: &Token) {
        self.depth += u32::from(token.kind == Kind::Open);
        self.depth = self.depth.saturating_sub(u32::from(token.kind == Kind::Close));
    }

    fn end_line(&mut self, spacing: Spacing) {
        self.is_new_line = true;
        let Some((first, last)) = self.statement.first.zip(self.statement.last) else { return };
        let ends_statement = match spacing {
            Spacing::Directives => first.is(b"#"),
            Spacing::Jumps => last.is_any(keys!("return" "break" "continue" "throw" "yield")),
            Spacing::AfterOperand => match last.kind {
                Kind::Word => !last.is_any(keys!("case" "else" "var" "const" "type" "import")),
                kind => matches!(kind, Kind::String | Kind::Close) || last.is_any(keys!("++" "--")),
            },
            Spacing::Lines | Spacing::Blocks => self.depth == 0,
            Spacing::Commands => !last.is_any(keys!("|" "|&" "&&" "||" "(")),
            Spacing::Recipes => true,
            _ => false,
        };
        if ends_statement {
            self.opens_block = spacing == Spacing::Blocks && last.is(b":");
            self.add(Kind::Break);
        } else if spacing == Spacing::Directives {
            self.statement = Statement::default();
        }
    }

    /// `#define F (x)` has no parameter, where `#define F(x)` has one.
    fn directive(&mut self, token: &Token) {
        let is_define = matches!(self.out[..], [.., a, b, _] if a.is(b"#") && b.is(b"define"));
        if is_define && token.is(b"(") && !self.gap.is_empty() {
            self.add(Kind::Space);
        }
    }

    fn after_operand(&mut self, token: &mut Token) {
        if token.is(b";") {
            as_break(token);
        } else if token.kind == Kind::Close {
            // The last statement in brackets needs no end.
            let last = self.out.iter_mut().rfind(|token| token.is_code());
            last.into_iter().for_each(|last| last.optional |= last.kind == Kind::Break);
        }
    }

    /// The tokens of `if a: b; c` are those of the same statements on three lines.
    fn block(&mut self, token: &mut Token) {
        if self.statement.is_divided && self.statement.last.is_some_and(|last| last.is(b":")) {
            self.add(Kind::Break);
            self.nesting.go_to(usize::MAX, token.start as usize, &mut self.out);
        } else if self.statement.first.is_none() && self.is_new_line {
            let before = &self.text[..token.start as usize];
            let width =
                indentation(&before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..]);
            self.is_sound &= (width > self.nesting.width()) == self.opens_block;
            self.is_sound &= self.nesting.go_to(width, before.len(), &mut self.out);
        }
        (self.opens_block, self.is_new_line) = (false, false);
        self.count_bracket(token);
        if self.depth == 0 && token.is(b";") {
            as_break(token);
        }
        let is_compound = |first: Token| {
            first.is_any(keys!(
                "if" "elif" "else" "for" "while" "try" "except" "finally" "with" "def" "class" "async"
            ))
        };
        self.statement.is_divided =
            self.depth == 0 && token.is(b":") && self.statement.first.is_some_and(is_compound);
    }

    /// `a .b` is not `a.b`. The tokens are the one at hand and all after it.
    fn selector(&mut self, tokens: &[Token]) {
        let (token, last) = (&tokens[0], self.statement.last);
        let is_edge = |token: &Token| token.is_any(keys!("{" "}" ";"));
        if last.is_none_or(|last| is_edge(&last)) {
            let edge = tokens.iter().find(|token| is_edge(token));
            self.in_selector = !token.is(b"@") && edge.is_some_and(|edge| edge.is(b"{"));
        } else if let Some(last) = last.filter(|last| self.in_selector && last.end < token.start) {
            let ends = last.kind == Kind::Word || last.is_any(keys!(")" "]" "*" "&"));
            let starts = token.is_any(keys!("." "#" ":" "[" "*" "&"))
                || token.kind == Kind::Word && last.kind != Kind::Word;
            if ends && starts {
                self.add(Kind::Space);
            }
        }
    }

    fn command(&mut self, token: &mut Token) {
        // A pattern of `case` ends in a parenthesis that nothing opened.
        if token.is(b")") && self.depth == 0 {
            token.kind = Kind::Mark;
        } else if token.is_any(keys!("(" ")")) {
            self.count_bracket(token);
        }
        // What follows these starts a statement, on the same line or the next.
        let leads = |last: Token| {
            self.statement.length == 1 && last.is_any(keys!("then" "do" "else"))
                || last.is(b"{") && last.end < token.start
                || last.is(b")") && last.kind == Kind::Mark
        };
        let ends_case = token.is(b";;") && self.statement.last.is_some();
        if token.is(b";") {
            as_break(token);
        } else if ends_case || self.statement.last.is_some_and(leads) {
            self.add(Kind::Break);
        } else if token.is(b")") && self.out.last().is_some_and(|last| last.kind == Kind::Break) {
            self.out.last_mut().into_iter().for_each(|last| last.optional = true);
        } else {
            self.part_words(token);
        }
    }

    /// Adds a `Space` before the token, unless an operator beside it parts the words anyway.
    fn part_words(&mut self, token: &Token) {
        let Some(last) = self.statement.last.filter(|last| last.end < token.start) else { return };
        let is_control = |it: &Token| it.is_any(keys!("|" "||" "&&" "&" "|&" ";" ";;"));
        let redirects = |it: &Token| it.is_any(keys!("<" ">" ">>" "<<" "<<-" "<<<"));
        // `2>x` is not `2 >x`.
        let is_number = self.text[last.range()].iter().all(u8::is_ascii_digit);
        let is_free = is_control(&last)
            || is_control(token)
            || redirects(&last) && !token.is(b"(")
            || redirects(token) && !is_number
            || last.is(b"(") && !token.is(b"(")
            || token.is(b")")
            || last.is(b")") && token.is(b"{")
            || last.kind == Kind::Word && token.is(b"(");
        if !is_free {
            self.add(Kind::Space);
        }
    }

    fn recipe(&mut self, token: &mut Token) {
        if self.statement.first.is_none() {
            let before = &self.text[..token.start as usize];
            let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
            let is_recipe = self.text[start] == b'\t';
            self.nesting.go_to(usize::from(is_recipe), before.len(), &mut self.out);
            (self.statement.is_divided, self.depth) = (is_recipe, 0);
        }
        let divides = !self.statement.is_divided
            && self.depth == 0
            && token.is_any(keys!("=" ":=" "::=" "+=" "?=" "!=" ":" "::"));
        self.statement.is_divided |= divides;
        // Make keeps the spaces in a function's arguments, whatever stands beside them.
        let is_spaced = self.statement.last.is_some_and(|last| last.end < token.start);
        if !std::mem::replace(&mut self.after_divider, divides) && !divides && is_spaced {
            self.add(Kind::Space);
        }
        if token.is(b")") && self.depth == 0 {
            token.kind = Kind::Mark;
        }
        self.count_bracket(token);
    }
}

fn as_break(token: &mut Token) {
    (token.kind, token.key) = (Kind::Break, key(b"\n"));
}
