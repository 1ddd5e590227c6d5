"""A constraint's region as a picture shows it. Like the paths, it is projected into the plane."""

import math
from collections.abc import Iterator

import numpy as np

from descentlab.compiled.arrays import Matrix
from descentlab.operations.surfaces.models import Allowed, Grip, Plane
from descentlab.operations.surfaces.planes import coordinates
from descentlab.problems.proximal.operator import BALL, BOX, SIMPLEX
from descentlab.problems.proximal.terms import Terms

_TURNS = (np.arange(180) + 0.5) * np.pi / 90  # None is along an axis, where two corners would tie.
_BEYOND_VIEW = 20  # Widths of the view, at which an open side is cut off.
_SMALLEST = 0.01  # Of the view. A region can't be dragged smaller.


def outline(terms: Terms, plane: Plane, reach: float) -> Matrix:
    """The region's furthest point in each direction of the plane. Open sides end at `reach` from zero."""
    is_curve = len(plane.directions) == 1
    headings = np.array([[1.0], [-1.0]]) if is_curve else np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
    corners = np.nan_to_num(terms.corners(headings @ plane.directions), posinf=reach, neginf=-reach)
    places = coordinates(plane, corners)
    is_new = (places != np.roll(places, 1, axis=0)).any(axis=1)
    return places[is_new] if is_new.any() else places[:1]


def _grip(place: list[float], pull: list[float], **fields: object) -> Grip:
    x, y = [*place, None][:2]
    return Grip.model_validate({"x": x, "y": y, "pull": [*pull, 0.0][:2], **fields})


def _box_grips(terms: Terms, axes: list[int], box: Matrix) -> Iterator[Grip]:
    middle = np.clip(box, terms.low[axes, None], terms.high[axes, None]).mean(axis=1)
    for along, index in zip(np.eye(len(axes)), axes, strict=True):
        low, high = terms.low[index], terms.high[index]
        for field, value, ends in (("low", low, (None, high)), ("high", high, (low, None))):
            if math.isfinite(value):
                least, most = (end if end is not None and math.isfinite(end) else None for end in ends)
                place = np.where(along, value, middle).tolist()
                yield _grip(
                    place, along.tolist(), field=field, index=index, value=value, least=least, most=most
                )


def _round_grips(terms: Terms, axes: list[int], box: Matrix) -> Iterator[Grip]:
    """On the diagonals, which keeps them off the corners where minima tend to lie."""
    sides = [[1], [-1]] if len(axes) == 1 else [[1, 1], [-1, 1], [-1, -1], [1, -1]]
    least = float(f"{min(terms.radius, _SMALLEST * np.ptp(box[0])):.1g}")
    for side in np.array(sides[:1] if terms.shape == SIMPLEX else sides, float):
        pull = side / math.sqrt(len(axes)) if terms.shape == BALL else side
        place = terms.center[axes] + terms.radius * pull / (pull @ pull)
        if terms.shape == SIMPLEX and len(axes) == 2:  # Its middle is a usual minimum.
            place = place * [0.4, 1.6]
        field = "total" if terms.shape == SIMPLEX else "radius"
        yield _grip(place.tolist(), pull.tolist(), field=field, value=terms.radius, least=least)


def allowed_in(terms: Terms, plane: Plane, box: Matrix) -> Allowed:
    reach = float(np.abs(box).max() + np.abs(plane.origin).max() + _BEYOND_VIEW * np.ptp(box, axis=1).max())
    x, *y = outline(terms, plane, reach).T.copy()
    axes = plane.directions.argmax(axis=1).tolist()
    grips = (_box_grips if terms.shape == BOX else _round_grips)(terms, axes, box)
    return Allowed(x=x, y=y[0] if y else None, grips=[] if plane.kind == "principal" else list(grips))
