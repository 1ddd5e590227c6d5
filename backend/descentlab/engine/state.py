"""All that the loop works on, grouped by concern.

A lane is one of several independent runs that advance together, so that their arithmetic vectorises. A single
run has one lane. A flat vector has an element for each parameter and lane, the lanes side by side.
"""

from descentlab.compiled.arrays import IntegerMatrix, Integers, Matrix, Vector
from descentlab.compiled.structs import Struct
from descentlab.engine.convergence import Surroundings
from descentlab.methods.step import Step
from descentlab.problems.objective import Probe

NEVER = 2**62  # A step that no run reaches.
# What can differ between the runs of a sweep. The lanes of one block differ in the first three alone.
RATE, SEED, START, NOISE, CLIP, BATCH_SIZE, WARMUP = range(7)
SCHEDULE_SETTING, SEARCH_SETTING, OPTIMIZER_SETTING = range(7, 10)


class Rule(Struct):
    """The optimizer and its line search. Each function is the address of a `Callback`."""

    function: int
    own: int  # The address of its `Own`, which gives names to the next three.
    settings: Vector
    scalars: Vector
    state: Matrix
    clip: float = 0.0  # The longest gradient that it gets, or 0 for any.
    clipped_by: float = 1.0  # What the last gradient was multiplied by.
    line_search: int = 0  # 0 for none.


class Rates(Struct):
    """How the learning rate is found at each step."""

    first: Vector  # For each lane.
    schedule: int  # The address of its `Callback`, or 0 for a constant rate.
    own: int  # The address of its `Own`, which gives names to `settings`.
    settings: Vector
    per_epoch: int = 0  # The schedule's time counts epochs, not steps.
    warmup: float = 0.0
    time: int = 0  # For which `Step.rate` was last set.


class Sampler(Struct):
    """What is random in a gradient: its batch of rows, and added noise."""

    seed: Integers  # For each lane.
    stochastic: int
    sampling: int = 0
    batch_size: int = 0
    noise: float = 0.0  # Its standard deviation.
    added: Vector  # The noise in the last update's gradient, flat.
    overflow_passes: int = 0  # Over all the rows, to see whether a huge gradient has overflowed the loss.


class Stopping(Struct):
    """The stopping rules, and what they compare a point with. A tolerance of 0 is off."""

    max_steps: int = NEVER
    max_epochs: int = NEVER
    step_tol: float = 0.0
    loss_tol: float = 0.0
    grad_tol: float = 0.0
    converged: int = 0
    around: Surroundings
    start: Matrix  # parameters × lanes
    tested_w: Matrix  # The point at the last test, which is a step or an epoch ago.
    tested_loss: Vector
    moved: Matrix  # Since that test.
    convergence_norm: Vector  # For each lane, the gradient norm at which convergence is next tested.
    next_standstill_test: int = 1


class Holdout(Struct):
    """The least loss on the held-out rows, at the start or at the end of any epoch so far."""

    followed: int
    probe: Probe
    patience: int = NEVER
    least_loss: float = 0.0
    best_step: int = 0
    best_epoch: int = 0


class Screen(Struct):
    """For each lane, the numbers of a quick test of whether any stopping rule could apply."""

    threshold: Vector  # Of the squared gradient norm, below which one could.
    squares: Vector
    flagged: Integers


class Queue(Struct):
    """The runs to be made, a block at a time. Each is a cell of a sweep, and a single run has no axes."""

    start: Vector
    rate: float
    seed: int
    targets: IntegerMatrix  # For each axis: what it varies, and which parameter or setting that is.
    values: Matrix  # axes × cells
    blocks: IntegerMatrix  # Each row lists cells that run together. A short one repeats its last cell.
    next_block: int
    block_stride: int  # Threads take turns at the blocks.


class Lanes(Struct):
    """Which cell each lane is running, and how each cell ended."""

    cell: Integers
    running: Integers
    steps: Integers  # This and the rest are for each cell.
    reason: Integers
    loss: Vector
    params: Matrix  # cells × parameters, or no columns if they aren't wanted.
    running_count: int = 0


class Recorder(Struct):
    step: Integers
    params: Matrix
    loss: Vector  # NaN where the run didn't compute it on all the rows.
    grad_norm: Vector
    rate: Vector
    step_size: Vector  # NaN where no line search chose one.
    right_rows: Vector  # Of a classifier, where there is a loss.
    capacity: int
    head: int  # Steps before this one are all kept.
    next_step: int
    count: int = 0
    stride: int = 1


class Loop(Struct):
    probe: Probe  # The point w, and the loss and the gradient there.
    step: Step  # What the optimizer sees of that, and the update that it writes.
    previous: Vector  # The point before the last update, flat. Empty in a sweep that keeps no end points.
    rule: Rule
    rates: Rates
    sampler: Sampler
    stopping: Stopping
    holdout: Holdout
    screen: Screen
    queue: Queue
    lanes: Lanes
    recorder: Recorder
    steps: int = 0
    epochs: int = 0
