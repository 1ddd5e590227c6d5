"""From a request to a regression problem: its table, its columns and its loss, with every default settled."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from descentlab.messages.errors import InputError, Location
from descentlab.problems.regression.design import design_of
from descentlab.problems.regression.losses import FOR_CLASSES
from descentlab.problems.regression.models.logistic import Logistic
from descentlab.problems.regression.models.model import Named
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.selection import SelectionKey, select
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.watch import Watch
from descentlab.tables.findings import ambiguous_date
from descentlab.tables.inline import table_from_columns
from descentlab.tables.notes import excerpt
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.suggestions import suggest
from descentlab.tables.table import Column, Table, without_values

_TARGET = ("problem", "target")
_FEATURES = ("problem", "features")


def build_regression(spec: RegressionSpec, seed: int, store: DatasetStore, watch: Watch) -> Regression:
    table = _without_missing(_table(spec, store, watch), spec.missing)
    if spec.constants:
        spec = spec.model_copy(update={"model": spec.model.holding(spec.constants)})
    named = spec.model.named_columns(table)
    target, features = _columns(spec, table, named)
    if "model" not in spec.model_fields_set and _may_classify(spec) and len(table.columns[target].levels) > 2:
        spec = spec.model_copy(update={"model": Logistic()})
    loss = _loss(spec, table, target)
    layout = spec.model.layout(spec.scaling, spec.intercept)
    split = seed if spec.holdout else 0
    choice = SelectionKey(
        table.id, target, features, loss in FOR_CLASSES, spec.holdout, split, named.transform
    )
    predictor = remembered(
        ("predictor", choice, layout, spec.model.model_dump_json(), *(spec.constants or {}).items()),
        lambda: spec.model.predictor(design_of(select(table, choice, watch), layout), table),
    )
    if not predictor.parameters:
        raise InputError("regression.no_features", _FEATURES)
    if loss == "hinge" and (count := predictor.design.selection.outputs) > 1:
        raise InputError("regression.hinge_needs_two", ("problem", "loss"), column=target, count=count)
    settled: dict[str, Any] = {
        "target": target,
        "features": list(features),
        "loss": loss,
        "scaling": layout.scaling,
    }
    return Regression(spec.model_copy(update=settled), seed, table, predictor, watch)


def _table(spec: RegressionSpec, store: DatasetStore, watch: Watch) -> Table:
    if spec.dataset is not None and spec.data is None:
        return store.get(spec.dataset)
    if spec.data is not None and spec.dataset is None:
        return table_from_columns(spec.data, watch=watch)
    raise InputError("regression.one_source", ("problem",))


def _without_missing(table: Table, missing: dict[str, list[float]] | None) -> Table:
    if not missing:
        return table
    for name in missing:
        _check_column(table, name, ("problem", "missing", name))
        if table.columns[name].kind != "number":
            raise InputError("regression.missing_needs_numbers", ("problem", "missing", name), column=name)
    return without_values(table, missing)


def _columns(spec: RegressionSpec, table: Table, named: Named) -> tuple[str, tuple[str, ...]]:
    target = named.target if spec.target is None else spec.target
    if named.target not in (None, target):
        raise InputError("regression.other_target", _TARGET, named=named.target, column=target)
    if target is not None:
        _check_column(table, target, _TARGET)
    listed = named.features is None and spec.features is not None
    features = tuple(spec.features or ()) if listed else named.features
    for index, name in enumerate(features or ()):
        loc = (*_FEATURES, index) if listed else ("problem", "model")
        _check_column(table, name, loc)
        if name == target:
            raise InputError("regression.target_as_feature", loc, column=name)
        if features and name in features[:index]:
            raise InputError("regression.repeated_feature", loc, column=name)
    if target is None:
        target = named.likely_target or _suggested_target(table, features or (), _may_classify(spec))
    if features is None:
        features = tuple(suggest(table, target).features)
        if not features:
            _refuse_ambiguous_dates(table.columns.values(), _FEATURES)
            raise InputError("regression.no_suggested_features", _FEATURES, column=target)
    return target, features


def _may_classify(spec: RegressionSpec) -> bool:
    """Whether the request leaves room for a target of three or more classes."""
    by_model = "model" not in spec.model_fields_set or "log_loss" in spec.model.losses
    return by_model and spec.loss in (None, "log_loss")


def _suggested_target(table: Table, features: tuple[str, ...], may_classify: bool) -> str:
    target = suggest(table, may_classify=may_classify).target
    if target is None or target in features:
        others = [c.name for c in table.columns.values() if c.name not in features and c.kind != "text"]
        if len(others) != 1:
            raise InputError("regression.no_suggested_target", _TARGET)
        return others[0]
    return target


def _refuse_ambiguous_dates(columns: Iterable[Column], loc: Location) -> None:
    for column in columns:
        if text := ambiguous_date(column):
            raise InputError("reading.ambiguous_date", loc, column=excerpt(column.name), text=text)


def _check_column(table: Table, name: str, loc: Location) -> None:
    if name not in table.columns:
        by_folded = {known.casefold(): known for known in table.columns}
        nearest = get_close_matches(name[:100].casefold(), by_folded, n=8, cutoff=0)
        names = ", ".join(f"“{by_folded[folded]}”" for folded in nearest)
        raise InputError("regression.unknown_column", loc, column=name[:100], names=names)
    if table.columns[name].kind == "text":
        _refuse_ambiguous_dates([table.columns[name]], loc)
        raise InputError("regression.text_column", loc, column=name)


def _loss(spec: RegressionSpec, table: Table, target: str) -> str:
    allowed = spec.model.losses
    if spec.loss is None:
        suited = FOR_CLASSES if table.columns[target].kind == "category" else ()
        return next((loss for loss in suited if loss in allowed), allowed[0])
    if spec.loss not in allowed:
        arguments = {"loss": spec.loss, "model": spec.model.name, "allowed": ", ".join(allowed)}
        raise InputError("regression.loss_for_model", ("problem", "loss"), **arguments)
    return spec.loss
