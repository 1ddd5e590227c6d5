"""Holds a lesson's numbers, claims and choices against the engine. The server never runs this."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from simpleeval import EvalWithCompoundTypes

from descentlab.formula.formula import parse_function
from descentlab.lessons.evidence import Evidence
from descentlab.lessons.numbers import read_numbers
from descentlab.lessons.prose import loose_numbers
from descentlab.lessons.shelf import place, present, read_source
from descentlab.lessons.source import LessonSource, Setup, StepSource, Value
from descentlab.messages import LANGUAGES, say, speaking
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context

_TRIAL_POINTS = 5
_TRIAL_SPREAD = 0.2


class _Examiner:
    """Interprets checks, which are a small subset of Python's expressions, on one step's runs."""

    def __init__(self, evidence: Evidence, before: Setup, after: Setup, tried: list[Setup | None]) -> None:
        self._functions = evidence.functions()
        runs = evidence.runs(after)
        self._names: dict[str, Any] = {
            "run": runs[0],
            "runs": runs,
            "view": after.view,
            "before": evidence.runs(before),
            "tries": [evidence.runs(setup) if setup else [] for setup in tried],
        }

    def _result(self, check: str, **names: Any) -> Any:
        interpreter = EvalWithCompoundTypes(functions=dict(self._functions), names=self._names | names)
        try:
            return interpreter.eval(" ".join(check.split()))
        except Exception as error:  # A slip in a check can raise anything.
            raise InputError("lessons.check_failed", check=check, reason=str(error)) from None

    def _numbers(self, check: str, **names: Any) -> list[float]:
        result = self._result(check, **names)
        numbers = result if isinstance(result, list | tuple) else [result]
        if not all(type(number) in (int, float) for number in numbers):
            raise InputError("lessons.check_not_a_number", check=check, result=f"{result!s:.60}")
        return list(numbers)

    def _formula_agrees(self, value: Value) -> bool:
        """Near the start. Variables are matched to parameters by name, or else in order."""
        formula, run = parse_function(value.written), self._names["run"]
        named = set(formula.parameters) <= set(run["parameters"])
        order = [run["parameters"].index(name) if named else at for at, name in enumerate(formula.parameters)]
        shape = (_TRIAL_POINTS, len(run["start"]))
        points = run["start"] + np.random.default_rng(0).uniform(-_TRIAL_SPREAD, _TRIAL_SPREAD, shape)
        expected = [self._numbers(value.check, w=point)[0] for point in points.tolist()]
        return len(order) <= shape[1] and np.allclose(formula.values(points.T[order]), expected, 1e-9, 1e-12)

    def value(self, name: str, value: Value) -> None:
        if value.formula:
            if not self._formula_agrees(value):
                raise InputError(
                    "lessons.formula_differs", name=name, written=value.written, check=value.check
                )
            return
        written, numbers = read_numbers(value.written), self._numbers(value.check)
        pairs = zip(written, numbers, strict=False)
        if len(written) != len(numbers) or not all(
            a.rounds(b) if value.about else a.equals(b) for a, b in pairs
        ):
            result = ", ".join(f"{number:.10g}" for number in numbers)
            raise InputError("lessons.value_differs", name=name, written=value.written, result=result)

    def claim(self, check: str, expected: bool) -> None:
        if self._result(check) is not expected:
            raise InputError("lessons.claim_false" if expected else "lessons.wrong_choice_true", check=check)

    def faults(self, values: dict[str, Value], claims: list[tuple[str, bool]]) -> Iterator[str]:
        tasks: list[Any] = [(self.value, *each) for each in values.items()]
        for examine, *arguments in tasks + [(self.claim, *each) for each in claims]:
            try:
                examine(*arguments)
            except InputError as error:
                yield str(error)


def _step_faults(evidence: Evidence, lesson: LessonSource, step: StepSource, strict: bool) -> Iterator[str]:
    texts = [text for words in step.prose() for text in (words.en, words.ko) if text and strict]
    for number in dict.fromkeys(number for text in texts for number in loose_numbers(text)):
        yield say("lessons.loose_number", number=number)
    claims = [(check, True) for check in step.claims]
    claims += [(choice.check, choice.right) for choice in step.choices if choice.check]
    yield from _Examiner(evidence, *lesson.scenes(step)).faults(step.values, claims)
    yield from _verdict_faults(evidence, lesson, step)


def _verdict_faults(evidence: Evidence, lesson: LessonSource, step: StepSource) -> Iterator[str]:
    """The verdicts stand on screen beside the text, so they are held to those that it was written for."""
    _, after, tried = lesson.scenes(step)
    expected = [step.verdicts, *(trial.verdicts for trial in step.tries)]
    for codes, setup in zip(expected, [after, *tried], strict=True):
        runs = evidence.runs(setup or after) if codes else []
        if codes and codes != [run["verdict"] for run in runs]:
            shown = " ".join(f"{run['verdict']}: “{run['diagnosis']['message']}”" for run in runs)
            yield say("lessons.verdict_differs", expected=", ".join(codes), shown=shown)


def _shared_faults(evidence: Evidence, lesson: LessonSource) -> Iterator[str]:
    if lesson.values:
        yield from _Examiner(evidence, lesson.setup, lesson.setup, []).faults(lesson.values, [])


def _all_of(faults: Iterator[str]) -> Iterator[str]:
    """A set-up that the engine refuses is one more fault."""
    try:
        yield from faults
    except InputError as error:
        yield str(error)


def lesson_faults(path: Path, context: Context, strict: bool = True) -> list[str]:
    """A sentence for each thing in the file that is broken or untrue and, if `strict`, unchecked."""
    try:
        lesson = read_source(path)
        for language in LANGUAGES:
            with speaking(language):
                present(path, lesson)
    except InputError as error:
        return [str(error)]
    evidence = Evidence(context)
    parts = {place(path): _shared_faults(evidence, lesson)}
    for index, step in enumerate(lesson.steps):
        parts[place(path, ("steps", index))] = _step_faults(evidence, lesson, step, strict)
    return [
        say("lessons.broken", place=where, reason=fault)
        for where, faults in parts.items()
        for fault in _all_of(faults)
    ]
