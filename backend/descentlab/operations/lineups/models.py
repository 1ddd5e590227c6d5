"""A line-up: what is to be compared, and the runs that show it."""

from typing import Any, Literal

from pydantic import Field

from descentlab.defaults.planning import Start
from descentlab.operations.runs.models import ProblemRequest
from descentlab.schema.modelling import Answer


class LineupRequest(ProblemRequest):
    start: Start | None = Field(None, description="As a run's.")
    compare: Literal["variants", "schedules"] = Field(
        "variants", description="Batch, stochastic and mini-batch descent, or stochastic under each schedule."
    )


class LineupAnswer(Answer):
    """Post these to `/comparisons`, with the same problem, start and seed."""

    methods: list[dict[str, Any]]
    stop: dict[str, Any] = Field(description="With the epochs that the runs share.")
