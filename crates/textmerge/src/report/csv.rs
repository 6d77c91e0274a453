//! The report as CSV for a spreadsheet: RFC 4180, in UTF-8 with the byte-order mark that Excel
//! needs to read it as such.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use super::{Group, GroupBy, Ownership, Share};

impl Ownership {
    /// Writes a row for each file, author and year: `path,author,email,year,lines`.
    ///
    /// A name or a path that a spreadsheet would take for a formula gets a `'` before it.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        write!(out, "\u{feff}path,author,email,year,lines\r\n")?;
        let cells = |name, emails: &[String]| format!("{},{}", Text(name), Text(&emails.join(" ")));
        let authors: Vec<_> = self.authors.iter().map(|a| cells(&a.name, &a.emails)).collect();
        for file in self.sorted_files() {
            for Share { author, year, lines } in &file.shares {
                write!(out, "{},{},{year},{lines}\r\n", Text(&file.path), authors[author.0])?;
            }
        }
        Ok(())
    }

    /// Writes a row for each of the [`groups`](Self::groups), with the same care as
    /// [`write_csv`](Self::write_csv).
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_grouped_csv(&self, by: GroupBy, mut out: impl Write) -> io::Result<()> {
        let header = match by {
            GroupBy::Author => "author,lines,files",
            GroupBy::Folder { .. } => "folder,lines,files,authors,top_author,top_author_lines",
            GroupBy::Year => "year,lines,files,authors,top_author,top_author_lines",
        };
        write!(out, "\u{feff}{header}\r\n")?;
        for Group { key, lines, files, authors, top_author, top_author_lines } in self.groups(by) {
            write!(out, "{},{lines},{files}", Text(&key))?;
            if by != GroupBy::Author {
                write!(out, ",{authors},{},{top_author_lines}", Text(&top_author))?;
            }
            write!(out, "\r\n")?;
        }
        Ok(())
    }
}

/// A cell that stays text.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Where the list separator is not a comma, a spreadsheet starts a new cell after any of
        // these, and pays no heed to quotes that opened in the middle of a cell.
        const BREAKS: [char; 4] = [';', '\t', '\r', '\n'];
        const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
        let needs_quotes = self.0.contains(BREAKS) || self.0.contains([',', '"']);
        let quote = if needs_quotes { "\"" } else { "" };
        f.write_str(quote)?;
        for (index, piece) in self.0.split_inclusive(BREAKS).enumerate() {
            let start = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
            if start.starts_with(FORMULA) || (index == 0 && piece.starts_with(BREAKS)) {
                f.write_char('\'')?;
            }
            f.write_str(&piece.replace('"', "\"\""))?;
        }
        f.write_str(quote)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_is_a_formula() {
        let cases = [
            ("a-b@c", "a-b@c"),
            ("=1+1", "'=1+1"),
            (" @x", "' @x"),
            ("＝1", "'＝1"),
            ("-f,\"g\"", "\"'-f,\"\"g\"\"\""),
            ("a;+1", "\"a;'+1\""),
            ("\t=1", "\"'\t'=1\""),
            ("a\nb", "\"a\nb\""),
        ];
        for (text, cell) in cases {
            assert_eq!(super::Text(text).to_string(), cell);
        }
    }
}
