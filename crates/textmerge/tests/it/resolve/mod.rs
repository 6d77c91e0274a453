//! The rules that settle conflicts, through the library.

mod clashes;
mod formatters;
mod guessing;
mod judge;
mod keeping;
mod notes;
mod parsers;
mod surplus;
mod words;

use textmerge::merge::{Merge, MergeOptions, RenderOptions, Rule, Rules};

/// The text of a clean merge, and the rules that it took.
fn merge(path: &str, texts: [&str; 3], rules: Rules) -> Option<(String, Vec<Rule>)> {
    let [base, ours, theirs] = texts.map(str::as_bytes);
    let options = MergeOptions::default().resolve(rules).path(path);
    let merged =
        Merge::new(base, ours, theirs, &options).unwrap().render(&RenderOptions::default());
    let rules = merged.resolutions.iter().map(|resolution| resolution.rule).collect();
    merged.conflicts.is_empty().then(|| (String::from_utf8(merged.text).unwrap(), rules))
}

/// Git conflicts, and `rule` gives `merged` with the sides either way round, and with CRLF too.
#[track_caller]
fn assert_settles(rule: Rule, path: &str, texts: [&str; 4]) {
    let rules = if Rules::KEEPING.contains(rule) { Rules::KEEPING } else { Rules::ALL };
    let with_crlf = texts.map(|text| text.replace('\n', "\r\n"));
    for [base, ours, theirs, merged] in [texts, with_crlf.each_ref().map(String::as_str)] {
        let without = if rules == Rules::ALL { Rules::KEEPING } else { Rules::NONE };
        assert_eq!(merge(path, [base, ours, theirs], without), None, "{ours}");
        let (text, used) = merge(path, [base, ours, theirs], rules).expect(ours);
        assert_eq!(text, merged);
        assert!(used.contains(&rule), "{used:?} for {ours}");
        let (swapped, _) = merge(path, [base, theirs, ours], rules).expect(ours);
        // Where nothing gives an order, ours comes first.
        assert!(
            swapped == merged || !Rules::KEEPING.contains(rule) && swapped.len() == merged.len()
        );
    }
}

/// No rule settles the conflict, with the sides either way round.
#[track_caller]
fn assert_kept(path: &str, [base, ours, theirs]: [&str; 3]) {
    for texts in [[base, ours, theirs], [base, theirs, ours]] {
        assert_eq!(merge(path, texts, Rules::ALL), None, "{texts:?}");
    }
}

#[test]
fn rules_are_read_as_they_are_written() {
    let some = Rules::from_iter([Rule::Words, Rule::Sorted]);
    for rules in [Rules::NONE, Rules::KEEPING, Rules::ALL, some] {
        assert_eq!(rules.to_string().parse(), Ok(rules));
    }
    assert_eq!("sorted, Words".parse(), Ok(some));
    let more = Rules::KEEPING.iter().chain([Rule::Versions]).collect();
    assert_eq!("default,versions".parse::<Rules>(), Ok(more));
    let error = "words,union".parse::<Rules>().unwrap_err().to_string();
    assert!(error.contains("\"union\"") && error.contains("neighbors"), "{error}");
}

#[test]
fn a_rule_runs_only_if_it_is_named() {
    let texts = ["version: 1.0.0\n", "version: 1.1.0\n", "version: 1.0.1\n"];
    for rule in Rules::ALL.iter() {
        let settled = merge("a.yml", texts, Rules::from_iter([rule]));
        assert_eq!(settled.is_some(), rule == Rule::Versions);
    }
}

#[test]
fn on_any_input_rules_change_only_a_merge_with_conflicts() {
    const PIECES: &str = "\n|\n|\n|\r\n|  |\t| | |a|b|if|def|1.2|v3|,|;|:|=|(|)|{|}|[|]|'|\"|\"\"\"|`|#|//|/*|*/|\\|- |* |é|月|\u{feff}";
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let base: Vec<&str> =
            (0..rng.usize(0..30)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let [ours, theirs] = [(); 2].map(|()| {
            let mut side = base.clone();
            for _ in 0..rng.usize(1..4) {
                let start = rng.usize(..=side.len());
                let end = side.len().min(start + rng.usize(..3));
                side.splice(start..end, rng.choice(&pieces).copied().filter(|_| rng.bool()));
            }
            side.concat()
        });
        let texts = [&base.concat()[..], &ours, &theirs];
        let path = ["", "a.py", "a.rs", "a.js", "a.md", "a.rst", "a.yml", "a.sh", "Makefile"]
            [rng.usize(..9)];
        let (plain, settled) = (merge(path, texts, Rules::NONE), merge(path, texts, Rules::ALL));
        assert!(plain.is_none() || plain == settled, "{texts:?}");
    }
}
