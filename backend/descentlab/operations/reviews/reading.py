"""From a list, a table or a print-out to points, in the order of the problem's parameters."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Matrix
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.reviews.models import Rows
from descentlab.operations.reviews.printouts import LOC, Cell, Record, is_printout, records_of, refuse_elision
from descentlab.operations.steps.typed import order_of
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch
from descentlab.tables.table import Reading, Table

_COUNTER = re.compile(r"(step|iter|iteration|it|update|epoch|index|[tkin]|스텝|반복|에포크)s?", re.IGNORECASE)
_NO_PARAMETER = re.compile(
    r".*(loss|cost|grad|norm|error|rate|∇|손실).*|[fjlg]|f\(.*|f_?(x|val\w*)|value|mse|lr|eta|time|rows_seen|run",
    re.IGNORECASE,
)
_INTERCEPT = re.compile("b|bias|intercept|절편", re.IGNORECASE)
_MOST_NAMED = 8

Shape = tuple[tuple[str, int], ...]  # Each cell's label, and how many numbers it has.


class ReadPath(NamedTuple):
    points: Matrix
    is_scientific: NDArray[np.bool_]  # NumPy and torch print such numbers with other digits than the rest.
    notes: list[str]


def listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED)


def _wrong_count(point: int, given: int, parameters: Sequence[str]) -> InputError:
    names = listed(parameters)
    return InputError("review.wrong_count", LOC, point=point, given=given, count=len(parameters), names=names)


def _chosen_cells(shape: Shape, parameters: Sequence[str]) -> list[int]:
    """Which cells of a record make up the point, in order. None do if it holds no point."""
    size, labels = len(parameters), [label for label, _ in shape]
    if all((name, 1) in shape for name in parameters):
        return [shape.index((name, 1)) for name in parameters]
    kept = [
        at
        for at, label in enumerate(labels)
        if label in parameters or not (_COUNTER.fullmatch(label) or _NO_PARAMETER.fullmatch(label))
    ]
    if sum(shape[at][1] for at in kept) != size:
        return next(([at] for at in kept if shape[at][1] == size > 1), [])
    named = [labels[at] for at in kept]
    if len(kept) == size and all(named) and (order := order_of(named, parameters, parameters)):
        return [kept[at] for at in order[0]]
    if parameters[0] == "intercept":
        kept.sort(key=lambda at: not _INTERCEPT.fullmatch(labels[at]))
    return kept


def _stride(counts: list[str]) -> float:
    """By how much these numbers count up, apart from an odd first or last one. 0 if they don't."""
    values = np.array(counts, float)
    rises = np.diff(values)
    usual = rises[1:-1] if len(rises) > 3 else rises
    is_counting = len(rises) and (values % 1 == 0).all() and (rises > 0).all() and (usual == usual[0]).all()
    return usual[0] if is_counting else 0


def _with_counter_named(records: list[Record], parameters: Sequence[str]) -> list[Record]:
    """A first column that counts, beside enough others, is the step."""
    firsts = [record[0] for record in records]
    has_spare = all(sum(len(cell.numbers) for cell in record) > len(parameters) for record in records)
    if not has_spare or any(len(cell.numbers) > 1 or cell.label in parameters for cell in firsts):
        return records
    if not _stride([cell.numbers[0] for cell in firsts]):
        return records
    return [[Cell("step", record[0].numbers), *record[1:]] for record in records]


def _counting_notes(records: list[Record], parameters: Sequence[str]) -> list[str]:
    counters = [
        [
            cell.numbers[0]
            for cell in record
            if _COUNTER.fullmatch(cell.label) and cell.label not in parameters
        ]
        for record in records
    ]
    counts = [found[0] for found in counters if found]
    if (stride := _stride(counts)) > 1 and all(len(found) == 1 for found in counters if found):
        raise InputError("review.skips_steps", LOC, stride=int(stride))
    return [say("review.begins_at_one")] if stride and counters[0] and float(counts[0]) == 1 else []


def _upright(records: list[Record], parameters: Sequence[str]) -> list[Record]:
    """A list for each parameter becomes a record for each point."""
    rows = [[number for cell in record for number in cell.numbers] for record in records]
    shape = tuple((cell.label, len(cell.numbers)) for cell in records[0])
    if len(rows) != len(parameters) or len(set(map(len, rows))) > 1 or _chosen_cells(shape, parameters):
        return records
    names = [record[0].label for record in records]
    return [
        [Cell(name, [number]) for name, number in zip(names, point, strict=True)]
        for point in zip(*rows, strict=True)
    ]


def _from_records(records: list[Record], parameters: Sequence[str]) -> ReadPath:
    if not any(records):
        raise InputError("review.too_short", LOC)
    records = _with_counter_named(_upright(records, parameters), parameters)
    shapes = [tuple((cell.label, len(cell.numbers)) for cell in record) for record in records]
    choose = cache(lambda shape: _chosen_cells(shape, parameters))
    used = [at for at, shape in enumerate(shapes) if choose(shape)]
    rows = [[number for cell in record for number in cell.numbers] for record in records]
    if not used:
        raise _wrong_count(0, len(rows[len(rows) // 2]), parameters)
    for at in sorted(set(range(used[0], used[-1])) - set(used)):
        if not all(_COUNTER.fullmatch(label) or _NO_PARAMETER.fullmatch(label) for label, _ in shapes[at]):
            raise _wrong_count(sum(before < at for before in used), len(rows[at]), parameters)
    texts = [[number for cell in choose(shapes[at]) for number in records[at][cell].numbers] for at in used]
    if len(used) > 2 and texts[-1] == texts[-2] and shapes[used[-1]] != shapes[used[-2]]:
        texts.pop()  # "Final point: …"
    notes = _counting_notes([records[at] for at in used], parameters)
    last = used[len(texts) - 1]
    labels = [shapes[last][cell][0] for cell in choose(shapes[last])]
    if len(labels) > 1 and all(labels) and labels != list(parameters):
        notes.append(say("review.read_as", labels=listed(labels), names=listed(parameters)))
    if len(used) < len(records):
        notes.append(say("review.lines_skipped", count=len(records) - len(used)))
    is_scientific = np.array([["e" in number.lower() for number in text] for text in texts])
    return ReadPath(np.array(texts, float), is_scientific, notes)


def _from_table(table: Table, parameters: Sequence[str]) -> ReadPath:
    columns = [
        column
        for column in table.columns.values()
        if column.kind == "number" and column.missing < column.rows
    ]
    has_names = table.reading.header_row != 0
    labels = [column.name if has_names else "" for column in columns]
    values = np.array([column.values for column in columns]).T.tolist()
    records = [[Cell(label, [repr(v)]) for label, v in zip(labels, row, strict=True)] for row in values]
    read = _from_records(records, parameters)
    return read._replace(is_scientific=np.zeros(read.points.shape, bool))


def _from_text(text: str, parameters: Sequence[str], watch: Watch) -> ReadPath:
    from descentlab.tables.reading.reader import read_table  # A run doesn't need its libraries.

    refuse_elision(text)
    if is_printout(text) or len(text.strip().splitlines()) < 2:
        return _from_records(records_of(text, len(parameters)), parameters)
    try:
        table = read_table(text.encode(errors="replace"), Reading(encoding="utf-8"), watch)
    except InputError as error:
        error.loc = LOC
        raise
    return _from_table(table, parameters)


def _from_list(path: Rows | list[float | None], parameters: Sequence[str]) -> ReadPath:
    rows = [row if isinstance(row, list) else [row] for row in path]
    for index, row in enumerate(rows):
        if len(row) != len(parameters):
            raise _wrong_count(index, len(row), parameters)
    points = np.array(rows, float)
    return ReadPath(points, np.zeros(points.shape, bool), [])


def read_path(path: Rows | list[float | None] | str, parameters: Sequence[str], watch: Watch) -> ReadPath:
    read = _from_text(path, parameters, watch) if isinstance(path, str) else _from_list(path, parameters)
    if len(read.points) < 2:
        raise InputError("review.too_short", LOC)
    if len(read.points) > limits().max_points:
        raise InputError("review.too_long", LOC, limit=limits().max_points)
    if not np.isfinite(read.points[0]).all():
        raise InputError("review.no_start", LOC)
    return read
