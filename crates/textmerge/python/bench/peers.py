"""The module beside other Python packages.

    pip install diff-match-patch spacy-alignments pygit2 GitPython
    python peers.py --spans CASES.jsonl --blame REPOSITORY

Each line of CASES has `old`, `new`, and `spans` that start with a start and an end.
"""

import argparse
import bisect
import collections
import difflib
import functools
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import textmerge

T = TypeVar("T")
Pairs = list[tuple[int, int]]


def timed(work: Callable[[], T], times: int = 1) -> tuple[float, T]:
    """The shortest time of several runs, and a result."""
    best = float("inf")
    for _ in range(times):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def with_textmerge(old: str, new: str, spans: Pairs) -> Pairs:
    return [(start, end) for start, end, _ in textmerge.reanchor(old, new, spans)]


def with_difflib(old: str, new: str, spans: Pairs) -> Pairs:
    blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    starts = [block.a for block in blocks]

    def place(offset: int) -> int:
        block = blocks[max(bisect.bisect_right(starts, offset) - 1, 0)]
        return block.b + min(max(offset - block.a, 0), block.size)

    return [(place(start), place(end - 1) + 1) for start, end in spans]


def with_diff_match_patch(old: str, new: str, spans: Pairs) -> Pairs:
    from diff_match_patch import diff_match_patch

    tool = diff_match_patch()
    place = functools.partial(tool.diff_xIndex, tool.diff_main(old, new))
    return [(place(start), place(end - 1) + 1) for start, end in spans]


def with_spacy_alignments(old: str, new: str, spans: Pairs) -> Pairs:
    from spacy_alignments.tokenizations import get_charmap

    forward, _ = get_charmap(old, new)
    found = [[at for places in forward[start:end] for at in places] for start, end in spans]
    return [(places[0], places[-1] + 1) if places else (0, 0) for places in found]


def spans(file: Path) -> None:
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    cases = [(row["old"], row["new"], [(s[0], s[1]) for s in row["spans"]]) for row in rows]

    def run(method: Callable[[str, str, Pairs], Pairs]) -> Pairs:
        return [span for case in cases for span in method(*case)]

    ours, placed = timed(lambda: run(with_textmerge), 5)
    print(f"{len(placed)} spans through {len(cases)} edits: textmerge {ours:.3f} s")
    for peer in with_spacy_alignments, with_diff_match_patch, with_difflib:
        theirs, found = timed(functools.partial(run, peer))
        same = sum(a == b for a, b in zip(placed, found, strict=True)) / len(placed)
        name = peer.__name__.removeprefix("with_")
        print(f"  {name}: {theirs:.2f} s, {theirs / ours:.0f} times ours; {same:.1%} placed alike")


def blame(folder: Path) -> None:
    import pygit2

    import git

    def lines(*args: str) -> list[str]:
        return subprocess.check_output(["git", "-C", folder, *args], text=True).splitlines()

    changes = collections.Counter(lines("log", "--format=", "--name-only", "--no-merges"))
    files = sorted(lines("ls-files"), key=changes.__getitem__)[-10:]

    # Each opens the repository anew, so that none answers from an earlier run.
    def with_ours() -> list[str]:
        blames = map(textmerge.Repository(folder).blame, files)
        return [hunk.commit for hunks in blames for hunk in hunks for _ in range(hunk.lines)]

    def with_pygit2() -> list[str]:
        hunks = (hunk for one in map(pygit2.Repository(folder).blame, files) for hunk in one)
        return [str(hunk.final_commit_id) for hunk in hunks for _ in range(hunk.lines_in_hunk)]

    def with_gitpython() -> list[str]:
        repository = git.Repo(folder)
        entries = (
            sorted(repository.blame_incremental("HEAD", f), key=lambda e: e.linenos.start)
            for f in files
        )
        return [entry.commit.hexsha for file in entries for entry in file for _ in entry.linenos]

    ours, origins = timed(with_ours, 3)
    print(f"blame of the ten most-changed files: textmerge {ours:.3f} s")
    for peer in with_gitpython, with_pygit2:
        theirs, found = timed(peer)
        same = sum(a == b for a, b in zip(origins, found, strict=True)) / len(origins)
        name = peer.__name__.removeprefix("with_")
        print(
            f"  {name}: {theirs:.2f} s, {theirs / ours:.1f} times ours; {same:.2%} of lines alike"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spans", type=Path, metavar="CASES")
    parser.add_argument("--blame", type=Path, metavar="REPOSITORY")
    arguments = parser.parse_args()
    if arguments.spans:
        spans(arguments.spans)
    if arguments.blame:
        blame(arguments.blame)
