"""A request's `method`: everything about how a run descends."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from descentlab.messages import Text
from descentlab.methods.line_search import SETTINGS_OF, SUFFICIENT_DECREASE
from descentlab.methods.optimizer import Optimizer
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.optimizers.gradient import GradientDescent
from descentlab.methods.schedules import SCHEDULES, Constant, Schedule
from descentlab.schema.modelling import Request, one_of, parameter

if TYPE_CHECKING:
    AnyOptimizer = Optimizer
    AnySchedule = Schedule
else:
    AnyOptimizer = one_of(OPTIMIZERS.values())
    AnySchedule = one_of(SCHEDULES.values())

Variant = Literal["batch", "stochastic", "minibatch"]
Sampling = Literal["shuffle", "replacement", "in_order"]
LineSearch = Literal["none", "backtracking", "wolfe", "exact"]


class Method(Request):
    optimizer: AnyOptimizer = GradientDescent()
    learning_rate: float | None = parameter(
        None,
        Text(
            "Left out, it is chosen for the problem so that the run is stable.",
            "비워 두면 실행이 안정적이도록 문제에 맞게 고릅니다.",
        ),
        r"\eta",
        gt=0,
    )
    schedule: AnySchedule = Constant()
    variant: Variant = Field("batch", description="How many rows each update uses: all, one or `batch_size`.")
    batch_size: int = parameter(
        32,
        Text(
            "Rows in each update of the mini-batch variant.", "미니배치 방식에서 한 번에 쓰는 행의 수입니다."
        ),
        ge=1,
        le=10**9,
    )
    sampling: Sampling = Field("shuffle", description="How a stochastic variant picks its rows.")
    noise: float = parameter(
        0.0,
        Text(
            "The standard deviation of Gaussian noise added to the gradient.",
            "기울기에 더하는 가우스 잡음의 표준편차입니다.",
        ),
        r"\sigma",
        ge=0,
    )
    clip: float | None = parameter(
        None,
        Text(
            "A gradient with a larger norm is scaled down to this.",
            "기울기의 노름이 이보다 크면 이 크기로 줄입니다.",
        ),
        "c",
        gt=0,
    )
    line_search: LineSearch | None = Field(None, description="Left out, the optimizer's own.")
    c1: float = parameter(
        SUFFICIENT_DECREASE,
        Text(
            "Armijo's constant: a searched step must gain this share of what the slope promises.",
            "아르미호 상수입니다. 탐색한 스텝은 기울기가 예고한 감소량의 이 비율 이상을 얻어야 합니다.",
        ),
        "c_1",
        gt=0,
        lt=1,
    )
    c2: float | None = parameter(
        None,
        Text(
            "Wolfe's constant: this share of the slope may remain. Left out, the optimizer's own.",
            "울프 상수입니다. 기울기가 이 비율까지 남아도 됩니다. 비워 두면 옵티마이저의 기본값을 씁니다.",
        ),
        "c_2",
        gt=0,
        lt=1,
    )
    shrink: float = parameter(
        0.5,
        Text(
            "Backtracking multiplies a rejected step by this.", "백트래킹은 거절된 스텝에 이 값을 곱합니다."
        ),
        r"\rho",
        ge=0.01,
        le=0.9,
    )

    def search_settings(self) -> dict[str, float]:
        """Those that its line search takes."""
        names = SETTINGS_OF.get(self.line_search or "none", ())
        return {name: getattr(self, name) or self.optimizer.wolfe_c2 for name in names}

    def with_line_search(self) -> "Method":
        return (
            self if self.line_search else self.model_copy(update={"line_search": self.optimizer.line_search})
        )

    def as_named(self) -> "Method":
        """For work that varies its settings, which names the method as much as giving one does."""
        return self.model_copy(update={"optimizer": self.optimizer})

    def batch_rows(self, rows: int) -> int:
        """Rows in a full batch, of `rows` training rows."""
        return min(rows, {"batch": rows, "stochastic": 1, "minibatch": self.batch_size}[self.variant])

    def steps_per_epoch(self, rows: int) -> int:
        return -(-rows // self.batch_rows(rows)) if rows else 1
