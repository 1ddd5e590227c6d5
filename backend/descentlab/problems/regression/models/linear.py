"""ŷ = w₀ + w₁x₁ + … + wₙxₙ."""

from typing import Literal

from descentlab.messages import Text
from descentlab.problems.regression.models.model import Model


class Linear(Model):
    """A weighted sum of the features."""

    name: Literal["linear"] = "linear"
    label = Text("Linear", "선형")
    summary = Text(
        "A weighted sum of the features: a line or a plane.", "특성의 가중합으로, 직선이나 평면입니다."
    )
