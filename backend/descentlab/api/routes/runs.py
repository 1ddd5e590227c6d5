"""One descent, several side by side, and a grid of them."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.convergence.convergence import convergence
from descentlab.operations.lineups.lineups import line_up
from descentlab.operations.runs.runs import compare, run
from descentlab.operations.sweeps.sweeps import sweep

router = APIRouter(tags=["Runs"])

expose(
    router,
    "/runs",
    run,
    "Run one descent",
    example={
        "problem": {"kind": "function", "formula": "x^2 + 10y^2"},
        "start": {"x": 3, "y": 1},
        "method": {
            "optimizer": {"name": "momentum", "momentum": 0.9},
            "learning_rate": 0.01,
            "schedule": {"name": "step", "factor": 0.5, "every": 20},
        },
        "stop": {"max_steps": 100},
    },
)
expose(
    router,
    "/comparisons",
    compare,
    "Compare several methods",
    example={
        "problem": {"kind": "function", "preset": "rosenbrock"},
        "methods": [{"optimizer": {"name": "gd"}}, {"optimizer": {"name": "adam"}, "learning_rate": 0.05}],
        "stop": {"max_steps": 200},
    },
)
expose(
    router,
    "/convergence",
    convergence,
    "Set the runs' errors beside theory's rates",
    example={
        "problem": {"kind": "function", "formula": "x^2 + 10y^2"},
        "methods": [{"learning_rate": 0.09}],
        "stop": {"max_steps": 20},
    },
)
expose(
    router,
    "/lineups",
    line_up,
    "Set up a comparison of the variants or the schedules",
    example={"problem": {"kind": "regression", "dataset": "houses"}, "compare": "variants"},
)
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
