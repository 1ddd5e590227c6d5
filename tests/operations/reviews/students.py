"""Descents as students write them in NumPy, right and wrong. Nothing here uses Descent Lab.

Each takes the gradient, the start and the rate, and yields the point after each step.
"""

from itertools import count, islice
from typing import NamedTuple

import numpy as np


def descent(grad, w, lr):
    while True:
        w = w - lr * grad(w)
        yield w


def descent_in_place(grad, w, lr):
    w = w.copy()
    while True:
        g = grad(w)
        for i in range(len(w)):
            w[i] -= lr * g[i]
        yield w.copy()


def momentum(grad, w, lr):
    v = np.zeros_like(w)
    while True:
        v = 0.9 * v + grad(w)
        w = w - lr * v
        yield w


def heavy_ball(grad, w, lr):
    before = w
    while True:
        w, before = w - lr * grad(w) + 0.9 * (w - before), w
        yield w


def nesterov(grad, w, lr):
    v = np.zeros_like(w)
    while True:
        old, v = v, 0.9 * v - lr * grad(w)
        w = w - 0.9 * old + 1.9 * v
        yield w


def adagrad(grad, w, lr):
    cache = np.zeros_like(w)
    while True:
        g = grad(w)
        cache += g**2
        w = w - lr * g / (np.sqrt(cache) + 1e-10)
        yield w


def rmsprop(grad, w, lr, rho=0.99, root=np.sqrt):
    s = np.zeros_like(w)
    while True:
        g = grad(w)
        s = rho * s + (1 - rho) * g * g
        w = w - lr * g / (root(s) + 1e-8)
        yield w


def adam(grad, w, lr, b1=0.9, b2=0.999, times=None, corrected=(True, True)):
    b1, b2 = w.dtype.type(b1), w.dtype.type(b2)
    m, v = np.zeros_like(w), np.zeros_like(w)
    for t in times or count(1):
        g = grad(w)
        m = b1 * m + (1 - b1) * g
        v = b2 * v + (1 - b2) * g**2
        m_hat = m / (1 - b1**t) if corrected[0] else m
        v_hat = v / (1 - b2**t) if corrected[1] else v
        w = w - lr * m_hat / (np.sqrt(v_hat) + 1e-8)
        yield w


def decaying(grad, w, lr, first=0):
    for t in count(first):
        w = w - lr / (1 + 0.1 * t) * grad(w)
        yield w


def one_after_another(grad, w, lr):
    w = w.copy()
    while True:
        for i in range(len(w)):
            w[i] -= lr * grad(w)[i]
        yield w.copy()


def gradient_outside_the_loop(grad, w, lr):
    g = grad(w)
    while True:
        w = w - lr * g
        yield w


def without_zero_grad(grad, w, lr):
    g = np.zeros_like(w)
    while True:
        g = g + grad(w)
        w = w - lr * g
        yield w


def velocity_turned(grad, w, lr):
    v = np.zeros_like(w)
    while True:
        v = grad(w) - 0.9 * v
        w = w - lr * v
        yield w


def moves_before_the_velocity(grad, w, lr):
    v = np.zeros_like(w)
    while True:
        w, v = w - lr * v, 0.9 * v + grad(w)
        yield w


def looking_ahead(grad, w, lr):
    v = np.zeros_like(w)
    while True:
        v = 0.9 * v - lr * grad(w + 0.9 * v)
        w = w + v
        yield w


def adam_that_keeps_the_corrected(grad, w, lr):
    m = v = np.zeros_like(w)
    for t in count(1):
        g = grad(w)
        m = (0.9 * m + 0.1 * g) / (1 - 0.9**t)
        v = (0.999 * v + 0.001 * g**2) / (1 - 0.999**t)
        w = w - lr * m / (np.sqrt(v) + 1e-8)
        yield w


def adagrad_that_forgets(grad, w, lr):
    while True:
        g = grad(w)
        w = w - lr * g / (np.sqrt(g**2) + 1e-10)
        yield w


def with_options(code, **options):
    return lambda grad, w, lr: code(grad, w, lr, **options)


def with_gradient(code, change):
    return lambda grad, w, lr: code(lambda at: change(grad(at)), w, lr)


def first_halved(g):
    return np.concatenate([g[:1] / 2, g[1:]])


def path_of(code, grad, start, lr, steps):
    with np.errstate(all="ignore"):
        return np.array([start, *islice(code(grad, start, lr), steps)])


DECAY = {"schedule": "time", "decay": 0.1}
# The code, and the settings that it is meant to be.
RIGHT = {
    "descent": (descent, {}),
    "descent in place": (descent_in_place, {}),
    "momentum": (momentum, {"optimizer": "momentum"}),
    "heavy ball": (heavy_ball, {"optimizer": "momentum"}),
    "nesterov": (nesterov, {"optimizer": "nesterov"}),
    "adagrad": (adagrad, {"optimizer": "adagrad"}),
    "rmsprop": (rmsprop, {"optimizer": "rmsprop"}),
    "adam": (adam, {"optimizer": "adam"}),
    "decaying": (decaying, DECAY),
}


class Bug(NamedTuple):
    code: object
    meant: str  # The right code that it should have been.
    step: int  # The first wrong one.
    slip: str | None
    said: str  # A part of the message.


WRONG = {
    "ascent": Bug(with_gradient(descent, np.negative), "descent", 0, "wrong_sign", "uphill"),
    "no 2": Bug(
        with_gradient(descent, lambda g: g / 2), "descent", 0, "missing_two", "gives the same points"
    ),
    "no 2 in x": Bug(with_gradient(descent, first_halved), "descent", 0, "missing_two", "only for"),
    "a tenth": Bug(with_gradient(descent, lambda g: g * 0.1), "descent", 0, None, "a learning rate of"),
    "one after another": Bug(one_after_another, "descent", 0, "sequential", "one after another"),
    "stale gradient": Bug(gradient_outside_the_loop, "descent", 1, "old_gradient", "afresh"),
    "no zero_grad": Bug(without_zero_grad, "descent", 1, None, "zero_grad"),
    "momentum for descent": Bug(momentum, "descent", 1, None, "Momentum"),
    "velocity reset": Bug(descent, "momentum", 1, "plain_step", "plain gradient descent"),
    "no β": Bug(without_zero_grad, "momentum", 1, "momentum_left_out", "kept whole"),
    "velocity turned": Bug(velocity_turned, "momentum", 1, "velocity_sign", "sign"),
    "late velocity": Bug(moves_before_the_velocity, "momentum", 0, None, "none of the slips"),
    "looking ahead": Bug(looking_ahead, "nesterov", 0, None, "sound too"),
    "no sum": Bug(adagrad_that_forgets, "adagrad", 1, None, "back at 0"),
    "no root": Bug(with_options(rmsprop, root=abs), "rmsprop", 0, "no_root", "square root"),
    "ρ of 0.9": Bug(with_options(rmsprop, rho=0.9), "rmsprop", 0, None, "rho = 0.9"),
    "uncorrected": Bug(
        with_options(adam, corrected=(False, False)), "adam", 0, "no_bias_correction", "Adam without bias"
    ),
    "half corrected": Bug(with_options(adam, corrected=(True, False)), "adam", 0, None, "only one"),
    "t stays 1": Bug(with_options(adam, times=[1] * 1000), "adam", 1, None, "stuck at 1"),
    "t from 0": Bug(with_options(adam, times=range(1000)), "adam", 0, None, "division by zero"),
    "keeps m̂": Bug(adam_that_keeps_the_corrected, "adam", 1, None, "none of the slips"),
    "no schedule": Bug(descent, "decaying", 1, "first_rate", "schedule"),
    "t from 1": Bug(with_options(decaying, first=1), "decaying", 0, None, "first differs"),
}

# How a path reaches the review: the precision that it is computed in, and how it is then written.
FORMS = {
    "float64": (np.float64, lambda path: path),
    "float32": (np.float32, lambda path: path),
    "four decimals": (np.float64, lambda path: path.round(4)),
    "NumPy's print": (np.float32, lambda path: "\n".join(map(str, path))),
    "six digits": (np.float32, lambda path: "\n".join(",".join(f"{w:g}" for w in point) for point in path)),
}
