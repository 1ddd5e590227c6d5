"""Trajectories as CSV."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from descentlab.operations.context import Context
from descentlab.operations.exports.models import Export
from descentlab.operations.runs.comparing import plan_comparison
from descentlab.operations.runs.models import ComparisonRequest, RunAnswer, Trajectory
from descentlab.operations.runs.runs import compare
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import to_json

CELLS_AT_ONCE = 40_000
_FORMULA_MARKS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{name}" if name.lstrip().startswith(_FORMULA_MARKS) or name[:1] in ("\t", "\r") else name


def _cells(column: Any) -> list[str]:
    """orjson writes the same shortest digits as `repr`, ten times as fast."""
    return to_json(np.ascontiguousarray(column)).decode()[1:-1].replace("null", "").split(",")


def _line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def trajectories_csv(
    runs: Sequence[RunAnswer], watch: Watch | None = None, labels: Sequence[str | None] = ()
) -> str:
    """A line for each point of each run. Numbers keep every digit, and gaps are empty."""
    given = {name for run in runs for name, column in run.trajectory if column is not None}
    measures = [name for name in Trajectory.model_fields if name in given and name != "params"]
    heads = ["run", *["label"] * any(labels), "optimizer"]
    names = list(dict.fromkeys(name for run in runs for name in run.parameters))
    parameters = [f"params.{name}" if name in (*heads, *measures) else name for name in names]
    pieces = [_line([*heads, *measures, *map(as_text, parameters)])]
    for number, run in enumerate(runs, 1):
        gaps = np.full(len(run.trajectory.step), np.nan)
        own = {name: column for name, column in run.trajectory if column is not None}
        params = dict(zip(run.parameters, run.trajectory.params.T, strict=True))
        columns = [*(own.get(name, gaps) for name in measures), *(params.get(name, gaps) for name in names)]
        named = [as_text(labels[number - 1] or "")] if any(labels) else []
        label = _line([number, *named, run.request.method.optimizer.name, ""]).removesuffix("\r\n")
        lines = CELLS_AT_ONCE // len(columns) + 1
        for first in range(0, len(columns[0]), lines):
            points = zip(*(_cells(column[first : first + lines]) for column in columns), strict=True)
            pieces.append("".join([f"{label}{','.join(point)}\r\n" for point in points]))
            if watch:
                watch.proceed()
    return "".join(pieces)


def export_csv(request: ComparisonRequest, context: Context) -> Export:
    """The runs' trajectories as one table. Without `max_points`, it has as many steps as limits allow."""
    if "max_points" not in request.model_fields_set:
        changed = any("problem" in entry.changes for entry in request.methods)
        problems = (
            [plan.problem for plan in plan_comparison(request, context)[0]]
            if changed
            else [context.problem(request)]
        )
        columns = len(request.methods) * (max(len(problem.parameters) for problem in problems) + 8)
        # A number takes far longer to write than to compute, so a table gets a fifth of an answer's room.
        most = min(limits().max_points, max(2, limits().max_answer_numbers // 5 // columns))
        request = request.model_copy(update={"max_points": most})
    answer = compare(request, context)
    return Export(
        filename="descentlab-trajectory.csv",
        content=trajectories_csv(answer.runs, context.watch, answer.labels),
    )
