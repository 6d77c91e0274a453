//! Where names are declared, from the tokens of one line. In doubt a word is only used, which
//! leaves its line with the commit that changed it.

use std::ops::Range;

use blame_core::diff::Lines;
use blame_core::moves::Role;

use super::headings::function_at;
use crate::syntax::skim::{Skim, Skimmed};
use crate::syntax::{Kind, Language};

/// What stands before a function's name in its heading.
const FUNCTIONS: &str = "def fn func function fun sub";

/// What stands before a name that it declares, whatever comes next.
const DECLARING: &str = "let var val mut class trait interface module mod namespace define local";

/// The same, but in C also before any use of the name.
const TYPES: &str = "struct enum union type";

/// What stands before a name that is used.
const USING: &str = "return new await yield throw throws raise delete typeof sizeof instanceof not and or \
                     in is of if elif elsif else unless while until case when match switch assert \
                     import from use using include require extends implements impl for dyn as with \
                     except catch rescue goto go defer range do then echo print puts del ref out";

/// What can stand where a declared name does, and is none.
const RESERVED: &str = "int long short char float double void bool unsigned signed const static final \
                        true false null nil None True False self this super if for while switch catch";

/// The languages in which a name is declared by giving it a value.
const ASSIGNING: [&str; 5] = ["Python", "Ruby", "PHP", "Shell", "Makefile"];

/// The languages in which a declaration starts with a type.
const TYPE_FIRST: [&str; 3] = ["C and C++", "Java", "C#"];

/// What stands before a declared name in the others.
const MODIFIERS: &str = "pub public private protected const static readonly async get set";

/// The languages whose words are data, or names that some other program gives a meaning.
const DATA: [&str; 9] =
    ["CSS", "SCSS", "JSON", "JSON with Comments", "YAML", "TOML", "XML", "HTML", "SQL"];

/// A longer line is minified, and is not lexed.
const LONGEST_LINE: usize = 1000;

pub(super) fn is_any(word: &[u8], list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.as_bytes() == word)
}

pub(super) fn roles(
    language: &'static Language,
    text: &Lines,
    known: &mut Skimmed,
    words: &[Range<usize>],
) -> Vec<Role> {
    let mut skim = Skim::new(language, text.text(), known);
    let role = |word: &Range<usize>| {
        let number = text.line_at(word.start);
        let (start, line) = (text.offset(number), text.line(number));
        if language.is_prose() {
            Role::Mentioned
        } else if !language.is_known() || line.len() > LONGEST_LINE {
            Role::Used
        } else if skim.is_between_tokens(start) {
            let language = if start == 0 { language } else { language.past_start() };
            match role(language, line, word.start - start..word.end - start) {
                Role::Declared if is_imposed(text, number, word) => Role::Used,
                role => role,
            }
        } else if matches!(line.trim_ascii_start(), [b'*', ..]) {
            Role::Mentioned
        } else {
            Role::Quoted
        }
    };
    words.iter().map(role).collect()
}

/// Whether the method declared at `word` of the line `number` has its name from the language or from
/// a supertype. Under another name it would be called at other times.
fn is_imposed(text: &Lines, number: u32, word: &Range<usize>) -> bool {
    let name = &text.text()[word.clone()];
    let heading = &text.text()[text.offset(number)..word.start];
    let above = number.checked_sub(1).map_or(&b""[..], |above| text.line(above).trim_ascii());
    let mut words = heading.split(u8::is_ascii_whitespace).chain([above]);
    name.starts_with(b"__") && name.ends_with(b"__")
        || !heading.contains(&b'(') && words.any(|it| is_any(it, "override @override @Override"))
}

/// The role of the `word` of `line`, which is in a string.
fn quoted_role(line: &[u8], word: Range<usize>) -> Role {
    match (line[..word.start].last(), line.get(word.end)) {
        (Some(b'{'), _) => Role::Used,
        (Some(open @ (b'"' | b'\'')), Some(close)) if open == close => Role::Key,
        _ => Role::Quoted,
    }
}

/// The role of the `word` of `line`.
fn role(language: &'static Language, line: &[u8], word: Range<usize>) -> Role {
    let (mut tokens, at) = (language.tokens(line), word.start);
    let is_script = matches!(language.name(), "JavaScript" | "TypeScript");
    match tokens.iter().find(|token| token.range().contains(&at)).map(|token| token.kind) {
        Some(Kind::Comment) => return Role::Mentioned,
        _ if DATA.contains(&language.name()) => return Role::Quoted,
        Some(Kind::String) => return quoted_role(line, word),
        _ => {}
    }
    let is_code = |kind: Kind, text: &[u8]| kind != Kind::Comment && !text.trim_ascii().is_empty();
    tokens
        .retain(|token| is_code(token.kind, &line[token.range()]) && line[token.range()] != *b"$");
    let Some(own) = tokens.iter().position(|token| token.range().contains(&at)) else {
        return Role::Used;
    };
    let text = |place: usize| tokens.get(place).map_or(&b""[..], |token| &line[token.range()]);
    let is_word = |place: usize| tokens.get(place).is_some_and(|token| token.kind == Kind::Word);
    let is_spaced = |place: usize| {
        let pair = tokens.get(place.wrapping_sub(1)).zip(tokens.get(place));
        pair.is_some_and(|(before, token)| before.range().end < token.range().start)
    };
    let [one_back, two_back] = [1, 2].map(|back| own.wrapping_sub(back));
    let (before, name, after) = (text(one_back), text(own), text(own + 1));
    if is_any(name, RESERVED) || is_any(name, DECLARING) || is_any(name, FUNCTIONS) {
        return Role::Used;
    }

    let mut brackets = Vec::new();
    for (place, token) in tokens[..own].iter().enumerate() {
        match token.kind {
            Kind::Open => brackets.push(place),
            Kind::Close => _ = brackets.pop(),
            _ => {}
        }
    }
    let bracket = brackets.last().copied();
    let heading = (0..own).rfind(|&place| is_any(text(place), FUNCTIONS));
    let parameters = heading.and_then(|from| (from..own).find(|&place| text(place) == b"("));
    let is_parameter = is_any(before, "( , * **")
        && match language.name() {
            "Go" => heading.is_some() && is_any(before, "( ,") && !is_any(after, ", ) ."),
            _ if parameters.is_none() || parameters != bracket => false,
            "Rust" | "Kotlin" => after == b":",
            _ => is_any(after, ": , ) ="),
        };
    let ends_declarator = is_any(after, "= ( ; , ) [ : {");
    let has_types = !ASSIGNING.contains(&language.name());
    let is_typed = match before {
        _ if is_word(one_back) => !is_any(before, USING) && !is_any(before, TYPES),
        b"*" | b"**" | b"&" => {
            is_word(two_back)
                && !is_any(text(two_back), USING)
                && is_spaced(one_back) != is_spaced(own)
        }
        b">" | b">>" | b"]" => is_spaced(own) && !is_spaced(one_back),
        _ => false,
    };
    let is_visible = is_any(before, MODIFIERS) && text(two_back) != b"*";
    // `&mut Type` and `let Some(x)` declare neither word.
    let is_bound = match before {
        b"mut" => own == 1 || is_any(text(two_back), "let static for ref ( , |"),
        b"let" => !is_any(after, "( { :: ."),
        _ => is_any(before, DECLARING),
    };
    let is_declared = is_any(before, FUNCTIONS)
        || is_bound
        || is_any(before, TYPES) && (is_any(after, "{ ( < = : ; struct interface") || after.is_empty())
        || (TYPE_FIRST.contains(&language.name()) && is_typed || is_visible) && ends_declarator
        || after == b":="
        || before == b"for" && is_any(after, "in ,")
        || is_parameter
        // In Go, the name after a receiver.
        || text(0) == b"func" && before == b")" && after == b"(" && (0..own).filter(|&it| text(it) == b"(").count() == 1
        // A method of a class in JavaScript.
        || own == 0 && after == b"(" && is_script
            && line.trim_ascii_end().ends_with(b") {") && !(0..tokens.len()).any(|it| is_any(text(it), "function =>"));
    let is_target = own == 0
        || own == 1 && is_any(before, "@ export")
        || own == 2 && is_any(text(0), "self this");
    // One of several names that are given values together, as in `a, b = pair`.
    let list_end =
        (0..tokens.len()).find(|&it| if it % 2 == 0 { !is_word(it) } else { text(it) != b"," });
    let unpacks =
        |operator: &[u8]| list_end.is_some_and(|end| own < end && end > 1 && text(end) == operator);
    let starts_item = own == 0 || is_any(before, "( , {");
    let is_label = starts_item && after == b":"
        || !has_types && starts_item && after == b"=" && (bracket.is_some() || own == 0)
        // A field in Go, and a key that stands for its own value in JavaScript.
        || language.name() == "Go" && own == 0 && (is_word(1) || is_any(after, "* [") && is_spaced(1))
        || is_script && starts_item && is_spaced(own) && is_any(after, ", }")
            && bracket.is_some_and(|open| text(open) == b"{");
    let is_annotated = is_target
        && after == b":"
        && language.name() == "Python"
        && (own..tokens.len()).any(|it| text(it) == b"=");
    if is_declared || unpacks(b":=") {
        Role::Declared
    } else if !has_types
        && (is_target && after == b"=" || is_annotated || unpacks(b"="))
        && text(tokens.len() - 1) != b","
    {
        Role::Assigned
    } else if is_any(before, ". ?. ->") && !is_spaced(own) && !is_any(text(two_back), "self this") {
        Role::Member
    } else if is_label {
        Role::Label
    } else {
        Role::Used
    }
}

/// The function to which the name declared at `word` is local, if it is.
pub(super) fn scope(text: &Lines, word: Range<usize>) -> Option<Range<u32>> {
    let own = text.line_at(word.start);
    let before = &text.text()[text.offset(own)..word.start];
    let is_member =
        [&b"self."[..], b"this.", b"this->", b"@"].iter().any(|it| before.ends_with(it));
    let is_parameter = before.contains(&b'(') && text.text().get(word.end) != Some(&b'(');
    function_at(text, own).filter(|function| !is_member && (function.start < own || is_parameter))
}
