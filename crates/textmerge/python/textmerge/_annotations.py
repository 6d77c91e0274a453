"""Annotation files: brat, spaCy, Prodigy, doccano, Label Studio and others."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from . import _native
from ._arguments import AnyPath, encoded, listed, with_defaults
from ._errors import warn
from ._spans import Status


class ShiftOptions(TypedDict, total=False):
    """The keywords for an annotation file."""

    format: str | None
    """By default it is told from the contents."""
    unit: Literal["char", "utf16", "byte"] | None
    """What the file's offsets count. By default it is what its format counts."""
    text_field: str | None
    """The field that holds each document's text."""
    span_fields: str | Iterable[str]
    """More fields that hold spans."""
    skip_fields: str | Iterable[str]
    """Fields that only seem to."""


@dataclass(frozen=True)
class Shifted:
    """An annotation file after its spans have moved."""

    contents: str = field(repr=False)
    format: str
    counts: dict[Status, int]
    removed: str = field(repr=False)
    """The deleted spans, where the format cannot mark them."""
    notes: list[str]
    warnings: list[str]
    """What may be stale. Each is also issued as a `TextmergeWarning`."""
    new_findings: list[str]
    """After a comparison with a baseline, each finding that is new."""


def native_options(options: ShiftOptions) -> dict[str, object]:
    defaults = dict.fromkeys(ShiftOptions.__annotations__)
    return with_defaults(options, defaults) | {
        "span_fields": listed(options.get("span_fields", ())),
        "skip_fields": listed(options.get("skip_fields", ())),
    }


def shifted(raw: _native.Shifted, new_findings: Iterable[str] = ()) -> Shifted:
    for message in raw["warnings"]:
        warn(message)
    return Shifted(
        raw["contents"],
        raw["format"],
        dict(raw["counts"]),
        raw["removed"],
        raw["notes"],
        raw["warnings"],
        list(new_findings),
    )


def shift(old: str, new: str, annotations: str | bytes, **options: Unpack[ShiftOptions]) -> Shifted:
    """Move `annotations`, the contents of a file with spans on `old`, to `new`.

    >>> shift("in Pari", "Back in Paris", "T1\\tCity 3 7\\tPari\\n").contents
    'T1\\tCity 8 13\\tParis\\n'
    """
    file = encoded(annotations, "annotations")
    return shifted(_native.shift(old, new, file, native_options(options)))


def shift_documents(
    texts: Mapping[str, str] | Mapping[int, str] | Iterable[str],
    annotations: str | bytes,
    **options: Unpack[ShiftOptions],
) -> Shifted:
    """Correct the documents that `annotations` embeds, to `texts`: by id, or all in order."""
    file = encoded(annotations, "annotations")
    if isinstance(texts, Mapping):
        by_id = [(str(key), text) for key, text in texts.items()]
        return shifted(_native.shift_documents(by_id, file, native_options(options)))
    return shifted(_native.shift_documents(listed(texts), file, native_options(options)))


def shift_files(
    old: AnyPath | None,
    new: AnyPath,
    annotations: AnyPath,
    *,
    output: AnyPath,
    **options: Unpack[ShiftOptions],
) -> dict[Path, Shifted]:
    """Do what `textmerge shift OLD NEW SPANS -o OUTPUT` does, with files or with folders.

    `old` may be `None` where the file embeds its documents. Nothing is written unless every file
    can be moved. Returns each file that was written.
    """
    before = None if old is None else os.fsdecode(old)
    after, file, target = map(os.fsdecode, (new, annotations, output))
    written = _native.shift_files(before, after, file, target, native_options(options))
    return {Path(path): shifted(raw) for path, raw in written}
