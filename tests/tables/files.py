"""Shorthands for the tests of the reader."""

import pytest

from descentlab.messages.errors import InputError
from descentlab.tables.findings import notes_of
from descentlab.tables.reading.reader import read_table
from descentlab.tables.table import Reading


def read(content, **overrides):
    """In text, ⏎ is a line end."""
    data = content if isinstance(content, bytes) else content.replace("⏎", "\n").encode()
    return read_table(data, Reading(**overrides))


def cells(table):
    return {name: column.cells(table.rows) for name, column in table.columns.items()}


def notes(table):
    """Each note's sentence, by its key without the area."""
    return {note.key.split(".")[1]: str(note) for note in notes_of(table)}


def refusal(content, **overrides):
    with pytest.raises(InputError) as caught:
        read(content, **overrides)
    str(caught.value)
    return caught.value
