//! A small wiki page on disk: edits, vandalism, a revert, and who wrote each word after all that.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use textmerge::document::History;
use textmerge::spanshift_core::{ByteOffset, Span};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Revisions are called `1-ada`, `2-bo` and so on.
type Page = History<String>;

fn load(file: &Path) -> Result<Page> {
    Ok(Page::read_json(&fs::read(file)?)?)
}

/// Saves an edit as a server would: it loads the page, and appends just the new revision.
fn save(file: &Path, user: &str, edit: impl FnOnce(&Page) -> Result<String>) -> Result<()> {
    let mut page = load(file)?;
    let saved = page.revisions().len();
    let latest = page.revisions().next_back().cloned();
    page.add(format!("{}-{user}", saved + 1), latest, edit(&page)?)?;
    let mut log = File::options().append(true).open(file)?;
    page.append_json(saved, &mut log)?;
    Ok(log.sync_data()?)
}

fn main() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    save(&file, "ada", |_| Ok("Tea is a drink. It comes from China.\n".into()))?;
    save(&file, "bo", |page| Ok(page.text("1-ada")?.replace("a drink", "a hot drink")))?;
    save(&file, "vandal", |_| Ok("Coffee is better!\n".into()))?;
    // A revert is an ordinary edit, whose text is that of an earlier revision.
    save(&file, "admin", |page| Ok(page.text("2-bo")?))?;
    save(&file, "cy", |_| Ok("It comes from southwest China.\nTea is a hot drink.\n".into()))?;

    let (page, mut out) = (load(&file)?, io::stdout().lock());
    let text = page.text("5-cy")?;
    writeln!(out, "By lines:")?;
    for (origin, line) in page.blame("5-cy")?.iter().zip(text.lines()) {
        writeln!(out, "  {:8}{line}", origin.revision)?;
    }
    writeln!(out, "By words:")?;
    for run in page.words::<_, ByteOffset>("5-cy")? {
        writeln!(out, "  {:8}{:?}", run.revision, &text[run.span.range()])?;
    }
    let start = text.find("hot").ok_or("the word is gone")?;
    let selection = Span::between(ByteOffset(start), ByteOffset(start + 3));
    for run in page.words_in("5-cy", selection)? {
        writeln!(out, "Who wrote \"hot\"? {}", run.revision)?;
    }
    Ok(())
}
