//! From the blames of files to an ownership report.

use foldhash::HashMap;

use super::date;
use crate::git::{CommitReader, Error, FileBlame, ObjectId, Repository};
use crate::report::{AuthorId, Ownership};

/// Counts blamed lines by author, after the mailmap, and by the year of the author's date.
///
/// ```no_run
/// use textmerge::git::{BlameOptions, Repository};
///
/// let repository = Repository::open(".")?;
/// let head = repository.resolve_commit("HEAD")?;
/// let mut counter = repository.ownership_counter()?;
/// for file in repository.blame_tree(head, &BlameOptions::default())?.files()? {
///     counter.add(&file)?;
/// }
/// counter.finish().write_csv(std::io::stdout())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct OwnershipCounter<'r> {
    reader: CommitReader<'r>,
    origins: HashMap<ObjectId, (AuthorId, i32)>,
    ownership: Ownership,
}

impl Repository {
    /// A counter with no files yet.
    ///
    /// # Errors
    ///
    /// As for [`commit_reader`](Self::commit_reader).
    pub fn ownership_counter(&self) -> Result<OwnershipCounter<'_>, Error> {
        // Reports are in UTF-8, whatever the user's terminal takes.
        let reader = self.commit_reader()?.encoding("UTF-8");
        Ok(OwnershipCounter { reader, origins: HashMap::default(), ownership: Ownership::new() })
    }
}

impl OwnershipCounter<'_> {
    /// Counts the lines of `file`.
    ///
    /// # Errors
    ///
    /// If a commit that it names is missing or damaged.
    pub fn add(&mut self, file: &FileBlame) -> Result<(), Error> {
        let mut runs = Vec::with_capacity(file.hunks.len());
        for hunk in &file.hunks {
            let (author, year) = self.origin(hunk.commit)?;
            runs.push((author, year, hunk.lines));
        }
        self.ownership.add_file(&file.path, runs);
        Ok(())
    }

    /// All that was counted.
    pub fn finish(self) -> Ownership {
        self.ownership
    }

    fn origin(&mut self, commit: ObjectId) -> Result<(AuthorId, i32), Error> {
        if let Some(&origin) = self.origins.get(&commit) {
            return Ok(origin);
        }
        let author = self.reader.byline(commit)?.author;
        let year = date::year(author.time, author.zone_number()).try_into().unwrap_or(i32::MAX);
        let id = self.ownership.author(&author.name, author.email.unwrap_or_default());
        Ok(*self.origins.entry(commit).or_insert((id, year)))
    }
}
