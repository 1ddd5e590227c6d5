"""Gradient clipping, as torch's `clip_grad_norm_` does it."""

from descentlab.compiled.kernels import routine
from descentlab.compiled.numerics.vectors import column_norm
from descentlab.engine.state import Loop

_TORCH_EPS = 1e-6  # Added to the norm.


@routine
def clip_gradient(loop: Loop) -> None:
    gradient, rule = loop.probe.gradient, loop.rule
    for lane in range(gradient.shape[1]):
        rule.clipped_by = min(1.0, rule.clip / (column_norm(gradient, lane) + _TORCH_EPS))
        for i in range(len(gradient)):
            gradient[i, lane] *= rule.clipped_by
