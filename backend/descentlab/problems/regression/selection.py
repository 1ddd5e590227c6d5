"""Which rows of a table a regression uses, and how its columns become numbers."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Indices, Vector
from descentlab.formula.formula import Formula
from descentlab.messages.errors import InputError
from descentlab.problems.regression.scaling import Spread, indicator_spread, spread_of
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch
from descentlab.tables.classes import MOST_CLASSES, class_count, is_label
from descentlab.tables.table import Column, Note, Table, note

_HOLDOUT_STREAM = 0x401D  # Keeps the split apart from whatever else the seed decides.


class SelectionKey(NamedTuple):
    """Everything that a selection depends on."""

    table: str
    target: str
    features: tuple[str, ...]
    classifies: bool
    holdout: float
    seed: int
    transform: Formula | None = None  # Of the target, for a model such as log(y) = ….


class Part(NamedTuple):
    """Some of a table's rows."""

    name: Hashable
    size: int
    positions: Indices | None = None  # In the table, ascending. None for all its rows.

    @property
    def nbytes(self) -> int:
        return 0 if self.positions is None else self.positions.nbytes

    def of(self, values: Vector, first: int = 0, end: int | None = None) -> Vector:
        return values[first:end] if self.positions is None else values.take(self.positions[first:end])

    def in_table(self, indices: Any) -> Any:
        return indices if self.positions is None else self.positions[indices]

    def within(self, name: Hashable, chosen: Indices) -> "Part":
        return Part((self.name, name), len(chosen), self.in_table(chosen))

    def drawn(self, most: int) -> Indices:
        """At most `most` indices into this part, ascending, and the same every time."""
        if self.size <= most:
            return np.arange(self.size, dtype=np.uint32)
        return np.sort(np.random.default_rng(0).choice(self.size, most, replace=False)).astype(np.uint32)


class ColumnSource(NamedTuple):
    """One number from each row: a column's value, whether that value is `code`, or its place in `classes`."""

    column: str
    level: str | float | None  # What `code` stands for.
    code: float | None
    spread: Spread  # Over the training rows.
    transform: Formula | None = None
    classes: tuple[float, ...] = ()  # Ascending. Only a target of three or more has them.

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}={self.level}"

    def read(self, values: Vector) -> Vector:
        return _places(values, self.classes) if self.classes else _read(values, self.code, self.transform)


@dataclass(frozen=True, eq=False)
class Selection:
    choice: SelectionKey
    training: Part
    holdout: Part | None
    dropped: int
    features: dict[str, tuple[ColumnSource, ...]]  # A category has one source for each level in use.
    target: ColumnSource
    classes: tuple[str | float, ...] | None  # What the target's 0, 1, … stand for.
    holdout_target: Spread | None
    notes: tuple[Note, ...]

    @property
    def outputs(self) -> int:
        """The numbers that a model gives for a row: one, or for softmax a score for each class."""
        return len(self.target.classes) or 1

    @property
    def size(self) -> int:
        return self.training.size + (self.holdout.size if self.holdout else 0)

    @property
    def nbytes(self) -> int:
        sources = sum(map(len, self.features.values()))
        return self.training.nbytes + (self.holdout.nbytes if self.holdout else 0) + 500 * sources


def select(table: Table, choice: SelectionKey, watch: Watch) -> Selection:
    return remembered(("selection", choice), lambda: _select(table, choice, watch))


def _read(values: Vector, code: float | None, transform: Formula | None) -> Vector:
    numbers = values if code is None else (values == code).astype(float)
    return transform.values(numbers) if transform else numbers


def _places(values: Vector, classes: tuple[float, ...]) -> Vector:
    is_counted = classes == tuple(range(len(classes)))
    return values if is_counted else np.searchsorted(classes, values).astype(float)


def _select(table: Table, choice: SelectionKey, watch: Watch) -> Selection:
    target, features = table.columns[choice.target], [table.columns[name] for name in choice.features]
    complete = _complete_rows([target, *features])
    training, holdout = _split(complete, choice)
    codes = {c.name: _codes_in_use(complete.of(c.values)) for c in features if c.kind == "category"}
    check_columns(len(features) + sum(len(used) - 2 for used in codes.values()))

    def source(column: Column, code: float | None, transform: Formula | None = None) -> ColumnSource:
        watch.proceed()
        level = None if code is None else _label(column, code)
        spread = spread_of(_read(training.of(column.values), code, transform))
        return ColumnSource(column.name, level, code, spread, transform)

    def sources(column: Column) -> tuple[ColumnSource, ...]:
        if column.name not in codes:
            return (source(column, None),)
        counts = np.bincount(
            training.of(column.values).astype(np.intp), minlength=len(column.levels)
        ).tolist()
        return tuple(
            ColumnSource(
                column.name, column.levels[code], float(code), indicator_spread(counts[code], training.size)
            )
            for code in codes[column.name]
        )

    classes = _classes(target, complete, choice) if choice.classifies or target.kind == "category" else ()
    code = classes[1] if len(classes) == 2 else None
    if choice.transform:
        for index in np.flatnonzero(~np.isfinite(_read(complete.of(target.values), code, choice.transform)))[
            :1
        ]:
            row = int(complete.in_table(index)) + 1
            raise InputError("regression.undefined_target", ("problem", "model"), column=target.name, row=row)
    predicted = source(target, code, choice.transform)
    if len(classes) > 2:
        spread = spread_of(_places(training.of(target.values), classes))
        predicted = predicted._replace(spread=spread, classes=classes)
    dropped = table.rows - complete.size
    notes = [note("regression.dropped", dropped=dropped, rows=table.rows)] if dropped else []
    notes += [note("regression.date", column=c.name) for c in (target, *features) if c.kind == "date"]
    if classes and holdout:
        unseen = np.setdiff1d(classes, training.of(target.values)).tolist()
        notes += [note("regression.unseen_class", name=class_name(_label(target, code))) for code in unseen]
    if not (classes or choice.transform) and is_label(target):
        notes.append(note("regression.label_as_number", column=target.name, count=class_count(target)))
    return Selection(
        choice,
        training,
        holdout,
        dropped,
        {c.name: sources(c) for c in features},
        predicted,
        tuple(_label(target, code) for code in classes) if classes else None,
        spread_of(predicted.read(holdout.of(target.values))) if holdout else None,
        tuple(notes),
    )


def check_columns(count: int) -> None:
    if count > (limit := limits().max_parameters):
        raise InputError("regression.too_many_columns", ("problem", "features"), count=count, limit=limit)


def _complete_rows(columns: list[Column]) -> Part:
    rows, gappy = columns[0].rows, [column for column in columns if column.missing]
    if rows and not gappy:
        return Part("complete", rows)
    gaps = np.zeros(rows, bool)
    for column in gappy:
        gaps |= np.isnan(column.values)
    if gaps.all():
        worst = max(columns, key=lambda column: column.missing)
        raise InputError(
            "regression.no_rows", ("problem",), column=worst.name, missing=worst.missing, rows=rows
        )
    positions = np.flatnonzero(~gaps).astype(np.uint32)
    return Part("complete", len(positions), positions)


def _split(complete: Part, choice: SelectionKey) -> tuple[Part, Part | None]:
    if not choice.holdout:
        return complete, None
    count = max(1, round(choice.holdout * complete.size))
    if count >= complete.size:
        raise InputError("regression.all_held_out", ("problem", "holdout"), rows=complete.size)
    generator = np.random.default_rng([choice.seed % 2**64, _HOLDOUT_STREAM])
    held = np.zeros(complete.size, bool)
    held[generator.choice(complete.size, count, replace=False, shuffle=False)] = True
    kept, aside = (np.flatnonzero(mask).astype(np.uint32) for mask in (~held, held))
    return complete.within("training", kept), complete.within("holdout", aside)


def _codes_in_use(values: Vector) -> list[int]:
    return np.flatnonzero(np.bincount(values.astype(np.intp))).tolist()


def _label(column: Column, code: float) -> str | float:
    return column.levels[int(code)] if column.kind == "category" else code


def class_name(label: str | float) -> str:
    return label if isinstance(label, str) else f"{label:.15g}"


def _classes(target: Column, complete: Part, choice: SelectionKey) -> tuple[float, ...]:
    values, loc = complete.of(target.values), ("problem", "target")
    low, high = float(values.min()), float(values.max())
    if low != high and np.all((values == low) | (values == high)):
        return low, high
    classes = np.unique(values)
    if not 2 < len(classes) <= MOST_CLASSES:
        key = "regression.many_levels" if target.kind == "category" else "regression.not_classes"
        raise InputError(key, loc, column=target.name, count=len(classes), limit=MOST_CLASSES)
    if not choice.classifies:
        raise InputError("regression.needs_classifier", loc, column=target.name, count=len(classes))
    if np.any(classes % 1):
        raise InputError("regression.fractional_classes", loc, column=target.name, count=len(classes))
    return tuple(classes.tolist())
