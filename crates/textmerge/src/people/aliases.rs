//! The rule for which signatures are one person.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::bots::{AIDED, is_bot};
use super::variants::{count_people, is_variant};
use crate::output::text::readable;

/// An address with more names than this is a placeholder. Among the 7,500 addresses of ten projects,
/// nobody had more.
const MAX_NAMES: usize = 4;

/// So is one with more names than this that are not spellings of each other. Two are a change of name,
/// a nickname, or one name in two scripts.
const MAX_UNRELATED_NAMES: usize = 2;

/// How many people a note names before it only counts the rest.
const MOST_NAMED: usize = 8;

/// What machines, tutorials and teams put for a name, or before the `@`.
#[rustfmt::skip]
const PLACEHOLDERS: [&str; 28] = [
    "", "(no author)", "(unknown)", "admin", "administrator", "anonymous", "dev", "devnull",
    "ec2-user", "email", "info", "nobody", "none", "null", "root", "support", "team", "test",
    "ubuntu", "unknown", "user", "username", "vagrant", "you", "your name", "your.email",
    "your_email", "youremail",
];

/// How much a name says about who bears it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// Such as `root`. A program's name counts as one too, so that it joins no person.
    Placeholder,
    /// Such as `Tony` or `ann77`.
    Word,
    Full,
}

/// Where in a commit a signature stands. Git fills in an author, but a trailer is typed, and may be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    CoAuthor,
    Author,
}

/// The signatures that a command has met, each with its best role and its latest date in that.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roster(HashMap<(Vec<u8>, Vec<u8>), (Role, i64)>);

/// The one name that each person of a [`Roster`] goes by.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aliases(HashMap<(Vec<u8>, Vec<u8>), Vec<u8>>);

impl Aliases {
    /// The name of whoever signs as `name` and `email`. Two signatures are one person if this is
    /// the same for both.
    pub(crate) fn name<'a>(&'a self, name: &'a [u8], email: &[u8]) -> &'a [u8] {
        self.0.get(&(name.to_vec(), email.to_vec())).map_or(name, Vec::as_slice)
    }
}

/// People who were met under other names than the one that they go by, so that a reader can check.
#[derive(Clone, Debug, Default)]
pub(crate) struct Joined(BTreeMap<String, BTreeSet<String>>);

impl Joined {
    /// Notes that `signed` was counted as `name`. Another case needs no mention.
    pub(crate) fn add(&mut self, name: &[u8], signed: &[u8]) {
        if name != signed && comparable(name) != comparable(signed) {
            self.0.entry(readable(name)).or_default().insert(readable(signed));
        }
    }

    pub(crate) fn into_names(self) -> BTreeMap<String, BTreeSet<String>> {
        self.0
    }

    /// Such as `Ann Alder = ann77; Bo Birch = Bo`. Names that are least alike come first, since it is
    /// those that may be two people.
    pub(crate) fn describe(names: &BTreeMap<String, BTreeSet<String>>) -> Option<String> {
        let mut people = Vec::from_iter(names);
        people.sort_by_cached_key(|(name, others)| {
            let is_alike = |other: &String| is_variant(other, name) || is_variant(name, other);
            Reverse(others.iter().filter(|it| !is_alike(it)).map(|it| it.contains(' ')).max())
        });
        let named = people.iter().take(MOST_NAMED).map(|(name, others)| {
            others.iter().fold(name.to_string(), |all, other| format!("{all} = {other}"))
        });
        let rest =
            (people.len() > MOST_NAMED).then(|| format!("and {} more", people.len() - MOST_NAMED));
        let list = named.chain(rest).collect::<Vec<_>>().join("; ");
        (!people.is_empty())
            .then(|| format!("joined by address, unless .mailmap parts them: {list}"))
    }
}

impl Roster {
    pub(crate) fn add(&mut self, name: &[u8], email: &[u8], role: Role, time: i64) {
        let best = self.0.entry((name.to_vec(), email.to_vec())).or_insert((role, time));
        *best = (role, time).max(*best);
    }

    /// Joins the signatures that share an address or a name, in any case. A person goes by their
    /// latest full name, as an author if they are one. The order in which signatures were added does not count.
    ///
    /// A shared name never joins two people who each have a better one. Of these, the first two are
    /// one person by their address, and so are the last two, but `Tony` does not make all four one:
    ///
    /// ```text
    /// Tony Alder <a@x>    Tony <a@x>    Tony <b@x>    Tony Birch <b@x>
    /// ```
    pub(crate) fn aliases(&self) -> Aliases {
        let signatures = Vec::from_iter(&self.0);
        let signers = signatures.iter().map(|((n, e), (role, _))| Signer::new(n, e, *role));
        let mut signers = Vec::from_iter(signers);
        drop_mistyped_addresses(&mut signers);
        let mut groups = Groups::new(&signers);

        let mut by_address = BTreeMap::<_, Vec<_>>::new();
        for (number, signer) in signers.iter().enumerate() {
            by_address.entry(&signer.address).or_default().push(number);
        }
        let mut addresses = HashMap::<_, BTreeSet<_>>::default();
        for signer in signers.iter().filter(|signer| signer.strength == Strength::Full) {
            addresses
                .entry(&signer.name)
                .or_default()
                .extend(signer.address.as_ref().map(|_| &signer.address));
        }
        let bearers = |address: &Option<String>| by_address[address].iter().map(|&it| &signers[it]);
        let personal: BTreeSet<_> = (by_address.keys().copied())
            .filter(|address| address.as_ref().is_some_and(|it| !are_many(it, bearers(address))))
            .collect();
        let addresses_of =
            |signer: &Signer| addresses.get(&signer.name).into_iter().flatten().copied();
        for &address in &personal {
            // Two people who each have an address of their own only borrowed this one.
            let with_another = bearers(address).filter(|it| addresses_of(it).count() > 1);
            // Nor is one who shares an address with each of two others the same as both.
            let around = bearers(address).flat_map(addresses_of).filter(|it| personal.contains(it));
            let is_borrowed = full_names(bearers(address)) > 1
                && (unrelated_names(with_another) > 1
                    || full_names(around.flat_map(bearers)) > MAX_UNRELATED_NAMES);
            if !is_borrowed {
                let sharers = &by_address[address];
                sharers.iter().for_each(|&other| groups.join(sharers[0], other));
            }
        }

        // A name joins the groups that have no better one.
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (number, signer) in signers.iter().enumerate() {
            by_name.entry((signer.strength, &signer.name)).or_default().push(number);
        }
        for (&(strength, _), bearers) in &by_name {
            let (plain, _) = groups.split(bearers, strength);
            plain.iter().for_each(|&other| groups.join(plain[0], other));
        }
        // One that has only words for names joins a full name, if those words lead to no other.
        let mut candidates = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, bearers) in by_name.iter().filter(|((strength, _), _)| *strength == Strength::Word)
        {
            let (plain, named) = groups.split(bearers, Strength::Word);
            if let Some(&group) = plain.first() {
                candidates.entry(group).or_default().extend(named);
            }
        }
        for (group, named) in candidates.into_iter().filter(|(_, named)| named.len() == 1) {
            named.into_iter().for_each(|other| groups.join(group, other));
        }

        let mut best = HashMap::default();
        for (number, &((name, _), &(role, time))) in signatures.iter().enumerate() {
            let strength = signers[number].strength;
            let rank = (strength > Strength::Placeholder, role, strength, time, Reverse(name));
            let best = best.entry(groups.find(number)).or_insert(rank);
            *best = rank.max(*best);
        }
        let named = signatures.iter().enumerate().map(|(number, &(signature, _))| {
            let (.., Reverse(name)) = best[&groups.find(number)];
            (signature.clone(), name.clone())
        });
        Aliases(named.collect())
    }
}

/// `text` in lower case, with each accent spelled in one way.
fn comparable(text: &[u8]) -> String {
    readable(text).to_lowercase().nfc().collect()
}

/// A signature as it is [compared](comparable).
struct Signer {
    name: String,
    role: Role,
    strength: Strength,
    /// `None` if it is plainly not one person's own.
    address: Option<String>,
}

impl Signer {
    fn new(name: &[u8], email: &[u8], role: Role) -> Self {
        let is_bot = is_bot(name, email);
        let [name, mut address] = [name, email].map(comparable);
        // GitHub's private addresses come with and without the account's number.
        if address.ends_with("@users.noreply.github.com")
            && let Some((_, account)) = address.split_once('+')
        {
            address = account.to_owned();
        }
        let strength = if is_bot || PLACEHOLDERS.contains(&&*name) {
            Strength::Placeholder
        } else if name.split_whitespace().count() > 1 && !name.ends_with(AIDED) {
            Strength::Full
        } else {
            Strength::Word
        };
        let is_own = address.split_once('@').is_some_and(|(user, _)| {
            !PLACEHOLDERS.contains(&user) && !user.replace(['-', '_', '.'], "").contains("noreply")
        });
        Self { name, role, strength, address: (is_own && !is_bot).then_some(address) }
    }
}

/// A trailer with one author's full name and the address of another does not make the two one.
fn drop_mistyped_addresses(signers: &mut [Signer]) {
    let (mut names, mut by_address) = (HashSet::default(), HashMap::<_, Vec<_>>::default());
    for author in
        signers.iter().filter(|it| (it.role, it.strength) == (Role::Author, Strength::Full))
    {
        names.insert(author.name.clone());
        by_address.entry(author.address.clone()).or_default().push(author.name.clone());
    }
    for signer in
        signers.iter_mut().filter(|it| it.role == Role::CoAuthor && names.contains(&it.name))
    {
        let is_other = |owner: &String| count_people([&**owner, &*signer.name]) > 1;
        if by_address.get(&signer.address).is_some_and(|owners| owners.iter().all(is_other)) {
            signer.address = None;
        }
    }
}

/// Whether `signers`, who share `address`, have too many names for one person. An account's name that
/// is in the address is that of its owner, whatever else they are called.
fn are_many<'a>(address: &str, signers: impl Iterator<Item = &'a Signer>) -> bool {
    let names: BTreeSet<_> = signers.map(|it| (it.strength, &*it.name)).collect();
    let others = names.iter().filter(|&&(strength, name)| match strength {
        Strength::Placeholder => false,
        Strength::Word => !address.contains(name),
        Strength::Full => true,
    });
    names.len() > MAX_NAMES || count_people(others.map(|&(_, name)| name)) > MAX_UNRELATED_NAMES
}

/// How many people the full names of `signers` are, by their spelling.
fn full_names<'a>(signers: impl Iterator<Item = &'a Signer>) -> usize {
    let full = signers.filter(|signer| signer.strength == Strength::Full);
    count_people(BTreeSet::from_iter(full.map(|signer| &*signer.name)))
}

/// How many of the full names of `signers` have no word in common with an earlier one.
fn unrelated_names<'a>(signers: impl Iterator<Item = &'a Signer>) -> usize {
    let names: BTreeSet<_> = signers.map(|signer| (signer.strength, &signer.name)).collect();
    let (mut seen, mut unrelated) = (BTreeSet::new(), 0);
    for (_, name) in names.iter().filter(|(strength, _)| *strength == Strength::Full) {
        unrelated += usize::from(!name.split_whitespace().any(|word| seen.contains(word)));
        seen.extend(name.split_whitespace());
    }
    unrelated
}

/// Disjoint sets of signers, each known by its root.
struct Groups {
    parents: Vec<usize>,
    /// For a root, the strength of the best name in its set.
    strengths: Vec<Strength>,
}

impl Groups {
    fn new(signers: &[Signer]) -> Self {
        let strengths = signers.iter().map(|signer| signer.strength).collect();
        Self { parents: (0..signers.len()).collect(), strengths }
    }

    fn find(&mut self, mut signer: usize) -> usize {
        while self.parents[signer] != signer {
            self.parents[signer] = self.parents[self.parents[signer]];
            signer = self.parents[signer];
        }
        signer
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[second] = first;
        self.strengths[first] = self.strengths[first].max(self.strengths[second]);
    }

    /// The groups of `signers`: those whose best name has this `strength`, and the others.
    fn split(&mut self, signers: &[usize], strength: Strength) -> (Vec<usize>, Vec<usize>) {
        let roots: Vec<_> = signers.iter().map(|&signer| self.find(signer)).collect();
        roots.into_iter().partition(|&root| self.strengths[root] == strength)
    }
}

#[cfg(test)]
mod tests {
    use super::Role;

    /// The name that each of `signatures`, oldest first, goes by. A `+` marks a co-author.
    fn names(signatures: &str) -> String {
        let signatures = signatures.split(", ").map(|one| one.split_once(':').unwrap());
        let mut roster = super::Roster::default();
        for (time, (name, email)) in (0..).zip(signatures.clone()) {
            let role = if name.starts_with('+') { Role::CoAuthor } else { Role::Author };
            roster.add(name.trim_start_matches('+').as_bytes(), email.as_bytes(), role, time);
        }
        let aliases = roster.aliases();
        let signatures = signatures.map(|(name, email)| (name.trim_start_matches('+'), email));
        let names = signatures.map(|(name, email)| aliases.name(name.as_bytes(), email.as_bytes()));
        names.map(String::from_utf8_lossy).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_shared_address_or_name_is_one_person() {
        assert_eq!(names("An A:a@x, ann77:A@X, an a:b@x, al:b@x"), "an a, an a, an a, an a");
        assert_eq!(names("Ann Alder:a@x, Bo Birch:a@x"), "Bo Birch, Bo Birch");
        assert_eq!(names("Al A:a@x, Al A (aider):a@x"), "Al A, Al A");
        assert_eq!(names("Al A:a@x, al:a@x, al:b@x, root:b@x"), "Al A, Al A, Al A, Al A");
    }

    #[test]
    fn a_trailer_renames_no_author_and_joins_no_two() {
        assert_eq!(names("Ann Alder:a@x, +Dee Dale:a@x"), "Ann Alder, Ann Alder");
        assert_eq!(names("ann:a@x, +Dee Dale:a@x"), "ann, ann");
        assert_eq!(names("root:a@x, +Dee Dale:a@x"), "Dee Dale, Dee Dale");
        assert_eq!(names("A B:a@x, C D:c@x, +C D:a@x"), "A B, C D, C D");
        assert_eq!(names("ab7:a@x, A B:b@x, +A B:a@x"), "A B, A B, A B");
    }

    #[test]
    fn a_name_or_an_account_may_be_spelled_in_two_ways() {
        assert_eq!(names("Jose\u{301} R:a@x, Jos\u{e9} R:b@x"), "Jos\u{e9} R, Jos\u{e9} R");
        let private = "A B:77+ab@users.noreply.github.com, a-b:AB@users.noreply.github.com";
        assert_eq!(names(private), "A B, A B");
        assert_eq!(names("A B:77+ab@x, a-b:ab@x"), "A B, a-b");
    }

    #[test]
    fn a_placeholder_joins_nobody() {
        for address in ["", "none", "you@example.com", "root@localhost", "no-reply@x"] {
            assert_eq!(names(&format!("Ann:{address}, Bo:{address}")), "Ann, Bo");
        }
        assert_eq!(names("a:s@x, b:s@x, c:s@x, d:s@x, e:s@x"), "a, b, c, d, e");
        assert_eq!(names("A B:s@x, C D:s@x, A B:a@x, C D:c@x"), "A B, C D, A B, C D");
        assert_eq!(names("A B:s@x, C D:s@x, E F:s@x"), "A B, C D, E F");
        assert_eq!(names("Ann:a@x, root:a@x, root:b@x, Bo:b@x"), "Ann, Ann, Bo, Bo");
        assert_eq!(names("Ann:a@x, Release Bot:a@x"), "Ann, Release Bot");
    }

    #[test]
    fn no_chain_of_names_makes_one_person() {
        for all in [
            "Ann Alder, Ann Birch, Bo Birch, Bo Cedar",
            "ann, bob, cyd, dee",
            "Ann Alder, Bo Birch, cyd",
        ] {
            assert_eq!(names(&format!("{}:lab@x", all.replace(',', ":lab@x,"))), all);
        }
        assert_eq!(names("A B:a@x, C D:a@x, A B:b@x, E F:b@x"), "A B, C D, A B, E F");
        let one = names("Zoë K. Alder:z@x, Z. Alder:z@x, zalder7:z@x, Zoe Alder:z@x");
        assert_eq!(one, ["Zoe Alder"; 4].join(", "));
    }

    #[test]
    fn a_first_name_does_not_join_two_full_names() {
        assert_eq!(names("T A:a@x, T:a@x, T:b@x, T B:b@x, T:c@x"), "T A, T A, T B, T B, T");
    }
}
