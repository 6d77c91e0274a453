//! The report as a table for a terminal.

use std::io::{self, Write};

use super::{Group, GroupBy, Ownership};

/// What [`Ownership::write_summary`] shows.
#[derive(Clone, Debug)]
#[must_use]
pub struct SummaryOptions {
    group_by: GroupBy,
    top: usize,
    sole_owner_percent: u8,
}

impl Default for SummaryOptions {
    fn default() -> Self {
        Self { group_by: GroupBy::Author, top: usize::MAX, sole_owner_percent: 100 }
    }
}

impl SummaryOptions {
    /// What the rows stand for. The default is authors.
    pub fn group_by(self, group_by: GroupBy) -> Self {
        Self { group_by, ..self }
    }

    /// Shows only the first rows of each table. The default is all.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// How much of a folder an author must have written to hold it alone. The default is 100.
    pub fn sole_owner_percent(self, sole_owner_percent: u8) -> Self {
        Self { sole_owner_percent, ..self }
    }
}

impl Ownership {
    /// Writes a table of the groups, their total, and the folders that one author holds alone.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_summary(&self, options: &SummaryOptions, mut out: impl Write) -> io::Result<()> {
        let total = self.total();
        let table = Table { total: &total, top: options.top };
        table.write(&self.groups(options.group_by), options.group_by, &mut out)?;
        let [lines, files, authors] =
            [(total.lines, "line"), (total.files as u64, "file"), (total.authors as u64, "author")]
                .map(|(count, noun)| {
                    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
                });
        writeln!(out, "\n{lines} in {files} by {authors}")?;

        let held = self.sole_owner_folders(options.sole_owner_percent);
        if !held.is_empty() {
            writeln!(out, "\nFolders that one author holds alone:")?;
            table.write(&held, GroupBy::Folder { depth: 0 }, &mut out)?;
        }
        Ok(())
    }
}

struct Table<'a> {
    total: &'a Group,
    top: usize,
}

impl Table<'_> {
    fn write(&self, groups: &[Group], by: GroupBy, out: &mut impl Write) -> io::Result<()> {
        let width = |number: String| number.len().max("Lines".len());
        let (lines, files) =
            (width(self.total.lines.to_string()), width(self.total.files.to_string()));
        let shown = &groups[..groups.len().min(self.top)];
        let keys: Vec<_> = shown.iter().map(|group| printable(&group.key)).collect();
        // One long path must not push every row off the screen.
        let key_width = keys.iter().map(|key| key.chars().count()).max().unwrap_or(0).clamp(6, 48);

        write!(out, "{:>lines$}   Share  {:>files$}  ", "Lines", "Files")?;
        match by {
            GroupBy::Author => writeln!(out, "Author")?,
            GroupBy::Folder { .. } => {
                writeln!(out, "Authors  {:key_width$}  Top author", "Folder")?
            }
            GroupBy::Year => writeln!(out, "Authors  {:key_width$}  Top author", "Year")?,
        }
        for (group, key) in shown.iter().zip(keys) {
            let share = percent(group.lines, self.total.lines);
            write!(out, "{:>lines$}  {share:>5.1}%  {:>files$}  ", group.lines, group.files)?;
            if by == GroupBy::Author {
                writeln!(out, "{key}")?;
            } else {
                // Rounded down, so that only a sole author has 100%.
                let part = percent(group.top_author_lines, group.lines).floor();
                let author = printable(&group.top_author);
                writeln!(out, "{:>7}  {key:key_width$}  {author} ({part}%)", group.authors)?;
            }
        }
        if shown.len() < groups.len() {
            writeln!(out, "... and {} more", groups.len() - shown.len())?;
        }
        Ok(())
    }
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole as f64
}

/// `text` with nothing that a terminal would act on, or that turns the rest of the row round.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
