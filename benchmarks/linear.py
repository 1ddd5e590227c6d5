"""Linear regression on large tables, and their upload."""

import io
import itertools
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import numpy as np
import pandas as pd
import polars as pl
from sklearn.linear_model import SGDRegressor

import descentlab
from benchmarks import jax_peer  # noqa: F401  (switches JAX to float64)
from benchmarks.harness import (
    Row,
    Wire,
    agree,
    as_form,
    linear_table,
    median_seconds,
    seconds,
    serving,
)
from descentlab.tables.reading.reader import read_table

RATE, EPOCHS = 0.001, 5
Table = tuple[np.ndarray, np.ndarray]


def scikit_sgd(table: Table, shuffle: bool) -> np.ndarray:
    fitted = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=RATE, max_iter=EPOCHS, tol=None, shuffle=shuffle
    ).fit(*table)
    return np.concatenate([fitted.intercept_, fitted.coef_])


def epochs_request(problem: dict[str, Any], **method: Any) -> dict[str, Any]:
    return {
        "problem": problem | {"loss": "half_mse"},
        "method": {"learning_rate": RATE, **method},
        "stop": {"max_epochs": EPOCHS},
    }


def stochastic(wire: Wire, problem: dict[str, Any], table: Table) -> Row:
    in_order = epochs_request(problem, variant="stochastic", sampling="in_order")
    agree(wire.post("/runs", in_order)["final"]["params"], scikit_sgd(table, shuffle=False))
    ours = median_seconds(lambda: wire.send("/runs", epochs_request(problem, variant="stochastic")))
    return Row(
        "SGD, 1M × 20, 5 epochs", ours, "scikit-learn", median_seconds(lambda: scikit_sgd(table, True)), 3
    )


def minibatch(wire: Wire, problem: dict[str, Any], table: Table) -> Row:
    design, count = np.column_stack([np.ones(len(table[1])), table[0]]), len(table[1])

    @jax.jit
    def train(design: Any, target: Any, batches: Any) -> Any:
        def step(w: Any, rows: Any) -> Any:
            batch = design[rows]
            return w - RATE * (batch @ w - target[rows]) @ batch / len(rows), None

        return jax.lax.scan(step, np.zeros(design.shape[1]), batches)[0]

    placed = jax.device_put((design, table[1]))

    def theirs(order: Callable[[int], np.ndarray]) -> Any:
        # NumPy shuffles several times faster than JAX does on a processor.
        batches = np.concatenate([order(count) for _ in range(EPOCHS)]).reshape(-1, 32)
        return train(*placed, batches).block_until_ready()

    body = epochs_request(problem, variant="minibatch", batch_size=32)
    in_order = epochs_request(problem, variant="minibatch", batch_size=32, sampling="in_order")
    agree(wire.post("/runs", in_order)["final"]["params"], theirs(np.arange))
    peer = median_seconds(lambda: theirs(np.random.default_rng(0).permutation))
    return Row(
        "Mini-batch 32, 1M × 20, 5 epochs",
        median_seconds(lambda: wire.send("/runs", body)),
        "JAX scan",
        peer,
        4,
    )


def first_batch_run(wire: Wire, problem: dict[str, Any], table: Table) -> Row:
    body = {"problem": problem, "method": {"learning_rate": RATE}, "stop": {"max_steps": 1000}}
    design, w = np.asfortranarray(np.column_stack([np.ones(len(table[1])), table[0]])), np.zeros(21)

    def theirs() -> None:
        for _ in range(1000):
            w[:] -= RATE * 2 / len(design) * ((design @ w - table[1]) @ design)

    peer, times = seconds(theirs), []
    for _ in range(3):  # Each time in a new process, which has never opened the dataset.
        with serving(data_dir=wire.server.data_dir) as fresh:
            times.append(seconds(lambda fresh=fresh: fresh.send("/runs", body)))
    agree(wire.post("/runs", body)["final"]["params"], w)
    return Row("1,000 batch steps, 1M × 20, first run", statistics.median(times), "NumPy", peer, 10)


def in_process() -> Iterator[Row]:
    table = linear_table(20_000, 8)
    settings = {
        "loss": "half_mse",
        "scaling": "none",
        "variant": "stochastic",
        "learning_rate": RATE,
        "max_epochs": EPOCHS,
    }
    loaded, fresh = descentlab.load(table), itertools.count()
    agree(
        descentlab.run(data=loaded, sampling="in_order", **settings).params, scikit_sgd(table, shuffle=False)
    )

    def from_new_arrays() -> None:
        table[1][0] = next(fresh) * 1e-6  # Other data each time, so that nothing prepared is reused.
        descentlab.run(data=table, **settings)

    peer = "scikit-learn", median_seconds(lambda: scikit_sgd(table, True)), 0.7
    again = median_seconds(lambda: descentlab.run(data=loaded, seed=next(fresh), **settings))
    yield Row("SGD, 20k × 8, 5 epochs, in process", again, *peer)
    yield Row("… as the first run on new arrays", median_seconds(from_new_arrays), *peer)


def _numbers(seed: int) -> pl.DataFrame:
    features, target = linear_table(570_000, 20, seed)
    return pl.DataFrame(features).with_columns(y=target)


def _orders(seed: int) -> pl.DataFrame:
    generator, rows = np.random.default_rng(seed), 600_000
    city = pl.Series(["Seoul", "Köln", "São Paulo", "Oslo"]).gather(generator.integers(4, size=rows))
    return pl.DataFrame(linear_table(rows, 5, seed)[0]).with_columns(
        day=pl.Series(generator.integers(15_000, 20_000, rows)).cast(pl.Date),
        city=city,
        note=city + ", gate " + pl.Series(generator.integers(10**6, size=rows)).cast(pl.String),
    )


def uploads(wire: Wire) -> Iterator[Row]:
    for kind, frame, separator, decimal in (
        ("numbers", _numbers, ",", "."),
        ("decimal commas", _numbers, ";", ","),
        ("dates, labels and quoted text", _orders, ",", "."),
    ):
        ours, reading, theirs = [], [], []
        for seed in range(5):
            table = frame(seed + ord(separator))  # No dataset is in the store already.
            content = table.write_csv(separator=separator, decimal_comma=decimal == ",").encode()
            ours.append(seconds(partial(wire.upload, as_form(content))))
            reading.append(seconds(partial(read_table, content)))
            theirs.append(seconds(partial(pd.read_csv, io.BytesIO(content), sep=separator, decimal=decimal)))
        peer = "pandas.read_csv", statistics.median(theirs)
        yield Row(f"Upload of a {len(content) / 1e6:.0f} MB CSV of {kind}", statistics.median(ours), *peer)
        yield Row("… reading it alone, in process", statistics.median(reading), *peer)


def labels(wire: Wire) -> Iterator[Row]:
    for count in (100, 1_000):
        times = []
        for seed in range(3):
            generator = np.random.default_rng(seed)
            codes, (x, noise) = generator.integers(count, size=20_000), generator.normal(size=(2, 20_000))
            y = generator.normal(size=count)[codes] + 2 * x + noise
            table = pl.DataFrame({"x": x, "shop": [f"s{code}" for code in codes], "y": y})
            dataset = wire.upload(as_form(table.write_csv().encode()))
            problem = {"kind": "regression", "dataset": dataset, "features": ["x", "shop"]}
            times.append(seconds(partial(wire.send, "/runs", {"problem": problem})))
        yield Row(f"A default fit on 20,000 rows, with {count:,} labels", statistics.median(times))


def rows() -> Iterator[Row]:
    table = linear_table(1_000_000, 20)
    with serving() as wire:
        problem = wire.store(*table)
        for measure in (stochastic, minibatch, first_batch_run):
            yield measure(wire, problem, table)
    with serving() as wire:
        yield from uploads(wire)
        yield from labels(wire)
    yield from in_process()
