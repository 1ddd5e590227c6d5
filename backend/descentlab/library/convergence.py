"""What `convergence()` of a run or a comparison returns."""

import csv
import io
from typing import TYPE_CHECKING

import numpy as np

from descentlab.library.display import Shown, Summary
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.convergence.convergence import convergence
from descentlab.operations.convergence.models import RunConvergence
from descentlab.operations.exports.table import as_text
from descentlab.operations.figures.names import number, problem_title, run_labels
from descentlab.operations.runs.comparing import comparison_of
from descentlab.operations.runs.models import ComparisonAnswer, ComparisonRequest
from descentlab.schema.modelling import to_json
from descentlab.schema.validation import validated

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Convergence(Shown):
    """For each run, its errors from step to step, with theory's where theory applies."""

    def __init__(self, comparison: ComparisonAnswer, context: Context) -> None:
        body = comparison_of([run.request.model_dump() for run in comparison.runs], ())
        body["problem"] = comparison.runs[0].request.problem  # A Python function doesn't survive a dump.
        self.answer = convergence(validated(ComparisonRequest, body), context)
        self._title = problem_title(comparison.runs[0].request)
        self._labels = run_labels(comparison.runs, comparison.labels)

    @property
    def runs(self) -> list[RunConvergence]:
        return self.answer.runs

    def plot(self, selected: int = 0) -> "Figure":
        """The distances to the minimum, beside the `selected` run's error along each axis."""
        from descentlab.operations.figures.convergence import convergence_figure

        return convergence_figure(self.answer, self._title, self._labels, selected)

    def to_json(self) -> str:
        return to_json(self.answer).decode()

    def to_html(self) -> str:
        from descentlab.operations.figures.plots import page_of

        return page_of(self.plot())

    def to_csv(self) -> str:
        """A line for each point of each run that has a minimum."""
        text = io.StringIO()
        table, most = csv.writer(text), max(len(run.axes) for run in self.runs)
        table.writerow(["run", "step", "distance", "theory", *(f"axis_{at + 1}" for at in range(most))])
        for label, run in zip(self._labels, self.runs, strict=True):
            if run.distance is None:
                continue
            gaps = np.full(len(run.step), np.nan)
            columns = [run.distance, run.theory.distance if run.theory else gaps]
            columns += [axis.error for axis in run.axes] + [gaps] * (most - len(run.axes))
            for step, values in zip(run.step.tolist(), np.transpose(columns).tolist(), strict=True):
                table.writerow(
                    [as_text(label), step, *(value if np.isfinite(value) else "" for value in values)]
                )
        return text.getvalue()

    def _shown(self) -> Summary:
        named = list(zip(self._labels, self.runs, strict=True))
        rows = [[label, number(None if run.distance is None else run.distance[-1])] for label, run in named]
        sentences = [f"{label}: {run.message}" for label, run in named]
        return Summary(
            self._title, [[say("library.method"), say("page.distance")], *rows], sentences, headed=True
        )
