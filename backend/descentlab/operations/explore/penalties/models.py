"""The path of the weights over a penalty: what is asked, and what is answered."""

from typing import Literal

from pydantic import Field

from descentlab.operations.runs.models import ProblemRequest
from descentlab.schema.modelling import Answer, NumberRowsWithGaps, Numbers, NumbersWithGaps


class PenaltyPathRequest(ProblemRequest):
    """A fit with a smooth, convex loss. Its other penalty stays as it is."""

    penalty: Literal["l2", "l1"] = "l2"
    count: int = Field(60, ge=2, le=500, description="About so many strengths, each rounded to two digits.")


class PenaltyPathAnswer(Answer):
    """The minimum at each strength. Its numbers are null where it wasn't found."""

    penalty: Literal["l2", "l1"]
    strengths: Numbers = Field(description="Ascending, to where next to nothing is left of the weights.")
    parameters: list[str] = Field(description="Those that the penalty acts on, from the largest.")
    weights: NumberRowsWithGaps = Field(description="For each of `parameters`, its value at each strength.")
    nonzero: NumbersWithGaps = Field(description="How many weights aren't exactly 0.")
    training_loss: NumbersWithGaps = Field(description="Without the penalties.")
    holdout_loss: NumbersWithGaps | None
    best: float | None = Field(description="The strength with the least held-out loss.")
    complete: bool = Field(description="False if time ran out.")
