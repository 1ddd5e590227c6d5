"""A picture of the loss: a curve, or a grid over a plane."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from descentlab.operations.runs.models import ProblemRequest
from descentlab.schema.modelling import (
    Answer,
    Counts,
    NumberRows,
    NumberRowsWithGaps,
    Numbers,
    NumbersWithGaps,
    Request,
)

Range = Annotated[list[float], Field(min_length=2, max_length=2, description="From low to high.")]


class View(Request):
    x: Range
    y: Range | None = Field(None, description="Null for a curve.")


class SurfaceRequest(ProblemRequest):
    """The loss on a grid. Only `problem` is required."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"problem": {"kind": "function", "formula": "(x-2)^2+10(y+1)^2"}, "columns": 8, "rows": 5}
            ]
        }
    )

    axes: Annotated[list[str], Field(min_length=1, max_length=2)] | Literal["principal"] | None = Field(
        None,
        description='One or two parameters, or "principal" for the plane that `paths` mostly lie in. '
        "By default, the first two parameters.",
    )
    through: list[float] | None = Field(
        None,
        description="A point, in `parameters` order, that fixes the parameters which aren't axes. "
        "By default the best point of `paths`, else the known minimum, else the default start.",
    )
    paths: list[list[list[float]]] = Field(
        [], description="Each run's `trajectory.params`. A lone start is a path of one point."
    )
    view: View | None = Field(
        None, description="By default the preset's own, else one that frames the paths and the minimum."
    )
    aspect: float | None = Field(
        None, ge=0.05, le=20, description="Width over height. The view is widened to give equal scale."
    )
    columns: int = Field(160, ge=2, description="Grid points along x.")
    rows: int = Field(160, ge=2, description="Grid points along y. A curve has none.")
    arrows: int = Field(0, ge=0, le=64, description="Gradient arrows along the view's width; 0 for none.")
    packed: bool = Field(False, description="For the page: `packed_grid` in place of `grid` and its `paths`.")


class Grid(Answer):
    """`loss[j][i]` is at `(x[i], y[j])`: a row for each y, as Plotly and Matplotlib take it."""

    x: Numbers
    y: Numbers
    loss: NumberRowsWithGaps = Field(description="Null where the loss is undefined.")
    height: NumberRowsWithGaps = Field(
        description="The loss, rescaled from 0 to 1 so that evenly spaced contours show the valleys."
    )
    levels: Numbers = Field(description="The loss at heights evenly spaced from 0 to 1, ends included.")


class PackedGrid(Answer):
    """A grid's losses to five digits. Its form follows the page from release to release."""

    x: Numbers
    y: Numbers
    levels: Numbers
    rungs: Numbers = Field(description="As `levels`, but so close that the height is linear between them.")
    scale: float
    unit: float
    differences: Counts = Field(
        description="Row by row. Summed twice along each axis they are n, and the loss is scale·sinh(unit·n)."
    )
    undefined: Counts = Field(description="The running sums are the places where there is no loss.")


class Curve(Answer):
    x: Numbers
    loss: NumbersWithGaps = Field(description="Null where the loss is undefined.")
    slope: NumbersWithGaps
    loss_range: list[float] = Field(description="A range for the vertical axis that a pole doesn't spoil.")


class Plane(Answer):
    """The point drawn at (x, y) is `origin + x·directions[0] + y·directions[1]`."""

    kind: Literal["whole", "slice", "principal"] = Field(description="`whole`: every parameter is an axis.")
    labels: list[str] = Field(description="A title for each axis. Parameter names may be the user's text.")
    origin: Numbers
    directions: NumberRows = Field(description="Orthonormal, one for each axis.")
    explained: list[float] | None = Field(description="Each principal axis's share of the paths' variance.")


class DrawnPath(Answer):
    """A path's points, projected into the picture, with the picture's own values there."""

    x: NumbersWithGaps
    y: NumbersWithGaps | None
    loss: NumbersWithGaps
    height: NumbersWithGaps | None = Field(description="On the scale of the grid's `height`.")
    slope: NumbersWithGaps | None = Field(description="For a curve: the slope of the tangent.")


class Arrows(Answer):
    """Arrows from (x, y) to (x + dx, y + dy), uphill, longer where it is steeper, and sized to fit."""

    x: Numbers
    y: Numbers
    dx: Numbers
    dy: Numbers


class Minimum(Answer):
    params: Numbers
    loss: float
    x: float
    y: float | None
    source: Literal["preset", "closed_form", "search"]
    in_plane: bool = Field(description="False where (x, y) is only its projection.")


class Grip(Answer):
    """A point of the boundary to drag. Moved by (dx, dy), it adds pull·(dx, dy) to its `value`."""

    x: float
    y: float | None
    pull: list[float]
    field: str = Field(description="Of the constraint.")
    index: int | None = Field(None, description="Its parameter, where the field is a list.")
    value: float
    least: float | None = None
    most: float | None = None


class Allowed(Answer):
    """The corners of a constraint's region, projected as paths are. A curve has its two ends."""

    x: Numbers
    y: Numbers | None
    grips: list[Grip]


class SurfaceAnswer(Answer):
    parameters: list[str]
    plane: Plane
    view: View
    equal_scale: bool = Field(
        description="False without `aspect`, or where equal scale would hide the shape."
    )
    grid: Grid | None = Field(description="Null for one axis.")
    packed_grid: PackedGrid | None
    curve: Curve | None = Field(description="Null for two axes.")
    paths: list[DrawnPath]
    arrows: Arrows | None
    allowed: Allowed | None = Field(None, description="Null without a constraint.")
    minima: list[Minimum] = Field(description="The known ones, lowest first.")
    best_loss: float | None = Field(description="The lowest known minimum, f*. Null where none is known.")
    sampled_rows: int | None = Field(description="Set where the picture is drawn from a sample of the rows.")
    notes: list[str] = Field(description="Sentences to show with the picture.")


class Thumbnail(Answer):
    name: str = Field(description="The preset's name in the catalog.")
    height: NumberRowsWithGaps = Field(
        description="From 0 to 1, a row for each y from the bottom up. A curve is a single row."
    )


class ThumbnailsAnswer(Answer):
    thumbnails: list[Thumbnail]
