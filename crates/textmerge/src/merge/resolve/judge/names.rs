//! Names in a merge: none is brought in twice, and none is used that is gone or has changed.
//!
//! The scopes are a rough model of any language's. That does no harm, since only a difference
//! counts: what the model gets wrong in the result, it gets wrong in the sides too.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::matching::Matching;
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, other};
use crate::merge::resolve::version::Version;
use crate::tree::words::runs_of_letters;
use crate::tree::{Id, ROOT, Traits, Tree, digest};

/// What one version declares and uses.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// How often each identifier occurs.
    all: HashMap<&'a [u8], usize>,
    declared: HashSet<&'a [u8]>,
    /// How often each is used where no declaration of it is in sight.
    unbound: HashMap<&'a [u8], usize>,
    /// How often each definition and each imported name is given, by its path from the root.
    paths: HashMap<u64, usize>,
    /// For each declared name, a digest of how it can be used: its keywords and its parameters.
    heads: HashMap<&'a [u8], u64>,
}

impl<'a> Names<'a> {
    /// Only the identifiers that are `wanted` are looked at.
    pub(super) fn of(tree: &Tree<'a>, wanted: &HashSet<&[u8]>) -> Self {
        let mut names = Self::default();
        // Where each scope first declares each name.
        let mut declarations: HashMap<(Id, &[u8]), Id> = HashMap::default();
        let mut uses = Vec::new();
        let scopes =
            |id: Id| tree.ancestors(id).filter(|&it| it == ROOT || tree[it].is(Traits::SCOPE));
        for id in tree.subtree(ROOT) {
            let node = &tree[id];
            for word in spelled(tree, id).filter(|word| wanted.contains(word)) {
                *names.all.entry(word).or_default() += 1;
            }
            if node.is(Traits::NAME) && !wanted.contains(tree.text(id)) {
                continue;
            } else if node.is(Traits::TOKEN) && tree.text(id) == b"await" && !is_in_async(tree, id)
            {
                *names.unbound.entry(b"await").or_default() += 1;
            } else if node.is(Traits::BINDS) {
                // A function's own name is declared around it.
                let is_own =
                    |&scope: &Id| scope != ROOT && tree[scope].name == Some(digest(tree.text(id)));
                let scope = scopes(id).find(|scope| !is_own(scope)).unwrap_or(ROOT);
                declarations.entry((scope, tree.text(id))).or_insert(id);
                names.declared.insert(tree.text(id));
                names.heads.entry(tree.text(id)).or_insert_with(|| head(tree, id));
            } else if node.is(Traits::NAME) {
                uses.push((id, tree.text(id)));
            } else if node.is(Traits::LITERAL) {
                uses.extend(
                    interpolated(tree.text(id))
                        .filter(|name| wanted.contains(name))
                        .map(|name| (id, name)),
                );
            }
            if let Some(path) = path(tree, id) {
                *names.paths.entry(path).or_default() += 1;
            }
        }
        for (id, name) in uses {
            let is_in_sight = |scope: Id| {
                declarations.get(&(scope, name)).is_some_and(|&at| {
                    // A function runs later than what stands after it.
                    let is_outer = scope == ROOT || tree[tree[at].parent()].is(Traits::DEFINITION);
                    at < id || is_outer && scopes(id).next() != Some(ROOT)
                })
            };
            let is_bound = names.declared.contains(name)
                && (tree[id].is(Traits::MEMBER) || scopes(id).any(is_in_sight));
            if !is_bound {
                *names.unbound.entry(name).or_default() += 1;
            }
        }
        names
    }

    /// Whether these, the names of a result, clash as those of the base, ours and theirs do not.
    pub(super) fn clash(&self, versions: [&Self; 3]) -> bool {
        let has_lost_its_declaration = |(name, &count): (&&[u8], &usize)| {
            count > bound(versions.map(|it| it.unbound.get(name).copied().unwrap_or(0)))
        };
        // A name from another file, which one side no longer uses: most likely it was renamed there.
        let was_removed = |name: &&[u8]| {
            let [base, ours, theirs] = versions.map(|it| it.all.contains_key(name));
            base && !(ours && theirs) && !self.declared.contains(name)
        };
        let is_doubled = |(path, &count): (&u64, &usize)| {
            count > 1
                && [OURS, THEIRS]
                    .iter()
                    .all(|&side| versions[side].paths.get(path).is_none_or(|&it| it <= 1))
        };
        let is_used_as_it_was = |(name, old): (&&[u8], &u64)| {
            let count = |version: usize| versions[version].all.get(name);
            [OURS, THEIRS].into_iter().any(|side| {
                versions[side].heads.get(name).is_some_and(|new| new != old)
                    && versions[other(side)].heads.get(name) == Some(old)
                    && count(other(side)) > count(BASE)
            })
        };
        self.unbound.iter().any(has_lost_its_declaration)
            || versions[BASE].heads.iter().any(is_used_as_it_was)
            || self.all.keys().any(was_removed)
            || self.paths.iter().any(is_doubled)
    }
}

/// The words of the leaf `id` that may name something. Data and strings refer to things too, unless
/// they are running text or a version.
fn spelled<'a>(tree: &Tree<'a>, id: Id) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let (node, text) = (&tree[id], tree.text(id));
    let is_macro = || text.starts_with(b"\\") || tree.source[..node.bytes().start].ends_with(b"\\");
    let is_word = node.is_leaf()
        && !node.is(Traits::TOKEN | Traits::COMMENT | Traits::NUMBER | Traits::NAME | Traits::TAG)
        && (!tree[node.parent()].is(Traits::PROSE) || is_macro());
    let is_code =
        || node.is(Traits::CODE) || !text.contains(&b' ') && Version::find(text).is_none();
    let words = runs_of_letters(if is_word && is_code() { text } else { b"" });
    words.filter(|word| !word[0].is_ascii_digit()).chain(node.is(Traits::NAME).then_some(text))
}

/// Stands for what the declaration of the name `id` asks of its uses: whether it is `mut` or `async`,
/// and how many arguments it needs.
fn head(tree: &Tree, id: Id) -> u64 {
    let owner = tree[id].parent();
    let keywords = tree
        .children(owner)
        .map(|it| tree.text(it))
        .filter(|it| matches!(*it, b"mut" | b"async" | b"const" | b"static"));
    let parameters = tree.children(owner).find(|&it| it > id && tree.text(it).starts_with(b"("));
    let is_needed = |&it: &Id| {
        !tree[it].is(Traits::TOKEN | Traits::COMMENT)
            && tree.text(it).find_byteset(b"=?").is_none()
            && !tree.text(it).starts_with(b"*")
    };
    keywords.fold(
        parameters.map_or(0, |list| tree.children(list).filter(is_needed).count() as u64),
        |sum, word| digest((sum, word)),
    )
}

/// Whether the function around `id` says `async`, or there is none.
fn is_in_async(tree: &Tree, id: Id) -> bool {
    let function = tree.ancestors(id).find(|&it| {
        tree[it].is(Traits::SCOPE)
            && !tree[it].is(Traits::BODY)
            && !tree.text(it).starts_with(b"for")
    });
    function.is_none_or(|function| (function..id).any(|it| tree.text(it) == b"async"))
}

/// The identifiers that a side added, removed or moved. No other can be in a clash.
pub(super) fn touched<'a>(trees: [&Tree<'a>; 3], matchings: [&Matching; 2]) -> HashSet<&'a [u8]> {
    let mut names = HashSet::default();
    let mut note = |tree: &Tree<'a>, id: Id| {
        names.extend(spelled(tree, id));
        if tree[id].is(Traits::LITERAL) {
            names.extend(interpolated(tree.text(id)));
        }
    };
    let base = trees[BASE];
    for (side, matching) in [trees[OURS], trees[THEIRS]].into_iter().zip(matchings) {
        let is_kept = |old: Option<Id>, new: Option<Id>| {
            old.zip(new).is_some_and(|(old, new)| base[old].hash == side[new].hash)
        };
        base.subtree(ROOT)
            .filter(|&id| !is_kept(Some(id), matching.in_side(id)))
            .for_each(|id| note(base, id));
        side.subtree(ROOT)
            .filter(|&id| !is_kept(matching.in_base(id), Some(id)))
            .for_each(|id| note(side, id));
        matching.moved.iter().flat_map(|&id| side.subtree(id)).for_each(|id| note(side, id));
    }
    names
}

/// The most that a merge can have of something that the base, ours and theirs have so often.
pub(super) fn bound([base, ours, theirs]: [usize; 3]) -> usize {
    (ours + theirs).saturating_sub(base).max(ours).max(theirs)
}

/// Stands for a definition and those around it, or for the name that an import brings in.
fn path(tree: &Tree, id: Id) -> Option<u64> {
    let node = &tree[id];
    let name = if node.is(Traits::DEFINITION) && tree[node.parent()].name != node.name {
        node.name?
    } else if node.is(Traits::BINDS)
        && tree.ancestors(id).take(6).any(|it| tree[it].is(Traits::IMPORT))
    {
        // Only the last of `a.b.c` is brought in, and `import` has more to say of `from a`.
        let after = tree.source[node.bytes().end..].trim_start_with(|it| it == ' ');
        let is_last = after.first().is_none_or(|byte| b",;})#/\r\n".contains(byte));
        (is_last || after.starts_with(b"::{self")).then(|| digest(tree.text(id)))?
    } else if node.is(Traits::LITERAL)
        && id == node.parent() + 1
        && tree[node.parent()].is(Traits::IMPORT)
    {
        // A package of Go goes by the end of its path.
        digest(runs_of_letters(tree.text(id)).last()?)
    } else {
        return None;
    };
    let around = tree.ancestors(id).filter(|&it| tree[it].is(Traits::DEFINITION | Traits::SCOPE));
    around.map(|it| tree[it].name).try_fold(name, |path, name| Some(digest((path, name?))))
}

/// The words of a string that may be variables: those just after `{` or `$`.
fn interpolated(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = memchr::memchr2_iter(b'{', b'$', text).map(|at| &text[at + 1..]);
    starts
        .filter(|rest| rest.first().is_some_and(|it| it.is_ascii_alphabetic() || *it == b'_'))
        .filter_map(|rest| runs_of_letters(rest).next())
}

/// Where both sides added the same item to one definition, but in different places of it.
pub(super) fn added_twice(
    trees: [&Tree; 3],
    added: &[(usize, Vec<Id>, Range<usize>)],
) -> Vec<Range<usize>> {
    let mut places: HashMap<(u64, u64), [Option<&Range<usize>>; 2]> = HashMap::default();
    for (side, nodes, place) in added {
        let tree = trees[*side];
        for &id in nodes.iter().filter(|&&id| tree.is_item(id) && !tree[id].is(Traits::COMMENT)) {
            let owners = tree.ancestors(id).filter(|&it| {
                tree[it].name.is_some() || tree[it].is(Traits::SCOPE) && !tree[it].is(Traits::BODY)
            });
            let owner = owners.fold(0, |path, it| digest((path, tree[it].name)));
            places.entry((owner, tree[id].hash)).or_default()[side - OURS] = Some(place);
        }
    }
    places
        .into_values()
        .filter(|both| both.iter().all(Option::is_some))
        .flatten()
        .flatten()
        .cloned()
        .collect()
}
