"""From the bytes of a file to a table."""

import csv

from descentlab.tables.inline import table_from_columns
from descentlab.tables.table import Reading, Table


def read_table(data: bytes, overrides: Reading | None = None) -> Table:
    rows = [row for row in csv.reader(data.decode().splitlines()) if row]
    headed = any(cell[:1].isalpha() for cell in rows[0])
    names = rows.pop(0) if headed else [f"c{index + 1}" for index in range(len(rows[0]))]
    return table_from_columns(dict(zip(names, zip(*rows, strict=True), strict=True)))
