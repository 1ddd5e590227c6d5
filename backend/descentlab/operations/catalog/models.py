"""Everything that can be chosen, in the form that the page builds its controls from."""

from typing import Any, Literal

from pydantic import Field

from descentlab.problems.presets import PresetEntry
from descentlab.schema.modelling import Answer
from descentlab.tables.storing.samples import SampleEntry


class Option(Answer):
    name: str
    label: str
    summary: str


class Parameter(Answer):
    name: str
    kind: Literal["number", "integer", "boolean", "choice", "text", "integers"]
    default: Any
    help: str
    symbol: str = Field(description="MathML, or empty.")
    minimum: float | None = None
    maximum: float | None = None
    exclusive_minimum: bool = False
    exclusive_maximum: bool = False
    choices: list[str] | None = None


class Declared(Option):
    parameters: list[Parameter]


class ModelEntry(Declared):
    losses: list[str] = Field(description="Those that it takes, with its default first.")
    methods: list[dict[str, Any]] = Field(
        description="The runs that the page opens it with, if it has its own."
    )


class LossEntry(Option):
    squared: bool = Field(description="Optimizers that need least squares take only such a loss.")


class ConstraintEntry(Declared):
    lists: dict[str, list[float] | None] = Field(
        description="Its fields that have a number for each parameter, and what the page opens them with."
    )


class OptimizerEntry(Declared):
    citation: str = Field(description="Empty for `custom`.")
    editable: bool = Field(description="Whether `POST /rules` gives its rule as text.")
    common: bool = Field(description="Whether a first course is likely to teach it.")
    second_order: bool = Field(description="Takes the `batch` variant only, and no noise.")
    needs_least_squares: bool
    needs_bounded_region: bool = Field(description="Takes only a problem with a bounded `constraint`.")
    variant: str = Field(description="The default on a table.")
    line_search: str = Field(description="The default.")


class RuleEntry(Option):
    rule: str
    constants: dict[str, float]


class Catalog(Answer):
    functions: list[PresetEntry]
    datasets: list[SampleEntry]
    models: list[ModelEntry]
    losses: list[LossEntry]
    scalings: list[Option]
    constraints: list[ConstraintEntry]
    optimizers: list[OptimizerEntry]
    rules: list[RuleEntry] = Field(description="For the `custom` optimizer to start from.")
    schedules: list[Declared]
    variants: list[Option]
    samplings: list[Option]
    line_searches: list[Option]
    method: list[Parameter] = Field(description="The plain fields of a `method`, such as `batch_size`.")
    regression: list[Parameter] = Field(description="The plain fields of a regression, such as `l2`.")
    stop: list[Parameter]
    playground: dict[str, Any] = Field(description="The comparison request that the page opens with.")
    workspace: dict[str, Any] = Field(description="The one that its Data tab opens with.")
    limits: dict[str, float]
