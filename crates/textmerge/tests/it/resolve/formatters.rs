//! Merging across a formatter.

use textmerge::merge::Rule;

use super::{assert_kept, assert_settles};

#[track_caller]
fn assert_merges(path: &str, texts: [&str; 4]) {
    assert_settles(Rule::Reformatted, path, texts);
}

#[test]
fn the_new_layout_stays_wherever_nothing_was_edited() {
    assert_merges(
        "a.py",
        [
            "a = {'x':1}\nsend(host, port, 30)\nb = 'y'\n",
            "a = {\"x\": 1}\nsend(\n    host,\n    port,\n    30,\n)\nb = \"y\"\n",
            "a = {'x':1}\nsend(host, proxy, 30)\nlog()\nb = 'y'\n",
            "a = {\"x\": 1}\nsend(\n    host,\n    proxy,\n    30,\n)\nlog()\nb = \"y\"\n",
        ],
    );
    assert_merges(
        "a.rs",
        [
            "fn f(){ g(a,b); }\n",
            "fn f() {\n    g(a, b);\n}\n",
            "fn f(){ g(a,c,b); }\n",
            "fn f() {\n    g(a, c, b);\n}\n",
        ],
    );
    assert_merges(
        "a.md",
        [
            "* One two three\nfour five six.\n",
            "- One two\n  three four five six.\n",
            "* One two three\nfour 5 six.\n",
            "- One two\n  three four 5 six.\n",
        ],
    );
}

#[test]
fn a_new_comma_follows_its_item_at_once() {
    assert_merges("a.js", ["f({a})\n", "f({ a });\n", "f({a, b})\n", "f({ a, b });\n"]);
}

#[test]
fn new_lines_get_the_new_indentation() {
    assert_merges(
        "a.py",
        [
            "def f():\n  a()\n\n  z()\n",
            "def f():\n    a()\n\n    z()\n",
            "def f():\n  a()\n  if b:\n    \"\"\"One\n    two.\"\"\"\n    c()\n\n  z()\n",
            "def f():\n    a()\n    if b:\n        \"\"\"One\n        two.\"\"\"\n        c()\n\n    z()\n",
        ],
    );
    // The text of a string is no layout.
    assert_merges(
        "a.py",
        [
            "def f():\n  a()\n",
            "def f():\n    a()\n",
            "def f():\n  a()\n  x = \"\"\"One\n  two.\"\"\"\n",
            "def f():\n    a()\n    x = \"\"\"One\n  two.\"\"\"\n",
        ],
    );
    // Git merges `b()` cleanly, between two blank lines.
    assert_merges(
        "a.py",
        [
            "def f():\n\ta(1)\n\n\tm()\n\t\n\n\tz()\ny()\n\n\n",
            "def f():\n    a(1)\n\n    m()\n\t\n\n    z()\ny()\n\n\n",
            "def f():\n\ta(2)\n\n\tm()\n\t\n\tb()\n\n\tz()\ny()\n\n\n",
            "def f():\n    a(2)\n\n    m()\n\t\n    b()\n\n    z()\ny()\n\n\n",
        ],
    );
}

#[test]
fn a_new_block_takes_wrapped_lines_along() {
    assert_merges(
        "a.py",
        [
            "f(a, b)\n",
            "f(\n    a,\n    b,\n)\n",
            "if c:\n    f(a, b)\n",
            "if c:\n    f(\n        a,\n        b,\n    )\n",
        ],
    );
}

#[test]
fn what_the_formatter_added_gives_way_to_an_edit() {
    assert_merges(
        "a.py",
        [
            "x = aaa + bbb\ny = 'a'\n",
            "x = (\n    aaa + bbb\n)\ny = \"a\"\n",
            "del ccc, bbb\ny = 'a'\n",
            "del ccc, bbb\ny = \"a\"\n",
        ],
    );
}

#[test]
fn a_trailing_comma_goes_once_the_items_fit_a_line() {
    let long = format!("    {},\n", "b".repeat(90));
    assert_merges(
        "a.py",
        [
            &format!("f(\n    a,\n{long}    c\n)\n"),
            &format!("f(\n    a,\n{long}    c,\n)\n"),
            "f(\n    a,\n    c\n)\n",
            "f(\n    a,\n    c\n)\n",
        ],
    );
}

#[test]
fn a_name_is_added_to_a_wrapped_import() {
    assert_merges(
        "a.py",
        [
            "from .m import a, \\\n  b\n",
            "from .m import (\n    a,\n    b,\n)\n",
            "from .m import a, \\\n  b, c\n",
            "from .m import (\n    a,\n    b, c,\n)\n",
        ],
    );
}

#[test]
fn new_items_get_the_new_bullet() {
    assert_merges("a.md", ["* a\n* z\n", "- a\n- z\n", "* a\n* b\n* z\n", "- a\n- b\n- z\n"]);
}

#[test]
fn new_lines_get_the_new_line_ends() {
    let texts = ["a()\nz()\n", "a()\r\nz()\r\n", "a()\nb()\nz()\n"];
    let merged = super::merge("a.py", texts, textmerge::merge::Rules::KEEPING);
    assert_eq!(merged.unwrap().0, "a()\r\nb()\r\nz()\r\n");
}

#[test]
fn a_real_edit_is_never_taken_for_layout() {
    // A statement moved out of its block, a tuple, a shell's quotes, and a space in a string.
    assert_kept(
        "a.py",
        ["if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", "if a:\n  b()\n  c()\n  d()\n"],
    );
    assert_kept("a.py", ["x = (a)\n", "x = (a,)\n", "x = (b)\n"]);
    assert_kept("a.sh", ["echo 'a b'\n", "echo \"a b\"\n", "echo 'a $c'\n"]);
    assert_kept("a.py", ["x = 'a b'\n", "x = 'a  b'\n", "x = 'c'\n"]);
}
