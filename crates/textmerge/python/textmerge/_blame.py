"""Blame's options and results."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from typing import TypedDict

from . import _native
from ._arguments import AnyPath, listed, with_defaults

EPOCH = datetime.fromtimestamp(0, UTC)


class BlameOptions(TypedDict, total=False):
    """The keywords of a blame. What is not given is as git's settings say."""

    ignore_whitespace: bool
    """Git's `-w`."""
    ignore_format: bool | None
    """A line keeps its origin when only its layout changed."""
    ignore_refactoring: bool | None
    """And when it was only moved, renamed or brought back."""
    ignore_revs: str | Iterable[str]
    ignore_revs_files: AnyPath | Iterable[AnyPath] | None
    """In place of `blame.ignoreRevsFile`."""
    moves: bool
    """Git's `-M`."""
    copies: int
    """How many times git's `-C` is given."""
    first_parent: bool
    since: date | None
    """A `datetime`, or a `date` for its local midnight."""


DEFAULTS: BlameOptions = {
    "ignore_whitespace": False,
    "ignore_format": None,
    "ignore_refactoring": None,
    "ignore_revs": (),
    "ignore_revs_files": None,
    "moves": False,
    "copies": 0,
    "first_parent": False,
    "since": None,
}


def native_options(options: BlameOptions) -> dict[str, object]:
    files, since = options.get("ignore_revs_files"), options.get("since")
    return with_defaults(options, DEFAULTS) | {
        "ignore_revs": listed(options.get("ignore_revs", ())),
        "ignore_revs_files": None if files is None else paths(files),
        "since": None if since is None else timestamp(since),
    }


def timestamp(since: date, name: str = "since") -> int:
    if not isinstance(since, date):
        raise TypeError(f"{name} must be a datetime or a date, not {type(since).__name__}")
    when = since if isinstance(since, datetime) else datetime(since.year, since.month, since.day)
    return int(when.timestamp())


def paths(given: AnyPath | Iterable[AnyPath]) -> list[str]:
    return [os.fsdecode(path) for path in listed(given)]


def moment(seconds: int | None, zone: int = 0) -> datetime | None:
    """`None` for uncommitted text, and for a date or a zone that no calendar has."""
    hours, minutes = divmod(abs(zone), 100)
    offset = timedelta(hours=hours, minutes=minutes) * (-1 if zone < 0 else 1)
    try:
        utc = None if seconds is None else EPOCH + timedelta(seconds=seconds)
        return utc and utc.astimezone(timezone(offset))
    except (OverflowError, ValueError):
        return None


@dataclass(frozen=True)
class Signature:
    """A person, after the mailmap, and a moment in their zone."""

    name: str
    email: str
    date: datetime | None


def signature(name: str, email: str, seconds: int, zone: int) -> Signature:
    """The native module makes the people of a `Commit` with this."""
    return Signature(name, email, moment(seconds, zone))


@dataclass(frozen=True)
class Commit:
    """Who made a commit, when and why."""

    id: str
    summary: str
    author: Signature
    committer: Signature = field(repr=False)
    co_authors: list[Signature] = field(repr=False)
    message: str = field(repr=False)
    trailers: list[tuple[str, str]] = field(repr=False)
    parents: list[str] = field(repr=False)


@dataclass(frozen=True)
class Hunk:
    """`lines` lines of `path`, from line `start`, that one commit wrote.

    Lines count from 1, and dates are in UTC. Uncommitted lines have a commit of zeros.
    """

    path: str
    start: int
    lines: int
    commit: str
    author: str
    email: str
    date: datetime | None
    orig_path: str
    orig_start: int


Row = tuple[str, int, int, str, str, str, datetime | None, str, int]


def rows(table: _native.Table) -> Iterable[Row]:
    names = [os.fsdecode(path) for path in table["paths"]]
    commits = [(id, name, email, moment(time)) for id, name, email, time in table["commits"]]
    for path, start, length, origin, orig_path, orig_start in table["rows"]:
        yield (names[path], start, length, *commits[origin], names[orig_path], orig_start)


def hunks(table: _native.Table) -> list[Hunk]:
    return [Hunk(*row) for row in rows(table)]


class TreeBlame(TypedDict):
    """A column for each field of `Hunk`, as `pandas.DataFrame` takes them."""

    path: list[str]
    start: list[int]
    lines: list[int]
    commit: list[str]
    author: list[str]
    email: list[str]
    date: list[datetime | None]
    orig_path: list[str]
    orig_start: list[int]


@dataclass(frozen=True)
class WordRun:
    """A run of a file's words that one commit wrote. It is `start:end` of the file's text."""

    start: int
    end: int
    text: str
    commit: str
    author: str
    email: str
    date: datetime | None


@dataclass(frozen=True)
class LineChange:
    """A commit that changed some lines, and where they are in it: their first and their count."""

    commit: Commit
    path: str
    ranges: list[tuple[int, int]]
    patch: str | None = field(repr=False)


@dataclass(frozen=True)
class Reviewer:
    """Someone whose lines a change removes, or inserts next to."""

    name: str
    email: str
    removed_lines: int
    nearby_lines: int
    active: bool = field(default=True, compare=False)
    """Whether they wrote or co-wrote any commit since `DiffBlame.active_since`."""
    latest: datetime | None = field(default=None, compare=False)
    """When they wrote the latest of these lines."""
    file_lines: int = field(default=0, compare=False)
    """Their lines in the whole of the touched files, counted only if nobody else is active."""


@dataclass(frozen=True)
class DiffBlame:
    """Who wrote what a change removes or rewrites."""

    reviewers: list[Reviewer]
    """The people to ask, the active ones first, without bots or the change's own authors."""
    corrected: list[tuple[Commit, int]] = field(repr=False)
    """The commits that lose lines, and how many, most first."""
    hunks: list[Hunk] = field(repr=False)
    nearby: list[tuple[Commit, int]] = field(repr=False)
    """The commits whose lines stand within three of a pure insertion, and how many, most first."""
    active_since: datetime | None = field(repr=False)
    own_lines: int = field(repr=False)
    """The touched lines that only the change's own authors wrote."""
    bot_lines: int = field(repr=False)
    aliases: dict[str, list[str]] = field(repr=False)
    """By the name that a person goes by, the other names that were counted as theirs."""


def diff_blame(
    table: _native.Table,
    summary: bytes,
    corrected: list[tuple[Commit, int]],
    nearby: list[tuple[Commit, int]],
) -> DiffBlame:
    raw = json.loads(summary)
    reviewers = [Reviewer(**one | {"latest": moment(one["latest"])}) for one in raw["reviewers"]]
    rest = raw["own_lines"], raw["bot_lines"], raw["aliases"]
    return DiffBlame(reviewers, corrected, hunks(table), nearby, moment(raw["active_since"]), *rest)
