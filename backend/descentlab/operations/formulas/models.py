"""A formula, read back as it was understood."""

from pydantic import ConfigDict, Field

from descentlab.formula.constants import Constants
from descentlab.schema.modelling import Answer, NumbersWithGaps, Request


class FormulaRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"formula": "x^2 + 10y^2", "at": [3, 1]}]})

    formula: str
    columns: list[str] | None = Field(
        None, description="For a model's formula: the table's columns. Other variables are parameters."
    )
    constants: Constants | None = Field(None, description="As on a problem. Unused ones are passed over.")
    defaults: Constants | None = Field(
        None,
        description="Values for names that must be constants and aren't. If it is given, even empty, such a "
        "name isn't refused, and gets a usual value where this has none.",
    )
    at: dict[str, float] | list[float] | None = Field(
        None, description="A point: name → value, or a list of the `parameters` and then the `features`."
    )


class FormulaAnswer(Answer):
    parameters: list[str]
    features: list[str] = Field(description="The columns that a model's formula names.")
    constants: dict[str, float] = Field(description="Those that it uses: the `constants` of its problem.")
    required: list[str] = Field(description="Constants that can't be parameters, as one that the head omits.")
    counts: list[str] = Field(description="Constants that a sum's bound or an index depends on.")
    target: str | None = Field(description="The column that a model's head names, as in `y =`.")
    mathml: str = Field(description="One `<math>` element: f(x, y) = …")
    gradient_mathml: list[str] = Field(description="A `<math>` element for each parameter: ∂f/∂x = …")
    value: float | None = Field(description="At the point. Null without one, or where it is undefined.")
    gradient: NumbersWithGaps | None
    undefined: str | None = Field(description="Why the value or gradient at the point isn't finite.")
    notes: list[str] = Field(description="What was assumed in reading it.")
