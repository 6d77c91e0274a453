//! What only one of several siblings can have: a name, a key or a number.

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::expected::{Merged, Merger};
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, other};
use crate::tree::words::runs_of_letters;
use crate::tree::{Id, Traits, Tree, digest};

/// The words of so many old siblings show what is the form of an entry, and what its key.
const MODELS: usize = 8;

impl Merger<'_> {
    /// Objects if two of the `children` of `at` have one name or one number, or are the same, as on neither side.
    pub(super) fn check_names(&mut self, at: [Id; 3], children: &[Merged]) {
        let trees = self.trees;
        let mut counts: HashMap<Claim, [usize; 3]> = HashMap::default();
        for child in children {
            // Whichever side changed the name has the one that it ends with.
            let name = |version: usize| child.at[version].map(|id| claims(trees[version], id));
            let [base, ours, theirs] = [BASE, OURS, THEIRS].map(name);
            let claims = if ours.is_none() || ours == base { theirs.or(ours) } else { ours };
            claims
                .into_iter()
                .flatten()
                .flatten()
                .for_each(|claim| counts.entry(claim).or_default()[0] += 1);
        }
        counts.retain(|_, count| count[0] > 1);
        for side in [OURS, THEIRS].into_iter().filter(|_| children.len() > 1) {
            for claim in
                trees[side].children(at[side]).flat_map(|id| claims(trees[side], id)).flatten()
            {
                counts.entry(claim).or_default()[side] += 1;
            }
        }
        // Settings may well share a value, unless they were numbered one by one.
        let is_map = trees[OURS][at[OURS]].is(Traits::MAP);
        let numbers = |side: usize| {
            counts
                .iter()
                .filter(move |(claim, count)| matches!(claim, Claim::Number(_)) && count[side] == 1)
                .count()
        };
        let are_numbered = !is_map
            || [OURS, THEIRS].iter().all(|&side| {
                numbers(side) > 2
                    && numbers(side)
                        == trees[side]
                            .children(at[side])
                            .filter(|&id| trees[side][id].name.is_some())
                            .count()
            });
        let is_doubled = |(claim, &[merged, ours, theirs]): (&Claim, &[usize; 3])| {
            merged > 1
                && ours.max(theirs) <= 1
                && (are_numbered || !matches!(claim, Claim::Number(_)))
        };
        if counts.iter().any(is_doubled) || self.share_a_key(at, children) {
            self.object(at[BASE]);
        }
    }

    /// Whether two of the `children` of `at`, which different sides added, seem to be about one thing.
    fn share_a_key(&self, at: [Id; 3], children: &[Merged]) -> bool {
        let added = |side: usize| {
            let own =
                children.iter().filter(move |it| it.at[BASE].or(it.at[other(side)]).is_none());
            own.filter_map(move |it| it.at[side])
        };
        if added(OURS).next().and(added(THEIRS).next()).is_none() {
            return false;
        }
        let base = self.trees[BASE];
        let models = base.children(at[BASE]).filter(|&id| !base[id].is(Traits::TOKEN)).take(MODELS);
        let firsts = base.children(at[BASE]).filter_map(|id| words(base, id).next());
        let form = models.flat_map(|id| words(base, id)).chain(firsts).collect();
        let keys = |side: usize| {
            added(side).flat_map(|id| keys(self.trees[side], id, &form)).collect::<HashSet<_>>()
        };
        !keys(OURS).is_disjoint(&keys(THEIRS))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    Name(u64),
    /// The name with the parameters, for languages that overload names.
    Signature(u64),
    Number(u64),
    /// All of an item.
    Whole(u64),
}

fn claims(tree: &Tree, id: Id) -> [Option<Claim>; 3] {
    let Some(name) = tree[id].name else {
        let title = tree.title(id).filter(|_| tree[id].is(Traits::ENTRY));
        let is_whole = tree.is_item(id) && !tree[id].is(Traits::COMMENT);
        return [is_whole.then(|| Claim::Whole(tree[id].hash)), title.map(Claim::Name), None];
    };
    let parts = || tree.children(id).filter(|&child| !tree[child].is(Traits::COMMENT));
    let signature = tree[id].is(Traits::SCOPE).then(|| {
        let head = parts().skip_while(|&child| !tree[child].is(Traits::BINDS)).take(2);
        Claim::Signature(head.fold(name, |sum, child| digest((sum, tree[child].hash))))
    });
    // A constant: all after its name is numbers and operators, as in `1 << 3`.
    let leaves =
        tree.subtree(id).rev().filter(|&it| tree[it].is_leaf() && !tree[it].is(Traits::COMMENT));
    let value: Vec<Id> =
        leaves.take_while(|&it| tree[it].is(Traits::NUMBER | Traits::TOKEN)).collect();
    let is_constant = tree.is_item(id)
        && !tree[id].is(Traits::SCOPE)
        && !tree.text(id).contains(&b'{')
        && !tree.ancestors(id).any(|it| tree[it].is(Traits::SCOPE));
    let numbers = value.iter().filter(|&&it| is_constant && tree[it].is(Traits::NUMBER));
    let value = |&it: &Id| number(tree.text(it)).map_or(tree[it].hash, digest);
    let number = numbers.map(value).reduce(|sum, hash| digest((sum, hash)));
    [Some(Claim::Name(name)), signature, number.map(Claim::Number)]
}

/// The words of the node `id` outside its comments, in lower case.
fn words(tree: &Tree, id: Id) -> impl Iterator<Item = u64> {
    let leaves = tree.subtree(id).filter(|&it| tree[it].is_leaf() && !tree[it].is(Traits::COMMENT));
    leaves.flat_map(|it| runs_of_letters(tree.text(it))).map(folded)
}

fn folded(word: &[u8]) -> u64 {
    number(word).map_or_else(|| digest(word.to_ascii_lowercase()), digest)
}

/// The value of a whole number, in any base, with or without quotes and a suffix.
pub(super) fn number(text: &[u8]) -> Option<isize> {
    let text = text.to_str().ok()?.trim_matches(['"', '\'']).replace('_', "").to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((&text, 10));
    let len = digits.find(['u', 'l', 'i']).unwrap_or(digits.len());
    isize::from_str_radix(&digits[..len], radix).ok()
}

/// What may be the keys of the new node `id`, whatever its language: all that it declares, and its
/// first word that is not just of the `form` of its siblings. So `<s name="b">` has the key `b`.
fn keys(tree: &Tree, id: Id, form: &HashSet<u64>) -> Vec<u64> {
    let node = &tree[id];
    let is_prose =
        tree.subtree(id).take(4).chain([node.parent()]).any(|it| tree[it].is(Traits::PROSE));
    let is_listed = node.is(Traits::ENTRY)
        || !tree.is_item(id)
        || tree.source[node.bytes().end..].starts_with(b",");
    let is_step = !is_listed
        && !tree[node.parent()].is(Traits::MAP)
        && tree.ancestors(id).any(|it| tree[it].is(Traits::SCOPE));
    if is_step
        || node.is(Traits::IMPORT | Traits::TOKEN | Traits::TAG | Traits::TITLED)
        || is_prose && !tree.text(id).starts_with(b"|")
    {
        return Vec::new();
    }
    let is_outermost = |&name: &Id| {
        !tree
            .ancestors(name)
            .take_while(|&it| it > id)
            .any(|it| tree[it].is(Traits::BODY | Traits::SCOPE))
    };
    let declared = tree.subtree(id).filter(|&it| tree[it].is(Traits::BINDS)).filter(is_outermost);
    // All but the first name of a function are its parameters.
    let declared = declared.take(if node.is(Traits::SCOPE) { 1 } else { usize::MAX });
    let mut keys: Vec<u64> =
        declared.map(|it| folded(tree.text(it))).filter(|name| !form.contains(name)).collect();
    if keys.is_empty() && (is_listed || node.name.is_some()) {
        keys.extend(words(tree, id).find(|word| !form.contains(word)));
    }
    keys
}
