"""Digits of agreement with NIST's certified regression results.

    python -m benchmarks.nist FOLDER

FOLDER holds the Statistical Reference Datasets' .dat files, linear and nonlinear, at any depth.
"""

import math
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunAnswer, RunRequest
from descentlab.operations.runs.runs import run
from descentlab.tables.storing.store import DatasetStore

HEADER_LINES = 60


def digits(found: Any, certified: Any) -> float:
    """Of the parameter that agrees least."""
    error = np.max(np.abs(np.subtract(found, certified) / certified))
    return min(15.0, -math.log10(error)) if error else 15.0


def fit(data: dict[str, Any], model: dict[str, Any], problem: dict[str, Any], **request: Any) -> RunAnswer:
    problem = {"kind": "regression", "data": data, "target": "y", "model": model, **problem}
    return run(RunRequest.model_validate({"problem": problem, **request}), Context(DatasetStore(Path())))


def linear(header: str, data: dict[str, Any]) -> str:
    certified = {
        name: float(value) for name, value in re.findall(r"^\s+(B\d+)\s+(\S+)", header, re.MULTILINE)
    }
    intercept = "B0" in certified
    degree = len(certified) - intercept if len(data) == 2 else 1
    model = {"name": "polynomial", "degree": degree} if degree > 1 else {"name": "linear"}
    problem = {"features": list(data)[1:], "intercept": intercept}
    exact = fit(data, model, problem, stop={"max_steps": 0}).fit.exact
    found = [exact.intercept] * intercept + list(exact.coefficients.values())
    return f"closed form {digits(found, list(certified.values())):4.1f}"


def nonlinear(header: str, data: dict[str, Any]) -> str:
    rows = re.findall(r"^\s+(b\d+)\s*=\s*(\S+)\s+(\S+)\s+(\S+)", header, re.MULTILINE)
    formula = re.findall(r"^\s+((?:y|log\[y\])\s*=.*?\+\s*e)\s*$", header, re.MULTILINE | re.DOTALL)[0]
    results = []
    for column in (1, 2):
        answer = fit(
            data,
            {"name": "formula", "formula": formula},
            {},
            start={row[0]: float(row[column]) for row in rows},
            method={"optimizer": "levenberg_marquardt"},
        )
        agreement = digits(answer.final.params, [float(row[3]) for row in rows])
        results.append(f"start {column} {agreement:4.1f} ({answer.steps:>3} steps, {answer.diagnosis.code})")
    return "   ".join(results)


def main(folder: str) -> None:
    for path in sorted(Path(folder).rglob("*.dat")):
        lines = path.read_text().splitlines()
        header, columns = "\n".join(lines[:HEADER_LINES]), np.loadtxt(lines[HEADER_LINES:]).T
        names = ["y", "x"] if len(columns) == 2 else ["y", *(f"x{i}" for i in range(1, len(columns)))]
        data = dict(zip(names, columns.tolist(), strict=True))
        print(f"{path.stem:<10}", (nonlinear if "Start 1" in header else linear)(header, data))


if __name__ == "__main__":
    main(sys.argv[1])
