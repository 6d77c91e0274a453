//! Repositories with the same object names on every run, built with `git fast-import`.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use tempfile::TempDir;

use super::{Output, assert_exits_alike, git_command, run, run_with_input, textmerge_command};

/// The moment from which commits are dated.
pub(crate) const EPOCH: i64 = 1_600_000_000;

const AUTHORS: [(&str, &str); 3] = [
    ("Ada Alder <ada@example.com>", "+0000"),
    ("Bo Birch <bo@example.com>", "+0530"),
    ("Cyrille Cedar-Cypress <cy@example.com>", "-0800"),
];

/// One line for each word, long enough to count for rename and move detection.
pub(crate) fn lines(words: &str) -> String {
    let line = |word| format!("{word} is the subject of this {word} line\n");
    words.split_whitespace().map(line).collect()
}

/// A commit to be made. Its files are a whole snapshot, and it gets a branch of its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commit {
    name: String,
    parents: Vec<String>,
    files: Vec<(Vec<u8>, &'static str, Vec<u8>)>,
    time: Option<i64>,
    author: Option<Vec<u8>>,
    message: Option<Vec<u8>>,
    encoding: Option<&'static str>,
}

impl Commit {
    /// `parents` are names of earlier commits, separated by spaces.
    pub(crate) fn new(name: &str, parents: &str) -> Self {
        let parents = parents.split_whitespace().map(str::to_owned).collect();
        Self { name: name.to_owned(), parents, ..Self::default() }
    }

    pub(crate) fn file(self, path: impl AsRef<[u8]>, contents: impl AsRef<[u8]>) -> Self {
        self.entry(path, "100644", contents)
    }

    /// A file of any mode. A submodule (`160000`) holds a commit's name.
    pub(crate) fn entry(
        mut self,
        path: impl AsRef<[u8]>,
        mode: &'static str,
        contents: impl AsRef<[u8]>,
    ) -> Self {
        self.files.push((path.as_ref().to_vec(), mode, contents.as_ref().to_vec()));
        self
    }

    /// Seconds after [`EPOCH`]. By default the n-th commit is made at 1,000 n.
    pub(crate) fn at(self, seconds: i64) -> Self {
        Self { time: Some(seconds), ..self }
    }

    /// `Name <email>`. By default three authors take turns.
    pub(crate) fn author(self, author: impl AsRef<[u8]>) -> Self {
        Self { author: Some(author.as_ref().to_vec()), ..self }
    }

    pub(crate) fn message(self, message: impl AsRef<[u8]>) -> Self {
        Self { message: Some(message.as_ref().to_vec()), ..self }
    }

    pub(crate) fn encoding(self, encoding: &'static str) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// Writes the import command for the repository's `number`-th commit, counted from 1.
    fn write(&self, number: usize, parents: &[String], out: &mut Vec<u8>) -> std::io::Result<()> {
        let (author, zone) = AUTHORS[(number - 1) % AUTHORS.len()];
        let time = EPOCH + self.time.unwrap_or(1000 * number as i64);
        write!(out, "reset refs/heads/{0}\ncommit refs/heads/{0}\n", self.name)?;
        write!(out, "mark :{number}\nauthor ")?;
        out.extend(self.author.as_deref().unwrap_or(author.as_bytes()));
        writeln!(out, " {} {zone}\ncommitter Cam <cam@example.com> {time} +0100", time - 7)?;
        if let Some(encoding) = self.encoding {
            writeln!(out, "encoding {encoding}")?;
        }
        let message = format!("commit {}\n", self.name);
        write_data(self.message.as_deref().unwrap_or(message.as_bytes()), out)?;
        for (index, parent) in parents.iter().enumerate() {
            writeln!(out, "{} {parent}", if index == 0 { "from" } else { "merge" })?;
        }
        writeln!(out, "deleteall")?;
        for (path, mode, contents) in &self.files {
            let path: String = path.iter().map(|byte| format!("\\{byte:03o}")).collect();
            if *mode == "160000" {
                writeln!(out, "M {mode} {} \"{path}\"", String::from_utf8_lossy(contents))?;
            } else {
                writeln!(out, "M {mode} inline \"{path}\"")?;
                write_data(contents, out)?;
            }
        }
        writeln!(out, "\nget-mark :{number}")
    }
}

/// Overwrites one of git's own files, which it makes read-only.
pub(crate) fn replace(path: &Path, bytes: &[u8]) {
    std::fs::remove_file(path).unwrap();
    std::fs::write(path, bytes).unwrap();
}

fn write_data(data: &[u8], out: &mut Vec<u8>) -> std::io::Result<()> {
    writeln!(out, "data {}", data.len())?;
    out.extend(data);
    writeln!(out)
}

/// A repository in a temporary directory, on the branch `main`.
#[derive(Debug)]
pub(crate) struct Repo {
    directory: TempDir,
    ids: HashMap<String, String>,
}

impl Repo {
    pub(crate) fn new() -> Self {
        Self::init(&[])
    }

    /// With flags for `git init`, such as `--bare`.
    pub(crate) fn init(flags: &[&str]) -> Self {
        let repo = Self { directory: TempDir::new().unwrap(), ids: HashMap::new() };
        repo.git(&[&["init", "-q", "--template=", "-b", "main"], flags].concat());
        repo
    }

    pub(crate) fn path(&self) -> &Path {
        self.directory.path()
    }

    /// The full object name of the commit called `name`.
    pub(crate) fn id(&self, name: &str) -> &str {
        &self.ids[name]
    }

    /// Makes all of `commits`, parents first, with one git process.
    pub(crate) fn import(&mut self, commits: impl IntoIterator<Item = Commit>) -> &mut Self {
        let mut script = Vec::new();
        let mut names = Vec::new();
        for commit in commits {
            let number = self.ids.len() + 1;
            let parents: Vec<_> = commit.parents.iter().map(|p| self.ids[p].clone()).collect();
            commit.write(number, &parents, &mut script).unwrap();
            self.ids.insert(commit.name.clone(), format!(":{number}"));
            names.push(commit.name);
        }
        let mut git = git_command(self.path());
        let ids = run_with_input(git.args(["fast-import", "--quiet", "--force"]), script).success();
        self.ids.extend(names.into_iter().zip(ids.lines().map(str::to_owned)));
        self
    }

    /// Makes one commit, whose whole snapshot is `files`.
    pub(crate) fn commit(
        &mut self,
        name: &str,
        parents: &str,
        files: &[(&str, &str)],
    ) -> &mut Self {
        let commit = Commit::new(name, parents);
        self.import([files.iter().fold(commit, |commit, (path, text)| commit.file(path, text))])
    }

    /// Makes a straight history `c1`, `c2`, ... of the file `f`, and checks out its end.
    pub(crate) fn chain(&mut self, versions: &[impl AsRef<[u8]>]) -> &mut Self {
        self.import(versions.iter().enumerate().map(|(index, contents)| {
            let parent = if index == 0 { String::new() } else { format!("c{index}") };
            Commit::new(&format!("c{}", index + 1), &parent).file("f", contents)
        }));
        self.checkout(&format!("c{}", versions.len()))
    }

    /// Makes empty commits from words like `name:parent,parent@time`; a name alone is a root.
    pub(crate) fn graph(&mut self, words: &str) -> &mut Self {
        self.import(words.split_whitespace().map(|word| {
            let (word, time) = word.split_once('@').unwrap_or((word, ""));
            let (name, parents) = word.split_once(':').unwrap_or((word, ""));
            Commit { time: time.parse().ok(), ..Commit::new(name, &parents.replace(',', " ")) }
        }))
    }

    /// Points `main` at the commit called `name`, and checks it out.
    pub(crate) fn checkout(&mut self, name: &str) -> &mut Self {
        self.git(&["checkout", "-q", "-f", "-B", "main", self.id(name)]);
        self
    }

    /// Writes a file in the work tree, with the folders above it.
    pub(crate) fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn config(&self, key: &str, value: &str) -> &Self {
        self.git(&["config", key, value]);
        self
    }

    /// Runs git, which must succeed, and returns its output without the last line end.
    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        let mut git = git_command(self.path());
        git.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]).args(args);
        run(&mut git).success().trim_end_matches('\n').to_owned()
    }

    pub(crate) fn textmerge(&self, args: &[&str]) -> Output {
        run(textmerge_command(self.path()).args(args))
    }

    /// Asserts that git and textmerge agree on `line`, whose words are the arguments. Both must
    /// succeed, unless the line states another status, as a row of a table can: `-L 99=>128 f`.
    #[track_caller]
    pub(crate) fn assert_agrees(&self, line: &str) -> Output {
        let (before, rest) = line.split_once("=>").unwrap_or((line, "0"));
        let (status, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        self.assert_fails_alike(&format!("{before}{after}"), status.parse().unwrap())
    }

    /// Asserts that git and textmerge print the same for `line`, and both end with `status`.
    #[track_caller]
    pub(crate) fn assert_fails_alike(&self, line: &str, status: i32) -> Output {
        let args: Vec<_> = line.split_whitespace().collect();
        assert_exits_alike(self.path(), &args, b"", |_| status)
    }
}
