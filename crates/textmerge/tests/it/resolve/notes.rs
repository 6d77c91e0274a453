//! Markdown notes that two replicas edited, under `all`. None of it needs a grammar.

use fastrand::Rng;
use textmerge::merge::{Merge, MergeOptions, Rules};

use super::{assert_kept, merge};

/// The base, ours, theirs and the result of `case`, in which `«a¦b¦c¦d»` is where they differ.
fn versions(case: &str) -> [String; 4] {
    [0, 1, 2, 3].map(|version| {
        case.split(['«', '»']).enumerate().fold(String::new(), |text, (nth, piece)| match nth % 2 {
            0 => text + piece,
            _ => text + piece.split('¦').nth(version).unwrap_or_default(),
        })
    })
}

/// Each case merges, whatever its line ends. With the sides swapped, only the order may differ.
#[track_caller]
fn assert_all_merge(cases: &[&str]) {
    let forms: [fn(&str) -> String; 3] =
        [|it| format!("{it}\n"), |it| format!("{it}\n").replace('\n', "\r\n"), str::to_owned];
    let sorted = |text: &str| {
        let mut characters: Vec<char> = text.chars().filter(|&it| it != ' ').collect();
        characters.sort_unstable();
        characters
    };
    for (case, form) in cases.iter().flat_map(|case| forms.map(|form| (case, form))) {
        let [base, ours, theirs, expected] = versions(case).map(|text| form(&text));
        assert_eq!(merge("note.md", [&base, &ours, &theirs], Rules::NONE), None, "{case}");
        let (text, _) = merge("note.md", [&base, &ours, &theirs], Rules::ALL).expect(case);
        assert_eq!(text, expected);
        let (swapped, _) = merge("note.md", [&base, &theirs, &ours], Rules::ALL).expect(case);
        assert_eq!(sorted(&swapped), sorted(&expected), "{swapped}");
    }
}

#[track_caller]
fn assert_all_kept(cases: &[&str]) {
    for case in cases {
        let [base, ours, theirs, _] = versions(case).map(|text| text + "\n");
        assert_kept("note.md", [&base, &ours, &theirs]);
    }
}

#[test]
fn both_sides_add_items() {
    assert_all_merge(&[
        "- 牛奶 🥛«¦\n- 茶 🍵¦\n- 米饭¦\n- 茶 🍵\n- 米饭»",
        "- [x] milk«¦\n- [ ] tea¦\n- [ ] rice¦\n- [ ] tea\n- [ ] rice»",
        "- a«¦\n\t- tea¦\n\t- rice¦\n\t- tea\n\t- rice»\n- b",
        "> [!todo]\n> - milk«¦\n> - tea¦\n> - rice¦\n> - tea\n> - rice»",
        "- a«¦\n- fruit\n  - pear¦\n- fruit\n  - fig¦\n- fruit\n  - pear\n  - fig»",
        "- [ ] a\n- [ ] «¦x¦y¦x\n- [ ] y»",
        "- [« ¦x¦ ¦x»] eggs«¦¦\n- [ ] tea¦\n- [ ] tea»",
        "- [« ¦x¦ ¦x»] «boil¦boil¦fry¦fry» the eggs",
        "«- c\n- a\n- b¦- b\n- a\n- c¦- c\n- a\n- x\n- b¦- b\n- a\n- x\n- c»",
    ]);
}

#[test]
fn a_line_right_under_an_item_is_no_part_of_it() {
    for line in ["Veg:\n- leek", "See you.\nBye", "$$", "%%", ":::", "^list1"] {
        assert_all_merge(&[
            &format!("Fruit:\n- apple«¦\n- pear¦\n- plum¦\n- pear\n- plum»\n{line}"),
            &format!("- a\n  - apple«¦\n  - pear¦\n  - plum¦\n  - pear\n  - plum»\n{line}"),
        ]);
    }
    assert_all_merge(&[
        "> - a«¦\n> - b¦\n> - c¦\n> - b\n> - c»\n> Said Bo",
        "- Buy some tea at the shop on the corner, if it is still open«¦\n- b¦\n- c¦\n- b\n- c»\nCall Bo",
    ]);
}

#[test]
fn an_item_that_is_wrapped_without_a_margin_is_still_one() {
    assert_all_merge(&[
        "- «Call¦Call¦Ring¦Ring» the bank about the new card, and ask them what it will« ¦\n¦ ¦\n»cost",
    ]);
}

#[test]
fn a_list_that_neither_side_emptied_is_not_emptied() {
    assert_all_kept(&["---\ntags: [«a, b¦a¦b»]\n---", "---\ntags: «a, b¦a¦b»\n---"]);
    let texts =
        ["\"a\": 1,\n  \"b\": 2", "\"a\": 1", "\"b\": 2"].map(|it| format!("{{\n  {it}\n}}\n"));
    assert_kept("a.json", texts.each_ref().map(String::as_str));
}

#[test]
fn additions_merge_beside_reorderings_and_deletions() {
    assert_all_merge(&[
        "- «a\n- b\n- c\n- d¦b\n- a\n- x\n- c\n- d¦a\n- b\n- d\n- c\n- y¦b\n- a\n- x\n- d\n- c\n- y»",
        "See «#a #b #c #d¦#b #a #x #c #d¦#a #b #d #c #y¦#b #a #x #d #c #y»",
        "---\ntags: [«a, b, c, d¦b, a, x, c, d¦a, b, d, c, y¦b, a, x, d, c, y»]\n---",
        "- a\n«- b\n- c\n¦¦- b\n- x\n- c\n¦- x\n»- d",
    ]);
    assert_all_kept(&[
        "- «a\n- b\n- eggs¦b\n- a\n- ham¦a\n- b\n- tea»",
        "- «a\n- b\n- c\n- eggs¦b\n- a\n- c\n- ham¦a\n- c\n- b»",
        "«a\n\nb\n\nc¦b\n\na\n\nc¦a\n\nc\n\nb»",
    ]);
    let [base, ours, theirs, _] = versions("- «a\n- b\n- c¦b\n- a\n- c¦a\n- c\n- b»\n");
    assert_eq!(merge("note.md", [&base, &ours, &theirs], Rules::KEEPING), None);
}

#[test]
fn a_numbered_list_is_counted_anew() {
    assert_all_merge(&[
        "1. a\n2. b«¦\n3. c\n4. x¦\n3. d\n4. y¦\n3. c\n4. x\n5. d\n6. y»",
        "1. a\n«2¦2. x\n3¦2. y\n3¦2. x\n3. y\n4». b",
        "«1. a\n2¦1. x\n2. a\n3¦1. a\n2¦1. x\n2. a\n3». b«¦¦\n3. y¦\n4. y»",
        "«1. a\n2¦1¦1. a\n2¦1». b«¦¦\n3. y¦\n2. y»",
        "1. a«¦\n2. c\n3. e¦\n2. e¦\n2. c\n3. e»",
        "1. a\n1. b«¦\n1. y¦\n1. x¦\n1. y\n1. x»",
        "8) a«¦\n9) x¦\n9) y\n   - z¦\n9) x\n10) y\n    - z»",
        "1. a\n   1. b«¦\n   2. 茶¦\n   2. 🍚¦\n   2. 茶\n   3. 🍚»\n2. z",
        "«1¦1. tea\n2¦1¦1. tea\n2». «boil¦boil¦fry¦fry» the eggs",
    ]);
}

#[test]
fn both_sides_add_tags_or_keys_to_front_matter() {
    let cases = [
        "tags:\n  - a«¦\n  - to-do¦\n  - to-read¦\n  - to-do\n  - to-read»",
        "tags:«¦\n- x¦\n- y¦\n- x\n- y»",
        "tags: [b, a«¦, \"x, z\"¦, 茶🍵¦, \"x, z\", 茶🍵»]",
        "tags: [«¦x¦y¦x, y»]",
        "tags: [a«¦, x, z¦, y, z¦, x, y, z»]",
        "tags: [a«, b¦¦, b, x¦, x»]",
        "tags: a«¦, x¦, y¦, x, y»",
        "tags: b a«¦ x¦ y¦ x y»",
        "a: 1«¦\ntags: [x]¦\ntags: [y]¦\ntags: [x, y]»",
        "a: 1«¦\ntags:\n  - x¦\ntags:\n  - y¦\ntags:\n  - x\n  - y»",
        "a: 1«¦\ndate due: 5¦\ndate done: 5¦\ndate due: 5\ndate done: 5»",
        "a: «1¦2¦1¦2»\nb: «1¦1¦3¦3»",
    ];
    for case in cases {
        assert_all_merge(&[&format!("---\n{case}\n---\n\nText.")]);
    }
    assert_all_merge(&["«¦---\na: x\n---\n¦---\nb: y\n---\n¦---\na: x\nb: y\n---\n»Text."]);
}

#[test]
fn both_sides_add_hashtags() {
    assert_all_merge(&[
        "#b #a«¦ #x #z¦ #y #z¦ #x #y #z»",
        "- [ ] Call Al«¦ #work/x¦ #茶🍵¦ #work/x #茶🍵»",
        "Tags: #a«¦, #x¦, #y¦, #x, #y»",
        "«¦#x ¦#y ¦#x #y »#a Call Al",
        "# Title«¦ #x¦ #y¦ #x #y»",
        "Text.«¦\n\n#x¦\n\n#y¦\n\n#x #y»",
        "Call «Al¦Al #x¦Bob¦Bob #x»",
    ]);
}

#[test]
fn an_edit_follows_a_section_that_was_renumbered_or_moved() {
    assert_all_merge(&[
        "## «1¦1. New\n## 2¦1¦1. New\n## 2». Intro\n## «2¦3¦2¦3». «Use¦Use¦Daily use¦Daily use»",
        "## 1.«1¦1 New\n\nNews.\n\n## 1.2¦1¦1 New\n\nNews.\n\n## 1.2» «Aim¦Aim¦Goal¦Goal»\n\nWin.\n\n\
         ## 1.«2¦3¦2¦3» End",
        "«¦## G\n\nx\n\n¦¦## G H\n\nx\n\n»## A\n\na b\n\n## B\n\nc d«\n\n## G\n\nx¦¦\n\n## G H\n\nx¦»",
        "«¦## G\n\nx\n\n¦¦## G\n\nx\n\n»## A\n\na b\n\n## B\n\nc d\
         «\n\n## G\n\nx¦¦\n\n## N\n\nn\n\n## G\n\nx¦\n\n## N\n\nn»",
        "## 4. Mai\n\na«¦\n\n## 5. Mai\n\nb¦\n\n## 6. Mai\n\nc¦\n\n## 5. Mai\n\nb\n\n## 6. Mai\n\nc»",
    ]);
}

#[test]
fn rivals_and_edits_of_what_was_deleted_stay_conflicts() {
    assert_all_kept(&[
        "- milk\n- «eggs¦ham¦tea»",
        "- [ ] milk«¦\n- [ ] tea¦\n- [x] tea»",
        "1. buy milk«\n2. boil eggs¦¦\n2. fry eggs»",
        "# T\n\n## «Aim¦Goal¦Plan»",
        "## 1. A«\n\n## 2. B\n\nb¦¦\n\n## 2. Bee\n\nb»",
        "«## 4. Mai\n\na b\n\n¦¦## 4. Mai\n\na b\n\ne\n\n»## Other\n\nz«¦\n\n## 6. Mai\n\nc d¦»",
        "Plan #a «#draft¦#done¦#dead»",
        "Plan #a« #b¦¦ #c»",
        "«¦#x ¦»#a #b«¦¦ #x»",
        "See issue«¦ #12¦ #13»",
        "The colour is«¦ #ff0000¦ #00ff00»",
        "I like«¦ #cats¦ #dogs» a lot",
    ]);
    let cases = [
        "a: 1«¦\nstatus: done¦\nstatus: draft»",
        "«¦s: a\n¦»z: 1«¦¦\ns: b»\ny: «1¦2¦1»",
        "updated: 2024.01.0«1¦2¦3»",
        "summary: b, a«¦, x¦, y»",
        "size: [1, 2«¦, 3¦, 4»]",
        "tags: [a, «draft¦done¦dead»]",
        "tags:\n- a\n- «draft¦done¦dead»",
        "tags: [a«, b¦¦, c»]",
        "tags: [«¦x, ¦»a, b«¦¦, X»]",
        "a: 1«\ntags: [a]¦¦\ntags: [a, b]»",
        "text: |\n  - a«¦\n  - x¦\n  - y»",
    ];
    for case in cases {
        assert_all_kept(&[&format!("---\n{case}\n---")]);
    }
}

#[test]
fn tags_are_joined_only_by_a_guess() {
    for case in ["---\ntags: [a«¦, x¦, y»]\n---\n", "#a«¦ #x¦ #y»\n", "1. a\n«¦2. x\n¦2. y\n»"]
    {
        let [base, ours, theirs, _] = versions(case);
        assert_eq!(merge("note.md", [&base, &ours, &theirs], Rules::KEEPING), None);
    }
}

/// Something in a note, and what the sides did to it. Side 0 is ours.
struct Part {
    id: usize,
    added_by: Option<usize>,
    deleted_by: Option<usize>,
    edited_by: Option<usize>,
    checked_by: Option<usize>,
}

impl Part {
    /// Some old parts, among which each side may have added one. At one place, ours is first.
    fn list(rng: &mut Rng, ids: &mut impl Iterator<Item = usize>) -> Vec<Self> {
        let len = rng.usize(2..6);
        let places = [(); 2].map(|()| rng.usize(..=len + 1));
        let mut parts = Vec::new();
        for nth in 0..=len {
            let adders = (0..2).filter(|&side| places[side] == nth).map(Some);
            for added_by in adders.chain((nth < len).then_some(None)) {
                let mut side =
                    |odds| Some(rng.usize(..odds)).filter(|&it| it < 2 && added_by.is_none());
                let (edited_by, checked_by) = (side(10), side(8));
                // Next to an addition, a deletion would read as a replacement.
                let is_free = edited_by.or(checked_by).is_none()
                    && places.iter().all(|&place| place != nth && place != nth + 1);
                let deleted_by = side(10).filter(|_| is_free && nth > 0);
                parts.push(Self {
                    id: ids.next().unwrap(),
                    added_by,
                    deleted_by,
                    edited_by,
                    checked_by,
                });
            }
        }
        parts
    }

    fn is_in(&self, sides: [bool; 2]) -> bool {
        self.added_by.is_none_or(|side| sides[side]) && !has(self.deleted_by, sides)
    }

    /// One word. Ours sort before theirs, so a list that is sorted by chance has the same order.
    fn name(&self) -> String {
        let letters =
            self.id.to_string().bytes().map(|it| char::from(it - b'0' + b'g')).collect::<String>();
        format!("{}{letters}", self.added_by.map_or("é", |side| ["m", "n"][side]))
    }

    fn text(&self, sides: [bool; 2]) -> String {
        let name = self.name();
        format!(
            "{name} {name}a {name}b {name}{} 🍵",
            if has(self.edited_by, sides) { "x" } else { "c" }
        )
    }
}

fn has(side: Option<usize>, sides: [bool; 2]) -> bool {
    side.is_some_and(|side| sides[side])
}

#[test]
fn edits_of_a_model_note_merge_as_in_the_model() {
    let (mut conflicts, mut settled) = (0, 0);
    for seed in 0..400 {
        let (mut rng, mut ids) = (Rng::with_seed(seed), 100..);
        let [tags, hashtags] = [(); 2].map(|()| Part::list(&mut rng, &mut ids));
        let mut sections = Part::list(&mut rng, &mut ids);
        // One side adds, deletes and moves sections, so that their numbers are known.
        let arranger = rng.usize(..2);
        sections.retain(|it| it.added_by.is_none_or(|side| side == arranger));
        let lists: Vec<_> =
            sections.iter().map(|_| (rng.u8(..3), Part::list(&mut rng, &mut ids))).collect();
        let (from, to) = (rng.usize(..sections.len()), rng.usize(..sections.len()));
        let (tag_style, has_numbers, line_end) =
            (rng.u8(..3), rng.bool(), ["\n", "\r\n"][rng.usize(..2)]);
        let is_ended = rng.bool();

        let write = |sides: [bool; 2]| {
            let names = |parts: &[Part], joint: &str| {
                let names = parts.iter().filter(|it| it.is_in(sides)).map(Part::name);
                names.collect::<Vec<_>>().join(joint)
            };
            let mut text = match tag_style {
                0 => format!("---\ntags: [{}]", names(&tags, ", ")),
                1 => format!("---\ntags: {}", names(&tags, ", ")),
                _ => format!("---\ntags:\n  - {}", names(&tags, "\n  - ")),
            };
            text += &format!("\n---\n\nFiled under #{}", names(&hashtags, " #"));
            let mut order: Vec<usize> = (0..sections.len()).collect();
            if sides[arranger] {
                order.remove(from);
                order.insert(to, from);
            }
            order.retain(|&nth| sections[nth].added_by.is_none_or(|side| sides[side]));
            for (number, nth) in (1..).zip(order) {
                let number = if has_numbers { format!("{number}. ") } else { String::new() };
                text += &format!("\n\n## {number}{}\n", sections[nth].text(sides));
                // A new section is all one side's work.
                let sides = if sections[nth].added_by.is_some() { [true; 2] } else { sides };
                let (style, items) = &lists[nth];
                for (number, item) in (1..).zip(items.iter().filter(|it| it.is_in(sides))) {
                    let marker = match style {
                        0 => "-".to_owned(),
                        1 => format!("{number}."),
                        _ => format!("- [{}]", if has(item.checked_by, sides) { 'x' } else { ' ' }),
                    };
                    text += &format!("\n{marker} {}", item.text(sides));
                }
            }
            (text + if is_ended { "\n" } else { "" }).replace('\n', line_end)
        };
        let [base, ours, theirs, expected] =
            [[false, false], [true, false], [false, true], [true, true]].map(write);
        if merge("note.md", [&base, &ours, &theirs], Rules::NONE).is_none() {
            conflicts += 1;
            if let Some((text, _)) = merge("note.md", [&base, &ours, &theirs], Rules::ALL) {
                assert_eq!(text, expected, "seed {seed}");
                settled += 1;
            }
        }
    }
    // A section whose heading and items were all edited is no longer known.
    assert!(conflicts > 300 && settled * 100 >= conflicts * 98, "{settled} of {conflicts}");
}

#[test]
fn a_conflict_that_stays_in_a_code_block_does_not_keep_the_others() {
    let base =
        "A red hat and a blue coat.\n\n```toml\na = 1\n# some old words in here today\n```\n";
    let ours = base.replace("red", "pink").replace("old", "new");
    let theirs = base.replace("blue", "teal").replace("today", "now");
    let options = MergeOptions::default().resolve(Rules::KEEPING).path("a.md");
    let merge = Merge::new(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &options).unwrap();
    let merged = merge.render(&Default::default());
    assert!(merged.text.starts_with(b"A pink hat and a teal coat.\n"));
    assert_eq!(merged.conflicts.len(), 1);
}
