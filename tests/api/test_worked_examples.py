"""Answers that books and courses print, asked for over HTTP."""

import pytest

from tests.descents import request

BOWL, CORNER = "0.1x1^2 + 2x2^2", [-5, -2]
EPS_INSIDE = {"eps": 1e-6, "eps_inside_root": True}

# Zhang, Lipton, Li and Smola, Dive into Deep Learning, chapter "Optimization Algorithms".
FROM_THE_BOOK = {
    "small rate": (request("x^2", [10], 10, rate=0.2), [0.060466]),
    "large rate": (request("x^2", [10], 10, rate=1.1), [61.917364]),
    "narrow bowl": (request(BOWL, CORNER, 20, rate=0.6), [-0.387814, -1673.365109]),
    "momentum": (
        request(BOWL, CORNER, 20, rate=0.6, optimizer={"name": "momentum", "momentum": 0.5}),
        [0.007188, 0.002553],
    ),
    "adagrad": (
        request(BOWL, CORNER, 20, rate=0.4, optimizer={"name": "adagrad", **EPS_INSIDE}),
        [-2.382563, -0.158591],
    ),
    "rmsprop": (
        request(BOWL, CORNER, 20, rate=0.4, optimizer={"name": "rmsprop", "rho": 0.9, **EPS_INSIDE}),
        [-0.010599, 0],
    ),
}


def run(client, body):
    response = client.post("/runs", json=body)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize(("body", "printed"), FROM_THE_BOOK.values(), ids=FROM_THE_BOOK)
def test_dive_into_deep_learning(client, body, printed):
    assert run(client, body)["final"]["params"] == pytest.approx(printed, abs=5e-7)


def test_newton_climbs_to_the_maximum_that_the_book_prints(client):
    answer = run(client, request("x cos(0.15 pi x)", [10], 10, rate=1, optimizer="newton"))
    assert answer["final"]["params"] == pytest.approx([26.8341], abs=5e-5)
    assert answer["diagnosis"]["code"] == "maximum"


def test_one_step_in_three_variables_from_lecture_notes(client):
    # The gradient at (1, 1, 1) is (3, 2, 4).
    answer = run(client, request("x_1^2 + x_1x_2 + x_2x_3 + x_3^3", [1, 1, 1], 1, rate=0.1))
    assert answer["final"]["params"] == pytest.approx([0.7, 0.8, 0.6], abs=1e-12)


def test_a_hundred_steps_on_the_quadratic_from_lecture_notes(client):
    formula = "E(w_{0}, w_{1}) = 2w_{1}^{2} + 3w_{0}^{2} - 6w_{1} - 6w_{0} + 4w_{1}w_{0} + 5"
    path = run(client, request(formula, [1, 1], 100, rate=0.1))["trajectory"]["params"]
    assert path[100] == pytest.approx([6.420208925e-05, 1.49991777147884], abs=1e-12)
    # What the notes print as the end is w0 after 98 steps and w1 after 97.
    assert [path[98][0], path[97][1]] == pytest.approx([0.00007713, 1.49989171], abs=1e-8)
