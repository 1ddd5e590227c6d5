"""UTF-8 text taken a run of whole lines at a time."""

import re
from codecs import BOM_UTF8
from typing import BinaryIO

import numpy as np

from descentlab.messages.errors import TooLargeError
from descentlab.runtime.limits import MEGABYTE

LONGEST_LINE = 4 * MEGABYTE
# NUL padding, DOS's end-of-file mark, terminal colours and byte-order marks, also those of joined files.
_DEBRIS = re.compile(b"[\0\x1a]+|\x1b\\[[0-9;]*m|" + BOM_UTF8)
_DEBRIS_STARTS = (b"\0", b"\x1a", b"\x1b", BOM_UTF8)


def count(data: bytes, mark: str) -> int:
    """Four times as quick as `bytes.count`, and other threads run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(mark)))


def read_lines(text: BinaryIO, size: int) -> bytes:
    """About `size` bytes of whole lines, seldom ending inside quotes. Empty only at the end."""
    pieces = [text.read(size), _line(text)]
    if not pieces[0]:
        return b""
    quotes = sum(count(piece, '"') for piece in pieces if b'"' in piece)
    extra = 0
    # A lone inch mark never closes, so the search is bounded.
    while quotes % 2 and extra < MEGABYTE // 4 and (line := _line(text)):
        pieces.append(line)
        quotes += line.count(b'"')
        extra += len(line)
    lines = b"".join(pieces)
    if any(mark[0] in lines and mark in lines for mark in _DEBRIS_STARTS):  # One byte is found far sooner.
        lines = _DEBRIS.sub(b"", lines)
    return lines if lines.endswith(b"\n") else lines + b"\n"


def _line(text: BinaryIO) -> bytes:
    line = text.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise TooLargeError("reading.long_line", ("file",), megabytes=LONGEST_LINE // MEGABYTE)
    return line
