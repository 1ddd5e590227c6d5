"""The sheets, the key and the report, as pages that print well and need no other file."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from descentlab.homework.marking import Marking, Verdict
from descentlab.homework.record import Homework, Student
from descentlab.homework.working import entry, working, written
from descentlab.messages import area, current_language, say
from descentlab.operations.context import Context

_MOST_ON_A_PAGE = 5  # Problems, with room to work each.
_WITHIN_MATHEMATICS = re.compile(r" (?=[-−+=←/] )|(?<= [-−+=←/]) |(?<=,) (?=[^()]*\))")


def _label(kind: str) -> str:
    """A later release may have dropped the kind, and still marks it."""
    return say(f"practice.{kind}") if kind in area("practice") else kind


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"say": say, "label": _label, "written": written, "language": current_language}
    templates.filters["unbroken"] = lambda question: _WITHIN_MATHEMATICS.sub("\xa0", question)
    templates.filters["entry"] = entry
    return templates


def _page(name: str, **values: Any) -> bytes:
    return _templates().get_template(f"{name}.html").render(**values).encode()


def sheets_page(homework: Homework, students: Sequence[Student]) -> bytes:
    count = len(homework.kinds)
    pages = -(-count // _MOST_ON_A_PAGE)
    spans = [range(-(-count * page // pages), -(-count * (page + 1) // pages)) for page in range(pages)]
    return _page("sheets", homework=homework, students=students, spans=spans)


def key_page(homework: Homework, context: Context) -> bytes:
    return _page("key", homework=homework, working=lambda exercise: working(exercise, context))


def summary(marking: Marking) -> str:
    statuses = Counter(paper.status for paper in marking.papers)
    counts = {status: statuses[status] for status in ("marked", "unreadable", "missing")}
    sentences = [say("homework.counts", students=len(marking.papers), **counts)]
    if totals := [paper.total for paper in marking.papers if paper.total is not None]:
        sentences.append(
            say("homework.mean", mean=sum(totals) / len(totals), count=len(marking.homework.kinds))
        )
    return " ".join(sentences)


def report_page(marking: Marking) -> bytes:
    problems = range(len(marking.homework.kinds))
    verdicts = [Counter(mark.verdict for mark in marking.marks_of(at)) for at in problems]
    names = {verdict: say(f"homework.verdict_{verdict}") for verdict in get_args(Verdict)}
    return _page(
        "report",
        verdict_names=names,
        homework=marking.homework,
        marking=marking,
        summary=summary(marking),
        verdicts=verdicts,
    )
