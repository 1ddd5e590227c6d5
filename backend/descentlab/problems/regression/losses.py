"""The losses that a regression can minimise."""

from typing import Literal, NamedTuple

from descentlab.messages import Text
from descentlab.problems.regression.kernels.row_losses import ABSOLUTE, CROSS_ENTROPY, HINGE, HUBER, SQUARED

LossName = Literal["mse", "half_mse", "sse", "half_sse", "mae", "huber", "log_loss", "hinge"]


class Loss(NamedTuple):
    label: Text
    summary: Text
    kind: int
    factor: float = 1.0
    summed: bool = False


LOSSES: dict[str, Loss] = {
    "mse": Loss(
        Text("Mean squared error", "평균 제곱 오차"),
        Text("The mean of (ŷ − y)².", "(ŷ − y)²의 평균입니다."),
        SQUARED,
    ),
    "half_mse": Loss(
        Text("½ mean squared error", "½ 평균 제곱 오차"),
        Text(
            "Half the mean, so that the gradient has no 2.", "평균의 절반이어서 기울기에 2가 붙지 않습니다."
        ),
        SQUARED,
        factor=0.5,
    ),
    "sse": Loss(
        Text("Sum of squared errors", "제곱 오차 합"),
        Text("The sum of (ŷ − y)². It grows with the rows.", "(ŷ − y)²의 합으로, 행이 많을수록 커집니다."),
        SQUARED,
        summed=True,
    ),
    "half_sse": Loss(
        Text("½ sum of squared errors", "½ 제곱 오차 합"),
        Text("Half the sum, so that the gradient has no 2.", "합의 절반이어서 기울기에 2가 붙지 않습니다."),
        SQUARED,
        factor=0.5,
        summed=True,
    ),
    "mae": Loss(
        Text("Mean absolute error", "평균 절대 오차"),
        Text(
            "The mean of |ŷ − y|. It shrugs off outliers, and has kinks.",
            "|ŷ − y|의 평균입니다. 이상치에 강하지만 꺾인 곳이 있습니다.",
        ),
        ABSOLUTE,
    ),
    "huber": Loss(
        Text("Huber", "후버 손실"),
        Text(
            "The mean of ½r² for errors r up to δ, and of δ(|r| − ½δ) beyond.",
            "오차 r이 δ 이하이면 ½r², 그보다 크면 δ(|r| − ½δ)로 계산한 평균입니다.",
        ),
        HUBER,
    ),
    "log_loss": Loss(
        Text("Log loss", "로그 손실"),
        Text(
            "The mean of −ln p, where p is the probability given to the true class.",
            "실제 클래스에 부여한 확률 p에 대한 −ln p의 평균입니다.",
        ),
        CROSS_ENTROPY,
    ),
    "hinge": Loss(
        Text("Hinge", "힌지 손실"),
        Text(
            "The mean of max(0, 1 − yz) for classes y = ±1, as in a support vector machine. It has kinks.",
            "두 클래스 y = ±1에 대한 max(0, 1 − yz)의 평균입니다. SVM의 손실이며 꺾인 곳이 있습니다.",
        ),
        HINGE,
    ),
}

FOR_NUMBERS = tuple(name for name, loss in LOSSES.items() if loss.kind not in (CROSS_ENTROPY, HINGE))
FOR_CLASSES = tuple(name for name in LOSSES if name not in FOR_NUMBERS)
