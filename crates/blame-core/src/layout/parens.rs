//! Tells parentheses that only wrap an expression from those that call, group or set precedence.

use super::optional::{Code, Group};
use super::token::{Kind, Token, keys};

/// How tightly an operator holds its operands, in the order that most languages agree on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    /// Assignments, conditionals, and whatever languages disagree on.
    Loose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    /// No operator: a name, a literal, or a chain of calls and fields.
    #[default]
    Atom,
}

/// The binding of the token at `at`, taken as an operator.
pub(super) fn binding(code: &Code, at: usize) -> Binding {
    let token = &code[at];
    let is = |keys| token.is_any(keys);
    match token.kind {
        Kind::Word if is(keys!("or")) => Binding::Or,
        Kind::Word if is(keys!("and")) => Binding::And,
        // Two words in a row, as in `await x` or `x as T`: one is an operator.
        Kind::Word if token.is(b"not") || code.before(at).is_some_and(ends_operand) => {
            Binding::Loose
        }
        Kind::Operator if is(keys!("." "::" "$")) => Binding::Atom,
        Kind::Operator if is(keys!("||")) => Binding::Or,
        Kind::Operator if is(keys!("&&")) => Binding::And,
        Kind::Operator if is(keys!("==" "!=" "===" "!==" "<=" ">=")) => Binding::Comparison,
        Kind::Operator if is(keys!("+" "-")) => Binding::Sum,
        Kind::Operator if is(keys!("*" "/" "%")) => Binding::Product,
        Kind::Operator => Binding::Loose,
        _ => Binding::Atom,
    }
}

fn is_operator_word(token: &Token) -> bool {
    token.is_any(keys!("and" "or" "not" "is" "await" "typeof" "new" "void"))
}

/// Words after which a whole expression starts.
fn is_keyword(token: &Token) -> bool {
    token.is_any(keys!(
        "return" "yield" "throw" "raise" "assert" "if" "elif" "else" "while" "for" "in" "of"
        "with" "import" "del" "except" "case" "default" "async"
    ))
}

fn ends_operand(token: &Token) -> bool {
    match token.kind {
        Kind::Word => !token.is_any(keys!("and" "or")),
        kind => matches!(kind, Kind::Close | Kind::Quote),
    }
}

/// Whether the parenthesis at `open` starts a list of arguments.
pub(super) fn is_call(code: &Code, open: usize) -> bool {
    code.before(open).is_some_and(|before| match before.kind {
        _ if before.line != code[open].line => false,
        Kind::Word => !is_keyword(before) && !is_operator_word(before),
        Kind::Close => true,
        _ => before.is_any(keys!(">" "!" "." "?")) && code[open].space == 0,
    })
}

/// Whether nothing to the left of `open` competes for what follows it.
pub(super) fn starts_expression(code: &Code, open: usize) -> bool {
    code.before(open).is_none_or(|before| match before.kind {
        Kind::Open | Kind::Separator => true,
        Kind::Operator => before.is_any(keys!("=" ":" "=>" "->" "?")),
        _ => is_keyword(before) || !is_operator_word(before) && before.line != code[open].line,
    })
}

/// Whether nothing to the right of `close` competes for what precedes it.
pub(super) fn ends_expression(code: &Code, close: usize) -> bool {
    code.get(close + 1).is_none_or(|after| match after.kind {
        Kind::Close | Kind::Separator => true,
        Kind::Operator => {
            after.is_any(keys!("=" ":" "=>")) || after.is(b"@") && code.ends_line(close)
        }
        Kind::Word if after.is_any(keys!("and" "or" "is" "not")) => false,
        Kind::Word => after.is(b"for") || code.ends_line(close),
        _ => after.is(b"{") || code.ends_line(close),
    })
}

pub(super) fn are_redundant(code: &Code, group: &Group, open: usize, close: usize) -> bool {
    if is_call(code, open) {
        return false;
    }
    let (starts, ends) = (starts_expression(code, open), ends_expression(code, close));
    let trailing_comma = code[close - 1].is(b",");
    if group.commas > u32::from(trailing_comma) {
        return is_whole_statement(code, open, close);
    }
    let is_markup = code[open + 1].is(b"<") && code[close - 1].is(b">");
    if starts && ends || is_markup || group.loosest == Binding::Atom {
        return true;
    }
    // Beside an operator, only a wrapped operand that would hold together anyway.
    let beside = |free: bool, at: usize| {
        let operator = code.get(at).filter(|t| t.kind == Kind::Operator || is_operator_word(t));
        let outer = operator.map(|_| binding(code, at));
        free || outer.is_some_and(|outer| outer != Binding::Loose && outer < group.loosest)
    };
    code[open].line != code[close].line
        && beside(starts, open.wrapping_sub(1))
        && beside(ends, close + 1)
}

/// A list needs no parentheses as one side of an assignment or after a keyword: `a, b = b, a`.
fn is_whole_statement(code: &Code, open: usize, close: usize) -> bool {
    let starts = code.before(open).is_none_or(|before| match before.kind {
        Kind::Open | Kind::Separator => false,
        Kind::Operator => before.is(b"=") || before.is(b":") && before.line != code[open].line,
        _ => starts_expression(code, open),
    });
    let ends = code.get(close + 1).is_none_or(|after| match after.kind {
        Kind::Close => false,
        Kind::Separator => after.is(b";"),
        _ => after.is(b"in") || !after.is(b"=>") && ends_expression(code, close),
    });
    starts && ends
}
