"""One update of a run: its arithmetic, a student's attempt at it, and practice problems."""

from typing import Literal

from pydantic import Field

from descentlab.operations.catalog.models import Option
from descentlab.operations.runs.models import RunRequest, Seed
from descentlab.schema.modelling import (
    Answer,
    Counts,
    NumberRows,
    NumberRowsWithGaps,
    Numbers,
    NumbersWithGaps,
    Request,
)

Quantity = Literal["gradient", "point"]
Slip = Literal[
    "wrong_sign",
    "rate_left_out",
    "sequential",
    "missing_two",
    "extra_two",
    "sum_for_mean",
    "mean_for_sum",
    "all_rows",
    "cross_terms",
    "reversed",
    "update_only",
    "gradient_only",
    "point_for_gradient",
    "unchanged",
    "plain_step",
    "first_rate",
    "no_bias_correction",
    "no_root",
    "old_gradient",
    "momentum_left_out",
    "velocity_sign",
    "unscaled",
    "no_proximal_step",
    "no_search",
    "search_cut_short",
    "search_overrun",
]
PracticeKind = Literal[
    "gradient",
    "step",
    "three_variables",
    "second_step",
    "schedule",
    "momentum",
    "line",
    "one_row",
    "minibatch",
    "line_search",
    "newton",
    "adam",
]


class _AtStep(RunRequest):
    step: int = Field(0, ge=0, description="The update that leaves point `step`, so 0 is the first.")


class StepRequest(_AtStep):
    """A run's request, and one of its updates."""

    digits: int = Field(4, ge=1, le=17, description="Significant digits in the MathML.")
    include: list[Literal["model", "search"]] = Field([], max_length=2, description="Of the `geometry`.")


class Update(Answer):
    """`next_point` is `point + update`. Vectors are in `parameters` order."""

    step: int
    epoch: int
    point: Numbers
    gradient: NumbersWithGaps = Field(description="On the batch and with any noise, but before clipping.")
    learning_rate: float
    update: NumbersWithGaps
    next_point: NumbersWithGaps
    moved_point: NumbersWithGaps | None = Field(
        None,
        description="Where the optimizer's own move led, before the proximal step took it to `next_point`. "
        "Null where no such step applies.",
    )
    state_before: dict[str, NumbersWithGaps | float | None]
    state_after: dict[str, NumbersWithGaps | float | None]
    line_search: float | None = Field(description="What the line search multiplied the proposed update by.")
    noise: NumbersWithGaps | None
    clipping: float | None = Field(description="What `clip` multiplied the gradient by, at most 1.")


class Line(Answer):
    """`symbol` = `equation` = `numbers` = `value`, each as a `<math>` element."""

    name: str
    symbol: str
    equation: str | None
    numbers: str | None = Field(description="The equation with this step's numbers in it.")
    value: str


class Batch(Answer):
    size: int
    rows: Counts = Field(description="Places among the training rows, from 0. At most the first 1,000.")
    table_rows: Counts = Field(description="The same rows' places in the table, from 0.")


class Fan(Answer):
    """Gradients of single rows, scaled so that their mean over all rows is the full gradient."""

    rows: Counts = Field(description="Training rows: some of the batch's first, and then others.")
    in_batch: int = Field(description="How many of them are the batch's.")
    gradients: NumberRowsWithGaps


class Part(Answer):
    name: str
    label: str
    vector: NumbersWithGaps


class QuadraticModel(Answer):
    """The loss's Taylor expansion at `point`, to the second order."""

    newton_point: Numbers = Field(description="Where the model is level, which is where Newton's step goes.")
    newton_loss: float = Field(description="The model's value there.")
    kind: Literal["minimum", "maximum", "saddle"]
    outline: NumberRows = Field(
        description="For two parameters, the ellipse on which the model equals `loss`. A saddle has none. "
        "For one, rows of a point and the model's value."
    )


class Search(Answer):
    """The loss at `point + alpha·direction`, and the trials that the line search made there."""

    direction: Numbers
    alphas: Numbers
    losses: NumbersWithGaps
    armijo: Numbers = Field(
        description="At each of `alphas`, the highest loss that Armijo's condition allows."
    )
    trial_alphas: Numbers = Field(description="In order. The last was accepted.")
    trial_points: NumberRowsWithGaps
    trial_losses: NumbersWithGaps
    trial_verdicts: list[str] = Field(description="A few words on each.")


class Geometry(Answer):
    parts: list[Part] = Field(description="Arrows that add up to `update`, as momentum's two do. Or none.")
    model: QuadraticModel | None = Field(description="For a smooth loss of one or two parameters.")
    search: Search | None = Field(description="Both are null under an L1 penalty or a constraint.")


class StepAnswer(Update):
    parameters: list[str]
    loss: float | None = Field(description="On all training rows, as is `next_loss`.")
    next_loss: float | None
    full_gradient: NumbersWithGaps = Field(description="On all training rows, without noise.")
    lines: list[Line] = Field(description="The new point first, and then what its equation names.")
    batch: Batch | None
    fan: Fan | None
    geometry: Geometry
    notes: list[str]


class IterationsRequest(_AtStep):
    """A run's request, and a stretch of its updates."""

    count: int = Field(20, ge=1, le=1000)


class Iteration(Update):
    loss: float | None = Field(description="At `point`, on all training rows.")


class IterationsAnswer(Answer):
    parameters: list[str]
    iterations: list[Iteration] = Field(description="Fewer than `count` where the run ends or time runs out.")


class CheckRequest(_AtStep):
    """A run's request, one of its updates, and what a student worked out for it."""

    quantity: Quantity = Field("point", description="The gradient at the point, or the next point.")
    answer: str = Field(max_length=4000, description="As typed: `(0.7, 4/5, 0.6)` or `x = 1, y = sqrt(2)`.")
    names: list[str] | None = Field(
        None, description="What the question calls the parameters, in their order."
    )


class CheckAnswer(Answer):
    verdict: Literal["right", "wrong", "imprecise"] = Field(
        description="`imprecise`: too few digits, typed or carried, to tell right from wrong."
    )
    slip: Slip | None = Field(description="The usual mistake that gives the typed numbers, if one does.")
    message: str = Field(description="It doesn't give the answer away.")
    parameters: list[str]
    typed: Numbers
    expected: NumbersWithGaps
    agrees: list[bool] = Field(description="For each parameter, as far as rounding can tell.")


class PracticeRequest(Request):
    """The same kind, seed and edition always give the same problem."""

    kind: PracticeKind = "step"
    seed: Seed = 0
    edition: int = Field(2, ge=1, le=2, description="Of the problems. Left out, the newest.")


class PracticeAnswer(Answer):
    question: str
    request: RunRequest = Field(
        description="With `step`, `quantity` and `names`, what a check is asked about."
    )
    step: int
    quantity: Quantity
    names: list[str] | None = Field(description="The question's names for the parameters, if it has its own.")
    window: dict[str, list[int]] | None = Field(
        description="What to draw, if the usual frame would hide the step."
    )
    edition: int
    kinds: list[Option] = Field(description="Every kind on offer, from the easiest.")
