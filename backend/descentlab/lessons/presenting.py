"""Turns a lesson's source into what the page shows, in the current language."""

from collections.abc import Mapping

from descentlab.lessons.models import (
    LessonChoice,
    LessonStep,
    LessonTrial,
    NumberReply,
    Prose,
    Question,
    Scene,
)
from descentlab.lessons.numbers import read_numbers
from descentlab.lessons.prose import typeset, value_named
from descentlab.lessons.source import LessonSource, Setup, StepSource, Value, Words
from descentlab.messages.errors import InputError
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.schema.validation import validated

Values = Mapping[str, Value]


def _optional(words: Words | None, values: Values) -> Prose | None:
    return typeset(str(words), values) if words else None


def _scene(setup: Setup) -> Scene:
    request = validated(ComparisonRequest, setup.request)
    return Scene(request=request.model_dump(mode="json", exclude_unset=True), view=setup.view)


def _number_reply(step: StepSource, name: str, feedback: Words | None, values: Values) -> NumberReply:
    value = value_named(name, values)
    if value.formula or value.written.startswith("("):
        raise InputError("lessons.answer_not_a_number", name=name)
    [number] = read_numbers(value.written)
    # Rounding to three digits is no mistake.
    within = max(number.last_place / 2 if value.about else 0, abs(number.value) / 2000)
    return NumberReply(
        value=number.value,
        within=within if step.within is None else step.within,
        right=name == step.answer,
        feedback=_optional(feedback, values),
    )


def _question(step: StepSource, values: Values) -> Question:
    numbers = [(step.answer, None), *((slip.value, slip.feedback) for slip in step.slips)]
    return Question(
        text=typeset(str(step.question), values),
        choices=[
            LessonChoice(
                text=typeset(str(each.text), values),
                right=each.right,
                feedback=_optional(each.feedback, values),
            )
            for each in step.choices
        ],
        numbers=[_number_reply(step, name, feedback, values) for name, feedback in numbers if name],
        solution=typeset(f"@{step.answer}", values) if step.answer else None,
    )


def present_step(lesson: LessonSource, step: StepSource) -> LessonStep:
    values = lesson.values | step.values
    before, after, tried = lesson.scenes(step)
    return LessonStep(
        title=typeset(str(step.title), values),
        text=typeset(str(step.text), values),
        scene=_scene(before),
        question=_question(step, values) if step.question else None,
        revealed=_scene(after),
        explanation=_optional(step.explanation, values),
        tries=[
            LessonTrial(
                text=typeset(str(trial.text), values),
                scene=_scene(setup) if setup else None,
                note=_optional(trial.note, values),
            )
            for trial, setup in zip(step.tries, tried, strict=True)
        ],
    )
