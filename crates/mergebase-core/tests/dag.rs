//! Building, sharing, storing and drawing a `Dag`.

use mergebase_core::{Dag, Error};

fn fork() -> Dag<char> {
    let parents = [('B', "A"), ('C', "B"), ('D', "B"), ('G', "D"), ('E', "CG"), ('F', "G")];
    Dag::from_parents(parents.map(|(commit, parents)| (commit, parents.chars()))).unwrap()
}

#[test]
fn an_unknown_tip_is_an_error_even_beside_itself() {
    assert_eq!(fork().merge_bases(&'?', &'?'), Err(Error::UnknownCommit('?')));
    assert_eq!(fork().independent([&'A', &'?']), Err(Error::UnknownCommit('?')));
}

#[test]
fn a_commit_may_come_twice_only_with_the_same_parents() {
    let mut dag = fork();
    assert_eq!(dag.insert('E', ['C', 'G']), Ok(()));
    assert_eq!(dag.insert('E', ['Z']), Err(Error::ConflictingParents('E')));
    assert_eq!(dag.commits().collect::<String>(), "ABCDEFG");
    assert_eq!(Dag::from_parents([(1, [2]), (1, [3])]).unwrap_err(), Error::ConflictingParents(1));
}

#[test]
fn threads_can_share_it() {
    let dag = fork();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(dag.merge_bases(&'E', &'F'), Ok(vec![&'G'])));
        }
    });
}

#[test]
fn a_diagram_shows_what_was_pruned_and_by_what() {
    let dag = fork();
    let dot = dag.diagram([&'E', &'F'], [&'G']).unwrap().map(|key| format!("{key}\"")).to_string();
    insta::assert_snapshot!(dot, @r#"
    digraph merge_base {
        node [shape=box];
        n0 [label="E\"\ntip", style=filled, fillcolor=lightblue];
        n1 [label="F\"\ntip", style=filled, fillcolor=lightblue];
        n2 [label="G\"\nbase", style=filled, fillcolor=palegreen];
        n3 [label="B\"\npruned", style=dashed, color=gray40, fontcolor=gray40];
        n4 [label="D\"\npruned", style=dashed, color=gray40, fontcolor=gray40];
        n0 -> n2;
        n0 -> n3 [style=dashed];
        n1 -> n2;
        n2 -> n3 [style=dashed];
        n2 -> n4;
    }
    "#);
}

#[cfg(feature = "serde")]
#[test]
fn it_is_stored_as_a_map_of_parents() {
    let dag: Dag<u32> = serde_json::from_str(r#"{"3": [2, 1], "2": [1]}"#).unwrap();
    assert_eq!(serde_json::to_string(&dag).unwrap(), r#"{"1":[],"2":[1],"3":[2,1]}"#);
    for (json, cause) in [(r#"{"1": [1]}"#, "cycle: 1 -> 1"), (r#"{"1": 2}"#, "invalid type")] {
        assert!(serde_json::from_str::<Dag<u32>>(json).unwrap_err().to_string().contains(cause));
    }
}
