//! On generated edits, with real parsers as judges: what parsed on both sides parses when settled,
//! and no edit is lost or made twice.

use fastrand::Rng;
use serde_json::Value;
use textmerge::merge::Rules;

use super::merge;

struct Grammar {
    path: &'static str,
    base: &'static str,
    /// New lines, and new text within a line. `@` stands for a fresh name.
    lines: &'static [&'static str],
    snippets: &'static [&'static str],
    /// What may be put before some lines, and after them.
    wrappers: &'static [[&'static str; 2]],
    parses: fn(&str) -> bool,
}

const RUST: Grammar = Grammar {
    path: "a.rs",
    base: "use a;\nuse z;\nfn f(x: u8) -> u8 {\n    let s = \"one (two\";\n    if x > 1 {\n        \
           g(x, [1, 2]); // why\n    }\n    h(\n        x,\n        s\n    );\n    x\n}\n",
    lines: &[
        "use @;",
        "fn @() {}",
        "let @ = 1;",
        "@,",
        "@",
        "// @",
        "else { @() }",
        ".@()",
        "#[@]",
        "",
    ],
    snippets: &["@", ", @", "@, ", ".@()", " + @", "\"@\"", "// ", "\n", " ", ",", ";", "\\", "r"],
    wrappers: &[
        ["if @ {", "}"],
        ["/* @", "*/"],
        ["@(", ")"],
        ["mod @ {", "}"],
        ["let @ = r#\"", "\"#;"],
    ],
    parses: |text| syn::parse_file(text).is_ok(),
};

const JSON: Grammar = Grammar {
    path: "a.json",
    base: "{\n  \"a\": 1,\n  \"b\": [\n    \"c d\",\n    [2, 3]\n  ],\n  \"e\": {\n    \"f\": true\n  },\n  \"g\": []\n}\n",
    lines: &["\"@\": 1,", "\"@\": 1", ",\"@\": 1", "\"@\",", "\"@\"", ",\"@\"", ""],
    snippets: &["@", "\"@\"", ", \"@\"", "\"@\", ", "\"@\": 1, ", "\n", " ", ",", "\\"],
    wrappers: &[["\"@\": {", "},"], ["\"@\": {", "}"], ["[\"@\",", "]"]],
    parses: |text| serde_json::from_str::<Value>(text).is_ok(),
};

impl Grammar {
    /// `text` with one edit, whose new name is `name`. Most such edits do not parse.
    fn mutated(&self, rng: &mut Rng, text: &str, name: &str) -> String {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let at = rng.usize(0..lines.len());
        let end = lines.len().min(at + rng.usize(1..4));
        let margin = " ".repeat(lines[at].len() - lines[at].trim_start().len());
        let line = |text: &str| format!("{margin}{}", text.replace('@', name));
        match rng.u8(0..8) {
            0 | 1 => lines.insert(at, line(self.lines[rng.usize(0..self.lines.len())])),
            2 if end - at < lines.len() => _ = lines.drain(at..end),
            3 => {
                let [before, after] = self.wrappers[rng.usize(0..self.wrappers.len())];
                lines[at..end].iter_mut().for_each(|line| line.insert_str(0, "  "));
                lines.insert(end, line(after));
                lines.insert(at, line(before));
            }
            4 => lines[at..end].iter_mut().for_each(|line| *line = line.replace("  ", " ")),
            _ => {
                let start = rng.usize(0..=lines[at].len());
                let end = lines[at].len().min(start + rng.usize(0..2) * rng.usize(0..6));
                let snippet = rng.choice(self.snippets).filter(|_| rng.u8(0..4) > 0);
                lines[at].replace_range(start..end, &snippet.unwrap_or(&"").replace('@', name));
            }
        }
        lines.join("\n") + "\n"
    }

    /// `text` after up to three edits, and parsing still.
    fn edited(&self, rng: &mut Rng, text: &str, prefix: char) -> String {
        loop {
            let names = (0..rng.usize(1..4)).map(|nth| format!("m{prefix}{nth}"));
            let edited = names.fold(text.to_owned(), |text, name| self.mutated(rng, &text, &name));
            if (self.parses)(&edited) {
                return edited;
            }
        }
    }

    fn assert_stays_sound(&self, seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut settled = 0;
        for _ in 0..4 {
            let base = self.edited(&mut rng, self.base, 'B');
            let [ours, theirs] =
                ['O', 'T'].map(|side| [(); 30].map(|()| self.edited(&mut rng, &base, side)));
            for (ours, theirs) in
                ours.iter().flat_map(|ours| theirs.iter().map(move |it| (ours, it)))
            {
                let texts = [&base, ours, theirs].map(String::as_str);
                let (text, rules) = merge(self.path, texts, Rules::ALL).unwrap_or_default();
                if rules.is_empty() {
                    continue;
                }
                settled += 1;
                let story = format!("{rules:?}\n{}\n{text}", texts.join("\n"));
                assert!((self.parses)(&text), "{story}");
                for name in ["mO0", "mO1", "mO2", "mT0", "mT1", "mT2"] {
                    let written = ours.matches(name).count() + theirs.matches(name).count();
                    assert_eq!(text.matches(name).count(), written, "{name} by {story}");
                }
            }
        }
        assert!(settled > 300, "{settled}");
    }
}

#[test]
fn rust_stays_sound() {
    RUST.assert_stays_sound(1);
}

#[test]
fn json_stays_sound() {
    JSON.assert_stays_sound(2);
}

#[test]
fn any_edit_of_json_merges_with_a_formatter() {
    let mut rng = Rng::with_seed(3);
    let value = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    for _ in 0..300 {
        let edited = JSON.edited(&mut rng, JSON.base, 'T');
        let pretty = format!("{:#}\n", value(JSON.base));
        for formatted in [value(JSON.base).to_string(), pretty.replace("  ", "\t"), pretty] {
            let merged = merge(JSON.path, [JSON.base, &formatted, &edited], Rules::KEEPING);
            assert_eq!(value(&merged.expect(&edited).0), value(&edited));
        }
    }
}
