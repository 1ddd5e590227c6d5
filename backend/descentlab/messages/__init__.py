"""The catalogue of everything that a user reads, in English and Korean.

The entry `[rate]` in `verdict.toml` has the key `verdict.rate`, and its `{arguments}` are filled in by
`str.format`. Declarations, such as an optimizer's, carry their own `Text`.
"""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

LANGUAGES = ("en", "ko")
FOLDER = Path(__file__).parent

_language = ContextVar("language", default="en")


def current_language() -> str:
    return _language.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


class Text(NamedTuple):
    en: str
    ko: str

    def __str__(self) -> str:
        return getattr(self, _language.get())


@cache
def area(name: str) -> dict[str, Text]:
    entries = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    return {key: Text(**entry) for key, entry in entries.items()}


def say(key: str, /, **arguments: Any) -> str:
    """The sentence under `key`, in the current language."""
    name, entry = key.split(".", 1)
    return str(area(name)[entry]).format(**arguments)
