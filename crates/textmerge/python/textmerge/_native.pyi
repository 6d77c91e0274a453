"""The native module, in `src/python/`. It is no part of the public interface."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self, TypeAlias, TypedDict, TypeVar, final, type_check_only

from ._spans import Status

__all__ = [
    "VERSION",
    "History",
    "Repository",
    "merge",
    "merge_bases",
    "reanchor",
    "shift",
    "shift_documents",
    "shift_files",
]

VERSION: str

_R = TypeVar("_R", str, int)
_Key: TypeAlias = str | int
_Options: TypeAlias = Mapping[str, object]
_Pairs: TypeAlias = list[tuple[int, int]]
_Person: TypeAlias = tuple[str, str, int, int]
_Placed: TypeAlias = tuple[int, int, Status]
_Region: TypeAlias = tuple[_Pairs, str | None]

@type_check_only
class Commit(TypedDict):
    id: str
    author: _Person
    committer: _Person
    co_authors: list[_Person]
    summary: str
    message: str
    trailers: list[tuple[str, str]]
    parents: list[str]

@type_check_only
class Table(TypedDict):
    paths: list[bytes]
    commits: list[tuple[str, str, str, int | None]]
    rows: list[tuple[int, int, int, int, int, int]]

@type_check_only
class Shifted(TypedDict):
    contents: str
    format: str
    removed: str
    counts: list[tuple[Status, int]]
    notes: list[str]
    warnings: list[str]

def reanchor(old: bytes, new: bytes, pairs: _Pairs, in_bytes: bool) -> list[_Placed]: ...
def merge(
    base: bytes, ours: bytes, theirs: bytes, options: _Options
) -> tuple[bytes, list[_Region]]: ...
def merge_bases(parents: list[tuple[_R, list[_R]]], a: _R, b: _R) -> list[_R]: ...
def shift(old: str, new: str, file: bytes, options: _Options) -> Shifted: ...
def shift_documents(
    texts: list[str] | list[tuple[str, str]], file: bytes, options: _Options
) -> Shifted: ...
def shift_files(
    old: str | None, new: str, file: str, output: str, options: _Options
) -> list[tuple[Path, Shifted]]: ...

@final
class History:
    def __new__(cls, saved: bytes, is_code: bool) -> Self: ...
    def add(self, id: _Key, parents: list[_Key] | None, text: str) -> None: ...
    def revisions(self) -> list[_Key]: ...
    def text(self, id: _Key) -> str: ...
    def parents(self, id: _Key) -> list[_Key]: ...
    def blame(self, id: _Key) -> list[tuple[_Key, int]]: ...
    def words(self, id: _Key, span: tuple[int, int] | None) -> list[tuple[int, int, _Key]]: ...
    def merge_bases(self, a: _Key, b: _Key) -> list[_Key]: ...
    def merge(self, ours: _Key, theirs: _Key, options: _Options) -> tuple[str, list[_Region]]: ...
    def reanchor(self, old: _Key, new: _Key, pairs: _Pairs) -> list[_Placed]: ...
    def to_json(self, start: int) -> bytes: ...
    def save(self, path: str) -> None: ...

@final
class Repository:
    def __new__(cls, directory: str) -> Self: ...
    def commit(self, rev: str) -> Commit: ...
    def merge_bases(self, a: str, b: str) -> list[str]: ...
    def blame(self, file: _Options) -> Table: ...
    def blame_words(self, file: _Options) -> tuple[str, Table]: ...
    def blame_tree(self, rev: str, paths: list[bytes], options: _Options) -> Table: ...
    def history(self, file: _Options, patch: bool) -> list[tuple[Commit, bytes, _Pairs, str]]: ...
    def blame_diff(
        self, base: str, tip: str, paths: list[bytes], options: _Options
    ) -> tuple[Table, list[tuple[str, str, int, int]], list[tuple[Commit, int]]]: ...
    def track_spans(
        self, path: str, pairs: _Pairs, route: _Options
    ) -> list[tuple[bytes, _Placed]]: ...
    def track(
        self, file: bytes, baseline: bytes | None, route: _Options, options: _Options
    ) -> tuple[Shifted, list[str]]: ...
    def index(self, options: _Options) -> None: ...
