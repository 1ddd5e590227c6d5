"""A run's errors from step to step, and theory's."""

from typing import Literal

from pydantic import Field

from descentlab.schema.modelling import Answer, Counts, Numbers, NumbersWithGaps


class Theory(Answer):
    kind: Literal["bound", "asymptotic", "local"] = Field(
        description="`bound`: the distance is never above the line. `asymptotic`: in the long run it falls "
        "at least as steeply. `local`: so it does near this minimum, where the loss is nearly quadratic."
    )
    rate: float = Field(description="The factor for each step.")
    distance: NumbersWithGaps = Field(description="At each `step`. Null where the theory doesn't apply.")


class HessianAxis(Answer):
    """An eigenvector of the Hessian at the minimum."""

    curvature: float
    direction: Numbers
    error: NumbersWithGaps = Field(description="(params − minimum) · direction, at each `step`.")
    rate: float | None = Field(description="Theory's factor for each step, on a quadratic.")
    theory: NumbersWithGaps | None = Field(
        description="The first error's size, times that factor at each step."
    )


class RunConvergence(Answer):
    step: Counts
    rows_seen: Counts | None
    minimum: Numbers | None = Field(
        description="The one downhill from the run's end. Null if none was found."
    )
    condition_number: float | None = Field(description="Of the Hessian there. Null where it is singular.")
    distance: NumbersWithGaps | None
    axes: list[HessianAxis] = Field(description="From the flattest. Of more than six, three from each end.")
    theory: Theory | None
    message: str = Field(description="What theory says, or why there is no line.")


class ConvergenceAnswer(Answer):
    runs: list[RunConvergence]
