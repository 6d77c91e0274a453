//! The lexers of `--ignore-format` and `--resolve`. The input is a file's name, a text and an edited
//! text, with zero bytes between. Tokens must be in order and leave only white space, and only
//! changed lines may be traced.
#![no_main]

use blame_core::diff::parts::syntax::Language;
use blame_core::diff::parts::{Lines, TextOptions, diff_texts, relaid_lines};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(3, |&byte| byte == 0);
    let [name, old, new] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let language = Language::detect(name, new, None);

    let is_white = |gap: &[u8]| {
        str::from_utf8(gap)
            .is_ok_and(|gap| gap.chars().all(|c| c.is_whitespace() || c == '\u{feff}'))
    };
    let mut end = 0;
    for range in language.tokens(old).iter().map(|token| token.range()) {
        assert!(range.start <= range.end && is_white(&old[end..range.start]));
        end = range.end;
    }
    assert!(is_white(&old[end..]));

    language.is_sound(old);
    assert_eq!(language.same_but_for_layout(old, new), language.same_but_for_layout(new, old));

    let hunks = diff_texts(old, new, TextOptions::default());
    let (old, new) = (Lines::new(old), Lines::new(new));
    let all = 0..new.len();
    for (line, origin) in relaid_lines(language, &old, &new, &hunks, &[all]) {
        assert!(hunks.iter().any(|hunk| hunk.new.contains(&line)) && origin < old.len());
    }
});
