//! Each case is a line of revisions, and the last text with `⟨n⟩` wherever the origin turns to n.

use blame_core::words::{Authorship, Syntax, Tracker};

fn marked(authorship: &Authorship, text: &str) -> String {
    let runs = authorship.runs(text.as_bytes()).into_iter();
    runs.map(|run| format!("⟨{}⟩{}", run.origin, &text[run.bytes])).collect()
}

fn unmarked(text: &str) -> String {
    text.split('⟨').map(|run| run.split_once('⟩').map_or(run, |(_, rest)| rest)).collect()
}

/// Each revision is its parents and its text. Those with marks are checked.
#[track_caller]
fn check_graph(syntax: Syntax, revisions: &[(&[usize], &str)]) {
    assert!(revisions.iter().any(|(_, text)| text.contains('⟨')));
    let (mut tracker, mut done) = (Tracker::new(syntax), Vec::<(String, Authorship)>::new());
    for (parents, expected) in revisions {
        let parents = parents.iter().map(|&at| done[at].1.as_parent(done[at].0.as_bytes()));
        let text = unmarked(expected);
        let authorship = tracker.add(&parents.collect::<Vec<_>>(), text.as_bytes());
        if text != *expected {
            assert_eq!(marked(&authorship, &text), *expected);
        }
        done.push((text, authorship));
    }
}

#[track_caller]
fn check_as(syntax: Syntax, texts: &[&str]) {
    let numbers: Vec<_> = (0..texts.len()).collect();
    let revision = |at: usize| (&numbers[at.saturating_sub(1)..at], texts[at]);
    check_graph(syntax, &(0..texts.len()).map(revision).collect::<Vec<_>>());
}

#[track_caller]
fn check(texts: &[&str]) {
    check_as(Syntax::Prose, texts);
}

#[test]
fn a_word_outlives_its_neighbours_and_its_wrapping() {
    check(&["alpha beta gamma", "⟨1⟩one ⟨0⟩beta ⟨1⟩three"]);
    check(&["The cat sat on the mat.\n", "⟨0⟩The\r\n⟨1⟩  big ⟨0⟩cat   sat on\u{a0}the mat."]);
    check(&["Read this first.", "⟨0⟩Read ⟨1⟩_⟨0⟩this⟨1⟩_ ⟨0⟩first."]);
    check(&["a b c", "a   c", "⟨0⟩a b c"]);
}

#[test]
fn moved_sentences_and_items_keep_their_origins() {
    check(&[
        "Tea is a hot drink. It comes from China.",
        "⟨0⟩It comes from ⟨1⟩south ⟨0⟩China. Tea is a hot drink.",
    ]);
    check(&["The end.", "The end. The start is here.", "⟨1⟩The start is here. ⟨0⟩The end."]);
    check(&[
        "- tea\n",
        "- tea\n- milk\n",
        "- tea\n- milk\n- jam\n",
        "⟨2⟩- jam\n⟨1⟩- milk\n⟨0⟩- tea\n",
    ]);
    check(&[
        "Boil the water in a clean pot first.\n\nPour it over the leaves and wait a while.\n",
        "⟨0⟩Pour it over the leaves and wait a ⟨1⟩minute⟨0⟩.\n\nBoil the water in a ⟨1⟩big ⟨0⟩pot first.\n",
    ]);
}

#[test]
fn a_new_sentence_owns_its_common_words() {
    check(&["It rained. The cat sat.", "⟨0⟩It rained. ⟨1⟩The dog ran. ⟨0⟩The cat sat."]);
    check(&[
        "It rained. The cat sat on a mat all day. Go home.",
        "⟨0⟩It rained. ⟨1⟩The price of a loaf went up again. ⟨0⟩Go home.",
    ]);
    check(&["We saw the big dog.", "We saw.", "⟨0⟩We saw ⟨2⟩the old grey cat⟨0⟩."]);
}

#[test]
fn a_copy_is_new_even_of_text_that_once_came_back() {
    let (text, other) = ("Tea is made from the leaves of a shrub.\n\n", "Be patient.\n\n");
    let page = format!("{other}{text}");
    check(&[&page, &format!("⟨1⟩{text}⟨0⟩{other}{text}")]);
    check(&[
        &page,
        "lol",
        &page,
        &format!("⟨0⟩{page}Again.\n\n").replace("Again.\n\n", &format!("⟨3⟩{text}")),
    ]);
}

#[test]
fn deleted_text_comes_back() {
    check(&["Tea is good", "", "⟨0⟩Tea is good"]);
    check(&["Tea is good", "Coffee is good", "⟨0⟩Tea is good"]);
    check(&[
        "one two three four five",
        "one 2 three four five",
        "one 2 three 4 five",
        "one 2 3 4 five",
        "⟨0⟩one two three four five",
    ]);
    check(&[
        "Keep this. Tea grows in Assam. And this.",
        "Keep this. And this.",
        "Keep this. And this. More here.",
        "⟨0⟩Keep this. And this. ⟨2⟩More here. ⟨0⟩Tea grows in Assam.",
    ]);
}

#[test]
fn chinese_and_japanese_need_no_spaces() {
    check(&["我喜欢喝茶。今天天气很好。", "⟨0⟩今天天气很好。我⟨1⟩不⟨0⟩喜欢喝茶。"]);
    check(&[
        "私はコーヒーを飲みます。",
        "私はビールを飲みます。",
        "⟨0⟩私はコーヒーを⟨2⟩毎日⟨0⟩飲みます。",
    ]);
}

#[test]
fn code_changes_by_tokens() {
    let check = |texts: &[&str]| check_as(Syntax::Code, texts);
    check(&["if (a == b) run(self.x, 10);\n", "⟨0⟩if (a ⟨1⟩!= ⟨0⟩b) run(self.⟨1⟩y⟨0⟩,\n  10);\n"]);
    check(&["add(x);\nadd(z);\n", "⟨0⟩add(x);\n⟨1⟩add(y);\n⟨0⟩add(z);\n"]);
    check(&[
        "f() {\n  return 0;\n}\ng() {\n}\n",
        "f() {\n}\ng() {\n}\n",
        "⟨0⟩f() {\n}\ng() {\n⟨2⟩  return 0;\n⟨0⟩}\n",
    ]);
}

#[test]
fn a_merge_has_the_words_of_both_sides() {
    check_graph(
        Syntax::Prose,
        &[
            (&[], "A red hat and a blue coat."),
            (&[0], "A pink hat and a blue coat. Same here."),
            (&[0], "A red hat and a teal coat. Same here. Dropped by the merge."),
            (&[1, 2], "⟨0⟩A ⟨1⟩pink ⟨0⟩hat and a ⟨3⟩long ⟨2⟩teal ⟨0⟩coat. ⟨1⟩Same here."),
            (&[3], "⟨2⟩Dropped by the merge. ⟨0⟩A ⟨1⟩pink ⟨0⟩hat"),
        ],
    );
}

#[test]
fn what_another_branch_deleted_does_not_come_back() {
    check_graph(
        Syntax::Prose,
        &[
            (&[], "Start."),
            (&[0], "Start. Tea grows in Assam."),
            (&[1], "Start."),
            (&[0], "⟨0⟩Start. ⟨3⟩Tea grows in Assam."),
            (&[2], "⟨0⟩Start. ⟨1⟩Tea grows in Assam."),
        ],
    );
}

#[test]
fn a_long_table_keeps_its_cells_when_every_other_one_changes() {
    let table = |mark: &str, by: [&str; 2]| -> String {
        (0..1500).map(|row| format!("{}key{row} {}{mark}{row} ", by[0], by[1])).collect()
    };
    check(&[&table("old", ["", ""]), &table("new", ["⟨0⟩", "⟨1⟩"])]);
    let line: String = (0..500).map(|cell| format!("cell{cell},")).collect();
    check(&[&format!("a {line} b"), "lol", &format!("⟨2⟩c ⟨0⟩{line} ⟨2⟩d")]);
}

#[test]
fn runs_cover_any_bytes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let parts: [&[u8]; 12] = [
        b"a",
        b"the",
        b"word",
        b" ",
        b" ",
        b"\n",
        b".",
        b"_",
        b"\xff",
        b"\xe4\xb8",
        "茶".as_bytes(),
        "\u{a0}".as_bytes(),
    ];
    for syntax in [Syntax::Prose, Syntax::Code] {
        let (mut tracker, mut done) =
            (Tracker::new(syntax).memory(500), Vec::<(Vec<u8>, Authorship)>::new());
        for revision in 0..400_usize {
            let parents: Vec<_> = (0..revision.min(rng.usize(1..4)))
                .map(|_| &done[rng.usize(revision.saturating_sub(4)..revision)])
                .collect();
            let mut text = parents.first().map_or(Vec::new(), |parent| parent.0.clone());
            for _ in 0..rng.usize(..4) {
                let start = rng.usize(..=text.len());
                let end = text.len().min(start + [0, 3, 50, 900][rng.usize(..4)]);
                let added =
                    (0..[0, 1, 9, 150][rng.usize(..4)]).flat_map(|_| parts[rng.usize(..12)]);
                text.splice(start..end, added.copied().collect::<Vec<_>>());
            }
            let parents: Vec<_> = parents.iter().map(|(text, it)| it.as_parent(text)).collect();
            let authorship = tracker.add(&parents, &text);
            let end = authorship.runs(&text).into_iter().fold(0, |end, run| {
                assert!(run.bytes.start == end && !run.bytes.is_empty() && run.origin <= revision);
                run.bytes.end
            });
            assert_eq!(end, text.len());
            done.push((text, authorship));
        }
    }
}
