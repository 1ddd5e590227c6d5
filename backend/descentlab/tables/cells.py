"""A column while it is still text, and what the rules know about the table around it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descentlab.lazy import cached_property
from descentlab.tables.notes import Notes, excerpt
from descentlab.tables.spellings import LOOKALIKES, MISSING
from descentlab.tables.table import DateOrder

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_SAMPLE = 200


@dataclass
class Setting:
    """`marks` and `orders` gather the decimal marks and date orders that some cell has proved."""

    separator: str = ","
    decimal: str | None = None  # The override.
    date_order: DateOrder | None = None  # The override.
    marks: set[str] = field(default_factory=set)
    orders: set[DateOrder] = field(default_factory=set)
    notes: Notes = field(default_factory=Notes)
    line_of: Callable[[int], int] = lambda row: row + 1
    settled: bool = False  # Whether every column has given its evidence.


class UndecidedError(Exception):
    """The column can be read in two ways, and a later column may yet tell which."""


class Cells:
    """`texts` are trimmed, and row r holds `texts[index[r]]`, so the rules see a repeated label once."""

    def __init__(self, name: str, series: pl.Series) -> None:
        self.name = name
        series = series.fill_null("")
        if series.dtype == pl.String:
            self.index = np.arange(len(series), dtype=np.uint32)
        else:
            codes, series = series.to_physical().to_numpy(), series.unique(maintain_order=True)
            position = np.zeros(int(codes.max()) + 1, np.uint32)
            position[series.to_physical().to_numpy()] = np.arange(len(series))
            self.index = position[codes]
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

    def example(self, chosen: Mask, setting: Setting) -> dict[str, str | int]:
        """Arguments for a sentence about the first row whose text is among the chosen."""
        row = int(np.argmax(chosen[self.index]))
        text = excerpt(self.texts[int(self.index[row])])
        return {"column": excerpt(self.name), "line": setting.line_of(row), "text": text}
