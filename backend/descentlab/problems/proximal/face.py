"""The loss near a boundary or a zero, as a smooth objective without either.

Along the face that a short proximal step ends on, it is the loss itself. Across the face it is a bowl. So its
Newton step leads to the lowest point of the face, and whatever judges a plain minimum can judge this one.
"""

import math
from functools import cache

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import Callback, Kernel, routine
from descentlab.compiled.numerics.vectors import dot
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import GRADIENT, HESSIAN, LOSS, Probe, evaluate, new_probe
from descentlab.problems.proximal.operator import BALL, BOX, TINY, Proximal, along_face, find_face
from descentlab.problems.proximal.terms import no_proximal

_ROUNDING = 1e-14  # Of its start. A parameter that has come so near to zero has been there, but for rounding.


class Face(Struct):
    prox: Proximal  # Holds the face, and in `point` a point on it.
    inner: Probe  # Of one lane, whose gradient leaves out the L1 penalty.
    probe: Probe  # Of this objective, at the point for which the face was chosen.
    start: Matrix  # Of that run, as a column. It gives the parameters their sizes.
    stiffness: Vector  # The bowl's curvature.
    along: Vector
    bend: float = 0.0  # The curvature that a ball's own surface adds: Lagrange's multiplier.


def new_face(prox: Proximal, inner: Probe) -> Face:
    size, inner.subgradient = len(inner.w), 0
    probe = new_probe(face_objective, prox, size, 1, 0)
    stiffness, along, start = np.zeros((3, size))
    face = Face(
        prox=prox, inner=inner, probe=probe, start=start.reshape(size, 1), stiffness=stiffness, along=along
    )
    probe.context = face.address
    return face


def face_probe(face: Face) -> Probe:
    """A further one, which shares the face."""
    return new_probe(face_objective, face, len(face.along), 1, 0)


@cache
def no_face() -> Face:
    """Nothing is ever written to it, so all plain problems share one."""
    return new_face(no_proximal(), new_probe(face_objective, no_proximal(), 0, 1, 0))


@routine
def choose_face(face: Face, probe: Probe, lane: int, reach: Vector) -> None:
    """For the probe's point and gradient, with `reach` as in `find_face`. `face.probe` is evaluated there."""
    prox, inner, size = face.prox, face.inner, len(face.along)
    for i in range(size):
        face.along[i] = max(reach[i] if len(reach) else TINY, _ROUNDING * abs(face.start[i, 0]))
    find_face(prox, probe, lane, face.along)
    for i in range(size):
        inner.w[i, 0] = face.probe.w[i, 0] = probe.w[i, lane]
    evaluate(inner, GRADIENT)
    evaluate(inner, HESSIAN)
    stiffest = pressure = 0.0
    for i in range(size):
        slope, curvature = inner.gradient[i, 0], abs(inner.curvature[i, i])
        extent = max(abs(inner.w[i, 0]), abs(face.start[i, 0]), prox.radius)
        # As stiff as the loss is, so that neither hides the other in rounding.
        by_slope = (abs(slope) + prox.l1[i]) / extent if extent else 0.0
        stiffness = max(by_slope, curvature if curvature < math.inf else 0.0)
        face.stiffness[i], stiffest = stiffness, max(stiffest, stiffness)
        pressure -= prox.normal[i] * (slope + prox.l1[i] * prox.side[i])
    for i in range(size):
        if prox.shape != BOX or not face.stiffness[i]:
            face.stiffness[i] = stiffest if stiffest else 1.0
    face.bend = pressure / prox.radius if prox.shape == BALL else 0.0
    _face_hessian(face, face.probe)
    evaluate(face.probe, GRADIENT)


@routine
def _face_hessian(face: Face, probe: Probe) -> None:
    """P·(H + bend)·P + stiffness·(I − P), where P keeps what lies along the face."""
    prox, hessian, size = face.prox, face.inner.curvature, len(face.along)
    for i in range(size):
        hessian[i, i] += face.bend
        along_face(prox, hessian[i, :size])
    for i in range(size):
        row = probe.curvature[i, :size]
        for j in range(size):
            row[j] = hessian[j, i]
        along_face(prox, row)
        for j in range(size):
            held = 1.0 - prox.free[i] if i == j else 0.0
            row[j] += face.stiffness[i] * (held + prox.normal[i] * prox.normal[j])


@Callback
def face_objective(face: Face, probe: Probe, want: int) -> None:
    prox, inner, along, size = face.prox, face.inner, face.along, len(face.along)
    for i in range(size):
        along[i] = probe.w[i, 0] - prox.point[i]
    along_face(prox, along)
    for i in range(size):
        inner.w[i, 0] = prox.point[i] + along[i]
    evaluate(inner, want)
    if want == HESSIAN:
        _face_hessian(face, probe)
        return
    loss = inner.loss[0] + 0.5 * face.bend * dot(along, along)
    for i in range(size):
        w = inner.w[i, 0]
        loss += prox.l1[i] * (prox.side[i] * w - abs(w)) + 0.5 * face.stiffness[i] * (probe.w[i, 0] - w) ** 2
        along[i] = inner.gradient[i, 0] + prox.l1[i] * prox.side[i] + face.bend * along[i]
    probe.loss[0] = loss
    if want != LOSS:
        along_face(prox, along)
        for i in range(size):
            probe.gradient[i, 0] = along[i] + face.stiffness[i] * (probe.w[i, 0] - inner.w[i, 0])


@Kernel
def choose_face_at(face: Face, probe: Probe, reach: Vector) -> None:
    choose_face(face, probe, 0, reach)
