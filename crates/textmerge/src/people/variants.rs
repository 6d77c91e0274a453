//! Telling the spellings of one name from the names of several people.

use std::collections::BTreeSet;

use crate::fold::push_folded;

/// A word of fewer letters is inside an account's name by chance.
const SHORTEST_PART: usize = 3;

/// The words of a name in lower case, without accents.
fn words(name: &str) -> BTreeSet<String> {
    let mut plain = String::new();
    name.chars().for_each(|c| push_folded(&mut plain, c));
    let words = plain.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(String::from).collect()
}

/// Whether `name` is a shorter form of `fuller`, or an account that is named after it. One word in
/// common is not enough for full names: Ann Alder, Ann Birch and Bo Birch are three people.
pub(super) fn is_variant(name: &str, fuller: &str) -> bool {
    let (own, others) = (words(name), words(fuller));
    let starts_other = |word: &String| others.iter().any(|other| other.starts_with(word));
    let is_account = !name.contains(' ')
        && others
            .iter()
            .filter(|it| it.len() >= SHORTEST_PART)
            .any(|it| own.iter().any(|word| word.contains(it)));
    is_account || own.iter().all(starts_other) || own.intersection(&others).count() > 1
}

/// How many people `names` would be if only their spelling counted. Each name is compared with one
/// name of each person, so that no chain of likenesses makes one of many.
pub(super) fn count_people<'a>(names: impl IntoIterator<Item = &'a str>) -> usize {
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| (std::cmp::Reverse((name.contains(' '), name.len())), *name));
    let mut people: Vec<&str> = Vec::new();
    for name in names {
        if !people.iter().any(|fuller| is_variant(name, fuller)) {
            people.push(name);
        }
    }
    people.len()
}
