"""A linear model on the powers of each feature."""

from typing import Literal

from descentlab.messages import Text
from descentlab.modelling import parameter
from descentlab.problems.regression.models.model import Model


class Polynomial(Model):
    """A weighted sum of the powers of each feature, with no products of different features."""

    name: Literal["polynomial"] = "polynomial"
    degree: int = parameter(
        2, Text("The highest power of each feature.", "각 특성의 최고 차수입니다."), "d", ge=1
    )
    label = Text("Polynomial", "다항식")
    summary = Text(
        "A weighted sum of the powers of each feature: a curve, yet linear in its parameters.",
        "각 특성의 거듭제곱의 가중합입니다. 곡선이지만 매개변수에 대해서는 선형입니다.",
    )
