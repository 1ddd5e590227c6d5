"""Chords, and the search for one that breaks convexity: what is asked, and what is answered."""

from typing import Literal

from pydantic import Field

from descentlab.operations.explore.stationary.models import RegionAnswer
from descentlab.operations.runs.models import ProblemRequest
from descentlab.schema.modelling import Answer, Numbers, NumbersWithGaps


class ChordRequest(ProblemRequest):
    """Two points, in `parameters` order, and a place between them."""

    a: list[float]
    b: list[float]
    t: float = Field(0.5, ge=0, le=1, description="The point tested is t·a + (1 − t)·b.")


class Inequality(Answer):
    """Both sides of f(t·a + (1 − t)·b) ≤ t·f(a) + (1 − t)·f(b). Null where f is undefined."""

    a: Numbers
    b: Numbers
    t: float
    point: Numbers
    loss_a: float | None
    loss_b: float | None
    left: float | None
    right: float | None
    holds: bool | None = Field(description="False only if the left side is larger by more than rounding.")


class ChordAnswer(Inequality):
    along: Numbers = Field(description="Values of t, from 0 at b to 1 at a.")
    function: NumbersWithGaps = Field(description="The left side at each.")
    chord: NumbersWithGaps = Field(description="The right side at each.")
    breaks_at: float | None = Field(description="The t at which it fails by most. Null if it never does.")
    message: str


class ConvexityAnswer(RegionAnswer):
    verdict: Literal["convex", "not_convex", "no_counterexample"] = Field(
        description="`convex` is proved, everywhere. `no_counterexample` proves nothing."
    )
    counterexample: Inequality | None
    chords_tried: int
    message: str
