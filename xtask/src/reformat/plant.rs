//! Real edits, planted among a formatter's changes.

use super::is_word;

/// Changes a line's runs of word characters, of spaces and its other characters, at a position.
/// `None` if it does not apply there.
type Edit = fn(&mut [String]) -> Option<()>;

const EDITS: [(&str, Edit); 7] = [
    ("precedence", add_brackets),
    ("swap", swap_arguments),
    ("join", join_words),
    ("number", change_number),
    ("operator", change_operator),
    ("removal", remove_word),
    ("name", change_name),
];

/// Edits every tenth of the `candidates`, and returns each edited line with the kind of edit.
pub(super) fn plant(lines: &mut [String], candidates: &[usize]) -> Vec<(usize, &'static str)> {
    let mut rng = fastrand::Rng::with_seed(lines.len() as u64);
    let mut plant_in = |at: usize| {
        let mut pieces = pieces(&lines[at]);
        let mut places: Vec<_> = (0..pieces.len()).collect();
        rng.shuffle(&mut places);
        // The kinds that seldom apply come first, and each is skipped now and then.
        let mut edits = EDITS.into_iter().filter(|_| rng.u8(..3) > 0);
        let (kind, _) =
            edits.find(|(_, edit)| places.iter().any(|&p| edit(&mut pieces[p..]).is_some()))?;
        lines[at] = pieces.concat();
        Some((at, kind))
    };
    candidates.iter().step_by(10).filter_map(|&at| plant_in(at)).collect()
}

fn pieces(line: &str) -> Vec<String> {
    let chars: Vec<_> = line.chars().collect();
    let runs = chars.chunk_by(|&a, &b| is_word(a) && is_word(b) || a == ' ' && b == ' ');
    runs.map(String::from_iter).collect()
}

fn word(piece: &str) -> bool {
    piece.starts_with(is_word)
}

/// `a + b * c` becomes `(a + b) * c`, and likewise with other loose and tight operators.
fn add_brackets(pieces: &mut [String]) -> Option<()> {
    let [a, _, loose, _, b, _, tight, ..] = pieces else { return None };
    let operators = matches!((&**loose, &**tight), ("+" | "-", "*" | "/") | ("or", "and"));
    (word(a) && word(b) && operators).then(|| (*a, *b) = (format!("({a}"), format!("{b})")))
}

fn swap_arguments(pieces: &mut [String]) -> Option<()> {
    let [a, comma, _, b, ..] = pieces else { return None };
    (word(a) && word(b) && comma == "," && a != b).then(|| std::mem::swap(a, b))
}

fn join_words(pieces: &mut [String]) -> Option<()> {
    let [quote, a, space, b, ..] = pieces else { return None };
    (quote == "\"" && word(a) && space == " " && word(b)).then(|| space.clear())
}

fn change_number(pieces: &mut [String]) -> Option<()> {
    pieces[0] = (u64::from(pieces[0].parse::<u32>().ok()?) + 1).to_string();
    Some(())
}

fn change_operator(pieces: &mut [String]) -> Option<()> {
    let [space, operator, ..] = pieces else { return None };
    let other = match &**operator {
        "+" => "-",
        "-" => "+",
        "=" => "!",
        "<" => ">",
        "&" => "|",
        _ => return None,
    };
    (space == " ").then(|| other.clone_into(operator))
}

/// Only between two other pieces of the line: a word at its edge could have been the next line's.
fn remove_word(pieces: &mut [String]) -> Option<()> {
    let [before, space, removed, after, ..] = pieces else { return None };
    (word(before) && space == " " && word(removed) && !after.ends_with(['\r', '\n']))
        .then(|| removed.clear())
}

fn change_name(pieces: &mut [String]) -> Option<()> {
    word(&pieces[0]).then(|| pieces[0].push('2'))
}
