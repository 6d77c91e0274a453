//! Ownership reports: who wrote how much, where and when.
//!
//! An [`Ownership`] is filled file by file, from any blame. It gives [`Group`]s of lines by author,
//! folder or year, and writes them as a table, as CSV or as a web page. For a git repository,
//! `git::OwnershipCounter` fills it.
//!
//! ```
//! use textmerge::report::{GroupBy, Ownership};
//!
//! let mut ownership = Ownership::new();
//! let (ada, bo) = (ownership.author("Ada", "ada@example.com"), ownership.author("Bo", ""));
//! ownership.add_file("src/lib.rs", [(ada, 2021, 30), (bo, 2024, 10)]);
//! ownership.add_file("docs/guide.md", [(bo, 2024, 5)]);
//!
//! let authors = ownership.groups(GroupBy::Author);
//! assert_eq!((&*authors[0].key, authors[0].lines), ("Ada", 30));
//! assert_eq!(ownership.sole_owner_folders(100)[0].key, "docs");
//! ```

mod csv;
mod groups;
mod html;
mod summary;

use std::fmt::Write;

use foldhash::HashMap;

pub use groups::{Group, GroupBy};
pub use summary::SummaryOptions;

/// Lines of text, counted by file, author and year.
#[derive(Clone, Debug, Default)]
pub struct Ownership {
    authors: Vec<Author>,
    by_name: HashMap<String, AuthorId>,
    files: Vec<File>,
}

/// An author of one [`Ownership`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AuthorId(usize);

#[derive(Clone, Debug)]
struct Author {
    name: String,
    /// Sorted.
    emails: Vec<String>,
}

#[derive(Clone, Debug)]
struct File {
    path: String,
    /// Sorted by author and year, with one for each pair.
    shares: Vec<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    author: AuthorId,
    year: i32,
    lines: u64,
}

impl Ownership {
    /// No files and no authors.
    pub fn new() -> Self {
        Self::default()
    }

    /// The author of this name. As in `git shortlog`, one name is one author, who may have several
    /// addresses. Here and in paths, a byte that is not UTF-8 becomes text like `\xe9`.
    pub fn author(&mut self, name: impl AsRef<[u8]>, email: impl AsRef<[u8]>) -> AuthorId {
        let id = *self.by_name.entry(readable(name.as_ref())).or_insert_with_key(|name| {
            self.authors.push(Author { name: name.clone(), emails: Vec::new() });
            AuthorId(self.authors.len() - 1)
        });
        let (emails, email) = (&mut self.authors[id.0].emails, readable(email.as_ref()));
        if let (Err(place), false) = (emails.binary_search(&email), email.is_empty()) {
            emails.insert(place, email);
        }
        id
    }

    /// Adds a file, whose `path` has slashes between its folders. Each of `runs` is an author, the
    /// year in which they wrote some lines, and how many.
    ///
    /// # Panics
    ///
    /// If an author is from another `Ownership`, and that can be told.
    pub fn add_file(
        &mut self,
        path: impl AsRef<[u8]>,
        runs: impl IntoIterator<Item = (AuthorId, i32, u32)>,
    ) {
        let share = |(author, year, lines): (AuthorId, i32, u32)| {
            assert!(author.0 < self.authors.len(), "the author is from another Ownership");
            (lines > 0).then_some(Share { author, year, lines: lines.into() })
        };
        let mut shares: Vec<_> = runs.into_iter().filter_map(share).collect();
        shares.sort_unstable();
        let same = |a: &Share, b: &Share| (a.author, a.year) == (b.author, b.year);
        let sum = |run: &[Share]| Share { lines: run.iter().map(|s| s.lines).sum(), ..run[0] };
        let shares = shares.chunk_by(same).map(sum).collect();
        self.files.push(File { path: readable(path.as_ref()), shares });
    }

    /// The files in order of path, which keeps those of a folder together.
    fn sorted_files(&self) -> Vec<&File> {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|file| &file.path);
        files
    }
}

fn readable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            write!(text, "\\x{byte:02x}").expect("a string takes any text");
        }
    }
    text
}
