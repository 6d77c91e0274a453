//! Reading conflict markers back.

use std::ops::Range;

use blame_core::diff::{Lines, split_lines};
use bstr::ByteSlice;

use super::{Input, Merge, RenderOptions, Style};

/// The three texts that a file with conflict markers stands for.
pub(crate) struct Marked {
    /// The base, ours and theirs. Each has all that stands outside the markers.
    pub(crate) versions: [Vec<u8>; 3],
    /// Whether every conflict shows its base. If not, the first version means nothing.
    pub(crate) has_base: bool,
    /// The options that write such markers.
    pub(crate) render: RenderOptions,
}

/// The label of `line`, if it is a marker of `size` times `sign`.
fn label(line: &[u8], sign: u8, size: usize) -> Option<&[u8]> {
    let (marker, rest) = line.trim_end_with(|c| c == '\n' || c == '\r').split_at_checked(size)?;
    let label = if rest.is_empty() { rest } else { rest.strip_prefix(b" ")? };
    marker.iter().all(|&byte| byte == sign).then_some(label)
}

/// Whether `text` has lines that open and close a conflict.
pub(crate) fn has_markers(text: &[u8], render: &RenderOptions) -> bool {
    let size = render.marker_size.unwrap_or(RenderOptions::MARKER_SIZE).into();
    let mut lines = split_lines(text);
    lines.any(|line| label(line, b'<', size).is_some())
        && lines.any(|line| label(line, b'>', size).is_some())
}

/// Where each of `conflicts`, which are lines of `written`, still stands whole in `edited`. The
/// labels of its markers may differ.
pub(crate) fn follow(
    written: &[u8],
    conflicts: impl Iterator<Item = Range<u32>>,
    edited: &[u8],
    render: &RenderOptions,
) -> Vec<Option<Range<u32>>> {
    let size = render.marker_size.unwrap_or(RenderOptions::MARKER_SIZE).into();
    let [written, edited] = [written, edited].map(|text| {
        let mut bare = Vec::new();
        for line in split_lines(text) {
            match b"<|>".iter().any(|&sign| label(line, sign, size).is_some()) {
                true => bare.extend(line[..size].iter().chain(b"\n")),
                false => bare.extend(line),
            }
        }
        bare
    });
    let changes = Lines::new(&written).diff(&Lines::new(&edited), Default::default());
    let follow = |lines: Range<u32>| {
        let before = &changes[..changes.partition_point(|it| it.old.start < lines.end)];
        let start = match before.last() {
            Some(last) => last.new.end + lines.start.checked_sub(last.old.end)?,
            None => lines.start,
        };
        Some(start..start + lines.len() as u32)
    };
    conflicts.map(follow).collect()
}

/// `None` if `text` has no conflict, or its markers are nested, out of order or open to two
/// readings, as where a side has a line of seven `=`.
pub(crate) fn parse(text: &[u8], render: &RenderOptions) -> Option<Marked> {
    let size = render.marker_size.unwrap_or(RenderOptions::MARKER_SIZE).into();
    let render = render.clone().style(Style::Diff3);
    let mut marked = Marked { versions: Default::default(), has_base: true, render };
    let (mut section, mut has_conflict) = (None, false);
    for line in split_lines(text) {
        let marker = b"<|=>".iter().find_map(|&sign| Some((sign, label(line, sign, size)?)));
        let mut name = |input: Input, label: &[u8]| {
            marked.render.labels[input as usize].get_or_insert_with(|| label.to_vec());
        };
        match (section, marker) {
            (None, Some((b'<', label))) => {
                name(Input::Ours, label);
                section = Some(Input::Ours);
            }
            (Some(Input::Ours), Some((b'|', label))) => {
                name(Input::Base, label);
                section = Some(Input::Base);
            }
            (Some(input @ (Input::Ours | Input::Base)), Some((b'=', []))) => {
                marked.has_base &= input == Input::Base;
                section = Some(Input::Theirs);
            }
            (Some(Input::Theirs), Some((b'>', label))) => {
                name(Input::Theirs, label);
                (section, has_conflict) = (None, true);
            }
            (Some(_), Some(_)) | (None, Some((b'>', _))) => return None,
            (Some(input), None) => marked.versions[input as usize].extend(line),
            (None, _) => marked.versions.iter_mut().for_each(|version| version.extend(line)),
        }
    }
    (has_conflict && section.is_none()).then_some(marked)
}

/// The style and the labels under which `merge` is written as `text`, if there are any. Whoever has
/// changed more than those has edited the file.
pub(crate) fn rendering(
    merge: &Merge,
    text: &[u8],
    render: &RenderOptions,
) -> Option<RenderOptions> {
    let size = render.marker_size.unwrap_or(RenderOptions::MARKER_SIZE).into();
    let styles =
        [render.style.unwrap_or_default(), Style::Merge, Style::Diff3, Style::ZealousDiff3];
    styles.into_iter().find_map(|style| {
        let mut render = render.clone().style(style);
        let rendered = merge.render(&render);
        let first = rendered.conflicts.first()?;
        let lines: Vec<_> = split_lines(text).take(first.lines.end as usize).collect();
        let base = first.lines.start + 1 + first.ours.len() as u32;
        let mut markers = vec![(Input::Ours, b'<', first.lines.start)];
        markers.extend((style != Style::Merge).then_some((Input::Base, b'|', base)));
        markers.push((Input::Theirs, b'>', first.lines.end - 1));
        for (input, sign, line) in markers {
            render = render.label(input, label(lines.get(line as usize)?, sign, size)?);
        }
        (merge.render(&render).text == text).then_some(render)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(text: &str) -> Option<([String; 3], bool)> {
        let marked = parse(text.as_bytes(), &RenderOptions::default())?;
        Some((marked.versions.map(|text| String::from_utf8(text).unwrap()), marked.has_base))
    }

    #[test]
    fn markers_give_the_three_texts() {
        let text = "a\n=======\n<<<<<<< x\no\n||||||| y\nb\n=======\nt\n>>>>>>> z\n";
        let expected = ["b", "o", "t"].map(|line| format!("a\n=======\n{line}\n"));
        assert_eq!(versions(text), Some((expected, true)));
        assert!(!versions("<<<<<<<\r\no\r\n=======\r\nt\r\n>>>>>>>\r\n").unwrap().1);
    }

    #[test]
    fn doubtful_markers_are_not_read() {
        for text in [
            "plain\n",
            "<<<<<<< x\no\n=======\n",
            "<<<<<<< x\nTitle\n=======\n=======\nt\n>>>>>>> z\n",
            "<<<<<<< x\n<<<<<<< x\n=======\n>>>>>>> z\n=======\n>>>>>>> z\n",
        ] {
            assert_eq!(versions(text), None, "{text}");
        }
    }
}
