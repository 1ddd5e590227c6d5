"""From the bytes of a file to its text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

import chardet
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.messages import current_language
from descentlab.messages.errors import InputError
from descentlab.runtime.limits import MEGABYTE

_UNICODE = "ascii,utf-8,utf-8-sig,utf-16,utf-16-le"
# A few short words spell something in several encodings, so the reader's language narrows the choice.
# EUC-KR is the part of CP949 that holds everyday Korean, and in which "°C" is no syllable.
_CANDIDATES = {"en": f"{_UNICODE},euc_kr,cp1252", "ko": f"{_UNICODE},cp949"}
_EXAMINED = 8 * MEGABYTE  # chardet takes 2 ms for each megabyte, a third of what reading it takes.
_SUPERSETS = {"ascii": "utf-8", "euc_kr": "cp949"}  # The rest of the file may use more characters.


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    encodings: str = ""


def detected_encoding(file: BinaryIO) -> str:
    candidates = (_Settings().encodings or _CANDIDATES[current_language()]).replace(",", " ").split()
    file.seek(0)
    name = chardet.detect(
        file.read(_EXAMINED + 1),  # The extra byte tells chardet that a last character may be cut off.
        max_bytes=_EXAMINED,
        include_encodings=candidates,
        no_match_encoding=candidates[-1],
        compat_names=False,
    )["encoding"]
    if name is None:
        raise InputError("reading.not_a_table", ("file",))
    return _SUPERSETS.get(name, name)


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
