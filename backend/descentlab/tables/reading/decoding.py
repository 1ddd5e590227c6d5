"""From the bytes of a file to its text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.messages import current_language
from descentlab.messages.errors import InputError
from descentlab.runtime.limits import MEGABYTE

# Bytes that are valid in both are Korean. EUC-KR is the everyday part of CP949, in which "°C" is no syllable.
_CANDIDATES = {"en": "utf-8,utf-16,euc_kr,cp1252", "ko": "utf-8,utf-16,cp949,cp1252"}
_EXAMINED = 8 * MEGABYTE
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
