"""The columns that a model sees, and how each is made from the table."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.messages.errors import InputError
from descentlab.problems.regression.kernels.preparing import Recipe, address
from descentlab.problems.regression.labels import FEWEST_LABELS, SIZE, Labels
from descentlab.problems.regression.scaling import SCALINGS
from descentlab.problems.regression.selection import Selection, check_columns
from descentlab.problems.regression.terms import (
    Factor,
    Factors,
    Powers,
    Term,
    count_products,
    expansion,
    powers_of,
    products_of,
)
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
    interactions: bool = False  # Different features are multiplied too.
    squared: bool = True  # The model's derivatives are as large as the columns, and get squared.
    labelled: bool = False  # The model can take a row's label in place of a wide category's indicators.

    def raised(self, degree: int, interactions: bool) -> "DesignLayout":
        if degree > limits().max_degree:
            raise InputError("regression.degree", ("problem", "model", "degree"), limit=limits().max_degree)
        return self._replace(degree=degree, interactions=interactions and degree > 1)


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
        if not self.layout.labelled or self.layout.interactions or self.selection.outputs > 1:
            return None
        indicators = {i: f for i, term in enumerate(terms) for f in term.factors if f.source.code is not None}
        counts = Counter(factor.source.column for factor in indicators.values())
        if max(counts.values(), default=0) < FEWEST_LABELS:
            return None
        widest = counts.most_common(1)[0][0]
        places = [i for i, factor in indicators.items() if factor.source.column == widest]
        heights, centres = np.array([1 / indicators[i].scale for i in places]), np.zeros(len(terms))
        centres[places] = heights * [indicators[i].shift for i in places]
        codes = np.array([indicators[i].source.code for i in places])
        return Labels(places[0], codes, heights, centres, np.delete(np.arange(len(terms)), places))

    @property
    def width(self) -> int:
        """The numbers in a row, with its target."""
        return len(self.labels.others) - SIZE if self.labels else len(self.terms) + 1

    def scaled_by(self, scaling: str) -> "Design":
        if scaling == self.layout.scaling:
            return self
        return design_of(self.selection, self.layout._replace(scaling=scaling))

    @cached_property
    def _row_terms(self) -> Sequence[Term]:
        return [self.terms[place] for place in self.labels.others] if self.labels else self.terms

    @cached_property
    def _arithmetic(self) -> dict[str, Any]:
        """The part of a recipe that is the same for any rows. What follows the terms is taken as it is."""
        terms, width = self._row_terms, self.width
        places = {term.powers: place for place, term in enumerate(terms)}
        shifts, scales, powers = np.zeros(width), np.ones(width), np.ones(width, np.int64)
        parents = np.zeros((width, 2), np.int64)
        for place, term in enumerate(terms):
            powers[place] = term.degree
            if term.degree == 1:
                shifts[place], scales[place] = term.factors[0].shift, term.factors[0].scale
            elif term.degree:
                parents[place] = [places[parent] for parent in term.parents()]
        return {"shifts": shifts, "scales": scales, "powers": powers, "parents": parents}

    def recipe(self, values_of: Callable[[str], Vector], target: Vector) -> Recipe:
        """For the rows that have these targets, given each table column's values on them."""
        sources = [term.factors[0].source if term.degree == 1 else None for term in self._row_terms]
        read = [source.read(values_of(source.column)) if source else target for source in sources]
        if labels := self.labels:
            read += labels.columns(values_of(self.terms[labels.first].factors[0].source.column))
        columns = [np.ascontiguousarray(column, np.float64) for column in (*read, target)]
        assert all(len(column) == len(target) for column in columns)
        recipe = Recipe(
            rows=len(target),
            addresses=np.array(list(map(address.compiled, columns)), np.int64),
            **self._arithmetic,
            # Not a power of two apart, where the columns would evict each other.
            block=aligned(len(columns), 288 if len(columns) <= 16 else 160, make=np.empty),
        )
        vars(recipe)["addressed"] = columns
        return recipe


def design_of(selection: Selection, layout: DesignLayout) -> Design:
    return remembered(("design", selection.choice, layout), lambda: _design(selection, layout))


def check_names(count: int) -> None:
    """Of their characters. An answer repeats them many times: in parameters, fits and equations."""
    if count > (limit := limits().max_name_characters):
        raise InputError("regression.names_too_long", ("problem", "features"), count=count, limit=limit)


def _design(selection: Selection, layout: DesignLayout) -> Design:
    features, notes, covered = list[Factor](), list(selection.notes), layout.constant
    widths: list[int | None] = []
    for column, sources in selection.features.items():
        if all(source.spread.constant for source in sources):
            notes.append(note("regression.constant", column=column))
        if sources[0].code is not None:
            # All of a category's indicators add up to a constant, which the design needs only once.
            if covered and len(sources) > 1:
                notes.append(note("regression.baseline", column=column, level=sources[0].level))
            sources, covered = sources[covered:], True
        widths.append(None if sources[0].code is None else len(sources))
        scaling = SCALINGS[layout.scaling]
        features += [Factor(s, 1, *scaling.shift_and_scale(s.spread, layout.constant)) for s in sources]
    if layout.interactions:
        check_columns(layout.ones + count_products(widths, layout.degree))
    products: list[Factors] = [()] * layout.ones
    products += (products_of if layout.interactions else powers_of)(features, layout.degree)
    check_columns(len(products))
    named = [selection.target, *(sources[0] for sources in selection.features.values() if sources[0].level)]
    named += [factor.source for factors in products for factor in factors]
    check_names(sum(len(source.column) + len(str(source.level or "")) for source in named))
    names = distinct(["*".join(factor.name for factor in factors) or "intercept" for factors in products])
    terms = tuple(map(Term, names, products))
    _check_magnitudes(selection, terms if layout.squared else [], layout)
    design = Design(selection, layout, terms, tuple(notes))
    if selection.size * (design.width - 1) > (limit := limits().max_design_numbers):
        sizes = {"rows": selection.size, "columns": len(terms), "limit": limit}
        raise InputError("regression.too_large", ("problem", "features"), **sizes)
    return design


def distinct(given: Sequence[str]) -> list[str]:
    """A table may have a column named `intercept`, or both `x` and `x^2`."""
    names: dict[str, None] = {}
    for name in given:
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
        has_constant = any(factor.source.spread.constant for factor in term.factors)
        if SMALLEST < term.size < LARGEST or (term.size < 1 and has_constant):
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
        matrix, rule, constant = np.eye(len(design.terms)), SCALINGS[scaling], design.layout.constant
        places: dict[Powers, int] = {term.powers: place for place, term in enumerate(design.terms)}
        for place, term in enumerate(design.terms if scaling != design.layout.scaling else ()):
            scalings = [rule.shift_and_scale(factor.source.spread, constant) for factor in term.factors]
            for powers, share in expansion(term, scalings):
                matrix[places[powers], place] = share
        return _Change(matrix, matrix.nbytes)

    with np.errstate(all="ignore"):
        return remembered(("change", design.key, scaling), prepare).matrix
