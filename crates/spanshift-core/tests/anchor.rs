//! Re-anchoring: named cases, and generated edits whose right answers are known.

use std::ops::Range;

use fastrand::Rng;
use spanshift_core::anchor::{Alignment, Placement, Quote, Status, Status::*, reanchor};
use spanshift_core::{ByteOffset, Span};
use unicode_segmentation::UnicodeSegmentation;

fn span(bytes: Range<usize>) -> Span<ByteOffset> {
    Span::between(ByteOffset(bytes.start), ByteOffset(bytes.end))
}

/// The span is between `«` and `»` in both texts.
#[track_caller]
fn check(old: &str, new: &str, status: Status) {
    let plain = |text: &str| text.replace(['«', '»'], "");
    let at = old.find('«').unwrap()..old.find('»').unwrap() - '«'.len_utf8();
    let mut text = plain(new);
    let placed = reanchor(&plain(old), &text, &[span(at)]).unwrap()[0];
    text.insert(placed.span.end().0, '»');
    text.insert(placed.span.start().0, '«');
    assert_eq!((&*text, placed.status), (new, status));
}

#[test]
fn line_ends_marks_and_normalization() {
    check("a\r\nb\r\n«Paris»", "a\nb\n«Paris»", Kept);
    check("«one\n»two\n", "«one\r\n»two\r\n", Edited);
    check("«one»\ntwo\n", "«one»\r\ntwo\r\n", Kept);
    check("«Paris» is big", "\u{feff}«Paris» is big", Kept);
    check("\u{feff}«Paris» is big", "«Paris» is big", Kept);
    check("un «café» noir", "un «cafe\u{301}» noir", Edited);
    check("le re\u{301}«sume\u{301}» court", "le ré«sumé» court", Edited);
    check("to «New York» now", "to «New\n  York» now", Edited);
    check("the «“ﬁrst”» one", "the «\"first\"» one", Edited);
}

#[test]
fn corrections_stay_inside_and_additions_outside() {
    check("in «Pari» today", "in «Paris» today", Edited);
    check("in «Paris» today", "in «Paris», today", Kept);
    check("teh «Paris»", "Oh the «Paris»", Kept);
    check("«Paris» won", "«Paris»'s team won", Kept);
    check("I «dont» know", "I «don't» know", Edited);
    check("we met in «Paris» once", "we met in«Paris» once", Kept);
    check("we saw New«York» once", "we saw New «York» once", Kept);
    check("an «exam-\nple» here", "an «example» here", Edited);
    check("it is un«hapy» now", "it is un«happy» now", Edited);
    check("met «John» Smith there", "met «Jane» Doe there", Edited);
    check("let «count» = 0;", "let «line_count» = 0;", Edited);
    check("«get»Name()", "«fetch»Name()", Edited);
    check("Robin met «Robin»", "Robin met «Elisa»", Edited);
    check("so «Ann went to Oslo» now", "so then «Ann went Oslo» now", Edited);
    check("see «the old big book» now", "see «the old» now", Edited);
}

/// A part with an arrow is a span and what replaces it, and every other part survives. Returns the
/// spans that are not found edited in their places.
fn missed(parts: &[&str]) -> Vec<String> {
    let (mut old, mut new, mut spans) = (String::new(), String::new(), Vec::new());
    for part in parts {
        let (was, is) = part.split_once('→').unwrap_or((part, part));
        if part.contains('→') {
            spans.push((old.len()..old.len() + was.len(), new.len()..new.len() + is.len()));
        }
        old.push_str(was);
        new.push_str(is);
    }
    let alignment = Alignment::new(&old, &new).unwrap();
    spans.retain(|(was, is)| {
        alignment.place(span(was.clone())) != Ok(Placement::new(span(is.clone()), Edited))
    });
    spans.into_iter().map(|(was, _)| old[was].to_owned()).collect()
}

#[track_caller]
fn check_replaced(parts: &[&str]) {
    assert_eq!(missed(parts), [""; 0]);
}

#[test]
fn what_stands_between_surviving_text_is_the_span() {
    check_replaced(&["She met ", "Mira Okonu→<PERSON>", " in ", "Tarnow→[CITY]", " today."]);
    check_replaced(&["Home with ", "Ben→Al", ", ", "Lia→Eva Marie", " and ", "Tom→Ian", " now."]);
    check_replaced(&["Ann→***", "\n", "Bob Ray→█████", "\n", "Cy→[**Name 12**]", "\n"]);
    check_replaced(&["Met ", "John→[FIRST]", " ", "Smith→[LAST]", " at ", "Oslo→<address>", "."]);
    check_replaced(&["* ", "one thing→***", "\n* ", "`other`→***", "\n\nSo **", "Bo→**", "**."]);
    check_replaced(&[
        "His ",
        "name→[NAME]",
        " and ",
        "12 Main St→[ADDRESS REMOVED BY THE OFFICE]",
        ".",
    ]);
    check_replaced(&["患者", "张三→[姓名]", "、", "李四光→[姓名]", "和", "王五→赵六", "入院。"]);
    check_replaced(&["나는 ", "서울→[CITY]", "에서 산다"]);
    check_replaced(&["The two ", "Smith→XXXXX", "s and the ", "`Foo`→Li", "s left"]);
    check("see «LICENSE» for more", "see «`LICENSE`» for more", Edited);
    check("in the file («#65») or so", "in the file «»or else so", Deleted);
}

#[test]
fn neighbours_each_get_their_own_tag_or_mask() {
    check_replaced(&["Write to ", "Dr.→<TITLE>", " ", "Orla Quill→<PERSON>", " today."]);
    check_replaced(&[
        "at ",
        "12→[X]",
        " ",
        "Mill Lane 4→[X]",
        " ",
        "Flat B→[X]",
        "\n ",
        "Tarn→[X]",
    ]);
    check_replaced(&["Ask ", "Mrs.→***", " ", "Bo van Li→***", ", first"]);
    check_replaced(&[
        "Ask ",
        "Li, Bo and Co→{{ORG}}",
        ", ",
        "Acme→{{ORG}}",
        " and ",
        "Ore Ltd→{{ORG}}",
    ]);
    check_replaced(&[
        "Mr→XX",
        " ",
        "Al Li→XXXXX",
        " ",
        "Flat 12→XXXXXXX",
        " ",
        "Old Road→XXXXXXXX",
    ]);
    // The second tag would fit as well.
    check("to Mr Al «Li» 12 Old Road now", "to <A> <B> «<C>» <D> now", Ambiguous);
}

#[test]
fn the_address_of_a_link_captures_no_span() {
    check(
        "Use «kettle» to boil it.",
        "Use [«kettle»](https://example.com/wiki/kettle) to boil it.",
        Kept,
    );
    check("Use [«tea»](/Tea_(drink)/tea \"tea\") to wake up.", "Use «tea» to wake up.", Kept);
    check("See the «guide» for more.", "See the [«guide»](guide.md) for more.", Kept);
    check("See «https://a.org/b» for more.", "See [this](«https://a.org/b») for more.", Kept);
    check("See [this](«https://a.org/b») now.", "See [this](«https://a.org/bc») now.", Edited);
}

#[test]
fn the_label_of_a_link_captures_no_span() {
    for (markdown, text) in [
        ("Use the [«zap»][zap] library.\n\n[zap]: https://a.org/zap\n", "Use the «zap» library.\n"),
        ("See [«kettle»][].\n\n[Kettle]: /kettle \"Kettle\"\n", "See «kettle».\n"),
        ("- [«How parsers work»]\n\n[how parsers work]: a.md\n", "- «How parsers work»\n"),
        ("On [«Okio»][okio] now.\n\n[okio]: /okio\n", "On «Okio» now.\n\n[okio]: /okio\n"),
        ("See the [«LICENSE»](LICENSE) file.", "See the «LICENSE» file."),
    ] {
        check(markdown, text, Kept);
        check(text, markdown, Kept);
    }
    check("See [a][«b»].\n\n[b]: /c\n", "Do see [a][«b»].\n\n[b]: /d\n", Kept);
    check("See [a].\n\n[a]: «/old/page»\n", "See [a].\n\n[a]: «/new/page»\n", Edited);
    check("x = «rows»[0][1];", "x = «cells»[0][2];", Edited);
}

#[test]
fn neighbouring_made_up_names_are_divided_by_a_guess() {
    check("Write to Dr. «Orla Quill» today.", "Write to Al «Noor» today.", Ambiguous);
    check("Write to Mr «Orla Quill» today.", "Write to Al «Eva Noor» today.", Ambiguous);
    check("Send it to «12 Mill Lane» 4471 now.", "Send it to «Old Road» 9 8802 now.", Ambiguous);
    // A long substitute does not hide the lines after it.
    check(
        "Ann Lee\n12 Mill Lane Flat B\n«Tarnow»\nPoland\n",
        "Bo\nAl Eva Marie Ian Okoro Tam Priya\n«Noor Li»\nBerg\n",
        Edited,
    );
    check("«Nora» is very reliable.", "«Berg Noor» is very reliable.", Edited);
}

#[test]
fn an_address_may_gain_lines() {
    check_replaced(&[
        "Meet me at ",
        "PSC 1437, Box 3833→928 Long Road\n Suite 112\n Tarn",
        " today.",
    ]);
}

#[test]
fn a_long_table_is_replaced_cell_for_cell() {
    let cells = (0..1500).flat_map(|row| {
        [format!("name{row} son→[X]"), ",".into(), format!("{row}→**"), "\n".into()]
    });
    let cells: Vec<_> = cells.collect();
    check_replaced(&cells.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn records_that_look_alike_are_replaced_in_order() {
    let (mut spans, mut misses) = (0, Vec::new());
    for mut rng in (0..20).map(Rng::with_seed) {
        let mut parts = Vec::new();
        for _ in 0..rng.usize(1..30) {
            for (before, is_date) in
                [("\n\nPatient: ", false), ("\nBorn: ", true), (". Seen by ", false), (", ", false)]
            {
                let mut value = || match is_date {
                    true => {
                        format!("{:02}/{:02}/19{}", rng.u8(1..13), rng.u8(1..29), rng.u8(10..99))
                    }
                    false => [0; 2]
                        .map(|_| (0..6).map(|_| rng.lowercase()).collect::<String>())
                        .join(" "),
                };
                parts.extend([before.to_owned(), format!("{}→{}", value(), value())]);
            }
        }
        spans += parts.len() / 2;
        misses.extend(missed(&parts.iter().map(String::as_str).collect::<Vec<_>>()));
    }
    // A new date may by chance be nearly the old one of another record.
    assert!(100 * misses.len() < spans, "{misses:?}");
}

#[test]
fn a_reworded_span_is_found_by_its_telling_words() {
    check(
        "It makes a link by «OSC8 escape sequences».\nNothing else changes in this part of the page.\n",
        "Nothing else changes in this part of the page.\nWith colour on, «OSC 8 escape sequences» serve.\n",
        Edited,
    );
}

#[test]
fn a_reworded_span_has_the_ends_of_a_phrase() {
    for (old, new) in [
        (
            "It follows the «best habits of gardeners». Ask one.",
            "It follows the «gardeners' best habits». Ask one.",
        ),
        ("Fill in the «application form» or call us.", "Fill in the «app form» and then call us."),
        ("- «Chapter 3 - Up and Running»\n- Next\n", "- «Up and Running»\n- Next\n"),
        ("- «Is it safe?»\n- Next\n", "- «Is it a safe way to travel?»\n- Next\n"),
        (
            "Read «“Boiling Water for Tea”» first.",
            "Read the «“Making Tea with Hot Water”» section first.",
        ),
        (
            "> See «the long guide to\n> kettles» for more.",
            "> See «the long guide\n> to kettles» for more.",
        ),
        ("{\n    «let pot = heat(water);»\n}\n", "{\n    «let pot = boil(water, lid)?;»\n}\n"),
    ] {
        check(old, new, Edited);
    }
}

#[test]
fn html_neither_cuts_nor_captures_a_span() {
    for (html, text, status) in [
        ("<p>To <b>«Z&ouml;ller &amp; Sons»</b> in town</p>", "To «Zöller & Sons» in town", Edited),
        ("in «M&#252;nchen»&nbsp;now", "in «München» now", Edited),
        ("in «&Eacute;vry&#x301;» now", "in «Évry\u{301}» now", Edited),
        (r#"in <a href="/Paris" title="Paris">«Paris»</a> now"#, "in «Paris» now", Kept),
        ("drink «H<sub>2</sub>O» daily", "drink «H2O» daily", Edited),
        ("<td>«Ann»</td><td>Bob</td>", "«Ann» Bob", Kept),
        ("met <i>«Mira»</i> today", "met «Eva» today", Edited),
    ] {
        check(html, text, status);
        check(text, html, status);
    }
    check(r#"<p class="«wide»">Hi</p>"#, r#"<p id="a" class="«wide»">Hi</p>"#, Kept);
    check("<li id=1>«Yes»</li>\n<li id=2>Yes</li>", "«»<li id=2>Yes</li>", Deleted);
}

#[test]
fn long_spans_keep_their_ends_and_a_true_status() {
    let mut rng = Rng::with_seed(0);
    let words: Vec<_> = (0..20_000).map(|_| format!("w{:04}", rng.u32(..5000))).collect();
    let old = words.join(" ");
    // Every word has the same length, so each span stays where it is.
    for (first, step) in [(0, 7), (10_000, 20_000)] {
        let mut changed = words.clone();
        changed.iter_mut().skip(first).step_by(step).for_each(|word| *word = "other".into());
        let new = changed.join(" ");
        let alignment = Alignment::new(&old, &new).unwrap();
        for _ in 0..200 {
            let first = rng.usize(..words.len());
            let bytes = 6 * first..6 * rng.usize(first..words.len()) + 5;
            let status = if old[bytes.clone()] == new[bytes.clone()] { Kept } else { Edited };
            let placed = alignment.place(span(bytes.clone())).unwrap();
            assert_eq!((placed.span.range(), placed.status), (bytes, status));
        }
    }
}

#[test]
fn a_phrase_that_is_a_whole_item_grows_with_it() {
    check("- «How parsers work»\n- Next\n", "- «2019: How parsers work»\n- Next\n", Edited);
    check("- «New York»\n- Next\n", "- To «New York»\n- Next\n", Kept);
    check("«How parsers work»\nNext\n", "On «How parsers work»\nNext\n", Kept);
}

#[test]
fn scripts_without_spaces() {
    check("我住在«北京»。", "我现在住在«北京»市。", Kept);
    check("他在«北亰大学»读书。", "他在«北京大学»读书。", Edited);
    check("我们在北方的«北京»见面。", "我们在«北京»见面。", Kept);
    check("我们在«北方»的北京见面。", "我们在«»北京见面。", Deleted);
    check("«東京»へ行く。京都は雨だった。", "京都は雨だった。«東京»へ行く。", Moved);
    check("ฉันอยู่ที่«กรุงเทพ»วันนี้", "เขาอยู่ที่«กรุงเทพ»วันนี้", Kept);
    check("나는 «서울»에서 산다", "나는 «서울»로 산다", Kept);
}

#[test]
fn a_deleted_span_lands_on_no_lookalike() {
    check("keep this «word» here", "keep this «»here", Deleted);
    check("«Team A won».\nTeam B won.\n", "«»Team B won.\n", Deleted);
    check("So. «Team» A won. Team B won.", "So. «»Team B won.", Deleted);
    check("So. Team A won. «Team» B won. Yes", "So. «Team» B lost. Yes", Kept);
    check("Ann saw Paris. Bob saw «Paris». End.", "Ann saw Paris. «»End.", Deleted);
    check(
        "The «bank» shut.\nWe all walked home after that.\n",
        "«»We all walked home after that.\nThe river bank was wet.\n",
        Deleted,
    );
    check(
        "Open roles\n\n«Gardener, Orchard»\nYou will prune.\n\nWrite to us.\n",
        "«»About us\n\nWe are a small team of gardeners and orchardists.\nAll is well.\n\nWrite to us.\n",
        Deleted,
    );
    check(
        "This book is for «Linnea», who read it.",
        "«»Our big old linear engines hum all night long",
        Deleted,
    );
    check("- «Apples»\n- Pears\n- Plums\n", "«»- Pears\n- Plums\n- Figs\n", Deleted);
    check(
        "Each of these pages ends with what «well formed» here, or else it tells us of no such thing.",
        "Many users ask me what «»micro means, and so we wrote down a long answer for all of you to read.",
        Deleted,
    );
    check("a\nb\nc\nd\ne\n«f»\n", "«»p\nq\nr\n", Deleted);
    check("all of «this»", "«»", Deleted);
}

/// Long enough to be matched wherever it stands.
const PARAGRAPH: &str = "Nothing in this long and rather dull paragraph is touched by anyone at all, \
    and it goes on for a good while after that, too.\n";

#[test]
fn another_name_or_number_in_another_sentence_is_not_the_span() {
    for (old, new) in [
        ("She studied at the «University of Oslo».", "He teaches at the University of Lima."),
        ("It needs «version 1.2.3» or so.", "We dropped version 1.2.4 today."),
        ("他在«北京大学»读书。", "她在南京大学工作。"),
    ] {
        check(&format!("{old}\n{PARAGRAPH}"), &format!("«»{PARAGRAPH}{new}\n"), Deleted);
    }
    check("Oh, in «Paris»", "in «Rom»", Edited);
    check("«Warfarin» was stopped.", "«Call» Tuesday.", Ambiguous);
}

#[test]
fn words_that_change_places_in_a_sentence_keep_their_spans() {
    check("We met «Alice» and Bob there.", "We met Bob and «Alice» there.", Kept);
    check("We met Alice and «Bob» there.", "We met «Bob» and Alice there.", Moved);
    check(
        "Flights from «Paris» to London are full.",
        "Flights from London to «Paris» are full.",
        Kept,
    );
    check(
        "We saw the big red «barn» on the hill.",
        "We saw the «barn», big and red, on the hill.",
        Moved,
    );
    check("«Ada» met old Bo.", "So «Ada» met Bo.", Kept);
    check("«Ada» Lee met us.", "Dr «Ada» met us.", Kept);
    check("Ann «Bob» met", "«Bob» Cy met", Kept);
    check("Ada flew to «Pari» with Bo.", "On Monday, Ada flew to «Paris».", Edited);
    check("in «Pari»", "Back in «Paris»", Edited);
    check("«in» Pari", "Back «in» Paris", Kept);
    check("«Ann» gave Bob the book.", "Bob was given the book by «Ann».", Moved);
    check("«张三»和李四来了。", "李四和«张三»来了。", Kept);
    // These may as well be two corrections.
    let (old, new) = ("Take 10 mg now and 20 mg later.", "Take 20 mg now and 10 mg later.");
    assert_eq!(reanchor(old, new, &[span(5..10)]).unwrap()[0].status, Ambiguous);
}

#[test]
fn any_word_is_followed_to_another_place_in_its_sentence() {
    let words: Vec<_> =
        "Seven clever foxes quietly crossed frozen rivers before sunrise".split(' ').collect();
    for (from, to) in (0..words.len()).flat_map(|from| (0..words.len()).map(move |to| (from, to))) {
        let (mut shifted, mut swapped) = (words.clone(), words.clone());
        let word = shifted.remove(from);
        shifted.insert(to, word);
        swapped.swap(from, to);
        for changed in [shifted, swapped] {
            let [old, new] = [&words, &changed].map(|it| format!("{PARAGRAPH}{}.", it.join(" ")));
            let [was, is] = [&old, &new].map(|text| text.find(word).unwrap());
            let placed = reanchor(&old, &new, &[span(was..was + word.len())]).unwrap()[0];
            assert_eq!(placed.span.range(), is..is + word.len(), "{word} in {changed:?}");
        }
    }
}

#[test]
fn a_span_keeps_its_own_words_whatever_its_neighbours_became() {
    let rest = "\n\nCommunity\n---------\n\nFollow @packagist or @seldaek for announcements.\n";
    let old =
        format!("{PARAGRAPH}Find public dependencies packages on Packagist.{rest}{PARAGRAPH}");
    let new = format!(
        "{PARAGRAPH}Find public packages on Packagist.org. For private package hosting take a look \
        at Private Packagist.{rest}{PARAGRAPH}"
    );
    let at = old.find("Packagist").unwrap();
    let placed = reanchor(&old, &new, &[span(at..at + 9)]).unwrap()[0];
    assert_eq!(&new[placed.span.range()], "Packagist");
}

#[test]
fn an_item_takes_in_no_new_items() {
    check(
        "- «Features in Rust - Iterators and Closures»\n\n- More about Cargo\n",
        "- «Features in Rust»\n    - Closures\n    - Iterators\n    - Speed\n\n- More about Cargo\n",
        Edited,
    );
}

#[test]
fn moves_are_followed() {
    check("«Ann» left.\nBob stayed home.\n", "Bob stayed home.\n«Ann» left.\n", Moved);
    check("Ann left.\n«Bob» stayed home.\n", "«Bob» stayed home.\nAnn left.\n", Kept);
    let long = "Nothing in this long and rather dull paragraph is touched by anyone at all.";
    check(
        &format!("Ann flew to «Pari» on Monday.\n\n{long}\n"),
        &format!("{long}\n\nAnn flew to «Paris» on Monday.\n"),
        Edited,
    );
}

#[test]
fn equally_good_places_are_ambiguous() {
    check("Intro.\n«Call Ann».\nEnd.\n", "Intro.\n«Call Ann».\nCall Ann.\nEnd.\n", Ambiguous);
    check("«Paris»", "«Paris» Paris", Ambiguous);
    check("Ann saw «Paris». End.", "Bob saw Paris. Ann saw «Paris». End.", Kept);
}

#[test]
fn empty_spans_follow_a_neighbour() {
    check("one «»two", "zero one  «»two", Kept);
    check("one«» two", "one«», two", Kept);
    check("«»", "«»text", Kept);
    check("a b\nc«» d\ne f\n", "a b\n«»e f\n", Deleted);
}

#[test]
fn spans_in_very_long_white_space_are_placed() {
    let space = " ".repeat(100_000);
    check(&format!("a{space}«  »b"), &format!("x a {space}«  »b"), Kept);
    check(&format!("«a  »{space}b"), &format!("x «a  » {space}b"), Kept);
}

#[test]
fn a_span_that_does_not_fit_is_an_error() {
    let alignment = Alignment::new("é", "e").unwrap();
    assert!(alignment.place(span(0..1)).is_err());
    assert!(alignment.place(span(0..3)).is_err());
}

#[test]
fn any_edit_gives_whole_graphemes_and_a_true_status() {
    const PIECES: [&str; 28] = [
        "a",
        "b",
        "the",
        "Paris",
        "Pari",
        " ",
        " ",
        "\n",
        "\r\n",
        "\n\n",
        ". ",
        "- ",
        "_",
        "é",
        "\u{301}",
        "語",
        "。",
        "👨\u{200d}👩",
        "🇫",
        "\u{feff}",
        "\u{200b}",
        "(",
        "<b>",
        "</b>",
        "&amp;",
        "&nbsp;",
        "`",
        "]",
    ];
    for mut rng in (0..1500).map(Rng::with_seed) {
        let mut pieces: Vec<_> =
            (0..rng.usize(..60)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
        let old = pieces.concat();
        for _ in 0..rng.usize(1..6) {
            let start = rng.usize(..=pieces.len());
            let mut cut: Vec<_> =
                pieces.drain(start..pieces.len().min(start + rng.usize(..8))).collect();
            if rng.bool() {
                cut = vec![PIECES[rng.usize(..PIECES.len())]; rng.usize(..3)];
            }
            let at = if rng.bool() { start } else { rng.usize(..=pieces.len()) };
            pieces.splice(at..at, cut);
        }
        let new = pieces.concat();
        let bounds = |text: &str| -> Vec<_> {
            text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect()
        };
        let (from, to, alignment) =
            (bounds(&old), bounds(&new), Alignment::new(&old, &new).unwrap());
        for _ in 0..30 {
            let first = rng.usize(..from.len());
            let bytes = from[first]..from[(first + rng.usize(..12)).min(from.len() - 1)];
            let placed = alignment.place(span(bytes.clone())).unwrap();
            let (found, case) = (placed.span.range(), (&old, &new, &bytes, placed));
            assert!(to.contains(&found.start) && to.contains(&found.end), "{case:?}");
            match placed.status {
                Kept | Moved => assert_eq!(old[bytes.clone()], new[found], "{case:?}"),
                Edited => assert_ne!(old[bytes.clone()], new[found], "{case:?}"),
                Ambiguous => {}
                Deleted => assert!(found.is_empty(), "{case:?}"),
            }
            // Spans that split a grapheme are placed too, on whole code points.
            let chars = [rng.usize(..=old.len()), rng.usize(..=old.len())]
                .map(|at| ByteOffset(old.floor_char_boundary(at)));
            alignment.place(Span::between(chars[0], chars[1])).unwrap();
        }
    }
}

/// Paragraphs of `words` are moved, deleted, corrected and re-wrapped. Returns the share of words
/// that are placed where they went.
fn share_followed(mut rng: Rng, words: &[String], space: &str, stop: &str) -> f64 {
    let (mut old, mut paragraphs) = (String::new(), Vec::new());
    for _ in 0..80 {
        let mut paragraph = Vec::new();
        for _ in 0..rng.usize(8..40) {
            let word = &words[(words.len() as f64).powf(rng.f64()) as usize - 1];
            paragraph.push(old.len()..old.len() + word.len());
            old.extend([word, space]);
        }
        old.extend([stop, "\n\n"]);
        paragraphs.push(paragraph);
    }
    let mut expected = Vec::new();
    for _ in 0..6 {
        expected.extend(
            paragraphs.remove(rng.usize(..paragraphs.len())).into_iter().map(|word| (word, None)),
        );
        let moved = paragraphs.remove(rng.usize(..paragraphs.len()));
        paragraphs.insert(rng.usize(..paragraphs.len()), moved);
    }
    let mut new = String::new();
    for paragraph in paragraphs {
        for word in paragraph {
            let mut letters: Vec<_> = old[word.clone()].chars().collect();
            if rng.u8(..20) == 0 {
                let at = rng.usize(..letters.len());
                letters[at] = words[rng.usize(..words.len())].chars().next().unwrap();
            }
            let start = new.len();
            new.extend(letters);
            expected.push((word, Some(start..new.len())));
            new.push_str(if rng.u8(..9) == 0 { "\r\n" } else { space });
        }
        new.extend([stop, "\r\n\r\n"]);
    }
    let alignment = Alignment::new(&old, &new).unwrap();
    let is_right = |(word, place): &&(Range<usize>, Option<Range<usize>>)| {
        let placed = alignment.place(span(word.clone())).unwrap();
        (placed.status != Deleted).then_some(placed.span.range()) == *place
    };
    expected.iter().filter(is_right).count() as f64 / expected.len() as f64
}

#[test]
fn words_are_followed_through_mixed_edits() {
    for mut rng in (0..3).map(Rng::with_seed) {
        let mut words = |letters: std::ops::RangeInclusive<char>,
                         len: Range<usize>|
         -> Vec<String> {
            (0..3000)
                .map(|_| (0..rng.usize(len.clone())).map(|_| rng.char(letters.clone())).collect())
                .collect()
        };
        let (latin, han) = (words('a'..='z', 4..9), words('一'..='嘀', 2..4));
        let shares =
            [share_followed(rng.fork(), &latin, " ", "."), share_followed(rng, &han, "", "。")];
        assert!(shares.iter().all(|&share| share > 0.99), "{shares:?}");
    }
}

#[test]
fn text_that_repeats_itself_is_aligned_in_order() {
    let block = "alpha beta gamma.\ndelta epsilon.\n";
    let (before, after) = (block.repeat(500), block.repeat(700));
    let new = format!("Start.\n{before}alpha beta gamma.\ndelta zeta epsilon.\n{after}End.\n");
    let old = format!("{before}{block}{after}");
    let at = before.len() + block.find("epsilon").unwrap();
    let placed = reanchor(&old, &new, &[span(at..at + 7)]).unwrap()[0];
    assert_eq!(placed.span.start().0, at + "Start.\n".len() + "zeta ".len());
}

#[test]
fn a_quote_is_found_by_its_context() {
    let text = "Team A won the cup in May. Later that year, Team B won the league by far. Aaa.";
    let find = |prefix, exact, suffix| {
        let found = Quote::new(prefix, exact, suffix).near(ByteOffset(45)).find(text).unwrap();
        (found.span.start().0, &text[found.span.range()], found.status)
    };
    assert_eq!(find("that year,\nTeam B ", "won", " the title"), (51, "won", Kept));
    assert_eq!(find("that year, Team B ", "lost", " the league by"), (51, "won", Edited));
    assert_eq!(find("", "won", ""), (51, "won", Ambiguous));
    assert_eq!(find("A", "a", "a."), (75, "a", Kept));
    assert_eq!(find("Nobody knows if ", "Oslo", " has snow"), (0, "", Deleted));
    assert!(find("She drank a large ", "cup", " of green tea").2 >= Ambiguous);
}

#[test]
fn an_edited_quote_is_only_as_sure_as_its_context() {
    let text =
        format!("{PARAGRAPH}The committee will finish its report before the summer.\n{PARAGRAPH}");
    let find = |prefix, exact, suffix| {
        let found = Quote::new(prefix, exact, suffix).find(&text).unwrap();
        (&text[found.span.range()], found.status)
    };
    assert_eq!(find("The committee will ", "publish", " its report before"), ("finish", Edited));
    assert_eq!(
        find("committee will finish its ", "work", " before the summer"),
        ("report", Edited)
    );
    assert!(find("", "will finish its work", "").1 >= Ambiguous);
    assert!(find("its ", "reports", "").1 >= Ambiguous);
}
