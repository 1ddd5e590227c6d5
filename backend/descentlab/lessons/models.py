"""Lessons as the page shows them, in one language."""

from typing import Any, Literal

from pydantic import Field

from descentlab.schema.modelling import Answer


class Span(Answer):
    kind: Literal["text", "term", "math"]
    content: str = Field(description="MathML for `math`, and otherwise plain text.")


Prose = list[list[Span]]  # Paragraphs.


class Scene(Answer):
    """A state of the playground, as a link holds it."""

    request: dict[str, Any] = Field(description="The body of `POST /comparisons`.")
    view: dict[str, Any]


class LessonChoice(Answer):
    text: Prose
    right: bool
    feedback: Prose | None


class NumberReply(Answer):
    """For a typed number that lies within `within` of `value`."""

    value: float
    within: float
    right: bool
    feedback: Prose | None


class Question(Answer):
    text: Prose
    choices: list[LessonChoice] = Field(description="Empty where the answer is a number.")
    numbers: list[NumberReply] = Field(description="The right number, then the likely slips.")
    solution: Prose | None = Field(description="The right number, typeset.")


class LessonTrial(Answer):
    text: Prose
    scene: Scene | None
    note: Prose | None = Field(description="What to see in `scene`.")


class LessonStep(Answer):
    title: Prose
    text: Prose
    scene: Scene
    question: Question | None
    revealed: Scene = Field(description="The playground once the question is answered.")
    explanation: Prose | None
    tries: list[LessonTrial]


class LessonEntry(Answer):
    id: str = Field(description="The name of its file, without `.toml`.")
    title: str
    summary: str
    error: str | None = Field(None, description="Why its file can't be used.")


class LessonList(Answer):
    lessons: list[LessonEntry]
    note: str | None = Field(description="Why a folder gave none.")


class Lesson(Answer):
    id: str
    title: str
    summary: str
    steps: list[LessonStep]
