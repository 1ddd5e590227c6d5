"""Which line or plane of the parameters a picture shows."""

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.surfaces.models import Plane

_MOST_PRINCIPAL_POINTS = 400


def along_parameters(parameters: tuple[str, ...], names: list[str], through: Vector) -> Plane:
    if len(set(names)) < len(names) or not set(names) <= set(parameters):
        raise InputError("surface.axes", ("axes",), names=", ".join(parameters[:12]))
    places = [parameters.index(name) for name in names]
    directions, origin = np.zeros((len(names), len(parameters))), through.copy()
    directions[range(len(names)), places], origin[places] = 1, 0
    kind = "whole" if len(names) == len(parameters) else "slice"
    return Plane(kind=kind, labels=names, origin=origin, directions=directions, explained=None)


def principal(points: Matrix, through: Vector) -> Plane | None:
    """The plane through a point that holds most of the points' spread about it. None if they have none."""
    offsets = points[:: len(points) // _MOST_PRINCIPAL_POINTS + 1] - through
    reach = np.abs(offsets).max(initial=0)
    if not 0 < reach < np.inf or len(through) < 2:
        return None
    _, sizes, directions = np.linalg.svd(np.vstack([offsets / reach, 0 * through]), full_matrices=False)
    directions = directions[:2]
    # A direction's sign is arbitrary. Fixing it keeps the picture from flipping as the paths change.
    directions *= np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])[:, None]
    shares = (sizes[:2] ** 2 / (sizes**2).sum()).tolist()
    labels = [say("surface.principal_axis", number=i + 1, share=share) for i, share in enumerate(shares)]
    return Plane(kind="principal", labels=labels, origin=through, directions=directions, explained=shares)


def coordinates(plane: Plane, points: Matrix) -> Matrix:
    return (points - plane.origin) @ plane.directions.T


def points_at(plane: Plane, places: Matrix) -> Matrix:
    if plane.kind == "whole":
        return places[:, plane.directions.argmax(axis=0)]
    return plane.origin + places @ plane.directions
