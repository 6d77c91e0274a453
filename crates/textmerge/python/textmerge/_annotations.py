"""Annotation files: brat, spaCy, Prodigy, doccano, Label Studio and others."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from ._arguments import AnyPath, encoded, listed, with_defaults
from ._errors import InputError, warn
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
    """Fields that only seem to, or that may keep old text."""
    edits: str | Iterable[tuple[int, int, str] | Mapping[str, Any]] | None
    """The exact edits: `(start, end, text)`, rows as for `--edits`, or that file's contents."""
    strict: bool
    """Raise `StrictError`, and write nothing, where `--strict` would fail."""
    keep_absent: bool
    """In a SARIF log, also write the findings that are gone."""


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
    """After a comparison with a baseline, each new finding that fails `--fail-on-new`."""


def native_options(options: ShiftOptions) -> dict[str, object]:
    defaults = dict.fromkeys(ShiftOptions.__annotations__)
    return with_defaults(options, defaults) | {
        "span_fields": listed(options.get("span_fields", ())),
        "skip_fields": listed(options.get("skip_fields", ())),
        "edits": edits_json(options.get("edits")),
        "strict": bool(options.get("strict")),
        "keep_absent": bool(options.get("keep_absent")),
    }


def edits_json(edits: object) -> str | None:
    if edits is None or isinstance(edits, str):
        return edits
    rows = []
    for index, edit in enumerate([edits] if isinstance(edits, Mapping) else listed(edits)):
        keys = "start", "end", "text"
        try:
            row = dict(edit if isinstance(edit, Mapping) else zip(keys, edit, strict=True))
            rows.append(json.dumps(row, default=operator.index))
        except (TypeError, ValueError):
            form = "(start, end, text) or a dict"
            raise TypeError(f"edits[{index}] must be {form}, not {edit!r:.80}") from None
    return "\n".join(rows)


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be str, not {type(value).__name__}")
    return value


def document_id(key: object) -> str:
    """pandas makes floats of a column of ids in which one is missing."""
    return str(int(key) if isinstance(key, float) and key.is_integer() else key)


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
    before, after = text(old, "old"), text(new, "new")
    return shifted(_native.shift(before, after, file, native_options(options)))


def shift_documents(
    texts: Mapping[str, str] | Mapping[int, str] | Iterable[str],
    annotations: str | bytes,
    **options: Unpack[ShiftOptions],
) -> Shifted:
    """Correct the documents that `annotations` embeds, to `texts`: by id, or all in order.

    A pandas `Series` is matched by its index, as a dict is. Pass `list(series)` for its order.
    """
    file, chosen = encoded(annotations, "annotations"), native_options(options)
    if hasattr(texts, "columns") or isinstance(texts, set | frozenset):
        raise TypeError(f"texts must be a dict, a Series or a list, not a {type(texts).__name__}")
    items = getattr(texts, "items", None)
    if items is None:
        in_order = [text(one, f"texts[{index}]") for index, one in enumerate(listed(texts))]
        return shifted(_native.shift_documents(in_order, file, chosen))
    by_id = [(document_id(key), text(one, f"texts[{key!r}]")) for key, one in items()]
    try:
        raw = _native.shift_documents(by_id, file, chosen)
    except InputError as error:
        if not isinstance(texts, Mapping):
            error.add_note("A Series is matched by its index. Pass list(texts) to match by order.")
        raise
    return shifted(raw)


def shift_files(
    old: AnyPath | None,
    new: AnyPath,
    annotations: AnyPath,
    *,
    output: AnyPath,
    deleted: AnyPath | None = None,
    **options: Unpack[ShiftOptions],
) -> dict[Path, Shifted]:
    """Do what `textmerge shift OLD NEW SPANS -o OUTPUT` does, with files or with folders.

    `old` may be `None` where the file embeds its documents. Nothing is written unless every file
    can be moved. `deleted` is `--deleted`. Returns each file that was written.
    """
    before = None if old is None else os.fsdecode(old)
    after, file, target = map(os.fsdecode, (new, annotations, output))
    side = None if deleted is None else os.fsdecode(deleted)
    written = _native.shift_files(before, after, file, target, side, native_options(options))
    return {Path(path): shifted(raw) for path, raw in written}
