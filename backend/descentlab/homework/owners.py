"""Whose a row of answers is: by its id and, where the table has them, by its e-mail address and its name."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from descentlab.homework.people import ID_HEADINGS, column_named, headed, headings, id_key, name_key
from descentlab.homework.record import Student
from descentlab.messages.errors import InputError
from descentlab.tables.reading.rows import Row
from descentlab.tables.reading.texts import cell

Lookup = Callable[[str], int | None]  # From a cell to a place in the class.
_STARTED = r"start time|시작 시간|startzeit|heure de début|hora de inicio"


class Clue(NamedTuple):
    column: int
    lookup: Lookup

    def owner(self, row: Row) -> int | None:
        return self.lookup(cell(row, self.column))


def _lookup(texts: Sequence[str], key: Callable[[str], str]) -> Lookup:
    """What two students share, such as a name, points at neither."""
    keys = list(map(key, texts))
    counts = Counter(keys)
    places = {each: place for place, each in enumerate(keys) if each and counts[each] == 1}
    return lambda text: places.get(key(text))


def _best(
    lookup: Lookup, header: Row, rows: Sequence[Row], columns: Sequence[int], named: Collection[int] = ()
) -> Clue | None:
    """The column that tells the most students apart. One that isn't `named` must fit half of the rows."""
    owners = {column: [lookup(cell(row, column)) for row in rows] for column in columns}
    told = {column: len(set(found) - {None}) for column, found in owners.items()}
    ranks = {
        column: (column in named, told[column])
        for column, found in owners.items()
        if 2 * told[column] > max(told.values()) and (column in named or 2 * found.count(None) <= len(rows))
    }
    best = [column for column in ranks if ranks[column] == max(ranks.values())]
    if any(owners[column] != owners[best[0]] for column in best):
        raise InputError("homework.no_id_column", columns=headings(header))
    return Clue(best[0], lookup) if best else None


def clues_in(
    header: Row,
    rows: Sequence[Row],
    taken: Collection[int],
    students: Sequence[Student],
    id_column: str | None,
) -> list[Clue]:
    """The id's first, and no other if `id_column` names it. `taken` are the columns of the answers."""
    by_id = _lookup([student.id for student in students], id_key)
    by_address = _lookup([student.email for student in students], id_key)
    by_name = _lookup([student.name for student in students], name_key)

    def by_email(text: str) -> int | None:
        found = by_address(text)
        return by_id(text.partition("@")[0]) if found is None and "@" in text else found

    def by_anything(text: str) -> int | None:
        return next((at for lookup in (by_id, by_email, by_name) if (at := lookup(text)) is not None), None)

    # Microsoft Forms numbers its responses in a column "ID", just before "Start time".
    counter = [column - 1 for column in headed(header, _STARTED) if column == 1]
    free = [column for column in range(len(header.cells)) if column not in (*taken, *counter)]
    named = headed(header, "|".join(f"(?:{pattern})" for pattern in ID_HEADINGS))
    if id_column:
        clues = [Clue(column_named(header, id_column), by_anything)]
    else:
        others = (_best(lookup, header, rows, free) for lookup in (by_email, by_name))
        clues = [clue for clue in (_best(by_id, header, rows, free, named), *others) if clue]
    if not any(clue.owner(row) is not None for clue in clues for row in rows):
        raise InputError("homework.no_id_column", columns=headings(header))
    return clues
