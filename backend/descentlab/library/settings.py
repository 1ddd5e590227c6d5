"""From a call's keywords to the body of a request. Each keyword is the name of a field somewhere in it."""

import os
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel

from descentlab.engine.stopping import Stop
from descentlab.formula.rules.reading import read_rule, rule_name
from descentlab.library.data import Dataset, file_bytes, load
from descentlab.library.functions import PLACEHOLDER, function_in, put_function
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.schedules import SCHEDULES
from descentlab.methods.starters import STARTERS
from descentlab.operations.datasets.models import Overrides
from descentlab.operations.runs.comparing import comparison_of
from descentlab.operations.sweeps.models import SweepRequest
from descentlab.problems.function import FunctionSpec
from descentlab.problems.presets import presets
from descentlab.problems.proximal.constraints import CONSTRAINTS
from descentlab.problems.python_function import Function
from descentlab.problems.regression.models import MODELS
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.runtime.encodings import as_utf8
from descentlab.schema.patches import patched

Body = dict[str, Any]
Problem = str | Mapping[str, Any] | BaseModel | os.PathLike[str] | Function

_AXIS_FIELDS = ("from", "to", "count", "scale")
_CONSTRAINT = ("problem", "constraint")
_DEFAULT_CHOICES = {
    "optimizer": Method().optimizer.name,
    "schedule": Method().schedule.name,
    "model": RegressionSpec().model.name,
}


@cache
def _places() -> dict[str, tuple[str, ...]]:
    """Where each keyword belongs. Of two fields with one name, the later of these has it."""
    owners: list[tuple[tuple[str, ...], Iterable[type[BaseModel]]]] = [
        (("method", "schedule"), SCHEDULES.values()),
        (("problem", "model"), MODELS.values()),
        (_CONSTRAINT, CONSTRAINTS.values()),
        (("method", "optimizer"), OPTIMIZERS.values()),
        (("problem",), [RegressionSpec]),
        (("method",), [Method]),
        (("stop",), [Stop]),
        ((), [SweepRequest]),
    ]
    places = {name: place for place, models in owners for model in models for name in model.model_fields}
    return {name: place for name, place in places.items() if name not in ("name", "kind", "problem")}


def _plain(value: Any) -> Any:
    """A copy as JSON would give it, so that NumPy's numbers and tuples do, and the caller's dicts stay."""
    if type(value) in (str, float, int, bool):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(inner) for inner in value]
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _unknown(name: str) -> InputError:
    known = [*_places(), *Overrides.model_fields, "preset", "gradient", "time_limit", "progress"]
    nearest = ["learning_rate"] if name == "lr" else get_close_matches(name, known, n=1)
    hint = say("validation.nearest", name=nearest[0]) if nearest else say("library.see_settings")
    return InputError("library.unknown_setting", (name,), name=name, hint=hint)


def _named_schedule(schedule: Any) -> Any:
    """A single word is a schedule's name, and any other text its formula."""
    is_typed = isinstance(schedule, str) and not schedule.isidentifier()
    return {"name": "formula", "formula": schedule} if is_typed else schedule


def _typed_rules(settings: Body, methods: Any) -> None:
    """A `rule` chooses the `custom` optimizer, which takes those of the `constants` that the rule names."""
    shared = settings.get("constants", {})
    listed = [each for each in methods if isinstance(each, dict)] if isinstance(methods, list) else []
    for owner in (*listed, settings):
        rule, name = owner.get("rule"), owner.get("optimizer", "custom")
        if not (isinstance(rule, str) and isinstance(name, str)):
            continue
        named = read_rule(STARTERS[rule].rule if rule in STARTERS else rule).constants
        own = {
            key: value
            for constants in (shared, owner.get("constants"))
            if isinstance(constants, Mapping)
            for key, value in constants.items()
            if rule_name(str(key)) in named
        }
        owner["optimizer"] = {"name": name, "rule": owner.pop("rule"), "constants": own}
        for holder in (owner, settings):
            if isinstance(constants := holder.get("constants"), Mapping):
                holder["constants"] = {key: value for key, value in constants.items() if key not in own}
                if not holder["constants"]:
                    del holder["constants"]


def _put(body: Body, settings: Mapping[str, Any]) -> None:
    places = _places()
    for name in settings:
        if name not in places:
            raise _unknown(name)
    # An optimizer is chosen before its parameters are set.
    for name in sorted(settings, key=lambda name: len(places[name])):
        owner = body
        for step in places[name]:
            inner = owner.get(step) or _DEFAULT_CHOICES.get(step, {})
            owner[step] = {"name": inner} if isinstance(inner, str) else inner
            if not isinstance(owner := owner[step], dict):
                raise InputError("library.not_a_dict", places[name], name=step)
        owner[name] = _plain(settings[name])
        if name == "schedule":
            owner[name] = _named_schedule(owner[name])


def saved_request(content: bytes) -> Body:
    """The request in a JSON file, which may also hold the answer to one."""
    try:
        saved = orjson.loads(as_utf8(content))
        if "runs" in saved:
            return comparison_of([run["request"] for run in saved["runs"]], saved.get("labels", ()))
        body = saved.get("request", saved)
        body["problem"]
    except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
        raise InputError("library.not_a_request") from None
    if "request" in saved and "axes" in saved:
        body["axes"] = [{key: axis[key] for key in ("vary", *_AXIS_FIELDS)} for axis in saved["axes"]]
    return body


def is_file_name(text: str) -> bool:
    """No formula ends as `houses.csv` does, but for `np.pi`."""
    return bool(re.search(r"\.(?!pi$|PI$)[A-Za-z]{2,7}$", text))


def _opening(problem: Problem | None, settings: Body) -> Body:
    """The request so far. A text is left among the settings."""
    if isinstance(problem, str):
        if is_file_name(problem):
            raise InputError("library.file_as_problem", ("problem",), path=problem)
        settings.setdefault("preset" if problem in presets() else "formula", problem)
        return {"problem": {}}
    if isinstance(problem, os.PathLike):
        problem = saved_request(file_bytes(problem))
    if isinstance(problem, BaseModel):
        problem = problem.model_dump()
    if not isinstance(problem, Mapping | None):
        raise InputError("library.not_a_problem", ("problem",), type=type(problem).__name__)
    body = dict(problem) if problem and "problem" in problem else {"problem": problem or {}}
    if not isinstance(body["problem"], Mapping):
        raise InputError("library.not_a_dict", ("problem",), name="problem")
    body["problem"] = spec = dict(body["problem"])
    if (inline := spec.pop("data", None)) is not None and "dataset" not in settings:
        settings.setdefault("data", inline)
    return _plain(body)


def _choose_problem(spec: Body, settings: Body) -> Dataset | None:
    reading = {name: settings.pop(name) for name in Overrides.model_fields if name in settings}
    dataset = load(settings.pop("data", None), **reading) if reading or "data" in settings else None
    if dataset:
        spec["dataset"] = dataset.table.id
        if dataset.target and "target" not in settings:
            spec |= {"target": dataset.target, "features": list(dataset.features or ())}
    if not (spec.get("dataset") or "dataset" in settings):
        spec |= {name: settings.pop(name) for name in ("formula", "preset") if name in settings}
        if not spec:
            raise InputError("library.no_problem", ("problem",))
        spec |= {name: _plain(settings.pop(name)) for name in FunctionSpec.model_fields if name in settings}
        if needless := [name for name in settings if _needs_data(name)]:
            raise InputError("library.needs_data", ("problem",), name=needless[0])
        spec.setdefault("kind", "function")
        return None
    spec.setdefault("kind", "regression")
    if isinstance(settings.get("features"), str):
        settings["features"] = [settings["features"]]
    # With data, a text is the model: a single word is its name, and anything else its formula.
    model = settings.pop("preset", None) or settings.pop("formula", None) or settings.get("model")
    if isinstance(model, str):
        settings["model"] = model if model.isidentifier() else {"name": "formula", "formula": model}
    return dataset


def request_body(
    problem: Problem | None, given: Mapping[str, Any], methods: Any = None
) -> tuple[Body, Dataset | None]:
    """The dataset must be kept for as long as the body is in use. None leaves a setting as it is."""
    settings = {name: value for name, value in given.items() if value is not None}
    _typed_rules(settings, methods := _plain(methods))
    if function := function_in(problem, settings):
        problem = {**(problem if isinstance(problem, Mapping) else {}), "problem": PLACEHOLDER}
    body = _opening(problem, settings)
    dataset = _choose_problem(body["problem"], settings)
    if np.isscalar(start := settings.get("start")) and not isinstance(start, str):
        settings["start"] = [start]
    if methods is not None or "methods" in body:
        shared = {name: settings.pop(name) for name in list(settings) if _is_of_method(name)}
        if methods is None:  # Keywords replace what a request says,
            body["methods"] = [_method(each, shared) for each in _listed(body["methods"])]
        else:  # and give way to what a listed method says.
            base = body.pop("method", {})
            body["methods"] = [_method(base, _unsaid(shared, each) | each) for each in _listed(methods)]
    _put(body, settings)
    if function:
        put_function(body, function)
    return body, dataset


def _needs_data(name: str) -> bool:
    place = _places().get(name, ())
    return place[:1] == ("problem",) and place != _CONSTRAINT


def _is_of_method(name: str) -> bool:
    return _places().get(name, ())[:1] == ("method",)


def _listed(methods: Any) -> list[Body]:
    if not isinstance(methods, list | tuple):
        raise InputError("library.not_methods", ("methods",))
    listed = [{"optimizer": each} if isinstance(each, str) else _plain(each) for each in methods]
    for index, settings in enumerate(listed):
        if not isinstance(settings, dict):
            raise InputError("library.not_methods", ("methods", index))
        for name in [name for name in settings if name in _places() and not _is_of_method(name)]:
            change = {name: _plain(settings.pop(name))}
            if isinstance(change.get("constraint"), str):  # Its fields may follow.
                change = {name: {"name": change[name]}}
            for step in reversed(_places()[name]):
                change = {step: change}
            settings["changes"] = patched(settings.get("changes"), change)
    return listed


def _unsaid(shared: Body, method: Body) -> Body:
    """Without the parameters that the method's own optimizer or schedule gives."""
    said = {
        name
        for part in ("optimizer", "schedule")
        if isinstance(method.get(part), dict)
        for name in method[part]
    }
    return {name: value for name, value in shared.items() if name not in said}


def _method(base: Any, settings: Body) -> Any:
    body = {"method": _plain(base)}
    apart = {name: settings[name] for name in ("label", "changes") if name in settings}
    _put(body, {name: value for name, value in settings.items() if name not in apart})
    return body["method"] | apart if apart else body["method"]


def setting_path(name: str) -> str:
    """`momentum` as `optimizer.momentum`."""
    return ".".join((*_places().get(name, ())[1:], name))


def axis_list(axes: Any) -> Any:
    """`{"learning_rate": (0.01, 1, 50, "log")}` as the request's list of axes."""
    if not isinstance(axes, Mapping):
        return _plain(axes)
    listed: list[Body] = []
    for name, span in axes.items():
        if not isinstance(span, tuple) or len(span) not in (3, 4):
            raise InputError("library.not_an_axis", ("axes", len(listed)), name=name)
        listed.append({"vary": setting_path(name), **dict(zip(_AXIS_FIELDS, _plain(span), strict=False))})
    return listed
