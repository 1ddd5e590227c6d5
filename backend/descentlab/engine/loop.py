"""The one descent loop: update, evaluate, stop? Single runs, comparisons and sweeps all go through it.

docs/architecture.md opens with the same loop in NumPy. `width` is the number of lanes, and is 1 for one run.
"""

from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.numerics.vectors import copy, fill
from descentlab.engine.checks import check_budget, check_start, finish_without_step, has_tolerances
from descentlab.engine.clipping import clip_gradient
from descentlab.engine.holdout import follow_holdout
from descentlab.engine.rates import set_rates
from descentlab.engine.recorder import record_point, record_step_size
from descentlab.engine.sampler import add_noise, count_batch, evaluate_batch
from descentlab.engine.screen import check_tolerances
from descentlab.engine.state import Loop
from descentlab.methods.proximal import move_and_project
from descentlab.methods.step import gradient_at, keep_trial
from descentlab.problems.objective import BATCH, GRADIENT, evaluate


@inlined
def begin(loop: Loop, width: int) -> None:
    """Evaluates the start."""
    evaluate(loop.probe, GRADIENT)
    check_start(loop)
    follow_holdout(loop)
    check_budget(loop)
    prepare_update(loop, width)


@inlined
def iterate(loop: Loop, width: int) -> None:
    if not _update(loop):
        finish_without_step(loop)
        return
    _evaluate(loop)
    _stop_if_due(loop, width)
    prepare_update(loop, width)


@inlined
def _update(loop: Loop) -> bool:
    """w ← w + update, which the optimizer's rule makes from the gradient. False if it has none to offer."""
    step, rule = loop.step, loop.rule
    step.number = loop.steps + 1
    if loop.sampler.noise:
        add_noise(loop)
    if rule.clip:
        clip_gradient(loop)
    invoke(rule.function, (step, rule.own))
    if rule.line_search and not step.failed:
        _search(loop)
    if step.failed:
        return False
    if step.prox.active:
        copy(loop.previous, step.w)
        move_and_project(step)
    else:
        for i in range(len(step.w)):
            w = step.w[i]
            if len(loop.previous):
                loop.previous[i] = w
            step.w[i] = w + step.update[i]
    loop.steps += 1
    count_batch(loop)
    return True


@routine
def _search(loop: Loop) -> None:
    step = loop.step
    if step.lookahead:  # The search starts from w, whatever gradient the rule had.
        evaluate(loop.probe, GRADIENT)
    invoke(loop.rule.line_search, (step,))
    step.skipped = step.skipped + 1 if step.failed else 0
    if step.failed and step.coordinate >= 0 and step.skipped < len(step.w):  # Another may have a way down.
        fill(step.update, 0.0)
        step.alpha, step.failed, step.turned_downhill = 0.0, 0, 0
    record_step_size(loop)


@routine
def _look_ahead(loop: Loop) -> None:
    step, ahead = loop.step, loop.step.kept[3]
    for i in range(len(ahead)):
        ahead[i] = step.w[i] + step.lookahead * step.update[i]
    gradient_at(step, ahead, BATCH if loop.sampler.stochastic else GRADIENT, step.gradient)


@inlined
def _is_tested(loop: Loop) -> bool:
    """A test needs all the rows, so a stochastic run has one only after an epoch, if a rule asks."""
    return not loop.sampler.stochastic or (loop.probe.first == 0 and has_tolerances(loop.stopping))


@inlined
def _evaluate(loop: Loop) -> None:
    """The loss and the gradient at the new w, on all the rows."""
    if loop.step.trial_accepted:
        keep_trial(loop.step)
    elif _is_tested(loop):
        evaluate(loop.probe, GRADIENT)


@inlined
def _stop_if_due(loop: Loop, width: int) -> None:
    if _is_tested(loop):
        check_tolerances(loop, width)
    follow_holdout(loop)
    check_budget(loop)


@inlined
def prepare_update(loop: Loop, width: int) -> None:
    """Sets the next update's rate, and its gradient if that is a batch's. A run can pause after this."""
    set_rates(loop, width)
    if loop.sampler.stochastic and loop.lanes.running_count:
        evaluate_batch(loop)
    if loop.steps == loop.recorder.next_step:
        record_point(loop)
    if loop.step.lookahead and loop.lanes.running_count:
        _look_ahead(loop)
