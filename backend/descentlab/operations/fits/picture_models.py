"""A picture of a fit: the data, and what the model makes of it at several parameter vectors."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from descentlab.operations.fits.prediction_models import FittedRequest
from descentlab.operations.surfaces.models import View
from descentlab.problems.regression.fit import Description, Scores
from descentlab.schema.modelling import Answer, Counts, NumberRowsWithGaps, Numbers, NumbersWithGaps, Request

Kind = Literal["curve", "boundary", "residuals", "regions", "confusion"]


class PictureOptions(Request):
    residuals: bool = Field(False, description="Asks for the `residuals` kind, whatever the features.")
    view: View | None = Field(None, description="What a curve or a boundary spans. By default, the data.")
    resolution: int | None = Field(
        None, ge=2, le=512, description="Grid points along each axis: 200 for a curve, 60 for a boundary."
    )
    max_rows: int = Field(1000, ge=1, le=20_000, description="A larger table is sampled.")
    rows: list[NonNegativeInt] = Field(
        [],
        max_length=2000,
        fail_fast=True,
        description="Training rows, counted from 0, to draw even if the sample lacks them: a batch, say.",
    )


class FitPictureRequest(PictureOptions, FittedRequest):
    points: list[Annotated[list[float], Field(fail_fast=True)]] = Field(
        [], max_length=32, description="Parameter vectors, such as each run's at one step."
    )
    owners: list[FittedRequest | None] = Field(
        [], max_length=32, description="For each of `points`, the problem that it is of, if not this one."
    )


class Variable(Answer):
    name: str = Field(description="The user's text.")
    is_date: bool = Field(description="The values are then days since 1970-01-01.")
    values: NumbersWithGaps = Field(
        description="For each drawn row, in original units. Classes count from 0."
    )


class DrawnRows(Answer):
    features: list[Variable] = Field(
        description="One for a curve, two for a boundary or regions, otherwise none."
    )
    target: Variable
    table_row: Counts = Field(description="Each row's place in the table, from 0.")
    training_row: Counts = Field(description="Its place among the training rows, or −1 if it is held out.")
    total: int = Field(description="Rows in use, held-out ones included.")
    sampled: bool


class DrawnFit(Scores, Description):
    """Scores are on the drawn training rows. With two classes, values are probabilities of the second.

    For the hinge loss they are (1 + z)/2 instead, which is held to 0 and 1 beyond the margins.
    """

    curve: NumbersWithGaps | None = Field(None, description="At each `x`.")
    grid: NumberRowsWithGaps | None = Field(None, description="`grid[j][i]` is at `(x[i], y[j])`.")
    regions: NumberRowsWithGaps | None = Field(
        None,
        description="Laid out as `grid`. The whole part is the likeliest class, and the rest is half of its "
        "probability's lead over the next.",
    )
    predicted: NumbersWithGaps | None = Field(None, description="For each drawn row. For softmax, its class.")
    residuals: NumbersWithGaps | None = Field(None, description="Actual minus predicted.")


class FitPictureAnswer(Answer):
    kind: Kind = Field(
        description="`curve` for one numeric feature, `boundary` for two and a target with two values. "
        "Three or more classes have `regions` for two numeric features, and otherwise `confusion`."
    )
    parameters: list[str]
    rows: DrawnRows
    classes: list[str | float] | None = Field(description="What the target's 0, 1, … stand for.")
    threshold: float | None = Field(description="The level of `grid` at which the boundary lies.")
    x: Numbers | None
    y: Numbers | None
    fits: list[DrawnFit] = Field(description="One for each of `points`.")
    exact: DrawnFit | None = Field(description="The closed form, where there is one.")
    notes: list[str] = Field(description="Sentences to show with the picture.")
