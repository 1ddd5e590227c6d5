"""A problem's loss and derivatives at any point, for a loop of one's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.defaults.planning import choose_start, named_point
from descentlab.library.data import store_with
from descentlab.library.display import Shown, Summary
from descentlab.library.settings import Problem, request_body
from descentlab.library.summaries import estimates_note
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.figures.names import problem_title
from descentlab.operations.reviews.reading import listed
from descentlab.operations.runs.models import RunRequest
from descentlab.schema.validation import validated


def as_vector(point: Any, name: str) -> Vector:
    try:
        vector = np.array(point.tolist() if hasattr(point, "tolist") else point, float)
    except (TypeError, ValueError):
        vector = np.empty(0)
    if point is None or not vector.size or vector.size != max(vector.shape, default=1):
        raise InputError("python.not_a_point", (name,), name=name)
    return vector.ravel()


class Objective(Shown):
    """What a run descends. With data, points are in the space of the scaled features, as a run's are."""

    def __init__(self, request: RunRequest, context: Context) -> None:
        self._request = request
        self._problem = context.problem(request)
        self.parameters = list(self._problem.parameters)
        self.rows = self._problem.rows  # For training. A function has none.

    @property
    def start(self) -> Vector:
        """Where a run with the same settings begins."""
        return choose_start(self._problem, self._request.start, self._request.seed)

    def _point(self, w: Any) -> Vector:
        given = dict(w) if isinstance(w, Mapping) else as_vector(w, "w").tolist()
        return named_point(self._problem.parameters, given, ("w",))

    def loss(self, w: Any) -> float:
        """`w` is in the order of `parameters`, or a dict by name. Outside the domain it gives NaN."""
        return self._problem.losses(self._point(w)).item()

    def gradient(self, w: Any, rows: Any = None) -> Vector:
        """With `rows`, a slice or places among the training rows, the gradient of that batch."""
        if rows is None:
            return self._problem.at(self._point(w))[1]
        chosen = np.arange(*rows.indices(self.rows)) if isinstance(rows, slice) else np.ravel(rows)
        is_counted = chosen.dtype.kind in "iu" and 0 < len(chosen) <= self.rows
        if not (is_counted and 0 <= chosen.min() <= chosen.max() < self.rows):
            raise InputError("python.not_rows", ("rows",), rows=self.rows)
        return self._problem.batch_gradient(self._point(w), chosen)

    def hessian(self, w: Any) -> Matrix:
        return self._problem.hessian(self._point(w))

    def _shown(self) -> Summary:
        request = self._request.model_copy(update={"problem": self._problem.request})
        rows = [(say("python.parameters"), listed(self.parameters))]
        return Summary(problem_title(request), rows, estimates_note(request))


def problem(problem: Problem | None = None, /, **settings: Any) -> Objective:
    """The loss, gradient and Hessian of what `run` would descend, given the same arguments.

    bowl = problem("x^2 + 10y^2")
    w = w - 0.05 * bowl.gradient(w)
    """
    body, _kept = request_body(problem, settings)
    request = validated(RunRequest, body)
    return Objective(request, Context(store_with(getattr(request.problem, "dataset", None))))
