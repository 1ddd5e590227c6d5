"""Tables given as columns of values: a request's `data`, or a Python caller's arrays and frames."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.errors import InputError, Location
from descentlab.tables.notes import excerpt
from descentlab.tables.size import check_size
from descentlab.tables.table import MILLISECONDS_A_DAY, Column, Note, Table, make_column, make_table


def table_from_columns(columns: Mapping[str, Any], loc: Location = ("problem", "data")) -> Table:
    """Each column is a list, an array or a series. None and NaN are missing. `loc` is given to errors."""
    names = [str(name) for name in columns]
    try:
        check_size(columns=len(names))
        arrays = [_array(name, cells) for name, cells in zip(names, columns.values(), strict=True)]
        _check_shapes(names, arrays)
        named = dict(zip(names, arrays, strict=True))
        read, notes = _from_texts(named)
        return make_table((read.get(name) or _from_numbers(name, named[name]) for name in names), notes)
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


def _from_texts(arrays: dict[str, NDArray[Any]]) -> tuple[dict[str, Column], list[Note]]:
    """The columns that NumPy doesn't hold as numbers or times."""
    texts = {
        name: [None if cell is None else str(cell) for cell in array.tolist()]
        for name, array in arrays.items()
        if array.dtype.kind not in "iufMm"
    }
    if not texts:  # Numbers alone never pay for importing polars.
        return {}, []
    from descentlab.tables.kinds import columns_from_texts

    typed, notes = columns_from_texts(texts)
    return {column.name: column for column in typed}, notes


def _from_numbers(name: str, array: NDArray[Any]) -> Column:
    if array.dtype.kind == "M":
        since = array.astype("datetime64[ms]") - np.datetime64(0, "ms")
        return make_column(name, "date", since / np.timedelta64(MILLISECONDS_A_DAY, "ms"))
    if array.dtype.kind == "m":
        return make_column(name, "number", array / np.timedelta64(1, "s"))
    return make_column(name, "number", array.astype(np.float64))
