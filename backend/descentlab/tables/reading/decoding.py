"""From the bytes of a file to its text."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import filterfalse, islice
from typing import BinaryIO, TextIO

import chardet
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.messages.errors import InputError

_BLOCK = 1 << 16
_SAMPLE_LINES = 20_000
_UNTELLING = b"0123456789" + bytes(range(9))


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    encodings: str = "ascii,utf-8,utf-8-sig,utf-16,utf-16-le,cp1252,cp949"


def _sample(file: BinaryIO) -> bytes:
    """The distinct lines that aren't ASCII, less digits and noise. Late or repeated words mislead chardet."""
    file.seek(0)
    start = file.read(_BLOCK)
    if b"\0" in start:  # As in UTF-16, whose lines don't end at a byte.
        return start
    file.seek(0)
    blocks = filterfalse(bytes.isascii, iter(lambda: file.read(_BLOCK) + file.readline(), b""))
    lines = filterfalse(bytes.isascii, (line for block in blocks for line in block.splitlines(keepends=True)))
    distinct = dict.fromkeys(line.translate(None, _UNTELLING) for line in islice(lines, _SAMPLE_LINES))
    return b"".join(distinct) or start


def detected_encoding(file: BinaryIO) -> str:
    name = chardet.detect(
        _sample(file),
        max_bytes=sys.maxsize,
        include_encodings=_Settings().encodings.replace(",", " ").split(),
        no_match_encoding="cp1252",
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
