"""The regions that a request can keep the parameters in."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from descentlab.compiled.arrays import Vector
from descentlab.messages import Text
from descentlab.messages.errors import InputError
from descentlab.problems.proximal.operator import BALL, BOX, L1_BALL, SIMPLEX
from descentlab.schema.modelling import Declaration, one_of, parameter

LOC = ("problem", "constraint")
_LARGEST = 1e100  # Sums and squares of such numbers don't overflow.

_Number = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]
_AS_LIST = BeforeValidator(lambda given: [given] if isinstance(given, int | float) else given)
_Bounds = Annotated[list[_Number | None], Field(fail_fast=True), _AS_LIST]


def _for_each(names: tuple[str, ...], field: str, given: list[Any] | None, absent: float) -> Vector:
    """A list of one number stands for every parameter."""
    given = [None] if given is None else given
    if len(given) not in (1, len(names)):
        listed = ", ".join(name[:40] for name in names[:12]) + (", …" if len(names) > 12 else "")
        raise InputError(
            "run.constraint_length", (*LOC, field), given=len(given), count=len(names), names=listed
        )
    return np.resize(np.array([absent if value is None else value for value in given], float), len(names))


class Constraint(Declaration):
    shape: ClassVar[int]
    lists: ClassVar[
        dict[str, list[float] | None]
    ] = {}  # Fields by parameter, and what the page opens them with.

    def numbers(self, names: tuple[str, ...]) -> dict[str, Any]:
        """Its fields of a `Proximal`, for these parameters."""
        raise NotImplementedError


class Box(Constraint):
    name: Literal["box"] = "box"
    label = Text("Box", "상자")
    summary = Text("Each parameter stays between its bounds.", "각 매개변수가 하한과 상한 사이에 머뭅니다.")
    shape = BOX
    lists = {"low": [-1.0], "high": [1.0]}
    low: _Bounds | None = Field(None, description="For each parameter, or one for all. Null is no bound.")
    high: _Bounds | None = Field(None, description="As `low`.")

    def numbers(self, names: tuple[str, ...]) -> dict[str, Any]:
        low, high = _for_each(names, "low", self.low, -np.inf), _for_each(names, "high", self.high, np.inf)
        for index in np.flatnonzero(low > high)[:1]:
            raise InputError("run.empty_box", LOC, name=names[index], low=low[index], high=high[index])
        return {"low": low, "high": high}


class _Ball(Constraint):
    lists = {"center": None}
    radius: float = parameter(
        1.0, Text("The furthest allowed distance.", "허용하는 가장 먼 거리입니다."), "r", gt=0, le=_LARGEST
    )
    center: Annotated[list[_Number], Field(fail_fast=True), _AS_LIST] | None = Field(
        None, description="In `parameters` order. By default, zero."
    )

    def numbers(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {"radius": self.radius, "center": _for_each(names, "center", self.center, 0.0)}


class Ball(_Ball):
    name: Literal["ball"] = "ball"
    label = Text("Ball", "공")
    summary = Text("‖w − center‖ is at most the radius.", "‖w − 중심‖이 반지름 이하입니다.")
    shape = BALL


class L1Ball(_Ball):
    name: Literal["l1_ball"] = "l1_ball"
    label = Text("L1 ball", "L1 공")
    summary = Text(
        "Σ|w − center| is at most the radius. Its corners give zeros.",
        "Σ|w − 중심|이 반지름 이하입니다. 꼭짓점에서는 매개변수가 0이 됩니다.",
    )
    shape = L1_BALL


class Simplex(Constraint):
    name: Literal["simplex"] = "simplex"
    label = Text("Simplex", "심플렉스")
    summary = Text(
        "No parameter is negative, and their sum is fixed, as for probabilities.",
        "확률처럼 매개변수가 모두 0 이상이고 합이 일정합니다.",
    )
    shape = SIMPLEX
    total: float = parameter(
        1.0, Text("The sum of the parameters.", "매개변수의 합입니다."), "s", gt=0, le=_LARGEST
    )

    def numbers(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {"radius": self.total}


CONSTRAINTS: dict[str, type[Constraint]] = {
    declared.model_fields["name"].default: declared for declared in (Box, Ball, L1Ball, Simplex)
}

if TYPE_CHECKING:
    AnyConstraint = Constraint
else:
    AnyConstraint = one_of(CONSTRAINTS.values())
