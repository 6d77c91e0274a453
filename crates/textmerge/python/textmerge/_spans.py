"""Spans from one text to another."""

from collections.abc import Iterable, Sequence
from typing import Any, AnyStr, Literal, NamedTuple

from . import _native
from ._arguments import alike

Status = Literal["kept", "moved", "edited", "ambiguous", "deleted"]

Spans = Iterable[Sequence[Any]]
"""Each starts with its start and its end. What follows, such as a label, is passed over."""


class Placement(NamedTuple):
    """Where a span is now. A deleted one is empty, and stands where its text was."""

    start: int
    end: int
    status: Status


def pairs(spans: Spans) -> list[tuple[int, int]]:
    return [(start, end) for start, end, *_ in spans]


def reanchor(old: AnyStr, new: AnyStr, spans: Spans) -> list[Placement]:
    """Place each of `spans`, which are on `old`, on `new`.

    With `bytes`, the texts are UTF-8 and offsets count bytes.

    >>> reanchor("in Pari today", "Back in Paris today", [(3, 7)])
    [Placement(start=8, end=13, status='edited')]
    """
    # Half a surrogate pair becomes one other character, so the indexes hold.
    before, after = alike("replace", old=old, new=new)
    placed = _native.reanchor(before, after, pairs(spans), not isinstance(old, str))
    return list(map(Placement._make, placed))
