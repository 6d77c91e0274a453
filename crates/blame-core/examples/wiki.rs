//! Blames a wiki page that two people edited at once, with no git in sight.

use std::convert::Infallible;
use std::error::Error;
use std::io::{self, Write};

use blame_core::{Change, FileOf, History, Options, blame};

struct Revision {
    author: &'static str,
    parents: &'static [usize],
    lines: &'static [&'static str],
}

struct Page(Vec<Revision>);

impl History for Page {
    type Commit = usize;
    type Path = ();
    type Version = &'static [&'static str];
    type Error = Infallible;

    fn parents(&mut self, commit: &usize, parents: &mut Vec<usize>) -> Result<(), Infallible> {
        parents.extend(self.0[*commit].parents);
        Ok(())
    }

    fn time(&mut self, commit: &usize) -> Result<i64, Infallible> {
        Ok(*commit as i64)
    }

    fn version(&mut self, commit: &usize, _: &()) -> Result<Option<Self::Version>, Infallible> {
        Ok(self.0.get(*commit).map(|revision| revision.lines))
    }

    fn line_count(&mut self, file: &FileOf<Self>) -> Result<u32, Infallible> {
        Ok(file.version.len() as u32)
    }

    /// The simplest diff: whatever lies between the common start and the common end has changed.
    fn diff(
        &mut self,
        old: &FileOf<Self>,
        new: &FileOf<Self>,
        changes: &mut Vec<Change>,
    ) -> Result<(), Infallible> {
        let (old, new) = (old.version, new.version);
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        let middle = |lines: &[&str]| start as u32..(lines.len() - end) as u32;
        changes.push(Change { old: middle(old), new: middle(new) });
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut page = Page(vec![
        Revision { author: "founder", parents: &[], lines: &["Tea", "Boil water.", "Drink."] },
        Revision {
            author: "editor",
            parents: &[0],
            lines: &["Green tea", "Boil water.", "Drink."],
        },
        Revision { author: "visitor", parents: &[0], lines: &["Tea", "Boil water.", "Sip."] },
        Revision { author: "bot", parents: &[1, 2], lines: &["Green tea", "Boil water.", "Sip."] },
    ]);
    for hunk in blame(&mut page, 3, (), &Options::default())? {
        for line in hunk.range() {
            let text = page.0[3].lines[line as usize];
            writeln!(io::stdout(), "{:8} {text}", page.0[hunk.commit].author)?;
        }
    }
    Ok(())
}
