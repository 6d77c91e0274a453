//! Adding lines up by author, folder or year.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashMap;

use super::{AuthorId, File, Ownership, Share};

/// What the rows of a report stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GroupBy {
    /// Authors, with the most lines first.
    #[default]
    Author,
    /// Folders, with the most lines first. A file counts for one row: that of its own folder, or
    /// of the folder above it at the greatest depth. The top is called `.`.
    Folder {
        /// How many levels to go below the deepest folder that holds all the files.
        depth: usize,
    },
    /// The years in which the lines were written, in order.
    Year,
}

/// The lines of one author, folder or year.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The author's name, the folder's path, or the year.
    pub key: String,
    /// How many lines there are.
    pub lines: u64,
    /// How many files hold them.
    pub files: usize,
    /// How many authors wrote them.
    pub authors: usize,
    /// Who wrote the most; among equals, the first by name.
    pub top_author: String,
    /// How many that author wrote.
    pub top_author_lines: u64,
}

#[derive(Default)]
struct Tally {
    lines: HashMap<AuthorId, u64>,
    files: usize,
    last_file: Option<usize>,
}

impl Ownership {
    /// Every line, each in one group.
    pub fn groups(&self, by: GroupBy) -> Vec<Group> {
        let mut groups = match by {
            GroupBy::Author => {
                self.tally(|_, share| [share.author], |id| self.authors[id.0].name.clone())
            }
            GroupBy::Folder { depth } => {
                let depth = depth.saturating_add(self.common_depth());
                self.tally(
                    |file, _| folders(&file.path).take(depth.saturating_add(1)).last(),
                    label,
                )
            }
            GroupBy::Year => return self.tally(|_, share| [share.year], |year| year.to_string()),
        };
        groups.sort_by(|a, b| (Reverse(a.lines), &a.key).cmp(&(Reverse(b.lines), &b.key)));
        groups
    }

    /// All lines, as the folder `.`.
    pub fn total(&self) -> Group {
        let total = self.tally(|_, _| [""], label).pop();
        total.unwrap_or_else(|| Group { key: label(""), ..Group::default() })
    }

    /// The folders in which one author wrote at least `percent` of the lines, with the most lines
    /// first. A folder inside such a folder of the same author is left out.
    pub fn sole_owner_folders(&self, percent: u8) -> Vec<Group> {
        // With a selection of files, the folders above them hold more than was counted.
        let first = self.common_depth();
        let mut held = self.tally(|file, _| folders(&file.path).skip(first), str::to_owned);
        held.retain(|folder| folder.top_author_lines * 100 >= folder.lines * u64::from(percent));
        let owners: HashMap<_, _> = held.iter().map(|f| (&*f.key, &f.top_author)).collect();
        let is_outermost = |folder: &&Group| {
            let mut above = folders(&folder.key).filter(|&above| above != folder.key);
            !above.any(|above| owners.get(above) == Some(&&folder.top_author))
        };
        let named = |folder: &Group| Group { key: label(&folder.key), ..folder.clone() };
        let mut outermost: Vec<_> = held.iter().filter(is_outermost).map(named).collect();
        outermost.sort_by_key(|folder| Reverse(folder.lines));
        outermost
    }

    /// How many levels down the deepest folder that holds every file is.
    fn common_depth(&self) -> usize {
        let paths = || self.files.iter().map(|file| &*file.path);
        let (first, last) = (paths().min().unwrap_or(""), paths().max().unwrap_or(""));
        folders(first).zip(folders(last)).skip(1).take_while(|(a, b)| a == b).count()
    }

    /// A group for each key that `keys` gives to any share, in order of key.
    fn tally<'a, K: Copy + Ord + Hash, Keys: IntoIterator<Item = K>>(
        &'a self,
        keys: impl Fn(&'a File, &Share) -> Keys,
        label: impl Fn(K) -> String,
    ) -> Vec<Group> {
        let mut tallies = HashMap::<K, Tally>::default();
        for (number, file) in self.files.iter().enumerate() {
            for share in &file.shares {
                for key in keys(file, share) {
                    let tally = tallies.entry(key).or_default();
                    *tally.lines.entry(share.author).or_default() += share.lines;
                    tally.files += usize::from(tally.last_file.replace(number) != Some(number));
                }
            }
        }
        let mut tallies: Vec<_> = tallies.into_iter().collect();
        tallies.sort_unstable_by_key(|&(key, _)| key);
        tallies.into_iter().map(|(key, tally)| self.group(label(key), &tally)).collect()
    }

    fn group(&self, key: String, tally: &Tally) -> Group {
        let ranked = tally.lines.iter().map(|(id, &n)| (Reverse(n), &*self.authors[id.0].name));
        let (Reverse(top_author_lines), top_author) = ranked.min().unwrap_or_default();
        Group {
            key,
            lines: tally.lines.values().sum(),
            files: tally.files,
            authors: tally.lines.len(),
            top_author: top_author.to_owned(),
            top_author_lines,
        }
    }
}

/// The folders above `path`, from the top, which is the empty path, down.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(slash, _)| &path[..slash]))
}

fn label(folder: &str) -> String {
    if folder.is_empty() { "." } else { folder }.to_owned()
}
