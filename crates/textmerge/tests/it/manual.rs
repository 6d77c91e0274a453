//! The manual is true: the guide's commands print what it shows, and every link leads somewhere.
//!
//! `xtask/src/lib.rs` runs its Rust examples, and `python/tests/test_manual.py` its Python ones.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A Markdown file, as its fenced blocks and the lines outside them.
struct Page {
    prose: Vec<String>,
    blocks: Vec<Block>,
}

struct Block {
    /// The line of its opening fence, from 1.
    line: usize,
    language: String,
    text: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let mut page = Self { prose: Vec::new(), blocks: Vec::new() };
        let mut lines = text.lines().zip(1..);
        while let Some((text, line)) = lines.next() {
            let Some(language) = text.strip_prefix("```") else {
                page.prose.push(text.to_owned());
                continue;
            };
            let inside = lines.by_ref().take_while(|(text, _)| *text != "```");
            let text = inside.map(|(text, _)| format!("{text}\n")).collect();
            page.blocks.push(Block { line, language: language.to_owned(), text });
        }
        page
    }

    /// The targets of its links and images, apart from those on the web.
    fn relative_links(&self) -> Vec<&str> {
        let starts = self.prose.iter().flat_map(|line| line.split("](").skip(1));
        let targets = starts.filter_map(|start| Some(start.split_once(')')?.0));
        targets.filter(|target| !target.contains("://")).collect()
    }

    /// The anchors that GitHub gives its headings. A repeated one gets `-1`, `-2` and so on.
    fn anchors(&self) -> HashSet<String> {
        let mut anchors = HashSet::new();
        for heading in self.prose.iter().filter(|line| line.starts_with('#')) {
            let mut name = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            name.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
            let mut anchor = name.clone();
            let mut repeats = 0;
            while !anchors.insert(anchor) {
                repeats += 1;
                anchor = format!("{name}-{repeats}");
            }
        }
        anchors
    }
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(workspace().join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

#[test]
fn every_relative_link_resolves() {
    let mut pages: Vec<_> = entries("docs").filter(|path| is_markdown(path)).collect();
    pages.extend(entries("crates").map(|folder| folder.join("README.md")));
    for folder in [".", "fixtures", "crates/textmerge/js", "crates/textmerge/python"] {
        pages.push(workspace().join(folder).join("README.md"));
    }

    let mut broken = Vec::new();
    for path in pages {
        for link in Page::read(&path).relative_links() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let resolves = target.exists()
                && (anchor.is_empty() || Page::read(&target).anchors().contains(anchor));
            if !resolves {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = Page::read(&workspace().join("README.md"));
    let links = readme.relative_links();
    for page in entries("docs").filter(|path| is_markdown(path)) {
        let link = format!("docs/{}", page.file_name().unwrap().display());
        assert!(links.contains(&link.as_str()), "README.md has no link to {link}");
    }
}

#[cfg(unix)]
mod guide {
    use std::os::unix::fs::symlink;
    use std::path::Path;
    use std::process::Command;
    use std::{env, fs};

    use tempfile::TempDir;

    use super::{Block, Page, workspace};
    use crate::support::{Output, Repo, git_command, run};

    /// The public repository that the guide clones.
    const FLASK: &str = "https://github.com/pallets/flask";

    /// Printed after each block of commands, to tell their outputs apart.
    const END_OF_BLOCK: &str = "--- end of block ---";

    /// A repository with the tags, paths and function that the guide names in Flask.
    fn stand_in_for_flask() -> Repo {
        let mut repo = Repo::new();
        for (number, (name, parent)) in [("a", ""), ("b", "a"), ("c", "b")].into_iter().enumerate()
        {
            let code = format!("def url_for():\n    return {number}\n");
            let prose = format!("This is version {number}.\n");
            let files = [
                ("tests/test_basic.py", code.as_str()),
                ("src/flask/helpers.py", &code),
                ("docs/design.rst", &prose),
            ];
            repo.commit(name, parent, &files);
        }
        repo.git(&["tag", "3.0.0", "b"]);
        repo.git(&["tag", "3.1.0", "c"]);
        repo.checkout("c");
        repo
    }

    /// Runs `script` in an empty folder until a command fails. It finds our binary and the
    /// reference git on the path, and `flask` in place of the real one.
    fn run_as_reader(script: &str, flask: &Path) -> Output {
        let (folder, programs) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        symlink(env!("CARGO_BIN_EXE_textmerge"), programs.path().join("textmerge")).unwrap();
        if let Some(git) = env::var_os("REF_GIT").and_then(|git| fs::canonicalize(git).ok()) {
            symlink(git, programs.path().join("git")).unwrap();
        }
        let mut path = vec![programs.path().to_owned()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));

        let mut shell = Command::new("sh");
        for (name, value) in git_command(folder.path()).get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        shell.current_dir(folder.path()).args(["-e", "-c", &format!("exec 2>&1\n{script}")]);
        shell.env("PATH", env::join_paths(path).unwrap());
        // A reader has no identity in the environment, where it would override the guide's.
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env_remove(format!("GIT_{role}_NAME")).env_remove(format!("GIT_{role}_EMAIL"));
        }
        shell.env("GIT_ALLOW_PROTOCOL", "file").env("GIT_CONFIG_COUNT", "1");
        shell.env("GIT_CONFIG_KEY_0", format!("url.{}.insteadOf", flask.display()));
        shell.env("GIT_CONFIG_VALUE_0", FLASK);
        run(&mut shell)
    }

    /// The `sh` blocks run in order, in one shell. A `text` block is all that the block before it
    /// prints, on standard output and standard error together.
    #[test]
    fn its_commands_succeed_and_print_what_it_shows() {
        let mut steps: Vec<(Block, Option<String>)> = Vec::new();
        for block in Page::read(&workspace().join("docs/guide.md")).blocks {
            match (block.language.as_str(), steps.last_mut()) {
                ("sh", _) => steps.push((block, None)),
                ("text", Some((_, shown @ None))) => *shown = Some(block.text),
                _ => panic!("guide.md:{}: neither commands nor their output", block.line),
            }
        }
        assert!(steps.iter().any(|(_, shown)| shown.is_some()));

        let mut script = String::new();
        for (commands, _) in &steps {
            script += &format!("{}echo '{END_OF_BLOCK}'\n", commands.text);
        }
        let output = run_as_reader(&script, stand_in_for_flask().path());
        let (all, separator) = (output.stdout.to_string(), format!("{END_OF_BLOCK}\n"));
        let printed: Vec<_> = all.split(&separator).collect();
        if let Some((failed, _)) = steps.get(printed.len() - 1) {
            let last = printed[printed.len() - 1];
            panic!("guide.md:{}: status {}\n{last}{}", failed.line, output.status, output.stderr);
        }

        let mut differences = String::new();
        for ((commands, shown), printed) in steps.iter().zip(printed) {
            if let Some(shown) = shown.as_ref().filter(|shown| *shown != printed) {
                let line = commands.line;
                differences += &format!("guide.md:{line} shows\n{shown}but prints\n{printed}\n");
            }
        }
        assert!(differences.is_empty(), "{differences}");
    }
}
