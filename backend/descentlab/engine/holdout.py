"""Follows the loss on the held-out rows from epoch to epoch, for its least value and for `patience`."""

import math

from descentlab.compiled.kernels import inlined, routine
from descentlab.engine.checks import finish_all
from descentlab.engine.state import Loop
from descentlab.engine.stopping import PATIENCE
from descentlab.problems.objective import LOSS, evaluate


@routine
def _measure(loop: Loop) -> None:
    """A fit to data has one lane."""
    held = loop.holdout
    for i in range(len(loop.step.w)):
        held.probe.w[i, 0] = loop.step.w[i]
    evaluate(held.probe, LOSS)
    if loop.steps == 0:
        held.least_loss, held.best_step, held.best_epoch = math.inf, 0, 0
    if held.probe.loss[0] < held.least_loss:
        held.least_loss, held.best_step, held.best_epoch = held.probe.loss[0], loop.steps, loop.epochs
    elif loop.epochs - held.best_epoch >= held.patience:
        finish_all(loop, PATIENCE)


@inlined
def follow_holdout(loop: Loop) -> None:
    if loop.holdout.followed and (not loop.sampler.stochastic or loop.probe.first == 0):
        _measure(loop)
