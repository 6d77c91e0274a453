//! No merge of prose doubles a line, or brings back one that a side deleted.

use fastrand::Rng;
use textmerge::document::History;
use textmerge::merge::{MergeOptions, Rules};

use super::{assert_kept, merge};

/// The clean merge of two replicas of a note.
fn sync([base, ours, theirs]: [&str; 3]) -> Option<String> {
    let mut note = History::new();
    note.add(0, [], base).unwrap();
    note.add(1, [0], ours).unwrap();
    note.add(2, [0], theirs).unwrap();
    let options = MergeOptions::default().resolve(Rules::ALL).path("note.md");
    let merged = note.merge(&1, &2, &options, &Default::default()).unwrap();
    merged.conflicts.is_empty().then_some(merged.text)
}

#[test]
fn a_line_that_one_side_took_into_another_block_is_not_new() {
    for texts in [
        ["- tea\n\nCall the bank today.\n", "- tea\n", "- tea\nCall the bank today.\n"],
        ["> tea\n\nCall the bank today.\n", "> tea\n", "> tea\nCall the bank today.\n"],
        [
            "## Plan\n3. buy tea\nCall Bo",
            "## Plan\n3. buy tea\n\nCall Bo",
            "Call Bo\n## Plan\n3. buy tea",
        ],
    ] {
        assert_kept("note.md", texts);
        assert_eq!(merge("note.md", texts, Rules::KEEPING), None);
    }
}

#[test]
fn a_line_under_long_items_is_never_doubled() {
    let item =
        |name| format!("- {name} is sold at the shop on the corner, if that is still open\n");
    for line in ["$$", "Call Bo", "call Bo"] {
        let texts = [String::new(), item("Jam"), item("Rice")].map(|new| item("Tea") + &new + line);
        let merged = merge("note.md", texts.each_ref().map(String::as_str), Rules::ALL);
        assert!(merged.is_none_or(|(text, _)| text.matches(line).count() == 1), "{line}");
    }
}

#[test]
fn an_edit_of_what_the_other_side_deleted_is_not_new() {
    for texts in [
        ["Intro\n\n## Lisbon\n\n## Porto\n", "Intro\n\n## Porto #trip\n\n## Lisbon\n", "Intro\n"],
        [
            "> Call the bank\n> Feed the cat\n> Water plants\n",
            "> Feed the cat\n> Water plants\n",
            "> Call the bank #soon\n- [ ] buy tea\n> Feed the cat\n> Water plants\n",
        ],
    ] {
        assert_kept("note.md", texts);
        assert_eq!(merge("note.md", texts, Rules::KEEPING), None);
    }
}

#[test]
fn replicas_do_not_revive_an_item_under_another_number() {
    let texts = [
        "1. tea\n2. jam\n3. rice\n4. eggs\n",
        "1. tea\n2. jam\n3. rice\n",
        "1. eggs\n2. tea\n3. rice\n",
    ];
    assert_eq!(sync(texts).as_deref(), Some("1. tea\n2. rice\n"));
}

#[test]
fn replicas_do_not_double_a_key() {
    let head = |top: &str, bottom: &str| format!("---\n{top}a: 1\nb: 2\nc: 3\n{bottom}---\n");
    let both = |ours, theirs| sync([&head("", ""), &head(ours, ""), &head("", theirs)]);
    assert_eq!(both("tags: [x]\n", "tags: [y]\n"), Some(head("tags: [x, y]\n", "")));
    assert_eq!(both("due: May\n", "due: May\n"), Some(head("due: May\n", "")));
    assert_eq!(both("due: May\n", "due: June\n"), None);
}

#[test]
fn replicas_conflict_over_a_line_that_both_moved_unless_one_word_is_all_it_shares() {
    let moved =
        ["Call Bo\n# A\n# B\n# C\n", "# A\nCall Bo\n# B\n# C\n", "# A\n# B\n# C\nCall Bo\n"];
    assert_eq!(sync(moved), None);
    let texts = ["- buy jam\n- a\n- b\n", "- a\n- b\n", "- a\n- b\n- buy tea\n"];
    assert_eq!(sync(texts).as_deref(), Some(texts[2]));
}

#[test]
fn where_each_word_is_unique_a_merge_has_just_those_that_no_side_deleted() {
    const FORMS: [&str; 9] =
        ["- @ @", "- [ ] @", "  - @ @", "2. @ @", "## @", "", "@ @ @.", "> @ @", "| @ | @ |"];
    let words = |text: &str| {
        let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| it.starts_with('q'));
        let mut words: Vec<String> = words.map(str::to_owned).collect();
        words.sort();
        words
    };
    let (mut rng, mut ids, mut clean) = (Rng::with_seed(1), 0.., 0);
    let mut fill = |form: &str| {
        form.split('@')
            .map(str::to_owned)
            .reduce(|a, b| format!("{a}q{}{b}", ids.next().unwrap()))
            .unwrap()
    };
    for _ in 0..1500 {
        let base: Vec<_> = (0..rng.usize(3..8)).map(|_| fill(FORMS[rng.usize(..9)])).collect();
        let [base, ours, theirs] = [0, rng.usize(1..3), rng.usize(1..3)].map(|edits| {
            let mut lines = base.clone();
            for _ in 0..edits {
                let [at, to] = [(); 2].map(|()| rng.usize(..lines.len()));
                match rng.u8(..4) {
                    0 => lines.insert(at, fill(FORMS[rng.usize(..9)])),
                    1 => _ = lines.remove(at),
                    2 => lines.swap(at, to),
                    _ => lines[at] += &fill(" #@"),
                }
            }
            lines.join("\n") + "\n"
        });
        let texts = [&base, &ours, &theirs].map(String::as_str);
        let [old, our_words, their_words] = texts.map(words);
        let mut expected = words(&format!("{ours}{theirs}"));
        expected.dedup();
        expected
            .retain(|it| !old.contains(it) || our_words.contains(it) && their_words.contains(it));
        let settled =
            merge("note.md", texts, Rules::KEEPING).filter(|(_, rules)| !rules.is_empty());
        for text in settled.map(|(text, _)| text).into_iter().chain(sync(texts)) {
            assert_eq!(words(&text), expected, "{texts:?}");
            clean += 1;
        }
    }
    assert!(clean > 1000, "{clean}");
}
