"""Paints a Plotly figure of runs with Matplotlib, step by step. Plotly itself needs a browser for that.

A trace that has a `legendgroup` belongs to a run, and grows with the steps: those in its `customdata`, or
else along its x. Axes without such a trace are left out.
"""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from PIL import Image

from descentlab.messages import say

_INCHES = {1: (7.4, 6.2), 2: (11.2, 6.3)}  # By the number of charts. Two fill a 16:9 slide.
_TYPE_SIZE = 13
_AHEAD = 0.2  # The opacity of what a run has yet to reach.
_LOSS_DECADES = 6  # Shown above the first loss, so that one divergence doesn't flatten the other curves.
_HUGE = 1e250  # Matplotlib's ticks overflow near the largest float.
_KOREAN = ("Noto Sans CJK KR", "Noto Sans CJK JP", "Malgun Gothic", "Apple SD Gothic Neo", "NanumGothic")
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}
_SYMBOLS = {"x-thin": "x"}

Advance = Callable[[int], list[Line2D]]


def _type(size: float = _TYPE_SIZE) -> dict[str, Any]:
    installed = set(fontManager.get_font_names())
    return {"family": ["DejaVu Sans", *(name for name in _KOREAN if name in installed)], "size": size}


def _written(text: str | None, colour: str, size: float = _TYPE_SIZE) -> tuple[str, dict[str, Any]]:
    return html.unescape(text or ""), {"color": colour, "parse_math": False, **_type(size)}


def _colour(css: str) -> Any:
    if not css.startswith("rgba"):
        return css
    *channels, opacity = map(float, css[5:-1].split(","))
    return *(channel / 255 for channel in channels), opacity


def _frame_axes(axes: Axes, across: Any, up: Any, font: Any) -> None:
    for axis, given, name, sides in (
        (axes.xaxis, across, "x", "bottom top"),
        (axes.yaxis, up, "y", "left right"),
    ):
        axes.set(**{f"{name}scale": "log" if given.type == "log" else "linear"})
        if given.type != "log":
            axis.set_major_locator(
                MaxNLocator(7, steps=[1, 2, 5, 10], integer=not given.range and name == "x")
            )
            axis.set_major_formatter(numbers := ScalarFormatter(useMathText=True))
            numbers.set_powerlimits((-3, 5))
        if given.range:
            axes.set(**{f"{name}lim": given.range})
        text, look = _written(given.title.text, given.title.font.color)
        axis.set_label_text(text, **look)
        axis.set_tick_params(
            which="both", color=given.tickcolor, labelcolor=font.color, labelsize=_TYPE_SIZE - 1
        )
        if given.showgrid is not False:
            axis.grid(color=given.gridcolor)
        near, far = sides.split()
        axes.spines[[near, far]].set_color(given.linecolor)
        axes.spines[far].set_visible(bool(given.mirror))
    axes.set_axisbelow(True)
    if up.scaleanchor:
        axes.set_aspect("equal")


def _fit_losses(axes: Axes, traces: list[Any]) -> None:
    """For axes that the figure leaves to Plotly to range."""
    losses = np.concatenate([trace.y for trace in traces])
    losses, first = losses[np.isfinite(losses)], max(trace.y[0] for trace in traces)
    low = max(losses.min(), -_HUGE)
    room = first * 10.0**_LOSS_DECADES if axes.get_yscale() == "log" else (first - low) or abs(first) or 1.0
    high = min(losses.max(), first + room, _HUGE)
    axes.update_datalim([(0, low), (max(trace.x[-1] for trace in traces), high)])
    axes.autoscale_view()


def _paint_contours(axes: Axes, trace: Any, ink: str | None) -> None:
    """With `ink`, each contour carries the loss that the trace's `meta` gives for it."""
    heights = np.linspace(0, 1, round(1 / trace.contours.size) + 1)
    shades = LinearSegmentedColormap.from_list("", list(trace.colorscale))
    axes.contourf(trace.x, trace.y, trace.z, heights, cmap=shades, vmin=0, vmax=1)
    look = {"colors": [_colour(trace.line.color)], "linewidths": trace.line.width}
    lines = axes.contour(trace.x, trace.y, trace.z, heights[1:-1], **look)
    if ink:
        losses = np.array(trace.meta)
        digits = np.clip(np.ceil(np.log10(abs(losses[1:-1]) / np.diff(losses[:-1]) + 1e-9)) + 2, 3, 12)
        texts = [
            f"{loss:.{count:.0f}g}".replace("-", "−")
            for loss, count in zip(losses[1:-1], digits, strict=True)
        ]
        axes.clabel(
            lines, fmt=dict(zip(heights[1:-1], texts, strict=True)), colors=ink, fontsize=_TYPE_SIZE - 4
        )


def _points(axes: Axes, trace: Any) -> tuple[Any, Any]:
    """A divergence ends where it leaves the view for good: its later swings would only paint stripes."""
    x, y = np.array(trace.x, float), np.array(trace.y, float)
    left, right, bottom, top = axes.axis()
    inside = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
    x[inside[-1] + 2 if len(inside) else 0 :] = np.nan
    return x, y


def _line_look(trace: Any, width: float = 0) -> dict[str, Any]:
    style = _DASHES.get(trace.line.dash, "-") if "lines" in (trace.mode or "lines") else ""
    return {
        "color": _colour(trace.line.color or "k"),
        "linewidth": width or 1.15 * (trace.line.width or 1),
        "ls": style,
    }


def _paint_run(axes: Axes, trace: Any, paper: str) -> Advance:
    x, y = _points(axes, trace)
    steps = np.array(trace.x if trace.customdata is None else trace.customdata)
    look = _line_look(trace)
    dots = np.ravel(0 if trace.marker.size is None else trace.marker.size)
    axes.plot(x, y, alpha=_AHEAD, **look)
    [line] = axes.plot([], [], marker="o", markersize=dots[0], animated=True, **look)
    [tip] = axes.plot([], [], "o", markersize=9, color=look["color"], mec=paper, animated=True)

    def advance(step: int) -> list[Line2D]:
        count = steps.searchsorted(step, "right")
        line.set_data(x[:count], y[:count])
        tip.set_data(x[count - 1 : count], y[count - 1 : count])
        return [line, tip]

    return advance


def _paint_still(axes: Axes, trace: Any, paper: str) -> list[Any]:
    """Returns its marks and their label, which stay above the runs."""
    x, y = np.array(trace.x, float), np.array(trace.y, float)
    if trace.fill == "toself":
        axes.fill(x, y, color=_colour(trace.fillcolor), linewidth=0)
    if "lines" in (trace.mode or "lines"):
        axes.plot(x, y, **_line_look(trace))
    if not trace.text:
        return []
    marker = trace.marker
    edge = {"mec": marker.line.color, "mew": marker.line.width, "mfc": marker.color}
    marks = axes.plot(x, y, _SYMBOLS.get(marker.symbol, "o"), markersize=marker.size, animated=True, **edge)
    text, look = _written(trace.text[0], trace.textfont.color, _TYPE_SIZE - 1)
    is_far_right = axes.transLimits.transform((x[0], y[0]))[0] > 0.8
    place: dict[str, Any] = {
        "xytext": (-7 if is_far_right else 7, 7 if "top" in trace.textposition else -17),
        "ha": "right" if is_far_right else "left",
        "textcoords": "offset points",
        "in_layout": False,
    }
    halo = [withStroke(linewidth=3, foreground=paper)]
    return [*marks, axes.annotate(text, (x[0], y[0]), path_effects=halo, animated=True, **place, **look)]


class Painter:
    """What never changes is painted once, and each step is painted over a copy of it."""

    def __init__(self, figure: Any, width: int, curves: bool, contour_values: bool) -> None:
        layout = figure.layout
        paper, ink, muted = layout.paper_bgcolor, layout.title.font.color, layout.font.color
        places = sorted({(trace.xaxis or "x")[1:] for trace in figure.data if trace.legendgroup})
        places = places[: 2 if curves else 1]
        inches = _INCHES[len(places)]
        dpi = width / inches[0]
        # A hair more, since Matplotlib rounds down. Video needs an even height.
        size = (width + 0.01) / dpi, (2 * round(inches[1] * dpi / 2) + 0.01) / dpi
        self._sheet = sheet = Figure(size, dpi, facecolor=paper, layout="constrained")
        self._canvas = FigureCanvasAgg(sheet)
        sheet.get_layout_engine().set(w_pad=0.14, h_pad=0.08)  # type: ignore[union-attr, call-arg]
        self._runs: list[Advance] = []
        self._marks: list[Any] = []
        row = sheet.subplots(1, len(places), squeeze=False, width_ratios=[1.3, 1][: len(places)])[0]
        for axes, place in zip(row, places, strict=True):
            traces = [trace for trace in figure.data if (trace.xaxis or "x")[1:] == place]
            _frame_axes(axes, layout[f"xaxis{place}"], layout[f"yaxis{place}"], layout.font)
            if not layout[f"yaxis{place}"].range:
                _fit_losses(axes, traces)
            axes.set_autoscale_on(False)
            for trace in traces:
                if trace.type == "contour":
                    _paint_contours(axes, trace, muted if contour_values else None)
                elif trace.legendgroup:
                    self._runs.append(_paint_run(axes, trace, paper))
                else:
                    self._marks += _paint_still(axes, trace, paper)
        text, look = _written(layout.title.text, ink, _TYPE_SIZE + 2)
        sheet.suptitle(text, x=0.015, ha="left", **look)
        if note := layout.title.subtitle.text:
            text, look = _written(note, muted, _TYPE_SIZE - 3)
            row[0].set_title(text, loc="left", wrap=True, **look)
        self._add_legend([trace for trace in figure.data if (trace.xaxis or "x")[1:] in places], ink)
        self._counter = sheet.text(
            0.985, 0.985, "", ha="right", va="top", animated=True, **_written("", muted)[1]
        )
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(sheet.bbox)

    def _add_legend(self, traces: list[Any], ink: str) -> None:
        """In as many columns as fit."""
        listed = [trace for trace in traces if trace.name and trace.showlegend is not False]
        samples = [Line2D([], [], **_line_look(trace, 3)) for trace in listed]
        names = [html.unescape(trace.name) for trace in listed]
        look: dict[str, Any] = {
            "frameon": False,
            "labelcolor": ink,
            "handlelength": 1.3,
            "columnspacing": 1.2,
        }
        for columns in range(len(listed), 0, -1):
            legend = self._sheet.legend(
                samples, names, loc="outside lower left", ncols=columns, prop=_type(), **look
            )
            for text in legend.get_texts():
                text.set_parse_math(False)
            if columns == 1 or legend.get_window_extent().width < 0.97 * self._sheet.bbox.width:
                break
            legend.remove()

    def at(self, step: int) -> Image.Image:
        self._canvas.restore_region(self._background)
        self._counter.set_text(say("page_pictures.step", step=f"{step:,}"))
        lines, tips = zip(*(advance(step) for advance in self._runs), strict=True)
        for artist in (*lines, *self._marks, *tips, self._counter):
            self._sheet.draw_artist(artist)
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
