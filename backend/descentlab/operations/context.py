"""What an operation needs besides its request."""

from dataclasses import dataclass, field

from descentlab.operations.runs.models import ProblemRequest
from descentlab.problems.building import build_problem
from descentlab.problems.problem import Problem
from descentlab.runtime.watch import Watch
from descentlab.tables.storing.store import DatasetStore


@dataclass(frozen=True)
class Context:
    store: DatasetStore
    watch: Watch = field(default_factory=Watch)

    def problem(self, request: ProblemRequest) -> Problem:
        return build_problem(request.problem, request.seed, self.store, self.watch)
