import json
import pickle
import subprocess
from pathlib import Path

import pandas
import pytest
import textmerge

SAMPLES = Path(__file__).parents[2] / "tests/samples"


@pytest.mark.parametrize("start", ["😀 é ", "\ud83d "])
def test_offsets_are_pythons(start):
    old, new = start + "in Paris", "Oh, " + start + "in Paris"
    (span,) = textmerge.reanchor(old, new, [[len(old) - 5, len(old), "City"]])
    assert (new[span.start : span.end], span.status) == ("Paris", "kept")


def test_a_span_may_be_a_dict():
    spans = [{"label": "City", "end": 7, "start": 3}]
    assert textmerge.reanchor("in Pari", "Oh, in Paris", spans) == [(7, 12, "edited")]


def test_a_series_is_matched_by_its_index():
    export = '{"id": 7, "text": "in Pari", "label": []}\n{"id": 8, "text": "in Rom", "label": []}'
    texts = {8: "in Rome", 7: "in Paris"}
    for index in ([8, 7], [8.0, 7.0], ["8", "7"]):
        shifted = textmerge.shift_documents(pandas.Series(texts.values(), index), export)
        rows = map(json.loads, shifted.contents.splitlines())
        assert {row["id"]: row["text"] for row in rows} == texts
    with pytest.raises(textmerge.InputError, match="by its index"):
        textmerge.shift_documents(pandas.Series(texts.values()), export)
    with pytest.raises(TypeError, match="DataFrame"):
        textmerge.shift_documents(pandas.DataFrame({"id": [7], "text": ["a"]}), export)


@pytest.mark.parametrize("edit", [(0, 4, ""), {"start": 0, "end": 4, "new_len": 0}])
def test_exact_edits_leave_nothing_in_doubt(edit):
    shifted = textmerge.shift("Ann Ann", "Ann", "T1\tX 4 7\tAnn\n", edits=[edit], strict=True)
    assert shifted.contents == "T1\tX 0 3\tAnn\n"
    with pytest.raises(textmerge.StrictError, match="line 1: 'Ann' is deleted"):
        textmerge.shift("Ann Ann", "Ann", "T1\tX 0 3\tAnn\n", edits=[edit], strict=True)


def test_bytes_have_offsets_in_bytes():
    assert textmerge.reanchor("é b".encode(), "éé b".encode(), [(3, 4)]) == [(5, 6, "kept")]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: textmerge.reanchor("a", "b", [(0, 9)]), textmerge.InputError, "9"),
        (lambda: textmerge.reanchor("ab", "b", [(2, 1)]), ValueError, "2"),
        (lambda: textmerge.reanchor("a", "b", [(-1, 1)]), ValueError, "negative"),
        (lambda: textmerge.reanchor("a", "b", [(0, 1), (0, 9)]), ValueError, r"spans\[1\]"),
        (lambda: textmerge.reanchor("a", "b", [{"start": 0}]), TypeError, r"spans\[0\]"),
        (lambda: textmerge.reanchor("a", "b", (0, 1)), TypeError, r"spans\[0\]"),
        (lambda: textmerge.shift("a", None, ""), TypeError, "new must be str"),
        (lambda: textmerge.shift("a", "b", "", edits=[(0, 1)]), TypeError, r"edits\[0\]"),
        (lambda: textmerge.shift_documents({7: None}, ""), TypeError, r"texts\[7\]"),
        (lambda: textmerge.merge(base="", ours="", theirs="", resolve=1), TypeError, "resolve"),
        (lambda: textmerge.reanchor(b"\xff", b"", []), ValueError, "old text is not UTF-8"),
        (lambda: textmerge.reanchor("a", b"b", []), TypeError, "all str or all bytes"),
        (lambda: textmerge.reanchor(None, "b", []), TypeError, "old must be str or bytes"),
        (lambda: textmerge.merge(base="\0", ours="", theirs=""), ValueError, "binary"),
        (lambda: textmerge.merge(base="", ours="", theirs="", resolve="x"), ValueError, "rule"),
        (lambda: textmerge.merge(base="", ours="", theirs="", style="x"), ValueError, "zdiff3"),
        (lambda: textmerge.merge(base="", ours="", theirs="", word=1), TypeError, "'word'"),
        (lambda: textmerge.merge_bases({"a": ["a"]}, "a", "a"), ValueError, "cycle"),
        (lambda: textmerge.merge_bases({"a": []}, "a", "z"), LookupError, "z"),
        (lambda: textmerge.shift("a", "b", "T1\tX 0 1\tz\n"), textmerge.InputError, "'z'"),
        (lambda: textmerge.shift_files("x", "y", "z", output="o"), OSError, "z"),
        (lambda: textmerge.History().text("a"), textmerge.NotFoundError, "unknown revision"),
        (lambda: textmerge.History.from_json("{}"), textmerge.InputError, "version"),
    ],
)
def test_an_exception_names_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_merge_is_gits(style, git):
    texts = {"ours": b"a\n\xe9\nc\n", "base": b"a\nb\nc\n", "theirs": b"a\nX\nc\n"}
    for name, text in texts.items():
        Path(name).write_bytes(text)
    with pytest.raises(subprocess.CalledProcessError) as conflict:
        git("-c", f"merge.conflictStyle={style}", "merge-file", "-p", *texts)
    merged = textmerge.merge(**texts, style=style)
    assert merged.text == conflict.value.stdout
    assert [(one.base, one.lines.start) for one in merged.conflicts] == [(range(1, 2), 1)]
    assert textmerge.merge(**texts, favor="theirs").text == texts["theirs"]


def test_a_criss_cross_has_two_bases():
    assert textmerge.merge_bases({3: [1, 2], 4: (2, 1), 1: [0], 2: [0]}, 3, 4) == [1, 2]


def test_files_and_folders_are_shifted_and_no_text_is_overwritten(tmp_path):
    old, new, out = (tmp_path / name for name in ("old", "new", "out"))
    for folder, text in ((old, "in Pari. It rained."), (new, "Back in Paris.")):
        folder.mkdir()
        (folder / "d.txt").write_text(text)
    (old / "d.ann").write_text("T1\tCity 3 7\tPari\nT2\tRain 12 18\trained\n")
    (result,) = textmerge.shift_files(old, new, old, output=out).values()
    assert (result.format, result.counts["deleted"]) == ("brat", 1)
    assert (out / "d.ann").read_text() == "T1\tCity 8 13\tParis\n"

    files = old / "d.txt", new / "d.txt", old / "d.ann"
    assert list(textmerge.shift_files(*files, output=out / "e.ann")) == [out / "e.ann"]
    assert "rained" in (old / "d.ann.deleted").read_text()
    textmerge.shift_files(*files, output=out / "e.ann", deleted=tmp_path / "side")
    assert "rained" in (tmp_path / "side").read_text()
    with pytest.raises(textmerge.StrictError, match="'rained' is deleted"):
        textmerge.shift_files(*files, output=out / "f.ann", strict=True)
    with pytest.raises(textmerge.StrictError, match="'rained' is deleted"):
        textmerge.shift_files(old, new, old, output=out / "all", strict=True)
    assert sorted(path.name for path in out.iterdir()) == ["d.ann", "e.ann"]
    with pytest.raises(textmerge.Error):
        textmerge.shift_files(*files, output=new / "d.txt")
    assert (new / "d.txt").read_text() == "Back in Paris."


def test_a_misnamed_new_text_is_a_warning(tmp_path):
    old, new, out = (tmp_path / name for name in ("old", "new", "out"))
    old.mkdir()
    new.mkdir()
    for name, new_name in (("a", "a"), ("b", "b_deid")):
        (old / f"{name}.txt").write_text("Ada left.")
        (old / f"{name}.ann").write_text("T1\tP 0 3\tAda\n")
        (new / f"{new_name}.txt").write_text("[NAME] left.")
    with pytest.raises(textmerge.StrictError, match="b_deid"):
        textmerge.shift_files(old, new, old, output=out, strict=True)
    assert not out.exists()
    with pytest.warns(textmerge.TextmergeWarning, match="b_deid"):
        textmerge.shift_files(old, new, old, output=out)


def test_a_history_merges_and_is_saved_in_parts():
    page = textmerge.History()
    page.add(1, "😀 Tea\nis\ngood\n")
    page.add(2, "😀 Coffee\nis\ngood\n")
    first = page.to_json()
    page.add(3, "😀 Tea\nis\nhot\n", parents=[1])
    page.add(4, page.merge(2, 3).text, parents=[2, 3])
    for copy in (
        textmerge.History.from_json(first + page.to_json(2)),
        pickle.loads(pickle.dumps(page)),
    ):
        assert [origin.revision for origin in copy.blame(4)] == [2, 1, 3]
        assert [(run.text, run.revision) for run in copy.words(4, (2, 8))] == [("Coffee", 2)]
    assert (page.merge_bases(2, 3), page.parents(4), len(page)) == ([1], [2, 3], 4)
    assert page.reanchor(1, 4, [(6, 8)]) == [(9, 11, "kept")]


def test_replicas_join_and_take_no_other_replicas_revision_for_a_parent():
    laptop, phone = textmerge.History(), textmerge.History()
    for replica, name, item in [(laptop, "laptop", "tea"), (phone, "phone", "jam")]:
        replica.add("start", "- milk\n")
        replica.add(name, f"- milk\n- {item}\n")
    assert (laptop.join(phone.log(laptop.heads())), phone.join(laptop)) == (1, 1)
    assert laptop.log() == phone.log() and laptop.join(phone) == 0
    for replica in (laptop, phone, textmerge.History.from_json(laptop.to_json())):
        with pytest.raises(textmerge.InputError, match="several heads"):
            replica.add("next", "- milk\n")
        merged = replica.merge(*replica.heads(), resolve="all", path="note.md")
        assert merged.text == "- milk\n- tea\n- jam\n"
        replica.add("both", merged.text, parents=replica.heads())
        replica.add("next", "- milk\n")
        assert replica.parents("next") == ["both"]
    with pytest.raises(textmerge.InputError, match="already"):
        laptop.add("both", "Another text")


def test_a_history_of_the_first_release_opens():
    saved = json.loads((SAMPLES / "history-v1.json").read_text())
    page = textmerge.History.load(SAMPLES / "history-v1.json")
    assert list(page) == [revision["id"] for revision in saved["revisions"]]
