"""A git repository."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple, Unpack, cast

from . import _annotations, _blame, _native, _resolve
from ._annotations import Shifted, ShiftOptions
from ._arguments import AnyPath, encoded
from ._blame import BlameOptions, Commit, DiffBlame, Hunk, LineChange, TreeBlame, WordRun
from ._errors import Error, InputError, warn
from ._merge import rule_list
from ._resolve import ResolveReport
from ._spans import Spans, Status, pairs

Lines = str | tuple[int, int] | list[str | tuple[int, int]]
"""The first and the last line, from 1; or any form of git's `-L`, such as `":parse"`; or a list."""


class _Default(str):
    """A default that can be told from the same text given by the caller."""


_HEAD = _Default("HEAD")


class Tracked(NamedTuple):
    """Where a span is now, which may be in another file."""

    path: str
    start: int
    end: int
    status: Status


class Repository:
    """The git repository that holds `path`. Only `resolve` needs git to be installed.

    Paths are given from `path`, as on git's command line there, and returned from the top of the
    work tree. A `rev` may be a range such as `"v1.0..main"`. `BlameOptions` lists the keywords of
    a blame. Threads can share a repository, and it notices new commits.
    """

    def __init__(self, path: AnyPath = ".") -> None:
        self._path = os.path.abspath(os.fsdecode(path))
        self._native = _native.Repository(self._path)

    def commit(self, rev: str = "HEAD") -> Commit:
        """The commit that `rev` names."""
        return self._native.commit(rev)

    def merge_bases(self, a: str, b: str) -> list[str]:
        """What `git merge-base --all` prints."""
        return self._native.merge_bases(a, b)

    def blame(
        self,
        path: AnyPath,
        rev: str | None = "HEAD",
        *,
        lines: Lines | None = None,
        contents: str | bytes | None = None,
        **options: Unpack[BlameOptions],
    ) -> list[Hunk]:
        """Who wrote each line, as `git blame` says.

        With `rev=None` the file is that of the work tree. `contents` is an edit on top of `rev`.
        """
        return _blame.hunks(self._native.blame(_file(path, rev, lines, contents, options)))

    def blame_words(
        self,
        path: AnyPath,
        rev: str | None = "HEAD",
        *,
        lines: Lines | None = None,
        contents: str | bytes | None = None,
        **options: Unpack[BlameOptions],
    ) -> list[WordRun]:
        """Who wrote each word of a UTF-8 file, through re-wraps, moves and reverts."""
        text, table = self._native.blame_words(_file(path, rev, lines, contents, options))
        return [
            WordRun(start, start + length, text[start : start + length], commit, name, email, date)
            for _, start, length, commit, name, email, date, _, _ in _blame.rows(table)
        ]

    def blame_tree(
        self,
        rev: str = "HEAD",
        *,
        paths: AnyPath | Iterable[AnyPath] = (),
        **options: Unpack[BlameOptions],
    ) -> TreeBlame:
        """The hunks of every text file, or of `paths`, as columns for `pandas.DataFrame`."""
        table = self._native.blame_tree(rev, _pathspecs(paths), _blame.native_options(options))
        names = list(TreeBlame.__annotations__)
        columns = list(zip(*_blame.rows(table), strict=True)) or [()] * len(names)
        return cast(TreeBlame, dict(zip(names, map(list, columns), strict=True)))

    def history(
        self,
        path: AnyPath,
        lines: Lines,
        rev: str | None = "HEAD",
        *,
        patch: bool = False,
        ignore_whitespace: bool = False,
        ignore_format: bool | None = None,
        ignore_refactoring: bool | None = None,
        first_parent: bool = False,
    ) -> list[LineChange]:
        """The commits that changed `lines`, as `git log -L` lists them, with `patch` its text.

        With `ignore_refactoring` the lines are followed from file to file.
        """
        options: BlameOptions = {
            "ignore_whitespace": ignore_whitespace,
            "ignore_format": ignore_format,
            "ignore_refactoring": ignore_refactoring,
            "first_parent": first_parent,
            "ignore_revs_files": (),  # A history needs none, so a missing one must not fail it.
        }
        changes = self._native.history(_file(path, rev, lines, None, options), patch)
        return [
            LineChange(commit, os.fsdecode(name), ranges, text if patch else None)
            for commit, name, ranges, text in changes
        ]

    def blame_diff(
        self,
        base: str = "HEAD",
        tip: str | None = None,
        *,
        staged: bool = False,
        active_since: date | None = None,
        paths: AnyPath | Iterable[AnyPath] = (),
        **options: Unpack[BlameOptions],
    ) -> DiffBlame:
        """Who wrote the lines of `base` that `tip` removes or rewrites.

        `tip` is `HEAD` by default. With `staged`, or with neither commit, the change ends at what
        is staged. For a pull request, `base` is the first of `merge_bases(main, tip)`.

        People are active if they have a commit since `active_since`, by default a year before
        `tip`. As in the command's summary, `ignore_refactoring` is on unless it or git's setting
        is false.
        """
        if staged and tip is not None:
            raise InputError("a staged change has no tip")
        if tip is None and not staged and base not in ("HEAD", "@"):
            tip = "HEAD"
        since = None if active_since is None else _blame.timestamp(active_since, "active_since")
        chosen = _pathspecs(paths), since, _blame.native_options(options)
        return _blame.diff_blame(*self._native.blame_diff((base, tip), *chosen))

    def track_spans(
        self, path: AnyPath, spans: Spans, *, old: str, new: str | None = "HEAD"
    ) -> list[Tracked]:
        """Follow `spans` of a file from revision `old` to `new`, where `None` is the work tree."""
        route = {"old": old, "new": new, "base": None}
        tracked = self._native.track_spans(os.fsdecode(path), pairs(spans), route)
        return [Tracked(os.fsdecode(name), *placed) for name, placed in tracked]

    def track(
        self,
        annotations: str | bytes,
        *,
        old: str | None = None,
        new: str | None = _HEAD,
        baseline: str | bytes | None = None,
        base: AnyPath | None = None,
        **options: Unpack[ShiftOptions],
    ) -> Shifted:
        """Move review comments or a SARIF log, given as the file's contents, from `old` to `new`.

        `old` may be left out where each names its commit. With `baseline`, a log of `old`,
        `annotations` is a scan of `new`, whose findings are marked as new or not. `base` is the
        folder that relative paths start in.

        Pass `new=None` for the work tree, which is the command's default. A comparison that leaves
        `new` out warns if a scan of the work tree would have other new findings.
        """
        route = {"old": old, "new": new, "base": None if base is None else os.fsdecode(base)}
        earlier = None if baseline is None else encoded(baseline, "baseline")
        file, chosen = encoded(annotations, "annotations"), _annotations.native_options(options)
        shifted, findings = self._native.track(file, earlier, route, chosen)
        if earlier is not None and new is _HEAD:
            try:
                lenient = chosen | {"strict": False}
                _, in_work_tree = self._native.track(file, earlier, route | {"new": None}, lenient)
            except Error:  # There is no work tree to have been scanned.
                in_work_tree = findings
            if in_work_tree != findings:
                warn(
                    "the scan was taken to be of HEAD, and the work tree gives other new findings; "
                    'say which it is of, with new=None for the work tree or new="HEAD"'
                )
        return _annotations.shifted(shifted, findings)

    def resolve(
        self,
        paths: AnyPath | Iterable[AnyPath] = (),
        *,
        resolve: bool | str | Iterable[str] | None = None,
        dry_run: bool = False,
    ) -> ResolveReport:
        """Settle the conflicts at which git has stopped, as `textmerge resolve` does.

        `resolve` names the rules, as for `merge`. The default is git's setting `textmerge.resolve`.
        """
        rules = None if resolve is None else rule_list(resolve)
        return _resolve.report(self._native.resolve(_pathspecs(paths), rules, dry_run))

    def undo_resolve(self, paths: AnyPath | Iterable[AnyPath] = ()) -> ResolveReport:
        """Bring back the conflicts that `resolve` has settled since git stopped."""
        return _resolve.report(self._native.undo_resolve(_pathspecs(paths)))

    def resolve_log(self, paths: AnyPath | Iterable[AnyPath] = ()) -> list[ResolveReport]:
        """What `resolve` has settled in this work tree, newest first."""
        return [_resolve.report(run) for run in self._native.resolve_log(_pathspecs(paths))]

    def index(
        self,
        *,
        ignore_whitespace: bool = False,
        ignore_format: bool | None = None,
        ignore_refactoring: bool | None = None,
    ) -> None:
        """Build or extend the index that makes later blames instant, as `textmerge index` does."""
        options = BlameOptions(
            ignore_whitespace=ignore_whitespace,
            ignore_format=ignore_format,
            ignore_refactoring=ignore_refactoring,
        )
        self._native.index(_blame.native_options(options))

    def __repr__(self) -> str:
        return f"textmerge.Repository({self._path!r})"

    def __reduce__(self) -> tuple[type[Repository], tuple[str]]:
        return Repository, (self._path,)


def _pathspecs(paths: AnyPath | Iterable[AnyPath]) -> list[bytes]:
    return [os.fsencode(path) for path in _blame.paths(paths)]


def _line_range(lines: str | tuple[int, int]) -> str:
    if isinstance(lines, str):
        return lines
    try:
        first, last = lines
    except (TypeError, ValueError):
        form = "(first, last), a string as for git's -L, or a list of those"
        raise TypeError(f"lines must be {form}, not {lines!r:.80}") from None
    return f"{first},{last}"


def _file(
    path: AnyPath,
    rev: str | None,
    lines: Lines | None,
    contents: str | bytes | None,
    options: BlameOptions,
) -> dict[str, object]:
    ranges = [] if lines is None else lines if isinstance(lines, list) else [lines]
    return {
        "path": os.fsdecode(path),
        "rev": rev,
        "contents": None if contents is None else encoded(contents, "contents"),
        "lines": [_line_range(one) for one in ranges],
        "options": _blame.native_options(options),
    }
