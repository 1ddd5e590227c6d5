"""Text taken a run of whole lines at a time."""

import re
from typing import TextIO

from descentlab.messages.errors import TooLargeError
from descentlab.runtime.limits import MEGABYTE

LONGEST_LINE = 4 * MEGABYTE
_PIECE = 1 << 17  # Reading is three times as fast in pieces that stay in the cache.
# NUL padding, DOS's end-of-file mark, terminal colours and the byte-order marks of joined files.
_DEBRIS = re.compile("[\0\x1a\ufeff]+|\x1b\\[[0-9;]*m")


def read_lines(text: TextIO, size: int) -> str:
    """About `size` characters of whole lines, seldom ending inside quotes. Empty only at the end."""
    pieces = [*(text.read(min(size, _PIECE)) for _ in range(0, size, _PIECE)), _line(text)]
    if not pieces[0]:
        return ""
    quotes = sum(piece.count('"') for piece in pieces if '"' in piece)
    extra = 0
    # A lone inch mark never closes, so the search is bounded.
    while quotes % 2 and extra < MEGABYTE // 4 and (line := _line(text)):
        pieces.append(line)
        quotes += line.count('"')
        extra += len(line)
    lines = "".join(pieces)
    if any(mark in lines for mark in "\0\x1a\ufeff\x1b"):
        lines = _DEBRIS.sub("", lines)
    return lines if lines.endswith("\n") else lines + "\n"


def _line(text: TextIO) -> str:
    line = text.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise TooLargeError("reading.long_line", ("file",), megabytes=LONGEST_LINE // MEGABYTE)
    return line
