"""Any typed formula f(x; w)."""

from typing import Literal

from descentlab.messages import Text
from descentlab.modelling import parameter
from descentlab.problems.regression.models.model import Model


class Formula(Model):
    """A typed formula. The columns that it names are its features, and its other variables are fitted."""

    name: Literal["formula"] = "formula"
    formula: str = parameter(
        "a x + b",
        Text(
            "Such as a(1 - exp(-b x)). Put a column name with spaces or symbols in `backticks`.",
            "예: a(1 - exp(-b x)). 공백이나 기호가 있는 열 이름은 `백틱`으로 감쌉니다.",
        ),
    )
    label = Text("Formula", "수식")
    summary = Text(
        "Your own formula. Column names are its features, and the other variables are fitted.",
        "직접 입력한 수식입니다. 열 이름은 특성이 되고, 나머지 변수는 학습됩니다.",
    )
