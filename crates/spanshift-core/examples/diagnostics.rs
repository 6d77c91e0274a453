//! Keeps a language server's diagnostics on their text while the user types.

use std::io::{self, Write};

use spanshift_core::{ByteOffset, ContentChange, Position, Span, SpanSet, TextIndex, Utf16Offset};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut text = String::from("let naïve = 1;\nlet unused = 2;\n");
    let mut diagnostics = SpanSet::new();
    diagnostics.insert(Span::new(ByteOffset(4), ByteOffset(10))?, "not ASCII")?;
    diagnostics.insert(Span::new(ByteOffset(20), ByteOffset(26))?, "never read")?;

    let at = |line, column| Position { line, column: Utf16Offset(column) };
    let typed = [
        ContentChange::replace(at(0, 4)..at(0, 4), "mut "),
        ContentChange::replace(at(1, 0)..at(2, 0), ""),
    ];

    let mut out = io::stdout().lock();
    for change in typed {
        for gone in diagnostics.apply(change.apply(&mut text)?)? {
            writeln!(out, "resolved: {}", gone.payload)?;
        }
    }
    let index = TextIndex::new(&text);
    for entry in diagnostics.iter() {
        let Position::<Utf16Offset> { line, column } = index.position(entry.span.start())?;
        writeln!(out, "{line}:{column}: {}: {}", &text[entry.span.range()], entry.payload)?;
    }
    Ok(())
}
