"""Kernels that evaluate any objective for Python."""

from descentlab.compiled.arrays import ConstMatrix, Matrix, Vector
from descentlab.compiled.kernels import Kernel
from descentlab.problems.objective import GRADIENT, Probe, evaluate


@Kernel
def evaluate_once(probe: Probe, want: int) -> None:
    evaluate(probe, want)


@Kernel
def evaluate_points(
    probe: Probe, want: int, points: ConstMatrix, losses: Vector, gradients: Matrix, right_rows: Vector
) -> None:
    size, lanes = probe.w.shape
    count = len(points)
    for first in range(0, count, lanes):
        used = min(lanes, count - first)
        for i in range(size):
            for lane in range(used):
                probe.w[i, lane] = points[first + lane, i]
        evaluate(probe, want)
        for lane in range(used):
            losses[first + lane], right_rows[first + lane] = probe.loss[lane], probe.right_rows
            if want == GRADIENT:
                for i in range(size):
                    gradients[first + lane, i] = probe.gradient[i, lane]
