"""The columns that a model sees, and how each is made from the table."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.messages.errors import InputError
from descentlab.problems.regression.kernels.preparing import Recipe, address
from descentlab.problems.regression.labels import FEWEST_LABELS, SIZE, Labels
from descentlab.problems.regression.scaling import SCALINGS
from descentlab.problems.regression.selection import ColumnSource, Selection, check_columns
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.lazy import cached_property
from descentlab.runtime.limits import limits
from descentlab.tables.table import Note, note

# Between these, squares and their sums over all rows neither overflow nor vanish.
SMALLEST, LARGEST = 1e-145, 1e145


class DesignLayout(NamedTuple):
    """What a model asks of its design."""

    scaling: str
    constant: bool  # The model has a constant term, so features may shift and a category needs a level less.
    ones: bool = False  # That term is a first column of ones.
    degree: int = 1
    squared: bool = True  # The model's derivatives are as large as the columns, and get squared.
    labelled: bool = False  # The model can take a row's label in place of a wide category's indicators.


class Term(NamedTuple):
    """A column of the design: ((source − shift) / scale) ** power. The column of ones has no source."""

    name: str
    source: ColumnSource | None = None
    power: int = 0
    shift: float = 0.0
    scale: float = 1.0

    @property
    def size(self) -> float:
        """The largest magnitude on the training rows."""
        if self.source is None:
            return 1.0
        spread = self.source.spread
        reach = max(spread.high - self.shift, self.shift - spread.low) / self.scale
        return math.prod([reach] * self.power)  # Unlike **, this overflows without raising.


@dataclass(frozen=True, eq=False)
class Design:
    selection: Selection
    layout: DesignLayout
    terms: tuple[Term, ...]
    notes: tuple[Note, ...]

    @cached_property
    def key(self) -> Hashable:
        return self.selection.choice, self.layout

    @property
    def nbytes(self) -> int:
        return self.selection.nbytes + 500 * len(self.terms)

    @cached_property
    def labels(self) -> Labels | None:
        """Of the widest category, if rows hold its label."""
        terms = self.terms
        indicators = {i: t.source for i, t in enumerate(terms) if t.source and t.source.code is not None}
        counts = Counter(source.column for source in indicators.values())
        if not self.layout.labelled or max(counts.values(), default=0) < FEWEST_LABELS:
            return None
        widest = counts.most_common(1)[0][0]
        places = [i for i, source in indicators.items() if source.column == widest]
        heights, centres = np.array([1 / terms[i].scale for i in places]), np.zeros(len(terms))
        centres[places] = heights * [terms[i].shift for i in places]
        codes = np.array([indicators[i].code for i in places])
        return Labels(places[0], codes, heights, centres, np.delete(np.arange(len(terms)), places))

    @property
    def width(self) -> int:
        """The numbers in a row, with its target."""
        return len(self.labels.others) - SIZE if self.labels else len(self.terms) + 1

    def scaled_by(self, scaling: str) -> "Design":
        if scaling == self.layout.scaling:
            return self
        return design_of(self.selection, self.layout._replace(scaling=scaling))

    def recipe(self, values_of: Callable[[str], Vector], target: Vector) -> Recipe:
        """For the rows that have these targets, given each table column's values on them."""
        labels = self.labels
        terms = [self.terms[place] for place in labels.others] if labels else self.terms
        read = [
            t.source.read(values_of(t.source.column)) if t.source and t.power == 1 else target for t in terms
        ]
        if labels and (source := self.terms[labels.first].source):
            read += labels.columns(values_of(source.column))
        columns = [np.ascontiguousarray(column, np.float64) for column in (*read, target)]
        terms = [*terms, *[Term("as it is", power=1)] * (len(columns) - len(terms))]
        assert all(len(column) == len(target) for column in columns)
        recipe = Recipe(
            rows=len(target),
            addresses=np.array(list(map(address.compiled, columns)), np.int64),
            shifts=np.array([term.shift for term in terms]),
            scales=np.array([term.scale for term in terms]),
            powers=np.array([term.power for term in terms], np.int64),
            # Not a power of two apart, where the columns would evict each other.
            block=aligned(len(terms), 288 if len(terms) <= 16 else 160, make=np.empty),
        )
        vars(recipe)["addressed"] = columns
        return recipe


def design_of(selection: Selection, layout: DesignLayout) -> Design:
    return remembered(("design", selection.choice, layout), lambda: _design(selection, layout))


def _check_names(selection: Selection, layout: DesignLayout) -> None:
    """An answer repeats them many times: for each power and level, in parameters, fits and equations."""
    count = sum(
        (len(source.column) + len(str(source.level or ""))) * (layout.degree if source.code is None else 1)
        for sources in (*selection.features.values(), [selection.target])
        for source in sources
    )
    if count > (limit := limits().max_name_characters):
        raise InputError("regression.names_too_long", ("problem", "features"), count=count, limit=limit)


def _design(selection: Selection, layout: DesignLayout) -> Design:
    _check_names(selection, layout)
    terms, notes = [Term("intercept")] if layout.ones else [], list(selection.notes)
    covered = layout.constant
    for column, sources in selection.features.items():
        if all(source.spread.constant for source in sources):
            notes.append(note("regression.constant", column=column))
        if sources[0].code is not None:
            # All of a category's indicators add up to a constant, which the design needs only once.
            if covered and len(sources) > 1:
                notes.append(note("regression.baseline", column=column, level=sources[0].level))
            sources, covered = sources[covered:], True
        for source in sources:
            terms += _powers(source, layout)
    check_columns(len(terms))
    _check_magnitudes(selection, terms if layout.squared else [], layout)
    named = [Term(name, *term[1:]) for term, name in zip(terms, _distinct(terms), strict=True)]
    design = Design(selection, layout, tuple(named), tuple(notes))
    if selection.size * (design.width - 1) > (limit := limits().max_design_numbers):
        sizes = {"rows": selection.size, "columns": len(terms), "limit": limit}
        raise InputError("regression.too_large", ("problem", "features"), **sizes)
    return design


def _powers(source: ColumnSource, layout: DesignLayout) -> Iterator[Term]:
    shift, scale = SCALINGS[layout.scaling].shift_and_scale(source.spread, layout.constant)
    if source.code is not None:
        yield Term(f"{source.column}={source.level}", source, 1, shift, scale)
        return
    for power in range(1, layout.degree + 1):
        yield Term(source.column if power == 1 else f"{source.column}^{power}", source, power, shift, scale)


def _distinct(terms: Sequence[Term]) -> list[str]:
    """A table may have a column named `intercept`, or both `x` and `x^2`."""
    names: dict[str, None] = {}
    for term in terms:
        name = term.name
        while name in names:
            name += "′"
        names[name] = None
    return list(names)


def _check_magnitudes(selection: Selection, terms: Sequence[Term], layout: DesignLayout) -> None:
    target = selection.target
    size = max(target.spread.size, (selection.holdout_target or target.spread).size)
    if size and not SMALLEST < size < LARGEST:
        raise InputError("regression.target_size", ("problem", "target"), column=target.column, size=size)
    for term in terms:
        if (
            term.source is None
            or SMALLEST < term.size < LARGEST
            or (term.size < 1 and term.source.spread.constant)
        ):
            continue
        if layout.scaling == "none":
            raise InputError("regression.unscaled_size", ("problem", "scaling"), column=term.name)
        raise InputError("regression.feature_size", ("problem", "features"), column=term.name)


class _Change(NamedTuple):
    matrix: Matrix
    nbytes: int


def change_of_scaling(design: Design, scaling: str) -> Matrix:
    """The upper triangle M for which `design` is (the design under `scaling`)·M.

    So M·w are the parameters that predict the same under `scaling`.
    """

    def prepare() -> _Change:
        matrix = np.eye(len(design.terms))
        for j, term in enumerate(design.terms):
            if term.source is not None and scaling != design.layout.scaling:
                shift, scale = SCALINGS[scaling].shift_and_scale(term.source.spread, design.layout.constant)
                slope, offset = np.float64(scale) / term.scale, np.float64(shift - term.shift) / term.scale
                for k in range(0 if offset else term.power, term.power + 1):
                    share = math.comb(term.power, k) * slope**k * offset ** (term.power - k)
                    matrix[j - term.power + k if k else 0, j] = share
        return _Change(matrix, matrix.nbytes)

    with np.errstate(all="ignore"):
        return remembered(("change", design.key, scaling), prepare).matrix
