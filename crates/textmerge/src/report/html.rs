//! The report as one web page that needs nothing else.
//!
//! Names and paths reach the page only as JSON, and its script shows them only as text nodes.

use std::io::{self, Write};

use serde::Serialize;

use super::{Group, Ownership};

const PAGE: &str = include_str!("page/page.html");
const SLOT: &str = "<!-- The style, the data and the script go here. -->";
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = concat!(include_str!("page/model.js"), include_str!("page/view.js"));

/// `Data` in `page/model.js`.
#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    authors: Vec<(&'a str, &'a [String])>,
    paths: Vec<&'a str>,
    /// For each path, an author, a year and a count of lines, again and again.
    shares: Vec<Vec<i64>>,
    held: Vec<Group>,
    notes: &'a [String],
}

impl Ownership {
    /// Writes a page with a tree map that zooms by folder, the age of the lines by year, a table of
    /// authors, and the folders of [`sole_owner_folders`](Self::sole_owner_folders).
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_html(
        &self,
        title: &str,
        sole_owner_percent: u8,
        mut out: impl Write,
    ) -> io::Result<()> {
        let mut files = self.sorted_files();
        files.retain(|file| !file.shares.is_empty());
        let numbers = |share: &super::Share| {
            [share.author.0 as i64, share.year.into(), share.lines.cast_signed()]
        };
        let data = Data {
            title,
            authors: self.authors.iter().map(|a| (&*a.name, &*a.emails)).collect(),
            paths: files.iter().map(|file| &*file.path).collect(),
            shares: files.iter().map(|f| f.shares.iter().flat_map(numbers).collect()).collect(),
            held: self.held_folders(sole_owner_percent),
            notes: &self.notes,
        };
        // In JSON a `<` can only be in a string, where this escape means the same. Without one, no
        // text can end the script element or open a comment in it.
        let json = serde_json::to_string(&data)?.replace('<', "\\u003c");
        let (before, after) = PAGE.split_once(SLOT).expect("the page has the slot");
        writeln!(out, "{before}<style>\n{STYLE}</style>")?;
        writeln!(out, r#"<script id="data" type="application/json">{json}</script>"#)?;
        write!(out, "<script>\n{SCRIPT}</script>{after}")
    }
}
