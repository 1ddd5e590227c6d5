"""A small fully connected network with one output."""

from typing import Literal

from pydantic import PositiveInt

from descentlab.messages import Text
from descentlab.modelling import parameter
from descentlab.problems.regression.models.model import Model


class Network(Model):
    """Fully connected hidden layers, then one linear output."""

    name: Literal["network"] = "network"
    hidden: list[PositiveInt] = parameter(
        [8], Text("The number of units in each hidden layer.", "각 은닉층의 유닛 수입니다."), min_length=1
    )
    activation: Literal["tanh", "relu", "sigmoid", "softplus"] = parameter(
        "tanh", Text("The function that each hidden unit applies.", "각 은닉 유닛이 적용하는 함수입니다.")
    )
    label = Text("Neural network", "신경망")
    summary = Text(
        "Small, fully connected and not convex: the start decides where it ends.",
        "작은 완전 연결 신경망입니다. 볼록하지 않아 시작점에 따라 도착점이 달라집니다.",
    )
