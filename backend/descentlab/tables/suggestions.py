"""Which column to predict, and from which others, when the user doesn't say."""

from typing import NamedTuple

import numpy as np

from descentlab.tables.table import Table


class Suggestion(NamedTuple):
    target: str | None  # None where no column could be predicted.
    features: tuple[str, ...]


def suggest(table: Table, target: str | None = None) -> Suggestion:
    """With `target`, the features that suit it."""
    usable = [
        column
        for column in table.columns.values()
        if column.kind != "text" and np.nanmin(column.values) < np.nanmax(column.values)
    ]
    if target is None:
        target = next((c.name for c in reversed(usable) if c.kind == "number" or len(c.levels) == 2), None)
    return Suggestion(target, tuple(column.name for column in usable if column.name != target))
