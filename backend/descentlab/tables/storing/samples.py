"""The synthetic sample datasets. Share links name them, so an id's numbers must never change."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState  # Unlike a Generator's, its stream is the same in every NumPy.
from pydantic import Field

from descentlab.messages import say
from descentlab.schema.modelling import Answer
from descentlab.tables.table import Column, Table, make_column, make_table, note


class SampleEntry(Answer):
    id: str = Field(description="Stands wherever the id of an uploaded dataset does.")
    label: str
    summary: str = Field(description="What the sample is good for showing.")
    rows: int
    problem: dict[str, Any] = Field(description="A request's `problem` that suits the sample.")


Maker = Callable[[RandomState, int], list[Column]]


class Sample(NamedTuple):
    make: Maker
    rows: int
    seed: int
    problem: dict[str, Any]


SAMPLES: dict[str, Sample] = {}


def _sample(name: str, rows: int, seed: int, **problem: Any) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        SAMPLES[name] = Sample(make, rows, seed, {"kind": "regression", "dataset": name, **problem})
        return make

    return register


def _numbers(digits: int, **columns: Any) -> list[Column]:
    return [make_column(name, "number", np.round(values, digits) + 0.0) for name, values in columns.items()]


@_sample("tilted", 20, 321, target="y", features=["x"], scaling="none")
def _tilted(random: RandomState, rows: int) -> list[Column]:
    x = random.permutation(np.linspace(-0.8, 2.2, rows)) + random.uniform(-0.05, 0.05, rows)
    return _numbers(2, x=x, y=4 + 3 * x + random.normal(0, 1.6, rows))


@_sample("line", 60, 1, target="y", features=["x"])
def _line(random: RandomState, rows: int) -> list[Column]:
    x = random.uniform(0, 10, rows)
    return _numbers(2, x=x, y=3 + 2 * x + random.normal(0, 2, rows))


@_sample("three_points", 3, 0, target="y", features=["x"], loss="sse", scaling="none")
def _three_points(_random: RandomState, _rows: int) -> list[Column]:
    return _numbers(0, x=[0, 1, 1], y=[0, 1, 2])


@_sample("houses", 200, 2, target="price", features=["area", "rooms", "age", "district"])
def _houses(random: RandomState, rows: int) -> list[Column]:
    area = np.round(random.lognormal(7.3, 0.33, rows), -1)
    rooms = np.clip(np.round(area / 480 + random.normal(0, 0.7, rows)), 1, 8)
    age = random.randint(0, 60, rows)
    district = random.randint(0, 3, rows)
    premium = np.array([60_000, 25_000, 0])[district]
    price = 50_000 + 140 * area + 9_000 * rooms - 900 * age + premium + random.normal(0, 22_000, rows)
    return [
        *_numbers(0, area=area, rooms=rooms, age=age),
        make_column("district", "category", district.astype(float), ("centre", "riverside", "suburb")),
        *_numbers(-2, price=price),
    ]


@_sample("curve", 40, 3, target="y", features=["x"], model={"name": "polynomial", "degree": 3})
def _curve(random: RandomState, rows: int) -> list[Column]:
    x = np.linspace(-3, 3, rows) + random.uniform(-0.06, 0.06, rows)
    return _numbers(2, x=x, y=1 - 2 * x + 0.3 * x**2 + 0.4 * x**3 + random.normal(0, 0.7, rows))


@_sample("saturation", 40, 4, target="y", model={"name": "formula", "formula": "a(1 - exp(-b x))"})
def _saturation(random: RandomState, rows: int) -> list[Column]:
    x = np.linspace(0.15, 6, rows)
    return _numbers(2, x=x, y=2.5 * (1 - np.exp(-0.8 * x)) + random.normal(0, 0.09, rows))


@_sample("wave", 80, 5, target="y", model={"name": "formula", "formula": "a sin(b x)"})
def _wave(random: RandomState, rows: int) -> list[Column]:
    x = random.uniform(-4, 4, rows)
    return _numbers(2, x=x, y=1.5 * np.sin(2 * x) + random.normal(0, 0.3, rows))


def _exam(
    random: RandomState, rows: int, names: tuple[str, str, str], outcomes: tuple[str, str]
) -> list[Column]:
    passed = random.permutation(rows) % 2
    study = np.abs(4 + 2.6 * passed + random.normal(0, 1.4, rows))
    sleep = 6 + 1.1 * passed + random.normal(0, 0.9, rows)
    return [
        *_numbers(1, **{names[0]: study, names[1]: sleep}),
        make_column(names[2], "category", passed.astype(float), outcomes),
    ]


@_sample("two_classes", 200, 6, target="passed", features=["study", "sleep"], model={"name": "logistic"})
def _two_classes(random: RandomState, rows: int) -> list[Column]:
    return _exam(random, rows, ("study", "sleep", "passed"), ("no", "yes"))


@_sample("two_classes_ko", 200, 6, target="결과", features=["공부", "수면"], model={"name": "logistic"})
def _two_classes_in_korean(random: RandomState, rows: int) -> list[Column]:
    return _exam(random, rows, ("공부", "수면", "결과"), ("불합격", "합격"))


@_sample(
    "moons",
    200,
    7,
    target="moon",
    features=["x1", "x2"],
    model={"name": "network", "hidden": [8], "activation": "tanh"},
    loss="log_loss",
    l2=0.001,
)
def _moons(random: RandomState, rows: int) -> list[Column]:
    moon = random.permutation(rows) % 2
    angle = random.uniform(0, np.pi, rows)
    side = 1 - 2 * moon
    x1 = side * (np.cos(angle) - 0.5) + random.normal(0, 0.13, rows)
    x2 = side * (np.sin(angle) - 0.25) + random.normal(0, 0.13, rows)
    return _numbers(3, x1=x1, x2=x2, moon=moon)


@_sample("three_classes", 150, 9, target="species", features=["length", "width"], model={"name": "logistic"})
def _three_classes(random: RandomState, rows: int) -> list[Column]:
    kind = random.permutation(rows) % 3
    centres = np.array([[7.4, 4.0], [4.9, 2.9], [5.2, 4.9]])[kind]
    length, width = (centres + random.normal(0, [0.85, 0.62], (rows, 2))).T
    return [
        *_numbers(2, length=length, width=width),
        make_column("species", "category", kind.astype(float), ("bean", "lentil", "pea")),
    ]


@_sample("circles", 200, 10, target="ring", features=["x1", "x2"], model={"name": "logistic", "degree": 2})
def _circles(random: RandomState, rows: int) -> list[Column]:
    ring = random.permutation(rows) % 2
    angle, radius = random.uniform(0, 2 * np.pi, rows), 1 + ring + random.normal(0, 0.28, rows)
    return [
        *_numbers(2, x1=radius * np.cos(angle), x2=radius * np.sin(angle)),
        make_column("ring", "category", ring.astype(float), ("inner", "outer")),
    ]


@_sample(
    "xor",
    200,
    11,
    target="signs",
    features=["x1", "x2"],
    model={"name": "network", "hidden": [4]},
    loss="log_loss",
    l2=0.001,
)
def _xor(random: RandomState, rows: int) -> list[Column]:
    corner = random.permutation(rows) % 4
    right, up = corner % 2, corner // 2
    x1, x2 = 2 * np.array([right, up]) - 1 + random.normal(0, 0.42, (2, rows))
    return [
        *_numbers(2, x1=x1, x2=x2),
        make_column("signs", "category", (right ^ up).astype(float), ("alike", "unlike")),
    ]


@_sample(
    "spiral",
    240,
    12,
    target="class",
    features=["x1", "x2"],
    model={"name": "network", "hidden": [12]},
    loss="log_loss",
    l2=0.0003,
)
def _spiral(random: RandomState, rows: int) -> list[Column]:
    arm = random.permutation(rows) % 3
    radius = random.uniform(0.1, 1, rows)
    angle = 2 * np.pi * arm / 3 + 4.5 * radius + random.normal(0, 0.22, rows)
    return [
        *_numbers(3, x1=radius * np.cos(angle), x2=radius * np.sin(angle)),
        make_column("class", "category", arm.astype(float), ("A", "B", "C")),
    ]


@_sample("many_rows", 100_000, 8, target="y", features=["x"])
def _many_rows(random: RandomState, rows: int) -> list[Column]:
    x = random.uniform(0, 2, rows)
    return _numbers(3, x=x, y=4 + 3 * x + random.normal(0, 1, rows))


@cache
def sample_table(name: str) -> Table:
    sample = SAMPLES[name]
    columns = sample.make(RandomState(sample.seed), sample.rows)
    return replace(make_table(columns, [note("tables.synthetic")]), id=name)


def sample_entries() -> list[SampleEntry]:
    """The samples as the catalog lists them, in the current language."""
    return [
        SampleEntry(
            id=name,
            label=say(f"samples.{name}"),
            summary=say(f"samples.{name}_summary"),
            rows=sample.rows,
            problem=sample.problem,
        )
        for name, sample in SAMPLES.items()
    ]
