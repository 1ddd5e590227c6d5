"""A verdict, as an answer holds it."""

from typing import Any, Literal

from pydantic import Field

from descentlab.schema.modelling import Answer

Code = Literal[
    "minimum",
    "saddle",
    "maximum",
    "flat",
    "still_descending",
    "noise_floor",
    "stalled",
    "oscillating",
    "diverged",
    "unbounded",
    "left_domain",
]


class Cure(Answer):
    message: str
    patch: dict[str, Any] = Field(description="A JSON merge patch (RFC 7396) for the answer's `request`.")


class Diagnosis(Answer):
    """What the end point is, whichever rule stopped the run."""

    code: Code
    message: str
    stability_limit: float | None = Field(description="The largest stable rate, where theory gives one.")
    evidence: dict[str, float | None] = Field(description="The figures that the verdict rests on.")
    cure: Cure | None = None
    alternatives: list[Cure] = Field([], description="Further cures, each to be used in place of `cure`.")
    overfits: bool = Field(
        False, description="The held-out loss is high, and an earlier step or a penalty avoids that."
    )
