"""A fitted model's predictions for new rows."""

from pydantic import Field

from descentlab.operations.runs.models import ProblemRequest
from descentlab.problems.regression.spec import Cells, RegressionSpec
from descentlab.schema.modelling import Answer, NumbersWithGaps


class FittedRequest(ProblemRequest):
    problem: RegressionSpec = Field(description="As in the run. With a holdout, the seed must match too.")


class PredictionRequest(FittedRequest):
    params: list[float] = Field(fail_fast=True, description="A run's `final.params`, or `fit.exact.params`.")
    rows: Cells = Field(description="Feature name → values, in original units. Other columns are ignored.")


class PredictionAnswer(Answer):
    predictions: list[float | str | None] = Field(
        description="A number or a classifier's likelier class for each row. Null where a feature is missing "
        "or the model is undefined."
    )
    classes: list[str | float] | None = Field(description="A classifier's two classes.")
    probabilities: NumbersWithGaps | None = Field(description="For each row, that of the second class.")
