"""Which column to predict, and from which others, when the user doesn't say."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.tables.classes import MOST_CLASSES
from descentlab.tables.table import Column, Table

_MOST_LEVELS = 20
_MOST_CODES = 10
_WORST_CONDITION = 25_000  # Descent takes about 30 times as many steps, and may take a million.
_SAMPLE = 2_000
_IDENTIFIER = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|identifier|uuid|guid|zip|zip ?code|postcode|postal[ _]code|phone)"
    r"|id[ _.-].*|unnamed: ?\d+|.*(?:아이디|우편번호|학번|코드))|.*[a-z](?:Id|ID)"
)
_COUNTER = re.compile(
    r"#|n[or°]\.?|num|number|index|idx|rows?(?:[ _.]?(?:names?|no|num|number))?|obs|observation|case|record"
    r"|seq|s(?:erial|l|r)?[ ._]*no\.?|instant|.*번호|순번|연번",
    re.IGNORECASE,
)
_UNNAMED = re.compile(r"c\d+")
_TARGET = re.compile(r"y|target|label|class|outcome|response|output|survived|타깃|목표", re.IGNORECASE)
_KIND = re.compile(r"species|variety|cultivar|breed|category|type|name|품종|종류|분류", re.IGNORECASE)
_OUTCOME = re.compile(
    r"(?:sale|selling)?[ _.]?price|sales|salary|charges|tip|mpg|quality|rating|score|grade|가격|매출|점수",
    re.IGNORECASE,
)
_WHEN_OR_WHERE = re.compile(
    r"year|yr|quarter|month|week|day|(?:.*[ _.])?(?:lat|lon|lng|latitude|longitude)"
    r"|연도|년도|년|월|위도|경도",
    re.IGNORECASE,
)
_SPLIT = re.compile(r"(?:is_?)?(?:train|test|training)|split|fold", re.IGNORECASE)


class Suggestion(NamedTuple):
    target: str | None  # None where no column could be predicted.
    features: tuple[str, ...]


def suggest(table: Table, target: str | None = None, may_classify: bool = True) -> Suggestion:
    """With `target`, the features that suit it. `may_classify` admits a target of three or more classes."""
    if target is None and may_classify:
        target = _class_target(list(table.columns.values()))
    key = ("suggestion", target if target in table.columns else target is None)
    if key not in table.derived:
        table.derived[key] = _suggest(table, target)
    found: Suggestion = table.derived[key]
    return found._replace(target=target or found.target)


def _class_target(columns: list[Column]) -> str | None:
    """A category that is named as the target, or that ends a table of measurements, as iris's species."""
    named = [column for column in columns if _TARGET.fullmatch(column.name)]
    column = (named or columns)[-1]
    if column.kind != "category" or not 2 < len(column.levels) <= min(MOST_CLASSES, column.rows // 3):
        return None
    ends_measurements = (_KIND.fullmatch(column.name) or _UNNAMED.fullmatch(column.name)) and all(
        each.kind == "number" and not _OUTCOME.fullmatch(each.name) for each in columns[:-1]
    )
    is_usable = len(columns) > 1 and 2 * column.missing <= column.rows
    return column.name if is_usable and (named or ends_measurements) else None


def _suggest(table: Table, target: str | None) -> Suggestion:
    varying = [column for column in table.columns.values() if _varies(column)]
    informative = [c for c in varying if not _is_identifier(c) and not _SPLIT.fullmatch(c.name)]
    if target is None:
        measured = [column for column in informative if column.rows < 10 or not _counts_rows(column)]
        final = next((c for c in reversed(table.columns.values()) if c.kind == "text" or c in varying), None)
        pools = (measured, informative, varying, list(table.columns.values()))
        target = next(
            filter(None, (_target(pool, final) for pool in pools if len(pool) > 1 or pool is pools[-1])), None
        )
    others = [column for column in varying if column.name != target]
    candidates = [column for column in informative if column.name != target]
    # Each is a last resort for the one before: x = 1, 2, 3 looks like row numbers, but may be all there is.
    choices = (
        [c for c in candidates if c.kind != "date" and _has_few_levels(c) and not _counts_rows(c)],
        [c for c in candidates if c.kind == "date"][:1],
        [c for c in candidates if c.kind == "number"],
        [c for c in others if c.kind == "number" or _has_few_levels(c)][:1],
        candidates[:1],
    )
    features = next((choice for choice in choices if choice), [])
    features = _without_near_copies(_keeping_rows(table, target, features))
    return Suggestion(target, tuple(column.name for column in features))


def _target(columns: list[Column], final: Column | None) -> str | None:
    """One that is named as such, or else one at an end of the table, passing over those mostly missing."""
    possible = [column for column in columns if column.kind == "number" or len(column.levels) == 2]
    possible = [column for column in possible if 2 * column.missing <= column.rows] or possible
    if not possible:
        return None
    last = possible[-1]
    named = [column for column in possible if _TARGET.fullmatch(column.name)]
    if named and last.name.lower() != "z":  # Beside z, y is a coordinate.
        return named[-1].name
    at_end, is_code = last is final, _is_code(last)
    unlikely = _WHEN_OR_WHERE.fullmatch(last.name[-80:]) or (is_code and not at_end)
    outcomes = [column for column in possible if _OUTCOME.fullmatch(column.name)]
    if outcomes and (unlikely or is_code or not at_end):
        return outcomes[-1].name
    measured = (c for c in possible if c.kind == "number" and not _WHEN_OR_WHERE.fullmatch(c.name[-80:]))
    return next((c for c in measured if unlikely and _distinct(c) > _MOST_CODES), last).name


def _distinct(column: Column) -> int:
    values = column.values[:: column.rows // _SAMPLE + 1]
    return len(np.unique(values[~np.isnan(values)]))


def _is_code(column: Column) -> bool:
    """A few whole numbers that come again and again, such as 1, 2 and 3 for a region. Two are a label."""
    few = 2 < _distinct(column) <= min(_MOST_CODES, column.rows // 4)
    return few and column.kind == "number" and _is_whole(column.values[:_SAMPLE])


def _varies(column: Column) -> bool:
    if column.kind != "number" and column.kind != "date":
        return len(column.levels) > 1
    values = column.values
    return any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in (values[:_SAMPLE], values))


def _has_few_levels(column: Column) -> bool:
    return len(column.levels) <= min(_MOST_LEVELS, max(2, column.rows // 2))


def _is_whole(values: NDArray[np.float64]) -> bool:
    return not np.any(np.floor(values) < values)


def _is_identifier(column: Column) -> bool:
    if _IDENTIFIER.fullmatch(column.name[-80:]):
        return column.kind == "category" or _is_whole(column.values[:_SAMPLE])
    if column.kind != "number" or not _COUNTER.fullmatch(column.name[-80:]):
        return False
    values = column.values[:_SAMPLE]
    return _is_whole(values) and len(np.unique(values)) == len(values)


def _counts_rows(column: Column) -> bool:
    """1, 2, 3, … Without a name, any whole numbers that mostly rise by one, as in a filtered frame."""
    values = column.values[:_SAMPLE]
    if column.kind != "number" or column.missing or not _is_whole(values) or np.abs(values).max() > 1e15:
        return False
    steps = np.diff(values)
    if _UNNAMED.fullmatch(column.name) and len(values) > 5:
        shuffled = (
            len(values) == column.rows > 20 and (np.diff(np.sort(values)) == 1).all() and values.min() <= 1
        )
        return bool(shuffled or (steps.min() >= 1 and np.median(steps) == 1))
    return bool(values[0] in (0, 1) and (steps == 1).all()) and not re.fullmatch(
        r"[xt]\d*", column.name.lower()
    )


def _keeping_rows(table: Table, target: str | None, features: list[Column]) -> list[Column]:
    """A row with a gap is dropped, so the features with the most gaps go before half the rows would."""
    complete = np.ones(table.rows, np.bool_)
    if target in table.columns and table.columns[target].missing:
        complete = ~np.isnan(table.columns[target].values)
    enough, kept = np.count_nonzero(complete) / 2, set[str]()
    for column in sorted(features, key=lambda column: column.missing):
        remaining = complete & ~np.isnan(column.values) if column.missing else complete
        if remaining is complete or not kept or np.count_nonzero(remaining) >= enough:
            complete = remaining
            kept.add(column.name)
    return [column for column in features if column.name in kept]


def _without_near_copies(features: list[Column]) -> list[Column]:
    """A feature that the others nearly determine makes a valley too narrow for plain descent to finish.

    One that they determine exactly makes a level direction, which does no harm.
    """
    numbers = [column for column in features if column.kind == "number"]
    if len(numbers) < 2:
        return features
    sample = np.column_stack([column.values[:: column.rows // _SAMPLE + 1] for column in numbers])
    sample = sample[~np.isnan(sample).any(axis=1)]
    if len(sample) <= 2 * len(numbers):
        return features
    with np.errstate(all="ignore"):
        correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(sample, rowvar=False)))
    kept = np.arange(len(numbers))
    while True:
        curvatures, directions = np.linalg.eigh(correlations[np.ix_(kept, kept)])
        narrow = (curvatures > 1e-13 * curvatures[-1]) & (curvatures < curvatures[-1] / _WORST_CONDITION)
        if not narrow.any():
            break
        # Of equally involved features, the last goes.
        involved = np.abs(directions[::-1, narrow]).round(2).argmax(axis=0)
        kept = np.delete(kept, len(kept) - 1 - involved)
    copies = set(numbers) - {numbers[index] for index in kept}
    return [column for column in features if column not in copies]
