"""Challenges: a fixed problem with a goal."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.challenges.challenges import judge_attempt, set_challenge

router = APIRouter(tags=["Challenges"])

_RUN = {
    "problem": {"kind": "function", "formula": "x^2 + 10y^2"},
    "start": [3, 1],
    "method": {"learning_rate": 0.01},
    "stop": {"max_steps": 500, "converged": True},
}
_CHALLENGE = {"request": _RUN, "steps": 150}

expose(router, "/challenges", set_challenge, "Set a challenge", example=_CHALLENGE)
expose(
    router,
    "/attempts",
    judge_attempt,
    "Judge an attempt at a challenge",
    example={"challenge": _CHALLENGE, "attempt": _RUN | {"method": {"learning_rate": 0.09}}},
)
