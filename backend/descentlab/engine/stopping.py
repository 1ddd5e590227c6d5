"""A request's `stop`, and the reasons for which a run ends."""

from typing import Literal, get_args

from descentlab.messages import Text
from descentlab.schema.modelling import Request, parameter

StoppedBy = Literal[
    "time_limit",
    "max_steps",
    "max_epochs",
    "step_tol",
    "loss_tol",
    "grad_tol",
    "converged",
    "non_finite",
    "no_progress",
    "patience",
]
REASONS: tuple[StoppedBy, ...] = get_args(StoppedBy)
# Compiled code's numbers for them. A run that was never finished has 0.
TIME_LIMIT, MAX_STEPS, MAX_EPOCHS, STEP_TOL, LOSS_TOL, GRAD_TOL, CONVERGED, NON_FINITE, NO_PROGRESS = range(9)
PATIENCE = REASONS.index("patience")


class Stop(Request):
    """Only the rules named apply. With neither `max_steps` nor `max_epochs`, a budget of steps is added."""

    max_steps: int | None = parameter(
        None, Text("Stop after this many updates.", "이 횟수만큼 갱신하면 멈춥니다."), ge=0
    )
    max_epochs: int | None = parameter(
        None, Text("Stop after this many passes over the data.", "데이터를 이 횟수만큼 돌면 멈춥니다."), ge=0
    )
    step_tol: float | None = parameter(
        None, Text("Stop when a step is shorter than this.", "스텝의 길이가 이보다 작으면 멈춥니다."), ge=0
    )
    loss_tol: float | None = parameter(
        None,
        Text("Stop when the loss changes by less than this.", "손실의 변화가 이보다 작으면 멈춥니다."),
        ge=0,
    )
    grad_tol: float | None = parameter(
        None,
        Text("Stop when the gradient's norm is below this.", "기울기의 크기가 이보다 작으면 멈춥니다."),
        ge=0,
    )
    patience: int | None = parameter(
        None,
        Text(
            "Stop after this many epochs without a lower held-out loss.",
            "검증 손실이 이 에포크 수 동안 더 낮아지지 않으면 멈춥니다.",
        ),
        ge=1,
        le=10**9,
    )
    converged: bool = parameter(
        False,
        Text(
            "Stop when the parameters are right to about eight digits.",
            "매개변수가 약 여덟 자리까지 정확해지면 멈춥니다.",
        ),
    )
