"""What it takes to declare an optimizer."""

from enum import Enum
from typing import Any, ClassVar, NamedTuple

from descentlab.compiled.arrays import Vector
from descentlab.compiled.kernels import Callback
from descentlab.methods.declared import Own, declare_own
from descentlab.schema.modelling import Declaration

# Lines of (what is computed, its LaTeX), ending with "update". The LaTeX names the step's numbers: $w, $g,
# $rate, $t (the update's number, from 1), each parameter, each state or scalar by its name after the
# update, and as $name_old before it. $H is the Hessian and $JJ its Gauss-Newton stand-in.
Equation = list[tuple[str, str]]


class RateUnit(Enum):
    """What a learning rate measures, which decides how its default is found."""

    INVERSE_CURVATURE = "multiplies the gradient"
    DISTANCE = "is about the length of a step"
    SHARE = "multiplies a step that already has the right length"


class TorchCall(NamedTuple):
    """`torch.optim.<name>(params, lr=…, **arguments)` gives the same path."""

    name: str
    arguments: dict[str, Any]
    constant_rate_only: bool = False


class Optimizer(Declaration):
    authors: ClassVar[str]
    year: ClassVar[int]
    rule: ClassVar[Callback]  # (step: Step, own: Own) -> None
    own: ClassVar[type[Own]]  # Made from the settings, `scalars` and `state`.
    state: ClassVar[dict[str, str]] = {}  # Name → LaTeX, of each vector that the rule keeps. All begin at 0.
    scalars: ClassVar[dict[str, str]] = {}  # Likewise, of the single numbers that it keeps.
    rate_unit: ClassVar[RateUnit] = RateUnit.INVERSE_CURVATURE
    first_rate: ClassVar[float] = 0.8  # In that unit: where the search for a default rate begins.
    second_order: ClassVar[bool] = False  # Sees all parameters together, and needs exact gradients.
    uses_curvature: ClassVar[bool] = False  # Asks for a Hessian or a Jacobian at each step.
    needs_least_squares: ClassVar[bool] = False
    line_search: ClassVar[str] = "none"
    wolfe_c2: ClassVar[float] = 0.9  # Of the strong Wolfe conditions: how much of the slope may remain.

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if hasattr(cls, "rule"):
            kept = dict.fromkeys(cls.scalars, float) | dict.fromkeys(cls.state, Vector)
            cls.own = declare_own(cls, cls.rule, kept)

    def equation(self) -> Equation:
        raise NotImplementedError

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        """The lines that applied to a step which left these scalars, for a rule that has cases."""
        return self.equation()

    def torch(self) -> TorchCall | None:
        return None

    def stability(self) -> float | None:
        """The largest rate × curvature that is stable on a quadratic, where theory gives one."""
        return None

    def gain(self) -> float:
        """How many times further than plain descent it goes on a steady slope."""
        return 1.0

    def eps_scale(self) -> float:
        """The size of gradient below which `eps`, not the gradient, sets the step."""
        return 0.0

    def pull_to_zero(self) -> float:
        """Decoupled weight decay, which makes a run settle beside the minimum."""
        return 0.0

    def safeguarded(self) -> dict[str, Any] | None:
        """For a second-order method: fields of a `method` that can't go uphill or meet a singular system."""
        return None

    def memory_rows(self, parameters: int) -> int:
        return 0
