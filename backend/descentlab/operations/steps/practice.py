"""A practice problem, worded, with the run to check its answer against."""

from descentlab.messages import say
from descentlab.operations.catalog.models import Option
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.steps.models import PracticeAnswer, PracticeRequest
from descentlab.operations.steps.practice_kinds import KINDS, task_of

_STEPS = 10  # The run goes on a little, so that the picture shows where it is heading.
_WRITTEN = str.maketrans({"-": "−", "[": "(", "]": ")"})


def practice(request: PracticeRequest, context: Context) -> PracticeAnswer:
    """A problem with round numbers to work by hand, and the run to check the answer against."""
    task = task_of(request)
    start = task.start if len(task.start) > 1 else task.start[0]
    words = task.words | {"start": start, "rate": task.method["learning_rate"]}
    steps = 2 if request.kind == "three_variables" else _STEPS  # A cubic soon falls out of the picture.
    run = {"problem": task.problem, "start": task.start, "method": task.method, "stop": {"max_steps": steps}}
    return PracticeAnswer(
        question=say(
            f"practice.{request.kind}_question", **{k: str(v).translate(_WRITTEN) for k, v in words.items()}
        ),
        request=RunRequest.model_validate(run),
        step=task.step,
        quantity=task.quantity,
        names=task.names,
        window=task.window,
        edition=request.edition,
        kinds=[
            Option(name=kind, label=say(f"practice.{kind}"), summary=say(f"practice.{kind}_summary"))
            for kind in KINDS
        ],
    )
