"""A fitted model's predictions for new rows."""

from typing import Literal

from pydantic import Field

from descentlab.operations.runs.models import ProblemRequest
from descentlab.problems.regression.spec import Cells, RegressionSpec
from descentlab.schema.modelling import Answer, NumberRowsWithGaps, NumbersWithGaps
from descentlab.tables.table import DateOrder


class FittedRequest(ProblemRequest):
    problem: RegressionSpec = Field(description="As in the run. With a holdout, the seed must match too.")


class PredictionRequest(FittedRequest):
    params: list[float] = Field(fail_fast=True, description="A run's `final.params`, or `fit.exact.params`.")
    rows: Cells = Field(description="Feature name → values, in original units. Other columns are ignored.")
    decimal: Literal[".", ","] | None = Field(
        None, description="The table's decimal mark, for text such as 1,250."
    )
    date_order: DateOrder | None = Field(
        None, description="The table's date order, for text such as 03/01/2024."
    )


class PredictionAnswer(Answer):
    quantity: str = Field(description="What is predicted: the target, or a formula's head such as ln(y).")
    predictions: list[float | str | None] = Field(
        description="A number or a classifier's likeliest class for each row. Null where a feature is "
        "missing or the model is undefined."
    )
    dates: list[str | None] | None = Field(
        None, description="For a target of dates, the predictions in ISO 8601."
    )
    classes: list[str | float] | None = Field(None, description="A classifier's classes.")
    probabilities: NumbersWithGaps | NumberRowsWithGaps | None = Field(
        None,
        description="For each row, that of the second of two classes, or a list with one for each class.",
    )
    scores: NumbersWithGaps | None = Field(
        None,
        description="The hinge loss's, in place of probabilities: positive for the second class.",
    )
