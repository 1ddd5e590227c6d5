"""Tables given as columns of values: a request's `data`, or a Python caller's arrays and frames."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.messages.errors import InputError, Location
from descentlab.runtime.watch import Watch
from descentlab.tables.notes import excerpt
from descentlab.tables.size import check_size
from descentlab.tables.table import (
    MILLISECONDS_A_DAY,
    Column,
    Identify,
    Note,
    Table,
    content_id,
    make_column,
    make_table,
)

_STRIP_CELLS, _SHORTEST_STRIP = 64_000, 2_000


def table_from_columns(
    columns: Mapping[str, Any],
    loc: Location = ("problem", "data"),
    identify: Identify = content_id,
    watch: Watch | None = None,
) -> Table:
    """Each column is a list, an array or a series. None and NaN are missing. `loc` is given to errors."""
    names = [str(name) for name in columns]
    try:
        check_size(columns=len(names))
        arrays = []
        for name, cells in zip(names, columns.values(), strict=True):
            arrays.append(_array(name, cells))
            if watch:
                watch.proceed()
        _check_shapes(names, arrays)
        typed, notes = _typed(names, arrays)
        return make_table(typed, notes, identify=identify)
    except UnicodeEncodeError:
        raise InputError("tables.not_unicode", loc) from None
    except InputError as error:
        error.loc = loc
        raise


def _array(name: str, cells: Any) -> NDArray[Any]:
    name.encode()
    # NumPy would pad every string of a list to the longest, and turn the numbers among them into strings.
    listed = isinstance(cells, list | tuple)
    array = np.fromiter(cells, object, len(cells)) if listed else np.asarray(cells)
    if array.ndim != 1 or array.dtype.kind in "cV":
        raise InputError("tables.not_a_column", column=excerpt(name))
    if isinstance(cells, np.ma.MaskedArray):
        array = array.astype(np.float64 if array.dtype.kind in "iuf" else object)
        array[np.ma.getmaskarray(cells)] = None
    if array.dtype == object:
        types = set(map(type, array)) - {type(None)}
        if any(issubclass(kind, list | tuple | dict | complex | np.ndarray) for kind in types):
            raise InputError("tables.not_a_column", column=excerpt(name))
        if all(issubclass(kind, Real | Decimal) for kind in types) and bool not in types:
            try:
                return array.astype(np.float64)
            except OverflowError:
                raise InputError("tables.not_a_column", column=excerpt(name)) from None
    return array


def _check_shapes(names: list[str], arrays: list[NDArray[Any]]) -> None:
    if not arrays or not len(arrays[0]):
        raise InputError("tables.no_data")
    if len(set(names)) < len(names):
        raise InputError("tables.repeated_names")
    for name, array in zip(names, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise InputError(
                "tables.unequal_columns",
                first=excerpt(names[0]),
                expected=len(arrays[0]),
                column=excerpt(name),
                found=len(array),
            )
    check_size(rows=len(arrays[0]))


def _copies(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[np.float64]]:
    """A strip of rows at a time, so that the columns of one matrix are fetched from memory only once."""
    copies = {name: np.empty(len(array)) for name, array in arrays.items()}
    step = max(_SHORTEST_STRIP, _STRIP_CELLS // max(1, len(arrays)))
    for first in range(0, max(map(len, arrays.values()), default=0), step):
        for name, array in arrays.items():
            copies[name][first : first + step] = array[first : first + step]
    return copies


def _typed(names: list[str], arrays: list[NDArray[Any]]) -> tuple[list[Column], list[Note]]:
    columns: dict[str, Column] = {}
    texts: dict[str, list[str | None]] = {}
    named = dict(zip(names, arrays, strict=True))
    numbers = _copies({name: array for name, array in named.items() if array.dtype.kind in "iuf"})
    for name, array in named.items():
        if name in numbers:
            columns[name] = make_column(name, "number", numbers[name])
        elif array.dtype.kind == "M":
            since = array.astype("datetime64[ms]") - np.datetime64(0, "ms")
            columns[name] = make_column(name, "date", since / np.timedelta64(MILLISECONDS_A_DAY, "ms"))
        elif array.dtype.kind == "m":
            columns[name] = make_column(name, "number", array / np.timedelta64(1, "s"))
        else:
            texts[name] = [None if cell is None else str(cell) for cell in array.tolist()]
    notes: list[Note] = []
    if texts:  # Numbers alone never pay for importing polars.
        from descentlab.tables.cells.kinds import columns_from_texts

        typed, notes = columns_from_texts(texts)
        columns |= {column.name: column for column in typed}
    return [columns[name] for name in names], notes
