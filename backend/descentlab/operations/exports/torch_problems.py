"""The part of a PyTorch script that defines the loss. A user's text enters it only as string literals."""

from itertools import accumulate

import numpy as np

from descentlab.formula.printing import torch_expression
from descentlab.messages.errors import InputError
from descentlab.operations.exports.table import CELLS_AT_ONCE
from descentlab.problems.function import FunctionProblem
from descentlab.problems.problem import Problem
from descentlab.problems.regression.kernels.row_losses import (
    ABSOLUTE,
    CROSS_ENTROPY,
    HINGE,
    HUBER,
    SOFTMAX,
    SQUARED,
)
from descentlab.problems.regression.models.formula import FormulaPredictor
from descentlab.problems.regression.models.network import NetworkPredictor
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.selection import ColumnSource
from descentlab.problems.regression.terms import Factor, Term
from descentlab.runtime.limits import limits
from descentlab.schema.modelling import to_json

_CRITERIA = {
    SQUARED: "mse_loss({})",
    ABSOLUTE: "l1_loss({})",
    HUBER: "huber_loss({}, delta={delta!r})",
    SOFTMAX: "cross_entropy({}.long())",
    HINGE: "relu(1 - (2 * y[rows] - 1) * predict(w, X[rows])).mean()",
    CROSS_ENTROPY: "binary_cross_entropy_with_logits({})",
}
_ACTIVATIONS = {"softplus": "F.softplus({}, threshold=40)"}  # The usual threshold of 20 loses digits.


def _entries(names: tuple[str, ...], tensor: str) -> dict[str, str]:
    return {name: tensor.format(index) for index, name in enumerate(names)}


def _factor(factor: Factor, sources: list[ColumnSource]) -> str:
    code = f"data[:, {sources.index(factor.source)}]"
    if factor.shift:
        code = f"({code} {'-' if factor.shift > 0 else '+'} {abs(float(factor.shift))!r})"
    if factor.scale != 1:
        code = f"{code} / {float(factor.scale)!r}"
    return code if factor.power == 1 else f"({code}) ** {factor.power}"


def _column(term: Term, sources: list[ColumnSource]) -> str:
    return " * ".join(_factor(factor, sources) for factor in term.factors) or "torch.ones(len(data))"


def _sources(problem: Regression) -> list[ColumnSource]:
    features = dict.fromkeys(factor.source for term in problem.design.terms for factor in term.factors)
    return [*features, problem.selection.target]


def data_code(problem: Problem) -> str:
    """The training rows as text, which Python reads far more quickly than a list of that size."""
    if not isinstance(problem, Regression):
        return ""
    sources = _sources(problem)
    if problem.rows * len(sources) > (limit := limits().max_answer_numbers // 5):
        raise InputError("export.too_much_data", ("problem",), count=problem.rows * len(sources), limit=limit)
    table = [source.read(problem.part.of(problem.table.columns[source.column].values)) for source in sources]
    numbers, at_once, pieces = np.column_stack(table), CELLS_AT_ONCE // len(table) + 1, []
    for first in range(0, len(numbers), at_once):
        written = to_json(numbers[first : first + at_once]).decode()
        pieces.append(written[2:-2].replace("],[", "\n").replace(",", " "))
        problem.watch.proceed()
    rows = "\n".join(pieces)
    return f'COLUMNS = {[source.name for source in sources]!r}\nROWS = """\n{rows}\n"""'


def _network(predictor: NetworkPredictor) -> list[str]:
    activation = _ACTIVATIONS.get(predictor.activation, f"torch.{predictor.activation}({{}})")
    sizes = [(inputs + predictor.biased) * units for inputs, units in predictor.shapes]
    lines = []
    for (inputs, units), end in zip(predictor.shapes, accumulate(sizes), strict=True):
        first = end - inputs * units
        layer = f"x @ w[{first}:{end}].view({inputs}, {units})"
        layer += f" + w[{first - units}:{first}]" if predictor.biased else ""
        output = f"return {layer}" if units > 1 else f"return ({layer})[:, 0]"
        lines.append(output if end == sum(sizes) else f"x = {activation.format(layer)}")
    return lines


def _prediction(problem: Regression) -> list[str]:
    predictor = problem.predictor
    if isinstance(predictor, NetworkPredictor):
        return _network(predictor)
    if isinstance(predictor, FormulaPredictor):
        formula = predictor.formula
        code = _entries(formula.parameters, "w[{}]") | _entries(formula.features, "x[:, {}]")
        expression = torch_expression(formula, code)
        return [f"return {expression}" if formula.features else f"return ({expression}).expand(len(x))"]
    if predictor.linear:
        classes = problem.selection.outputs
        return [f"return x @ w.view({classes}, -1).T" if classes > 1 else "return x @ w"]
    raise InputError("export.no_model", ("problem", "model"), name=problem.request.model.name)


def _loss(problem: Regression) -> list[str]:
    request, loss = problem.request, problem.loss
    arguments = "predict(w, X[rows]), y[rows]" + ', reduction="sum"' * loss.summed
    error = "F." + _CRITERIA[loss.kind].format(arguments, delta=request.delta)
    error = error if loss.factor == 1 else f"{loss.factor!r} * {error}"
    if not request.l2:
        return [f"return {error}"]
    share = " * len(y[rows]) / len(y)" * loss.summed
    return [
        f"penalised = torch.tensor({problem.predictor.penalised.tolist()})",
        f"penalty = {request.l2!r} * (penalised * w**2).sum(){share}",
        f"return {error} + penalty",
    ]


def _defined(head: str, lines: list[str]) -> str:
    return "\n    ".join([f"def {head}:", *lines])


def loss_code(problem: Problem) -> list[str]:
    """Blocks that define `loss(w)`, which on data also takes the rows of a batch."""
    if isinstance(problem, FunctionProblem):
        expression = torch_expression(problem.formula, _entries(problem.parameters, "w[{}]"))
        return [_defined("loss(w)", [f"return {expression}"])]
    assert isinstance(problem, Regression)
    sources = _sources(problem)
    columns = "".join(f"    {_column(term, sources)},\n" for term in problem.design.terms)
    design = f"torch.stack([\n{columns}], dim=1)" if columns else "data[:, :0]"
    return [
        "data = torch.tensor([float(cell) for cell in ROWS.split()]).view(-1, len(COLUMNS))\n"
        f"X = {design}\ny = data[:, -1]",
        _defined("predict(w, x)", _prediction(problem)),
        _defined("loss(w, rows=slice(None))", _loss(problem)),
    ]
