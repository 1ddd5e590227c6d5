"""The ways to scale a feature: x becomes (x − shift) / scale."""

from typing import Literal, NamedTuple

from descentlab.messages import Text

ScalingName = Literal["standardize", "standardize_sample", "minmax", "none"]


class Scaling(NamedTuple):
    label: Text
    summary: Text


SCALINGS: dict[str, Scaling] = {
    "standardize": Scaling(
        Text("Standardize", "표준화"),
        Text("Subtract the mean, and divide by the standard deviation.", "평균을 빼고 표준편차로 나눕니다."),
    ),
    "standardize_sample": Scaling(
        Text("Standardize (n − 1)", "표준화 (n − 1)"),
        Text(
            "Subtract the mean, and divide by the sample standard deviation.",
            "평균을 빼고 표본 표준편차로 나눕니다.",
        ),
    ),
    "minmax": Scaling(
        Text("Min–max", "최소–최대"),
        Text("Map the smallest value to 0 and the largest to 1.", "최솟값을 0으로, 최댓값을 1로 옮깁니다."),
    ),
    "none": Scaling(
        Text("None", "없음"),
        Text("Descend in the original units.", "원래 단위 그대로 하강합니다."),
    ),
}
