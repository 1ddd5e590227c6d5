"""A model, a loss and a table, as one problem to minimise."""

from descentlab.problems.problem import Problem
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.tables.store import DatasetStore
from descentlab.watch import Watch


def build_regression(spec: RegressionSpec, seed: int, store: DatasetStore, watch: Watch) -> Problem:
    raise NotImplementedError
