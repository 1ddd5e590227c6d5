"""The server's peak memory for large work, each in a new process. Linux only.

python -m benchmarks.memory
"""

import tempfile
from typing import Any

from benchmarks.harness import as_csv, as_form, linear_table, seconds, serving

ADAM = {
    "problem": {"kind": "function", "preset": "himmelblau"},
    "method": {"optimizer": "adam", "learning_rate": 0.01},
}


def show(work: str, time: float, idle: float, peak: float) -> None:
    print(f"| {work} | {time * 1e3:,.0f} ms | {peak - idle:,.0f} MB |", flush=True)


def measure(work: str, path: str, body: dict[str, Any], **settings: Any) -> None:
    with serving(**settings) as wire:
        idle = wire.peak_megabytes()
        show(work, seconds(lambda: wire.send(path, body)), idle, wire.peak_megabytes())


def measure_table(rows: int) -> None:
    form = as_form(as_csv(*linear_table(rows, 20)))
    with tempfile.TemporaryDirectory() as folder:
        with serving(data_dir=folder) as wire:
            idle, stored = wire.peak_megabytes(), []
            time = seconds(lambda: stored.append(wire.upload(form)))
            show(f"Upload {rows:,} × 21 ({len(form) / 1e6:.0f} MB)", time, idle, wire.peak_megabytes())
        problem = {"problem": {"kind": "regression", "dataset": stored[0]}}
        measure("… 1,000 batch steps", "/runs", problem | {"stop": {"max_steps": 1000}}, data_dir=folder)
        stochastic = {"method": {"variant": "stochastic"}, "stop": {"max_epochs": 5}}
        measure("… SGD, 5 epochs", "/runs", problem | stochastic, data_dir=folder)


def measure_models(rows: int) -> None:
    features, target = linear_table(rows, 10)
    adam = {"method": {"optimizer": "adam", "learning_rate": 0.01}, "stop": {"max_steps": 100}}
    with tempfile.TemporaryDirectory() as folder:
        with serving(data_dir=folder) as wire:
            numbers, classes = wire.store(features, target), wire.store(features, (target > 0) * 1.0)
        typed = numbers | {"features": None, "model": {"name": "formula", "formula": "a tanh(b x1) + c"}}
        for work, body in {
            "Logistic, 100 Adam steps": adam | {"problem": classes | {"model": "logistic"}},
            "Network, 100 Adam steps": adam
            | {"problem": numbers | {"model": {"name": "network", "hidden": [16]}}},
            "Levenberg-Marquardt": {"problem": typed, "method": {"optimizer": "levenberg_marquardt"}},
        }.items():
            measure(f"{work}, {rows:,} rows", "/runs", body, data_dir=folder)


def main() -> None:
    print("| Work | Time | Peak above idle |\n| --- | --: | --: |")
    for steps in (1000, 10**7):
        measure(f"{steps:,} Adam steps", "/runs", ADAM | {"stop": {"max_steps": steps}})
    axes = [{"vary": f"start.{name}", "from": -5, "to": 5, "count": 256} for name in "xy"]
    for steps in (500, 5000):
        measure(
            f"256 × 256 starts × {steps:,} steps",
            "/sweeps",
            ADAM | {"stop": {"max_steps": steps}, "axes": axes},
        )
    for rows in (100_000, 1_000_000):
        measure_table(rows)
        measure_models(rows)


if __name__ == "__main__":
    main()
