"""An update rule as text, read back as it was understood."""

from pydantic import ConfigDict, Field

from descentlab.methods.method import AnyOptimizer
from descentlab.schema.modelling import Answer, Request


class RuleRequest(Request):
    """Give either `rule` or `optimizer`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"rule": "v = mu v + g\nw = w - eta v"}]})

    rule: str | None = Field(None, description="Lines as the `custom` optimizer takes them.")
    optimizer: AnyOptimizer | None = Field(None, description="One whose own rule is wanted as text.")


class RuleAnswer(Answer):
    """`rule` and `constants` make a `custom` optimizer."""

    rule: str
    constants: dict[str, float] = Field(description="With the optimizer's values, or else usual ones.")
    state: list[str] = Field(description="The names that it assigns, which start at 0.")
    mathml: list[str] = Field(description="A `<math>` element for each line.")
    notes: list[str] = Field(description="What is allowed, but may not be meant.")
