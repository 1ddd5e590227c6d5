"""The figure of theory beside practice."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from descentlab.messages import say
from descentlab.operations.convergence.models import ConvergenceAnswer
from descentlab.operations.figures.style import (
    Trace,
    light_colours,
    plain_text,
    run_colour,
    styled_axis,
    styled_figure,
)


def _with_theory(x: Any, y: Any, theory: Any, name: str, colour: str, **place: Any) -> list[Trace]:
    shared = {"x": x, "mode": "lines", "legendgroup": name, **place}
    dashed = {"color": light_colours()["ink"], "width": 1.25, "dash": "dash"}
    lines = [
        shared | {"y": y, "name": name, "line": {"color": colour, "width": 1.75}},
        shared | {"y": theory, "name": say("page.theory_of", run=name), "line": dashed, "showlegend": False},
    ]
    return [line for line in lines if line["y"] is not None]


def convergence_figure(answer: ConvergenceAnswer, title: str, labels: list[str], selected: int) -> go.Figure:
    """Each run's distance to the minimum, beside the selected run's error along the Hessian's axes."""
    traces, chosen = [], answer.runs[selected]
    for index, (run, label) in enumerate(zip(answer.runs, labels, strict=True)):
        theory = run.theory.distance if run.theory else None
        traces += _with_theory(run.step, run.distance, theory, plain_text(label), run_colour(index))
    for index, axis in enumerate(chosen.axes, len(answer.runs)):
        name, error = f"λ = {axis.curvature:.3g}", np.abs(axis.error)
        traces += _with_theory(
            chosen.step, error, axis.theory, name, run_colour(index), xaxis="x2", yaxis="y2"
        )
    figure = styled_figure(
        title,
        traces,
        xaxis=styled_axis(say("library.step"), domain=[0, 0.45]),
        yaxis=styled_axis(say("page.distance"), type="log"),
        xaxis2=styled_axis(say("library.step"), domain=[0.55, 1], anchor="y2"),
        yaxis2=styled_axis(f"{say('page.axes')}: {labels[selected]}", anchor="x2", type="log"),
        showlegend=True,
    )
    return figure.update_layout(title_subtitle_text=plain_text(f"{labels[selected]}: {chosen.message}"))
