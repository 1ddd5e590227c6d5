"""An answer's JSON. orjson holds the GIL, so whatever is long is written a few milliseconds at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import plain, to_json

_SLICE = 1 << 16  # Numbers, or words.
_TEXT_SLICE = 1 << 21
_LONG = 1 << 13
_MARK = b"\0"  # JSON never holds it unescaped.


def _slices(value: Any) -> Iterator[bytes]:
    if isinstance(value, str):
        opening, between, closing, stride = b'"', b"", b'"', _TEXT_SLICE
    else:
        width = value[0].size if isinstance(value, np.ndarray) else 1
        opening, between, closing, stride = b"[", b",", b"]", max(1, _SLICE // width)
    for first in range(0, len(value), stride):
        yield between if first else opening
        yield to_json(value[first : first + stride])[1:-1]
    yield closing


def _marked(fields: dict[str, Any], long: list[Any]) -> dict[str, Any]:
    """With a mark in the place of each long value, which is added to `long`."""
    for name, value in fields.items():
        kind = type(value)
        if kind is dict:
            if (inner := _marked(value, long)) is not value:
                fields = fields | {name: inner}
        elif value.size > _LONG if kind is np.ndarray else kind in (list, str) and len(value) > _LONG:
            fields = fields | {name: orjson.Fragment(b"%b%d%b" % (_MARK, len(long), _MARK))}
            long.append(value)
    return fields


def encoded(answer: Any, watch: Watch) -> bytes:
    """The same bytes as `to_json` gives."""
    long: list[Any] = []

    def outline(value: Any) -> Any:
        value = plain(value)
        return _marked(value, long) if type(value) is dict else value

    written = to_json(answer, outline)
    if not long:
        return written
    head, *rest = written.split(_MARK)
    pieces = [head]
    for index, after in zip(rest[::2], rest[1::2], strict=True):
        for piece in _slices(long[int(index)]):
            watch.proceed()
            pieces.append(piece)
        pieces.append(after)
    return b"".join(pieces)  # Which releases the GIL.
