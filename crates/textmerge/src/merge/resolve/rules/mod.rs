//! The rules, one to a file.

mod contained;
mod definitions;
mod neighbors;
pub(super) mod reformatted;
mod releases;
mod sorted;
mod versions;
mod words;

use super::site::Site;
use crate::merge::{Rule, Rules};

/// What `rules` propose for the conflict `whole`, in the order in which to check it.
///
/// The rules that keep all edits come first, so that adding a guess never changes their results.
pub(super) fn proposals(rules: Rules, whole: &Site) -> impl Iterator<Item = (Rule, Vec<u8>)> {
    let keeping: Rules = rules.iter().filter(|&rule| Rules::KEEPING.contains(rule)).collect();
    let first = rules.iter().filter_map(move |rule| match rule {
        Rule::Neighbors => in_parts(keeping, whole),
        _ => Some((rule, settle(rule, whole)?)),
    });
    let with_guesses = rules != keeping && rules.contains(Rule::Neighbors);
    first
        .chain(with_guesses.then_some(rules).into_iter().filter_map(|rules| in_parts(rules, whole)))
}

/// Lets `neighbors` divide `whole`, and `rules` settle the parts in which the sides meet. The last
/// rule that was needed, which is the boldest, gives the result its name.
fn in_parts(rules: Rules, whole: &Site) -> Option<(Rule, Vec<u8>)> {
    let mut used = vec![Rule::Neighbors];
    let text = neighbors::settle(whole, |part| {
        let (rule, text) = rules.iter().find_map(|rule| Some((rule, settle(rule, part)?)))?;
        used.push(rule);
        Some(text)
    })?;
    Some((Rules::from_iter(used).iter().last()?, text))
}

fn settle(rule: Rule, site: &Site) -> Option<Vec<u8>> {
    match rule {
        Rule::Reformatted | Rule::Neighbors => None,
        Rule::Contained => contained::settle(site),
        Rule::Words => words::settle(site),
        Rule::Versions => versions::settle(site),
        Rule::Releases => releases::settle(site),
        Rule::Sorted => sorted::settle(site),
        Rule::Definitions => definitions::settle(site),
    }
}
