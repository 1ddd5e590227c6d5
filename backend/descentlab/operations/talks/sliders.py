"""The values of a slider, and where in a request they go."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.runs.comparing import plan_comparison
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.operations.talks.models import FilledSlider, Slider, SliderAnswer, SliderRequest
from descentlab.schema.validation import validated

Body = dict[str, Any]
Place = Sequence[str | int]

_STOPS = 21
_MOMENTA = ("optimizer.momentum", "optimizer.beta1")
_PENALTIES = ("l2", "l1")
_OF_PROBLEM = tuple(f"problem.{name}" for name in (*_PENALTIES, "constraint.radius"))


class _Span(NamedTuple):
    first: float
    to: float
    scale: str
    stops: int = _STOPS


def _number_at(body: Any, place: Place) -> float | None:
    for key in place:
        body = body[key] if isinstance(key, int) else body.get(key) if isinstance(body, dict) else None
    return body if type(body) in (int, float) else None


def _with_value(body: Body, places: Sequence[Place], value: float) -> Body:
    changed = copy.deepcopy(body)
    for *path, name in places:
        owner: Any = changed
        for key in path:
            owner = owner[key] if isinstance(key, int) else owner.setdefault(key, {})
        owner[name] = value
    return changed


def _pinned(request: ComparisonRequest, context: Context) -> Body:
    """A default would be chosen anew at each stop, and the slider would change two things at once."""
    plans, _ = plan_comparison(request, context)
    body = request.model_dump(mode="json", exclude_unset=True)
    for method, plan in zip(body["methods"], plans, strict=True):
        method |= plan.method.model_dump(mode="json", include={"optimizer", "schedule", "learning_rate"})
    share_start = all(np.array_equal(plan.start, plans[0].start) for plan in plans)
    if request.start is None and request.problem.kind == "function" and share_start:
        body["start"] = plans[0].start.tolist()
    return body


def _places(body: Body, vary: str, run: int | None) -> list[Place]:
    """Of the setting, wherever it is a number: in the methods, the problem, or the runs' changes to that."""

    def numbers(places: list[Place]) -> list[Place]:
        return [place for place in places if _number_at(body, place) is not None]

    path = vary.removeprefix("problem.").split(".")
    runs = [index for index in range(len(body["methods"])) if run in (None, index)]
    of_methods: list[Place] = [["methods", at, *path] for at in runs if not vary.startswith("problem.")]
    shared: list[Place] = [["problem", *path], ["problem", "constants", *path]]
    own: list[Place] = [["methods", index, "changes", *place] for index in runs for place in shared]
    if run is not None or (path[0] in _PENALTIES and numbers(own) and not _number_at(body, shared[0])):
        shared = []  # A run without a penalty stays so, beside those that have their own.
    return numbers(of_methods) or numbers(shared) or numbers(own)


def _usual_span(vary: str, value: float) -> _Span:
    if vary == "learning_rate":
        return _Span(value / 20, value * 5, "log")  # Ten stops a decade, and most rates diverge by then.
    if vary in _MOMENTA:
        return _Span(0, max(0.95, value), "linear", 20)
    if value > 0:
        return _Span(value / 10, value * 10, "log")
    reach = -value or 1.0
    return _Span(value - reach, value + reach, "linear")


def _rounded(values: np.ndarray) -> list[float]:
    """To the fewest digits, from two, that leave each within a quarter of the way to its neighbours."""
    room = np.abs(np.gradient(values)) / 4
    for digits in range(2, 17):
        short = [float(f"{value:.{digits}g}") for value in values]
        if (np.abs(values - short) <= room).all():
            break
    return [0.0 if abs(value) < 1e-9 * gap else value for value, gap in zip(short, room, strict=True)]


def _values(slider: Slider, present: float) -> list[float]:
    usual = _usual_span(slider.vary, present)
    first, to = (usual.first if slider.first is None else slider.first), slider.to
    to = usual.to if to is None else to
    scale = slider.scale or (usual.scale if first > 0 else "linear")
    if not 0 < to - first < np.inf or (scale == "log" and first <= 0):
        raise InputError("talk.slider_range", ("slider",))
    spaced = np.geomspace if scale == "log" else np.linspace
    values = _rounded(spaced(first, to, slider.count or usual.stops))
    if slider.first is not None:
        values[0] = first
    if slider.to is not None:
        values[-1] = to
    if isinstance(present, int):
        values = [round(value) for value in values]
    if first <= present <= to:
        nearest = _nearest(values, present)
        if 0 < nearest < len(values) - 1:
            del values[nearest]
        values.append(present)
    return sorted(set(values))


def _nearest(values: list[float], value: float) -> int:
    return min(range(len(values)), key=lambda at: abs(values[at] - value))


def _of_problem(owner: Body | None, run: int | None) -> Iterator[Slider]:
    """`owner` is the request, or one run's changes to it."""
    constants = ((owner or {}).get("problem") or {}).get("constants") or {}
    yield from (
        Slider(vary=f"constants.{name}", run=run) for name in constants if constants[name] is not None
    )
    yield from (Slider(vary=vary, run=run) for vary in _OF_PROBLEM if _number_at(owner, vary.split(".")))


def _usual(body: Body) -> Iterator[Slider]:
    """A slider for all runs is offered only where it can open on the picture as it is."""
    own = {name for method in body["methods"] for name in method["optimizer"].get("constants") or ()}
    for vary in ("learning_rate", *_MOMENTA, *(f"optimizer.constants.{name}" for name in sorted(own))):
        places = _places(body, vary, None)
        if len({_number_at(body, place) for place in places}) == 1 and len(places) == len(body["methods"]):
            yield Slider(vary=vary)
        if len(body["methods"]) > 1:
            yield from (Slider(vary=vary, run=int(place[1])) for place in places)
    yield from _of_problem(body, None)
    for run, method in enumerate(body["methods"]):
        yield from _of_problem(method.get("changes"), run)


def _filled(slider: Slider, body: Body) -> FilledSlider:
    places = _places(body, slider.vary, slider.run)
    if not places:
        names = ", ".join(dict.fromkeys(each.vary for each in _usual(body)))
        raise InputError("talk.no_such_setting", ("slider", "vary"), name=slider.vary, names=names)
    present = _number_at(body, places[0])
    assert present is not None
    values = _values(slider, present)
    return FilledSlider(
        vary=slider.vary,
        run=slider.run,
        values=values,
        at=_nearest(values, present),
        places=[list(place) for place in places],
    )


def request_at(asked: ComparisonRequest, pinned: Body, slider: FilledSlider, stop: int) -> ComparisonRequest:
    body = _with_value(pinned, slider.places, slider.values[stop])
    if slider.places[0][0] != "problem":  # It may be a Python function, which no JSON holds.
        body["problem"] = asked.problem
    return validated(ComparisonRequest, body)


def sliders(request: SliderRequest, context: Context) -> SliderAnswer:
    """The stops of a slider over one setting of a comparison, or of each slider that suits it."""
    body = _pinned(request.request, context)
    asked = [request.slider] if request.slider else _usual(body)
    filled = [_filled(slider, body) for slider in asked]
    for end in (0, -1) if request.slider else ():
        request_at(request.request, body, filled[0], end)  # Refused now, and not in front of a class.
    return SliderAnswer(request=body, sliders=filled)
