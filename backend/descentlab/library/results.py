"""What `run`, `compare` and `sweep` return."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from descentlab.engine.stopping import StoppedBy
from descentlab.library import summaries
from descentlab.library.convergence import Convergence
from descentlab.library.data import identified, new_rows
from descentlab.library.display import Shown, Summary
from descentlab.library.functions import as_body
from descentlab.library.links import link_to, portable
from descentlab.library.talks import Scene, Slider, scene_of, slider_entry, talk
from descentlab.messages.errors import InputError
from descentlab.operations.animations.models import Look
from descentlab.operations.context import Context
from descentlab.operations.exports.table import trajectories_csv
from descentlab.operations.figures.names import run_labels
from descentlab.operations.runs.comparing import comparison_of
from descentlab.operations.runs.models import ComparisonAnswer, Final, RunAnswer, Trajectory
from descentlab.operations.sweeps.models import Included, SweepAnswer
from descentlab.outcome.models import Diagnosis
from descentlab.problems.regression.fit import Fit
from descentlab.problems.regression.predicting import predict_table
from descentlab.problems.regression.regression import Regression
from descentlab.runtime.lazy import cached_property
from descentlab.schema.modelling import to_json
from descentlab.schema.validation import validated
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.table import Table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

A = TypeVar("A", RunAnswer, ComparisonAnswer, SweepAnswer)
D = TypeVar("D", RunAnswer, ComparisonAnswer)
Floats = NDArray[np.float64]
Axes = Sequence[str] | Literal["principal"] | None


class _Result(Shown, Generic[A]):
    def __init__(self, answer: A, table: Table | None) -> None:
        self._answer: A = answer
        self._table = table

    @cached_property
    def answer(self) -> A:
        """As the REST API answers, with NumPy arrays for its lists of numbers."""
        return self._answer

    @cached_property
    def _public_table(self) -> Table | None:
        return identified(self._table) if self._table else None

    @property
    def request(self) -> dict[str, Any]:
        """With every default filled in. Passing or posting it repeats the work."""
        raise NotImplementedError

    def plot(self) -> "Figure":
        raise NotImplementedError

    def to_json(self) -> str:
        """The answer as the REST API sends it."""
        return to_json(self.answer).decode()

    def link(self, server: str | None = None, *, store: bool = False) -> str:
        """The address that opens this in the playground at `server`, by default `descentlab serve`'s own.

        A small table travels in the link. A larger one must be on the server: upload the same file there,
        or pass `store=True` to save it among this computer's datasets.
        """
        request = {name: value for name, value in self.request.items() if name not in ("axes", "include")}
        return link_to(request, self._public_table, server, store)

    def _context(self) -> Context:
        store = DatasetStore()
        if self._table:
            store.hold(self._table)
        return Context(store)

    def _as_comparison(self) -> ComparisonAnswer:
        raise InputError("animation.needs_runs")

    def _plot_runs(self, axes: Axes, selected: int, play: bool) -> "Figure":
        from descentlab.operations.figures.showing import shown_figure

        return shown_figure(self._as_comparison(), self._context(), axes, selected, play)

    def _film(self, look: dict[str, Any]) -> bytes:
        from descentlab.operations.animations.filming import film

        return film(self._as_comparison(), validated(Look, look), self._context())

    def to_gif(self, **look: Any) -> bytes:
        """The runs step by step, on the landscape and beside the loss curves, as a GIF that loops.

        `seconds` is the length of the movement, and `width` is in pixels. `curves=False` leaves the landscape
        alone, and `contour_values=True` writes the loss on its contours. `axes` and `selected` are `plot`'s.
        """
        return self._film(look | {"format": "gif"})

    def to_mp4(self, **look: Any) -> bytes:
        """As `to_gif`, as H.264 video. It needs the extra `video`."""
        return self._film(look | {"format": "mp4"})


class _Descents(_Result[D]):
    """One run or several, which the page can show."""

    def convergence(self) -> Convergence:
        """The distance to the minimum and the error along the Hessian's axes, beside theory's rates."""
        return Convergence(self._as_comparison(), self._context())

    def scene(
        self, title: str = "", note: str = "", *, slider: Slider = None, show: Sequence[str] | None = None
    ) -> Scene:
        """This as a scene for `descentlab.talk`.

        `slider` is a setting's name, such as "learning_rate", "momentum" or a constant's, or has a range as a
        sweep's axis does: `{"learning_rate": (0.01, 0.11, 11)}`. `show` names the pictures and the controls.
        """
        request = portable(self.request, self._public_table) if self._table else self.request
        chosen = {"title": title, "note": note, "show": show, "slider": slider_entry(slider)}
        return scene_of(request, self._as_comparison(), (self._table, self._public_table), chosen)

    def to_html(
        self, title: str = "", note: str = "", *, slider: Slider = None, show: Sequence[str] | None = None
    ) -> str:
        """The playground's pictures as one web page that needs no server. The arguments are `scene`'s."""
        return talk([self.scene(title, note, slider=slider, show=show)]).to_html()


class Run(_Descents[RunAnswer]):
    """One descent."""

    @cached_property
    def answer(self) -> RunAnswer:
        """Names its table by the real id, which the run itself did without."""
        answer, table = self._answer, self._public_table
        if table is None or table is self._table:
            return answer
        problem = answer.request.problem.model_copy(update={"dataset": table.id})
        return answer.model_copy(update={"request": answer.request.model_copy(update={"problem": problem})})

    @property
    def parameters(self) -> list[str]:
        return self._answer.parameters

    @property
    def params(self) -> Floats:
        """The end point, in the order of `parameters`. A fit's original units are in `fit`."""
        return self._answer.final.params

    @property
    def loss(self) -> float:
        """At the end point."""
        return self._answer.final.loss

    @property
    def final(self) -> Final:
        return self._answer.final

    @property
    def steps(self) -> int:
        return self._answer.steps

    @property
    def stopped_by(self) -> StoppedBy:
        return self._answer.stopped_by

    @property
    def diagnosis(self) -> Diagnosis:
        return self._answer.diagnosis

    @property
    def trajectory(self) -> Trajectory:
        return self._answer.trajectory

    @property
    def estimated(self) -> tuple[str, ...]:
        """Which of a Python function's "gradient" and "hessian" came from finite differences."""
        return getattr(self._answer.request.problem, "estimated", ())

    @property
    def fit(self) -> Fit | None:
        return self._answer.fit

    @property
    def request(self) -> dict[str, Any]:
        return as_body(self.answer.request)

    def plot(self, axes: Axes = None, *, play: bool = False) -> "Figure":
        """The path on the landscape, the loss curve, and any data with its fit or boundary.

        `axes` names the parameters of a slice. `play` adds a button and a slider that go through the steps.
        """
        return self._plot_runs(axes, 0, play)

    def _as_comparison(self) -> ComparisonAnswer:
        return ComparisonAnswer(runs=[self._answer], labels=[None], landscapes=[0], spaces=[0])

    def to_csv(self) -> str:
        """A line for each point of the trajectory."""
        return trajectories_csv([self._answer])

    def predict(self, rows: Any) -> Floats:
        """For each row a value, or a classifier's probability of `fit.classes[1]`. NaN where one is missing.

        With three or more classes, a row has a probability for each. The hinge loss gives a score instead,
        which is positive for `fit.classes[1]`.
        `rows` is anything that `data` takes, in original units. Unnamed columns are the features in order.
        """
        problem = self._context().problem(self._answer.request)
        if not isinstance(problem, Regression):
            raise InputError("library.predict_needs_fit")
        return predict_table(problem, self.params, new_rows(rows, list(problem.selection.features)))

    def _shown(self) -> Summary:
        return summaries.run_summary(self._answer, self._table)


class Comparison(_Descents[ComparisonAnswer]):
    """A sequence of runs, one for each method."""

    @property
    def runs(self) -> list[Run]:
        table = self._table
        return [
            Run(
                answer,
                table if table and getattr(answer.request.problem, "dataset", None) == table.id else None,
            )
            for answer in self.answer.runs
        ]

    def __len__(self) -> int:
        return len(self.answer.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __getitem__(self, index: int) -> Run:
        return self.runs[index]

    @property
    def request(self) -> dict[str, Any]:
        return comparison_of([run.request for run in self], self.answer.labels)

    @property
    def labels(self) -> list[str]:
        """What each run is called in legends."""
        return run_labels(self.answer.runs, self.answer.labels)

    def plot(self, axes: Axes = None, selected: int = 0, *, play: bool = False) -> "Figure":
        """The paths on the `selected` run's landscape, and the loss curves. The rest is as for a run."""
        return self._plot_runs(axes, selected, play)

    def _as_comparison(self) -> ComparisonAnswer:
        return self.answer

    def to_csv(self) -> str:
        """A line for each point of each trajectory."""
        return trajectories_csv(self.answer.runs, labels=self.answer.labels)

    def _shown(self) -> Summary:
        return summaries.comparison_summary(self.answer, self._table)


class Sweep(_Result[SweepAnswer]):
    """How each run of a grid ended. Arrays are indexed by the first axis, then the second."""

    @property
    def axes(self) -> dict[str, Floats]:
        return {axis.vary: axis.values for axis in self.answer.axes}

    @property
    def final_loss(self) -> Floats:
        """NaN where the run's numbers stopped being finite."""
        return self.answer.final_loss

    @property
    def steps(self) -> NDArray[np.int64]:
        return self.answer.steps

    @property
    def final_params(self) -> Floats | None:
        """Asked for with `include=["final_params"]`."""
        return self.answer.final_params

    @property
    def holdout_loss(self) -> Floats | None:
        """Asked for with `include=["holdout_loss"]`."""
        return self.answer.holdout_loss

    @property
    def best(self) -> dict[str, float] | None:
        """The values of the cell with the lowest final loss."""
        if (cell := summaries.best_cell(self.answer)) is None:
            return None
        return {name: values.item(at) for (name, values), at in zip(self.axes.items(), cell, strict=True)}

    @property
    def request(self) -> dict[str, Any]:
        answer = self.answer
        axes = [axis.model_dump(exclude={"values"}) for axis in answer.axes]
        include = [name for name in get_args(Included) if getattr(answer, name) is not None]
        return {**as_body(answer.request), "axes": axes, "include": include}

    def plot(
        self, show: Literal["final_loss", "steps", "final_params", "holdout_loss"] | None = None
    ) -> "Figure":
        """By default the final loss, or over a penalty the `final_params`, if they were included."""
        from descentlab.operations.figures.sweeps import sweep_figure

        return sweep_figure(self.answer, show)

    def to_html(self) -> str:
        """The figure as a web page that needs no network."""
        from descentlab.operations.figures.plots import page_of

        return page_of(self.plot())

    def to_csv(self) -> str:
        """A line for each cell."""
        grids = [*np.meshgrid(*self.axes.values(), indexing="ij"), self.steps, self.final_loss]
        names = [*self.axes, "steps", "final_loss"]
        if self.holdout_loss is not None:
            grids.append(self.holdout_loss)
            names.append("holdout_loss")
        if self.final_params is not None:
            grids += list(np.moveaxis(self.final_params, -1, 0))
            names += [f"final.{name}" for name in self.answer.parameters]
        columns = [np.where(np.isfinite(grid), grid, None).ravel().tolist() for grid in grids]  # type: ignore[call-overload]
        text = io.StringIO()
        csv.writer(text).writerows([names, *zip(*columns, strict=True)])
        return text.getvalue()

    def _shown(self) -> Summary:
        return summaries.sweep_summary(self.answer)
