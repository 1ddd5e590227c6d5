"""Cuts what a program printed into records: one for each line, or for each entry of a printed list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from descentlab.messages.errors import InputError
from descentlab.operations.steps.typed import without_wrapping

LOC = ("path",)
_DEEPEST = 12
_NUMBER = r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|(?a:nan|inf(?:inity)?))"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})(?!\w)|(?P<word>[\w∇]+)|[\[\](){{}}\n]", re.IGNORECASE)
_ELIDED = re.compile(r"(?:^|[\s,\[(])(?:\.\.\.|…|⋮)(?:$|[\s,\])])")
_PRINTED = re.compile(  # A number alone in round brackets is not among these: spreadsheets write −1 as (1).
    rf"""(?:\[|\w\()\ *{_NUMBER} | \(\ *{_NUMBER}[,\ ]
    | [^\W\d][\])'"]?\ ?[=:][\ \t]*{_NUMBER}(?![\w/:-])""",
    re.IGNORECASE | re.VERBOSE,
)
_OUT_OF = re.compile(r"(?<=\d)/\d+")  # Epoch 3/100
_INDEXED = re.compile(r"(?<=\w)\[(\d+)\](?= ?[=:])")  # w[0] = 3
_PROMPT = re.compile(r"^\s*(?:(?:>>>|In ?\[\d*\]:|\$ ).*|Out ?\[\d+\]:)")


class Word(str):
    """Among numbers, which stay plain text."""


Group = list["str | Group"]  # What stands between two brackets.


class Cell(NamedTuple):
    """A number or a vector, with the word before it."""

    label: str
    numbers: list[str]


Record = list[Cell]


def is_printout(text: str) -> bool:
    """Rather than a table, whose title may well have a number in brackets or after a colon too."""
    lines = [line for line in text.splitlines() if any(map(str.isdigit, line))]
    return 2 * sum(bool(_PRINTED.search(line)) for line in lines) > len(lines) or bool(
        re.search(rf"\[\s*{_NUMBER}\s*\]\s*\[|\[\s*{_NUMBER}(?:,\s*|\s+){_NUMBER}|\[\s*[\[({{]", text)
    )


def refuse_elision(text: str) -> None:
    for number, line in enumerate(text.splitlines(), 1):
        if _ELIDED.search(line) and not re.search(r"[^\W\d]{2} +(?:\.\.\.|…)", line):  # Not "Training ...".
            raise InputError("review.elided", LOC, line=number)


def _lines(text: str) -> list[Group]:
    """A line goes on for as long as a bracket is open."""
    plain = (_INDEXED.sub(r"\1", _OUT_OF.sub("", _PROMPT.sub("", line))) for line in text.splitlines())
    lines: list[Group] = [[]]
    inside = [lines[0]]
    for token in _TOKEN.finditer("\n".join(map(without_wrapping, plain))):
        if token.lastgroup:
            inside[-1].append(token[0] if token.lastgroup == "number" else Word(token[0]))
        elif token[0] in "[({":
            inside[-1].append(opened := Group())
            inside.append(opened)
            if len(inside) > _DEEPEST:
                raise InputError("review.brackets", LOC)
        elif token[0] != "\n" and len(inside) > 1:
            inside.pop()
        elif len(inside) == 1 and token[0] == "\n":
            lines.append([])
            inside = [lines[-1]]
    if len(inside) > 1:
        raise InputError("review.brackets", LOC)
    return lines


def _numbers(item: str | Group) -> list[str]:
    if isinstance(item, str):
        return [] if isinstance(item, Word) else [item]
    return [number for inner in item for number in _numbers(inner)]


def _unwrapped(group: Group) -> Group:
    while len(group) == 1 and isinstance(group[0], list):
        group = group[0]
    return group


def _cells(group: Group) -> Iterator[Cell]:
    label = ""
    for item in _unwrapped(group):
        if isinstance(item, Word):
            label = item
        elif numbers := _numbers(item):
            yield Cell(label, numbers)
            label = ""


def records_of(text: str, size: int) -> list[Record]:
    """`size` is the number of parameters."""
    lines = [line for line in _lines(text) if _numbers(line)]
    groups = [item for line in lines for item in line if isinstance(item, list)]
    long = [group for group in groups if len(_numbers(group)) > size]
    # One list may hold the whole path, whatever is printed around it.
    if len(long) == 1 and 2 * len(_numbers(long[0])) > len(_numbers([*lines])):
        lines = [long[0]]
    if len(lines) == 1:
        entries = [item for item in _unwrapped(lines[0]) if _numbers(item)]
        if size == 1 or all(isinstance(item, list) for item in entries):
            lines = [[item] for item in entries]
    return [list(_cells(line)) for line in lines]
