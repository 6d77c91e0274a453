//! What the judge refuses whichever rule proposes it, and the edits that it lets follow their items.

use textmerge::merge::{Rule, Rules};

use super::{assert_kept, assert_settles, merge};

/// No rule settles the conflict that these replacements in `base` make.
#[track_caller]
fn assert_edits_kept(path: &str, base: &str, ours: &[(&str, &str)], theirs: &[(&str, &str)]) {
    let [ours, theirs] = [ours, theirs].map(|edits| edited(base, edits));
    assert_kept(path, [base, &ours, &theirs]);
}

/// `rule` gives `base` with our replacements and then theirs.
#[track_caller]
fn assert_edits_merge(
    rule: Rule,
    path: &str,
    base: &str,
    ours: &[(&str, &str)],
    theirs: &[(&str, &str)],
) {
    let merged = edited(&edited(base, ours), theirs);
    assert_settles(rule, path, [base, &edited(base, ours), &edited(base, theirs), &merged]);
}

fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old:?} is not in {text:?}");
        text.replacen(old, new, 1)
    })
}

/// For each language: a file with two blocks, the second block, and its last line.
const BLOCKS: [(&str, &str, &str); 13] = [
    ("a.py", "if tea:\n  pour(cup, 1)\n", "if pie:\n  bake(tin, 1)\n"),
    ("a.rb", "case x\nwhen 1\n  pour(cup, 1)\n", "when 2\n  bake(tin, 1)\n@end\n"),
    (
        "a.go",
        "package a\nfunc f() {\nswitch x {\ncase 1:\n  pour(cup, 1)\n",
        "case 2:\n  bake(tin, 1)\n@}\n}\n",
    ),
    (
        "a.c",
        "void f() {\nswitch (x) {\ncase 1:\n  pour(cup, 1);\n",
        "case 2:\n  bake(tin, 1);\n@}\n}\n",
    ),
    (
        "a.cc",
        "void f() {\nswitch (x) {\ncase 1:\n  pour(cup, 1);\n",
        "case 2:\n  bake(tin, 1);\n@}\n}\n",
    ),
    ("a.js", "switch (x) {\ncase 1:\n  pour(cup, 1);\n", "case 2:\n  bake(tin, 1);\n@}\n"),
    ("a.ts", "switch (x) {\ncase 1:\n  pour(cup, 1);\n", "case 2:\n  bake(tin, 1);\n@}\n"),
    (
        "a.php",
        "<?php\nswitch ($x) {\ncase 1:\n  pour($cup, 1);\n",
        "case 2:\n  bake($tin, 1);\n@}\n",
    ),
    (
        "A.java",
        "class A { void f() { switch (x) {\ncase 1:\n  pour(cup, 1);\n",
        "case 2:\n  bake(tin, 1);\n@}}}\n",
    ),
    ("a.yml", "tea:\n  pour: 1\n", "pie:\n  bake: 1\n"),
    ("a.toml", "[tea]\n  pour = 1\n", "[pie]\n  bake = 1\n"),
    ("a.md", "- Tea\n  - pour it 1 time\n", "- Pie\n  - bake it 1 time\n"),
    ("Makefile", "tea:\n\tpour cup 1\n", "pie:\n\tbake tin 1\n"),
];

#[test]
fn a_line_added_to_a_deleted_block_does_not_join_the_block_above() {
    for (path, first, second) in BLOCKS {
        let (block, tail) = second.split_once('@').unwrap_or((second, ""));
        let added = block.lines().last().unwrap().replace("bake", "burn");
        let [base, ours, theirs] = [block.to_owned(), String::new(), format!("{block}{added}\n")]
            .map(|block| format!("{first}{block}{tail}"));
        assert_kept(path, [&base, &ours, &theirs]);
    }
}

#[test]
fn an_edit_follows_a_wrapped_item_in_every_language() {
    let cases = [
        ("a.py", "@", "send(host, 1)", "if up:", ""),
        ("a.rs", "fn f() {\n@}\n", "send(host, 1);", "if up {", "}"),
        ("a.c", "void f() {\n@}\n", "send(host, 1);", "if (up) {", "}"),
        ("a.cpp", "void f() {\n@}\n", "send(host, 1);", "if (up) {", "}"),
        ("a.cs", "class A { void F() {\n@} }\n", "Send(host, 1);", "if (up) {", "}"),
        ("A.java", "class A { void f() {\n@} }\n", "send(host, 1);", "if (up) {", "}"),
        ("a.kt", "fun f() {\n@}\n", "send(host, 1)", "if (up) {", "}"),
        ("a.go", "package a\nfunc f() {\n@}\n", "send(host, 1)", "if up {", "}"),
        ("a.js", "@", "send(host, 1);", "if (up) {", "}"),
        ("a.ts", "@", "send(host, 1);", "if (up) {", "}"),
        ("a.tsx", "@", "send(<A />, 1);", "if (up) {", "}"),
        ("a.rb", "@", "send(host, 1)", "if up", "end"),
        ("a.php", "<?php\n@", "send($host, 1);", "if ($up) {", "}"),
        ("a.sh", "@", "send host 1", "if up; then", "fi"),
        ("a.css", "@", "p { order: 1 }", "@media print {", "}"),
        ("a.scss", "@", "p { order: 1; }", "main {", "}"),
        ("a.less", "@", "p { order: 1; }", "main {", "}"),
        ("a.sql", "@", "UPDATE tea SET cups = 1;", "BEGIN;", "COMMIT;"),
        ("a.yml", "@", "cups: 1", "tea:", ""),
        ("a.xml", "<a>\n@</a>\n", "<b id=\"tea\" n=\"1\"/>", "<c>", "</c>"),
        ("a.html", "<main>\n@</main>\n", "<p id=\"tea\" tabindex=\"1\">Tea</p>", "<div>", "</div>"),
    ];
    for (path, frame, item, opener, closer) in cases {
        let closer = if closer.is_empty() { String::new() } else { format!("{closer}\n") };
        let [base, ours] = [format!("{item}\n"), format!("{opener}\n  {item}\n{closer}")]
            .map(|it| frame.replacen('@', &it, 1));
        let [theirs, merged] = [&base, &ours].map(|text| text.replace('1', "2"));
        let found = merge(path, [&base, &ours, &theirs], Rules::KEEPING);
        assert_eq!(found.map(|(text, _)| text), Some(merged), "{path}");
    }
}

#[test]
fn an_edit_follows_its_item_through_a_sort_or_a_move() {
    let list = "- [ ] Yew\n- [ ] Fir\n- [ ] Maple\n- [ ] Alder\n";
    let sorted = "- [ ] Alder\n- [ ] Fir\n- [ ] Maple\n- [ ] Yew\n";
    assert_edits_merge(Rule::Moved, "a.md", list, &[(list, sorted)], &[("[ ] Alder", "[x] Alder")]);
    let yaml = "web:\n  port: 80\n  retries: 3\ndb:\n  disk: 1\n";
    let moved = [("  retries: 3\n", ""), ("disk: 1\n", "disk: 1\n  retries: 3\n")];
    assert_edits_merge(Rule::Moved, "a.yml", yaml, &moved, &[("retries: 3", "retries: 5")]);
    // The other side's `else` goes with its `if`, and does not become the loop's.
    assert_settles(
        Rule::Moved,
        "a.py",
        [
            "if ready:\n  start(1)\ndone()\n",
            "for job in jobs:\n  if ready:\n    start(1)\ndone()\n",
            "if ready:\n  start(1)\nelse:\n  wait()\ndone()\n",
            "for job in jobs:\n  if ready:\n    start(1)\n  else:\n    wait()\ndone()\n",
        ],
    );
}

#[test]
fn an_attribute_or_a_comment_stays_with_its_item() {
    for (path, note, item) in [
        ("a.py", "@public\n", "def NAME():\n  return 1\n"),
        ("a.py", "# Safe for anyone.\n", "def NAME():\n  return 1\n"),
        ("a.rs", "#[cfg(test)]\n", "fn NAME() {}\n"),
    ] {
        let [ping, erase] = ["ping", "erase"].map(|name| item.replace("NAME", name));
        assert_kept(path, [&format!("{ping}{erase}"), &format!("{note}{ping}{erase}"), &erase]);
    }
}

#[test]
fn a_literal_is_one_sides_unless_it_is_prose() {
    assert_edits_kept("a.py", "sql = 'a=? AND b=?'\n", &[("a=", "x=")], &[("b=", "y=")]);
    assert_edits_kept("a.js", "re = /a+ b c+ d/;\n", &[("a+", "a*")], &[("c+", "c*")]);
    let message = "say('The red hat and the blue coat')\n";
    assert_edits_merge(Rule::Words, "a.py", message, &[("red", "pink")], &[("blue", "teal")]);
    let query = "run('select c1, c2 from t1 where c2 is not null')\n";
    assert_edits_kept("a.py", query, &[("c1", "c3")], &[("t1", "t2")]);
    let command = "run('sudo ip link set eth0 master br0')\n";
    assert_edits_kept("a.py", command, &[("eth0", "eth1")], &[("br0", "br1")]);
    let note = "say('Reads utf8 from the file and writes it too')\n";
    assert_edits_merge(Rule::Words, "a.py", note, &[("Reads", "Takes")], &[("too", "only")]);
    // What counts is the line in conflict, however much prose there is around it.
    let prose = "Here is how the sum is made on this chip and on all later ones\n";
    for (line, ours, theirs) in [
        ("add r1, r2, r3", ("r1", "r4"), ("r3", "r5")),
        ("select c1, c2 from t1", ("c1", "c3"), ("t1", "t2")),
        ("1 2 3", ("1", "4"), ("3", "5")),
    ] {
        let text = format!("x = \'\'\'\n{prose}{line}\n{prose}\'\'\'\n");
        assert_edits_kept("a.py", &text, &[ours], &[theirs]);
    }
    // The lines of a new here-document keep their indentation.
    let base = "def go\n    emit(1)\nend\n";
    let texts = [base, &base.replace("    ", "  "), "def go\n    emit(<<END)\n    all\nEND\nend\n"];
    assert!(merge("a.rb", texts, Rules::ALL).is_none_or(|(text, _)| text.contains("\n    all\n")));
}

#[test]
fn nothing_is_given_twice() {
    let call = "get(url,\n    retries=2)\n";
    assert_edits_kept("a.py", call, &[("url,", "url, timeout=5,")], &[("2)", "2, timeout=9)")]);
    let object = "{\n  \"a\": 1\n}\n";
    assert_edits_kept(
        "a.json",
        object,
        &[("{\n", "{\n  \"port\": 1,\n"), ("\"a\": 1", "\"a\": 2")],
        &[("1\n", "1,\n  \"p\\u006frt\": 2\n")],
    );
    let numbers = "enum op {\n  ADD = 1 << 1,\n};\n";
    assert_edits_kept(
        "a.h",
        numbers,
        &[("};", "  JUMP = 1 << 2,\n};")],
        &[("};", "  LOAD = 1 << 2,\n};")],
    );
    let imports = "import os\n";
    assert_edits_kept(
        "a.py",
        imports,
        &[("os\n", "os\nfrom a import load\n")],
        &[("os\n", "os\nfrom b import load\n")],
    );
    let list = "alder==1.0\nyew==3.0\n";
    assert_edits_kept(
        "requirements.txt",
        list,
        &[("yew", "Py_Maple==5\nyew")],
        &[("yew", "py-maple>=6\nyew")],
    );
    // Each side's section ends in the line that ended the file.
    let log = "## 1.0\n\n- Old.\n\nEnd\n";
    assert_edits_kept(
        "a.md",
        log,
        &[("End", "## 1.1\n\n- One.\n\nEnd")],
        &[("End", "## 2.0\n\n- Two.\n\nEnd")],
    );
}

#[test]
fn nothing_uses_a_name_that_is_gone() {
    let base = "def count(rows):\n  size = len(rows)\n  return rows\n";
    for new_use in ["log(size)", "log(f'{size} rows')"] {
        assert_edits_kept(
            "a.py",
            base,
            &[("  size = len(rows)\n", "")],
            &[("  return", &format!("  {new_use}\n  return"))],
        );
    }
    let split = [("(url):\n", "(url):\n  return raw(url)\n\ndef raw(url):\n")];
    let base = "def fetch(url):\n  conn = connect(url)\n  return conn.read()\n";
    assert_edits_kept(
        "a.py",
        base,
        &split,
        &[("fetch(url)", "fetch(url, limit)"), ("read()", "read(limit)")],
    );
}

#[test]
fn what_a_compiler_would_refuse_is_kept() {
    assert_edits_kept(
        "a.py",
        "run(\n  host,\n  port,\n)\n",
        &[("port,", "port=port,")],
        &[("port,\n", "port,\n  verbose,\n")],
    );
    assert_edits_kept(
        "a.py",
        "def f(\n  a,\n  b,\n): pass\n",
        &[("b,", "b=1,")],
        &[("b,\n", "b,\n  c,\n")],
    );
    let array = "const A: [&str; 2] = [\"b\", \"c\"];\n";
    assert_edits_kept(
        "a.rs",
        array,
        &[("2", "3"), ("\"b\"", "\"a\", \"b\"")],
        &[("2", "3"), ("\"c\"", "\"c\", \"d\"")],
    );
    let text = "<p>The old mill by the river was sold</p>\n";
    assert_edits_kept(
        "a.xml",
        text,
        &[("old mill by the", "<a>old mill by the</a>")],
        &[("by the river was", "<b>by the river was</b>")],
    );
}

#[test]
fn a_cell_stays_in_its_column() {
    assert_kept("a.csv", ["id,name\n1,Ann\n", "id,age,name\n1,30,Ann\n", "id,name\n1,Ann\n2,Bo\n"]);
    assert_kept("a.csv", ["a;b\n1;2\n", "b;a\n2;1\n", "a;b\n1;2\n3;4\n"]);
    assert_kept(
        "a.tsv",
        ["n\ta\tb\tc\nx\t\t\t1\n", "n\ta\tb\tc\nx\t\t1\t\n", "n\ta\tb\tc\nx\t1\t\t\n"],
    );
    let table = "id,name,city\n1,\"Lee, Ann\",Oslo\n2,Bo,Rome\n";
    assert_edits_merge(Rule::Neighbors, "a.csv", table, &[("Oslo", "Bergen")], &[("Bo,", "Cy,")]);
}

#[test]
fn keys_and_imports_that_both_add_are_kept() {
    let object = |keys: &str| {
        let members: Vec<_> = keys.split(' ').map(|key| format!("  \"{key}\": true")).collect();
        format!("{{\n{}\n}}\n", members.join(",\n"))
    };
    let objects = ["alpha beta", "alpha beta y", "alpha beta x", "alpha beta x y"].map(object);
    assert_settles(Rule::Additions, "a.json", objects.each_ref().map(String::as_str));
    let imports =
        |names: &str| names.split(' ').map(|it| format!("import {it}\n")).collect::<String>();
    for lists in [["a z", "a c e z", "a b d z", "a b c d e z"], ["a", "a c", "a b", "a b c"]] {
        assert_settles(Rule::Additions, "a.py", lists.map(imports).each_ref().map(String::as_str));
    }
}

#[test]
fn an_entry_never_goes_into_a_release_that_has_shipped() {
    let log = "# Changes\n\n## Unreleased\n\n- Fix the pager.\n\n## 1.1.0\n\n- Add colours.\n";
    let entry = [("pager.\n", "pager.\n- Add export.\n")];
    let start = ("pager.\n", "pager.\n- Start faster.\n");
    assert_edits_kept("CHANGELOG.md", log, &[("Unreleased", "1.2.0 - 2025-03-01"), start], &entry);
    assert_edits_kept(
        "CHANGELOG.md",
        log,
        &[("Unreleased\n", "Unreleased\n\n## 1.2.0\n"), start],
        &entry,
    );
    let section = |name: &str| format!("## {name}\n\n- Add export.\n\n## 1.1.0");
    assert_edits_kept(
        "CHANGELOG.md",
        log,
        &[("## 1.1.0", &section("1.2.0-rc.1"))],
        &[("## 1.1.0", &section("1.2.0"))],
    );
}

#[test]
fn a_file_with_no_reader_gets_no_rule_unless_words_is_named() {
    let texts = ["red and blue\n", "pink and blue\n", "red and teal\n"];
    for (rules, is_settled) in
        [("default", false), ("all", false), ("words", true), ("default,words", true)]
    {
        let rules: Rules = rules.parse().unwrap();
        assert_eq!(rules.to_string().parse(), Ok(rules));
        assert_eq!(merge("a.unknown", texts, rules).is_some(), is_settled, "{rules}");
    }
}

#[test]
fn generated_files_are_never_spliced() {
    let texts = ["a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 1\nb = 2\n"];
    let rules = "all,words".parse().unwrap();
    assert!(merge("a.toml", texts, rules).is_some());
    assert_eq!(merge("deps/Cargo.lock", texts, rules), None);
    let marked = texts.map(|text| format!("# Generated by make. DO NOT EDIT.\n{text}"));
    assert_eq!(merge("a.toml", marked.each_ref().map(String::as_str), rules), None);
}

#[test]
fn one_conflict_that_stays_leaves_the_others_settled() {
    use textmerge::merge::{Merge, MergeOptions, RenderOptions};

    let file = |a: u8, b: u8, c: u8| format!("width = {a}\ndepth = {b}\n\n\npass\n\nmode = {c}\n");
    let [base, ours, theirs] = [file(1, 1, 1), file(2, 1, 2), file(1, 2, 3)];
    let options = MergeOptions::default().resolve(Rules::KEEPING).path("a.py");
    let merge = Merge::new(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &options).unwrap();
    let merged = merge.render(&RenderOptions::default());
    assert!(merged.text.starts_with(b"width = 2\ndepth = 2\n"));
    assert_eq!((merged.conflicts.len(), merged.resolutions.len()), (1, 1));
}

#[test]
fn a_tree_too_deep_to_read_keeps_its_conflict() {
    let file =
        |a: u8, b: u8| format!("{}[\n{a},\n{b}\n]{}\n", "[".repeat(50_000), "]".repeat(50_000));
    let texts = [file(1, 1), file(2, 1), file(1, 2)];
    for path in ["a.json", "a.js"] {
        assert_eq!(merge(path, texts.each_ref().map(String::as_str), Rules::ALL), None);
    }
}

#[test]
fn a_block_that_took_over_an_item_is_not_taken_for_its_old_home() {
    let page = |maple: &[&str], elm: &[&str]| {
        let rooms = |rooms: &[&str]| {
            rooms.iter().map(|it| format!("  - Paint the {it} room twice\n")).collect::<String>()
        };
        format!("- The maple wing\n{}- The elm wing\n{}", rooms(maple), rooms(elm))
    };
    let base = page(&["alder"], &["cedar", "aspen"]);
    let ours = page(&["alder"], &["cedar", "aspen", "lime"]);
    let theirs = page(&["alder", "aspen"], &["cedar"]);
    let right = page(&["alder", "aspen"], &["cedar", "lime"]);
    for texts in [[&base[..], &ours, &theirs], [&base, &theirs, &ours]] {
        let found = merge("a.md", texts, Rules::ALL).map(|(text, _)| text);
        assert!(found.as_ref().is_none_or(|text| *text == right), "{found:?}");
    }
}

#[test]
fn a_wrapped_block_is_no_sign_of_wider_indentation() {
    let texts = [
        "if a:\n  run(x, 1)\n  run(y, 2)\n",
        "if b:\n  if a:\n    run(x, 1)\n    run(y, 2)\n",
        "if a:\n  if c:\n    run(x, 1)\n  run(y, 2)\n",
    ];
    let (text, _) = merge("a.py", texts, Rules::KEEPING).unwrap();
    assert_eq!(text, "if b:\n  if a:\n    if c:\n      run(x, 1)\n    run(y, 2)\n");
}
