"""What all Plotly figures share: the playground's colours, axes and margins."""

import json
import re
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from descentlab.runtime.folders import frontend_folder

Trace = dict[str, Any]

VALUE_AT_POINT = "(%{x:.4g}, %{y:.4g}): %{customdata:.5g}<extra></extra>"
_WIDE_RANGE = 100  # Losses that differ by this factor get a logarithmic axis.


def plain_text(text: str) -> str:
    """Plotly renders HTML, expands %{…} and typesets $…$. This keeps text as text."""
    return re.sub(r"[&<>%$]", lambda mark: f"&#{ord(mark[0])};", text)


@cache
def palette() -> Any:
    return json.loads((frontend_folder() / "palette.json").read_bytes())


def light_colours() -> dict[str, str]:
    return dict(palette()["light"])


def run_colour(index: int) -> str:
    colours = [colour for name, colour in light_colours().items() if name.startswith("run-")]
    return colours[index % len(colours)]


def styled_axis(title: str, **more: Any) -> dict[str, Any]:
    colours = light_colours()
    return {
        "title": {"text": plain_text(title), "standoff": 6, "font": {"color": colours["ink"]}},
        "gridcolor": colours["grid"],
        "linecolor": colours["rule"],
        "tickcolor": colours["rule"],
        "ticks": "outside",
        "showline": True,
        "zeroline": False,
        "exponentformat": "power",
        "minorloglabels": "none",
        "automargin": True,
        **more,
    }


def styled_figure(title: str, traces: list[Trace], **layout: Any) -> go.Figure:
    colours = light_colours()
    shared = {
        "template": "none",
        "title": {"text": plain_text(title), "x": 0.01, "font": {"size": 17, "color": colours["ink"]}},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": colours["muted"]},
        "paper_bgcolor": colours["paper"],
        "plot_bgcolor": colours["paper"],
        "margin": {"l": 60, "r": 20, "t": 68, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
        "modebar": {"remove": ["sendChartToCloud", "select", "lasso"]},
        "height": 520,
    }
    return go.Figure(traces, shared | layout)


def suits_log(losses: Any) -> bool:
    """A logarithmic axis would drop zero and negative values."""
    finite = losses[np.isfinite(losses)]
    return bool(len(finite) and 0 < finite.min() < finite.max() / _WIDE_RANGE)
