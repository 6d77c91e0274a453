//! Replicas of a history, which exchange their revisions in any order.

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
        let (whole, mut joined) = (tangle(rng, 40), Page::new());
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
        for _ in 0..15 {
            let [ours, theirs] = &late_pair(rng, 40);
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

#[test]
fn replicas_of_a_note_that_sync_crosswise_keep_every_item_once() {
    let rng = &mut Rng::with_seed(3);
    let options = MergeOptions::default().resolve(Rules::ALL).path("note.md");
    let mut first = Page::new();
    first.add("start".into(), [], "# Pack\n\n- passport\n").unwrap();
    let mut replicas = [first.clone(), first.clone(), first];
    let pull = |replicas: &mut [Page; 3], to: usize, from: usize| {
        let sent = log(&replicas[from], &replicas[to]);
        let page = &mut replicas[to];
        page.join_json(&sent).unwrap();
        if let [ours, theirs] = &Vec::from_iter(page.heads().cloned())[..] {
            let merged = page.merge(ours, theirs, &options, &Default::default()).unwrap();
            assert!(merged.conflicts.is_empty(), "{}", merged.text);
            let id = format!("merge {to} {}", page.revisions().len());
            page.add(id, [ours.clone(), theirs.clone()], merged.text).unwrap();
        }
    };
    let text = |page: &Page| page.text(page.heads().next().unwrap()).unwrap();
    let items = ["tea", "jam", "map", "hat", "pen", "soap", "rope", "book", "lamp", "coat"];
    for item in items {
        let page = &mut replicas[rng.usize(..3)];
        page.add_to_head(item.into(), format!("{}- {item}\n", text(page))).unwrap();
        pull(&mut replicas, rng.usize(..3), rng.usize(..3));
    }
    for (to, from) in [(0, 1), (0, 2), (1, 0), (2, 0)] {
        pull(&mut replicas, to, from);
    }
    let note = text(&replicas[0]);
    assert!(replicas.iter().all(|page| text(page) == note));
    assert!(items.iter().all(|item| note.matches(&format!("- {item}\n")).count() == 1), "{note}");
}
