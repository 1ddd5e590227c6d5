"""From a request's `problem` to the object that evaluates it."""

from typing import Annotated

from pydantic import Field

from descentlab.problems.function import FunctionProblem, FunctionSpec
from descentlab.problems.problem import Problem
from descentlab.problems.python_function import PythonFunction, PythonSpec
from descentlab.problems.regression.problem import build_regression
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.runtime.watch import Watch
from descentlab.tables.storing.store import DatasetStore

ProblemSpec = Annotated[FunctionSpec | RegressionSpec, Field(discriminator="kind")]


def build_problem(spec: ProblemSpec, seed: int, store: DatasetStore, watch: Watch) -> Problem:
    if isinstance(spec, PythonSpec):
        return PythonFunction(spec, watch)
    if isinstance(spec, FunctionSpec):
        return FunctionProblem(spec, watch)
    return build_regression(spec, seed, store, watch)
