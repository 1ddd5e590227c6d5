"""Adds the L1 penalty to any objective."""

from descentlab.compiled.arrays import Vector
from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Callback
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import BATCH, Probe
from descentlab.problems.proximal.operator import batch_share, sign


class _Penalised(Struct):
    function: int  # With `context`, the objective without the penalty.
    context: int
    l1: Vector
    summed: int


@Callback
def _penalised_objective(inner: _Penalised, probe: Probe, want: int) -> None:
    invoke(inner.function, (inner.context, probe, want))
    if want > BATCH:  # The penalty has no curvature.
        return
    share = batch_share(inner.summed, probe) if want == BATCH else 1.0
    for i in range(len(inner.l1)):
        for lane in range(len(probe.loss)):
            probe.loss[lane] += share * inner.l1[i] * abs(probe.w[i, lane])
            if want and probe.subgradient:
                probe.gradient[i, lane] += share * inner.l1[i] * sign(probe.w[i, lane])


def penalise(probe: Probe, l1: Vector, summed: bool) -> None:
    inner = _Penalised(function=probe.function, context=probe.context, l1=l1, summed=int(summed))
    probe.function, probe.context = _penalised_objective.address, inner.address
    vars(probe)["penalty"] = inner  # The probe holds only its address.
