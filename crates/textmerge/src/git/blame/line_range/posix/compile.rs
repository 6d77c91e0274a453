//! From a pattern to a program.

use bstr::ByteSlice;

use super::{Anchor, Class, Refusal, Regex, Step, Syntax, Unit, is_word, unit_at};

const MAX_STEPS: usize = 100_000;
const MAX_NESTING: usize = 200;
const TOO_BIG: Refusal = "Regular expression too big";
const OPEN_SET: Refusal = "Unmatched [, [^, [:, [., or [=";

pub(super) fn compile(pattern: &[u8], syntax: Syntax) -> Result<Regex, Refusal> {
    let mut parser = Parser { rest: pattern, syntax, groups: 0, closed: Vec::new(), slots: 0 };
    let steps = parser.alternatives(0)?;
    if parser.rest.is_empty() {
        Ok(Regex { steps, slots: parser.slots })
    } else {
        Err("Unmatched ) or \\)")
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    syntax: Syntax,
    groups: usize,
    closed: Vec<usize>,
    slots: usize,
}

impl Parser<'_> {
    fn eat(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// The length of the operator, if it comes next. The basic syntax spells it with a backslash.
    fn sees(&self, operator: u8) -> Option<usize> {
        match (self.syntax, self.rest) {
            (Syntax::Basic, [b'\\', next, ..]) if *next == operator => Some(2),
            (Syntax::Extended, [next, ..]) if *next == operator => Some(1),
            _ => None,
        }
    }

    fn operator(&mut self, operator: u8) -> bool {
        self.sees(operator).map(|length| self.rest = &self.rest[length..]).is_some()
    }

    fn unit(&mut self) -> Option<Unit> {
        let (unit, length) = unit_at(self.rest, 0)?;
        self.rest = &self.rest[length..];
        Some(unit)
    }

    fn ends_branch(&self) -> bool {
        self.rest.is_empty() || self.sees(b'|').or(self.sees(b')')).is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Result<Vec<Step>, Refusal> {
        let mut steps = self.branch(depth)?;
        while self.operator(b'|') {
            let other = self.branch(depth)?;
            steps.insert(0, Step::Fork(steps.len() as isize + 2));
            steps.push(Step::Jump(other.len() as isize + 1));
            append(&mut steps, &other)?;
        }
        Ok(steps)
    }

    fn branch(&mut self, depth: usize) -> Result<Vec<Step>, Refusal> {
        let mut steps = Vec::new();
        while !self.ends_branch() {
            let mut piece = self.atom(steps.is_empty(), depth)?;
            // After an anchor, as at the start, a star stands for itself.
            while !matches!(piece[..], [Step::Anchor(_)])
                && let Some((least, most)) = self.repetition()?
            {
                piece = repeat(&piece, least, most)?;
            }
            append(&mut steps, &piece)?;
        }
        Ok(steps)
    }

    fn repetition(&mut self) -> Result<Option<(usize, Option<usize>)>, Refusal> {
        Ok(if self.eat(b"*") {
            Some((0, None))
        } else if self.operator(b'+') {
            Some((1, None))
        } else if self.operator(b'?') {
            Some((0, Some(1)))
        } else if self.operator(b'{') {
            let is_empty = self.sees(b'}').is_some();
            let least = self.count();
            let most = if self.eat(b",") { self.count() } else { least };
            if is_empty || !self.operator(b'}') || most.is_some_and(|most| Some(most) < least) {
                return Err("Invalid content of \\{\\}");
            }
            Some((least.unwrap_or(0), most))
        } else {
            None
        })
    }

    fn count(&mut self) -> Option<usize> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.rest.split_off(..length).filter(|digits| !digits.is_empty())?;
        Some(digits.to_str_lossy().parse().unwrap_or(usize::MAX))
    }

    fn atom(&mut self, first: bool, depth: usize) -> Result<Vec<Step>, Refusal> {
        if self.operator(b'(') {
            return self.group(depth + 1);
        }
        let extended = self.syntax == Syntax::Extended;
        let repeats = extended && matches!(self.rest, [b'*' | b'+' | b'?', ..]);
        if repeats || self.sees(b'{').is_some() {
            return Err("Invalid preceding regular expression");
        }
        let unit = self.unit().unwrap_or_default();
        Ok(vec![match char::from_u32(unit) {
            Some('^') if first || extended => Step::Anchor(Anchor::LineStart),
            Some('$') if extended || self.ends_branch() => Step::Anchor(Anchor::LineEnd),
            Some('.') => Step::Class(Class { negated: true, ..Class::default() }),
            Some('[') => Step::Class(self.set()?),
            Some('\\') => self.escape()?,
            _ => Step::Unit(unit),
        }])
    }

    fn group(&mut self, depth: usize) -> Result<Vec<Step>, Refusal> {
        if depth > MAX_NESTING {
            return Err(TOO_BIG);
        }
        let group = self.groups;
        self.groups += 1;
        let inner = self.alternatives(depth)?;
        if !self.operator(b')') {
            return Err("Unmatched ( or \\(");
        }
        self.closed.push(group);
        Ok([&[Step::Save(2 * group)], &inner[..], &[Step::Save(2 * group + 1)]].concat())
    }

    fn escape(&mut self) -> Result<Step, Refusal> {
        let class = |property: fn(char) -> bool| {
            Step::Class(Class { properties: vec![property], ..Class::default() })
        };
        let unit = self.unit().ok_or("Trailing backslash")?;
        Ok(match char::from_u32(unit) {
            Some('w') => class(is_word),
            Some('W') => class(|c| !is_word(c)),
            Some('s') => class(is_space),
            Some('S') => class(|c| !is_space(c)),
            Some('b') => Step::Anchor(Anchor::WordEdge),
            Some('B') => Step::Anchor(Anchor::NotWordEdge),
            Some('<') => Step::Anchor(Anchor::WordStart),
            Some('>') => Step::Anchor(Anchor::WordEnd),
            Some('`') => Step::Anchor(Anchor::TextStart),
            Some('\'') => Step::Anchor(Anchor::TextEnd),
            Some(digit @ '1'..='9') => {
                let group = digit as usize - '1' as usize;
                if !self.closed.contains(&group) {
                    return Err("Invalid back reference");
                }
                self.slots = self.slots.max(2 * group + 2);
                Step::Again(group)
            }
            _ => Step::Unit(unit),
        })
    }

    /// What follows a `[`.
    fn set(&mut self) -> Result<Class, Refusal> {
        let mut class = Class { negated: self.eat(b"^"), ..Class::default() };
        loop {
            if self.eat(b"[:") {
                let (name, rest) = self.rest.split_once_str(":]").ok_or(OPEN_SET)?;
                class.properties.push(property(name).ok_or("Invalid character class name")?);
                self.rest = rest;
            } else {
                let low = self.member()?;
                let is_range = !self.rest.starts_with(b"-]") && self.eat(b"-");
                let high = if is_range { self.member()? } else { low };
                if high < low {
                    return Err("Invalid range end");
                }
                class.ranges.push((low, high));
            }
            if self.eat(b"]") {
                return Ok(class);
            }
        }
    }

    /// A character of a set: itself, `[.c.]` or `[=c=]`.
    fn member(&mut self) -> Result<Unit, Refusal> {
        let close: &[u8] = match () {
            () if self.eat(b"[.") => b".]",
            () if self.eat(b"[=") => b"=]",
            () => b"",
        };
        let unit = self.unit().ok_or(OPEN_SET)?;
        if self.eat(close) { Ok(unit) } else { Err("Invalid collation character") }
    }
}

fn append(steps: &mut Vec<Step>, more: &[Step]) -> Result<(), Refusal> {
    steps.extend_from_slice(more);
    if steps.len() > MAX_STEPS { Err(TOO_BIG) } else { Ok(()) }
}

fn repeat(piece: &[Step], least: usize, most: Option<usize>) -> Result<Vec<Step>, Refusal> {
    if most.unwrap_or(least) > MAX_STEPS {
        return Err(TOO_BIG);
    }
    let length = piece.len() as isize;
    let mut steps = Vec::new();
    for _ in 0..least {
        append(&mut steps, piece)?;
    }
    for _ in least..most.unwrap_or(least + 1) {
        steps.push(Step::Fork(length + if most.is_none() { 2 } else { 1 }));
        append(&mut steps, piece)?;
    }
    steps.extend(most.is_none().then_some(Step::Jump(-length - 1)));
    Ok(steps)
}

fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\u{a0}'
}

fn property(name: &[u8]) -> Option<fn(char) -> bool> {
    Some(match name {
        b"alpha" => char::is_alphabetic,
        b"alnum" => char::is_alphanumeric,
        b"upper" => char::is_uppercase,
        b"lower" => char::is_lowercase,
        b"cntrl" => char::is_control,
        b"space" => is_space,
        b"digit" => |c| c.is_ascii_digit(),
        b"xdigit" => |c| c.is_ascii_hexdigit(),
        b"blank" => |c| matches!(c, ' ' | '\t'),
        b"print" => |c| !c.is_control(),
        b"graph" => |c| !c.is_control() && !is_space(c),
        b"punct" => |c| !c.is_control() && !is_space(c) && !c.is_alphanumeric(),
        _ => return None,
    })
}
