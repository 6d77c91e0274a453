//! Which lines start a function, for `-L :name`.

use bstr::{BString, ByteSlice};

use super::posix::{Refusal, Regex, Syntax};
use crate::git::repo::content::Attributes;
use crate::git::{Error, Repository};

/// A pattern, and whether a line that it matches is a heading. The first rule to match decides.
type Rule = (Regex, bool);

/// The rules of a file's diff driver.
pub(super) struct Headings {
    rules: Vec<Rule>,
    /// The rules are written for lower case, and the language ignores case.
    fold_case: bool,
}

impl Headings {
    pub(super) fn for_path(repository: &Repository, path: &[u8]) -> Result<Self, Error> {
        let driver = Attributes::new(repository)?.diff_driver(path)?;
        let driver = driver.unwrap_or_default().to_string();
        let configured = [("xfuncname", Syntax::Extended), ("funcname", Syntax::Basic)]
            .into_iter()
            .find_map(|(name, syntax)| {
                let key = format!("diff.{driver}.{name}");
                Some((repository.config().bytes(&key)?, syntax, key))
            });
        let fold_case =
            configured.is_none() && matches!(&*driver, "ada" | "css" | "fortran" | "fountain");
        let (patterns, syntax, key) =
            configured.unwrap_or_else(|| (built_in(&driver).into(), Syntax::Extended, driver));
        let rule = |line: &[u8]| match line.strip_prefix(b"!") {
            Some(pattern) => Ok((Regex::new(pattern, syntax)?, false)),
            None => Ok((Regex::new(line, syntax)?, true)),
        };
        match patterns.split_str("\n").map(rule).collect::<Result<Vec<Rule>, Refusal>>() {
            Ok(rules) if rules.last().is_some_and(|rule| rule.1) => Ok(Self { rules, fold_case }),
            _ => {
                let value = BString::from(patterns).to_string();
                Err(Error::InvalidConfig { key, value, expected: "regular expression" })
            }
        }
    }

    pub(super) fn is_heading(&self, line: &[u8]) -> Result<bool, Refusal> {
        let mut line = line.lines().next().unwrap_or_default().to_vec();
        if self.fold_case {
            line.make_ascii_lowercase();
        }
        for (pattern, verdict) in &self.rules {
            if pattern.find(&line)?.is_some() {
                return Ok(*verdict);
            }
        }
        Ok(false)
    }
}

/// Rules that accept the same lines as git's driver of this name, one to a line.
fn built_in(driver: &str) -> String {
    let rules: &[&str] = match driver {
        "ada" => &[
            r"!(^|\s)(renames|is\s+(new|separate))(\s|$)|^\s*with\s",
            r"^\s*(function|package|procedure|protected|task)\s",
        ],
        "bash" => &[r"^\s*(NAME\s*\(\s*\)|function\s+NAME(\s|\(\s*\)))"],
        "bibtex" => &["@[A-Za-z]"],
        "cpp" => &[r"!^\s*NAME:\s*(//|/\*|$)", r"^(::\s*)?NAME"],
        "csharp" => &[
            r"!(^|\s)(case|catch|default|do|else|fixed|for|foreach|if|lock|new)(\s|\(|$)",
            r"!(^|\s)(return|switch|throw|using|while)(\s|\(|$)",
            r"^\s*TYPE(\s+TYPE)+(\s*\([^;]*|[^(),:;=]*)$",
            r"^\s*(MODIFIER\s+)*(class|enum|interface|record|struct)\s|^\s*namespace\s",
        ],
        "css" => &[r"![:;]\s*$", "^[#.:@[]?[0-9_a-z]"],
        "dts" => &["![;=]", r"^\s*(&?NAME|/\s*\{)"],
        "elixir" => &[r"^\s*(def|defimpl|defmacro|defmodule|defp|defprotocol|test)\s"],
        "fortran" => &[
            r"!^([*c]|\s*!|\s*module\s+procedure\s)",
            r"^\s*(end\s+)?(block\s+data|module|program)\s+[a-z]",
            r#"^\s*([^!"'[:blank:]]+\s+)*(function|subroutine)\s+[a-z]"#,
        ],
        "fountain" => &[r"^(\.[^.]|(est|ext|i/e|int|int\.?/ext)[ .])"],
        "golang" => &[r"^\s*(func|type\s.*(interface|struct))"],
        "html" => &[r"^\s*<[hH][1-6](>|\s.*>)"],
        "ini" => &[r"^\s*\[[^]].*]"],
        "java" => &[
            r"!^\s*(catch|do|for|if|instanceof|new|return|switch|throw|while)",
            r"^\s*([-a-z]+\s+)*(class|enum|interface|record)\s",
            r"^\s*([&<>A-Z_a-z][]&,.0-9<>?A-Z_a-z[]*\s+)+NAME\s*\([^;]*$",
        ],
        "kotlin" => &[r"^\s*([a-z]+\s+)*(class|fun|interface)\s"],
        "markdown" => &[r"^ ? ? ?#{1,6}\s"],
        "matlab" => &[r"^(\s*classdef|\s*function|%%|%%%|##)\s"],
        "objc" => &[
            r"!^\s*(do|else|for|if|return|switch|while)",
            r"^\s*[+-]\s*\(\s*NAME(\w|\s|\*)*\)\s*NAME",
            r"^\s*NAME(\s+NAME)+\s*\([^;]*$",
            r"^@(implementation|interface|protocol)\s",
        ],
        "pascal" => &[
            r"^(class\s+)?(function|procedure)|^(con|de)structor",
            r"^(finalization|implementation|initialization|interface)|=\s*(class|record)",
        ],
        "perl" => &[
            "^(package|=head[0-9]) ",
            r"^sub (\w|[':])+\s*(\([^)]*\)\s*)?(:[^#;]*|\{\s*)?(#|$)",
            r"^(AUTOLOAD|BEGIN|CHECK|DESTROY|END|INIT|UNITCHECK)\s*\{?\s*(#|$)",
        ],
        "php" => &[
            r"^\s*((abstract|final|private|protected|public|static)\s+)*function",
            r"^\s*(class|enum|interface|trait|(abstract|final)\s+class)",
        ],
        "python" => &[r"^\s*(async\s+def|class|def)\s"],
        "r" => &[r"^\s*[A-z](\w|\.)*\s*(=|<-)\s*function"],
        "ruby" => &[r"^\s*(class|def|module)\s"],
        "rust" => &[concat!(
            r#"^\s*(pub\s+|pub\([^)\]+\)\s+)?((async|const|extern\s+"[^"]+"|unsafe)\s+)?"#,
            r"(enum|fn|impl|macro_rules!|mod|struct|trait|union)(\s|<)[^;]*$",
        )],
        "scheme" => &[
            r"^\(|^ {1,2}\([dD][eE][fF]",
            r"^\s*\(def(alias|class|ine|method|proto|record|rules|struct|syntax)?(\s|[*/-])",
            r"^\s*\((class|library|module|struct)(\s|[*+])",
        ],
        "swift" => &[concat!(
            r"^\s*(@NAME(\([^()]*\))?\s+)*([a-z]+\s+)*",
            r"(actor|class|deinit|enum|extension|func|init|protocol|struct|subscript)(\s|[!(<?])",
        )],
        "tex" => &[r"^\\(chapter|part|(sub)*section)\*?\{"],
        _ => &["^[$A-Z_a-z]"],
    };
    rules
        .join("\n")
        .replace(r"\s", "[ \t]")
        .replace("NAME", "[A-Z_a-z][0-9A-Z_a-z]*")
        .replace("TYPE", "([].@_[:alnum:][](<[],<>@_[:alnum:][:blank:][]+>)?)+")
        .replace(
            "MODIFIER",
            "(abstract|internal|new|partial|private|protected|public|sealed|static|unsafe)",
        )
}
