"""From the forms that callers may use to the one that the native module takes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, cast

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def encoded(text: str | bytes, name: str, errors: str = "surrogatepass") -> bytes:
    if isinstance(text, str):
        return text.encode(errors=errors)
    if isinstance(text, bytes | bytearray | memoryview):
        return bytes(text)
    raise TypeError(f"{name} must be str or bytes, not {type(text).__name__}")


def alike(errors: str, **texts: str | bytes) -> list[bytes]:
    """The bytes of texts that must be all `str` or all `bytes`."""
    found = [encoded(text, name, errors) for name, text in texts.items()]
    if len({isinstance(text, str) for text in texts.values()}) > 1:
        raise TypeError(f"{', '.join(texts)} must be all str or all bytes")
    return found


def listed(items: object) -> list[Any]:
    """A list of `items`, where a name or a path stands for a list of one."""
    is_many = isinstance(items, Iterable) and not isinstance(items, str | bytes)
    return list(cast(Iterable[Any], items)) if is_many else [items]


def with_defaults(given: Mapping[str, object], defaults: Mapping[str, object]) -> dict[str, object]:
    for name in given.keys() - defaults.keys():
        raise TypeError(f"unexpected keyword argument '{name}'; use {', '.join(defaults)}")
    return {**defaults, **given}
