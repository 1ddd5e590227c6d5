"""Scans of the learning rate, and races between tuned methods: what is asked, and what is answered."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from descentlab.defaults.planning import Start
from descentlab.methods.method import Method
from descentlab.operations.runs.models import ComparedMethod, ProblemRequest, RunRequest
from descentlab.schema.modelling import Answer, Counts, NumberRowsWithGaps, Numbers, NumbersWithGaps, array_of

CountRows = Annotated[NDArray[np.int64], array_of(list[list[int]])]
_OUTCOMES = "0: converged. 1: didn't converge within the steps. 2: diverged, or left the domain."


class LossAxis(Answer):
    """How to draw losses: as `loss − offset`, and on a logarithmic axis no lower than `range[0]`."""

    offset: float = Field(description="The lowest loss known, f*, or 0.")
    log: bool
    range: list[float]


class RateScanRequest(RunRequest):
    """A run's request. Of `stop`, only the length counts: each run goes on until it has converged."""

    low: float | None = Field(None, gt=0, description="By default the range lies around the default rate.")
    high: float | None = Field(None, gt=0)
    count: int | None = Field(None, ge=2, description="Rates, evenly spaced in their logarithm, to 3 digits.")


class BestSetting(Answer):
    """Of the runs that converge, the lowest and then the soonest. If none does, the one that ends lowest."""

    patch: dict[str, Any] = Field(description="A JSON merge patch for `method` that applies it.")
    learning_rate: float
    momentum: float | None = Field(description="On a map: the value of its `setting`.")
    steps: int
    converged: bool
    loss: float


class _Scan(Answer):
    request: RunRequest = Field(description="Filled in. With a cell's values put in, it gives that cell.")
    rates: Numbers
    best: BestSetting | None = Field(description="Null if every run diverged.")
    complete: bool = Field(description="False if time ran out.")
    message: str


class RateScanAnswer(_Scan):
    outcome: Counts = Field(description=_OUTCOMES)
    steps: Counts
    final_loss: NumbersWithGaps
    drawn_loss: NumbersWithGaps = Field(description="On `loss_axis`. Null for a run that diverged.")
    loss_axis: LossAxis
    stability_limit: float | None = Field(description="At the best run's end, where theory gives one.")


class RateMapAnswer(_Scan):
    """Cell `[j][i]` is the run with `momenta[j]` and `rates[i]`."""

    setting: str = Field(description="The optimizer's `momentum` or `beta1`.")
    replaced: bool = Field(description="The optimizer has neither, so the map is of `momentum` instead.")
    momenta: Numbers
    outcome: CountRows = Field(description=_OUTCOMES)
    steps: CountRows
    final_loss: NumberRowsWithGaps
    shade: CountRows = Field(description="From 0 for the best run to 255 for the worst that didn't diverge.")
    stability_limits: Numbers | None = Field(description="The largest stable rate, for each of `momenta`.")


class RaceRequest(ProblemRequest):
    """Methods to tune and compare, from the same start and with the same seed."""

    methods: list[ComparedMethod] = Field(min_length=1, description="None may have `changes`.")
    start: Start | None = None
    budget: int | None = Field(
        None,
        ge=1,
        description="Gradient evaluations on the full data, so epochs for a stochastic variant. Each point "
        "that a line search tries counts as one, and a Hessian as one for each parameter.",
    )


class Entrant(Answer):
    method: Method = Field(description="Filled in, with the tuned rate.")
    rank: int = Field(description="1 for the winner. Ties share a rank.")
    loss: float | None = Field(description="At the end of the budget. Null if every rate diverged.")
    converged: bool
    spent: float = Field(description="How much of the budget it used.")
    steps: int
    untuned_rate: float = Field(description="The request's own rate, or the default one.")
    untuned_loss: float | None
    cost: Numbers = Field(description="The budget spent, at each point of the curve.")
    curve: NumbersWithGaps = Field(description="The loss at those points.")
    drawn: NumbersWithGaps = Field(description="The same, on `loss_axis`.")


class RaceAnswer(Answer):
    budget: int
    rows_seen: int | None = Field(description="The budget in training rows. Null without data.")
    trials: int = Field(description="The rates that each method tried.")
    entrants: list[Entrant] = Field(description="In the order of `methods`.")
    loss_axis: LossAxis
    complete: bool = Field(
        description="False if time ran out, which makes the race unfair. Methods never begun have 0 steps."
    )
