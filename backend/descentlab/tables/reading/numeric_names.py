"""Telling a header of numbers from a first row of data, or from a line that counts the rows."""

import re
from collections.abc import Sequence
from itertools import pairwise

from descentlab.tables.cells.spellings import NUMBER
from descentlab.tables.reading.profile import Profile
from descentlab.tables.reading.rows import Row

_HEADS_LABELS = re.compile(
    r"(?:country|region|state|city)(?:[ _]name)?|name|item|category"
    r"|(?:지역|구분|국가|항목|시도|시점|행정구역)별?(?:\(.{0,9}\))?",
    re.IGNORECASE,
)


def numbers_are_names(row: Row, below: Sequence[Row], profile: Profile) -> bool:
    """Years, wavelengths, or the 0, 1, 2 that pandas writes for columns without names."""
    below = [other for other in below if profile.spans(other) and other.values][:20]
    series = _steady(row)
    if (
        _HEADS_LABELS.fullmatch(row.cells[0])
        and not profile.agreement(row).clashes
        and len(row.filled) >= max(2, profile.extent)
    ):
        return row.values > 0 and all(other.cells[0] != row.cells[0] for other in below)
    if row.cells == ["0", "1"] and _are_scattered(below):
        return True
    if not below or len(series) < 2 or len(series) < row.sorts.count(NUMBER):
        return False
    whole = all(value % 1 < 0.125 for value in series)  # 2020.12 is a month in Korean statistics.
    steps = {round(after - before, 6) for before, after in pairwise(series)}
    years = whole and all(1800 <= value <= 2100 for value in series)
    alike = [other for other in map(_steady, below) if len(other) == len(series)]
    if years and not any(1700 <= other[0] <= 2200 for other in alike):
        labelled = len(series) < len(row.cells)
        return labelled or (len(steps) == 1 and (len(series) > 2 or abs(min(steps)) == 1))
    corner = not row.cells[0] and all(other.cells[0] for other in below)
    if profile.agreement(row).clashes or corner:
        return (len(series) >= 3 and not alike) or (corner and series[0] == 0 and steps == {1})
    if len(steps) > 1 or len(alike) > len(below) // 2:
        return False
    fractions = sum("." in cell for other in below for cell in other.cells) > len(below) * len(series) / 2
    counting = series[0] == 0 and steps == {1} and not any("." in cell for cell in row.cells)
    enough = 4 if counting else 5
    return (len(series) >= enough and len(below) >= 3) or (counting and fractions and len(series) >= 3)


def states_size(row: Row, rows: int, columns: int) -> bool:
    """As in scikit-learn's "150,4,setosa,…": the rows below, then the columns with or without the target."""
    return rows > 2 and row.cells[:2] in ([str(rows), str(columns)], [str(rows), str(columns - 1)])


def _are_scattered(rows: Sequence[Row]) -> bool:
    """Fractions in no order. A curve that starts at (0, 1) has a first column that rises."""
    if len(rows) < 4 or not all(re.fullmatch(r"-?[0-9]+\.[0-9]+", c) for row in rows for c in row.cells):
        return False
    firsts = [float(row.cells[0]) for row in rows]
    return sorted(firsts) not in (firsts, firsts[::-1])


def _steady(row: Row) -> list[float]:
    """The row's bare numbers if they only rise or only fall, and otherwise none."""
    values = [float(cell) for cell in row.cells if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", cell)]
    directions = {(after > before) - (after < before) for before, after in pairwise(values)}
    return values if directions in ({1}, {-1}) else []
