"""A review of a path: what is asked, and what is answered."""

from pydantic import Field

from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.operations.runs.models import ProblemRequest, RunRequest, Trajectory
from descentlab.operations.steps.models import Slip
from descentlab.schema.modelling import Answer, NumbersWithGaps

Rows = list[list[float | None]]


class ReviewRequest(ProblemRequest):
    """A run's request without `start`, and the points that someone's own code produced."""

    path: Rows | list[float | None] | str = Field(
        description="Every point, beginning with the start, in `parameters` order. Null stands for NaN or "
        "infinity. A text is read as a CSV, a list, or what NumPy, torch or a loop's `print` wrote."
    )
    method: Method = Field(Method(), description="Without `sampling`, batches may be in row order.")
    stop: Stop = Field(Stop(), description="Only sets a schedule's length, which by default is the path's.")
    max_points: int = Field(1000, ge=2, description="A longer trajectory is thinned to at most this many.")


class ReviewAnswer(Answer):
    agrees: bool = Field(description="Every step is this method's, within the precision of the numbers.")
    first_difference: int | None = Field(description="The first step that isn't, counted as in `/steps`.")
    slip: Slip | None = Field(description="The usual mistake that gives the whole path, if one does.")
    message: str
    fits: Method | None = Field(description="Another method or rate that gives the whole path, if one does.")
    given: NumbersWithGaps | None = Field(description="The point that the first differing step led to.")
    expected: NumbersWithGaps | None = Field(description="Where that step should have led.")
    parameters: list[str]
    steps: int = Field(description="The updates in the path.")
    request: RunRequest = Field(description="The right run from the path's start, for `/runs` and `/steps`.")
    trajectory: Trajectory = Field(description="Of the given points, as far as their loss is finite.")
    notes: list[str] = Field(description="How the path was read, and what of it couldn't be checked.")
