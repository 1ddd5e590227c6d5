"""The catalog, read off the declarations."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin

from latex2mathml.converter import convert
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from descentlab.engine.stopping import Stop
from descentlab.messages import current_language, say
from descentlab.methods.method import LineSearch, Method, Sampling, Variant
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.schedules import SCHEDULES
from descentlab.methods.starters import STARTERS
from descentlab.operations.catalog.models import (
    Catalog,
    ConstraintEntry,
    Declared,
    LossEntry,
    ModelEntry,
    OptimizerEntry,
    Option,
    Parameter,
    RuleEntry,
)
from descentlab.problems.presets import preset_entries
from descentlab.problems.proximal.constraints import CONSTRAINTS
from descentlab.problems.regression.kernels.row_losses import SQUARED
from descentlab.problems.regression.losses import LOSSES
from descentlab.problems.regression.models import MODELS
from descentlab.problems.regression.scaling import SCALINGS
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.runtime.limits import limits
from descentlab.schema.modelling import Declaration, Help
from descentlab.tables.storing.samples import SAMPLES, sample_entries

PLAYGROUND = {  # From this start, the three methods end in three different minima.
    "problem": {"kind": "function", "preset": "himmelblau"},
    "start": {"x": 0, "y": -3},
    "methods": [{"optimizer": {"name": name}} for name in ("gd", "momentum", "adam")],
    "stop": {"max_steps": 500, "converged": True},
}
WORKSPACE = {  # At one rate, the variants differ in nothing but their batches.
    "problem": SAMPLES["tilted"].problem,
    "start": {"intercept": -4, "x": 1},
    "methods": [
        {"variant": "batch", "learning_rate": 0.08},
        {"variant": "stochastic", "learning_rate": 0.08},
        {"variant": "minibatch", "batch_size": 4, "learning_rate": 0.08},
    ],
    "stop": {"max_epochs": 50, "converged": True},
}
# One rate seldom suits all of a typed model's parameters, so plain descent is shown beside the usual fitter.
_OPENING_METHODS = {"formula": [{"optimizer": {"name": name}} for name in ("levenberg_marquardt", "gd")]}
_COMMON_OPTIMIZERS = ("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "newton", "gauss_newton")
_KINDS: dict[Any, Any] = {float: "number", int: "integer", bool: "boolean", str: "text"}


def _kind(annotation: Any) -> Any:
    if get_origin(annotation) is Literal:
        return "choice"
    if get_origin(annotation) in (list, tuple):
        return "integers"
    return _KINDS.get(annotation) or _kind(get_args(annotation)[0])


def _parameter(name: str, field: FieldInfo, described: Help) -> Parameter:
    bounds = {
        key: getattr(rule, key)
        for rule in field.metadata
        for key in ("ge", "gt", "le", "lt")
        if hasattr(rule, key)
    }
    kind = _kind(field.annotation)
    return Parameter(
        name=name,
        kind=kind,
        default=None if field.is_required() else field.default,
        help=str(described.text),
        symbol=described.symbol and convert(described.symbol),
        minimum=bounds.get("ge", bounds.get("gt")),
        maximum=bounds.get("le", bounds.get("lt")),
        exclusive_minimum="gt" in bounds,
        exclusive_maximum="lt" in bounds,
        choices=list(get_args(field.annotation)) if kind == "choice" else None,
    )


def _parameters(model: type[BaseModel]) -> list[Parameter]:
    return [
        _parameter(name, field, described)
        for name, field in model.model_fields.items()
        for described in field.metadata
        if isinstance(described, Help)
    ]


def _option(name: str, declared: Any) -> Option:
    return Option(name=name, label=str(declared.label), summary=str(declared.summary))


def _declared(declarations: Mapping[str, type[Declaration]]) -> list[Declared]:
    return [
        Declared(**vars(_option(name, declared)), parameters=_parameters(declared))
        for name, declared in declarations.items()
    ]


def _optimizers() -> list[OptimizerEntry]:
    return [
        OptimizerEntry(
            **vars(entry)
            | {"parameters": sorted(entry.parameters, key=lambda each: each.name == "weight_decay")},
            citation=f"{optimizer.authors}, {optimizer.year}" if optimizer.authors else "",
            editable=bool(optimizer(name=entry.name).text()),
            common=entry.name in _COMMON_OPTIMIZERS,
            second_order=optimizer.second_order,
            needs_least_squares=optimizer.needs_least_squares,
            needs_bounded_region=optimizer.needs_bounded_region,
            variant="stochastic" if optimizer.reduces_variance else "batch",
            line_search=optimizer.line_search,
        )
        for entry, optimizer in zip(_declared(OPTIMIZERS), OPTIMIZERS.values(), strict=True)
    ]


def _choices(choice: Any) -> list[Option]:
    return [
        Option(name=name, label=say(f"choices.{name}"), summary=say(f"choices.{name}_summary"))
        for name in get_args(choice)
    ]


@cache
def _catalog_in(_language: str) -> Catalog:
    return Catalog(
        functions=preset_entries(),
        datasets=sample_entries(),
        models=[
            ModelEntry(
                **vars(entry),
                losses=list(MODELS[entry.name].losses),
                methods=_OPENING_METHODS.get(entry.name, []),
            )
            for entry in _declared(MODELS)
        ],
        losses=[
            LossEntry(**vars(_option(name, loss)), squared=loss.kind == SQUARED)
            for name, loss in LOSSES.items()
        ],
        scalings=[_option(name, scaling) for name, scaling in SCALINGS.items()],
        constraints=[
            ConstraintEntry(**vars(entry), lists=CONSTRAINTS[entry.name].lists)
            for entry in _declared(CONSTRAINTS)
        ],
        optimizers=_optimizers(),
        rules=[
            RuleEntry(**vars(_option(name, each)), rule=each.rule, constants=each.constants)
            for name, each in STARTERS.items()
        ],
        schedules=_declared(SCHEDULES),
        variants=_choices(Variant),
        samplings=_choices(Sampling),
        line_searches=_choices(LineSearch),
        method=_parameters(Method),
        regression=_parameters(RegressionSpec),
        stop=_parameters(Stop),
        playground=PLAYGROUND,
        workspace=WORKSPACE,
        limits=limits().model_dump(),
    )


def catalog() -> Catalog:
    """Everything that can be chosen, with each parameter's default and range, and the server's limits."""
    return _catalog_in(current_language())
