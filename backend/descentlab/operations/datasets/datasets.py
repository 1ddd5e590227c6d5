"""Taking in a table, and describing one."""

from dataclasses import asdict
from typing import BinaryIO

from descentlab.messages import LANGUAGES, current_language, speaking
from descentlab.operations.context import Context
from descentlab.operations.datasets.models import ColumnSummary, DatasetSummary, Overrides, Suggested
from descentlab.tables.classes import class_count
from descentlab.tables.findings import ambiguous_date, far_values, notes_of
from descentlab.tables.suggestions import suggest
from descentlab.tables.table import Reading, Table

PREVIEW_ROWS = 20


def upload(file: BinaryIO, overrides: Overrides, context: Context) -> DatasetSummary:
    """Reads and stores a table, and closes the file. Once this returns, the dataset is safely on disk."""
    from descentlab.tables.reading.reader import read_table  # Its libraries would slow the server's start.

    with file:
        table = read_table(file, Reading(**overrides.model_dump()), context.watch)
    context.store.add(table)
    return describe(table)


def summary(dataset: str, context: Context) -> DatasetSummary:
    return describe(context.store.get(dataset, ("id",)))


def describe(table: Table) -> DatasetSummary:
    columns, far, notes = table.columns.values(), far_values(table), notes_of(table)
    target, features = suggest(table)
    sentences = {}
    for language in LANGUAGES:
        with speaking(language):
            sentences[language] = [str(note) for note in notes]
    return DatasetSummary(
        id=table.id,
        rows=table.rows,
        columns=[
            ColumnSummary(
                name=column.name,
                kind=column.kind,
                missing=column.missing,
                levels=list(column.levels) or None,
                classes=(classes := class_count(column)),
                two_valued=classes == 2,
                far_values=far.get(column.name, []),
                ambiguous_dates=bool(ambiguous_date(column)),
            )
            for column in columns
        ],
        preview=[list(row) for row in zip(*(c.cells(PREVIEW_ROWS) for c in columns), strict=True)],
        notes=sentences[current_language()],
        notes_by_language=sentences,
        suggested=Suggested(target=target, features=list(features)),
        reading=Overrides(**asdict(table.reading)),
        sheets=list(table.sheets),
    )
