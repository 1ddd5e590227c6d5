"""Tables given as columns of values: a request's `data`, or a Python caller's arrays and frames."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from descentlab.errors import InputError, Location
from descentlab.tables.table import Column, Table, make_column, make_table


def table_from_columns(columns: Mapping[str, Any], loc: Location = ("problem", "data")) -> Table:
    """Each column is a list, an array or a series. None and NaN are missing. `loc` is given to errors."""
    if not columns or len({len(cells) for cells in columns.values()}) != 1:
        raise InputError("tables.unequal_columns", loc)
    return make_table([_column(str(name), cells) for name, cells in columns.items()])


def _column(name: str, cells: Any) -> Column:
    try:
        return make_column(name, "number", np.array(cells, dtype=np.float64))
    except ValueError:
        levels = sorted({str(cell) for cell in cells if cell is not None})
        codes = [None if cell is None else levels.index(str(cell)) for cell in cells]
        return make_column(name, "category", np.array(codes, dtype=np.float64), levels)
