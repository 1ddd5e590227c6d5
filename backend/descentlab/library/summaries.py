"""What is said of a run, a comparison and a sweep."""

import numpy as np

from descentlab.library.display import Summary, assignments
from descentlab.messages import say
from descentlab.methods.method import Method
from descentlab.operations.figures.names import method_name, number, problem_title, run_labels
from descentlab.operations.runs.models import ComparisonAnswer, RunAnswer, RunRequest
from descentlab.operations.sweeps.models import SweepAnswer
from descentlab.problems.regression.fit import Fit, Scores
from descentlab.problems.regression.selection import class_name
from descentlab.tables.findings import notes_of
from descentlab.tables.table import Table

_MOST_CLASSES = 12


def _method(method: Method) -> str:
    parts = [method_name(method, method.variant != "batch"), f"η = {number(method.learning_rate)}"]
    return ", ".join(parts + [str(method.schedule.label)] * bool(method.schedule.rate))


def _scores(scores: Scores) -> str:
    if scores.accuracy is not None:
        return say("library.accuracy", accuracy=scores.accuracy)
    return assignments([("R²", scores.r2), ("RMSE", scores.rmse)])


def _fit_rows(fit: Fit) -> list[tuple[str, str]]:
    rows = [("fit", each.text) for each in (fit.equations or [fit.equation]) if each]
    if fit.exact and fit.exact.equation:
        rows.append(("closed_form", fit.exact.equation.text))
    rows.append(("training", say("library.on_rows", scores=_scores(fit), rows=fit.rows_used)))
    if fit.holdout:
        rows.append(("holdout", say("library.on_rows", scores=_scores(fit.holdout), rows=fit.holdout.rows)))
    counts = (fit.holdout or fit).confusion
    if counts and fit.classes and len(counts) <= _MOST_CLASSES:
        width = len(str(max(map(max, counts))))
        for index, (name, line) in enumerate(zip(fit.classes, counts, strict=True)):
            cells = " ".join(f"{count:{width}}" for count in line)
            rows.append(("confusion" * (index == 0), f"{cells}  {class_name(name)}"))
    return rows


def estimates_note(request: RunRequest) -> list[str]:
    return [say(f"python.estimated_{name}") for name in getattr(request.problem, "estimated", ())[:1]]


def _notes(answer: RunAnswer, table: Table | None) -> list[str]:
    of_table = map(str, notes_of(table) if table else ())
    return [*of_table, *(answer.fit.notes if answer.fit else ()), *estimates_note(answer.request)]


def _verdict(answer: RunAnswer) -> str:
    diagnosis = answer.diagnosis
    cures = [cure.message for cure in (diagnosis.cure, *diagnosis.alternatives) if cure]
    return " → ".join([diagnosis.message, *cures])


def run_summary(answer: RunAnswer, table: Table | None) -> Summary:
    rows = [
        ("method", _method(answer.request.method)),
        ("steps", f"{answer.steps:,} ({answer.stopped_by})"),
        ("loss", number(answer.final.loss)),
    ]
    # A fit's equation is in original units, which its parameters needn't be.
    if not (answer.fit and (answer.fit.equation or answer.fit.equations)) or answer.fit.values:
        rows.append(("end", assignments(zip(answer.parameters, answer.final.params, strict=True))))
    rows += _fit_rows(answer.fit) if answer.fit else []
    labelled = [(key and say(f"library.{key}"), text) for key, text in rows]
    return Summary(problem_title(answer.request), labelled, [_verdict(answer), *_notes(answer, table)])


def comparison_summary(comparison: ComparisonAnswer, table: Table | None) -> Summary:
    answers = comparison.runs
    labels = run_labels(answers, comparison.labels)
    header = [say(f"library.{key}") for key in ("method", "rate", "steps", "loss", "verdict")]
    rows = [
        [
            label,
            number(a.request.method.learning_rate),
            f"{a.steps:,}",
            number(a.final.loss),
            a.diagnosis.code,
        ]
        for label, a in zip(labels, answers, strict=True)
    ]
    verdicts = [f"{label}: {_verdict(answer)}" for label, answer in zip(labels, answers, strict=True)]
    title = problem_title(answers[0].request)
    return Summary(title, [header, *rows], verdicts + _notes(answers[0], table), headed=True)


def best_cell(answer: SweepAnswer) -> tuple[int, ...] | None:
    if np.isnan(answer.final_loss).all():
        return None
    return tuple(map(int, np.unravel_index(np.nanargmin(answer.final_loss), answer.final_loss.shape)))


def sweep_summary(answer: SweepAnswer) -> Summary:
    method = answer.request.method
    rows = [(say("library.method"), method_name(method, method.variant != "batch"))]
    rows += [
        (axis.vary, say("library.axis", count=axis.count, first=number(axis.first), last=number(axis.to)))
        for axis in answer.axes
    ]
    if (cell := best_cell(answer)) is not None:
        where = assignments((axis.vary, axis.values[at]) for axis, at in zip(answer.axes, cell, strict=True))
        rows.append((say("library.lowest_loss"), f"{number(answer.final_loss[cell])} ({where})"))
    lost, cells = int(np.isnan(answer.final_loss).sum()), answer.final_loss.size
    sentences = [say("library.cells_lost", lost=lost, cells=cells)] * bool(lost)
    sentences += [say("library.incomplete")] * (not answer.complete) + estimates_note(answer.request)
    return Summary(problem_title(answer.request), rows, sentences)
