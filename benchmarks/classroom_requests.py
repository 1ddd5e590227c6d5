"""What the load test's clients send."""

import io
import random
from typing import Any

import numpy as np

from tests.servers import Server

Request = tuple[str, dict[str, Any]]

OPTIMIZERS = ("gd", "momentum", "rmsprop", "adam")
SURFACE_SHARE = 0.1
TABLE_ROWS, TABLE_FEATURES = 200_000, 20


def student_request(rng: random.Random) -> Request:
    """A formula of the student's own now and then, so that no cache can hold them all."""
    steepness = 100 if rng.random() < 0.8 else round(rng.uniform(5, 100), 4)
    problem = {"kind": "function", "formula": f"(1-x)^2 + {steepness}(y-x^2)^2"}
    if rng.random() < SURFACE_SHARE:
        return "/surfaces", {"problem": problem}
    return "/comparisons", {
        "problem": problem,
        "start": [rng.uniform(-1.5, 1.5), rng.uniform(-0.5, 1.5)],
        "methods": [{"optimizer": {"name": name}, "learning_rate": 2e-4} for name in OPTIMIZERS],
        "stop": {"max_steps": 500},
    }


def heaviest_sweep(limits: dict[str, float]) -> Request:
    side = int(limits["max_cells"] ** 0.5)
    return "/sweeps", {
        "problem": {"kind": "function", "preset": "himmelblau"},
        "method": {"optimizer": {"name": "adam"}, "learning_rate": 0.01},
        "stop": {"max_steps": int(limits["max_sweep_steps"]) // side**2},
        "axes": [{"vary": f"start.{name}", "from": -5, "to": 5, "count": side} for name in "xy"],
    }


def longest_fit(limits: dict[str, float], dataset: str, model: str) -> Request:
    features = [f"x{index}" for index in range(TABLE_FEATURES)]
    problem = {"kind": "regression", "dataset": dataset, "target": "y", "features": features}
    return "/runs", {
        "problem": problem | {"model": {"name": model}},
        "method": {"optimizer": {"name": "adam"}, "learning_rate": 1e-3, "variant": "minibatch"},
        "stop": {"max_steps": int(limits["max_steps"])},
    }


def upload_table(server: Server) -> str:
    rng = np.random.default_rng(0)
    features = rng.normal(size=(TABLE_ROWS, TABLE_FEATURES))
    table = np.column_stack([features, np.tanh(features @ rng.normal(size=TABLE_FEATURES))])
    header = ",".join([*(f"x{index}" for index in range(TABLE_FEATURES)), "y"])
    file = io.BytesIO()
    np.savetxt(file, table, "%.4f", ",", header=header, comments="")
    return server.client.post("/datasets", files={"file": file}).raise_for_status().json()["id"]


def longest_work(limits: dict[str, float], dataset: str) -> list[Request]:
    sweep = heaviest_sweep(limits)
    return [sweep, longest_fit(limits, dataset, "network"), sweep, longest_fit(limits, dataset, "linear")]


def bulkiest_work(limits: dict[str, float], dataset: str) -> list[Request]:
    """The largest answers, and the longest single steps."""
    points = int(limits["max_points"])
    every_point = {
        "problem": {"kind": "function", "preset": "rosenbrock"},
        "methods": [{"learning_rate": 1e-5}] * int(limits["max_runs"]),
        "stop": {"max_steps": points - 1},
        "max_points": points,
    }
    every_cell = heaviest_sweep(limits)[1] | {
        "stop": {"max_steps": 2},
        "include": ["final_params", "stopped_by"],
    }
    network = longest_fit(limits, dataset, "network")[1]["problem"] | {
        "model": {"name": "network", "hidden": [10]}
    }
    return [
        ("/comparisons", every_point),
        ("/sweeps", every_cell),
        ("/runs", {"problem": network, "method": {"optimizer": {"name": "levenberg_marquardt"}}}),
        ("/exports/csv", every_point),
    ]


def largest_body(limits: dict[str, float]) -> Request:
    rows = int(limits["max_body_bytes"]) // 48
    columns = np.random.default_rng(0).normal(size=(6, rows)).round(3).tolist()
    inline = {"kind": "regression", "target": "y", "data": dict(zip("abcdey", columns, strict=True))}
    return "/runs", {"problem": inline, "stop": {"max_steps": 10}}
