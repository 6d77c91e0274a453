use super::{Regex, Syntax};

fn find(pattern: &str, syntax: Syntax, text: &str) -> Result<Option<usize>, &'static str> {
    Regex::new(pattern.as_bytes(), syntax)?.find(text.as_bytes())
}

#[test]
fn the_two_syntaxes_swap_operators_and_literals() {
    assert_eq!(find("a+|(b)", Syntax::Basic, "aa b a+|(b)"), Ok(Some(5)));
    assert_eq!(find(r"c\+\|\(b\)", Syntax::Basic, "aa b"), Ok(Some(3)));
    assert_eq!(find("c+|(b)", Syntax::Extended, "aa b"), Ok(Some(3)));
    assert_eq!(find(r"a\+", Syntax::Extended, "aa a+"), Ok(Some(3)));
}

#[test]
fn a_character_is_one_unit_and_so_is_a_stray_byte() {
    assert_eq!(find("^.$", Syntax::Basic, "ab\né\n"), Ok(Some(3)));
    let regex = Regex::new(b"^.\xe9$", Syntax::Basic).unwrap();
    assert_eq!(regex.find(b"\xe9\n\xe8\xe9\n"), Ok(Some(2)));
}

#[test]
fn hostile_patterns_end() {
    assert_eq!(find("(a*)*(a|a)*b", Syntax::Extended, &"a".repeat(2000)), Ok(None));
    for pattern in
        ["(".repeat(5000), "((a{999}){999}){999}".into(), "a{99999999999999999999}".into()]
    {
        assert_eq!(find(&pattern, Syntax::Extended, ""), Err("Regular expression too big"));
    }
}
