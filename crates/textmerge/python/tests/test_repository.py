import json
import pickle
import subprocess
import sysconfig
from datetime import UTC, datetime
from pathlib import Path

import pandas
import pytest
import textmerge


def commits(hunks):
    return [hunk.commit for hunk in hunks for _ in range(hunk.lines)]


def gits(git, *args, **more):
    return [line[:40] for line in git("blame", "--root", "-ls", *args, **more).splitlines()]


def test_blame_is_gits(git):
    repository = textmerge.Repository(git.path)
    assert commits(repository.blame(Path("README.md"))) == gits(git, "HEAD", "README.md")
    assert commits(repository.blame(b"README.md", "HEAD~1")) == gits(git, "HEAD~1", "README.md")
    some = repository.blame("README.md", lines=[(1, 1), "/Steep/,+2"])
    assert commits(some) == gits(git, "-L1,1", "-L3,4", "HEAD", "README.md")
    typed = repository.blame("README.md", contents="New\nSip.\n")
    assert commits(typed) == gits(git, "--contents", "-", "README.md", input=b"New\nSip.\n")
    Path("a.py").write_text("y\n")
    assert commits(repository.blame("a.py", None)) == ["0" * 40]
    assert commits(repository.blame("a.py", ignore_format=True)) == git.commits[:1]
    assert commits(repository.blame("a.py", ignore_revs="HEAD")) == git.commits[:1]


def test_a_wrong_argument_is_named(git):
    repository = textmerge.Repository()
    for name, value in [("lines", 2), ("lines", [1, 3]), ("since", "2020")]:
        with pytest.raises(TypeError, match=f"{name} must be"):
            repository.blame("README.md", **{name: value})
    day = datetime(2020, 1, 1)
    assert repository.blame("a.py", since=day.date()) == repository.blame("a.py", since=day)


def test_new_commits_are_seen_and_the_index_changes_nothing(git):
    repository = pickle.loads(pickle.dumps(textmerge.Repository()))
    before = repository.blame_tree()
    repository.index()
    assert (git.path / ".git/textmerge").is_dir() and repository.blame_tree() == before
    git.commit({"b": "new\n"})
    git("gc", "-q", "--prune=now")
    assert commits(repository.blame("b")) == git.commits[2:]


def test_a_tree_is_a_data_frame(git):
    frame = pandas.DataFrame(textmerge.Repository().blame_tree(paths="*.md"))
    lines = frame.groupby(["author", frame.date.dt.year]).lines.sum()
    assert lines.to_dict() == {("Ada Alder", 2020): 2, ("Bo Birch", 2021): 2}
    assert list(frame) == list(textmerge.Hunk.__dataclass_fields__)
    assert pandas.DataFrame(textmerge.Repository().blame_tree(paths=":!*")).empty


def test_words_history_and_a_changes_blame(git):
    repository, (ada, bo) = textmerge.Repository(), git.commits
    runs = repository.blame_words("README.md")
    assert "".join(run.text for run in runs) == Path("README.md").read_text("utf-8")
    assert [run.text.strip() for run in runs if run.commit == bo] == ["hot", "Sip."]

    changes = repository.history("README.md", (1, 1), patch=True)
    assert [change.commit.id for change in changes] == git(
        "log", "-s", "--format=%H", "-L1,1:README.md"
    ).split()
    assert "-Tea 😀 is good." in changes[0].patch and changes[0].ranges == [(1, 1)]
    latest = repository.commit()
    assert latest == changes[0].commit and latest.parents == repository.merge_bases(ada, bo)
    assert latest.author.date.isoformat() == git("show", "-s", "--format=%aI")
    assert [person.name for person in latest.co_authors] == ["Cy"]

    blame = repository.blame_diff("HEAD~1")
    assert blame.reviewers == [textmerge.Reviewer("Ada Alder", "ada@example.com", 2, 2)]
    assert [(commit.id, lines) for commit, lines in blame.corrected] == [(ada, 2)]
    assert commits(repository.blame("a.py", since=datetime(2999, 1, 1))) == [bo]


def test_a_staged_insertion_has_reviewers_and_nearby_commits(git):
    (git.path / "README.md").write_text("Menu\n" + Path("README.md").read_text("utf-8"), "utf-8")
    git("add", ".")
    repository, (ada, bo) = textmerge.Repository(), git.commits
    since = datetime(2021, 1, 1, tzinfo=UTC)
    blame = repository.blame_diff(active_since=since)
    assert blame == repository.blame_diff("HEAD", staged=True, active_since=since)
    assert [(commit.id, lines) for commit, lines in blame.nearby] == [(ada, 2), (bo, 1)]
    people = [(one.name, one.active, one.latest.year) for one in blame.reviewers]
    assert people == [("Bo Birch", True, 2021), ("Cy", True, 2021), ("Ada Alder", False, 2020)]
    assert (blame.corrected, blame.active_since, blame.aliases) == ([], since, {})
    assert repository.blame_diff("HEAD", "HEAD").reviewers == []
    with pytest.raises(textmerge.InputError, match="no tip"):
        repository.blame_diff("HEAD~1", "HEAD", staged=True)
    with pytest.raises(TypeError, match="active_since must be"):
        repository.blame_diff(active_since="2021")


def test_refactoring_is_seen_through(git):
    function = "def steep(leaves, water):\n    return infuse(leaves, water, minutes=3).strain()\n"
    rest = "".join(f"constant_{n} = {n}\n" for n in range(30))
    git.commit({"old.py": rest + function})
    git.commit({"old.py": rest, "new.py": function})
    git.commit({"new.py": function.replace("3", "4")})
    repository, (written, moved, edited) = textmerge.Repository(), git.commits[2:]

    def history(**options):
        return [change.commit.id for change in repository.history("new.py", (1, 2), **options)]

    assert history() == [edited, moved]
    assert history(ignore_refactoring=True) == [edited, moved, written]
    assert commits(repository.blame_diff(moved).hunks) == [written]
    assert commits(repository.blame_diff(moved, ignore_refactoring=False).hunks) == [moved]

    repository.index(ignore_refactoring=True)
    assert (git.path / ".git/textmerge/refactoring").is_file()
    assert commits(repository.blame("new.py", ignore_refactoring=True)) == [written, edited]


def test_spans_comments_and_findings_are_tracked(git):
    git.commit({"README.md": "Title\n\n" + Path("README.md").read_text("utf-8")})
    repository = textmerge.Repository()
    assert repository.track_spans("README.md", [(6, 8)], old="HEAD~1") == [
        ("README.md", 13, 15, "kept")
    ]
    moved = repository.track('{"path": "README.md", "line": 2}\n', old="HEAD~1")
    assert json.loads(moved.contents)["line"] == 4

    def log(*lines):
        def result(line):
            place = {"artifactLocation": {"uri": "README.md"}, "region": {"startLine": line}}
            return {
                "ruleId": "R",
                "message": {"text": "m"},
                "locations": [{"physicalLocation": place}],
            }

        run = {"tool": {"driver": {"name": "t"}}, "results": list(map(result, lines))}
        return json.dumps({"version": "2.1.0", "runs": [run]})

    compared = repository.track(log(1, 4), baseline=log(2), old="HEAD~1")
    assert [finding.split(": ")[0] for finding in compared.new_findings] == ["README.md:1"]

    # In the work tree, line 4 is another than the one that the old scan found.
    readme = Path("README.md")
    readme.write_text("Unrelated\n" * 4 + readme.read_text())
    with pytest.warns(textmerge.TextmergeWarning, match="new=None"):
        assert not repository.track(log(4), baseline=log(2), old="HEAD~1").new_findings
    assert repository.track(log(4), baseline=log(2), old="HEAD~1", new=None).new_findings


def test_faults_are_named(git, tmp_path_factory):
    repository = textmerge.Repository()
    with pytest.raises(textmerge.NotFoundError, match="not a git repository"):
        textmerge.Repository(tmp_path_factory.mktemp("empty"))
    with pytest.raises(LookupError, match="absent"):
        repository.blame("absent")
    with pytest.raises(LookupError, match="nope"):
        repository.blame("a.py", "nope")
    with pytest.raises(ValueError, match="only 1 line"):
        repository.blame("a.py", lines=(5, 6))
    (git.path / ".git/shallow").write_text(git.commits[1] + "\n")
    with pytest.warns(textmerge.TextmergeWarning, match="shallow"):
        repository.blame_tree()


def test_the_command_is_native(git):
    command = Path(sysconfig.get_path("scripts"), "textmerge")
    assert not command.read_bytes().startswith(b"#!")
    blame = subprocess.run([command, "blame", "-p", "HEAD", "a.py"], capture_output=True, env={})
    assert blame.stdout.decode().strip() == git("blame", "-p", "HEAD", "a.py")
