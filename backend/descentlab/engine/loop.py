"""The one descent loop. Single runs, comparisons and sweeps all go through `advance`."""

from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Kernel, inlined, routine
from descentlab.compiled.numerics.vectors import copy, dot, fill
from descentlab.engine.checks import check_rules, check_start, finish, finish_stuck, has_rules, is_finite
from descentlab.engine.rates import set_rates
from descentlab.engine.recorder import record
from descentlab.engine.state import BATCH_ROWS, FIRST_START, NOISE, RATE, SEED, Run
from descentlab.engine.stopping import MAX_EPOCHS, MAX_STEPS, NON_FINITE, TIME_LIMIT
from descentlab.methods import randomness
from descentlab.methods.sampling import draw_epoch
from descentlab.problems.objective import BATCH, GRADIENT, evaluate

_HUGE_SQUARE = 1e200
_USUAL_TRIALS = 3


@routine
def _load_block(run: Run) -> None:
    """Puts the next block of cells into the lanes."""
    cells, probe, step = run.cells, run.probe, run.step
    size, lanes = probe.w.shape
    for lane in range(lanes):
        cell = run.cell[lane] = cells.blocks[cells.next_block, lane]
        run.alive[lane], run.first_rate[lane], run.seed[lane] = 1, cells.rate, cells.seed
        for i in range(size):
            probe.w[i, lane] = cells.start[i]
        for axis in range(len(cells.targets)):
            target, value = cells.targets[axis], cells.values[axis, cell]
            if target == RATE:
                run.first_rate[lane] = value
            elif target == SEED:
                run.seed[lane] = int(value)
            elif target <= FIRST_START:
                probe.w[FIRST_START - target, lane] = value
            else:
                run.settings[target] = value
        for i in range(size):
            run.start[i, lane] = probe.w[i, lane]
    cells.next_block += cells.block_stride
    for row in range(len(step.state)):
        fill(step.state[row], 0.0)
    fill(step.scalars, 0.0)
    fill(step.update, 0.0)
    step.failed = probe.first = probe.count = 0
    run.steps, run.epochs, run.living, run.rates_time, run.next_audit = 0, 0, lanes, -1, 1


@routine
def _finish_all(run: Run, reason: int) -> None:
    if run.stochastic:
        evaluate(run.probe, GRADIENT)
    for lane in range(len(run.alive)):
        if run.alive[lane]:
            finish(run, lane, reason if is_finite(run, lane) else NON_FINITE)


@routine
def _copy_gradient(run: Run) -> None:
    """Gives the rule a gradient of its own, with the noise in it."""
    step, noise = run.step, run.settings[NOISE]
    size, lanes = run.probe.w.shape
    copy(step.gradient, run.gradient)
    step.loss = run.probe.loss[0]
    if run.makes_trials:
        copy(run.previous, run.w)
    if noise:
        for i in range(size):
            draw = 0.0
            for lane in range(lanes):
                if lane == 0 or run.seed[lane] != run.seed[lane - 1]:
                    draw = randomness.normal(
                        randomness.stream(run.seed[lane], randomness.NOISE, run.steps), i
                    )
                step.gradient[i * lanes + lane] += noise * draw


@inlined
def _update(run: Run) -> bool:
    """Moves every lane by one step of its method. False if the method has no step."""
    step = run.step
    step.number = run.steps + 1
    if run.copies_gradient:
        _copy_gradient(run)
        step.tried = 0
    trials = step.trials
    invoke(run.rule, (step,))
    if run.makes_trials:
        if run.line_search and not step.failed:
            invoke(run.line_search, (step, run.flatness))
        run.owed += (step.trials - trials) // _USUAL_TRIALS
        copy(run.w, run.previous)
        if step.failed:
            return False
    # Only an ending's parameters and an audit read the point before.
    remembers = run.cells.params.shape[1] > 0 or (run.digits != 0.0 and run.steps + 1 >= run.next_audit)
    for i in range(len(run.w)):
        before = run.w[i]
        if remembers:
            run.previous[i] = before
        run.w[i] = before + step.update[i]
    run.steps += 1
    return True


@inlined
def _evaluate_next_batch(run: Run) -> None:
    probe = run.probe
    if probe.first == 0:
        draw_epoch(probe.order, run.sampling, run.seed[0], run.epochs)
    probe.count = min(int(run.settings[BATCH_ROWS]), len(probe.order) - probe.first)
    evaluate(probe, BATCH)
    # The full loss may overflow before a batch's does. A runaway shows in any part of the gradient.
    square = dot(run.gradient, run.gradient) if run.steps % 16 == 0 else run.gradient[0] ** 2
    if not square < _HUGE_SQUARE:
        evaluate(probe, GRADIENT)
        run.owed += run.pass_updates
        if is_finite(run, 0):
            evaluate(probe, BATCH)
        else:
            finish(run, 0, NON_FINITE)


@inlined
def _arrive(run: Run, lanes: int) -> None:
    """Evaluates the new point, and applies the stopping rules to it."""
    probe = run.probe
    if run.stochastic:
        probe.first += probe.count
        if probe.first < len(probe.order):
            return
        probe.first = 0
    run.epochs += 1
    if run.stochastic and not has_rules(run):
        return
    if not run.step.tried:
        evaluate(probe, GRADIENT)
    check_rules(run, lanes)


@inlined
def _prepare_to_leave(run: Run, lanes: int) -> None:
    """Sets the rate and the batch for the next update, unless the budget is spent."""
    set_rates(run, lanes)
    if run.stochastic and run.living:
        _evaluate_next_batch(run)
    if run.steps == run.recorder.next_step:
        record(run)
    if run.steps >= run.max_steps or run.epochs >= run.max_epochs:
        _finish_all(run, MAX_STEPS if run.steps >= run.max_steps else MAX_EPOCHS)


@inlined
def _descend(run: Run, lanes: int, budget: int) -> int:
    while budget > 0 and run.living:
        budget -= 1
        if not _update(run):
            finish_stuck(run)
            break
        _arrive(run, lanes)
        _prepare_to_leave(run, lanes)
        if run.owed:
            budget, run.owed = budget - run.owed, 0
    return budget


@Kernel
def advance(run: Run, budget: int) -> bool:
    """Makes up to `budget` updates, going on to new blocks as each ends. True once all cells are done.

    Work beyond an update's usual cost is taken out of the budget too, so that the call returns in time.
    A budget of 0 loads the first block, and a negative one ends the current block for lack of time.
    """
    lanes = len(run.alive)
    if budget < 0:
        _finish_all(run, TIME_LIMIT)
    while budget >= 0:
        if not run.living:
            if run.cells.next_block >= len(run.cells.blocks):
                return True
            _load_block(run)
            evaluate(run.probe, GRADIENT)
            check_start(run)
            _prepare_to_leave(run, lanes)
        # The same code twice over: with a constant 1, the compiler drops every loop over the lanes.
        budget = _descend(run, 1, budget) if lanes == 1 else _descend(run, lanes, budget)
        if run.living:
            break
        budget -= 1 + 2 * run.pass_updates  # A block begins and ends with a pass.
    return not run.living and run.cells.next_block >= len(run.cells.blocks)
