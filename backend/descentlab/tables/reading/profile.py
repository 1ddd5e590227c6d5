"""What a row of data looks like in a given file, so that titles, names and footers can be told from it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median_low
from typing import NamedTuple

from descentlab.tables.cells.spellings import DATE, GAP, NUMBER, TEXT
from descentlab.tables.reading.rows import Row

TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|insgesamt|totale|totaal|somme|suma"
    r"|합 ?계|총 ?계|총합계?|소 ?계|계|合計|合计)\s*(?:\(.*\))?:?",
    re.IGNORECASE,
)
STATISTIC = re.compile(
    r"(?:totals?|mean|average|avg|median|std|stdev|st\.? ?dev|sd|standard deviation|variance|min|max"
    r"|minimum|maximum|count|all|overall|world|mittelwert|moyenne"
    r"|평균|표준편차|최대|최소|전체|전국)\b.{0,24}",
    re.IGNORECASE,
)
REMARK = re.compile(
    r"[*※©†]|.{0,40}:(?:\s|$)|(?:sources?|notes?|quelle|copyright|generated|exported|downloaded|last updated"
    r"|end of|data from|자료|출처|주석|단위)\b|주\d?\)|\(\d+ rows?\b",
    re.IGNORECASE,
)
_FOR_REMARKS = re.compile(r"(?:comment|remark|note)s?|비고|메모", re.IGNORECASE)


class Agreement(NamedTuple):
    """Counts of a row's cells in the columns of numbers and dates."""

    matches: int
    clashes: int


@dataclass(frozen=True)
class Profile:
    width: int  # The usual number of cells.
    extent: int  # The same without those that are always empty at the end of a row.
    typed: dict[int, str]  # NUMBER or DATE, for the columns that clearly hold those.
    marks_are_data: bool  # As in a first column of colours.
    _agreements: dict[str, Agreement] = field(
        default_factory=dict, init=False, compare=False
    )  # Most rows are alike.

    def spans(self, row: Row) -> bool:
        return len(row.cells) >= max(self.extent, self.width // 2) and row.extent <= self.width

    def without_remark(self, cells: list[str]) -> list[str]:
        """An instrument names a last column for comments, and writes no cell in it."""
        return cells[:-1] if len(cells) == self.width + 1 and _FOR_REMARKS.fullmatch(cells[-1]) else cells

    def agreement(self, row: Row) -> Agreement:
        sorts = row.sorts
        if sorts not in self._agreements:
            pairs = [(sorts[index], sort) for index, sort in self.typed.items() if index < len(sorts)]
            matches = sum(found == sort for found, sort in pairs)
            self._agreements[sorts] = Agreement(matches, sum(found != GAP for found, _ in pairs) - matches)
        return self._agreements[sorts]

    def is_comment(self, row: Row) -> bool:
        if not row.marked:
            return False
        first = row.cells[0]
        if 0 in self.typed or not self.spans(row) or len(row.filled) == 1 < self.extent:
            return True
        agreement = self.agreement(row)
        return agreement.clashes > agreement.matches or (not self.marks_are_data and first[1:2] == " ")

    def is_clean(self, row: Row) -> bool:
        agreement = self.agreement(row)
        return (
            self.spans(row) and agreement.matches > 0 and not agreement.clashes and not self.is_comment(row)
        )

    def is_data(self, row: Row) -> bool:
        """Also for a row with stray words, or with too few or too many cells."""
        agreement = self.agreement(row)
        return (
            agreement.matches >= agreement.clashes
            if self.spans(row)
            else agreement.matches > agreement.clashes
        )

    def is_heading(self, row: Row) -> bool:
        """Whether it has distinct words where the numbers should be."""
        agreement = self.agreement(row)
        wordy = agreement.clashes >= max(1, 0.8 * len(self.typed)) and not agreement.matches
        spans = self.spans(row) or row.extent == len(row.filled) == self.width + 1 > 3
        return wordy and spans and len(set(row.filled)) >= min(2, self.extent)


def _weight(row: Row) -> float:
    return row.values**2 / len(row.filled) + 0.01


def _heaviest(groups: Iterable[list[Row]]) -> list[Row]:
    """A row that stands alone counts for little, however many numbers it has."""
    return max(groups, key=lambda rows: sum(map(_weight, rows)) * (1 - 0.7 / len(rows)))


def _sections(rows: list[Row]) -> list[list[Row]]:
    """Split where a row of words seems to head the rows below it."""
    sections = [rows[:1]]
    for row, below in zip(rows[1:], [*rows[2:], rows[-1]], strict=False):
        if not row.values and below.values > (0 if row.after_gap else 1):
            sections.append([])
        sections[-1].append(row)
    return sections


def profile_of(rows: Sequence[Row], width: int | None = None) -> Profile:
    """With `width`, which some row must have, that number of cells is taken as known."""
    unmarked = [row for row in rows if not row.marked]
    marked = [row for row in rows if row.marked and row.values and row.cells[0][1:2].strip()]
    marks_are_data = len(marked) > len(unmarked) and sum(row.values > 0 for row in unmarked) <= 1
    rows = rows if marks_are_data or not unmarked else unmarked
    rows = [row for row in rows if len(row.cells) == width] or rows

    # The heaviest run of rows of one width is in the table, and not in a title or a list of settings.
    runs = [list(run) for _, run in groupby(rows, lambda row: len(row.cells))]
    anchor = _heaviest(_sections(_heaviest(runs)))
    width = len(anchor[0].cells)
    usual = median_low([row.values for row in anchor if row.values] or [0])
    first = next(row.line for row in anchor if row.values >= usual)
    body = [row for row in rows if row.line >= first and len(row.cells) == width]
    body = [row for row in body if len(row.filled) > 1] or body

    typed = {}
    for index, column in enumerate(zip(*(row.sorts for row in body), strict=True)):
        counts = Counter(column)
        sort = max((NUMBER, DATE), key=counts.__getitem__)
        if counts[sort] >= max(1, counts[TEXT]) and counts[TEXT] <= max(3, 0.15 * len(body)):
            typed[index] = sort
    return Profile(width, max(row.extent for row in body), typed, marks_are_data)
