"""All that a run in progress consists of. Lanes are independent runs that advance together."""

from descentlab.compiled.arrays import IntegerMatrix, Integers, Matrix, Vector
from descentlab.compiled.structs import Struct
from descentlab.engine.convergence import Surroundings
from descentlab.methods.schedules import Settings
from descentlab.methods.step import Step
from descentlab.problems.objective import Probe

# The first places of `Run.settings`. The schedule's own parameters follow, then the optimizer's.
NOISE, BATCH_ROWS, PER_EPOCH, WARMUP = range(4)
# What an axis of a sweep sets, if not a place of `Run.settings`. Lanes can differ in these alone.
RATE, SEED, FIRST_START = -1, -2, -3


class Cells(Struct):
    """The runs to be made, and how each ended. A single run is one cell, with no axes."""

    start: Vector
    rate: float
    seed: int
    targets: Integers  # For each axis: a place of the settings, RATE, SEED, or FIRST_START − parameter.
    values: Matrix  # axes × cells
    blocks: IntegerMatrix  # Each row lists cells that run together. A short one repeats its last cell.
    next_block: int
    block_stride: int  # Threads take turns at the blocks.
    steps: Integers
    reason: Integers
    loss: Vector
    params: Matrix  # cells × parameters, or no columns if they aren't wanted.


class Recorder(Struct):
    step: Integers
    params: Matrix
    loss: Vector  # NaN where the run didn't compute it on the full data.
    grad_norm: Vector
    rate: Vector
    capacity: int
    head: int  # Steps before this one are all kept.
    count: int = 0
    stride: int = 1
    next_step: int = 0  # Negative to record nothing.


class Run(Struct):
    probe: Probe
    step: Step
    cells: Cells
    recorder: Recorder
    around: Surroundings
    settings: Vector
    rule: int
    schedule: int  # 0 for a constant rate.
    schedule_settings: Settings
    line_search: int  # 0 for none.
    flatness: float
    stochastic: int
    sampling: int
    makes_trials: int  # The method moves the probe, so the step has its own copy of w and the gradient.
    copies_gradient: int
    pass_updates: int  # How many updates a pass over all the rows costs.
    # The stopping rules. A tolerance of 0 is off.
    max_steps: int
    max_epochs: int
    step_tol: float
    loss_tol: float
    grad_tol: float
    digits: float  # The relative error at which `converged` fires.
    # The probe's arrays, flat.
    w: Vector
    gradient: Vector
    # parameters × lanes
    previous: Vector  # The point before the last update, flat.
    start: Matrix
    anchor: Matrix  # The point at the last test of the tolerances.
    # One number for each lane.
    cell: Integers
    seed: Integers
    alive: Integers
    alarm: Integers
    first_rate: Vector
    anchor_loss: Vector
    gate: Vector  # A squared gradient at which a stopping rule could fire.
    convergence_gate: Vector  # The gradient's norm at which convergence is next tested.
    squares: Vector
    # The clock.
    steps: int = 0
    epochs: int = 0
    living: int = 0
    rates_time: int = -1
    next_audit: int = 1
    owed: int = 0  # Work beyond an update's usual cost, in updates, which the budget has yet to pay for.
