"""A table of typed columns, and what was noted while it was read."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_128

from descentlab.messages import say
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.lazy import cached_property
from descentlab.tables.side_by_side import column_map

Kind = Literal["number", "category", "date", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
Cell = float | str | None
Bytes = NDArray[np.uint8]
Identify = Callable[[Sequence["Column"]], str]

ID_LENGTH = 32
DRAFT = "~"  # Begins a `draft_id`.
MILLISECONDS_A_DAY = 86_400_000


class Note(NamedTuple):
    """A sentence of the catalogue, not yet in any language. The arguments are JSON values."""

    key: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        return say(self.key, **self.arguments)


def note(key: str, /, **arguments: Any) -> Note:
    return Note(key, arguments)


@dataclass(frozen=True)
class Reading:
    """How a file is read. As a request, None means "work it out"; as a report, "does not apply"."""

    separator: str | None = None  # One space stands for any run of blanks, and two for runs of two or more.
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None  # A line or worksheet row, counted from 1. 0 means no header.
    encoding: str | None = None
    sheet: str | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """`content` gives the bytes as they are stored: a float64 for each row and then, for text, the UTF-8."""

    name: str
    kind: Kind
    rows: int
    missing: int
    levels: tuple[str, ...]  # A category's labels, in sorted order.
    content: Callable[[], Bytes] = field(repr=False)

    @property
    def values(self) -> NDArray[np.float64]:
        """Read-only, NaN where missing. Dates are days since 1970, and categories are indices of `levels`.

        Text has no numeric meaning: its values are the lengths of the cells in bytes.
        """
        return self.content()[: 8 * self.rows].view("<f8")

    def cells(self, count: int) -> list[Cell]:
        """The first cells as a person would write them, with None where missing."""
        return self._cells(self.values[:count])

    def distinct(self) -> tuple[list[Cell], NDArray[np.intp]]:
        """The cells, each once unless they are text, and the position among them of each row's."""
        if self.kind == "text":
            return self.cells(self.rows), np.arange(self.rows)
        values = np.unique(self.values)
        return self._cells(values), np.searchsorted(values, self.values)

    def _cells(self, values: NDArray[np.float64]) -> list[Cell]:
        present = values[~np.isnan(values)]
        shown = iter(self._written(present))
        return [None if gap else next(shown) for gap in np.isnan(values)]

    def _written(self, present: NDArray[np.float64]) -> Sequence[float | str]:
        if self.kind == "number":
            return present.tolist()
        if self.kind == "category":
            return [self.levels[int(code)] for code in present]
        if self.kind == "date":
            return iso_dates(present)
        ends = np.cumsum(present, dtype=np.int64)
        pieces = np.split(self.content()[8 * self.rows :], ends)[:-1]
        return [piece.tobytes().decode() for piece in pieces]


def iso_dates(days: NDArray[np.float64]) -> list[str]:
    """Days since 1970 as ISO 8601, with the time of day only where there is one."""
    moments = np.rint(days * MILLISECONDS_A_DAY).astype(np.int64).astype("datetime64[ms]")
    return np.datetime_as_string(moments, unit="auto").tolist()


def make_column(
    name: str, kind: Kind, values: NDArray[np.float64], levels: Iterable[str] = (), text: bytes = b""
) -> Column:
    """Takes `values` over, and may change them: whatever isn't finite is missing."""
    values = np.require(values, "<f8", ["C", "W"])
    finite = np.isfinite(values)
    missing = len(values) - int(np.count_nonzero(finite))
    if missing:
        values[~finite] = np.nan  # One bit pattern for all, so that equal tables have equal ids.
    content = values.view(np.uint8)
    if text:
        content = np.concatenate([content, np.frombuffer(text, np.uint8)])
    content.flags.writeable = False
    return Column(name, kind, len(values), missing, tuple(levels), lambda: content)


@dataclass(frozen=True, eq=False)
class Table:
    id: str
    rows: int
    columns: dict[str, Column]  # By name, in the order of the file.
    # These tell of the file that it came from, so a stored table has none of them.
    notes: tuple[Note, ...] = ()
    reading: Reading = Reading()
    sheets: tuple[str, ...] = ()

    @cached_property
    def derived(self) -> dict[Any, Any]:
        """A place to keep small results that follow from the columns alone."""
        return {}


def _digest(content: Bytes) -> bytes:
    return hashlib.sha256(content.data).digest()


def _outline(columns: Sequence[Column]) -> bytes:
    return orjson.dumps([columns[0].rows, [(c.name, c.kind, c.levels) for c in columns]])


def content_id(columns: Sequence[Column]) -> str:
    """A hash of the names, kinds and cells, and of nothing else."""
    digest = hashlib.sha256(_outline(columns))
    contents = [column.content() for column in columns]
    with column_map(columns[0].rows) as each:
        for part in each(_digest, contents):
            digest.update(part)
    return digest.hexdigest()[:ID_LENGTH]


def draft_id(columns: Sequence[Column]) -> str:
    """Stands in for `content_id` at a twentieth of its cost. It can be forged, so no server may use it."""
    digest = xxh3_128(_outline(columns))
    for column in columns:
        digest.update(column.content().data)
    return DRAFT + digest.hexdigest()[len(DRAFT) :]


def make_table(
    columns: Sequence[Column],
    notes: Iterable[Note] = (),
    reading: Reading | None = None,
    sheets: Iterable[str] = (),
    identify: Identify = content_id,
) -> Table:
    by_name = {column.name: column for column in columns}
    return Table(
        identify(columns), columns[0].rows, by_name, tuple(notes), reading or Reading(), tuple(sheets)
    )


class _Blanked(NamedTuple):
    table: Table
    nbytes: int


def without_values(table: Table, missing: Mapping[str, Sequence[float]]) -> Table:
    """The table in which those numbers of those columns are missing."""
    key = f"{table.id} without {orjson.dumps(missing).decode()}"

    def prepare() -> _Blanked:
        columns = dict(table.columns)
        for name, numbers in missing.items():
            values = columns[name].values
            columns[name] = make_column(name, "number", np.where(np.isin(values, numbers), np.nan, values))
        return _Blanked(Table(key, table.rows, columns), 8 * table.rows * len(columns))

    return remembered(("table", key), prepare).table
