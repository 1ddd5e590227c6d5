"""A linear model on the powers of each feature."""

from typing import Literal

from descentlab.messages import Text
from descentlab.problems.regression.design import DesignLayout
from descentlab.problems.regression.models.linear import WeightedSumModel
from descentlab.schema.modelling import parameter


class Polynomial(WeightedSumModel):
    """A weighted sum of the powers of each feature, and with `interactions` of their products too."""

    name: Literal["polynomial"] = "polynomial"
    degree: int = parameter(
        2, Text("The highest power of each feature.", "각 특성의 최고 차수입니다."), "d", ge=1
    )
    interactions: bool = parameter(
        False,
        Text(
            "Whether different features are multiplied too, as in x·z, up to the same degree.",
            "x·z처럼 서로 다른 특성의 곱도 같은 차수까지 쓸지 정합니다.",
        ),
    )
    label = Text("Polynomial", "다항식")
    summary = Text(
        "A weighted sum of the powers of each feature: a curve, yet linear in its parameters.",
        "각 특성의 거듭제곱의 가중합입니다. 곡선이지만 매개변수에 대해서는 선형입니다.",
    )

    def layout(self, scaling: str, intercept: bool) -> DesignLayout:
        return super().layout(scaling, intercept).raised(self.degree, self.interactions)
