"""What an operation needs besides its request."""

from dataclasses import dataclass, field

from descentlab.problems.building import build_problem
from descentlab.problems.problem import Problem
from descentlab.schema.runs import ProblemRequest
from descentlab.tables.store import DatasetStore
from descentlab.watch import Watch


@dataclass(frozen=True)
class Context:
    store: DatasetStore
    watch: Watch = field(default_factory=Watch)

    def problem(self, request: ProblemRequest) -> Problem:
        return build_problem(request.problem, request.seed, self.store, self.watch)
