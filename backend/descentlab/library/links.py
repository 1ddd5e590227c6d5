"""The address that opens a request in the playground."""

import base64
import os
import zlib
from typing import Any

import numpy as np
import orjson

from descentlab.places import data_folder
from descentlab.tables.inline import table_from_columns
from descentlab.tables.samples import SAMPLES
from descentlab.tables.store import DatasetStore
from descentlab.tables.table import Table

_MOST_CELLS = 5_000  # Some tens of kilobytes of address.


def _carried(table: Table, names: list[str]) -> dict[str, Any] | None:
    """The columns as a request's `data`, if they are few and would be read back as they are."""
    if table.id in SAMPLES or table.rows * len(names) > _MOST_CELLS:
        return None
    data = {name: table.columns[name].cells(table.rows) for name in names}
    for name, read in table_from_columns(data).columns.items():
        column = table.columns[name]
        alike = (read.kind, read.levels) == (column.kind, column.levels)
        if not (alike and np.array_equal(read.values, column.values, equal_nan=True)):
            return None
    return data


def link_to(request: dict[str, Any], table: Table | None, server: str | None, store: bool) -> str:
    problem = {name: value for name, value in request["problem"].items() if value is not None}
    if table and (data := _carried(table, [*problem["features"], problem["target"]])):
        del problem["dataset"]
        problem["data"] = data
    elif table and store and table.id not in SAMPLES:
        DatasetStore(data_folder()).add(table)
    state = orjson.dumps({"request": {**request, "problem": problem}})
    payload = base64.urlsafe_b64encode(zlib.compress(state)).decode().rstrip("=")
    address = server or os.environ.get("DESCENTLAB_PUBLIC_URL") or "http://127.0.0.1:8000"
    return f"{address.rstrip('/')}/#v1={payload}"
