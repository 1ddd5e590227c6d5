"""From the bytes of a file to its text, a piece at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

import chardet
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.errors import InputError, TooLargeError
from descentlab.limits import MEGABYTE

LONGEST_LINE = 4 * MEGABYTE
_EVIDENCE = 1 << 16
_PIECE = 1 << 17  # Decoding is three times as fast in pieces that stay in the cache.
# NUL padding, DOS's end-of-file mark, terminal colours and the byte-order marks of joined files.
_DEBRIS = re.compile("[\0\x1a\ufeff]+|\x1b\\[[0-9;]*m")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "old_workbook",
    b"\x1f\x8b": "archive",
    b"7z\xbc\xaf": "archive",
    b"Rar!\x1a": "archive",
    b"%PDF-": "not_a_table",
}


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    encodings: str = "utf-8,utf-8-sig,utf-16,cp1252,cp949"


def encoding_of(file: BinaryIO, override: str | None) -> str:
    file.seek(0)
    start = file.read(8)
    for signature, key in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"reading.{key}", ("file",))
    evidence = b"" if override else _telling_lines(file)
    name = (
        override
        or chardet.detect(
            evidence,
            max_bytes=max(len(evidence), 1),
            include_encodings=_Settings().encodings.replace(",", " ").split(),
            no_match_encoding="cp1252",
        )["encoding"]
    )
    if name is None:
        raise InputError("reading.not_a_table", ("file",))
    try:
        io.TextIOWrapper(io.BytesIO(), name)  # Unlike a look-up, this refuses codecs such as zip.
        name = codecs.lookup(name).name
        if name in ("punycode", "idna", "undefined") or "escape" in name:
            raise LookupError(name)
    except (LookupError, ValueError):
        raise InputError("reading.unknown_encoding", ("encoding",), name=ascii(name)[1:-1]) from None
    return name


def _telling_lines(file: BinaryIO) -> bytes:
    """The first lines that aren't ASCII. chardet weighs only a file's beginning, often digits alone."""
    file.seek(0)
    lines = bytearray()
    while len(lines) < _EVIDENCE and (piece := file.read(_PIECE) + file.readline(LONGEST_LINE)):
        if not piece.isascii():
            lines += b"".join(line for line in piece.splitlines(keepends=True) if not line.isascii())
    return bytes(lines)


@contextmanager
def opened_text(file: BinaryIO, encoding: str) -> Iterator[TextIO]:
    """The text from its beginning, with \\n for any line end."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding)
    try:
        yield text
    except UnicodeError:
        raise InputError("reading.wrong_encoding", ("encoding",), name=encoding) from None
    finally:
        text.detach()  # Or it would close the caller's file.


def read_lines(text: TextIO, size: int) -> str:
    """About `size` characters of whole lines, not ending inside quotes. Empty only at the end."""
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
