"""The lessons that ship: every check holds, and nothing in them goes unchecked."""

import re

import pytest

from descentlab.lessons.checking import lesson_faults
from descentlab.lessons.shelf import BUILT_IN, lesson_files, read_source
from descentlab.operations.context import Context
from tests.descents import STORE

FILES = lesson_files(BUILT_IN)
every_lesson = pytest.mark.parametrize("path", FILES.values(), ids=FILES)


def references(text):
    return set(re.findall(r"@([a-z]\w*)", text, re.ASCII))


def test_they_are_numbered_without_a_gap():
    assert [name[:2] for name in FILES] == [f"{number:02}" for number in range(1, max(13, len(FILES)) + 1)]


@every_lesson
def test_every_number_claim_and_choice_holds_on_the_engine(path):
    assert lesson_faults(path, Context(STORE)) == []


@every_lesson
def test_both_languages_say_the_same_values(path):
    lesson = read_source(path)
    for words in [lesson.title, lesson.summary, *(words for step in lesson.steps for words in step.prose())]:
        assert re.search("[가-힣]", words.ko) or words.ko == words.en == "SGD"
        assert references(words.en) == references(words.ko), words.en
        assert not re.search(r"\b(four|five|six|seven|eight|nine|ten|twenty|hundred|thousand)\b", words.en)


@every_lesson
def test_every_step_asks_and_explains(path):
    for step in read_source(path).steps:
        assert step.question and step.explanation
        assert all(choice.check if choice.right else choice.feedback for choice in step.choices)
        assert step.choices or step.slips
        assert step.verdicts and all(
            trial.verdicts for trial in step.tries if trial.setup and trial.setup.model_extra
        )


@every_lesson
def test_every_value_is_used(path):
    lesson = read_source(path)
    used_anywhere = set()
    for step in lesson.steps:
        used = {step.answer, *(slip.value for slip in step.slips)}
        used.update(*(references(words.en) for words in step.prose()))
        assert set(step.values) <= used
        used_anywhere |= used
    assert set(lesson.values) <= used_anywhere
