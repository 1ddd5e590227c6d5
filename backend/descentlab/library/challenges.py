"""`challenge`: a fixed problem with a goal, its link, and attempts at it."""

from collections.abc import Sequence
from typing import Any

from descentlab.library.data import store_with
from descentlab.library.display import Shown, Summary
from descentlab.library.functions import require_formula
from descentlab.library.links import link_to, portable
from descentlab.library.settings import Problem, request_body
from descentlab.operations.challenges import models
from descentlab.operations.challenges.challenges import judge_attempt, set_challenge
from descentlab.operations.context import Context
from descentlab.operations.figures.names import problem_title
from descentlab.schema.modelling import to_json
from descentlab.schema.validation import validated


class Challenge(Shown):
    def __init__(self, answer: models.ChallengeAnswer, context: Context) -> None:
        self.answer, self._context = answer, context
        self.task, self.best = answer.task, answer.best

    def attempt(self, **settings: Any) -> models.AttemptAnswer:
        """Judges the opening run with these settings, as in `attempt(learning_rate=0.1, momentum=0.5)`."""
        challenge = self.answer.challenge
        body, _kept = request_body(challenge.request.model_dump(mode="json"), settings)
        asked = validated(models.AttemptRequest, {"challenge": challenge, "attempt": body})
        return judge_attempt(asked, self._context)

    def link(self, server: str | None = None, *, store: bool = False) -> str:
        """The address to hand out. Its arguments are those of a run's `link`."""
        challenge = self.answer.challenge.model_dump(mode="json", exclude_none=True)
        dataset = challenge["request"]["problem"].get("dataset")
        request = portable(challenge["request"], self._context.store.get(dataset) if dataset else None, store)
        return link_to(request, None, server, False, {"challenge": challenge | {"request": request}})

    def to_json(self) -> str:
        """The answer as the REST API sends it."""
        return to_json(self.answer).decode()

    def _shown(self) -> Summary:
        return Summary(problem_title(self.answer.challenge.request), [], [self.task, *self.answer.notes])


def challenge(
    problem: Problem | None = None,
    /,
    *,
    allow: Sequence[str] | None = None,
    goal: str | None = None,
    steps: int | None = None,
    target_loss: float | None = None,
    **settings: Any,
) -> Challenge:
    """Fixes a run's problem, and sets a goal: the minimum in `steps`, or else `target_loss` after them.

        challenge("x^2 + 10y^2", start=[3, 1], optimizer="momentum", steps=80).link()

    `allow` names the settings that may change, by default the rate and momentum. The others are as for `run`.
    """
    body, _kept = request_body(problem, settings)
    require_formula(body)
    asked = {"request": body, "allow": allow, "goal": goal, "steps": steps, "target_loss": target_loss}
    request = validated(models.Challenge, asked)
    context = Context(store_with(body["problem"].get("dataset")))
    return Challenge(set_challenge(request, context), context)
