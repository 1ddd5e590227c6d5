"""A typed function or a preset, as something to minimise."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import Callback
from descentlab.compiled.structs import Struct
from descentlab.formula.constants import Constants
from descentlab.formula.convexity import is_convex_by_rules
from descentlab.formula.formula import Formula, parse_function
from descentlab.formula.interpreter import run
from descentlab.formula.machine import BLOCK, Machine
from descentlab.messages.errors import InputError
from descentlab.problems.objective import HESSIAN, LOSS, Probe
from descentlab.problems.presets import find_preset
from descentlab.problems.problem import Problem
from descentlab.problems.proximal.constraints import AnyConstraint
from descentlab.problems.proximal.terms import CONSTRAINT_FIELD, L1_FIELD
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.lazy import cached_property
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import Request

_REGISTER_BYTES = 1 << 19  # A probe's registers stay within the processor's second cache.
_USUAL_REACH = 2.0
_OTHER_REACHES = (0.2, 20.0, 1e-2, 2e2, 1e-4, 1e4, 1e-8, 1e8)
_MOST_CENTRES = 8
_DRAWS_IN_A_PLACE = 40
_NO_ROWS = np.zeros(0, np.uint32)


class FunctionSpec(Request):
    """A function to minimise. Give either `formula` or `preset`."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"kind": "function", "formula": "x^2 + 10y^2"}]}
    )

    kind: Literal["function"] = "function"
    formula: str | None = Field(None, description="As lecture notes write it, such as `x^2 + 10y^2`.")
    preset: str | None = Field(None, description="The name of one of the catalog's functions.")
    constants: Constants | None = Field(None, description="Name → value. These names are no parameters.")
    l1: float = L1_FIELD
    constraint: AnyConstraint | None = CONSTRAINT_FIELD


class FunctionContext(Struct):
    """The probe's `w`, `loss` and `gradient` are registers of `machine`, so that nothing is copied."""

    machine: Machine
    loss_end: int
    gradient_end: int
    hessian: Machine  # A lane for each parameter, which gives that column of the Hessian.


@Callback
def function_objective(context: FunctionContext, probe: Probe, want: int) -> None:
    if want != HESSIAN:
        run(context.machine, 0, context.loss_end if want == LOSS else context.gradient_end, len(probe.loss))
        return
    size, registers = len(probe.w), context.hessian.registers
    for i in range(size):
        for j in range(size):
            registers[i, j] = probe.w[i, probe.lane]
            registers[size + i, j] = i == j
    run(context.hessian, 0, len(context.hessian.code), size)
    for i in range(size):
        for j in range(i + 1):
            probe.curvature[i, j] = probe.curvature[j, i] = registers[2 * size + i, j]


def _is_semidefinite(matrix: Matrix) -> bool:
    """Scaled to a unit diagonal first, so that a faint negative curvature isn't lost beside a strong one."""
    curved = matrix.diagonal() > 0
    if matrix[~curved].any() or not np.isfinite(matrix).all():
        return False
    scale = np.sqrt(matrix.diagonal()[curved])
    eigenvalues = np.linalg.eigvalsh(matrix[curved][:, curved] / scale / scale[:, None])
    return bool((eigenvalues >= -4 * len(matrix) * np.finfo(float).eps).all())


class _Prepared:
    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.tape, self.hessian = formula.function_tapes()
        self.quadratic = formula.quadratic
        self.smooth = formula.smooth
        self.gradient_cost = self.tape.cost(1)
        size = len(formula.parameters)
        self.hessian_cost = self.hessian.cost(0) * (2 + size / 12) + size**2
        self.lanes = BLOCK
        while self.lanes > 8 and self.lanes * self.tape.initial.nbytes > _REGISTER_BYTES:
            self.lanes //= 2
        self.nbytes = formula.nbytes + self.tape.nbytes + self.hessian.nbytes

    @cached_property
    def convex_by_rules(self) -> bool:
        return is_convex_by_rules(self.formula.graph, self.formula.value)


@lru_cache(maxsize=64)
def _idle(formula: Hashable, kind: Hashable) -> list[Any]:
    return []


class FunctionProblem(Problem):
    def __init__(self, spec: FunctionSpec, watch: Watch) -> None:
        if (spec.formula is None) == (spec.preset is None):
            raise InputError("formula.formula_or_preset", ("problem",))
        if spec.preset is not None and spec.constants:  # The preset's start and minima no longer apply.
            spec = spec.model_copy(update={"formula": find_preset(spec.preset).formula, "preset": None})
        self.request = spec
        self.watch = watch
        self.preset = None if spec.preset is None else find_preset(spec.preset)
        text = self.preset.formula if self.preset else spec.formula or ""
        self.identity = text, *(spec.constants or {}).items()
        prepared = self._prepared = remembered(
            ("function", self.identity), lambda: _Prepared(parse_function(text, constants=spec.constants))
        )
        self.formula = prepared.formula
        self.parameters = prepared.formula.parameters
        self.lanes = prepared.lanes
        self.quadratic = self.has_no_asymptote = prepared.quadratic
        self.smooth = prepared.smooth
        self.gradient_cost = prepared.gradient_cost
        self.hessian_cost = prepared.hessian_cost
        if spec.l1 or spec.constraint:
            self.take_terms(np.full(len(self.parameters), spec.l1), spec.constraint)
            self.identity = self.identity, spec.model_dump_json(include={"l1", "constraint"})

    @cached_property
    def convex(self) -> bool:  # type: ignore[override]
        if self._prepared.convex_by_rules:
            return True
        return self._prepared.quadratic and _is_semidefinite(self.hessian(np.zeros(len(self.parameters))))

    def probe(self, lanes: int = 1) -> Probe:
        prepared, size = self._prepared, len(self.parameters)
        machine = prepared.tape.machine(lanes)
        context = FunctionContext(
            machine=machine,
            loss_end=prepared.tape.ends[0],
            gradient_end=prepared.tape.ends[1],
            hessian=prepared.hessian.machine(size),
        )
        probe = Probe(
            function=function_objective.address,
            context=context.address,
            w=machine.registers[:size],
            loss=machine.registers[size],
            gradient=machine.registers[size + 1 : 2 * size + 1],
            curvature=np.zeros((size + 1, size + 1)),
            order=_NO_ROWS,
        )
        vars(probe)["owner"] = context  # The probe holds only its address.
        return self.penalised(probe)

    def idle(self, kind: Hashable) -> list[Any]:
        """A formula's probes hold nothing of the request, so they serve later ones too."""
        return _idle(self.identity, kind)

    def default_start(self) -> Vector | None:
        return np.array(self.preset.start, np.float64) if self.preset else None

    def random_start(self, generator: np.random.Generator) -> Vector:
        size = len(self.parameters)
        low, high = np.array(self.preset.view).T if self.preset else (-_USUAL_REACH, _USUAL_REACH)
        start = generator.uniform(low, high, size)
        if self.quadratic or self._defined(start[None]).all():
            return start
        for centre, reach in self._places_to_look():
            offsets = generator.uniform(-reach, reach, (_DRAWS_IN_A_PLACE, size))
            # With many variables, chance alone would never make them all positive.
            points = centre + np.concatenate([offsets, abs(offsets), -abs(offsets)])
            defined = self._defined(points)
            if defined.any():
                return points[defined.argmax()]
        return start

    def _defined(self, points: Matrix) -> NDArray[np.bool_]:
        losses, gradients = self.gradients(points)
        return np.isfinite(losses) & np.isfinite(gradients).all(axis=1)

    def _places_to_look(self) -> list[tuple[float, float]]:
        """Centres and reaches. A domain away from the origin tends to begin at a number of the formula."""
        numbers = sorted({abs(number) for number in self.formula.graph.numbers.values()})[-_MOST_CENTRES:]
        beside_numbers = [(sign * number, _USUAL_REACH) for number in numbers for sign in (1, -1)]
        return [(0.0, _USUAL_REACH), *beside_numbers, *((0.0, reach) for reach in _OTHER_REACHES)]

    def why_undefined(self, w: Vector) -> str:
        return self.formula.why_undefined(w)
