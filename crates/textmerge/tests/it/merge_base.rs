//! `textmerge merge-base` beside git, and what it adds.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use fastrand::Rng;
use textmerge::git::Repository;

use crate::support::{
    Repo, assert_exits_alike, git_at_least, git_command, run, run_with_input, textmerge_command,
};

const CRISS_CROSS: &str = "root x:root y:root a:x,y b:y,x island";

fn repo(graph: &str, flags: &[&str]) -> Repo {
    let mut repo = Repo::init(flags);
    repo.graph(graph);
    repo
}

fn agree_on(repo: &Repo, queries: &[&str]) {
    for query in queries {
        repo.assert_agrees(&format!("merge-base {query}"));
    }
}

#[test]
fn modes_and_statuses_are_gits() {
    let repo = repo(CRISS_CROSS, &[]);
    let answered = "a b|b a|-a a b|--all b a|a b --all|-a --no-all a b|a a|a island b|a b --|\
        --oct -a a b x|--octopus a|--is-ancestor x a|--is-ancestor a a|\
        --independent a a island root b|--octopus --octopus a b|--end-of-options a b";
    let unrelated = "a island|--octopus|--octopus a island|--is-ancestor a x|--independent";
    let fatal = "a nope|a a^{tree}|--is-ancestor a b x|--is-ancestor --all a b|\
        --independent --all a|a 0123456789012345678901234567890123456789";
    let misused = "a|--is-ancestor a|--octopus --independent a b|--fork-point|--fork-point a b x|\
        --nope a b";
    for (status, queries) in [(0, answered), (1, unrelated), (128, fatal), (129, misused)] {
        for query in queries.split('|') {
            repo.assert_fails_alike(&format!("merge-base {query}"), status);
        }
    }
}

/// Commits `c0`, `c1`, ... with criss-crosses, several roots, and dates that are skewed or tied.
fn random_graph(rng: &mut Rng, size: usize) -> Vec<String> {
    let clock = rng.usize(..3);
    let commit = |n: usize| {
        let count = if n == 0 || rng.u8(..12) == 0 { 0 } else { rng.usize(1..=3) };
        let mut parents: Vec<_> = (0..count).map(|_| rng.usize(n.saturating_sub(7)..n)).collect();
        parents.dedup();
        let parents: Vec<_> = parents.iter().map(|parent| format!("c{parent}")).collect();
        format!("c{n}:{}@{}", parents.join(","), [0, n / 4, rng.usize(..6)][clock])
    };
    (0..size).map(commit).collect()
}

#[test]
fn generated_histories_give_gits_answers_in_gits_order() {
    const SIZE: usize = 28;
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let commits = random_graph(&mut rng, SIZE);
        // No commit-graph, then levels and corrected dates, each over half and all of the history.
        let (version, covered) =
            [(0, 0), (1, 18), (1, SIZE), (2, 18), (2, SIZE)][seed as usize % 5];
        let mut repo = repo(&commits[..covered].join(" "), &[]);
        if version > 0 {
            let setting = format!("commitGraph.generationVersion={version}");
            repo.git(&["-c", &setting, "commit-graph", "write", "--reachable"]);
        }
        repo.graph(&commits[covered..].join(" "));
        // With a commit-graph, earlier releases meet the same bases in another order.
        let is_exact = version == 0 || git_at_least(2, 56);
        let modes = ["--no-all", "--all", "--octopus --all", "--independent"];
        for mode in &modes[usize::from(!is_exact)..] {
            let tips =
                |_| (0..rng.usize(2..5)).map(|_| format!("c{} ", rng.usize(8..SIZE))).collect();
            let queries: Vec<String> = (0..14).map(tips).collect();
            let args = || ["merge-base"].into_iter().chain(mode.split(' '));
            let mut ours = textmerge_command(repo.path());
            let ours =
                run_with_input(ours.args(args()).arg("--stdin"), queries.join("\n")).success();
            assert_eq!(ours.lines().count(), queries.len());
            for (query, ours) in queries.iter().zip(ours.lines()) {
                let gits =
                    run(git_command(repo.path()).args(args()).args(query.split_whitespace()));
                let gits = gits.stdout.to_string();
                let mut answers = [ours, &gits].map(|ids| Vec::from_iter(ids.split_whitespace()));
                if !is_exact {
                    answers.iter_mut().for_each(|ids| ids.sort_unstable());
                }
                assert_eq!(answers[0], answers[1], "{mode} {query} in {}", commits.join(" "));
            }
        }
    }
}

#[test]
fn a_long_batch_answers_as_single_queries_do() {
    const SIZE: usize = 400;
    for (seed, covered) in [(1, 0), (2, 0), (3, 300), (4, 300), (5, SIZE), (6, SIZE)] {
        let mut rng = Rng::with_seed(seed);
        let commits = random_graph(&mut rng, SIZE);
        let mut repo = repo(&commits[..covered].join(" "), &[]);
        repo.git(&["commit-graph", "write", "--reachable"]);
        repo.graph(&commits[covered..].join(" ")).checkout("c350");
        let id = |n: usize| repo.id(&format!("c{n}")).parse().unwrap();
        // Long walks, after which the repository has an index.
        let warm = Repository::open(repo.path()).unwrap();
        (0..100).for_each(|n| drop(warm.difference(&[id(SIZE - 1 - n)], &[]).unwrap()));
        for _ in 0..10 {
            let fresh = Repository::open(repo.path()).unwrap();
            for _ in 0..5 {
                let near = rng.usize(..SIZE - 8);
                let [x, y] = [(); 2].map(|()| id(near + rng.usize(..8)));
                let [warm, fresh] = [&warm, &fresh].map(|r| {
                    let best = r.merge_base(x, &[y]).unwrap();
                    (best, r.merge_bases(x, y).unwrap(), r.is_ancestor(x, y).unwrap())
                });
                assert_eq!(warm, fresh, "seed {seed}: {x} {y}");
            }
        }
    }
}

#[test]
fn a_commit_graph_decides_which_base_stands_for_all() {
    let repo = repo("root@10 future:root@9000 x:future@100 y:root@500 a:x,y@9500 b:y,x@9600", &[]);
    assert_eq!(repo.assert_agrees("merge-base a b").success().trim(), repo.id("y"));
    repo.git(&["commit-graph", "write", "--reachable"]);
    // Recorded from git 2.56.
    assert_eq!(repo.textmerge(&["merge-base", "a", "b"]).success().trim(), repo.id("x"));
}

#[test]
fn fork_point_reads_the_reflog() {
    let reftable = git_at_least(2, 45).then_some(&["--ref-format=reftable"][..]);
    for flags in [&[][..]].into_iter().chain(reftable) {
        let mut repo = repo("r old:r topic:old new:r island", flags);
        for tip in ["r", "old", "new"] {
            repo.git(&["update-ref", "--create-reflog", "refs/remotes/origin/up", tip]);
        }
        repo.checkout("topic").git(&["remote", "add", "origin", "."]);
        repo.git(&["branch", "-u", "origin/up"]);
        repo.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/up"]);
        repo.git(&["tag", "new", "r"]);
        let found = repo.assert_agrees("merge-base --fork-point origin/up").success();
        assert_eq!(found.trim(), repo.id("old"));
        for query in [
            "origin",
            "@{u}",
            "origin/up island=>1",
            "r topic",
            "new=>128",
            "nope=>128",
            "r nope=>128",
            "@",
        ] {
            agree_on(&repo, &[&format!("--fork-point {query}")]);
        }
    }
}

#[test]
fn every_kind_of_repository() {
    let queries = ["-a a b", "a^ b^", "--is-ancestor root a", "--independent a root island"];
    agree_on(&repo(CRISS_CROSS, &["--bare"]), &queries);
    agree_on(&repo(CRISS_CROSS, &["--object-format=sha256"]), &queries);
    if git_at_least(2, 45) {
        agree_on(&repo(CRISS_CROSS, &["--ref-format=reftable"]), &queries);
    }

    let source = repo(CRISS_CROSS, &[]);
    source.git(&["commit-graph", "write", "--reachable"]);
    let url = format!("file://{}", source.path().display());
    source.git(&["clone", "-q", "--bare", "--shared", ".", "alternate"]);
    source.git(&["clone", "-q", "--bare", "--depth=2", "--no-single-branch", &url, "shallow"]);
    source.git(&["worktree", "add", "-q", "linked", "a"]);
    for folder in ["alternate", "shallow", "linked"] {
        for query in queries {
            source.assert_agrees(&format!("-C {folder} merge-base {query}"));
        }
    }

    source.git(&["replace", "--graft", "x", "island"]);
    let queries = [queries[0], "a^ b^=>1", queries[2], queries[3]];
    agree_on(&source, &queries);
    source.assert_agrees("--no-replace-objects merge-base a island=>1");
    source.write(".git/info/grafts", format!("{} {}\n", source.id("b"), source.id("root")));
    agree_on(&source, &queries);
}

#[test]
fn a_missing_commit_is_an_error_not_an_answer() {
    let repo = repo("root mid:root a:mid b:root", &[]);
    let id = repo.id("mid");
    fs::remove_file(repo.path().join(".git/objects").join(&id[..2]).join(&id[2..])).unwrap();
    repo.textmerge(&["merge-base", "a", "b"]).assert_fails(128, &format!("{id} is missing"));
}

#[test]
fn the_library_counts_and_lists_as_git_does() {
    let repo = repo("root x:root y:root a:x,y a2:a b:y", &[]);
    let repository = Repository::open(repo.path()).unwrap();
    let [a, b] = ["a2", "b"].map(|name| repository.resolve_commit(name).unwrap());
    let counts = repository.ahead_behind(a, b).unwrap();
    let gits = repo.git(&["rev-list", "--left-right", "--count", "a2...b"]);
    assert_eq!(format!("{}\t{}", counts.ahead, counts.behind), gits);
    let only = repository.difference(&[a], &[b]).unwrap();
    assert!(only.iter().map(ToString::to_string).eq(repo.git(&["rev-list", "b..a2"]).lines()));
}

#[test]
fn a_batch_answers_at_once_and_sees_new_commits() {
    let mut repo = repo(CRISS_CROSS, &[]);
    let mut command = textmerge_command(repo.path());
    command.args(["merge-base", "--stdin"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |query: &str| {
        writeln!(server.stdin.as_mut().unwrap(), "{query}").unwrap();
        answers.next().unwrap().unwrap()
    };
    assert_eq!(ask("x y"), repo.id("root"));
    assert_eq!(ask("x island"), "");
    repo.graph("later:x").git(&["gc", "--quiet"]);
    assert_eq!(ask("later a"), repo.id("x"));
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_bad_line_keeps_the_answers_in_step() {
    let repo = repo(CRISS_CROSS, &[]);
    let mut command = textmerge_command(repo.path());
    command.args(["merge-base", "--is-ancestor", "--stdin"]);
    let output = run_with_input(&mut command, "\u{feff}x a\r\n\r\nnope a\nx\na x\n y\tb");
    assert_eq!(output.stdout, format!("{}\n\n\n\n\n{}\n", repo.id("x"), repo.id("y")));
    output.assert_fails(128, "error: line 3: Not a valid object name nope\nerror: line 4: two");
}

#[test]
fn a_graph_file_needs_no_repository() {
    let folder = tempfile::tempdir().unwrap();
    let graph = r#"{"a": ["y", "x"], "b": ["x", "y"], "x": ["r"], "y": ["r"], "island": []}"#;
    fs::write(folder.path().join("g.json"), graph).unwrap();
    let ask = |line: &str, input: &str| {
        let mut command = textmerge_command(folder.path());
        run_with_input(command.args(["merge-base", "--graph"]).args(line.split(' ')), input)
    };
    assert_eq!(ask("g.json --all a b", "").success(), "x\ny\n");
    assert_eq!(ask("- a b", graph).success(), "x\n");
    assert_eq!(ask("g.json --octopus a b y", "").success(), "y\n");
    assert_eq!(ask("g.json --independent island b x", "").success(), "b\nisland\n");
    assert_eq!(ask("g.json -a --stdin", "a b\na island\nr r\n").success(), "x y\n\nr\n");
    assert_eq!(ask("g.json --is-ancestor r a", "").success(), "");
    ask("g.json --is-ancestor a r", "").assert_fails(1, "");
    ask("g.json a nope", "").assert_fails(128, r#"unknown commit "nope""#);
    ask("- a a", r#"{"a": ["a"]}"#).assert_fails(128, r#"cycle: "a" -> "a""#);
    ask("nope.json a b", "").assert_fails(128, "cannot read 'nope.json'");
    ask("g.json --fork-point a b", "").assert_fails(129, "cannot be used with");
    assert_exits_alike(folder.path(), &["merge-base", "a", "b"], b"", |_| 128)
        .assert_fails(128, "not a git");
}

#[test]
fn dot_draws_tips_bases_and_pruned_candidates() {
    let repo = repo(CRISS_CROSS, &[]);
    let dot = repo.textmerge(&["merge-base", "--dot", "a", "b"]).success();
    assert!(dot.contains(&format!(r#""a ({:.12})\ntip""#, repo.id("a"))), "{dot}");
    for (name, role) in [("x", "base"), ("y", "base"), ("root", "pruned")] {
        assert!(dot.contains(&format!(r#""{:.12}\n{role}""#, repo.id(name))), "{dot}");
    }
    assert_eq!(dot.matches("->").count(), 6, "{dot}");
}

#[test]
fn a_batch_stays_in_step_whatever_ends_a_line() {
    let repo = Repo::new();
    repo.write("g", r#"{"a":["x"],"b":["x"],"c":["y\nz"],"d":["y\nz"]}"#);
    let mut command = crate::support::textmerge_command(repo.path());
    command.args(["merge-base", "--graph", "g", "--stdin"]);
    let ended = crate::support::run_with_input(&mut command, "a b\rc d\r\na a\r");
    ended.assert_fails(128, "line 2: ");
    assert_eq!(ended.stdout, "x\n\na\n");
}
