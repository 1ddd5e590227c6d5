"""What it takes to declare an optimizer."""

from collections.abc import Collection, Hashable
from enum import Enum
from typing import Any, ClassVar, NamedTuple

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import Callback
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct
from descentlab.formula.rules.latex import Slots
from descentlab.formula.rules.reading import Rule, read_rule, rule_name
from descentlab.methods.declared import Own, declare_own, setting_fields, settings_of
from descentlab.problems.objective import Probe
from descentlab.schema.modelling import Declaration, Help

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


class Kept(NamedTuple):
    """The compiled rule of one loop, and what it works on. The arrays are views of what `own` holds."""

    function: Callback
    own: Struct
    settings: Vector
    scalars: Vector
    state: Matrix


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
    needs_bounded_region: ClassVar[bool] = False
    proximal: ClassVar[bool] = False  # Meets an L1 penalty with the proximal step. The others get its slope.
    one_at_a_time: ClassVar[bool] = False  # Moves one parameter, which it names in `step.coordinate`.
    reduces_variance: ClassVar[bool] = False  # The noise of its batches dies away.
    looks_ahead: ClassVar[bool] = False  # Gets its gradient at its state `y`: see `Step.lookahead`.
    line_search: ClassVar[str] = "none"
    wolfe_c2: ClassVar[float] = 0.9  # Of the strong Wolfe conditions: how much of the slope may remain.

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if hasattr(cls, "rule"):
            kept = dict.fromkeys(cls.scalars, float) | dict.fromkeys(cls.state, Vector)
            cls.own = declare_own(cls, cls.rule, kept)

    def text(self) -> str | None:
        """The rule as a user would type it, with each setting under its symbol's name, as `beta1` for β₁.

        Its equation is shown from this text, and "Edit this rule" opens it. What it remembers from one update
        to the next must be in `state` or `scalars`. A rule that no text can express gives an `equation`.
        """
        return None

    def read(self) -> Rule | None:
        text = self.text()
        return read_rule(text) if text else None

    def symbols(self) -> dict[str, str]:
        """The LaTeX of each setting."""
        fields = type(self).model_fields.items()
        return {name: m.symbol for name, field in fields for m in field.metadata if isinstance(m, Help)}

    def _fields_in_text(self) -> dict[str, str]:
        return {rule_name(symbol) or name: name for name, symbol in self.symbols().items()}

    def constant_values(self) -> dict[str, float]:
        """Of the settings that the text names."""
        rule, fields = self.read(), self._fields_in_text()
        return {name: float(getattr(self, fields[name])) for name in rule.constants} if rule else {}

    def slots(self, taken: Collection[str] = ()) -> Slots:
        rule = self.read()
        assert rule, f"{self.name} must declare a `text` or an `equation`"
        return Slots(rule, self._fields_in_text(), taken)

    def equation(self) -> Equation:
        return [(slot, latex) for slot, latex, _ in self.slots().equation()]

    def equation_at(self, scalars: dict[str, float]) -> Equation:
        """The lines that applied to a step which left these scalars, for an `equation` that has cases."""
        return self.equation()

    def torch(self) -> TorchCall | None:
        return None

    def stability(self) -> float | None:
        """The largest rate × curvature that is stable on a quadratic, where theory gives one."""
        return None

    def contraction(self, rate: float, curvatures: Vector) -> Vector | None:
        """On a quadratic, the factor by which the error along an axis of each curvature shrinks with a step.

        For a rule that has no state this is exact. Otherwise it holds in the long run.
        """
        return None

    def searched_bound(self, condition: float) -> tuple[float, float] | None:
        """On a quadratic, with an exact line search: C and r such that k steps leave Crᵏ of the distance."""
        return None

    def parts(self, rate: float, gradient: Vector, before: dict[str, Any]) -> dict[str, Vector]:
        """Arrows that add up to its update, named as in the `step` messages. `before` is its state."""
        return {}

    def gain(self) -> float:
        """How many times further than plain descent it goes on a steady slope."""
        return 1.0

    def eps_scale(self) -> float:
        """The size of gradient below which `eps`, not the gradient, sets the step."""
        return 0.0

    def pull_to_zero(self) -> float:
        """Decoupled weight decay, which makes a run settle beside the minimum."""
        return 0.0

    def added_curvature(self) -> float:
        """Weight decay that joins the gradient, as that of a penalty λ‖w‖²/2 would."""
        return 0.0

    def safeguarded(self) -> dict[str, Any] | None:
        """For a second-order method: fields of a `method` that can't go uphill or meet a singular system."""
        return None

    def needs_own_lane(self) -> bool:
        """Whether a first-order rule reduces over the parameters."""
        return False

    def memory_rows(self, parameters: int) -> int:
        return 0

    def work(self) -> float:
        """Rough nanoseconds of the rule for each parameter."""
        return 1.0

    def more_gradients(self) -> float:
        """How many the rule itself asks for in each update."""
        return 0

    def settings(self) -> dict[str, float]:
        """The numbers of `Kept.settings`, in order."""
        return settings_of(self)

    def layout(self) -> Hashable:
        """Equal for two optimizers if one's `Kept` can serve the other."""
        return type(self)

    def lay_out(self, probe: Probe, noise: Vector) -> Kept:
        """For the loop that has this probe, and this vector for the noise in its gradient."""
        settings, state = setting_fields(type(self)), aligned(len(self.state), probe.w.size)
        zeros = dict.fromkeys([*settings, *self.scalars], 0.0)
        own = self.own(**zeros, **dict(zip(self.state, state, strict=True)))
        numbers = own.numbers(len(zeros))
        return Kept(self.rule, own, numbers[: len(settings)], numbers[len(settings) :], state)

    def named(self, state: Matrix, scalars: Vector) -> tuple[dict[str, Vector], dict[str, float]]:
        """Copies of one run's `Kept.state` and `Kept.scalars`, by name."""
        return (
            dict(zip(self.state, state.copy(), strict=True)),
            dict(zip(self.scalars, scalars.tolist(), strict=True)),
        )
