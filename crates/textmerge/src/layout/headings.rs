//! The blocks and the function around a line, told from indentation, so that it holds for any language.

use std::ops::Range;

use blame_core::diff::Lines;

use super::names::is_any;

/// What stands before a `(` that opens no parameters.
const NO_FUNCTIONS: &str =
    "class struct impl trait const var if elif for while switch with match new";

/// The headings among `lines` of what follows them at the indent `level`, innermost first, each with
/// its own indent. A line for which `depth` gives none is passed over.
pub(crate) fn headings(
    text: &Lines,
    lines: Range<u32>,
    mut level: usize,
    depth: fn(&[u8]) -> Option<usize>,
) -> impl Iterator<Item = (u32, usize)> {
    let mut lines = lines.rev();
    std::iter::from_fn(move || {
        let outer = |line| Some((line, depth(text.line(line)).filter(|&it| it < level)?));
        let heading = (level > 0).then(|| lines.find_map(outer))??;
        level = heading.1;
        Some(heading)
    })
}

/// How far `line` is indented. What only goes on with a heading, a label, a directive and a line
/// comment say nothing of nesting.
fn depth(line: &[u8]) -> Option<usize> {
    let code = line.trim_ascii_start();
    let is_label = line.len() == code.len() && !code.contains(&b' ') && code.ends_with(b":\n");
    let tells = code.first().is_some_and(|it| !b"{)#".contains(it)) && !is_label;
    (tells && !code.starts_with(b"where") && !code.starts_with(b"//"))
        .then_some(line.len() - code.len())
}

fn opens_function(line: &[u8]) -> bool {
    let head = line.split(|&byte| byte == b'(').next().unwrap_or_default().trim_ascii();
    let mut words = head.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    let has_parameters = line.contains(&b'(') && !line.trim_ascii_end().ends_with(b";");
    head.first().is_some_and(|first| !b"@*/}".contains(first))
        && (words.clone().any(|word| word == b"def")
            || has_parameters && !words.any(|word| is_any(word, NO_FUNCTIONS)))
}

/// The word before the parameters, if `heading` opens a function. In Go a receiver may come first.
pub(crate) fn function_name(heading: &[u8]) -> Option<&[u8]> {
    let mut parts = heading.split(|&byte| byte == b'(').map(<[u8]>::trim_ascii);
    let head = parts.find(|part| *part != b"func").filter(|_| opens_function(heading))?;
    let head = head
        .strip_suffix(b">")
        .and_then(|it| it.split(|&byte| byte == b'<').next())
        .unwrap_or(head);
    head.rsplit(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
        .next()
        .filter(|it| !it.is_empty())
}

/// The lines of the outermost function that `own` is in, from its heading on, by indentation.
pub(crate) fn function_at(text: &Lines, own: u32) -> Option<Range<u32>> {
    let is_end =
        |line: u32| matches!(text.line(line).trim_ascii(), b"}" | b"};" | b"});" | b"}," | b"end");
    // The line that ends a block belongs to it.
    let around = match depth(text.line(own)).filter(|_| is_end(own)) {
        Some(level) => headings(text, 0..own, level + 1, depth),
        None => headings(text, 0..own + 1, usize::MAX, depth),
    };
    let (heading, level) = around.filter(|&(line, _)| opens_function(text.line(line))).last()?;
    let is_outside = |&line: &u32| depth(text.line(line)).is_some_and(|it| it <= level);
    let end = match (heading + 1..text.len()).find(is_outside) {
        Some(end) if is_end(end) => end + 1,
        end => {
            (heading..end.unwrap_or(text.len()))
                .rfind(|&it| depth(text.line(it)).is_some() || it == own)?
                + 1
        }
    };
    Some(heading..end).filter(|lines| lines.len() > 1 && lines.contains(&own))
}
