//! Authors, summaries, encodings and the mailmap.

use textmerge::git::Repository;

use super::{agree_in_every_format, agree_on_each, growing};
use crate::support::{Commit, Repo, git_command, run_with_input};

#[test]
fn malformed_commits_are_read_as_git_reads_them() {
    let repo = growing();
    let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
    for (who, message) in [
        ("Old Tool <old@example.com> 1600000000 +051800", "zone\n"),
        ("Old Tool <old@example.com> 1600000000 -0000", "\n \n  late summary \nmore\n"),
        ("Old Tool <old@example.com> 1600000000000 +0100", "no line end"),
        ("Old Tool <old@example.com>", ""),
        ("Old Tool <old@example.com> 1600000000", "crlf\r\n"),
        ("  Padded   <a<b>c> 1600000000 +0100", "x\n"),
        ("<> 0 +0000", "x\n"),
        ("Nobody", "x\n"),
    ] {
        let commit = format!("tree {tree}\nauthor {who}\ncommitter {who}\n\n{message}");
        let mut git = git_command(repo.path());
        git.args(["hash-object", "-w", "-t", "commit", "--literally", "--stdin"]);
        let id = run_with_input(&mut git, commit).success();
        agree_in_every_format(&repo, &format!("-L1,1 {id} f"));
        agree_on_each(&repo, &format!("blame -l {{}} {id} f"), ["-e", "-t"]);
    }
}

#[test]
fn names_are_converted_and_aligned() {
    let mut repo = Repo::new();
    repo.import([
        Commit::new("c1", "").file("f", "1\n").author(b"J\xe4n Raw <jan@example.com>"),
        (Commit::new("c2", "c1").file("f", "1\n2\n").author(b"Ren\xe9 <rene@example.com>"))
            .message(b"d\xe9j\xe0\n")
            .encoding("ISO-8859-1"),
        Commit::new("c3", "c2").file("f", "1\n2\n3\n").author("山田 太郎 <taro@example.com>"),
        Commit::new("c4", "c3").file("f", "1\n2\n3\n4\n").author("Zoe\u{308} é <zoe@example.com>"),
    ]);
    for encoding in ["UTF-8", "none", "latin1", "EUC-JP", "unheard-of"] {
        agree_in_every_format(&repo, &format!("--encoding={encoding} c4 f"));
    }
    let keys = ["i18n.logOutputEncoding", "i18n.commitEncoding"];
    agree_on_each(&repo, "-c {}=ISO-8859-1 blame -p c4 f", keys);
}

#[test]
fn mailmaps_combine_in_gits_order() {
    let mut repo = growing();
    repo.commit("maps", "", &[("m", "From Blob <bo@example.com>\nFirst <cam@example.com>\n")]);
    repo.write(
        ".mailmap",
        "# note\nAda Proper <ADA@example.com> and words\r\n\
         <ada.new@example.com> <ada@example.com>\n\
         Cy <c@example.com> cyrille cedar-cypress <cy@example.com>\n\
         Not Cy <x> Other <cy@example.com>\n\
         From Top <bo@example.com>\nbroken <\n",
    );
    repo.write("extra", "From File <cam@example.com>\n");
    agree_in_every_format(&repo, "f");
    repo.config("mailmap.blob", "maps:m").config("mailmap.file", "extra");
    agree_in_every_format(&repo, "-e f");

    let repository = Repository::open(repo.path()).unwrap();
    let details = repository.commit_reader().unwrap().read(repo.id("c2").parse().unwrap()).unwrap();
    assert_eq!((details.author.zone_number(), &*details.author.name), (530, &b"From Blob"[..]));
    assert_eq!(
        (&*details.committer.name, &*details.summary),
        (&b"From File"[..], &b"commit c2"[..])
    );
}
