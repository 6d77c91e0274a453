//! Telling what a line defines, by the shapes that most languages share.

use bstr::ByteSlice;

use super::items::name_of;
use super::overlap::indentation;
use super::words::{is_word, split};

/// The words that start a definition, which the next word names.
const KEYWORDS: &str = "def class fn func function sub struct enum union trait interface type mod \
    namespace macro_rules";

/// The words that start a statement, although it may look like a declaration.
const STATEMENTS: &str = "if elif else for while do switch case default return goto try catch \
    except finally with match break continue yield await throw raise assert delete del print echo \
    import from use using local";

/// The name that `line` starts to define.
pub(super) fn defined_name(line: &[u8]) -> Option<&[u8]> {
    let text = line.trim_ascii();
    let text = text.strip_prefix(b"export ").unwrap_or(text);
    let tokens: Vec<&[u8]> =
        split(text).iter().map(|it| &text[it.start as usize..it.end as usize]).collect();
    let first = match tokens[..] {
        [b"#", b"define", name, ..] => return Some(name),
        // A term of AsciiDoc.
        _ if text.ends_with(b"::") && !text.contains(&b' ') => return Some(text),
        [first, ..] if (is_word(first) || first == b"\"") && !is(STATEMENTS, first) => first,
        _ => return None,
    };
    // The words before the parameters, the value or the body.
    let end = tokens.iter().position(|it| b"(=:{;[,\"'".contains(&it[0])).unwrap_or(tokens.len());
    let head: Vec<&[u8]> = tokens[..end].iter().copied().filter(|it| is_word(it)).collect();
    let next = tokens.get(end).map(|token| token[0]);
    let keyword = head.iter().position(|word| is(KEYWORDS, word));
    // `int a;` and `struct a *b(`, but not `fn a<T>(` or `class A extends B {`.
    let is_typed = head.len() >= 2
        && matches!(next, Some(b'(' | b'=' | b';' | b'[' | b','))
        && keyword.is_none_or(|at| is("struct enum union", head[at]));
    let is_test = first.starts_with(b"test") || first == b"it" || first == b"describe";
    match keyword {
        // A test that a string names, or a method with a receiver: `it("works", `, `func (a A) B(`.
        None if is_test && text.iter().any(|byte| b"\"'".contains(byte)) && next != Some(b'=') => {
            Some(text)
        }
        Some(_) if head.len() == 1 && next == Some(b'(') => Some(text),
        // `impl A for B {`, and a method or a shell function with no keyword: `a(b) {`.
        _ if first == b"impl" => Some(text),
        None if head.len() == 1
            && next == Some(b'(')
            && text.ends_with(b") {")
            && !text.contains_str("function") =>
        {
            Some(first)
        }
        // In a function, a declaration with a value is a step like any other.
        _ if is_typed => head
            .last()
            .copied()
            .filter(|_| !is("let var const", first) || indentation(line).is_empty()),
        Some(at) if at + 1 < head.len() => {
            (next.is_some() || is("def class", first)).then_some(head[at + 1])
        }
        // A key, or a constant at the top level.
        _ => name_of(text).filter(|name| {
            let is_key = text[name.len()..].trim_ascii_start().starts_with(b":");
            !name.contains(&b'(') && head.len() <= 1 && (is_key || indentation(line).is_empty())
        }),
    }
}

/// Whether `line`, which has a [`defined_name`], declares it in the manner of C: `int a;`.
pub(super) fn is_declaration(line: &[u8]) -> bool {
    let text = line.trim_ascii();
    let first = text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let is_definition =
        is("pub export const let var type mod", first) || first.starts_with(b"pub(");
    text.ends_with(b";") && !is_definition && !first.ends_with(b":")
}

fn is(list: &str, token: &[u8]) -> bool {
    list.split(' ').any(|word| word.as_bytes() == token)
}
