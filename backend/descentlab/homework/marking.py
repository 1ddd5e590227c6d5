"""Marks each answer with Check my step, and gathers the class's slips."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from descentlab.homework.answers import Answers, Given
from descentlab.homework.record import Exercise, Homework, Student
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.steps.checking import check_step, slip_sentence
from descentlab.operations.steps.models import CheckRequest, Slip
from descentlab.schema.validation import validated
from descentlab.tables.notes import excerpt

Verdict = Literal["right", "wrong", "imprecise", "blank", "unreadable"]
# What a spreadsheet makes of 3/4. Read as arithmetic, it would be a wrong answer.
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d{1,4}/\d\d?/\d{2,4}|\d{4}/\d\d?/\d\d?")
_BRACKETED = re.compile(r"\(\d+(?:[.,]\d+)?\)")  # A negative number, in an accounting format.
_SAME_ANSWER = 1e-6  # Far below the three decimals of a sheet, and above any reordering of the arithmetic.
_FEWEST_FOR_SUSPICION = 5  # Answers to one problem.


class Mark(NamedTuple):
    verdict: Verdict
    worth: float | None  # None until the lecturer has looked.
    given: Given | None = None
    message: str = ""
    slip: Slip | None = None


class Paper(NamedTuple):
    student: Student
    marks: list[Mark]  # Empty if nothing was handed in.

    @property
    def status(self) -> Literal["marked", "unreadable", "missing"]:
        if not self.marks:
            return "missing"
        return "unreadable" if any(mark.worth is None for mark in self.marks) else "marked"

    @property
    def total(self) -> float | None:
        return round(sum(mark.worth or 0 for mark in self.marks), 6) if self.status == "marked" else None


class CommonSlip(NamedTuple):
    slip: Slip
    students: int
    answers: int
    problems: list[int]  # Counted from 1.
    sentence: str


@dataclass
class Marking:
    homework: Homework
    papers: list[Paper]
    notes: list[str]
    doubts: list[str]

    def marks_of(self, problem: int) -> list[Mark]:
        return [paper.marks[problem] for paper in self.papers if paper.marks]

    def common_slips(self) -> list[CommonSlip]:
        """Those that the most students made come first."""
        made: dict[Slip, list[tuple[Student, int]]] = defaultdict(list)
        for student, marks in self.papers:
            for problem, mark in enumerate(marks):
                if mark.slip:
                    made[mark.slip].append((student, problem))
        slips = []
        for slip, cases in made.items():
            [(quantity, _)] = Counter(who.exercises[at].quantity for who, at in cases).most_common(1)
            students, problems = {who.id for who, _ in cases}, sorted({at + 1 for _, at in cases})
            slips.append(CommonSlip(slip, len(students), len(cases), problems, slip_sentence(slip, quantity)))
        return sorted(slips, key=lambda each: (-each.students, -each.answers, each.slip))


def _mark(exercise: Exercise, given: Given | None, imprecise: float, context: Context) -> Mark | None:
    """None if this release doesn't work the exercise as its key does."""
    if given is None:
        return Mark("blank", 0)
    if given.fault or _DATE.fullmatch(given.text):
        return Mark("unreadable", None, given, given.fault or say("homework.date"))
    asked = exercise.request | exercise.model_dump(include={"step", "quantity", "names"})
    try:
        check = check_step(validated(CheckRequest, asked | {"answer": given.text}), context)
    except InputError as error:
        return Mark("unreadable", None, given, str(error)) if error.loc == ("answer",) else None
    expected = np.array(exercise.expected)
    if expected.shape != check.expected.shape or not (abs(expected - check.expected) <= _SAME_ANSWER).all():
        return None
    if check.verdict == "wrong" and _BRACKETED.fullmatch(given.text) and np.allclose(-check.typed, expected):
        return Mark("unreadable", None, given, say("homework.accounting"))
    worth = {"right": 1, "wrong": 0, "imprecise": imprecise}[check.verdict]
    return Mark(check.verdict, worth, given, check.message, check.slip)


def _unreadable(paper: Paper) -> list[str]:
    """A row that is broken as a whole is told once."""
    problems = defaultdict(list)
    for number, mark in enumerate(paper.marks, 1):
        if mark.given and mark.worth is None:
            problems[mark.given.line, excerpt(mark.given.text), mark.message].append(str(number))
    who = excerpt(str(paper.student))
    return [
        say(
            "homework.unreadable",
            line=line,
            student=who,
            problem=", ".join(numbers),
            text=text,
            reason=reason,
        )
        for (line, text, reason), numbers in problems.items()
    ]


def _is_suspect(marks: list[Mark]) -> bool:
    """Answers to other sheets, or in another column, are wrong in no usual way."""
    read = [mark for mark in marks if mark.verdict in ("right", "wrong", "imprecise")]
    explained = sum(mark.verdict != "wrong" or bool(mark.slip) for mark in read)
    return len(read) >= _FEWEST_FOR_SUSPICION and explained <= len(read) / 5


def _is_unanswered(marks: list[Mark]) -> bool:
    return len(marks) >= _FEWEST_FOR_SUSPICION and all(mark.verdict == "blank" for mark in marks)


def mark_homework(homework: Homework, answers: Answers, imprecise: float, context: Context) -> Marking:
    """`imprecise` is what an answer gets that is close, but too rough to prove anything."""
    marking = Marking(homework, [], list(answers.notes), list(answers.doubts))
    for place, student in enumerate(homework.students):
        paper = Paper(student, [])
        for number, given in enumerate(answers.given.get(place, []), 1):
            mark = _mark(student.exercises[number - 1], given, imprecise, context)
            if mark is None:
                who = excerpt(str(student))
                raise InputError(
                    "homework.worked_otherwise", student=who, problem=number, release=homework.release
                )
            paper.marks.append(mark)
        marking.papers.append(paper)
        marking.doubts += _unreadable(paper)
    for is_odd, key in ((_is_unanswered, "homework.unanswered"), (_is_suspect, "homework.suspect")):
        if odd := [str(at + 1) for at in range(len(homework.kinds)) if is_odd(marking.marks_of(at))]:
            marking.doubts.insert(0, say(key, problem=", ".join(odd), code=homework.code))
    if rough := sum(mark.verdict == "imprecise" for paper in marking.papers for mark in paper.marks):
        marking.notes.append(say("homework.rough", count=rough, worth=imprecise))
    return marking
