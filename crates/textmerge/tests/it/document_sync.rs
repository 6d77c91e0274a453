//! Replicas of a history, which exchange their revisions in any order.

use std::collections::BTreeSet;

use fastrand::Rng;
use textmerge::blame_core::Pairing;
use textmerge::document::{Error, History};
use textmerge::merge::{MergeOptions, Rules};
use textmerge::spanshift_core::ByteOffset;

use crate::document::{late_pair, tangle};

type Page = History<String>;

fn log(page: &Page, known: &Page) -> Vec<u8> {
    let mut log = Vec::new();
    page.write_log(known.heads(), &mut log).unwrap();
    log
}

/// A replica that has `id` and its ancestors, and got them in some order of its own.
fn replica_of(whole: &Page, id: &str, rng: &mut Rng) -> Page {
    let (mut replica, mut wanted) = (Page::new(), vec![id]);
    while let Some(&id) = wanted.last() {
        let parents = whole.parents(id).unwrap();
        let missing = Vec::from_iter(parents.iter().filter(|parent| !replica.contains(**parent)));
        match rng.choice(missing) {
            Some(parent) => wanted.push(parent),
            None => {
                replica
                    .add(id.into(), parents.into_iter().cloned(), whole.text(id).unwrap())
                    .unwrap();
                wanted.pop();
            }
        }
    }
    replica
}

#[test]
fn any_order_of_exchange_gives_the_same_history_and_the_same_answers() {
    let (rng, mut criss_cross) = (&mut Rng::with_seed(1), 0);
    for _ in 0..4 {
        // Few histories have a pair with several merge bases, so they are drawn until one does.
        let (whole, crossed) = loop {
            let (whole, pair) = (tangle(rng, 40), || late_pair(rng, 40));
            let crosses = |[a, b]: &[String; 2]| whole.merge_bases(a, b).unwrap().len() > 1;
            if let Some(crossed) = std::iter::repeat_with(pair).take(200).find(crosses) {
                break (whole, crossed);
            }
        };
        let mut joined = Page::new();
        let mut ids = Vec::from_iter(whole.revisions());
        rng.shuffle(&mut ids);
        let mut added = 0;
        for id in ids {
            let other = replica_of(&whole, id, rng);
            added += match rng.bool() {
                true => joined.join(&other),
                false => joined.join_json(&log(&other, &joined)),
            }
            .unwrap();
        }
        assert_eq!(added, 40);
        assert!(joined.revisions().ne(whole.revisions()) && joined.heads().eq(whole.heads()));
        assert_eq!(log(&joined, &Page::new()), log(&whole, &Page::new()));
        for [ours, theirs] in &Vec::from_iter((0..14).map(|_| late_pair(rng, 40)).chain([crossed]))
        {
            let answers = |page: &Page| {
                let merged = page.merge(ours, theirs, &Default::default(), &Default::default());
                let words = page.words::<_, ByteOffset>(ours);
                format!("{merged:?} {words:?} {:?}", page.blame(ours))
            };
            assert_eq!(answers(&joined), answers(&whole));
            criss_cross += usize::from(whole.merge_bases(ours, theirs).unwrap().len() > 1);
        }
    }
    assert!(criss_cross >= 3, "{criss_cross}");
}

#[test]
fn a_log_leaves_out_what_the_other_replica_has() {
    let rng = &mut Rng::with_seed(2);
    let whole = tangle(rng, 30);
    let behind = replica_of(&whole, "r20", rng);
    let sent: serde_json::Value = serde_json::from_slice(&log(&whole, &behind)).unwrap();
    assert_eq!(sent["revisions"].as_array().unwrap().len(), 30 - behind.revisions().len());
}

#[test]
fn a_log_shows_that_two_replicas_gave_one_id_to_different_texts() {
    const SAMPLE: &[u8] = include_bytes!("../samples/history-v1-log.jsonl");
    let [mut ahead, mut behind, mut stranger] = ["tea\n", "tea\n", "milk\n"].map(|text| {
        let mut page = Page::new();
        page.add_to_head("start".into(), text).unwrap();
        page
    });
    let clash = Err(Error::DuplicateRevision { revision: "start".into() });
    assert_eq!(stranger.join_json(&log(&ahead, &stranger)), clash);
    ahead.add_to_head("a1".into(), "tea\njam\n").unwrap();
    assert_eq!(log(&ahead, &behind), SAMPLE);
    assert_eq!((behind.join_json(SAMPLE), stranger.join_json(SAMPLE)), (Ok(1), clash));
    assert_eq!(behind.text("a1"), ahead.text("a1"));
}

#[test]
fn a_join_that_fails_adds_nothing() {
    let mut ours = History::new();
    ours.add(1, [], "a\n").unwrap();
    let mut theirs = ours.clone();
    ours.add(3, [1], "ours\n").unwrap();
    theirs.add(2, [1], "b\n").unwrap();
    theirs.add(3, [1], "theirs\n").unwrap();
    assert_eq!(ours.join(&theirs), Err(Error::DuplicateRevision { revision: "3".into() }));
    assert_eq!(ours.join(&History::with_pairing(Pairing::Whitespace)), Err(Error::OtherPairing));
    assert!(ours.revisions().eq(&[1, 3]) && ours.heads().eq(&[3]));
    ours.add_to_head(2, "ours\nmore\n").unwrap();
    assert_eq!((ours.text(&2).unwrap(), ours.parents(&2)), ("ours\nmore\n".into(), Ok(vec![&3])));
}

/// How a note writes its one list: what stands before it, before each item, between two, and after it.
type Shape = [&'static str; 4];

const SHAPES: [Shape; 7] = [
    ["# Pack\n\n", "- ", "\n", "\n"],
    ["# Pack\n\n", "- [ ] ", "\n", "\n\nThat is all.\n"],
    ["# Pack\n\n", "1. ", "\n", "\n"],
    ["---\ntags:\n", "  - ", "\n", "\n---\n\nText.\n"],
    ["---\ntags: [", "", ", ", "]\n---\n\nText.\n"],
    ["---\ntags: ", "", ", ", "\n---\n\nText.\n"],
    ["# Pack\n\nFiled under ", "#", " ", "\n"],
];

fn write_list([head, marker, joint, tail]: Shape, items: &[String]) -> String {
    let line = |(nth, item)| format!("{}{item}", marker.replace('1', &format!("{nth}")));
    format!("{head}{}{tail}", Vec::from_iter((1..).zip(items).map(line)).join(joint))
}

fn read_list([head, marker, joint, tail]: Shape, text: &str) -> Option<Vec<String>> {
    let items = text.strip_prefix(head)?.strip_suffix(tail)?.split(joint);
    let item = |it: &str| {
        let it = it.trim_start_matches(|it: char| it.is_ascii_digit());
        Some(it.strip_prefix(marker.trim_start_matches('1'))?.to_owned())
    };
    items.map(item).collect()
}

/// What people do to a list. Each does that which comes before it too.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Habit {
    Append,
    Insert,
    Delete,
    Reword,
}

/// A replica, and the model of its list: all items that it has seen, less those that it saw go.
#[derive(Clone, Default)]
struct Replica {
    page: Page,
    seen: BTreeSet<String>,
    gone: BTreeSet<String>,
}

impl Replica {
    fn text(&self) -> String {
        self.page.text(self.page.heads().next().unwrap()).unwrap()
    }

    fn pull(&mut self, other: &Self, shape: Shape, id: String) -> Result<(), String> {
        self.page.join(&other.page).unwrap();
        self.seen.extend(other.seen.iter().cloned());
        self.gone.extend(other.gone.iter().cloned());
        let [ours, theirs] = &Vec::from_iter(self.page.heads().cloned())[..] else { return Ok(()) };
        let options = MergeOptions::default().resolve(Rules::ALL).path("note.md");
        let merged = self.page.merge(ours, theirs, &options, &Default::default()).unwrap();
        let mut items = read_list(shape, &merged.text).unwrap_or_default();
        let is_well_written = write_list(shape, &items) == merged.text;
        items.sort();
        let fault = if !merged.conflicts.is_empty() {
            "conflict"
        } else if items.iter().ne(self.seen.difference(&self.gone)) {
            "wrong items"
        } else if !is_well_written {
            "wrong layout"
        } else {
            self.page.add(id, [ours.clone(), theirs.clone()], merged.text).unwrap();
            return Ok(());
        };
        let texts = merged.bases.into_iter().chain([ours, theirs]).map(|id| self.page.text(id));
        Err(format!("{fault}: {:?}\n{}", Vec::from_iter(texts.flatten()), merged.text))
    }
}

/// Two to five replicas change a list and pull from each other, until all have everything.
fn sync_crosswise(seed: u64, shape: Shape, habit: Habit) -> Result<(), String> {
    let rng = &mut Rng::with_seed(seed);
    let is_tag = !shape[0].ends_with("\n\n");
    let words = if is_tag || habit < Habit::Reword { 1 } else { 3 };
    let word = |rng: &mut Rng| String::from_iter((0..6).map(|_| rng.char('g'..='z')));
    let fresh = |rng: &mut Rng| Vec::from_iter((0..words).map(|_| word(rng))).join(" ");
    let items = Vec::from_iter((0..rng.usize(1..4)).map(|_| fresh(rng)));
    let mut first = Replica { seen: items.iter().cloned().collect(), ..Default::default() };
    first.page.add("start".into(), [], write_list(shape, &items)).unwrap();
    let mut replicas = vec![first; rng.usize(2..=5)];
    // No item is changed twice, which would make rivals. One stays, so that there is a list.
    let mut taken = BTreeSet::from([items[0].clone()]);
    let count = replicas.len();
    for step in 0..16 {
        let replica = &mut replicas[rng.usize(..count)];
        let mut items = read_list(shape, &replica.text()).unwrap();
        let at = rng.usize(..items.len());
        if habit >= Habit::Delete && rng.u8(..3) == 0 && taken.insert(items[at].clone()) {
            let old = items.remove(at);
            if habit == Habit::Reword && rng.bool() {
                items.insert(at, format!("{}{}", &old[..old.len() - 6], word(rng)));
                taken.insert(items[at].clone());
            }
            replica.gone.insert(old);
        } else {
            let at = if habit >= Habit::Insert && rng.bool() { at } else { items.len() };
            items.insert(at, fresh(rng));
        }
        replica.seen.extend(items.iter().cloned());
        replica.page.add_to_head(word(rng), write_list(shape, &items)).unwrap();
        // Pulls cross, since each gets what the other had before any of them.
        let before = replicas.clone();
        for nth in 0..rng.usize(..3) {
            let id = format!("{} {step} {nth}", word(rng));
            replicas[rng.usize(..count)].pull(&before[rng.usize(..count)], shape, id)?;
        }
    }
    for (to, from) in (1..count).map(|it| (0, it)).chain((1..count).map(|it| (it, 0))) {
        let other = replicas[from].clone();
        replicas[to].pull(&other, shape, word(rng))?;
    }
    assert!(replicas.iter().all(|it| it.text() == replicas[0].text()));
    Ok(())
}

#[test]
fn replicas_of_a_note_that_sync_crosswise_keep_every_item_once() {
    for (nth, shape) in (0..).zip(SHAPES) {
        for habit in [Habit::Append, Habit::Insert, Habit::Delete, Habit::Reword] {
            for seed in 4 * nth..4 * nth + 4 {
                if let Err(fault) = sync_crosswise(seed, shape, habit) {
                    panic!("seed {seed}, {habit:?}: {fault}");
                }
            }
        }
    }
}

/// The merge of two replicas that both merged `a` and `b`, and ended with `ours` and `theirs`.
fn criss_cross([start, a, b, ours, theirs]: [&str; 5], path: &str, rules: Rules) -> Option<String> {
    let mut page = History::new();
    let parents: [&[u8]; 5] = [&[], &[0], &[0], &[1, 2], &[2, 1]];
    for ((id, parents), text) in (0..).zip(parents).zip([start, a, b, ours, theirs]) {
        page.add(id, parents.iter().copied(), text).unwrap();
    }
    let options = MergeOptions::default().resolve(rules).path(path);
    let merged = page.merge(&3, &4, &options, &Default::default()).unwrap();
    merged.conflicts.is_empty().then_some(merged.text)
}

#[test]
fn only_a_note_has_guesses_in_its_virtual_base_and_rivals_stay_rivals() {
    let added = ["- a\n", "- a\n- y\n", "- a\n- x\n", "- a\n- y\n- x\n", "- a\n- x\n- y\n"];
    assert_eq!(criss_cross(added, "note.md", Rules::ALL).as_deref(), Some(added[4]));
    assert_eq!(criss_cross(added, "note.md", Rules::KEEPING), None);
    assert_eq!(criss_cross(added, "note.txt", Rules::ALL), None);
    let [ham, tea] = ["- a\n- ham\n", "- a\n- tea\n"];
    assert_eq!(criss_cross(["- a\n- eggs\n", ham, tea, ham, tea], "note.md", Rules::ALL), None);
}

#[test]
fn a_clean_merge_of_a_note_does_not_bring_back_an_item_that_moved() {
    let [start, deleted, moved] =
        ["- x\n- a\n- b\n- c\n", "- a\n- b\n- c\n", "- a\n- b\n- c\n- x\n"];
    let merge = |rules| criss_cross([start, start, start, deleted, moved], "note.md", rules);
    assert_eq!(merge(Rules::ALL).as_deref(), Some(deleted));
    assert_eq!(merge(Rules::KEEPING).as_deref(), Some(moved));
}

#[test]
fn any_other_clean_merge_of_a_note_stays_as_it_is() {
    // The bullet turns the rows below it into its text, so that they seem to have moved.
    let table = |rows: &str| format!("| k | v |\n|---|---|\n{rows}");
    let [start, ours, theirs, merged] = [
        "| a | b |\n| c | d |\n| e | f |\n",
        "| a | b |\n| c | d |\n",
        "- new\n| a | b |\n| c | d |\n| e | f |\n",
        "- new\n| a | b |\n| c | d |\n",
    ]
    .map(table);
    let texts = [&start, &start, &start, &ours, &theirs].map(String::as_str);
    assert_eq!(criss_cross(texts, "note.md", Rules::ALL), Some(merged));
}
