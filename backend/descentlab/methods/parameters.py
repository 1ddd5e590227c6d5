"""Parameters that several optimizers have, each with a default of its own."""

from typing import Any

from descentlab.messages import Text
from descentlab.schema.modelling import parameter


def eps(default: float) -> Any:
    text = Text("Keeps the divisor away from zero.", "분모가 0이 되지 않게 합니다.")
    return parameter(default, text, r"\varepsilon", ge=0)


def gradient_memory(default: float, symbol: str) -> Any:
    text = Text("How slowly the average of gradients forgets.", "기울기의 평균이 과거를 유지하는 비율입니다.")
    return parameter(default, text, symbol, ge=0, lt=1)


def size_memory(default: float, symbol: str) -> Any:
    text = Text(
        "How slowly the estimate of the gradient's size forgets.",
        "기울기 크기의 추정값이 과거를 유지하는 비율입니다.",
    )
    return parameter(default, text, symbol, ge=0, lt=1)


def weight_decay(default: float) -> Any:
    text = Text(
        "Shrinks the parameters towards zero, apart from the gradient.",
        "기울기와 별개로 매개변수를 0 쪽으로 줄입니다.",
    )
    return parameter(default, text, r"\lambda", ge=0)
