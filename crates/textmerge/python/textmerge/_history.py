"""Revisions that are held in memory, with no git."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, Unpack

from . import _merge, _native
from ._arguments import AnyPath, encoded, listed
from ._spans import Placement, Spans, pairs

Revision = str | int
R = TypeVar("R", str, int)


def merge_bases(parents: Mapping[R, Iterable[R]], a: R, b: R) -> list[R]:
    """The best common ancestors of `a` and `b`, sorted. A parent with no entry is a root.

    >>> merge_bases({"a": ["r"], "b": ["r"]}, "a", "b")
    ['r']
    """
    return _native.merge_bases([(key, listed(own)) for key, own in parents.items()], a, b)


@dataclass(frozen=True)
class Origin:
    """The revision that wrote a line, and the line's number there, from 1."""

    revision: Revision
    line: int


@dataclass(frozen=True)
class Words:
    """A run of words that one revision wrote."""

    start: int
    end: int
    revision: Revision
    text: str


class History:
    """The revisions of one page, merges included. Each is named by a `str` or an `int`.

    With `code`, words are a program's tokens.

    >>> page = History()
    >>> page.add("ada", "Green tea is good.")
    >>> page.add("bo", "Green tea is hot.")
    >>> [run.revision for run in page.words("bo", (13, 16))]
    ['bo']
    """

    # What `add` was given last. The last of what is loaded or joined may be another replica's.
    _last: Revision | None = None

    def __init__(self, *, code: bool = False) -> None:
        self._code, self._native = code, _native.History(b"", code)

    @classmethod
    def from_json(cls, saved: str | bytes, *, code: bool = False) -> History:
        """Read what `to_json` gave, with whatever was appended to it."""
        history = cls(code=code)
        history._native = _native.History(encoded(saved, "saved"), code)
        return history

    @classmethod
    def load(cls, path: AnyPath, *, code: bool = False) -> History:
        """Read a file that `save`, or the Rust library, wrote."""
        return cls.from_json(Path(os.fsdecode(path)).read_bytes(), code=code)

    def to_json(self, start: int = 0) -> str:
        """One line of JSON with all revisions but the first `start`, to append to those."""
        return self._native.to_json(start).decode()

    def save(self, path: AnyPath) -> None:
        """Write it all to `path`, which is replaced only once the file is whole."""
        self._native.save(os.fsdecode(path))

    def add(
        self, revision: Revision, text: str, *, parents: Iterable[Revision] | None = None
    ) -> None:
        """Add a revision, unless the very same is there. By default its parent is the one that
        was added last. Just after a load or a `join` it is the one head, and where there are
        several, `parents` must be given."""
        self._native.add(revision, None if parents is None else listed(parents), text, self._last)
        self._last = revision

    def heads(self) -> list[Revision]:
        """The revisions that are no other's parent, in the same order on every replica."""
        return self._native.heads()

    def log(self, known: Iterable[Revision] = ()) -> str:
        """One line of JSON with what a replica lacks whose heads are `known`, for its `join`."""
        return self._native.log(listed(known)).decode()

    def join(self, other: History | str | bytes) -> int:
        """Add the revisions of another replica, or of its log, and return how many are new."""
        log = other.log() if isinstance(other, History) else other
        added = self._native.join(encoded(log, "other"))
        if added:
            self._last = None
        return added

    def text(self, revision: Revision) -> str:
        """The text of `revision`."""
        return self._native.text(revision)

    def parents(self, revision: Revision) -> list[Revision]:
        """The parents of `revision`, in order."""
        return self._native.parents(revision)

    def blame(self, revision: Revision) -> list[Origin]:
        """The origin of each line."""
        return [Origin(*origin) for origin in self._native.blame(revision)]

    def words(self, revision: Revision, span: tuple[int, int] | None = None) -> list[Words]:
        """Who wrote each word of the text, or of `span`, through moves and reverts."""
        text = self.text(revision)
        runs = self._native.words(revision, span)
        return [Words(start, end, origin, text[start:end]) for start, end, origin in runs]

    def merge_bases(self, a: Revision, b: Revision) -> list[Revision]:
        """The best common ancestors of two revisions."""
        return self._native.merge_bases(a, b)

    def merge(
        self, ours: Revision, theirs: Revision, **options: Unpack[_merge.MergeOptions]
    ) -> _merge.Merged[str]:
        """Merge two revisions. To keep the result, `add` it with both as parents."""
        return _merge.merged(*self._native.merge(ours, theirs, _merge.native_options(options)))

    def reanchor(self, old: Revision, new: Revision, spans: Spans) -> list[Placement]:
        """Place each of `spans`, which are on `old`, on `new`."""
        return list(map(Placement._make, self._native.reanchor(old, new, pairs(spans))))

    def __iter__(self) -> Iterator[Revision]:
        return iter(self._native.revisions())

    def __len__(self) -> int:
        return len(self._native.revisions())

    def __repr__(self) -> str:
        return f"<textmerge.History of {len(self)} revisions>"

    def __getstate__(self) -> tuple[bytes, bool]:
        return self._native.to_json(0), self._code

    def __setstate__(self, state: tuple[bytes, bool]) -> None:
        self._code, self._native = state[1], _native.History(*state)
