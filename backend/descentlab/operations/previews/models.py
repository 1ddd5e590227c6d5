"""A preview: what is drawn, and how large, and the lines for it."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.operations.fits.picture_models import PictureOptions
from descentlab.operations.previews.series import Series
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.schema.modelling import Answer, Counts, Request

Quantity = Literal[
    "loss",
    "smoothed_loss",
    "holdout_loss",
    "accuracy",
    "holdout_accuracy",
    "grad_norm",
    "gap",
    "learning_rate",
    "step_size",
    "rows_seen",
]
Pixels = Annotated[float, Field(ge=1, le=20_000)]


class DrawnAxis(Request):
    """A point is drawn at `direction · params + offset`."""

    direction: list[float] = Field(fail_fast=True)
    offset: float = 0.0
    low: float
    high: float
    pixels: Pixels


class ParameterLines(Request):
    run: NonNegativeInt
    count: int = Field(ge=1, le=64, description="The first so many parameters.")


class PreviewRequest(ComparisonRequest):
    """A comparison, and what is drawn of it."""

    axes: list[DrawnAxis] = Field([], max_length=2, description="The landscape's.")
    quantities: set[Quantity] = Field({"loss"}, description="Those of a trajectory that are charted.")
    parameters: ParameterLines | None = Field(None, description="Charted against time.")
    pixels: Pixels = Field(300, description="The height of the tallest chart.")
    loss_origin: float = Field(0.0, description="A chart of the loss may show its distance from this.")
    cursor: NonNegativeInt | None = Field(None, description="The step that playback shows.")
    picture: PictureOptions | None = Field(None, description="As in `/fit-pictures`, for a fit to data.")
    selected: NonNegativeInt = Field(0, description="The run whose landscape and residuals are drawn.")


class RunPreview(Answer):
    method: Method = Field(description="With every default filled in, as is `stop`.")
    stop: Stop
    steps: int
    steps_per_epoch: int
    escaped: bool = Field(description="Whether it is leaving for good, so that no axis should follow it.")
    strides: Counts | None = Field(description="The steps between its points. Null where each has a point.")
    axes: list[Series] = Field(description="Empty unless its parameters mean what the selected run's do.")
    quantities: dict[Quantity, Series] = Field(description="Those that were asked for, and that it has.")
    parameters: list[Series]
    slope: float | None = Field(description="For one parameter: at the cursor, or else at the start.")
    fit: Series | None = Field(
        description="Its `curve`, `grid` row by row, or `predicted`: at the cursor, or else at the end."
    )


class PreviewAnswer(Answer):
    runs: list[RunPreview]
