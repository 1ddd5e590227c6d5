"""`review`: is the path from someone's own code this method's?"""

import io
import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.library import summaries
from descentlab.library.calls import perform
from descentlab.library.data import file_bytes, load
from descentlab.library.display import Shown, Summary, assignments
from descentlab.library.functions import as_body
from descentlab.library.links import link_to
from descentlab.library.results import Comparison
from descentlab.library.settings import Problem, is_file_name, request_body
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.reviews import reviews
from descentlab.operations.reviews.models import ReviewAnswer, ReviewRequest
from descentlab.operations.runs import runs
from descentlab.operations.runs.models import ComparisonAnswer, RunRequest, Trajectory
from descentlab.operations.steps.models import Slip
from descentlab.schema.modelling import to_json
from descentlab.tables.table import Table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_WORKBOOK = b"PK\x03\x04"


class Review(Shown):
    """What a review found. It is true if the path agrees."""

    def __init__(self, answer: ReviewAnswer, table: Table | None, path: Any) -> None:
        self.answer, self._table, self._path = answer, table, path
        self.agrees: bool = answer.agrees
        self.first_difference: int | None = answer.first_difference
        self.slip: Slip | None = answer.slip
        self.message: str = answer.message
        self.trajectory: Trajectory = answer.trajectory
        self.parameters: list[str] = answer.parameters
        self.given: Vector | None = answer.given
        self.expected: Vector | None = answer.expected
        self.notes: list[str] = answer.notes
        self.fits: dict[str, Any] | None = answer.fits.model_dump() if answer.fits else None
        self.request: dict[str, Any] = as_body(answer.request)  # Of the right run.

    def __bool__(self) -> bool:
        return self.agrees

    def plot(self, *args: Any, **options: Any) -> "Figure":
        """The path beside the right one. It takes what a run's `plot` takes."""
        right = perform(runs.run, RunRequest, self.request)[0]
        own = right.model_copy(update={"trajectory": self.trajectory, "steps": self.trajectory.step.item(-1)})
        labels = [None, say("page_review.your_path")]
        both = ComparisonAnswer(runs=[right, own], labels=labels, landscapes=[0, 0], spaces=[0, 0])
        return Comparison(both, self._table).plot(*args, **options)

    def to_json(self) -> str:
        """The answer as the REST API sends it."""
        return to_json(self.answer).decode()

    def link(self, server: str | None = None, *, store: bool = False) -> str:
        """The address that opens the right run in the playground, with this path under review."""
        text = self._path if isinstance(self._path, str) else str(self._path).replace("None", "nan")
        view = {"drawer": "review", "review": {"path": text}}
        return link_to(self.request, self._table, server, store, view)

    def _shown(self) -> Summary:
        points = {"python.given": self.given, "python.expected": self.expected}
        rows = [
            (say(key), assignments(zip(self.parameters, point, strict=True)))
            for key, point in points.items()
            if point is not None
        ]
        request = self.answer.request
        notes = [*self.notes, *summaries.estimates_note(request)]
        return Summary(summaries.problem_title(request), rows, [self.message, *notes])


def _table_as_text(data: Any) -> str:
    """Its names may say which column is which, and the backend reads those in one place."""
    columns = [column for column in load(data).table.columns.values() if column.kind == "number"]
    names = ",".join('"' + column.name.replace('"', '""') + '"' for column in columns)
    rows = np.array([column.values for column in columns]).T.tolist()
    return "\n".join([names, *(",".join(map(repr, row)) for row in rows)])


def _file_as_text(content: bytes) -> str:
    from descentlab.tables.reading.decoding import detected_encoding

    if content.startswith(_WORKBOOK):
        return _table_as_text(content)
    return content.decode(detected_encoding(io.BytesIO(content)), "replace") if content else ""


def _flat(point: Any) -> list[Any]:
    """Whether it is a number, a column, a tensor, or a pair of weights and a bias."""
    plain = point.tolist() if hasattr(point, "tolist") else point
    if isinstance(plain, list | tuple):
        return [number for part in plain for number in _flat(part)]
    return [None if isinstance(plain, float) and not math.isfinite(plain) else plain]


def _as_request_has_it(path: Any) -> Any:
    is_named = isinstance(path, str) and "\n" not in path and is_file_name(path)
    if is_named or isinstance(path, os.PathLike) or hasattr(path, "readinto"):
        path = file_bytes(path)
    if isinstance(path, io.TextIOBase):
        return path.read()
    if isinstance(path, bytes | str):
        return _file_as_text(path) if isinstance(path, bytes) else path
    if isinstance(path, Mapping) or hasattr(path, "columns"):
        return _table_as_text(path)
    if not np.iterable(path):
        raise InputError("python.not_a_path", ("path",), type=type(path).__name__)
    return [_flat(point) for point in path]


def review(
    problem: Problem | None = None, path: Any = None, *, time_limit: float | None = None, **settings: Any
) -> Review:
    """Whether `path`, the points that your own code produced, is what `run` does with these settings.

        review("x^2 + 10y^2", points, optimizer="adam", learning_rate=0.1)
        review(path="sgd.csv", data=(x, y), scaling="none", variant="stochastic", learning_rate=0.01)

    `path` begins with the start. It is an array, a list of points or tensors, a data frame, a file, or the
    text of a print-out. A `start` among the settings, or in a run's `request`, gives way to it.
    """
    given = _as_request_has_it(path)
    if callable(problem) and settings.get("names") is None:
        if isinstance(given, str) and settings.get("start") is None:
            raise InputError("python.needs_names", ("names",))
        settings = {"start": given[0] if given else [0.0], **settings}
    body, _kept = request_body(problem, settings)
    body.pop("start", None)
    return Review(*perform(reviews.review, ReviewRequest, body | {"path": given}, time_limit), given)
