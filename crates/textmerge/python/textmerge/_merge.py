"""The three-way merge."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import AnyStr, Generic, Literal, TypedDict, Unpack

from . import _native
from ._arguments import AnyPath, alike, listed, with_defaults


class MergeOptions(TypedDict, total=False):
    """The keywords of a merge."""

    resolve: bool | str | Iterable[str] | None
    """`True` settles conflicts by the rules that keep both sides' edits. `"all"` adds those that
    guess intent, and rules can be named."""
    words: bool
    """Merge word by word where lines conflict."""
    path: AnyPath | None
    """The file's name, which tells the rules its language. Without one, only `words` settles."""
    algorithm: Literal["myers", "minimal", "patience", "histogram"] | None
    """By default git's: `"myers"` for three texts, and `"histogram"` in a `History`."""
    style: Literal["merge", "diff3", "zdiff3"]
    favor: Literal["ours", "theirs", "union"] | None
    """Take this side of each conflict that is left."""
    labels: tuple[str, str, str]
    """The names of ours, the base and theirs in conflict markers."""


DEFAULTS: MergeOptions = {
    "resolve": False,
    "words": False,
    "path": None,
    "algorithm": None,
    "style": "merge",
    "favor": None,
    "labels": ("ours", "base", "theirs"),
}


@dataclass(frozen=True)
class Conflict:
    """Where a conflict is in the result and in each input, as indexes of lines from 0."""

    lines: range
    base: range
    ours: range
    theirs: range


@dataclass(frozen=True)
class Resolution(Conflict):
    """A conflict that a rule settled."""

    rule: str


@dataclass(frozen=True)
class Merged(Generic[AnyStr]):
    """A merge's text, with markers around each of its `conflicts`."""

    text: AnyStr
    conflicts: list[Conflict]
    resolutions: list[Resolution]


def rule_list(rules: bool | str | Iterable[str] | None) -> str:
    if rules is None or isinstance(rules, bool):
        return "default" if rules else "none"
    names = listed(rules)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"resolve must be a bool or the names of rules, not {rules!r:.80}")
    return ",".join(names or ["none"])


def native_options(options: MergeOptions) -> dict[str, object]:
    path = options.get("path")
    return with_defaults(options, DEFAULTS) | {
        "resolve": rule_list(options.get("resolve", False)),
        "path": None if path is None else os.fsencode(path),
    }


def merged(text: AnyStr, regions: list[_native._Region]) -> Merged[AnyStr]:
    conflicts, resolutions = [], []
    for places, rule in regions:
        lines, base, ours, theirs = (range(*place) for place in places)
        if rule is None:
            conflicts.append(Conflict(lines, base, ours, theirs))
        else:
            resolutions.append(Resolution(lines, base, ours, theirs, rule))
    return Merged(text, conflicts, resolutions)


def merge(
    *, base: AnyStr, ours: AnyStr, theirs: AnyStr, **options: Unpack[MergeOptions]
) -> Merged[AnyStr]:
    """Merge two edits of `base`, as `git merge-file` does. `MergeOptions` lists the keywords.

    >>> texts = {"base": "a red car\\n", "ours": "a blue car\\n", "theirs": "a red car!\\n"}
    >>> merge(**texts, resolve=True, path="note.txt").text
    'a blue car!\\n'
    """
    texts = alike("surrogatepass", base=base, ours=ours, theirs=theirs)
    text, regions = _native.merge(texts[0], texts[1], texts[2], native_options(options))
    if isinstance(base, str):
        return merged(text.decode(errors="surrogatepass"), regions)
    return merged(text, regions)
