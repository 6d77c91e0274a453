//! Which finding of a new scan continues each old one.
//!
//! Only findings of one tool and rule in one file can match, and each at most once. The passes go
//! from the surest sign to the weakest, so that of two calls to `eval` on one line, the old one
//! takes the finding at its own column, and the other is new.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use rayon::prelude::*;

use super::Run;
use super::location::{Location, SarifResult, Verdict};
use super::message::{gist, is_in_word, is_number, is_reworded, words};
use super::scope::{Scope, Scopes};
use super::severity::{self, Severity};
use crate::anchor::Status;
use crate::formats::json::{Node, Object, brief};
use crate::formats::region::address::decode;
use crate::formats::region::{Followed, Skipped, SourceFile, of_one_file};
use crate::formats::{Error, SpanFile};
use crate::threads;

/// A result, as it is compared with those of another scan.
#[derive(Default)]
pub(crate) struct Finding {
    tool: String,
    pub(super) rule: String,
    pub(super) path: String,
    pub(super) message: String,
    pub(super) verdict: Verdict,
    severity: Severity,
    /// How many locations it has, and its `occurrenceCount`.
    extent: [usize; 2],
    logical: LogicalName,
    /// The message without what moving or formatting changes.
    gist: String,
    /// The byte at which it starts.
    start: Option<usize>,
    /// The bytes of the line that it starts on. For an old one that may have become several.
    line: Option<RangeInclusive<usize>>,
    /// In its own revision. With none, it has no place in its file.
    words: Option<Words>,
    /// Whether an old one's text was found unchanged, in one place.
    is_intact: bool,
}

/// What the results of a run refer to.
struct Tables<'a> {
    rules: HashMap<String, Severity>,
    logical: Vec<Node<'a>>,
}

/// What a result's `logicalLocations` name: a function, a package, a resource.
#[derive(Default)]
struct LogicalName {
    words: Vec<String>,
    /// Those that neither its path nor its headings have. The others change with a rename.
    own: Vec<String>,
    /// The path that was scanned, if it has any words.
    path: String,
}

impl LogicalName {
    /// `listed` are the run's own logical locations.
    fn new(result: &Object, listed: &[Node], path: &str) -> Self {
        let name = |it: &Object| {
            it.string("fullyQualifiedName").or_else(|| it.string("name")).map(String::from)
        };
        let by_index = |it: &Object| name(&listed.get(it.get("index")?.whole_number()?)?.object()?);
        let locations = result.items("locations").into_iter().filter_map(Node::object);
        let logical =
            locations.flat_map(|it| it.items("logicalLocations")).filter_map(Node::object);
        let names: Vec<_> = logical.filter_map(|it| by_index(&it).or_else(|| name(&it))).collect();
        let all: Vec<_> = names.iter().flat_map(|name| words(name)).map(String::from).collect();
        let path = if all.is_empty() { "" } else { path };
        let mut name = Self { own: all.clone(), words: all, path: path.to_owned() };
        name.explain(path.as_bytes());
        name
    }

    /// Takes the words of `text` out of its own.
    fn explain(&mut self, text: &[u8]) {
        if !self.own.is_empty() {
            let text = String::from_utf8_lossy(&text[..text.len().min(REACH)]);
            self.own.retain(|own| !words(&text).any(|word| word == own));
        }
    }
}

/// The words at a finding, which are what a formatter leaves alone.
struct Words {
    line: String,
    /// The first few from its start on.
    onward: String,
    /// The first few of those that it marks.
    marked: String,
    /// The last few before its start, and the first few after its line that are in its block.
    around: [String; 2],
    scope: Scope,
    /// Where its block stands, and the words under that block's heading.
    block: Option<(Scope, String)>,
    /// The words of its line that its message has.
    named: String,
    /// Whether it points at some words within a line.
    is_pointed: bool,
}

impl Words {
    fn new(source: &SourceFile, scopes: &mut Scopes, bytes: Range<usize>, message: &str) -> Self {
        let (text, at, whole) = (source.text, bytes.start, source.line_around(bytes.start));
        let line = first_words(&text[whole.clone()], usize::MAX);
        let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
        let marked = first_words(&text[bytes.clone()], usize::MAX);
        let named = words(&line).filter(|&word| words(message).any(|other| other == word));
        let scope = scopes.at(at);
        let block = scopes.block(text.floor_char_boundary(whole.end + REACH));
        let end = block.as_ref().map_or(text.len(), |block| block.body.end.max(whole.end));
        let body = |bytes| first_words(text.get(bytes).unwrap_or_default(), usize::MAX);
        // Its columns may cut a word at either end.
        let word_start = at - (before.len() - before.trim_end_matches(is_in_word).len());
        let from = if text[at..].starts_with(is_in_word) { word_start } else { at };
        let before = words(before).rev().take(TELLING_WORDS).collect::<Vec<_>>().join(" ");
        Self {
            is_pointed: bytes.end <= whole.end && !marked.is_empty() && marked != line,
            named: named.collect::<Vec<_>>().join(" "),
            onward: first_words(&text[at..], TELLING_WORDS),
            marked: first_words(&text[from..], words(&marked).count().min(TELLING_WORDS)),
            around: [before, first_words(&text[whole.end..end], TELLING_WORDS)],
            block: block.map(|block| (block.outer, body(block.body))),
            scope,
            line,
        }
    }

    /// Whether more than a line says that two findings are one. The same line in another function,
    /// among other lines, is a twin. A function that was renamed keeps its body, and lines that were moved
    /// out of one together keep a neighbour.
    fn has_setting_of(&self, other: &Self) -> bool {
        let is_shared = |(own, other): (&String, &String)| !own.is_empty() && own == other;
        self.scope == other.scope
            || self.around.iter().zip(&other.around).any(is_shared)
            || self.block.is_some() && self.block == other.block
    }

    /// Whether most of what it marks, in words or in letters, is nowhere near `other`.
    fn is_missing_from(&self, other: &Self) -> bool {
        let near = [&other.marked, &other.line, &other.onward, &other.around[0], &other.around[1]];
        let (kept, gone): (Vec<_>, Vec<_>) = words(&self.marked).partition(|word| {
            near.iter().flat_map(|text| words(text)).any(|it| it.eq_ignore_ascii_case(word))
        });
        gone.len() > kept.len() || gone.concat().len() > kept.concat().len()
    }

    /// Whether the messages quote different numbers from their lines. Those are values, whatever the
    /// messages call them.
    fn has_other_values(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|it| Vec::from_iter(words(&it.named).filter(|it| is_number(it))));
        !own.is_empty() && !other.is_empty() && own != other
    }
}

/// How many words from its start on tell a finding from its like, however the lines are wrapped.
/// Eight cover a short statement, so that an edit of the next one seldom counts.
const TELLING_WORDS: usize = 8;
/// How many bytes are searched for words, since a minified line has thousands of findings.
const REACH: usize = 400;

/// How many new findings an old one is compared with in a pass, which keeps a file of twins from
/// taking quadratic time. Those that are left over are new.
const MOST_TRIED: usize = 256;

fn first_words(text: &str, count: usize) -> String {
    words(&text[..text.floor_char_boundary(REACH)]).take(count).collect::<Vec<_>>().join(" ")
}

impl Run<'_> {
    /// Describes each standing result in the revision that was scanned, whose files `text_of`
    /// reads. Those that do not fit it are also added to `misfits`.
    pub(crate) fn findings(
        &self,
        file: &SpanFile,
        text_of: impl Fn(&[u8]) -> Result<String, Error> + Sync,
        misfits: &mut Skipped,
    ) -> Result<Vec<Finding>, Error> {
        let line_of = |location: &Location| file.line_of(location.artifact.node);
        let results: Vec<_> = self.standing().collect();
        let rules = severity::of_rules(&self.object, &self.rules);
        let tables = Tables { rules, logical: self.object.items("logicalLocations") };
        let findings = results.par_iter().map(|result| Finding::unplaced(self, &tables, result));
        let mut findings: Vec<_> = threads::install(|| findings.collect());
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for (result, finding) in results.iter().zip(&mut findings) {
            let Some(location) = result.main() else { continue };
            match &location.path {
                None => {
                    let uri = brief(&decode(&location.uri));
                    misfits
                        .add(line_of(location), format_args!("its revision has no file '{uri}'"));
                }
                Some(_) if location.is_whole_file() => {}
                Some(path) => by_path.entry(path).or_default().push((location, finding)),
            }
        }
        let errors = by_path.into_par_iter().map(|(path, mut found)| {
            found.sort_by_cached_key(|(location, _)| location.first_line());
            let text = of_one_file(text_of(path.as_bytes()))?;
            let source = text.as_ref().map(|text| SourceFile::new(text, &self.line_ends));
            let mut scopes = Scopes::new(text.as_deref().unwrap_or_default());
            let errors = found.into_iter().filter_map(|(location, finding)| match &source {
                Ok(source) => {
                    Some((location, finding.place(location, source, &mut scopes, path).err()?))
                }
                Err(error) => Some((location, Error::clone(error))),
            });
            Ok(errors.collect::<Vec<_>>())
        });
        let errors: Vec<_> = threads::install(|| errors.collect::<Result<_, Error>>())?;
        for (location, error) in errors.into_iter().flatten() {
            misfits.add(line_of(location), error);
        }
        Ok(findings)
    }

    pub(super) fn rule_id(&self, result: &Object) -> Option<String> {
        let reference = result.object("rule");
        let listed = || {
            let index = result.get("ruleIndex").or_else(|| reference.as_ref()?.get("index"))?;
            self.rules.get(index.whole_number()?)?.object()?.string("id")
        };
        let named = result.string("ruleId").or_else(|| reference.as_ref()?.string("id"));
        named.map(String::from).or_else(|| listed().map(String::from))
    }
}

impl Finding {
    /// Whether it asks more of the author than `old` did.
    pub(super) fn is_worse_than(&self, old: &Self) -> bool {
        let has_spread = self.extent.iter().zip(&old.extent).any(|(new, old)| new > old);
        self.verdict > old.verdict
            || self.verdict > Verdict::Settled
                && (self.severity.is_above(old.severity) || has_spread)
    }

    /// All that [`is_worse_than`](Self::is_worse_than) compares.
    pub(super) fn weight(&self) -> (Verdict, Severity, [usize; 2]) {
        (self.verdict, self.severity, self.extent)
    }

    /// A finding by its rule, file and message alone.
    fn unplaced(run: &Run, tables: &Tables, result: &SarifResult) -> Self {
        let address = result.main().map(|it| it.address.as_deref().unwrap_or(&it.uri));
        let path = address.map(|it| run.checkout.path(it).unwrap_or_else(|| it.to_owned()));
        let path = path.unwrap_or_default();
        let message = result.object.object("message").map(|message| {
            let text = ["text", "markdown", "id"].iter().find_map(|name| message.string(name));
            let arguments = message.items("arguments").into_iter().filter_map(Node::string);
            text.into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
        });
        let message = message.unwrap_or_default();
        let rule = run.rule_id(&result.object).unwrap_or_default();
        let severity = tables.rules.get(&rule).copied().unwrap_or_default();
        let occurrences = result.object.get("occurrenceCount").and_then(Node::whole_number);
        Self {
            extent: [result.object.items("locations").len().max(1), occurrences.unwrap_or(1)],
            tool: run.tool.clone(),
            verdict: result.verdict(),
            severity: severity.overridden_by(Some(&result.object)),
            gist: gist(&message, &path, address.unwrap_or_default()),
            logical: LogicalName::new(&result.object, &tables.logical, &path),
            rule,
            path,
            message,
            ..Self::default()
        }
    }

    /// Where the region does not fit, which is an error, the start of its line still places it.
    fn place(
        &mut self,
        location: &Location,
        source: &SourceFile,
        scopes: &mut Scopes,
        path: &str,
    ) -> Result<(), Error> {
        let exact = match &location.parts[0].region {
            Ok(Some(region)) => region.bounds(source).map_err(|error| error.about(path)),
            Ok(None) => return Ok(()),
            Err(error) => Err(error.clone()),
        };
        let by_line = || Some(source.line(location.first_line()?)?.start);
        let bytes = exact.as_ref().ok().map(|bounds| bounds.bytes.clone());
        let bytes = bytes.or_else(|| by_line().map(|at| at..at));
        self.start = bytes.as_ref().map(|bytes| bytes.start);
        self.words = bytes.map(|bytes| Words::new(source, scopes, bytes, &self.message));
        if self.words.is_some() {
            scopes.lines().for_each(|line| self.logical.explain(line));
        }
        exact.map(drop)
    }

    /// Puts an old finding where its `result` and the `line` that it starts on went.
    pub(crate) fn relocate(&mut self, result: &SarifResult, line: Option<&Followed>) {
        let region = result.main().and_then(Location::followed);
        (self.start, self.line) = (None, None);
        let Some(any) = line.or(region) else { return };
        let is_line_gone = line.is_some_and(|line| line.status == Status::Deleted);
        // A word such as `eval` that turns up elsewhere when its line is gone is another call.
        let is_short = region.and_then(Followed::lines).is_some_and(|[first, last]| first == last);
        let worst = if is_line_gone && is_short { Status::Kept } else { Status::Ambiguous };
        let region = region.filter(|region| region.status <= worst);
        let path = &region.unwrap_or(any).new_path;
        let line = line.filter(|line| !is_line_gone && line.new_path == *path);
        let [start, whole] = [region, line].map(|it| Some(it?.region.as_ref()?.bytes.clone()));
        self.path.clone_from(path);
        self.start = start.map(|bytes| bytes.start);
        self.line = whole.map(|bytes| bytes.start..=bytes.end);
        self.is_intact = region.is_some_and(|region| region.status <= Status::Moved);
    }

    fn may_continue(&self, old: &Self) -> bool {
        let words = self.words.as_ref().zip(old.words.as_ref());
        let is_renamed = self.logical.path != old.logical.path
            || words.is_some_and(|(new, old)| new.scope != old.scope);
        let is_about_the_same = self.logical.words == old.logical.words
            || old.logical.words.is_empty()
            || is_renamed && self.logical.own == old.logical.own;
        let is_replaced = |(new, was): (&Words, &Words)| {
            !old.is_intact && (was.is_missing_from(new) || new.is_missing_from(was))
                || self.message != old.message && new.has_other_values(was)
        };
        is_about_the_same
            && words.is_none_or(|(new, old)| new.has_setting_of(old))
            && !words.is_some_and(is_replaced)
    }

    fn kind(&self) -> [&str; 3] {
        [&self.tool, &self.rule, &self.path]
    }
}

/// Where a pass lets an old finding look, if it takes part.
type Reach = fn(&Finding) -> Option<RangeInclusive<usize>>;

/// The start of a new finding that has no place.
const NOWHERE: usize = usize::MAX;
const ANYWHERE: RangeInclusive<usize> = 0..=NOWHERE;

/// For each of `new`, the index of its match among `old`.
pub(super) fn pair(old: &[Finding], new: &[Finding]) -> Vec<Option<usize>> {
    let (of_new, is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let mut pairs = Pairs { old, new, of_new, is_taken, by_verdict: true };
    run_passes(&mut pairs);
    // What is left may be a check that went from passing to failing, a finding now suppressed, or one
    // with another level.
    if pairs.of_new.contains(&None) && pairs.is_taken.contains(&false) {
        pairs.by_verdict = false;
        run_passes(&mut pairs);
    }
    pairs.of_new
}

fn run_passes(pairs: &mut Pairs) {
    let at_start: Reach = |old| old.start.map(|start| start..=start);
    let on_line: Reach = |old| old.line.clone();
    for reach in [at_start, on_line] {
        pairs.pass(reach, |it| Some(&it.message));
        pairs.pass(reach, |it| Some(&it.gist));
    }
    // The tool has reworded its message about the same words. A whole line shows nothing, since
    // scanners put all that they find in a lock file or an image on one line.
    pairs.pass_if(
        |old| old.start.filter(|_| old.is_intact).map(|at| at..=at),
        |it| Some(&it.words.as_ref().filter(|it| it.is_pointed && !it.named.is_empty())?.named),
        |old, new| is_reworded(&old.gist, &new.gist),
    );
    // The text was lost or has several copies, and the new scan knows better where it is.
    let astray: Reach = |old| (!old.is_intact).then_some(ANYWHERE);
    pairs.pass(astray, |it| Some((&it.gist, &it.words.as_ref()?.line)));
    pairs.pass(astray, |it| Some((&it.gist, &it.words.as_ref()?.onward)));
    // Findings about a whole file or none, or in one that cannot be read, are only counted.
    let unplaced: Reach = |old| old.words.is_none().then_some(ANYWHERE);
    let among_unplaced: Reach = |old| (!old.is_intact).then_some(NOWHERE..=NOWHERE);
    for reach in [unplaced, among_unplaced] {
        pairs.pass(reach, |it| Some(&it.message));
        pairs.pass(reach, |it| Some(&it.gist));
    }
}

struct Pairs<'a> {
    old: &'a [Finding],
    new: &'a [Finding],
    of_new: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// Whether only findings of the same [`weight`](Finding::weight) match.
    by_verdict: bool,
}

impl<'a> Pairs<'a> {
    /// Gives each free old finding the first free new one within its `reach` that has its `key`.
    fn pass<K: Hash + Eq>(&mut self, reach: Reach, key: impl Fn(&'a Finding) -> Option<K>) {
        self.pass_if(reach, key, |_, _| true);
    }

    /// As [`pass`](Self::pass), for an old and a new finding that also `fit`.
    fn pass_if<K: Hash + Eq>(
        &mut self,
        reach: Reach,
        key: impl Fn(&'a Finding) -> Option<K>,
        fit: fn(&Finding, &Finding) -> bool,
    ) {
        let by_verdict = self.by_verdict;
        let kind = |it: &'a Finding| (it.kind(), by_verdict.then_some(it.weight()));
        let mut free = HashMap::<_, BTreeSet<_>>::default();
        for (index, new) in self.new.iter().enumerate().filter(|it| self.of_new[it.0].is_none()) {
            if let Some(key) = key(new) {
                let start = new.start.unwrap_or(NOWHERE);
                free.entry((kind(new), key)).or_default().insert((start, index));
            }
        }
        for (index, old) in self.old.iter().enumerate() {
            if !self.is_taken[index]
                && let Some((reach, key)) = reach(old).zip(key(old))
                && let Some(free) = free.get_mut(&(kind(old), key))
                && let Some(&found) = (free.range((*reach.start(), 0)..).take(MOST_TRIED))
                    .take_while(|(start, _)| reach.contains(start))
                    .find(|&&(_, new)| self.new[new].may_continue(old) && fit(old, &self.new[new]))
            {
                free.remove(&found);
                (self.of_new[found.1], self.is_taken[index]) = (Some(index), true);
            }
        }
    }
}
