"""From the bytes of a file to its text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from charset_normalizer import from_bytes
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.messages import current_language
from descentlab.messages.errors import InputError
from descentlab.runtime.limits import MEGABYTE

# Bytes that are valid in both are Korean. EUC-KR is the everyday part of CP949, in which "°C" is no syllable.
_CANDIDATES = {"en": "utf-8,utf-16,euc_kr,cp1252", "ko": "utf-8,utf-16,cp949,cp1252"}
_EXAMINED = 8 * MEGABYTE
_PIECE = 1 << 18  # Stays in the cache.
_RETURN, _LINE_FEED = b"\r\n"
_SUPERSETS = {"ascii": "utf-8", "euc_kr": "cp949"}  # The rest of the file may use more characters.


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    encodings: str = ""


def detected_encoding(file: BinaryIO) -> str:
    """Of the candidates that the bytes are valid in: Unicode, else a multi-byte one, else the other."""
    candidates = (_Settings().encodings or _CANDIDATES[current_language()]).replace(",", " ").split()
    # An empty chunk scores no text. The scores are made for prose, and take "été" in UTF-8 for Korean.
    match = from_bytes(
        _start(file), steps=1, chunk_size=0, cp_isolation=candidates, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError("reading.not_a_table", ("file",))
    return _SUPERSETS.get(match.encoding, match.encoding)


def _start(file: BinaryIO) -> bytes:
    """Cut after an ASCII byte and at an even length, which is between two characters in each candidate."""
    file.seek(0)
    start = file.read(_EXAMINED)
    ends = range(_EXAMINED, 0, -2) if len(start) == _EXAMINED else ()
    return start[: next((end for end in ends if start[end - 1] < 128), None)]


def text_encoding(name: str) -> str:
    """Python's own name for an encoding, if it is one that files are saved in."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)  # Unlike a look-up, this refuses codecs such as zip.
        name = codecs.lookup(name).name
        if name in ("punycode", "idna", "undefined") or "escape" in name:
            raise LookupError(name)
    except (LookupError, ValueError):
        raise InputError("reading.unknown_encoding", ("encoding",), name=ascii(name)[1:-1]) from None
    return name


@contextmanager
def opened_text(file: BinaryIO, encoding: str) -> Iterator[BinaryIO]:
    """The text from its beginning as UTF-8, with \\n for any line end.

    polars takes UTF-8, so a file that is in it already is checked only as its lines are split.
    """
    file.seek(0)
    pieces: Iterator[bytes] = iter(lambda: file.read(_PIECE), b"")
    if encoding not in ("utf-8", "utf-8-sig"):
        pieces = map(str.encode, codecs.iterdecode(pieces, encoding))
    try:
        yield io.BufferedReader(_Stream(_with_line_feeds(pieces)))
    except UnicodeError:
        raise InputError("reading.wrong_encoding", ("encoding",), name=encoding) from None


def _with_line_feeds(pieces: Iterator[bytes]) -> Iterator[bytes | bytearray]:
    """Deleting one byte is fifteen times as quick as replacing two."""
    after_return = False
    for whole in pieces:
        piece = whole.removeprefix(b"\n") if after_return else whole
        after_return = whole.endswith(b"\r")
        if b"\r" in piece:
            changed = bytearray(piece)
            characters = np.frombuffer(changed, np.uint8)
            returns = np.flatnonzero(characters == _RETURN)
            characters[returns[characters.take(returns + 1, mode="clip") != _LINE_FEED]] = _LINE_FEED
            yield changed.replace(b"\r", b"")
        elif piece:
            yield piece


class _Stream(io.RawIOBase):
    """Pieces, none of them empty, as a file."""

    def __init__(self, pieces: Iterator[bytes | bytearray]) -> None:
        self._pieces, self._left = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._left or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(left))
        buffer[:size], self._left = left[:size], left[size:]
        return size
