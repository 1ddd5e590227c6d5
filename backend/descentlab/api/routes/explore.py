"""Maps of many runs, stationary points and convexity."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.explore.basins.basins import basins
from descentlab.operations.explore.basins.seeds import many_seeds
from descentlab.operations.explore.convexity.convexity import chord, convexity
from descentlab.operations.explore.penalties.paths import penalty_path
from descentlab.operations.explore.rates.race import race
from descentlab.operations.explore.rates.scans import map_rates, scan_rates
from descentlab.operations.explore.stationary.stationary import stationary_points

router = APIRouter(tags=["Explore"])

_HIMMELBLAU = {"problem": {"kind": "function", "preset": "himmelblau"}}
_VALLEY = {"problem": {"kind": "function", "formula": "x^2 + 10y^2"}, "start": {"x": 3, "y": 1}}

expose(
    router,
    "/basins",
    basins,
    "Map where each start ends",
    example={**_HIMMELBLAU, "method": {"optimizer": {"name": "newton"}}, "columns": 8},
)
expose(router, "/rate-scans", scan_rates, "Try many learning rates", example={**_VALLEY, "count": 16})
expose(router, "/rate-maps", map_rates, "Map learning rate against momentum", example={**_VALLEY, "count": 8})
expose(
    router,
    "/races",
    race,
    "Tune methods on an equal budget and compare them",
    example={**_VALLEY, "methods": [{"optimizer": {"name": name}} for name in ("gd", "adam")], "budget": 30},
)
expose(
    router,
    "/seeds",
    many_seeds,
    "Repeat a run with many seeds",
    example={**_HIMMELBLAU, "start": "random", "stop": {"max_steps": 100}, "count": 10},
)
expose(
    router,
    "/penalty-paths",
    penalty_path,
    "Follow a fit's weights as its penalty grows",
    example={"problem": {"kind": "regression", "dataset": "houses"}, "penalty": "l1", "count": 8},
)
expose(router, "/stationary-points", stationary_points, "Find the stationary points", example=_HIMMELBLAU)
expose(
    router,
    "/chords",
    chord,
    "Compare a chord with the function",
    example={**_HIMMELBLAU, "a": [3, 2], "b": [-2.8, 3.1], "t": 0.5},
)
expose(router, "/convexity", convexity, "Prove convexity, or look for a counterexample", example=_HIMMELBLAU)
