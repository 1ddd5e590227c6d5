"""A challenge and an attempt at it: what is asked, and what is answered."""

from typing import Annotated, Any, Literal

from pydantic import Field

from descentlab.operations.runs.models import RunRequest
from descentlab.schema.modelling import Answer, Request


class Challenge(Request):
    """Only `request` is required."""

    request: RunRequest = Field(description="The run that students begin with.")
    allow: list[Annotated[str, Field(max_length=100)]] | None = Field(
        None,
        min_length=1,
        max_length=30,
        description="The names of the `controls` that may change. By default the rate, and momentum if the "
        "optimizer has it.",
    )
    goal: Literal["minimum", "loss"] | None = Field(
        None, description="By default `loss` if `target_loss` is given, and else `minimum`."
    )
    steps: int | None = Field(
        None, ge=1, le=100_000, description="By default half as many again as the best needs; 100 for a loss."
    )
    target_loss: float | None = Field(
        None,
        description="The most that the loss may be after `steps`. By default, a tenth of the map meets it.",
    )


class Control(Answer):
    name: str = Field(description="Its path within `method`.")
    label: str


class Score(Answer):
    met: bool
    steps: int | None = Field(
        description="The steps in which the run reached the minimum. Null if it didn't."
    )
    loss: float = Field(description="At the run's end.")


class Best(Score):
    """The rate map's best cell, run again and judged like an attempt."""

    patch: dict[str, Any] = Field(description="A JSON merge patch for `method` that applies it.")


class ChallengeAnswer(Answer):
    challenge: Challenge = Field(description="With every default filled in. A link holds this.")
    task: str = Field(description="The goal, as a sentence.")
    controls: list[Control] = Field(description="All that could be allowed.")
    best: Best | None = Field(description="Null where the map finds none, or varies nothing that is allowed.")
    opening: Score = Field(description="Of the run that students begin with.")
    notes: list[str] = Field(description="For the lecturer: whether it can be met, and how.")


class AttemptRequest(Request):
    challenge: Challenge
    attempt: RunRequest = Field(description="The challenge's filled `request`, with allowed changes only.")


class AttemptAnswer(Score):
    task: str = Field(description="The goal, as a sentence.")
    message: str = Field(description="Whether the goal is met, and if not, what is missing.")
    best: Score | None = Field(description="The rate map's, without its settings.")
    comparison: str = Field(description="How close the attempt is to `best`. Empty without one.")
