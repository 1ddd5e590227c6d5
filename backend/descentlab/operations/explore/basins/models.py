"""Where descents end, by their start or their seed: what is asked, and what is answered."""

from typing import Literal

from pydantic import Field

from descentlab.operations.explore.rates.models import CountRows, LossAxis
from descentlab.operations.explore.stationary.models import Kind, RegionAnswer, Window
from descentlab.operations.runs.models import RunRequest
from descentlab.schema.modelling import Answer, Counts, Numbers

OUTCOMES = (
    "0: arrived at the attractor, or moves about close to it. 1: unfinished. 2: diverged, or left the "
    "domain. 3: the loss is undefined at the start."
)


class Attractor(Answer):
    """A stationary point, or a line of them, at which runs end."""

    kind: Kind
    params: Numbers
    loss: float
    isolated: bool
    copies: int = Field(
        description="With more than four parameters, equally low points count as one, as a network's do "
        "when its units swap places. This says how many were found."
    )
    share: float = Field(description="Of all runs: those that end here, or just uphill of here.")
    arrived: float = Field(description="Of all runs: those that end here.")


class Shares(Answer):
    """Of all runs, by outcome."""

    arrived: float
    unfinished: float
    diverged: float
    undefined: float


class BasinsRequest(RunRequest, Window):
    """A run's request, and the starts to try. `start` fixes the parameters that aren't axes."""

    columns: int | None = Field(None, ge=1, description="By default as many as give an answer at once.")
    rows: int | None = Field(None, ge=1, description="By default as many as `columns`. One axis has 1.")


class BasinsAnswer(RegionAnswer):
    """Cell `[j][i]` is the run from `(x[i], y[j])`. The cells tile the view, and these are their centres."""

    request: RunRequest = Field(description="Filled in. With a cell's start put in, it gives that cell.")
    x: Numbers
    y: Numbers | None
    attractors: list[Attractor] = Field(description="Lowest first.")
    attractor: CountRows = Field(
        description="An index into `attractors`, or −1. For an unfinished run, the one downhill of its end."
    )
    outcome: CountRows = Field(description=OUTCOMES)
    steps: CountRows
    shade: CountRows = Field(
        description="From 0 for the fewest steps to 255 for the most. Runs that used up their steps are "
        "ranked by the distance left."
    )
    step_range: list[int] = Field(description="The fewest and the most steps, among runs that stayed finite.")
    shares: Shares
    sharper: int | None = Field(description="The `columns` to ask for next. Null at full sharpness.")
    complete: bool = Field(description="False if time ran out. Cells never begun count as unfinished.")


class SeedsRequest(RunRequest):
    """A run's request, repeated with `seed`, `seed` + 1, … With `"start": "random"` the starts differ too."""

    count: int | None = Field(None, ge=2, description="By default 100, or fewer if they would take long.")


class Band(Answer):
    """Quantiles over the seeds, at each step. A run that has stopped keeps its last loss."""

    step: Counts
    median: list[float | None] = Field(description="Null where the quantile falls on a run that diverged.")
    low: list[float | None] = Field(description="The 10th percentile.")
    high: list[float | None] = Field(description="The 90th percentile.")


class SeedRun(Answer):
    seed: int
    start: Numbers
    params: Numbers
    loss: float | None
    steps: int
    attractor: int = Field(description="An index into `attractors`, or −1.")
    outcome: int = Field(description=OUTCOMES)


class SeedsAnswer(Answer):
    parameters: list[str]
    request: RunRequest = Field(description="Filled in. With a run's seed and start, it gives that run.")
    varies: list[Literal["start", "batches", "noise"]] = Field(description="What the seed changes.")
    loss: Band
    drawn: Band = Field(description="The same, on `loss_axis`.")
    loss_axis: LossAxis
    steps_per_epoch: int
    runs: list[SeedRun]
    attractors: list[Attractor] = Field(description="Lowest first.")
    shares: Shares
    elsewhere: float = Field(description="The share that stayed finite, with no attractor found for it.")
    complete: bool = Field(description="False if time ran out before every seed was run.")
    message: str
