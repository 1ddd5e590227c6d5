"""Between a stored table and the `data` of a request."""

from collections.abc import Collection
from typing import Any

import numpy as np

from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.datasets.datasets import describe
from descentlab.operations.datasets.small_table_models import TableAnswer, TableRequest
from descentlab.tables.inline import table_from_columns
from descentlab.tables.table import Table

_MOST_CELLS = 5_000  # Some tens of kilobytes in a link.


def as_data(table: Table, names: Collection[str]) -> dict[str, Any] | None:
    """The columns as a request's `data`, if they are few and would be read back as they are."""
    if table.rows * len(names) > _MOST_CELLS:
        return None
    data = {name: table.columns[name].cells(table.rows) for name in names}
    read = table_from_columns(data).columns
    for name in names:
        before, after = table.columns[name], read.get(name)
        if not after or (after.kind, after.levels) != (before.kind, before.levels):
            return None
        if not np.array_equal(after.values, before.values, equal_nan=True):
            return None
    return data


def table(request: TableRequest, context: Context) -> TableAnswer:
    """The summary of a dataset or of inline data, and a small table's cells. Nothing is stored."""
    if request.data is not None and request.dataset is None:
        found = table_from_columns(request.data, ("data",))
    elif request.dataset is not None and request.data is None:
        found = context.store.get(request.dataset, ("dataset",))
    else:
        raise InputError("regression.one_source")
    return TableAnswer(**vars(describe(found)), data=as_data(found, found.columns))
