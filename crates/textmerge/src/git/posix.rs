//! POSIX regular expressions with GNU's extensions, translated for the `regex` crate.
//!
//! Only whether and where a match starts is ever asked, so POSIX's rule of the longest match does
//! not come into it.

use std::borrow::Cow;

/// Which of POSIX's two syntaxes a pattern is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// As in `-L`, which searches lines: `^` and `$` match at each, and `.` stays within one.
    Basic,
    /// As in `:/text`, to which a line end is a character like any other.
    Extended,
}

/// Why a pattern was refused, in the C library's words.
pub(super) type Refusal = &'static str;

const TOO_BIG: Refusal = "Regular expression too big";
const OPEN_SET: Refusal = "Unmatched [, [^, [:, [., or [=";

/// How often a search may backtrack. It is a few seconds' work, and allows for a pattern like
/// `\(.\).*\1` on some megabytes of source.
const MAX_BACKTRACKS: usize = 100_000_000;

/// A compiled pattern.
pub(super) enum Pattern {
    Regular(regex::Regex),
    WithBackReferences(fancy_regex::Regex),
}

impl Pattern {
    pub(super) fn new(pattern: &[u8], syntax: Syntax) -> Result<Self, Refusal> {
        let pattern = decode(pattern);
        let mut translator = Translator { rest: &pattern, syntax, refers_back: false };
        let translated = translator.translate()?;
        let compiled = if translator.refers_back {
            let mut builder = fancy_regex::RegexBuilder::new(&translated);
            builder.backtrack_limit(MAX_BACKTRACKS).build().ok().map(Self::WithBackReferences)
        } else {
            regex::Regex::new(&translated).ok().map(Self::Regular)
        };
        compiled.ok_or(TOO_BIG)
    }

    /// The offset at which the first match starts, in text from [`decode`].
    pub(super) fn find(&self, text: &str) -> Result<Option<usize>, Refusal> {
        Ok(match self {
            Self::Regular(regex) => regex.find(text).map(|found| found.start()),
            Self::WithBackReferences(regex) => {
                regex.find(text).map_err(|_| "Memory exhausted")?.map(|found| found.start())
            }
        })
    }
}

/// `bytes` as UTF-8, where every other byte becomes a private-use character of its own. So `.`
/// matches it, and so does the same byte in a pattern.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let stray = |&byte: &u8| char::from_u32(0x10_ff00 + u32::from(byte));
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let chunks = bytes.utf8_chunks();
        chunks.flat_map(|c| c.valid().chars().chain(c.invalid().iter().filter_map(stray))).collect()
    })
}

struct Translator<'a> {
    rest: &'a str,
    syntax: Syntax,
    refers_back: bool,
}

impl Translator<'_> {
    fn translate(&mut self) -> Result<String, Refusal> {
        let extended = self.syntax == Syntax::Extended;
        let mut out = String::from(if extended { "(?s)" } else { "(?m)" });
        // The number of each open group, and where it starts in `out`.
        let (mut open, mut groups) = (Vec::new(), 0);
        // Where in `out` the piece starts that a `*` would repeat.
        let mut piece = None;
        while let Some((c, is_special)) = self.next_token()? {
            let start = out.len();
            let starts_branch = out.ends_with(['(', '|']) || out == "(?m)";
            let ends_branch =
                self.rest.is_empty() || [r"\|", r"\)"].iter().any(|end| self.rest.starts_with(end));
            match (c, piece.replace(start)) {
                _ if !is_special => out += &literal(c),
                ('*' | '+' | '?' | '{', Some(repeated)) => {
                    // The group keeps a second operator from being read as "lazy".
                    out.insert_str(repeated, "(?:");
                    out.push(')');
                    out += &if c == '{' { self.bounds()? } else { c.into() };
                    piece = Some(repeated);
                }
                ('*' | '+' | '?', None) if !extended => out += &literal(c),
                ('*' | '+' | '?' | '{', None) => {
                    return Err("Invalid preceding regular expression");
                }
                ('(', _) => {
                    groups += 1;
                    open.push((groups, start));
                    (out, piece) = (out + "(", None);
                }
                (')', _) if !open.is_empty() => (out, piece) = (out + ")", open.pop().unzip().1),
                (')', _) if !extended => return Err("Unmatched ) or \\)"),
                ('|', _) => (out, piece) = (out + "|", None),
                ('^', _) if extended || starts_branch => (out, piece) = (out + "^", None),
                ('$', _) if extended || ends_branch => (out, piece) = (out + "$", None),
                ('b' | 'B' | '<' | '>', _) => (out, piece) = (format!(r"{out}\{c}"), None),
                ('`', _) => (out, piece) = (out + r"\A", None),
                ('\'', _) => (out, piece) = (out + r"\z", None),
                ('w' | 'W' | 's' | 'S', _) => out.extend(['\\', c]),
                ('.', _) => out.push('.'),
                ('[', _) => out += &self.set()?,
                ('1'..='9', _) => {
                    let group = c as usize - '0' as usize;
                    if group > groups || open.iter().any(|&(number, _)| number == group) {
                        return Err("Invalid back reference");
                    }
                    self.refers_back = true;
                    out += &format!(r"(?:\{group})");
                }
                _ => out += &literal(c),
            }
        }
        if open.is_empty() { Ok(out) } else { Err("Unmatched ( or \\(") }
    }

    /// The next character, less its backslash, and whether it is spelled as an operator.
    fn next_token(&mut self) -> Result<Option<(char, bool)>, Refusal> {
        let is_escaped = self.eat("\\");
        let Some(c) = self.next_char() else {
            return if is_escaped { Err("Trailing backslash") } else { Ok(None) };
        };
        let needs_backslash = match c {
            '.' | '*' | '[' | '^' | '$' => false,
            '(' | ')' | '|' | '+' | '?' | '{' => self.syntax == Syntax::Basic,
            _ => true,
        };
        Ok(Some((c, is_escaped == needs_backslash)))
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// What follows a `{`.
    fn bounds(&mut self) -> Result<String, Refusal> {
        const INVALID: Refusal = "Invalid content of \\{\\}";
        let close = if self.syntax == Syntax::Basic { r"\}" } else { "}" };
        let (bounds, rest) = self.rest.split_once(close).ok_or("Unmatched \\{")?;
        self.rest = rest;
        let count = |digits: &str| match digits {
            "" => Ok(None),
            _ if !digits.bytes().all(|byte| byte.is_ascii_digit()) => Err(INVALID),
            _ => digits.parse::<i16>().map(Some).map_err(|_| TOO_BIG),
        };
        let (least, most) = bounds.split_once(',').unwrap_or((bounds, bounds));
        match (count(least)?.unwrap_or(0), count(most)?) {
            (least, None) if !bounds.is_empty() => Ok(format!("{{{least},}}")),
            (least, Some(most)) if least <= most => Ok(format!("{{{least},{most}}}")),
            _ => Err(INVALID),
        }
    }

    /// What follows a `[`.
    fn set(&mut self) -> Result<String, Refusal> {
        let mut out = String::from(match self.eat("^") {
            true if self.syntax == Syntax::Basic => r"[^\n",
            true => "[^",
            false => "[",
        });
        loop {
            if self.eat("[:") {
                let (name, rest) = self.rest.split_once(":]").ok_or(OPEN_SET)?;
                out += class(name).ok_or("Invalid character class name")?;
                self.rest = rest;
            } else {
                let low = self.member()?;
                let is_range = !self.rest.starts_with("-]") && self.eat("-");
                let high = if is_range { self.member()? } else { low };
                if high < low {
                    return Err("Invalid range end");
                }
                out += &format!("{}-{}", literal(low), literal(high));
            }
            if self.eat("]") {
                return Ok(out + "]");
            }
        }
    }

    /// A character of a set: itself, `[.c.]` or `[=c=]`.
    fn member(&mut self) -> Result<char, Refusal> {
        let brackets = [("[.", ".]"), ("[=", "=]")];
        let close = brackets.iter().find(|(open, _)| self.eat(open)).map_or("", |pair| pair.1);
        let c = self.next_char().ok_or(OPEN_SET)?;
        if self.eat(close) { Ok(c) } else { Err("Invalid collation character") }
    }
}

/// `c` by its number, which means the same inside a set and outside.
fn literal(c: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(c))
}

fn class(name: &str) -> Option<&'static str> {
    Some(match name {
        "alpha" => r"\p{L}\p{Nl}",
        "alnum" => r"\p{L}\p{Nl}\d",
        "upper" => r"\p{Lu}\p{Lt}",
        "lower" => r"\p{Ll}",
        "digit" => "0-9",
        "xdigit" => "0-9A-Fa-f",
        "blank" => r"\x20\t",
        "space" => r"[^\S\xa0]",
        "cntrl" => r"\p{Cc}",
        "print" => r"\P{Cc}",
        "graph" => r"[^\p{Cc}\s]",
        "punct" => r"\p{P}\p{S}",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::Syntax::{Basic, Extended};
    use super::{Pattern, Refusal, Syntax, TOO_BIG, decode};

    fn find(pattern: &str, syntax: Syntax, text: &str) -> Result<Option<usize>, Refusal> {
        Pattern::new(pattern.as_bytes(), syntax)?.find(text)
    }

    #[test]
    fn the_two_syntaxes_swap_operators_and_literals() {
        assert_eq!(find("a+|(b)", Basic, "aa b a+|(b)"), Ok(Some(5)));
        assert_eq!(find(r"c\+\|\(b\)", Basic, "aa b"), Ok(Some(3)));
        assert_eq!(find("c+|(b)", Extended, "aa b"), Ok(Some(3)));
        assert_eq!(find(r"a\+", Extended, "aa a+"), Ok(Some(3)));
        assert_eq!(find("xa+?y", Extended, "xy"), Ok(Some(0)));
    }

    #[test]
    fn both_engines_know_every_class() {
        let names = "alpha alnum upper lower digit xdigit blank space cntrl print graph punct";
        for (name, member) in names.split(' ').zip("é7Éß7f\t \x01 ~+".chars()) {
            for pattern in [format!("x[[:{name}:]]"), format!(r"\<\(x\)[[:{name}:]]\1")] {
                assert_eq!(find(&pattern, Basic, &format!("-x{member}x")), Ok(Some(1)), "{name}");
            }
        }
    }

    #[test]
    fn a_character_is_one_unit_and_so_is_a_stray_byte() {
        assert_eq!(find("^.$", Basic, "ab\né\n"), Ok(Some(3)));
        let pattern = Pattern::new(b"^.\xe9$", Basic).unwrap();
        assert_eq!(pattern.find(&decode(b"a\xe8\n\xe9\n")), Ok(None));
        assert_eq!(pattern.find(&decode(b"a\n\xe8\xe9\n")), Ok(Some(2)));
    }

    #[test]
    fn hostile_patterns_end() {
        assert_eq!(find("(a*)*(a|a)*b", Extended, &"a".repeat(2000)), Ok(None));
        let nested = "(".repeat(5000) + &")".repeat(5000);
        for pattern in [&nested, "((a{999}){999}){999}", "a{99999999999999999999}"] {
            assert_eq!(find(pattern, Extended, ""), Err(TOO_BIG));
        }
    }
}
