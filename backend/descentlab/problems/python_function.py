"""A Python function as something to minimise. The compiled loop calls back into it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.intrinsics import invoke_python
from descentlab.compiled.kernels import PLAIN_PYTHON, Callback, plain_address
from descentlab.compiled.structs import Struct
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.problems.function import FunctionSpec
from descentlab.problems.objective import HESSIAN, LOSS, Probe, new_probe
from descentlab.problems.problem import Problem
from descentlab.runtime.watch import Watch

Function = Callable[[Vector], Any]

_CALL_NANOSECONDS = 3e3  # Of a line or two of NumPy.
# A central difference is best where its rounding error equals its error from curvature.
_FIRST_DIFFERENCE, _SECOND_DIFFERENCE = np.finfo(float).eps ** (1 / 3), np.finfo(float).eps ** (1 / 4)


class PythonSpec(FunctionSpec):
    """Stands in a request in place of a formula. No JSON can make one."""

    _function: Function
    _gradient: Function | None
    _parameters: tuple[str, ...]

    @classmethod
    def of(cls, function: Function, gradient: Function | None, parameters: tuple[str, ...]) -> "PythonSpec":
        spec = cls()
        spec._function, spec._gradient, spec._parameters = function, gradient, parameters
        return spec

    @property
    def title(self) -> str:
        name = getattr(self._function, "__name__", "")
        return f"{name if name.isidentifier() else 'f'}({', '.join(self._parameters)})"

    @property
    def estimated(self) -> tuple[str, ...]:
        """The derivatives that come from finite differences."""
        return ("hessian",) if self._gradient else ("gradient", "hessian")


class PythonContext(Struct):
    answer: int  # The id of a Python function of what is wanted.


@Callback
def python_objective(context: PythonContext, probe: Probe, want: int) -> None:
    invoke_python(context.answer, want)


def returned(value: Any, count: int, role: str) -> Vector:
    """What a user's function gave, as so many floats. `role` is "function" or "gradient"."""
    try:
        numbers = np.asarray(value.tolist() if hasattr(value, "requires_grad") else value)
    except ValueError:
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "fiu" or numbers.size != count:
        given = (
            f"{type(value).__name__}, {numbers.dtype}{list(numbers.shape)}" if numbers.ndim else repr(value)
        )
        raise InputError(f"python.{role}_returned", (role,), given=given[:60], count=count)
    return numbers.astype(float).ravel()


def _is_outside_domain(error: Exception, function: Function, w: Vector) -> bool:
    """An error that the point causes is one of arithmetic, and comes again."""
    if isinstance(error, ArithmeticError | ValueError):
        try:
            function(w.copy())
        except type(error):
            return True
    return False


def _differences(function: Function, w: Vector, share: float) -> Matrix:
    """The central difference along each parameter."""
    steps = share * np.maximum(abs(w), 1.0)
    rises = [function(w + move) - function(w - move) for move in np.diag(steps)]
    return np.array(rises) / (2 * steps[:, None])


class PythonFunction(Problem):
    calls_python = True

    def __init__(self, spec: PythonSpec, watch: Watch) -> None:
        self.request, self.watch, self.parameters = spec, watch, spec._parameters
        self._function, self._gradient = spec._function, spec._gradient
        self._is_looking_around = False
        self.identity = object()  # The same function may give other numbers next time.
        size = len(self.parameters)
        self.gradient_cost = _CALL_NANOSECONDS * (2 if self._gradient else 1 + 2 * size)
        self.hessian_cost = size * self.gradient_cost
        watch.threads = 1  # An exception reaches only the thread that it was raised on.
        self.take_terms(np.full(size, spec.l1), spec.constraint)

    @contextmanager
    def looking_around(self) -> Iterator[None]:
        """`math.log` raises where NumPy gives NaN. That mustn't cost a run that never went there."""
        before, self._is_looking_around = self._is_looking_around, True
        try:
            yield
        finally:
            self._is_looking_around = before

    def _call(self, function: Function, w: Vector, count: int, role: str) -> Vector:
        try:
            return returned(function(w.copy()), count, role)
        except Exception as error:
            if self._is_looking_around and _is_outside_domain(error, function, w):
                return np.full(count, np.nan)
            error.add_note(say("python.raised_at", point=np.array2string(w, threshold=12)))
            raise

    def _loss_at(self, w: Vector) -> Vector:
        return self._call(self._function, w, 1, "function")

    def _gradient_at(self, w: Vector, share: float = _FIRST_DIFFERENCE) -> Vector:
        if self._gradient:
            return self._call(self._gradient, w, len(w), "gradient")
        return _differences(self._loss_at, w, share)[:, 0]

    def _hessian_at(self, w: Vector) -> Matrix:
        share = _FIRST_DIFFERENCE if self._gradient else _SECOND_DIFFERENCE
        rows = _differences(lambda beside: self._gradient_at(beside, share), w, share)
        return (rows + rows.T) / 2

    def probe(self, lanes: int = 1) -> Probe:
        context = PythonContext(answer=0)
        probe = new_probe(python_objective, context, len(self.parameters), 1, 0)
        w, loss, gradient, curvature = probe.w[:, 0], probe.loss, probe.gradient[:, 0], probe.curvature

        @np.errstate(all="ignore")
        def answer(want: int) -> None:
            if want == HESSIAN:
                curvature[:-1, :-1] = self._hessian_at(w)
                return
            loss[:] = self._loss_at(w) if np.isfinite(w).all() else np.nan
            if want != LOSS:
                gradient[:] = self._gradient_at(w) if np.isfinite(loss[0]) else np.nan

        vars(probe)["answer"] = answer  # The context holds only its id.
        context.answer = plain_address(answer) if PLAIN_PYTHON else id(answer)
        return self.penalised(probe)

    def random_start(self, generator: np.random.Generator) -> Vector:
        return generator.standard_normal(len(self.parameters))

    def why_undefined(self, w: Vector) -> str:
        loss, gradient = self.at(w)
        if np.isfinite(loss):
            return say("python.gradient_undefined", value=np.array2string(gradient, threshold=12))
        return say("python.function_undefined", value=loss)
