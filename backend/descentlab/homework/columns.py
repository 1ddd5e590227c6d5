"""Which columns of a form's table hold the answer to each problem."""

import re
from collections import defaultdict
from collections.abc import Sequence

from descentlab.homework.people import column_named, heading
from descentlab.messages.errors import InputError
from descentlab.tables.reading.rows import Row

Columns = list[list[int]]  # For each problem: one column, or one for each entry of its answer.
_NUMBERED = re.compile(r"(\D{0,40}?)(\d{1,3})(?![.,]?\d)(.*)", re.DOTALL)
_RESPONSE = re.compile(r"\b(response|answer|ans)\b|응답|답안|^답")
_PROBLEM = re.compile(r"(problem|question|exercise|task|q|p|no|문제|문항|질문)?")
# What forms put beside an answer: "Right answer 1", "Points - Problem 1", "Problem 1 [Score]", "Q. 1 /1.00".
_OTHER_BEFORE = re.compile(r"\b(right|correct|points|score|feedback|grade|marks?)\b|정답|점수|피드백")
_OTHER_AFTER = re.compile(
    r"(\[(score|feedback|점수|의견)\]|/\s*\d+[.,]\d\d)$"
    r"|^\W*(your )?(working|comments?|notes?|번?\s*풀이)\W*$",
    re.IGNORECASE,
)


def _families(header: Row) -> dict[str, dict[int, list[int]]]:
    """Columns by the words before their number, and then by that number."""
    families: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for column, text in enumerate(header.cells):
        found = _NUMBERED.fullmatch(text)
        if found and not _OTHER_BEFORE.search(heading(found[1])) and not _OTHER_AFTER.search(found[3]):
            families[heading(found[1])][int(found[2])].append(column)
    return families


def _in_order(header: Row, columns: list[int], names: Sequence[str]) -> list[int]:
    """By the name that each heading ends in, or else from left to right."""
    ends = [heading(header.cells[column]).rpartition(" ")[2][-1:] for column in columns]
    return [columns[ends.index(name)] for name in names] if sorted(ends) == sorted(names) else columns


def numbered_columns(header: Row, names: Sequence[Sequence[str]]) -> Columns | None:
    """None unless the headings count through the problems in just one way. `names` are each answer's."""
    families, numbers = _families(header), set(range(1, len(names) + 1))
    responses = [family for words, family in families.items() if _RESPONSE.search(words)]
    problems = [family for words, family in families.items() if _PROBLEM.fullmatch(words)]
    mixed = {
        number: [column for family in problems + responses for column in family.get(number, [])]
        for number in {number for family in problems + responses for number in family}
    }
    for candidates in (responses, problems, [mixed], list(families.values())):
        covering = [family for family in candidates if numbers <= set(family)]
        if not covering:
            continue
        family = covering[0]
        # With one number more, the first question may be the one that asks for the id.
        if len(covering) > 1 or len(names) + 1 in family:
            return None
        if all(len(family[at]) in (1, len(own)) for at, own in enumerate(names, 1)):
            return [_in_order(header, family[at], own) for at, own in enumerate(names, 1)]
    return None


def chosen_columns(header: Row, chosen: Sequence[str]) -> Columns:
    """`D+E` stands for one answer in two columns."""

    def of(name: str) -> list[int]:
        try:
            return [column_named(header, name)]
        except InputError:
            if "+" not in name:
                raise
            return [column_named(header, part.strip()) for part in name.split("+")]

    return list(map(of, chosen))
