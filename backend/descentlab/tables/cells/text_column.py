"""A column while it is still text, and what the rules know about the table around it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descentlab.runtime.lazy import cached_property
from descentlab.tables.cells.spellings import LONGEST, LOOKALIKES, MISSING
from descentlab.tables.notes import Notes, excerpt
from descentlab.tables.table import DateOrder

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Raw = Floats | pl.Series  # Numbers that are converted already, or text.

_SAMPLE = 200
_BATCH = 1 << 15
_ZERO, _NINE = b"09"


@dataclass
class Conventions:
    """`marks` and `orders` gather the decimal marks and date orders that some cell has proved."""

    separator: str = ","
    decimal: str | None = None  # The override.
    date_order: DateOrder | None = None  # The override.
    marks: set[str] = field(default_factory=set)
    orders: set[DateOrder] = field(default_factory=set)
    notes: Notes = field(default_factory=Notes)
    line_of: Callable[[int], int] = lambda row: row + 1
    from_file: bool = False  # People type a file, whereas a program means each label as it is.
    writes_na: bool = False  # Whether the file has NA for a missing number.
    settled: bool = False  # Whether every column has given its evidence.


class UndecidedError(Exception):
    """The column can be read in two ways, and a later column may yet tell which."""


def categorical() -> pl.DataType:
    """With labels of its own, which are freed with the column."""
    return pl.Categorical(pl.Categories.random())


def text_type(first: Sequence[str | None]) -> pl.DataType:
    """For a column that starts so. If a few cells come back after many rows, a long one has little else."""
    returning = set(first[: len(first) // 2]) & set(first[len(first) // 2 :])
    repetitive = 2 * len(set(first)) <= len(first) or 40 * len(returning) > len(first)
    return categorical() if repetitive else pl.String()


def _distinct(series: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """The labels of a categorical series as they first come, and the position among them of each row's."""
    codes, labels = series.to_physical().to_numpy(), series.unique(maintain_order=True)
    position = np.zeros(int(codes.max(initial=0)) + 1, np.uint32)
    position[labels.to_physical().to_numpy()] = np.arange(len(labels))
    return labels, position[codes]


def joined(texts: pl.Series, between: str = "") -> Iterator[bytes]:
    """The UTF-8 of a batch of texts at a time, which stays in the cache and holds the GIL only briefly."""
    for start in range(0, len(texts), _BATCH):
        yield texts.slice(start, _BATCH).str.join(between).cast(pl.Binary).item()


def shapes_of(texts: pl.Series) -> tuple[list[str], NDArray[np.uint32]]:
    """The distinct shapes, and the position among them of each text's.

    A shape has 9 for every digit but a 0 that leads others. It is made on the bytes, ten times as quickly.
    """
    batches = [texts.clear()]
    for batch in joined(texts.str.slice(0, LONGEST + 1).str.replace_all("\0", "?", literal=True), "\0"):
        characters = np.frombuffer(batch, np.uint8)
        digits = (characters >= _ZERO) & (characters <= _NINE)
        digits &= (characters != _ZERO) | np.append(False, digits[:-1])
        shaped = np.maximum(characters, digits * np.uint8(_NINE)).tobytes()
        batches.append(pl.Series([shaped]).cast(pl.String).str.split("\0").explode())
    shapes, positions = _distinct(pl.concat(batches).cast(categorical()))
    return shapes.to_list(), positions


class TextColumn:
    """`texts` are trimmed, and row r holds `texts[index[r]]`, so the rules see a repeated label once."""

    def __init__(self, name: str, series: pl.Series) -> None:
        self.name = name
        series = series.fill_null("")
        if series.dtype == pl.String:
            self.index = np.arange(len(series), dtype=np.uint32)
        else:
            series, self.index = _distinct(series)
        self.texts = series.cast(pl.String).str.strip_chars().rechunk()

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.bincount(self.index, minlength=len(self.texts))

    @cached_property
    def present(self) -> Mask:
        """Which texts are no spelling of a missing number."""
        return ~self.texts.is_in(list(MISSING)).to_numpy()

    @cached_property
    def ascii(self) -> pl.Series:
        """The texts with ordinary digits, signs and spaces for their lookalikes."""
        if self.texts.str.len_bytes().equals(self.texts.str.len_chars()):
            return self.texts
        return self.texts.str.replace_many(LOOKALIKES)

    def rows(self, chosen: Mask) -> int:
        return int(self.counts[chosen].sum())

    @cached_property
    def sample(self) -> list[str]:
        """Present cells from all through the column."""
        rows = self.index if self.present.all() else self.index[self.present[self.index]]
        return self.texts.gather(rows[:: len(rows) // _SAMPLE + 1]).to_list()

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the sample that passes."""
        return sum(bool(test(text)) for text in self.sample) / max(len(self.sample), 1)

    def example(self, chosen: Mask, conventions: Conventions) -> dict[str, str | int]:
        """Arguments for a sentence about the first row whose text is among the chosen."""
        row = int(np.argmax(chosen[self.index]))
        text = excerpt(self.texts[int(self.index[row])])
        return {"column": excerpt(self.name), "line": conventions.line_of(row), "text": text}
