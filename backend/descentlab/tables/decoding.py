"""From the bytes of a file to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import BinaryIO, TextIO

import chardet
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.errors import InputError

_CHUNK = 1 << 16
_MOST_CHUNKS = 16  # Of those that aren't ASCII.
_BREAKS = bytes(range(32)) + b',;"'  # None of these can be the second byte of a character.
_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_TWO_IN_A_ROW = re.compile(b"[\x80-\xff]{2}")
_FIGURES = b"0123456789.-|"


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    encodings: str = "ascii,utf-8,utf-8-sig,utf-16,utf-16-le,cp1252,cp949"


def _telling_bytes(file: BinaryIO) -> bytes:
    """The words that aren't ASCII, once each.

    chardet judges by the first bytes that it is given, and doubts Korean in which a few words keep coming.
    """
    file.seek(0)
    start = file.read(_CHUNK)
    if b"\0" in start or b"\x1b" in start:  # UTF-16, ISO 2022 and what is no text have no such words.
        return start
    words: dict[bytes, bytes] = {}
    rest, left = b"", _MOST_CHUNKS
    for chunk in chain([start], iter(partial(file.read, _CHUNK), b""), [b" "]):
        if rest.isascii() and chunk.isascii():
            continue
        whole, _, rest = (rest + chunk).translate(_TO_SPACES).rpartition(b" ")
        words |= {word.translate(None, _FIGURES): word for word in whole.split() if not word.isascii()}
        if not (left := left - 1):
            break
    # "°C" and "µm" also spell rare Korean syllables, so for such words that doubt is welcome.
    return b"".join((word + b" ") * (1 if _TWO_IN_A_ROW.search(word) else 16) for word in words.values())


def detected_encoding(file: BinaryIO) -> str:
    name = chardet.detect(
        _telling_bytes(file),
        include_encodings=_Settings().encodings.replace(",", " ").split(),
        no_match_encoding="cp1252",
        empty_input_encoding="ascii",
    )["encoding"]
    if name is None:
        raise InputError("reading.not_a_table", ("file",))
    return name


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
