"""Many descents over a grid of settings."""

from fastapi import APIRouter

from descentlab.analysis.sweeps import sweep
from descentlab.api.operations import expose

router = APIRouter(tags=["Runs"])

expose(
    router,
    "/sweeps",
    sweep,
    "Run a grid of descents",
    example={
        "problem": {"kind": "function", "formula": "x^2 + 10y^2"},
        "start": {"x": 3, "y": 1},
        "stop": {"max_steps": 200, "grad_tol": 1e-6},
        "axes": [{"vary": "learning_rate", "from": 0.001, "to": 1, "count": 16, "scale": "log"}],
    },
)
