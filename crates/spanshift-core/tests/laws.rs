//! The laws of change sets, the live set and units, on seeded random input.

use fastrand::Rng;
use spanshift_core::{
    ByteOffset, ChangeSet, CharOffset, ContentChange, Edit, Error, Fate, LineEnds, Overlap, Policy,
    Position, Span, SpanSet, Stick, TextIndex, Utf16Offset, shift_span,
};

fn seeds() -> impl Iterator<Item = Rng> {
    (0..400).map(Rng::with_seed)
}

fn span(rng: &mut Rng, len: usize) -> Span {
    let start = rng.usize(..=len);
    let longest = if rng.bool() { 4 } else { len };
    Span::new(start, len.min(start + rng.usize(..=longest))).unwrap()
}

fn edit(rng: &mut Rng, len: usize) -> Edit {
    let start = rng.usize(..=len);
    Edit::new(start, len.min(start + rng.usize(..5)), rng.usize(..5)).unwrap()
}

/// Edits with at least `gap` units between them.
fn changes(rng: &mut Rng, len: usize, gap: usize) -> ChangeSet {
    let (mut edits, mut start) = (Vec::new(), rng.usize(..4));
    while start <= len {
        let end = len.min(start + rng.usize(..4));
        edits.push(Edit::new(start, end, rng.usize(..4)).unwrap());
        start = end + gap + rng.usize(..4) * rng.usize(..5);
    }
    rng.shuffle(&mut edits);
    ChangeSet::new(len, edits).unwrap()
}

fn policy(rng: &mut Rng) -> Policy {
    let mut stick = || if rng.bool() { Stick::Left } else { Stick::Right };
    Policy::default().start(stick()).end(stick())
}

/// A text in which each old unit is its own offset and each new unit is `None`.
fn edited(mut text: Vec<Option<usize>>, changes: &ChangeSet) -> Vec<Option<usize>> {
    for edit in changes.edits().rev() {
        text.splice(edit.replaced().range(), vec![None; edit.new_len()]);
    }
    text
}

fn numbered(len: usize) -> Vec<Option<usize>> {
    (0..len).map(Some).collect()
}

fn through(edit: Edit, span: Span, policy: Policy) -> (Span, Fate) {
    let mapped = ChangeSet::new(10_000, [edit]).unwrap().map_span(span, policy).unwrap();
    (mapped.span, mapped.fate)
}

#[test]
fn the_batch_the_live_set_and_edit_by_edit_mapping_agree() {
    for mut rng in seeds() {
        let (changes, policy) = (changes(&mut rng, 60, 1), policy(&mut rng));
        let spans: Vec<_> = (0..40).map(|_| span(&mut rng, 60)).collect();
        let mut batch = spans.clone();
        let fates = changes.map_spans(&mut batch, policy).unwrap();

        let mut live = SpanSet::new();
        let ids: Vec<_> = spans.iter().map(|&s| live.insert_with(s, (), policy).unwrap()).collect();
        for edit in changes.edits().rev() {
            live.apply(edit).unwrap();
        }

        for (i, &span) in spans.iter().enumerate() {
            let stepped = changes.edits().rev().fold((span, Fate::Intact), |(span, fate), edit| {
                let (span, next) = through(edit, span, policy);
                (span, fate.max(next))
            });
            assert_eq!(stepped, (batch[i], fates[i]), "{span:?} {changes:?}");
            let survivor = (fates[i] != Fate::Deleted).then_some(batch[i]);
            assert_eq!(live.get(ids[i]).map(|entry| entry.span), survivor);
        }
    }
}

#[test]
fn a_span_is_intact_exactly_when_it_covers_the_same_text() {
    for mut rng in seeds() {
        let changes = changes(&mut rng, 60, 0);
        let (old, new) = (numbered(60), edited(numbered(60), &changes));
        assert_eq!(changes.new_len(), new.len());
        for _ in 0..40 {
            let span = span(&mut rng, 60);
            let mapped = changes.map_span(span, policy(&mut rng)).unwrap();
            let (before, after) = (&old[span.range()], &new[mapped.span.range()]);
            let surviving: Vec<_> = before.iter().filter(|unit| new.contains(unit)).collect();
            assert_eq!(after.iter().filter(|unit| unit.is_some()).collect::<Vec<_>>(), surviving);
            match mapped.fate {
                Fate::Intact => assert_eq!(before, after),
                Fate::Edited => assert!(before != after && !after.is_empty()),
                Fate::Deleted => assert!(after.is_empty()),
            }
        }
    }
}

#[test]
fn keep_start_is_the_rule_and_clipping_agrees_unless_an_end_is_inside_the_edit() {
    let ranges = || (0..7).flat_map(|start| (start..7).map(move |end| (start, end)));
    for ((start, end), new_len) in ranges().flat_map(|range| (0..4).map(move |len| (range, len))) {
        let edit = Edit::new(start, end, new_len).unwrap();
        for span in ranges().map(|(start, end)| Span::new(start, end).unwrap()) {
            let survivor = |overlap| {
                let (span, fate) = through(edit, span, Policy::default().overlap(overlap));
                (fate != Fate::Deleted).then_some(span)
            };
            let rule = shift_span(span, edit).unwrap();
            assert_eq!(survivor(Overlap::KeepStart), rule, "{span:?} {edit:?}");
            if [span.start(), span.end()].iter().all(|&at| at <= start || at >= end) {
                assert_eq!(survivor(Overlap::Clip), rule, "{span:?} {edit:?}");
            }
        }
    }
}

#[test]
fn a_composed_change_maps_untouched_spans_as_its_parts_do() {
    let (policy, mut untouched) = (Policy::default(), 0);
    for mut rng in seeds() {
        let first = changes(&mut rng, 60, 0);
        let second = changes(&mut rng, first.new_len(), 0);
        let both = first.compose(&second).unwrap();
        assert_eq!(edited(numbered(60), &both), edited(edited(numbered(60), &first), &second));
        assert_eq!(both.invert().invert(), both);
        for span in (0..40).map(|_| span(&mut rng, 60)).filter(|span| !span.is_empty()) {
            let middle = first.map_span(span, policy).unwrap();
            let last = second.map_span(middle.span, policy).unwrap();
            if (middle.fate, last.fate) == (Fate::Intact, Fate::Intact) {
                untouched += 1;
                assert_eq!(both.map_span(span, policy).unwrap(), last);
                assert_eq!(both.invert().map_span(last.span, policy).unwrap().span, span);
            }
        }
    }
    assert!(untouched > 1000);
}

#[test]
fn a_sequence_has_the_effect_of_its_edits_in_turn() {
    for mut rng in seeds() {
        let (mut text, mut edits) = (numbered(40), Vec::new());
        for _ in 0..rng.usize(..20) {
            let edit = edit(&mut rng, text.len());
            text.splice(edit.replaced().range(), vec![None; edit.new_len()]);
            edits.push(edit);
        }
        assert_eq!(edited(numbered(40), &ChangeSet::from_sequence(40, edits).unwrap()), text);
    }
}

#[test]
fn the_live_set_agrees_with_a_plain_list() {
    for mut rng in seeds().take(60) {
        let (mut live, mut list) = (SpanSet::new(), Vec::new());
        for step in 0..300 {
            if rng.bool() {
                let overlap = if rng.bool() { Overlap::Clip } else { Overlap::KeepStart };
                let (span, policy) = (span(&mut rng, 80), policy(&mut rng).overlap(overlap));
                list.push((live.insert_with(span, step, policy).unwrap(), span, step, policy));
            } else if rng.u8(..4) == 0 && !list.is_empty() {
                let (id, span, payload, _) = list.swap_remove(rng.usize(..list.len()));
                assert_eq!(live.remove(id).map(|e| (e.span, e.payload)), Some((span, payload)));
                assert_eq!(live.remove(id), None);
            } else {
                let edit = edit(&mut rng, 80);
                let mut deleted = live.apply(edit).unwrap();
                list.retain_mut(|(id, span, _, policy)| {
                    let fate;
                    (*span, fate) = through(edit, *span, *policy);
                    let reported = deleted.extract_if(.., |e| e.id == *id).next().map(|e| e.span);
                    assert_eq!(reported, (fate == Fate::Deleted).then_some(*span));
                    fate != Fate::Deleted
                });
            }
            let range = span(&mut rng, 90);
            let touches = |span: Span| span.start() <= range.end() && span.end() >= range.start();
            let mut expected: Vec<_> =
                list.iter().filter(|e| touches(e.1)).map(|e| (e.1, e.2)).collect();
            let mut found: Vec<_> = live.touching(range).map(|e| (e.span, *e.payload)).collect();
            assert!(found.is_sorted_by_key(|(span, _)| span.start()));
            found.sort();
            expected.sort();
            assert_eq!(found, expected);
            assert_eq!((live.len(), live.iter().count()), (list.len(), list.len()));
        }
    }
}

#[test]
fn units_and_positions_round_trip() {
    for mut rng in seeds() {
        let pieces = ["a", "bc ", "é", "語", "😀", "\n", "\r\n", "\r"];
        let kinds = rng.usize(1..=pieces.len());
        let text: String = (0..rng.usize(..120)).map(|_| pieces[rng.usize(..kinds)]).collect();
        let index = TextIndex::new(&text);
        for byte in 0..=text.len() {
            let Some(before) = text.get(..byte) else {
                let error = index.convert::<_, CharOffset>(ByteOffset(byte));
                assert!(matches!(error, Err(Error::InsideCharacter { .. })));
                continue;
            };
            let chars = CharOffset(before.chars().count());
            let utf16 = Utf16Offset(before.encode_utf16().count());
            assert_eq!(index.convert(ByteOffset(byte)), Ok(chars));
            assert_eq!(index.convert(chars), Ok(utf16));
            assert_eq!(index.convert(utf16), Ok(ByteOffset(byte)));
            if text[byte..].starts_with('😀') {
                let error = index.convert::<_, ByteOffset>(Utf16Offset(utf16.0 + 1));
                assert!(matches!(error, Err(Error::InsideCharacter { .. })));
            }
            if !(before.ends_with('\r') && text[byte..].starts_with('\n')) {
                let position: Position<Utf16Offset> = index.position(chars).unwrap();
                let line = before.replace("\r\n", "\n").matches(['\r', '\n']).count();
                assert_eq!(position.line, line);
                assert_eq!(index.offset(position), Ok(chars));
            }
        }
        let len = text.chars().count();
        let past = index.convert::<_, ByteOffset>(CharOffset(len + 1));
        assert_eq!(past, Err(Error::PastEnd { offset: len + 1, len }));
    }
}

#[test]
fn content_changes_clamp_as_the_protocol_says() {
    let at = |line, column| Position { line, column: Utf16Offset(column) };
    let mut text = String::from("a😀\r\nb\rc");
    let edit = ContentChange::replace(at(0, 99)..at(1, 0), "é").apply(&mut text);
    assert_eq!(edit, Edit::new(CharOffset(2), CharOffset(4), 1));
    let edit = ContentChange::replace(at(1, 0)..at(7, 0), "").apply(&mut text);
    assert_eq!(edit, Edit::new(ByteOffset(9), ByteOffset(10), 0));
    assert!(ContentChange::replace(at(0, 2)..at(0, 3), "").apply::<ByteOffset>(&mut text).is_err());
    assert_eq!(text, "a😀éb\r");
    assert_eq!(TextIndex::with_line_ends(&text, LineEnds::Lf).line_count(), 1);
}

#[test]
fn bad_change_sets_are_typed_errors() {
    let edit = |start, end, new_len| Edit::new(start, end, new_len).unwrap();
    let overlapping = ChangeSet::new(9, [edit(2, 5, 0), edit(4, 4, 1)]);
    assert_eq!(overlapping, Err(Error::OverlappingEdits { offset: 4 }));
    assert_eq!(ChangeSet::new(3, [edit(2, 5, 0)]), Err(Error::PastEnd { offset: 5, len: 3 }));
    assert_eq!(ChangeSet::new(3, [edit(0, 0, usize::MAX)]), Err(Error::Overflow));
    assert_eq!(ChangeSet::from_sequence(usize::MAX, []), Err(Error::Overflow));

    let grow = ChangeSet::new(3, [edit(0, 0, 1)]).unwrap();
    assert_eq!(grow.compose(&grow), Err(Error::LengthMismatch { first: 4, second: 3 }));
    let mut spans = [Span::empty(1), Span::empty(4)];
    assert!(grow.map_spans(&mut spans, Policy::default()).is_err());
    assert_eq!(spans[0], Span::empty(1));

    let mut live = SpanSet::new();
    live.insert(Span::empty(isize::MAX as usize), ()).unwrap();
    assert_eq!(live.apply(edit(0, 0, 1)), Err(Error::Overflow));
}
