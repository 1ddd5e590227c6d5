"""A whole statement: the formula, the head before its `=`, and which names are its parameters."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from descentlab.formula.parser import parse
from descentlab.formula.scanner import NUMBER, Scanner, Token
from descentlab.formula.tree import Node, Source, walk
from descentlab.formula.words import FUNCTION_NAMES, natural_order
from descentlab.runtime.limits import limits

_OPENING = re.compile(r"\s*(?:\$+|\\[(\[])?")
_CLOSINGS = ("\\)", "\\]")
_PI_DEFINED = re.compile(rf"\s*pi\s*=\s*({NUMBER})[^\S\n]*[\n; ]")
_HEAD = re.compile(r"(?:[^=`]|`[^`]*`)*+=")
_LABEL = re.compile(r"\s*+(?![0-9.])([^\s=()\[\]+\-*/^|`:]++)\s*+(?:[(\[]([^()\[\]]*+)[)\]])?\s*+:?=")
_TRANSFORM = re.compile(r"[√∛]|\\[dt]?frac|\\?(?:log|ln|sqrt)")
_ERROR_TERMS = ("e", "epsilon")


class Reading(NamedTuple):
    tree: Node
    parameters: tuple[str, ...]
    features: tuple[str, ...] = ()  # The columns that a model names, in order of appearance.
    label: str | None = None  # What the head calls the formula: the E of `E(w1, w0) =`.
    target: str | None = None  # The column that a model's head names, or the variable of `transform`.
    transform: Node | None = None  # A model's head, if it is a function of the target, as `log[y]` is.
    error_term: bool = False  # A trailing `+ e` was read as the noise, and left out.


class _Head(NamedTuple):
    label: str | None = None
    listed: Sequence[Token] = ()
    expression: Node | None = None


def _bounds(text: str) -> tuple[int, int]:
    """Where the statement lies, inside any `$…$` and after any line that spells out π."""
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    inner = text.rstrip()
    stop = len(inner) - 2 if inner.endswith(_CLOSINGS) else len(inner.rstrip("$"))
    defined = _PI_DEFINED.match(text, start, stop)
    if defined and math.isclose(float(defined[1]), math.pi, rel_tol=1e-15):
        start = defined.end()
    return min(start, stop), stop


def _is_label(name: str, columns: Sequence[str] | None) -> bool:
    """False for the `log` of `log[y] =`, and for a model's `lny =` and `√y =`."""
    if columns is not None and name not in columns and _TRANSFORM.match(name):
        return False
    return name.lstrip("\\").partition("{")[0].removesuffix("\\left") not in FUNCTION_NAMES


def _read_head(scanner: Scanner, start: int, end: int, columns: Sequence[str] | None) -> _Head:
    """`end` is just after the `=`."""
    whole = scanner.text[start : end - 1].strip()
    if columns and whole in columns:
        return _Head(whole)
    match = _LABEL.fullmatch(scanner.text, start, end)
    if match and _is_label(match[1], columns):
        tokens = scanner.scan(*match.span(2))[:-1] if match[2] else []
        names, commas = tokens[::2], tokens[1::2]
        named = all(name.kind in ("variable", "column") or name.text == "e" for name in names)
        if not named or any(comma.kind not in (",", ";", "|") for comma in commas):
            raise scanner.error("head_variables", *match.span(2))
        return _Head(scanner.source.quote(*scanner.span(*match.span(1))).removesuffix("\\left"), names)
    if columns is None or not whole:
        raise scanner.error("equation", end - 1, end)
    return _Head(expression=parse(scanner.source, scanner.scan(start, end - 1)))


def _free_e(tokens: list[Token], everywhere: bool) -> list[Token]:
    """Makes a variable of `e`, everywhere or where it isn't the base of a power."""
    return [
        token._replace(kind="variable")
        if token[:2] == ("constant", "e") and (everywhere or tokens[position + 1].kind != "^")
        else token
        for position, token in enumerate(tokens)
    ]


def _ends_in_error_term(tokens: list[Token]) -> bool:
    """Whether the model ends in `+ e` while all its other parameters have an index, as b1 and b2 do."""
    if len(tokens) < 4 or tokens[-3].kind != "+" or tokens[-2].kind != "variable":
        return False
    others = [token.text for token in tokens[:-2] if token.kind == "variable"]
    return tokens[-2].text in _ERROR_TERMS and bool(others) and all(name[-1].isdigit() for name in others)


def _ordered(source: Source, used: dict[str, Token], head: _Head, is_model: bool) -> tuple[str, ...]:
    natural = sorted(used, key=natural_order)
    order: list[str] = []
    for token in head.listed:
        if token.text in order:
            raise source.error("head_repeats", token.start, token.end)
        if token.kind != "column":
            # J(θ) stands for θ0, θ1, …
            family = [name for name in natural if name.rstrip("0123456789") == token.text]
            unused = [] if is_model else [token.text]
            order += [token.text] if token.text in used else family or unused
    missing = [name for name in natural if name not in order]
    if missing and head.listed and not is_model:
        raise source.error("not_in_head", used[missing[0]].start, used[missing[0]].end)
    return tuple(dict.fromkeys(order + missing))


def _target(source: Source, head: _Head, columns: Sequence[str]) -> tuple[str | None, Node | None]:
    if head.expression is None:
        return head.label if head.label in columns else None, None
    names = {node.text for node in walk(head.expression) if node.kind == "variable"}
    if len(names) != 1:
        raise source.error("head_of_model", head.expression.start, head.expression.end)
    return names.pop(), None if head.expression.kind == "variable" else head.expression


def read(source: Source, columns: Sequence[str] | None) -> Reading:
    """`columns` is None for a function, and the table's names for a model."""
    most = limits().max_formula_length
    if len(source.text) > most:
        raise source.error("too_long", most, len(source.text), limit=most)
    scanner = Scanner(source, columns or ())
    start, stop = _bounds(scanner.text)
    head = _Head()
    while match := _HEAD.match(scanner.text, start, stop):  # As in `z = f(x, y) = …`.
        later = _read_head(scanner, start, match.end(), columns)
        head = _Head(
            head.label or later.label, head.listed or later.listed, head.expression or later.expression
        )
        start = match.end()

    tokens = scanner.scan(start, stop)
    lists_e = any(token.text == "e" for token in head.listed)
    if lists_e or columns is not None:
        tokens = _free_e(tokens, everywhere=lists_e)
    error_term = columns is not None and any(head) and not lists_e and _ends_in_error_term(tokens)
    if error_term:
        del tokens[-3:-1]
    tree = parse(source, tokens)

    used: dict[str, Token] = {}
    for token in tokens:
        if token.kind == "variable":
            used.setdefault(token.text, token)
    parameters = _ordered(source, used, head, columns is not None)
    if len(parameters) > limits().max_variables:
        raise source.error(
            "too_many", tree.start, tree.end, count=len(parameters), limit=limits().max_variables
        )
    if not parameters:
        raise source.error("no_variable" if columns is None else "no_parameter", tree.start, tree.end)
    if columns is None:
        return Reading(tree, parameters, label=head.label)
    features = tuple(dict.fromkeys(token.text for token in tokens if token.kind == "column"))
    stems = {*features, *parameters, *(name.rstrip("0123456789") for name in (*features, *parameters))}
    if head.listed and stems.isdisjoint(token.text for token in head.listed):
        # Such as `rank(y) =`, which must not pass for `y =`.
        raise source.error("head_of_model", 0, head.listed[-1].end + 1)
    return Reading(tree, parameters, features, head.label, *_target(source, head, columns), error_term)
