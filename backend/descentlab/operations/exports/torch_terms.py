"""The parts of a PyTorch script for an L1 penalty and a constraint, of which torch has neither."""

from descentlab.compiled.arrays import Vector
from descentlab.engine.plan import Plan
from descentlab.problems.proximal.operator import BALL, BOX, L1_BALL, SIMPLEX

_PENALTY = "(L1 * w.abs()).sum()"
_CUT = """\
def cut_to_total(values, total):
    ordered = values.sort(descending=True).values
    level = ((ordered.cumsum(0) - total) / torch.arange(1, len(values) + 1)).max()
    return (values - level).clamp(min=0)


"""
_PROJECTIONS = {
    BOX: "def project(w):\n    return w.clamp({low}, {high})",
    BALL: """\
def project(w):
    center, radius = {center}, {radius!r}
    distance = (w - center).norm()
    return w if distance <= radius else center + radius * (w - center) / distance""",
    L1_BALL: _CUT
    + """\
def project(w):
    center, radius = {center}, {radius!r}
    sizes = (w - center).abs()
    return w if sizes.sum() <= radius else center + (w - center).sign() * cut_to_total(sizes, radius)""",
    SIMPLEX: _CUT + "def project(w):\n    return cut_to_total(w, {radius!r})",
}


def _tensor(values: Vector) -> str:
    return f"torch.tensor({values.tolist()!r})".replace("inf", "math.inf")


def _penalised_loss(plan: Plan) -> str:
    """An optimizer that takes no proximal step finds the penalty in its loss."""
    problem = plan.problem
    head, call = ("w, rows=slice(None)", "w, rows") if problem.rows else ("w", "w")
    share = " * len(y[rows]) / len(y)" * problem.summed
    return f"smooth_loss = loss\n\n\ndef loss({head}):\n    return smooth_loss({call}) + {_PENALTY}{share}"


def _shrinks(plan: Plan) -> bool:
    return bool(plan.problem.terms and plan.problem.terms.has_l1 and plan.method.optimizer.proximal)


def term_functions(plan: Plan) -> list[str]:
    terms, blocks = plan.problem.terms, []
    if terms and terms.has_l1:
        blocks += [f"L1 = {_tensor(terms.l1)}", *([] if _shrinks(plan) else [_penalised_loss(plan)])]
    if terms and terms.constraint:
        tensors = {name: _tensor(getattr(terms, name)) for name in ("low", "high", "center")}
        blocks.append(_PROJECTIONS[terms.shape].format(radius=terms.radius, **tensors))
    return blocks


def final_loss(plan: Plan) -> str:
    return f"(loss(w) + {_PENALTY})" if _shrinks(plan) else "loss(w)"


def after_step(plan: Plan) -> list[str]:
    """The lines of the proximal step."""
    terms, lines = plan.problem.terms, []
    if terms and _shrinks(plan):
        share = " * len(rows) / len(y)" * (plan.problem.summed and plan.method.variant != "batch")
        lines.append(f'cut = optimizer.param_groups[0]["lr"] * L1{share}')
        # On the simplex nothing is negative, so the penalty is linear.
        lines.append("w -= cut" if terms.shape == SIMPLEX else "w -= w.clamp(-cut, cut)")
    if terms and terms.constraint:
        lines.append("w.copy_(project(w))")
    return ["with torch.no_grad():", *(f"    {line}" for line in lines)] if lines else []
