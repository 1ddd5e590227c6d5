"""Formulas and columns at the edge of what can be used."""

import math

import numpy as np
import pytest

from descentlab.formula.formula import parse_function
from descentlab.formula.printing import torch_expression
from descentlab.messages import say
from descentlab.messages.errors import InputError


@pytest.mark.parametrize(
    ("formula", "y", "slope"),
    [
        ("asin(max(1, y))", 0.5, 0),
        ("asin(min(y, 1)) + y^2", 2, 4),
        ("acos(max(-1, min(y, 1)))", -3, 0),
        ("sqrt(1 - min(y^2, 1))", 2, 0),
        ("asin(1 - relu(y))", -1, 0),
        ("asin(min(y, 1))", 0.6, 1.25),
    ],
)
def test_what_a_clamp_cuts_off_has_no_slope(formula, y, slope):
    assert parse_function(formula).value_and_gradient(np.array([y], float))[1] == pytest.approx(slope)


def test_a_long_maximum_is_exported_as_python_that_runs():
    formula = parse_function("max(" + ", ".join(f"{k}x - {k * k}" for k in range(300)) + ")")
    assert eval(torch_expression(formula, {"x": "x"}), {"torch": np, "x": 20.0}) == 100


def test_a_missing_function_is_spelt_out_and_not_swapped_for_another():
    with pytest.raises(InputError, match=r"1/tan\(x\)"):
        parse_function("cot x")


def test_dates_in_an_open_order_are_refused_with_the_way_to_settle_it(client):
    table = b"day,y\n01/02/2020,1\n03/04/2020,2\n05/06/2020,4\n"
    dataset = client.post("/datasets", files={"file": ("days.csv", table)}).json()["id"]
    for columns in ({"features": ["day"]}, {}):
        problem = {"kind": "regression", "dataset": dataset, "target": "y", **columns}
        (refusal,) = client.post("/runs", json={"problem": problem}).json()["detail"]
        assert refusal["msg"] == say("reading.ambiguous_date", text="01/02/2020", column="day", line=2)


def test_the_moons_sample_is_classified(client):
    (moons,) = (entry for entry in client.get("/catalog").json()["datasets"] if entry["id"] == "moons")
    answer = client.post("/runs", json={"problem": moons["problem"], "stop": {"max_steps": 3000}}).json()
    assert answer["request"]["problem"]["loss"] == "log_loss"
    assert answer["fit"]["accuracy"] > 0.95
    assert answer["final"]["loss"] < math.log(2) / 3
