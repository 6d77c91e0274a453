//! Which lines start a function, for `-L :name`.

use bstr::{BString, ByteSlice};
use regex::bytes::{Regex, RegexBuilder};

use crate::git::posix::{Pattern, Refusal, Syntax, decode};
use crate::git::repo::content::{Attribute, Attributes, drivers};
use crate::git::{Error, Repository};

/// The rule that the gitattributes manual gives for a file with no driver.
const ANY_LANGUAGE: &str = "^[A-Za-z_$]";

/// The rules of a file's diff driver.
pub(super) enum Headings {
    /// Patterns, and whether a line that one matches is a heading. The first to match decides.
    Configured(Vec<(Pattern, bool)>),
    BuiltIn {
        heading: Regex,
        except: Option<Regex>,
    },
}

impl Headings {
    pub(super) fn for_path(repository: &Repository, path: &[u8]) -> Result<Self, Error> {
        let driver = match Attributes::new(repository)?.get(path, "diff")? {
            Attribute::Value(name) => name.to_string(),
            _ => String::new(),
        };
        for (name, syntax) in [("xfuncname", Syntax::Extended), ("funcname", Syntax::Basic)] {
            let key = format!("diff.{driver}.{name}");
            if let Some(patterns) = repository.config().bytes(&key) {
                return Self::configured(&patterns, syntax).ok_or_else(|| {
                    let value = BString::from(patterns).to_string();
                    Error::InvalidConfig { key, value, expected: "regular expression" }
                });
            }
        }
        let compile = |rule: &str| {
            let mut builder = RegexBuilder::new(rule);
            builder.unicode(false).ignore_whitespace(true).build().expect("tests compile each rule")
        };
        let (heading, except) = drivers::headings(&driver).unwrap_or((ANY_LANGUAGE, None));
        Ok(Self::BuiltIn { heading: compile(heading), except: except.map(compile) })
    }

    /// One pattern a line, where `!` marks one that rules lines out. The last must rule some in.
    fn configured(patterns: &[u8], syntax: Syntax) -> Option<Self> {
        let rule = |line: &[u8]| {
            let negated = line.strip_prefix(b"!");
            Some((Pattern::new(negated.unwrap_or(line), syntax).ok()?, negated.is_none()))
        };
        let rules: Vec<_> = patterns.split_str("\n").map(rule).collect::<Option<_>>()?;
        rules.last()?.1.then_some(Self::Configured(rules))
    }

    pub(super) fn is_heading(&self, line: &[u8]) -> Result<bool, Refusal> {
        let line = line.lines().next().unwrap_or_default();
        match self {
            Self::BuiltIn { heading, except } => {
                Ok(heading.is_match(line) && !except.iter().any(|rule| rule.is_match(line)))
            }
            Self::Configured(rules) => {
                for (pattern, verdict) in rules {
                    if pattern.find(&decode(line))?.is_some() {
                        return Ok(*verdict);
                    }
                }
                Ok(false)
            }
        }
    }
}
