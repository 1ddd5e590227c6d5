"""The picture of a fit. It follows drags and playback, so its cost doesn't grow with the table."""

from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Indices, Integers, Matrix, Vector
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.fits.picture_models import (
    DrawnFit,
    DrawnRows,
    FitPictureAnswer,
    FitPictureRequest,
    Kind,
    PictureOptions,
    Variable,
)
from descentlab.operations.fits.predictions import checked_point, fitted_problem
from descentlab.problems.regression.classifying import classes_of, probabilities
from descentlab.problems.regression.equation import predicted_side
from descentlab.problems.regression.fit import Description
from descentlab.problems.regression.predicting import predict_values
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.report import exact, scores_of
from descentlab.problems.regression.scaling import spread_of
from descentlab.problems.regression.selection import Part
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.limits import limits

_RESOLUTION = {"curve": 200, "boundary": 60, "regions": 60}
_FIELDS = {"curve": "curve", "boundary": "grid", "regions": "regions"}
_MARGIN = 0.06  # Of the data's range, on each side.


class _Sample(NamedTuple):
    training: Indices
    held: Indices
    nbytes: int


class _Canvas(NamedTuple):
    kind: Kind
    places: Integers
    training_row: Integers
    values: dict[str, Vector]  # Of the drawn rows, by feature.
    actual: Vector
    axes: dict[str, Vector]


def _drawn_rows(problem: Regression, request: PictureOptions) -> tuple[Integers, Integers]:
    """Their places in the table and among the training rows. Held-out rows come last."""
    selection = problem.selection
    training, holdout = selection.training, selection.holdout or Part("none", 0)

    def prepare() -> _Sample:
        held = round(request.max_rows * holdout.size / selection.size)
        return _Sample(
            training.drawn(max(1, request.max_rows - held)), holdout.drawn(held), 4 * request.max_rows
        )

    chosen, held, _ = remembered(("drawn", selection.choice, request.max_rows), prepare)
    if request.rows:
        if max(request.rows) >= training.size:
            raise InputError("regression.no_such_row", ("rows",), rows=training.size)
        chosen = np.union1d(chosen, np.array(request.rows, np.uint32))
    places = np.concatenate([training.in_table(chosen), holdout.in_table(held)]).astype(np.int64)
    return places, np.concatenate([chosen, np.full(len(held), -1)])


def _kind(problem: Regression, request: PictureOptions, actual: Vector) -> Kind:
    features, target = problem.selection.features.values(), problem.selection.target.spread
    has_category = any(sources[0].code is not None for sources in features)
    if problem.selection.outputs > 1:
        return "regions" if len(features) == 2 and not has_category else "confusion"
    if request.residuals or has_category:
        return "residuals"
    if len(features) == 1:
        return "curve"
    two_valued = not target.constant and np.all((actual == target.low) | (actual == target.high))
    return "boundary" if len(features) == 2 and (problem.classifies or two_valued) else "residuals"


def _axis(problem: Regression, name: str, drawn: Vector, span: list[float] | None, count: int) -> Vector:
    if span is None:
        spread = problem.selection.features[name][0].spread
        low, high = min(spread.low, float(drawn.min())), max(spread.high, float(drawn.max()))
        margin = _MARGIN * high - _MARGIN * low or abs(low) / 2 or 1.0
        span = np.nan_to_num([low - margin, high + margin]).tolist()
    shares = np.linspace(0, 1, count)
    return (1 - shares) * span[0] + shares * span[1]  # Unlike high − low, this can't overflow.


def _variable(problem: Regression, name: str, values: Vector) -> Variable:
    return Variable(name=name, is_date=problem.table.columns[name].kind == "date", values=values)


def _drawn(problem: Regression, outputs: Any) -> Any:
    """One number for each point and row, as `DrawnFit` describes it."""
    if problem.selection.outputs > 1:
        return classes_of(problem, outputs).astype(float)
    if problem.hinged:
        return np.clip((1 + outputs) / 2, 0, 1)
    return probabilities(problem, outputs) if problem.classifies else outputs


def _on_grid(problem: Regression, points: Matrix, axes: dict[str, Vector]) -> Any:
    mesh = np.meshgrid(*axes.values())
    values = {name: coordinates.ravel() for name, coordinates in zip(axes, mesh, strict=True)}
    outputs = predict_values(problem, points, values, mesh[0].size)
    drawn = _drawn(problem, outputs)
    if problem.selection.outputs > 1:
        shares = np.sort(probabilities(problem, outputs), axis=1)
        drawn += (shares[:, -1] - shares[:, -2]) / 2
    return drawn.reshape(len(points), *mesh[0].shape)


def _check_size(problem: Regression, points: int, places: int) -> None:
    # The page asks again and again, so the work is held to what a single step of descent may take.
    work = points * places * problem.row_cost / 1e9
    if (
        max(2, problem.selection.outputs / 2) * points * places > limits().max_answer_numbers
        or work > limits().max_step_seconds
    ):
        raise InputError("regression.picture_too_large", ("points",))


def _canvas(problem: Regression, request: PictureOptions, fits: int) -> _Canvas:
    selection = problem.selection
    places, training_row = _drawn_rows(problem, request)
    values = {name: problem.table.columns[name].values[places] for name in selection.features}
    actual = selection.target.read(problem.table.columns[selection.target.column].values[places])
    kind = _kind(problem, request, actual)
    spans = (request.view.x, request.view.y) if request.view else (None, None)
    axes = {
        name: _axis(problem, name, values[name], span, request.resolution or _RESOLUTION[kind])
        for name, span in zip(values, spans if kind in _RESOLUTION else (), strict=False)
    }
    _check_size(problem, fits, len(places) + int(np.prod([len(axis) for axis in axes.values()])))
    return _Canvas(kind, places, training_row, values, actual, axes)


def drawn_values(problem: Regression, options: PictureOptions, points: Matrix) -> tuple[Kind, Matrix]:
    """For each point, all that moves in its picture: the curve, the grid, or the rows' predictions."""
    canvas = _canvas(problem, options, len(points))
    if canvas.axes:
        return canvas.kind, _on_grid(problem, points, canvas.axes)
    return canvas.kind, _drawn(problem, predict_values(problem, points, canvas.values, len(canvas.places)))


def fit_picture(request: FitPictureRequest, context: Context) -> FitPictureAnswer:
    """The data, sampled if large, and the model at each of `points`: a curve, a boundary, or residuals."""
    problem = fitted_problem(request, context)
    selection, closed = problem.selection, exact(problem)
    vectors = [checked_point(problem, point, ("points", index)) for index, point in enumerate(request.points)]
    descriptions = [problem.describe(w) for w in vectors]
    if closed:
        vectors.append(closed.params)
        descriptions.append({name: getattr(closed, name) for name in Description.model_fields})
    points = np.array(vectors).reshape(-1, len(problem.parameters))

    kind, places, training_row, values, actual, axes = _canvas(problem, request, len(points))

    outputs = predict_values(problem, points, values, len(places))
    trained = np.count_nonzero(training_row >= 0)
    spread = spread_of(actual[:trained])
    if axes:
        shown = [{_FIELDS[kind]: each} for each in _on_grid(problem, points, axes)]
    elif kind == "confusion":
        shown = [{"predicted": each} for each in _drawn(problem, outputs)]
    else:
        shown = [{"predicted": each, "residuals": actual - each} for each in _drawn(problem, outputs)]
    fits = [
        DrawnFit(
            **description,
            **picture,
            **scores_of(problem, each[..., :trained], actual[:trained], spread),
        )
        for description, picture, each in zip(descriptions, shown, outputs, strict=True)
    ]

    sampled, whole = len(places) < selection.size, selection.target.spread
    target = _variable(problem, selection.target.column, actual)
    if selection.target.transform:
        target = Variable(name=predicted_side(problem.design)[0], is_date=False, values=actual)
    x, y, *_ = *axes.values(), None, None
    return FitPictureAnswer(
        kind=kind,
        parameters=list(problem.parameters),
        rows=DrawnRows(
            features=[_variable(problem, name, values[name]) for name in axes],
            target=target,
            table_row=places,
            training_row=training_row,
            total=selection.size,
            sampled=sampled,
        ),
        classes=list(selection.classes) if selection.classes else None,
        threshold=(0.5 if selection.classes else (whole.low + whole.high) / 2)
        if kind == "boundary"
        else None,
        x=x,
        y=y,
        fits=fits[: len(request.points)],
        exact=fits[-1] if closed else None,
        notes=[say("regression.sampled", drawn=len(places), rows=selection.size)] if sampled else [],
    )
