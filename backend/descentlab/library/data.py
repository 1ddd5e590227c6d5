"""From a path, arrays or a frame to a table in memory."""

import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from descentlab.library.display import Shown, Summary
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.datasets.datasets import describe
from descentlab.operations.datasets.models import DatasetSummary, Overrides
from descentlab.runtime.folders import data_folder
from descentlab.runtime.lazy import cached_property
from descentlab.runtime.limits import limits
from descentlab.schema.validation import validated_form
from descentlab.tables.inline import table_from_columns
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.table import DRAFT, Identify, Reading, Table, content_id, draft_id

_DATA = ("problem", "data")

# A result's `request` names its table by id, and can be run again for as long as the result is kept.
# Equal tables share that id, and any of them may be dropped first, so each has its own entry.
_in_use: WeakValueDictionary[int, Table] = WeakValueDictionary()
_in_use_lock = threading.Lock()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Shown):
    """A table that has been read. Give it as `data` to any number of runs."""

    table: Table
    # Where X and y were given apart.
    target: str | None = None
    features: tuple[str, ...] | None = None

    @cached_property
    def summary(self) -> DatasetSummary:
        """As `POST /datasets` answers: columns, preview, notes and suggestions."""
        return describe(self.table)

    def __getitem__(self, name: str) -> np.ndarray:
        """A column's numbers, read-only, with NaN where missing."""
        return self.table.columns[name].values

    def _shown(self) -> Summary:
        header = [say("library.column"), say("library.kind"), say("library.missing")]
        rows = [[column.name, column.kind, f"{column.missing:,}"] for column in self.summary.columns]
        title = say("library.table", rows=self.table.rows, columns=len(rows))
        return Summary(title, [header, *rows], self.summary.notes, headed=True)


def load(data: Any, **reading: Any) -> Dataset:
    """Reads a path, an open binary file, `(X, y)`, an array, a dict of columns or a data frame.

    A file takes the overrides of an upload: `separator`, `decimal`, `header_row`, `encoding`, `sheet` and
    `date_order`. Nothing is written to disk, and later changes to the caller's arrays don't reach the table.
    """
    if _is_file(data):
        dataset = Dataset(_read(data, reading))
    elif reading:
        raise InputError("library.reading_needs_file", _DATA, name=next(iter(reading)))
    elif isinstance(data, Dataset):
        dataset = data
    else:
        dataset = _from_values(data, content_id)
    with _in_use_lock:
        _in_use.pop(id(dataset.table), None)  # The latest comes last, so that a run gets its own notes.
        _in_use[id(dataset.table)] = dataset.table
    return dataset


def draft(data: Any) -> Any:
    """Arrays or a frame, read for one run. Their real id would take a good part of that run's time."""
    given = data is None or _is_file(data) or isinstance(data, Dataset)
    return data if given else _from_values(data, draft_id)


def identified(table: Table) -> Table:
    """With its real id, if it came from `draft`."""
    if not table.id.startswith(DRAFT):
        return table
    return load(Dataset(replace(table, id=content_id(list(table.columns.values()))))).table


def _from_values(data: Any, identify: Identify) -> Dataset:
    if isinstance(data, tuple) and len(data) == 2:
        return _features_and_target(data[0], data[1], identify)
    return Dataset(table_from_columns(_columns_of(data, "c"), identify=identify))


def new_rows(rows: Any, features: list[str]) -> Table:
    """The table to predict from. One list of values is a row, unless there is only one feature."""
    if _is_file(rows) or isinstance(rows, Dataset):
        return load(rows).table
    if _has_names(rows):
        given = _columns_of(rows, "")
        used = {name: given[name] for name in features if name in given} or given
        return table_from_columns({name: [v] if np.isscalar(v) else v for name, v in used.items()}, ("rows",))
    columns = list(_columns_of([rows] if np.isscalar(rows) else rows, "").values())
    if len(columns) == 1 < len(features):
        columns = [[cell] for cell in columns[0]]
    if len(columns) != len(features):
        counts = {"count": len(features), "given": len(columns)}
        raise InputError("library.predict_columns", ("rows",), names=", ".join(features), **counts)
    return table_from_columns(dict(zip(features, columns, strict=True)), ("rows",))


def _is_file(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | bytes) or hasattr(data, "readinto")


def store_with(dataset: object) -> DatasetStore:
    """Where a problem's `dataset` is found: in memory, or else among this computer's uploads."""
    if not isinstance(dataset, str):
        return DatasetStore()
    with _in_use_lock:
        references = _in_use.valuerefs()
    tables = (reference() for reference in reversed(references))
    if (table := next((table for table in tables if table and table.id == dataset), None)) is None:
        return DatasetStore(data_folder())
    store = DatasetStore()
    store.hold(table)
    return store


def file_bytes(source: Any) -> bytes:
    """Of a path or an open binary file."""
    limit = limits().max_upload_bytes
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).expanduser().open("rb") as file:
                return file_bytes(file)
        content = source.read(limit + 1)
    except OSError as error:
        raise InputError("library.unreadable", ("file",), path=source, reason=error.strerror) from error
    if len(content) > limit:
        raise InputError("library.file_too_large", ("file",), megabytes=limit / 2**20)
    return content


def reading_of(overrides: dict[str, Any]) -> Reading:
    return Reading(**validated_form(Overrides, overrides).model_dump())


def _read(source: Any, reading: dict[str, Any]) -> Table:
    from descentlab.tables.reading.reader import read_table  # Arrays don't need its libraries.

    if isinstance(reading.get("sheet"), int):
        reading["sheet"] = str(reading["sheet"])
    overrides = reading_of(reading)
    return read_table(source if isinstance(source, bytes) else file_bytes(source), overrides)


def _named(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, cells in pairs:
        if str(name) in columns:
            raise InputError("library.repeated_column", _DATA, name=name)
        columns[str(name)] = cells
    return columns


def _has_names(data: Any) -> bool:
    structured = getattr(getattr(data, "dtype", None), "names", None)
    return isinstance(data, Mapping) or hasattr(data, "columns") or bool(structured)


def _columns_of(data: Any, prefix: str) -> dict[str, Any]:
    """Columns that have no names are numbered after `prefix`."""
    if hasattr(data, "get_columns"):
        return _named((series.name, series) for series in data.get_columns())
    if isinstance(data, Mapping) or (hasattr(data, "columns") and hasattr(data, "items")):
        return _named(data.items())
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    if getattr(data, "name", None):
        return {str(data.name): data}
    array = np.asarray(data, object) if isinstance(data, list | tuple | range) else np.asanyarray(data)
    if array.ndim == 1 and not any(isinstance(cell, list | tuple | dict) for cell in array[:1]):
        return {prefix: array}
    if array.ndim != 2:
        raise InputError("library.not_a_table", _DATA, type=type(data).__name__)
    if isinstance(array, np.matrix):
        array = np.asarray(array)
    return {f"{prefix}{index}": cells for index, cells in enumerate(array.T, 1)}


def _features_and_target(features: Any, target: Any, identify: Identify) -> Dataset:
    columns, targets = _columns_of(features, "x"), _columns_of(target, "y")
    if len(targets) != 1:
        raise InputError("library.one_target", _DATA, count=len(targets))
    [(name, values)] = targets.items()
    if not _has_names(target) and not getattr(target, "name", None):
        name = "target" if "y" in columns else "y"
    table = table_from_columns(_named([*columns.items(), (name, values)]), identify=identify)
    return Dataset(table, name, tuple(columns))
