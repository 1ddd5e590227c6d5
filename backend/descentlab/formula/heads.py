"""What stands before a formula's `=` or `~`: its name, its variables, or a model's target."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from descentlab.formula.notation import COMMENT, SERIES
from descentlab.formula.parser import parse
from descentlab.formula.scanner import Scanner, Token
from descentlab.formula.tree import Node
from descentlab.formula.words import FUNCTION_NAMES
from descentlab.formula.wrappers import find_statement

_HEAD = re.compile(rf"((?:{COMMENT}|{SERIES}|`[^`]*`|(?!:=|&=|<-)[^=`])*+)(?:[:&]?=|<-)")
_TILDE_HEAD = re.compile(r"((?:`[^`]*`|(?!\\sim\b)[^-+*=~`])++)(~|\\sim\b)")  # R's and Desmos's.
_LABEL = re.compile(r"\s*+(?![0-9.])([^\s=()\[\]+\-*/^|`:]++)\s*+(?:[(\[]([^()\[\]]*+)[)\]])?\s*+")
_TARGET_LAST = re.compile(r"((?:`[^`]*`|[^=;\n#`])++)=([^=]++)")
_PLAIN_HEAD = re.compile(r"\s*\w+\s*\([\w\s,]*\)\s*")  # As in f(x, a).
_TRANSFORM = re.compile(r"[√∛]|\\[dt]?frac|\\?(?:log|ln|sqrt)")


class Head(NamedTuple):
    label: str | None = None
    listed: Sequence[Token] = ()
    expression: Node | None = None


def _is_label(name: str, columns: Sequence[str] | None) -> bool:
    """False for the `log` of `log[y] =`, and for a model's `lny =` and `√y =`."""
    if columns is not None and name not in columns and _TRANSFORM.match(name):
        return False
    return name.lstrip("\\").partition("{")[0].removesuffix("\\left") not in FUNCTION_NAMES


def _listed(scanner: Scanner, start: int, end: int) -> list[Token]:
    tokens = [token for token in scanner.scan(start, end)[:-1] if token.text not in ("{", "}")]
    names, commas = tokens[::2], tokens[1::2]
    named = all(name.kind in ("variable", "column") or name.text == "e" for name in names)
    if not named or any(comma.kind not in (",", ";", "|") for comma in commas):
        raise scanner.error("head_variables", start, end)
    return names


def _read_head(scanner: Scanner, head: re.Match[str], columns: Sequence[str] | None) -> Head:
    whole, (start, end) = head[1].strip(), head.span(1)
    if column := scanner.column_spelt(whole):
        return Head(column)
    match = _LABEL.fullmatch(scanner.text, start, end)
    if match and _is_label(match[1], columns):
        label = scanner.source.quote(*scanner.span(*match.span(1))).removesuffix("\\left")
        return Head(label, _listed(scanner, *match.span(2)) if match[2] else [])
    if ";" in whole or "\n" in whole:
        raise scanner.error("statements", end, head.end())
    if columns is None or not whole:
        raise scanner.error("equation", end, head.end())
    return Head(expression=parse(scanner.source, scanner.scan(start, end)))


def _tilde_head(
    scanner: Scanner, start: int, stop: int, columns: Sequence[str] | None
) -> re.Match[str] | None:
    """In TeX a tilde is a space, as in `a~x`. A head's tilde follows a space or the target."""
    match = _TILDE_HEAD.match(scanner.text, start, stop)
    if not match or match[2] != "~" or match[1][-1].isspace():
        return match
    names_column = scanner.column_spelt(match[1]) or match[1].endswith(("`", ")"))
    return match if columns and names_column else None


def _target_last(scanner: Scanner, start: int, stop: int) -> tuple[Head, list[Token]] | None:
    """A model that is written as `a x + b = y`. Read the usual way round, it would have no parameter."""
    sides = _TARGET_LAST.fullmatch(scanner.text, start, stop)
    if not sides or scanner.column_spelt(sides[1].strip()) or _PLAIN_HEAD.fullmatch(sides[1]):
        return None
    right = scanner.scan(*sides.span(2))
    names = {token[:2] for token in right if token.kind in ("variable", "column") or token.text == "e"}
    is_y = sides[2].strip() == "y"  # As a head, it needn't be a column.
    if not is_y and [kind for kind, _ in names] != ["column"]:
        return None
    left = scanner.scan(*sides.span(1))
    if not {"variable", "column"} <= {token.kind for token in left} or names & {token[:2] for token in left}:
        return None
    return Head("y") if is_y else Head(expression=parse(scanner.source, right)), left


def read_statement(scanner: Scanner, columns: Sequence[str] | None) -> tuple[Head, list[Token]]:
    start, stop, arguments = find_statement(scanner.text)
    if columns and not arguments and (turned := _target_last(scanner, start, stop)):
        return turned
    head = Head(listed=_listed(scanner, *arguments) if arguments else ())
    # A column may be called `return` or `# of cars`.
    left, equals, right = scanner.text.partition("=")
    if equals and (column := scanner.column_spelt(left.strip())):
        head, start, stop = Head(column), len(left) + 1, len(left) + 1 + find_statement(right).stop
    elif not arguments and scanner.column_at(0):
        start = 0
    while match := _HEAD.match(scanner.text, start, stop):  # As in `z = f(x, y) = …`.
        later = _read_head(scanner, match, columns)
        head = Head(
            head.label or later.label, head.listed or later.listed, head.expression or later.expression
        )
        start = match.end()
    if any(head) or not (match := _tilde_head(scanner, start, stop, columns)):
        return head, scanner.scan(start, stop)
    head, tokens = _read_head(scanner, match, columns), scanner.scan(match.end(), stop)
    text = scanner.source.text  # After a tilde, R's I(x^2) is only a bracket.
    return head, [token for token in tokens if text[token.start : token.end + 1] != "I("]
