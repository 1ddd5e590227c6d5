"""The answers in a saved page. Each is compressed by itself, so the page unpacks only what it shows."""

import base64
import zlib
from collections import Counter
from typing import Any

from descentlab.schema.modelling import to_json


def packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


class Parts:
    """Equal answers, such as the landscape under each rate of a slider, are kept once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._added: list[tuple[int, str, int]] = []  # The size before each part, its kind and its length.
        self.size = 0

    def add(self, answer: Any, kind: str = "") -> int:
        """Its place among `texts`. `kind` is the detail that its length depends on."""
        text = packed(to_json(answer))
        if text not in self._numbers:
            self._numbers[text] = len(self._numbers)
            self._added.append((self.size, kind, len(text)))
            self.size += len(text)
        return self._numbers[text]

    def shrink_to(self, size: int) -> None:
        """Forgets what was added since `size` was that."""
        while self.size > size:
            self._numbers.popitem()
            self.size = self._added.pop()[0]

    def spent_since(self, size: int) -> Counter[str]:
        spent = Counter[str]()
        for before, kind, length in self._added:
            spent[kind] += length * (before >= size)
        return spent

    @property
    def texts(self) -> list[str]:
        return list(self._numbers)
