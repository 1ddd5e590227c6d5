"""The arithmetic of a run's steps, and practice at it."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.reviews.reviews import review
from descentlab.operations.steps.arithmetic import iterations, step
from descentlab.operations.steps.checking import check_step
from descentlab.operations.steps.practice import practice

router = APIRouter(tags=["Steps"])

_RUN = {
    "problem": {"kind": "function", "formula": "x1^2 + x1x2 + x2x3 + x3^3"},
    "start": [1, 1, 1],
    "method": {"learning_rate": 0.1},
}
_PATH = {
    "problem": {"kind": "function", "formula": "x^2 + 10y^2"},
    "method": {"optimizer": {"name": "adam"}, "learning_rate": 0.1},
    "path": [[3, 1], [2.6838, 0.6838], [2.2607, 0.2702]],
}

expose(router, "/steps", step, "Spell out one step", example=_RUN | {"step": 0})
expose(router, "/iterations", iterations, "List consecutive steps", example=_RUN | {"count": 3})
expose(
    router, "/checks", check_step, "Check a step done by hand", example=_RUN | {"answer": "(0.7, 4/5, 0.6)"}
)
expose(router, "/reviews", review, "Review a path from your own code", example=_PATH)
expose(router, "/practice", practice, "Set a practice problem", example={"kind": "momentum", "seed": 7})
