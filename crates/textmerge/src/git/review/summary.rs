//! The blame of a change as tables for a terminal.

use std::io::{self, Write};

use bstr::ByteSlice;

use super::{CorrectedCommit, DiffBlame};
use crate::git::DateFormat;
use crate::output::table::Table;
use crate::output::text::{count, one_line};
use crate::people::Joined;

impl DiffBlame {
    /// Writes the first `top` reviewers and corrected commits, or all if that is 0, and what was
    /// left out.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_summary(&self, top: usize, mut out: impl Write) -> io::Result<()> {
        let lines = count(self.corrected.iter().map(|commit| commit.lines).sum::<u64>(), "line");
        let files = count(self.files.len(), "file");
        let change = if self.is_staged { "staged change" } else { "change" };
        writeln!(out, "The {change} removes or rewrites {lines} in {files}.\n")?;

        if self.reviewers.is_empty() {
            writeln!(out, "Nobody else wrote the lines that it touches.")?;
        } else {
            Table::top(&self.reviewers, top)
                .number("Changed", |one| one.removed_lines)
                .number(" Nearby", |one| one.nearby_lines)
                .text("Latest", |one| DateFormat::SHORT.format(one.latest, 0))
                .text("Ask for review", |one| {
                    let remark = if !one.active {
                        " (inactive)".to_owned()
                    } else if one.removed_lines + one.nearby_lines == 0 {
                        format!(" ({} elsewhere in these files)", count(one.file_lines, "line"))
                    } else {
                        String::new()
                    };
                    format!("{} <{}>{remark}", one.name.as_bstr(), one.email.as_bstr())
                })
                .write(&mut out)?;
        }
        if self.reviewers.iter().any(|one| !one.active) {
            let since = DateFormat::SHORT.format(self.active_since, 0);
            writeln!(out, "Inactive people have no commit since {since}, and come last.")?;
        }
        if self.own_lines > 0 {
            let lines = count(self.own_lines, "line");
            writeln!(out, "Left out: {lines} by the change's own authors.")?;
        }
        if self.bot_lines > 0 {
            writeln!(out, "Left out: {} by bots.", count(self.bot_lines, "line"))?;
        }
        if let Some(names) = Joined::describe(&self.aliases) {
            writeln!(out, "Names {}.", one_line(&names))?;
        }

        let (commits, [lines, about]) = match &self.corrected[..] {
            [] => (&self.nearby[..], ["Nearby", "Adds to"]),
            corrected => (corrected, ["Changed", "Corrects"]),
        };
        if !commits.is_empty() {
            writeln!(out)?;
            Table::top(commits, top)
                .number(lines, |one| one.lines)
                .text("Commit", |one| format!("{:.12}", one.commit))
                .text("Date", |one| one.details.author.day())
                .text(about, |CorrectedCommit { details, .. }| {
                    let subject = details.summary.trim_ascii().as_bstr();
                    format!("{subject} ({})", details.author.name.as_bstr())
                })
                .write(&mut out)?;
        }
        Ok(())
    }
}
