"""Simulated students, who work each step out in plain Python and round as they go."""

import math
import random
from collections import Counter
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from tests.descents import regression, request
from tests.operations.steps.asking import check


def decimals(places, mode=ROUND_HALF_UP):
    return lambda value: float(Decimal(f"{value:.12g}").quantize(Decimal(10) ** -places, mode))


def digits(count):
    return lambda value: decimals(count - 1 - Decimal(f"{value:.12g}").adjusted())(value)


def exact(value):
    return value


def single(value):
    return float(np.float32(value))


def problem_of(dice):
    """The problem, and its gradient with every term rounded by `r`."""
    a, b, c = (dice.choice([1, 2, 3, 0.5, 1.5]) for _ in range(3))
    xs = [dice.randint(1, 30) / 10 for _ in range(3)]
    ys = [dice.randint(-90, 90) / 10 for _ in xs]

    def of_line(w0, w1, r):
        residuals = [r(w0 + w1 * x - y) for x, y in zip(xs, ys, strict=True)]
        return 2 * sum(residuals) / 3, 2 * sum(r(e * x) for e, x in zip(residuals, xs, strict=True)) / 3

    return dice.choice(
        [
            (f"{a}x^2 + {c}xy + {b}y^2", lambda x, y, r: (r(2 * a * x) + r(c * y), r(c * x) + r(2 * b * y))),
            (
                f"{a}sin(x) + exp(y) + {c}xy",
                lambda x, y, r: (a * r(math.cos(x)) + r(c * y), r(math.exp(y)) + r(c * x)),
            ),
            (
                f"ln(1 + x^2) + {b}(y - x/3)^2",
                lambda x, y, r: (r(2 * x / (1 + x * x)) - r(2 * b * (y - x / 3) / 3), 2 * b * r(y - x / 3)),
            ),
            (regression({"x": xs, "y": ys}, scaling="none"), of_line),
        ]
    )


def worked(gradient, w, rate, optimizer, steps, r, slip=1.0):
    """`slip` multiplies the largest entry of the last move."""
    m, v = [0.0, 0.0], [0.0, 0.0]
    for t in range(1, steps + 1):
        g = [r(entry) for entry in gradient(*w, r)]
        if optimizer == "adam":  # The averages are small, so they are kept in the calculator.
            m = [0.9 * old + 0.1 * new for old, new in zip(m, g, strict=True)]
            v = [0.999 * old + 0.001 * new**2 for old, new in zip(v, g, strict=True)]
            roots = [r(math.sqrt(entry / (1 - 0.999**t))) + 1e-8 for entry in v]
            direction = [r(r(mean / (1 - 0.9**t)) / root) for mean, root in zip(m, roots, strict=True)]
        else:
            kept = 0.9 if optimizer == "momentum" else 0.0
            direction = m = [r(kept * old + new) for old, new in zip(m, g, strict=True)]
        move = [rate * entry for entry in direction]
        if t == steps:
            move[int(np.argmax(np.abs(move)))] *= slip
        w = [old - part for old, part in zip(w, move, strict=True)]
        w = [decimals(4)(entry) if r not in (exact, single) and t < steps else entry for entry in w]
    return w


def marks(count, r, shown, slips=(1.0,)):
    dice, verdicts = random.Random(0), Counter()
    for _ in range(count):
        problem, gradient = problem_of(dice)
        start = [dice.choice([-2, -1.5, -1, 0.5, 1, 1.2, 2]) for _ in "xy"]
        rate, steps = dice.choice([0.05, 0.1, 0.2, 0.3]), dice.choice([1, 1, 2])
        optimizer = dice.choice(["gd", "gd", "momentum", "adam"])
        if min(map(abs, gradient(*start, exact))) < 0.3:  # Nobody would carry so few digits through that.
            continue
        answer = worked(gradient, start, rate, optimizer, steps, r, dice.choice(slips))
        body = request(problem, start, rate=rate, optimizer=optimizer)
        verdicts[check(body, ", ".join(shown.format(entry) for entry in answer), at=steps - 1).verdict] += 1
    return verdicts


@pytest.mark.parametrize(
    ("carried", "shown", "share_right"),
    [
        (exact, "{:.3f}", 1.0),
        (exact, "{:.4g}", 0.97),
        (single, "{!r}", 1.0),
        (digits(4), "{:.4f}", 0.97),
        (digits(3), "{:.3f}", 0.9),
        (digits(3), "{:.6g}", 0.85),
        (decimals(3), "{:.3f}", 0.97),
        (decimals(3, ROUND_DOWN), "{:.3f}", 0.97),
        (decimals(2), "{:.3f}", 0.85),
        (decimals(2), "{:.2f}", 0.85),
    ],
)
@pytest.mark.slow
def test_right_work_is_never_marked_wrong(carried, shown, share_right):
    verdicts = marks(120, carried, shown)
    assert not verdicts["wrong"]
    assert verdicts["right"] >= share_right * verdicts.total() > 40


@pytest.mark.parametrize("carried", [exact, digits(3)])
@pytest.mark.slow
def test_a_step_that_is_a_tenth_off_or_more_is_never_marked_right(carried):
    verdicts = marks(120, carried, "{:.4f}", slips=(0.9, 1.1, 0.5, 2, -1, 10, 0))
    assert not verdicts["right"]
    assert verdicts["wrong"] >= 0.9 * verdicts.total() > 60
