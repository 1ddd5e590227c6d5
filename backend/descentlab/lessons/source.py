"""A lesson as its file states it."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from descentlab.lessons.numbers import read_numbers
from descentlab.messages import current_language
from descentlab.messages.errors import InputError
from descentlab.outcome.models import Code
from descentlab.schema.modelling import Request


class _Translations(Request):
    en: str | None = None
    ko: str | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if not (self.en or self.ko):
            raise InputError("lessons.no_text")
        return self

    def __str__(self) -> str:
        return getattr(self, current_language()) or self.en or self.ko or ""


# A plain string, or one language alone, serves every reader.
Words = Annotated[
    _Translations, BeforeValidator(lambda text: {"en": text} if isinstance(text, str) else text)
]


class Setup(Request):
    """Fields of a comparison's request, and the page's `view`."""

    model_config = ConfigDict(extra="allow")

    view: dict[str, Any] = {}
    ko: dict[str, Any] = {}  # Fields of the request for a Korean reader, such as a table with Korean names.

    @property
    def request(self) -> dict[str, Any]:
        return {
            "methods": [{}],
            **(self.model_extra or {}),
            **(self.ko if current_language() == "ko" else {}),
        }

    def over(self, base: "Setup") -> "Setup":
        """Each field that is named, of the request or of the view, replaces the base's whole."""
        named = self.model_extra or {}
        ko = {name: value for name, value in base.ko.items() if name not in named} | self.ko
        return Setup(**(base.model_extra or {}) | named, view=base.view | self.view, ko=ko)


# Runs wait here for the student's prediction, unless the step says what to reveal.
_AT_THE_START = Setup.model_validate({"stop": {"max_steps": 0}})


class Value(Request):
    """What the prose says as `@name`, and the expression that must give the same."""

    exactly: str | None = Field(None, alias="is")
    about: str | None = None
    formula: str | None = None
    check: str

    @model_validator(mode="after")
    def _is_written_once(self) -> Self:
        if [self.exactly, self.about, self.formula].count(None) != 2:
            raise InputError("lessons.one_spelling")
        if self.formula is None:
            read_numbers(self.written)
        return self

    @property
    def written(self) -> str:
        return self.exactly or self.about or self.formula or ""


class Choice(Request):
    text: Words
    right: bool = False
    feedback: Words | None = None
    check: str | None = None  # True for the right choice, and false for a wrong one.


class Slip(Request):
    """A likely wrong number."""

    value: str
    feedback: Words


class Trial(Request):
    """Something to try. With a set-up it is a button, and `note` says what to see."""

    text: Words
    setup: Setup | None = None
    note: Words | None = None
    verdicts: list[Code] | None = None


class StepSource(Request):
    title: Words
    text: Words
    setup: Setup = Setup()
    question: Words | None = None
    choices: list[Choice] = []
    answer: str | None = None
    within: float | None = Field(None, ge=0)
    slips: list[Slip] = []
    reveal: Setup | None = None
    explanation: Words | None = None
    tries: list[Trial] = []
    values: dict[str, Value] = {}
    claims: list[str] = []
    verdicts: list[Code] | None = None  # What the text is written for, one for each run on screen.

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if bool(self.choices) + bool(self.answer) != bool(self.question):
            raise InputError("lessons.one_kind_of_answer")
        if self.choices and sum(choice.right for choice in self.choices) != 1:
            raise InputError("lessons.one_right_choice", ("choices",))
        return self

    def prose(self) -> Iterator[_Translations]:
        parts = [self.title, self.text, self.question, self.explanation]
        parts += [words for choice in self.choices for words in (choice.text, choice.feedback)]
        parts += [slip.feedback for slip in self.slips]
        parts += [words for trial in self.tries for words in (trial.text, trial.note)]
        return filter(None, parts)


class LessonSource(Request):
    title: Words
    summary: Words
    setup: Setup = Setup()
    values: dict[str, Value] = {}  # For every step. They are checked on the lesson's own set-up.
    steps: list[StepSource] = Field(min_length=1)

    def scenes(self, step: StepSource) -> tuple[Setup, Setup, list[Setup | None]]:
        """The whole set-up before the student answers, after it, and for each thing to try."""
        before = step.setup.over(self.setup)
        after = step.reveal.over(before) if step.reveal else before
        if step.question and not step.reveal:
            before = _AT_THE_START.over(before)
        return before, after, [trial.setup and trial.setup.over(after) for trial in step.tries]
