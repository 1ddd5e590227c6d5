"""A run and a comparison: what is asked, and what is answered."""

from typing import Annotated

from pydantic import Field

from descentlab.defaults.planning import Start
from descentlab.engine.stopping import Stop, StoppedBy
from descentlab.methods.method import Method
from descentlab.outcome.models import Diagnosis
from descentlab.problems.building import ProblemSpec
from descentlab.problems.regression.fit import Fit
from descentlab.schema.modelling import Answer, Counts, NumberRows, Numbers, NumbersWithGaps, Request
from descentlab.schema.patches import Patch

Seed = Annotated[int, Field(ge=-(2**63), lt=2**63, description="Fixes everything that is random.")]


class ProblemRequest(Request):
    problem: ProblemSpec
    seed: Seed = 0


class _Descents(ProblemRequest):
    start: Start | None = Field(None, description='Name → value, a list in `parameters` order, or "random".')
    stop: Stop = Stop(converged=True)
    max_points: int = Field(
        1000,
        ge=2,
        description="A longer trajectory is thinned to at most this many. If it is left out, a model of "
        "many hundred parameters keeps fewer.",
    )


class RunRequest(_Descents):
    """One descent. Only `problem` is required."""

    method: Method = Method()


class ComparedMethod(Method):
    """A method, and what else sets its run apart."""

    label: str | None = Field(None, max_length=80, description="Its name in legends and exports.")
    changes: Patch = Field(
        {}, description="A JSON merge patch (RFC 7396) on the shared request, for this run alone."
    )

    def alone(self) -> Method:
        given = self.model_fields_set & Method.model_fields.keys()
        return Method.model_construct(given, **{name: getattr(self, name) for name in Method.model_fields})


class ComparisonRequest(_Descents):
    """Several descents. They share all but their methods, and what each one `changes`."""

    methods: list[ComparedMethod] = Field(min_length=1)
    same_epochs: bool = Field(
        False,
        description="Where the methods' batches differ and `stop` sets no length, all get one number of "
        "epochs instead of a budget each.",
    )


class Final(Answer):
    params: Numbers
    loss: float
    grad_norm: float | None = Field(description="Null where it is too large for a float.")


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
    smoothed_loss: NumbersWithGaps | None = Field(
        None,
        description="The mean `loss` over the latest quarter of the steps so far, or the latest 200 points "
        "if those are fewer. Null unless the variant is stochastic or mini-batch.",
    )
    grad_norm: NumbersWithGaps = Field(description="With `l1` or a `constraint`, of the projected gradient.")
    learning_rate: Numbers
    step_size: NumbersWithGaps | None = Field(
        None,
        description="The rate times the factor that the line search chose. Its last entry is null, as no "
        "step leaves that point. Null without a line search.",
    )
    gap: NumbersWithGaps | None = Field(
        None,
        description="Frank and Wolfe's, on all the rows: a convex loss lies at most this far above its "
        "minimum. Null for other optimizers.",
    )
    holdout_loss: NumbersWithGaps | None = None
    accuracy: NumbersWithGaps | None = Field(
        None, description="The share of the training rows that a classifier gets right."
    )
    holdout_accuracy: NumbersWithGaps | None = None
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
    labels: list[str | None] = Field(description="Each run's `label`.")
    landscapes: list[int] = Field(description="For each run, the first one that has the same loss.")
    spaces: list[int] = Field(description="For each run, the first one whose parameters mean the same.")

    def drawn_with(self, selected: int) -> list[int]:
        """The runs whose paths lie on that run's landscape. On a curve a point's height is its loss."""
        groups = self.spaces if len(self.runs[selected].parameters) > 1 else self.landscapes
        return [index for index, group in enumerate(groups) if group == groups[selected]]
