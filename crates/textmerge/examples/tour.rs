//! A page that two people edit apart and merge crosswise, and everything that its history can tell.
//!
//! ```text
//!          ada-1 --- ada-2 --- ada-3
//!        /       \ /
//!  start          X
//!        \       / \
//!          bo-1 ---- bo-2 ---- bo-3
//! ```

use std::error::Error;
use std::io::{self, Write};

use textmerge::anchor::Placement;
use textmerge::blame_core::Pairing;
use textmerge::document::History;
use textmerge::merge::{MergeOptions, RenderOptions};
use textmerge::spanshift_core::{ByteOffset, Span};

type Page = History<&'static str>;
type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const START: &str = "\
Lisbon

The city stands on seven hills.
Trams climb them all day.

Try the custard tarts with a small coffee.
";

fn main() -> Outcome {
    let out = &mut io::stdout().lock();
    let page = history()?;

    writeln!(out, "Who wrote ada-3? Indenting the trams did not make them hers.")?;
    for (origin, line) in page.blame(&"ada-3")?.iter().zip(page.text(&"ada-3")?.lines()) {
        writeln!(out, "  {:<6}| {line}", origin.revision)?;
    }

    let bases = page.merge_bases(&"ada-3", &"bo-3")?;
    writeln!(out, "\nada-3 and bo-3 have two merge bases, a criss-cross: {bases:?}")?;

    writeln!(out, "\nA note on the first revision, carried to bo-3:")?;
    let placed = page.carry_spans(&"start", &"bo-3", &[span_of(START, "seven hills")?])?;
    show_spans(out, &page.text(&"bo-3")?, &placed)?;

    merge(out, &page)?;

    let saved = serde_json::to_string(&page)?;
    let loaded: History<String> = serde_json::from_str(&saved)?;
    let count = loaded.revisions().len();
    writeln!(
        out,
        "\nSaved as {} bytes of JSON, and loaded again: {count} revisions.",
        saved.len()
    )?;
    Ok(())
}

fn history() -> Outcome<Page> {
    let mut page = History::with_pairing(Pairing::Whitespace);
    page.add("start", [], START)?;
    page.add("ada-1", ["start"], START.replace("Lisbon", "Lisbon in a weekend"))?;
    page.add("bo-1", ["start"], START.replace("seven hills", "seven steep hills"))?;
    for (id, [ours, theirs]) in [("ada-2", ["ada-1", "bo-1"]), ("bo-2", ["bo-1", "ada-1"])] {
        let text = page.merge(&ours, &theirs, &Default::default(), &Default::default())?.text;
        page.add(id, [ours, theirs], text)?;
    }
    let ada = page.text(&"ada-2")?.replace("Trams", "  Trams").replace("Try", "Do not miss");
    page.add("ada-3", ["ada-2"], ada)?;
    let bo = page.text(&"bo-2")?.replace("small", "strong").replace("The city", "By Bo.\nThe city");
    page.add("bo-3", ["bo-2"], bo)?;
    Ok(page)
}

fn merge(out: &mut impl Write, page: &Page) -> Outcome {
    let render = RenderOptions::default();
    let by_lines = page.merge(&"ada-3", &"bo-3", &MergeOptions::default(), &render)?;
    writeln!(out, "\nMerged by lines, with {} conflict:", by_lines.conflicts.len())?;
    by_lines.text.lines().try_for_each(|line| writeln!(out, "        | {line}"))?;

    let ours = [span_of(&page.text(&"ada-3")?, "custard tarts")?];
    let theirs = [span_of(&page.text(&"bo-3")?, "strong coffee")?];
    let words = MergeOptions::default().words(true);
    let result = page.annotated_merge((&"ada-3", &ours), (&"bo-3", &theirs), &words, &render)?;
    writeln!(out, "\nMerged by words, with each line's author:")?;
    for (origin, line) in result.merged.origins.iter().zip(result.merged.text.lines()) {
        writeln!(out, "  {:<6}| {line}", origin.map_or("merge", |origin| origin.revision))?;
    }
    writeln!(out, "\nAda's note and Bo's, in the merged text:")?;
    show_spans(out, &result.merged.text, &[result.our_spans, result.their_spans].concat())
}

fn span_of(text: &str, quote: &str) -> Outcome<Span<ByteOffset>> {
    let start = text.find(quote).ok_or("the quote is not in the text")?;
    Ok(Span::between(ByteOffset(start), ByteOffset(start + quote.len())))
}

fn show_spans(out: &mut impl Write, text: &str, placed: &[Placement]) -> Outcome {
    for Placement { span, status, .. } in placed {
        writeln!(out, "  {:?} {:?} ({status})", span.range(), &text[span.range()])?;
    }
    Ok(())
}
