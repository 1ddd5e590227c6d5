"""The proximal step: shrink towards zero by the L1 penalty, then go to the nearest allowed point.

The step also notes what held the point: which parameters it put at zero or on a bound, and the normal of a
surface that it pressed on. Those make the point's face. What is left of the gradient along that face is the
projected gradient, which vanishes at a minimum wherever that lies.
"""

import math

from descentlab.compiled.arrays import ConstMatrix, Matrix, Vector
from descentlab.compiled.kernels import Kernel, inlined, routine
from descentlab.compiled.numerics.vectors import add_scaled, column_norm, copy, dot, fill
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import Probe

BOX, BALL, L1_BALL, SIMPLEX = range(4)  # With no constraint, a box without bounds.
TOUCHING = 1e-9  # Of a point's size. So close to a boundary, it counts as being on it.
_ROUNDING = 4e-16  # For each parameter. A point that was projected once is left alone by it a second time.
TINY = 1e-100  # Stands in for the size of a parameter that is zero.


class Proximal(Struct):
    """A problem's penalty and constraint, and room for one step."""

    active: int  # 0 for a problem that has neither.
    shape: int = BOX
    l1: Vector  # For each parameter.
    low: Vector
    high: Vector
    center: Vector
    radius: float = 0.0  # For a simplex, its total.
    point: Vector  # What the step moves.
    cut: Vector  # How far the penalty shrinks each parameter.
    slope: Vector  # The projected gradient.
    column: Matrix  # `slope` again, as a column.
    free: Vector  # 1 for each parameter that the step didn't hold, or else 0.
    side: Vector  # The slope of |w| along the face.
    normal: Vector  # Of length 1, or zero where no surface was pressed on.


@inlined
def sign(value: float) -> float:
    return (1.0 if value > 0.0 else 0.0) - (1.0 if value < 0.0 else 0.0)


@inlined
def batch_share(summed: int, probe: Probe) -> float:
    """The share of a penalty, or of a whole gradient, that goes with the gradient of the probe's batch."""
    return probe.count / len(probe.order) if summed and probe.count else 1.0


@routine
def _shrink_and_clip(prox: Proximal) -> None:
    for i in range(len(prox.point)):
        value, cut, low, high = prox.point[i], prox.cut[i], prox.low[i], prox.high[i]
        side, free = sign(value), low < high
        if prox.shape == SIMPLEX:  # Nothing is negative there, so the penalty is linear.
            value, side = value - cut, 1.0
        elif abs(value) <= cut:
            value, free = 0.0, free and not abs(value) < cut
        else:
            value -= side * cut
        if value < low or value > high:
            value, free = min(max(value, low), high), False
        prox.point[i], prox.side[i], prox.free[i], prox.normal[i] = value, side, free, 0.0


@routine
def _cut_to_total(values: Vector, free: Vector, total: float) -> None:
    """Takes the same from each value, down to zero, so that they add up to `total` (Michelot, 1986)."""
    largest = -math.inf
    for value in values:
        largest = max(largest, value)
    # Measured from the largest, the total isn't lost in rounding beside huge values.
    level, kept = -total, len(values) + 1
    while True:
        above, count = 0.0, 0
        for value in values:
            if value - largest >= level:
                above, count = above + (value - largest), count + 1
        if not 0 < count < kept:
            break
        level, kept = (above - total) / count, count
    for i in range(len(values)):
        left = values[i] - largest - level
        values[i] = 0.0 if left < 0.0 else left
        free[i] *= left >= 0.0


@routine
def _press_on_simplex(prox: Proximal) -> None:
    total, least = 0.0, math.inf
    for value in prox.point:
        total, least = total + value, min(least, value)
    if least < 0.0 or abs(total - prox.radius) > _ROUNDING * len(prox.point) * prox.radius:
        _cut_to_total(prox.point, prox.free, prox.radius)
    copy(prox.normal, prox.free)


@routine
def _press_on_ball(prox: Proximal) -> None:
    point, center, normal = prox.point, prox.center, prox.normal
    distance, size = 0.0, prox.radius
    for i in range(len(point)):
        offset = point[i] - center[i]
        distance = math.hypot(distance, offset) if prox.shape == BALL else distance + abs(offset)
        size = max(size, abs(center[i]))
    if not distance > prox.radius + _ROUNDING * len(point) * size:
        return
    for i in range(len(point)):
        offset = point[i] - center[i]
        normal[i] = offset / distance if prox.shape == BALL else sign(offset)
        point[i] = abs(offset) if prox.shape == L1_BALL else prox.radius
    if prox.shape == L1_BALL:
        _cut_to_total(point, prox.free, prox.radius)
    for i in range(len(point)):
        point[i] = center[i] + normal[i] * point[i]
        normal[i] *= prox.free[i]


@routine
def proximal_step(prox: Proximal) -> None:
    """Moves `prox.point` to the allowed z that minimises ½‖z − point‖² + Σ cut·|z|."""
    _shrink_and_clip(prox)
    if prox.shape == BOX:
        return
    if prox.shape == SIMPLEX:
        _press_on_simplex(prox)
    else:
        _press_on_ball(prox)
    square = dot(prox.normal, prox.normal)
    if square > 0.0:
        factor = 1.0 / math.sqrt(square)
        for i in range(len(prox.normal)):
            prox.normal[i] *= factor


@routine
def project_lane(prox: Proximal, w: Matrix, lane: int) -> None:
    for i in range(len(w)):
        prox.point[i], prox.cut[i] = w[i, lane], 0.0
    proximal_step(prox)
    for i in range(len(w)):
        w[i, lane] = prox.point[i]


@routine
def along_face(prox: Proximal, vector: Vector) -> None:
    """Leaves the part of the vector that lies along the last step's face."""
    for i in range(len(vector)):
        if not prox.free[i]:
            vector[i] = 0.0
    if prox.shape != BOX:
        add_scaled(vector, -dot(prox.normal, vector), prox.normal)


@inlined
def smooth_slope(prox: Proximal, probe: Probe, i: int, lane: int) -> float:
    """Of the loss without the L1 penalty."""
    return probe.gradient[i, lane] - probe.subgradient * prox.l1[i] * sign(probe.w[i, lane])


@routine
def find_face(prox: Proximal, probe: Probe, lane: int, reach: Vector) -> None:
    """Takes a short step from the probe's point, and leaves the projected gradient in `prox.slope`.

    The step is at most `reach` long for each parameter, or with no entries there, just long enough to touch.
    """
    point, slope, size = prox.point, prox.slope, len(prox.point)
    longest = steepest = 0.0
    for i in range(size):
        slope[i] = smooth_slope(prox, probe, i, lane)
        point[i] = max(TOUCHING * abs(probe.w[i, lane]), reach[i] if len(reach) else TINY)
        longest, steepest = max(longest, point[i]), max(steepest, abs(slope[i]) + prox.l1[i])
    longest = max(longest, TOUCHING * prox.radius)
    for i in range(size):
        # A box treats each parameter by itself, so each can be measured in its own unit.
        length, pull = (point[i], abs(slope[i]) + prox.l1[i]) if prox.shape == BOX else (longest, steepest)
        pull = pull if pull > 0.0 else 1.0
        point[i], prox.cut[i] = probe.w[i, lane] - length * (slope[i] / pull), length * (prox.l1[i] / pull)
    proximal_step(prox)
    for i in range(size):
        slope[i] += prox.l1[i] * prox.side[i]
    along_face(prox, slope)


@routine
def _projected_norm(prox: Proximal, probe: Probe, lane: int) -> float:
    find_face(prox, probe, lane, prox.cut[:0])
    return column_norm(prox.column, 0)


@inlined
def gradient_norm(prox: Proximal, probe: Probe, lane: int) -> float:
    """Of the projected gradient, which on a plain problem is the gradient."""
    return _projected_norm(prox, probe, lane) if prox.active else column_norm(probe.gradient, lane)


@routine
def lowest_corner(prox: Proximal, gradient: Vector) -> None:
    """Sets `prox.point` to the allowed s that makes gradient·s least. The region must be bounded."""
    point, best, norm = prox.point, 0, 0.0
    for i in range(len(point)):
        norm = math.hypot(norm, gradient[i])
        if gradient[i] < gradient[best] if prox.shape == SIMPLEX else abs(gradient[i]) > abs(gradient[best]):
            best = i
    for i in range(len(point)):
        if prox.shape == BOX:
            point[i] = prox.low[i] if gradient[i] > 0.0 else prox.high[i]
        elif prox.shape == BALL:
            point[i] = prox.center[i] - (prox.radius * (gradient[i] / norm) if norm else 0.0)
        else:
            direction = 1.0 if prox.shape == SIMPLEX else -sign(gradient[i])
            point[i] = prox.center[i] + (prox.radius * direction if i == best else 0.0)


@Kernel
def project_points(prox: Proximal, points: Matrix) -> None:
    fill(prox.cut, 0.0)
    for row in range(len(points)):
        copy(prox.point, points[row])
        proximal_step(prox)
        copy(points[row], prox.point)


@Kernel
def project_gradients(prox: Proximal, probe: Probe, points: ConstMatrix, gradients: Matrix) -> None:
    for row in range(len(points)):
        for i in range(len(prox.point)):
            probe.w[i, 0], probe.gradient[i, 0] = points[row, i], gradients[row, i]
        find_face(prox, probe, 0, prox.cut[:0])
        copy(gradients[row], prox.slope)


@Kernel
def lowest_corners(prox: Proximal, gradients: Matrix, corners: Matrix) -> None:
    for row in range(len(gradients)):
        lowest_corner(prox, gradients[row])
        copy(corners[row], prox.point)
