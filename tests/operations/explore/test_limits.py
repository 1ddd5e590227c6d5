"""Bad input, limits, deadlines and progress, for every operation."""

import pytest

from descentlab.messages.errors import InputError
from descentlab.operations.explore.basins.basins import basins
from descentlab.operations.explore.basins.seeds import many_seeds
from descentlab.operations.explore.convexity.convexity import chord, convexity
from descentlab.operations.explore.rates.race import race
from descentlab.operations.explore.rates.scans import map_rates, scan_rates
from descentlab.operations.explore.stationary.stationary import stationary_points
from descentlab.runtime.watch import Watch
from tests.operations.explore.asking import ask, square

NEVER_ENDS = {"method": {"noise": 1}, "stop": {"max_steps": 300_000}}
LONG_WORK = [
    (basins, NEVER_ENDS | {"columns": 16}),
    (scan_rates, NEVER_ENDS),
    (map_rates, NEVER_ENDS | {"count": 4}),
    (many_seeds, NEVER_ENDS | {"count": 6}),
    (race, {"methods": [{"noise": 1}, {"optimizer": "bfgs"}], "budget": 100_000}),
]


@pytest.mark.parametrize(
    ("operation", "fields", "loc"),
    [
        (basins, {"columns": 10**9}, ("columns",)),
        (basins, {"columns": 256, "stop": {"max_steps": 10**6}}, ("stop",)),
        (basins, {"axes": ["x", "z"]}, ("axes",)),
        (scan_rates, {"count": 10**400}, ("count",)),
        (scan_rates, {"low": 2, "high": 1}, ("high",)),
        (map_rates, {"count": 100_000}, ("count",)),
        (many_seeds, {"count": 10**7}, ("count",)),
        (many_seeds, {"seed": 2**63 - 2}, ("count",)),
        (race, {"methods": [{}] * 9}, ("methods",)),
        (race, {"methods": [{}], "budget": 10**12}, ("budget",)),
        (race, {"methods": [{}, {"variant": "stochastic"}]}, ("methods", 1, "variant")),
        (stationary_points, {"axes": ["x", "x"]}, ("axes",)),
        (stationary_points, {"view": {"x": [1, 1], "y": [0, 1]}}, ("view",)),
        (convexity, {"view": {"x": [0, 1]}}, ("view",)),
        (convexity, {"through": [1]}, ("through",)),
        (chord, {"a": [1, 2], "b": [1]}, ("b",)),
    ],
)
def test_refusals_name_the_field(operation, fields, loc):
    with pytest.raises(InputError) as refusal:
        ask(operation, "himmelblau", **fields)
    assert refusal.value.loc[: len(loc)] == loc
    assert "{" not in str(refusal.value)


@pytest.mark.parametrize(("operation", "fields"), [*LONG_WORK, (stationary_points, {})])
def test_when_time_is_up_the_answer_says_so(operation, fields):
    assert ask(operation, "himmelblau", Watch(seconds=0), **fields)["complete"] is False


@pytest.mark.parametrize(("operation", "fields"), LONG_WORK)
def test_progress_only_goes_forward(operation, fields):
    heard = []
    assert ask(operation, "himmelblau", Watch(listener=heard.append), **fields)["complete"]
    assert heard
    assert heard == sorted(heard)
    assert 0 <= heard[0] <= heard[-1] <= 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "formula",
    [
        "0x + 0y",
        "1e300(x^2 + y^2)",
        "1e-300xy",
        "exp(x^2) - y",
        "sqrt(1 - x^2 - y^2)",
        "|x - y| + 1/y",
        "x + y",
        "1e308x + y",
    ],
)
def test_awkward_functions_and_views_get_an_answer(formula):
    run = {"start": [0.3, 0.4], "stop": {"max_steps": 50}}
    for view in (square(2), square(1e100), square(1e-200), {"x": [1e9, 1e9 + 1e-3], "y": [5, 6]}):
        assert sum(ask(basins, formula, view=view, columns=6, **run)["shares"].values()) == pytest.approx(1)
        assert all(
            point["loss"] is not None for point in ask(stationary_points, formula, view=view)["points"]
        )
        assert ask(convexity, formula, view=view)["message"]
    assert ask(chord, formula, a=[1e308, 0], b=[-1e308, 1])["message"]
    for answer in (
        ask(scan_rates, formula, **run),
        ask(many_seeds, formula, count=5, start="random", stop=run["stop"]),
        ask(race, formula, start=run["start"], methods=[{}, {"optimizer": "bfgs"}], budget=20),
    ):
        low, high = answer["loss_axis"]["range"]
        assert low < high
        assert low > 0 or not answer["loss_axis"]["log"]
    assert ask(map_rates, formula, count=4, **run)["message"]


@pytest.mark.parametrize("optimizer", ["adam", "bfgs"])
def test_a_race_begins_no_trial_once_time_is_up(optimizer):
    def end_early(done):
        if done > 0:
            watch.deadline = 0

    watch = Watch(listener=end_early)
    answer = ask(race, "x^2 + 10y^2", watch, start=[3, 1], methods=[{"optimizer": optimizer}] * 3, budget=9)
    first, *others = answer["entrants"]
    assert not answer["complete"]
    assert first["loss"] < 19
    assert first["untuned_loss"] == 19
    for entrant in others:
        assert (entrant["loss"], entrant["steps"], entrant["spent"], entrant["curve"]) == (19, 0, 0, [19])
