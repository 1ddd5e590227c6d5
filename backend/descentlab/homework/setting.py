"""Which problems a student gets. They follow from the secret, the id and the kinds, and from nothing else.

A lost folder can then be made again, and a late student changes nobody's numbers. So what is hashed here
must stay as it is in every release.
"""

import hmac
import json
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import count

from descentlab.homework.people import id_key
from descentlab.homework.record import Exercise, Homework, Person, Student
from descentlab.messages import current_language
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.steps.arithmetic import iterations
from descentlab.operations.steps.models import IterationsRequest, PracticeAnswer, PracticeRequest
from descentlab.operations.steps.practice import practice
from descentlab.operations.steps.practice_kinds import KINDS
from descentlab.runtime.version import VERSION
from descentlab.schema.validation import printable

_EDITION = 2  # Of the practice problems.
_MOST_PROBLEMS = 40


def _digest(secret: str, *parts: object) -> bytes:
    key = unicodedata.normalize("NFC", secret).encode(errors="backslashreplace")
    return hmac.digest(key, json.dumps([_EDITION, *parts]).encode(), "sha256")


def code_of(secret: str, kinds: Sequence[str]) -> str:
    """Refuses a secret or kinds that make no homework."""
    if not secret.strip():
        raise InputError("homework.no_secret")
    if not 0 < len(kinds) <= _MOST_PROBLEMS:
        raise InputError("homework.count_of_kinds", most=_MOST_PROBLEMS)
    for kind in kinds:
        if kind not in KINDS:
            nearest_first = get_close_matches(kind, KINDS, len(KINDS), cutoff=0)
            raise InputError("homework.unknown_kind", kind=printable(kind), kinds=", ".join(nearest_first))
    return _digest(secret, list(kinds))[:3].hex().upper()


def _exercise(task: PracticeAnswer, context: Context) -> Exercise:
    request = task.request.model_dump(mode="json", exclude_unset=True)
    worked = iterations(IterationsRequest(**request, step=task.step, count=1), context)
    [update] = worked.iterations
    return Exercise(
        question=task.question,
        request=request,
        step=task.step,
        quantity=task.quantity,
        names=task.names or worked.parameters,
        expected=(update.gradient if task.quantity == "gradient" else update.next_point).tolist(),
    )


def _student(person: Person, kinds: Sequence[str], secret: str, context: Context) -> Student:
    tasks: list[PracticeAnswer] = []
    for kind in kinds:
        for draw in count():  # A kind that comes twice takes the next problem that is new to this sheet.
            seed = int.from_bytes(_digest(secret, id_key(person.id), kind, draw)[:7])
            task = practice(PracticeRequest(kind=kind, seed=seed, edition=_EDITION), context)
            if all(task.question != other.question for other in tasks):
                tasks.append(task)
                break
    return Student(**vars(person), exercises=[_exercise(task, context) for task in tasks])


def set_homework(
    people: Sequence[Person], kinds: Sequence[str], secret: str, title: str, context: Context
) -> Homework:
    """Worded in the current language."""
    return Homework(
        release=VERSION,
        code=code_of(secret, kinds),
        title=title,
        language=current_language(),
        kinds=list(kinds),
        students=[_student(person, kinds, secret, context) for person in people],
    )
