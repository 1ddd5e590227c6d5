"""A run and a comparison: what is asked, and what is answered."""

from typing import Annotated, Any, Literal

from pydantic import Field

from descentlab.engine.stopping import Stop, StoppedBy
from descentlab.methods.method import Method
from descentlab.modelling import Answer, Counts, NumberRows, Numbers, NumbersWithGaps, Request
from descentlab.problems.building import ProblemSpec
from descentlab.problems.regression.fit import Fit

Start = dict[str, float] | list[float] | Literal["random"]
Seed = Annotated[int, Field(ge=-(2**63), lt=2**63, description="Fixes everything that is random.")]
Code = Literal[
    "minimum",
    "saddle",
    "maximum",
    "flat",
    "still_descending",
    "noise_floor",
    "stalled",
    "oscillating",
    "diverged",
    "unbounded",
    "left_domain",
]


class ProblemRequest(Request):
    problem: ProblemSpec
    seed: Seed = 0


class _Descents(ProblemRequest):
    start: Start | None = Field(None, description='Name → value, a list in `parameters` order, or "random".')
    stop: Stop = Stop(converged=True)
    max_points: int = Field(1000, ge=2, description="A longer trajectory is thinned to at most this many.")


class RunRequest(_Descents):
    """One descent. Only `problem` is required."""

    method: Method = Method()


class ComparisonRequest(_Descents):
    """Several descents from the same start, with the same seed."""

    methods: list[Method] = Field(min_length=1)


class Final(Answer):
    params: Numbers
    loss: float
    grad_norm: float | None = Field(description="Null where it is too large for a float.")


class Cure(Answer):
    message: str
    patch: dict[str, Any] = Field(description="A JSON merge patch (RFC 7396) for the answer's `request`.")


class Diagnosis(Answer):
    """What the end point is, whichever rule stopped the run."""

    code: Code
    message: str
    stability_limit: float | None = Field(description="The largest stable rate, where theory gives one.")
    evidence: dict[str, float | None] = Field(description="The figures that the verdict rests on.")
    cure: Cure | None = None


class Evaluations(Answer):
    """What the method asked of the problem. Recording, stopping rules and the diagnosis aren't counted."""

    function: int
    gradient: int = Field(description="For a stochastic variant, each is on one batch.")
    hessian: int = Field(description="Hessians, or Jacobians for the Gauss-Newton methods.")


class Trajectory(Answer):
    """Point k is the state after k updates. Its `learning_rate` is for the update that leaves it."""

    step: Counts
    epoch: Counts = Field(description="Completed epochs.")
    params: NumberRows
    loss: Numbers
    grad_norm: NumbersWithGaps
    learning_rate: Numbers
    holdout_loss: NumbersWithGaps | None = None
    rows_seen: Counts | None = Field(None, description="Training rows used so far. Null without data.")


class RunAnswer(Answer):
    parameters: list[str]
    request: RunRequest = Field(description="With every default filled in. Posting it repeats the run.")
    stopped_by: StoppedBy
    steps: int
    steps_per_epoch: int
    evaluations: Evaluations
    final: Final
    diagnosis: Diagnosis
    trajectory: Trajectory
    fit: Fit | None = None


class ComparisonAnswer(Answer):
    runs: list[RunAnswer]
