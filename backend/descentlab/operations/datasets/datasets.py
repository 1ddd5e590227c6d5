"""Taking in a table, and describing one."""

from dataclasses import asdict
from typing import BinaryIO

from descentlab.operations.context import Context
from descentlab.operations.datasets.models import ColumnSummary, DatasetSummary, Overrides, Suggested
from descentlab.tables.suggestions import suggest
from descentlab.tables.table import Reading, Table

PREVIEW_ROWS = 20


def upload(file: BinaryIO, overrides: Overrides, context: Context) -> DatasetSummary:
    """Reads and stores a table, and closes the file. Once this returns, the dataset is safely on disk."""
    from descentlab.tables.reading.reader import read_table  # Its libraries would slow the server's start.

    with file:  # Its memory then serves for writing the table.
        table = read_table(file, Reading(**overrides.model_dump()), context.watch)
    context.store.add(table)
    return describe(table)


def summary(dataset: str, context: Context) -> DatasetSummary:
    return describe(context.store.get(dataset, ("id",)))


def describe(table: Table) -> DatasetSummary:
    columns = table.columns.values()
    target, features = suggest(table)
    return DatasetSummary(
        id=table.id,
        rows=table.rows,
        columns=[
            ColumnSummary(name=c.name, kind=c.kind, missing=c.missing, levels=list(c.levels) or None)
            for c in columns
        ],
        preview=[list(row) for row in zip(*(c.cells(PREVIEW_ROWS) for c in columns), strict=True)],
        notes=[str(note) for note in table.notes],
        suggested=Suggested(target=target, features=list(features)),
        reading=Overrides(**asdict(table.reading)),
        sheets=list(table.sheets),
    )
