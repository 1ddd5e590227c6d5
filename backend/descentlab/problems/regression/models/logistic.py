"""P(second class) = σ(w₀ + w₁x₁ + … + wₙxₙ)."""

from typing import Literal

from descentlab.messages import Text
from descentlab.problems.regression.losses import FOR_CLASSES
from descentlab.problems.regression.models.linear import WeightedSumModel


class Logistic(WeightedSumModel):
    """The probability of one of two classes, as the sigmoid of a weighted sum of the features."""

    name: Literal["logistic"] = "logistic"
    losses = FOR_CLASSES
    label = Text("Logistic", "로지스틱")
    summary = Text(
        "Tells two classes apart with a straight boundary. Convex, with no closed form.",
        "곧은 경계로 두 클래스를 나눕니다. 볼록하지만 닫힌 형태의 해는 없습니다.",
    )
