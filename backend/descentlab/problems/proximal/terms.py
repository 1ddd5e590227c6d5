"""A problem's L1 penalty and constraint, for Python."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.messages import Text
from descentlab.messages.errors import InputError
from descentlab.problems.proximal.constraints import LOC, Constraint
from descentlab.problems.proximal.operator import BOX, Proximal, lowest_corners, project_points
from descentlab.runtime.lazy import cached_property
from descentlab.schema.modelling import parameter

L1_FIELD: Any = parameter(
    0.0,
    Text(
        "Adds l1·‖w‖₁ to the loss, without the intercept. It sets some parameters to exactly zero.",
        "절편을 뺀 l1·‖w‖₁을 손실에 더합니다. 일부 매개변수를 정확히 0으로 만듭니다.",
    ),
    ge=0,
)
CONSTRAINT_FIELD: Any = Field(
    None, description="A region for all the parameters, in the space that the descent runs in."
)


def _new_proximal(size: int, **fields: Any) -> Proximal:
    room: dict[str, Any] = dict(
        zip(("point", "cut", "slope", "free", "side", "normal"), np.zeros((6, size)), strict=True)
    )
    return Proximal(active=int(size > 0), column=room["slope"].reshape(size, 1), **room, **fields)


@cache
def no_proximal() -> Proximal:
    """Nothing is ever written to it, so all plain problems share one."""
    return _new_proximal(0, **dict.fromkeys(("l1", "low", "high", "center"), np.zeros(0)))


class Terms:
    def __init__(self, names: tuple[str, ...], l1: Vector, constraint: Constraint | None) -> None:
        size = len(names)
        self.l1, self.has_l1, self.constraint = l1, bool(l1.any()), constraint
        self.shape = constraint.shape if constraint else BOX
        self._fields = {
            "low": np.full(size, -np.inf),
            "high": np.full(size, np.inf),
            "center": np.zeros(size),
            "radius": 0.0,
            **(constraint.numbers(names) if constraint else {}),
        }
        self.low: Vector = self._fields["low"]
        self.high: Vector = self._fields["high"]
        self.center: Vector = self._fields["center"]
        self.radius: float = self._fields["radius"]
        self.bounded = self.shape != BOX or bool(np.isfinite(self.high - self.low).all())
        if (l1 * self.center).any():  # Shrinking and then projecting is the proximal step only around zero.
            raise InputError("run.l1_off_center", (*LOC, "center"))

    def new_proximal(self) -> Proximal:
        return _new_proximal(len(self.l1), shape=self.shape, l1=self.l1, **self._fields)

    @cached_property
    def proximal(self) -> Proximal:
        return self.new_proximal()

    @property
    def extent(self) -> Vector:
        """About how far each parameter can go. Infinite for one that is unbounded, or can't move at all."""
        widths = self.high - self.low if self.shape == BOX else np.full(len(self.l1), self.radius)
        return np.where(widths > 0, widths, np.inf)

    @property
    def middle(self) -> Vector:
        """Of a bounded region."""
        return (self.low + self.high) / 2 if self.shape == BOX else self.project(self.center)

    def project(self, points: ArrayLike) -> Matrix:
        """The nearest allowed point to each, in the shape that they were given."""
        projected = np.array(points, float, order="C")
        project_points(self.proximal, projected.reshape(-1, len(self.l1)))
        return projected

    def corners(self, gradients: Matrix) -> Matrix:
        """For each gradient, the allowed point where its tangent plane is lowest."""
        corners = np.empty(gradients.shape)
        lowest_corners(self.proximal, gradients, corners)
        return corners

    def gaps(self, points: Matrix, gradients: Matrix) -> Vector:
        """Frank and Wolfe's: the most that the loss's tangent plane falls within the region."""
        return np.maximum(np.einsum("ni,ni->n", gradients, points - self.corners(gradients)), 0.0)
