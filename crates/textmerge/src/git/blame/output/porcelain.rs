//! The formats for programs: `--porcelain`, `--line-porcelain` and `--incremental`.

use std::io::{self, Write};

use blame_core::diff::Lines;
use foldhash::{HashMap, HashSet};

use super::{BlameFormat, BlameWriter, Output};
use crate::git::{BlameHunk, ObjectId};
use crate::output::text::quoted_path;

impl BlameWriter<'_> {
    pub(super) fn incremental(&mut self, hunks: &[BlameHunk], out: &mut Output) -> io::Result<()> {
        for hunk in hunks {
            header(hunk.commit.hex(&mut [0; 64]), hunk, 0, out);
            if self.described.insert(hunk.commit) {
                self.describe(hunk, &mut out.buffer)?;
            }
            self.locate(hunk, &mut out.buffer);
        }
        Ok(())
    }

    pub(super) fn porcelain(
        &mut self,
        hunks: &[BlameHunk],
        lines: &Lines,
        out: &mut Output,
    ) -> io::Result<()> {
        let repeats = self.style.format == BlameFormat::LinePorcelain;
        let with_several_paths = with_several_paths(hunks);
        let mut details = Vec::new();
        for hunk in hunks {
            details.clear();
            if self.described.insert(hunk.commit) || repeats {
                self.describe(hunk, &mut details)?;
            }
            if !details.is_empty() || with_several_paths.contains(&hunk.commit) {
                self.locate(hunk, &mut details);
            }
            let digits = &mut [0; 64];
            let name = hunk.commit.hex(digits);
            for (offset, line) in (0..).zip(hunk.range()) {
                header(name, hunk, offset, out);
                if offset == 0 || repeats {
                    out.put(&details);
                }
                if hunk.unblamable && self.style.mark_unblamable {
                    out.put("unblamable\n");
                }
                if hunk.ignored && self.style.mark_ignored {
                    out.put("ignored\n");
                }
                out.put("\t");
                out.line(lines.line(line))?;
            }
        }
        Ok(())
    }

    fn describe(&self, hunk: &BlameHunk, out: &mut Vec<u8>) -> io::Result<()> {
        let details = &self.details[&hunk.commit];
        for (role, who) in [("author", &details.author), ("committer", &details.committer)] {
            let role = role.as_bytes();
            let parts: [&[u8]; _] = [role, b" ", &who.name, b"\n", role, b"-mail "];
            parts.into_iter().for_each(|part| out.extend(part));
            out.extend(who.bracketed_email());
            [b"\n", role, b"-time "].into_iter().for_each(|part| out.extend(part));
            writeln!(out, "{}", who.time)?;
            let parts: [&[u8]; _] = [role, b"-tz ", who.zone_text().as_bytes(), b"\n"];
            parts.into_iter().for_each(|part| out.extend(part));
        }
        out.extend(b"summary ");
        out.extend(&details.summary);
        out.write_all(if hunk.boundary { b"\nboundary\n" } else { b"\n" })
    }

    fn locate(&self, hunk: &BlameHunk, out: &mut Vec<u8>) {
        if let Some((commit, path)) = &hunk.previous {
            out.extend(b"previous ");
            out.extend(commit.hex(&mut [0; 64]));
            out.push(b' ');
            self.quoted_line(path, out);
        }
        out.extend(b"filename ");
        self.quoted_line(&hunk.orig_path[..], out);
    }

    /// A path, in C's quotes if it needs them.
    fn quoted_line(&self, path: &[u8], out: &mut Vec<u8>) {
        out.extend(&*quoted_path(path, self.style.raw_paths));
        out.push(b'\n');
    }
}

/// The commit and the two line numbers; on a hunk's first line, its length too.
fn header(name: &[u8], hunk: &BlameHunk, offset: u32, out: &mut Output) {
    out.put(name);
    out.number(hunk.orig_start.get().saturating_add(offset), 0);
    out.number(hunk.start.get() + offset, 0);
    if offset == 0 {
        out.number(hunk.lines, 0);
    }
    out.put("\n");
}

/// The commits whose lines come from more than one file, so that every hunk must name its own.
fn with_several_paths(hunks: &[BlameHunk]) -> HashSet<ObjectId> {
    let mut first_paths = HashMap::default();
    let mut differs = |commit, path| *first_paths.entry(commit).or_insert(path) != path;
    hunks.iter().filter(|h| differs(h.commit, &h.orig_path[..])).map(|h| h.commit).collect()
}
