"""The gradients that are random: those of a batch of rows, and those with added noise."""

from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.numerics.vectors import dot
from descentlab.engine.checks import finish, is_finite
from descentlab.engine.state import Loop
from descentlab.engine.stopping import NON_FINITE
from descentlab.methods import randomness
from descentlab.methods.sampling import draw_epoch
from descentlab.problems.objective import BATCH, GRADIENT, evaluate

_HUGE_SQUARE = 1e200  # Of a gradient. Beyond it, a loss that squares its residuals is close to overflowing.
_WHOLE_GRADIENT_EVERY = 16  # Steps. In between one part will do, as divergence soon shows in every part.


@routine
def add_noise(loop: Loop) -> None:
    sampler, seed = loop.sampler, loop.sampler.seed
    size, width = loop.probe.w.shape
    for i in range(size):
        draw = 0.0
        for lane in range(width):
            if lane == 0 or seed[lane] != seed[lane - 1]:
                draw = randomness.normal(randomness.stream(seed[lane], randomness.NOISE, loop.steps), i)
            sampler.added[i * width + lane] = sampler.noise * draw
            loop.probe.gradient[i, lane] += sampler.noise * draw


@inlined
def count_batch(loop: Loop) -> None:
    """Moves past the rows of the last update. One that uses all the rows is an epoch in itself."""
    probe = loop.probe
    if loop.sampler.stochastic:
        probe.first += probe.count
        if probe.first < len(probe.order):
            return
        probe.first = 0
    loop.epochs += 1


@inlined
def evaluate_batch(loop: Loop) -> None:
    """Stochastic runs have one lane."""
    probe, sampler, gradient = loop.probe, loop.sampler, loop.step.gradient
    if probe.first == 0:
        draw_epoch(probe.order, sampler.sampling, sampler.seed[0], loop.epochs)
    probe.count = min(sampler.batch_size, len(probe.order) - probe.first)
    evaluate(probe, BATCH)
    # The loss on all the rows may overflow before a batch's does.
    square = dot(gradient, gradient) if loop.steps % _WHOLE_GRADIENT_EVERY == 0 else gradient[0] ** 2
    if not square < _HUGE_SQUARE:
        evaluate(probe, GRADIENT)
        sampler.overflow_passes += 1
        if is_finite(probe, 0):
            evaluate(probe, BATCH)
        else:
            finish(loop, 0, NON_FINITE)
