"""How compiled code asks a problem for its loss and derivatives.

An objective is a `Callback` of the form `(context: SomeStruct, probe: Probe, want: int) -> None`. It reads
`probe.w` and writes what is wanted, leaving the other outputs alone. Undefined values come out as NaN
or infinity.
"""

import numpy as np

from descentlab.compiled.arrays import Indices, IntegerMatrix, Matrix, Vector
from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Callback, inlined
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct

LOSS = 0  # `loss`, on all training rows.
GRADIENT = 1  # `loss` and `gradient`, on all training rows.
BATCH = 2  # `gradient` on the rows `order[first : first + count]`. May overwrite `loss`.
HESSIAN = 3  # `curvature[:n, :n]`: the exact Hessian at the lane `lane`. Stays off `loss` and `gradient`.
# `curvature`: the upper triangle R of the QR of [J r], scaled so that the Gauss-Newton model of the loss
# at w + d is ‖R·[d, 1]‖². For least-squares problems only. Stays off `loss` and `gradient`.
FACTOR = 4

NO_GROUPS = np.empty((0, 1), np.int64)


class Probe(Struct):
    """One thread's place to evaluate one problem, at `lanes` points at once."""

    function: int
    context: int
    w: Matrix  # parameters × lanes
    loss: Vector  # lanes
    gradient: Matrix  # parameters × lanes
    curvature: Matrix  # (parameters + 1) squared
    order: Indices  # This epoch's training rows, in the order of their use: later ones may be prefetched.
    level_groups: IntegerMatrix = NO_GROUPS  # See `Problem`.
    first: int = 0
    count: int = 0
    lane: int = 0
    right_rows: float = 0.0  # How many a classifier gets right. It is written whenever `loss` is.
    batch_loss: int = 0  # BATCH must also give `loss`, on the same rows and with the same share of a penalty.
    subgradient: int = 1  # Whether `gradient` counts an L1 penalty, as l1·sign(w). `loss` always does.


def new_probe(
    objective: Callback,
    context: Struct,
    parameters: int,
    lanes: int,
    rows: int,
    level_groups: IntegerMatrix = NO_GROUPS,
) -> Probe:
    size = parameters * lanes
    w, gradient = aligned(2, size + 7 & -8)[:, :size].reshape(2, parameters, lanes)
    probe = Probe(
        function=objective.address,
        context=context.address,
        w=w,
        loss=np.zeros(lanes),
        gradient=gradient,
        curvature=np.zeros((parameters + 1, parameters + 1)),
        order=np.zeros(rows, np.uint32),
        level_groups=level_groups,
    )
    vars(probe)["owner"] = context  # The probe holds only its address.
    return probe


@inlined
def evaluate(probe: Probe, want: int) -> None:
    invoke(probe.function, (probe.context, probe, want))
