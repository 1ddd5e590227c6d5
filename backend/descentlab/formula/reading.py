"""A whole statement: the formula, the head before its `=`, and which names are its parameters."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from descentlab.formula.constants import with_constants
from descentlab.formula.doubts import (
    doubt_indices,
    doubt_lost_powers,
    doubt_matrices,
    doubt_missing_columns,
    doubt_statements,
)
from descentlab.formula.heads import Head, read_statement
from descentlab.formula.parser import parse
from descentlab.formula.scanner import Scanner, Token
from descentlab.formula.series import counts_in, written_out
from descentlab.formula.tree import Node, Source, walk
from descentlab.formula.words import is_word, natural_order, stem_of
from descentlab.runtime.limits import limits

_USUAL_CONSTANT, _USUAL_COUNT = 1.0, 3.0
_ERROR_TERMS = ("e", "epsilon")

Note = tuple[str, dict[str, str]]  # A sentence's key, and its arguments.


class Reading(NamedTuple):
    tree: Node
    parameters: tuple[str, ...]
    features: tuple[str, ...] = ()  # The columns that a model names, in order of appearance.
    label: str | None = None  # What the head calls the formula: the E of `E(w1, w0) =`.
    target: str | None = None  # The column that a model's head names, or the variable of `transform`.
    transform: Node | None = None  # A model's head, if it is a function of the target, as `log[y]` is.
    notes: tuple[Note, ...] = ()  # What was assumed in reading a model.
    constants: Mapping[str, float] = {}  # Those that it uses.
    required: tuple[str, ...] = ()  # Constants that can't be parameters: counts, and what a head leaves out.
    counts: tuple[str, ...] = ()  # Those that a sum's bound or an index depends on.


def _free_e(source: Source, tokens: list[Token], everywhere: bool) -> list[Token]:
    """Makes a variable of `e`, everywhere or where it isn't the base of a power."""
    return [
        token._replace(kind="variable")
        if token[:2] == ("constant", "e")
        and "." not in source.text[token.start : token.end]  # As in np.e.
        and (everywhere or tokens[position + 1].kind != "^")
        else token
        for position, token in enumerate(tokens)
    ]


def _ends_in_error_term(tokens: list[Token]) -> bool:
    """Whether the model ends in `+ e` while all its other parameters have an index, as b1 and b2 do."""
    if len(tokens) < 4 or tokens[-3].kind != "+" or tokens[-2].kind != "variable":
        return False
    others = [token.text for token in tokens[:-2] if token.kind == "variable"]
    return tokens[-2].text in _ERROR_TERMS and bool(others) and all(name[-1].isdigit() for name in others)


def _listed_in_order(source: Source, used: Sequence[str], head: Head, is_model: bool) -> list[str]:
    order: list[str] = []
    for token in head.listed:
        if token.text in order:
            raise source.error("head_repeats", token.start, token.end)
        if token.kind != "column":
            # J(θ) stands for θ0, θ1, …
            family = [name for name in used if stem_of(name) == token.text]
            unused = [] if is_model else [token.text]
            order += [token.text] if token.text in used else family or unused
    return order


def _values(
    source: Source, names: Mapping[str, Node], known: Mapping[str, float], usual: float | None, key: str
) -> dict[str, float]:
    """Of names that must be constants."""
    values = {}
    for name, node in names.items():
        if (value := known.get(name, usual)) is None:
            raise source.error(key, node.start, node.end)
        values[name] = value
    return values


def _target(source: Source, head: Head, columns: Sequence[str]) -> tuple[str | None, Node | None]:
    if head.expression is None:
        return head.label if head.label in columns else None, None
    names = {node.text for node in walk(head.expression) if node.kind == "variable"}
    if len(names) != 1:
        raise source.error("head_of_model", head.expression.start, head.expression.end)
    return names.pop(), None if head.expression.kind == "variable" else head.expression


def _notes_on_names(parameters: Sequence[str], label: str | None, unused: Sequence[str]) -> list[Note]:
    """Says so where a name that could be taken for a column is none."""
    by_lower_case = {name.lower(): name for name in unused}
    notes = [
        ("formula.other_case", {"name": name, "column": by_lower_case[name.lower()]})
        for name in (label, *parameters)
        if name and name.lower() in by_lower_case
    ]
    words = ", ".join(filter(is_word, parameters))
    return [*notes, ("formula.words", {"names": words})] if words else notes


def _check_length(source: Source) -> None:
    most = limits().max_formula_length
    if len(source.text) > most:
        raise source.error("too_long", most, len(source.text), limit=most)


def read_expression(source: Source, given: Sequence[str]) -> Node:
    """A formula of these names, which needn't have a parameter. Any head, such as `η_t =`, is passed over."""
    _check_length(source)
    tokens = read_statement(Scanner(source, given=given), None)[1]
    doubt_lost_powers(source, tokens)
    tree = parse(source, tokens)
    return written_out(source, tree, _values(source, counts_in(tree), {}, None, "count_unknown"), str)


def read(
    source: Source,
    columns: Sequence[str] | None,
    constants: Mapping[str, float] | None = None,
    defaults: Mapping[str, float] | None = None,
) -> Reading:
    """`columns` is None for a function, and the table's names for a model.

    With `defaults`, a name that must be a constant and isn't one takes its value from there, or a usual one.
    """
    constants, fills = constants or {}, defaults is not None
    known = {**(defaults or {}), **constants}
    _check_length(source)
    scanner = Scanner(source, columns or (), given=constants)
    head, tokens = read_statement(scanner, columns)
    lists_e = "e" in constants or any(token.text == "e" for token in head.listed)
    if lists_e or columns is not None:
        tokens = _free_e(source, tokens, everywhere=lists_e)
    error_term = columns is not None and any(head) and not lists_e and _ends_in_error_term(tokens)
    if error_term:
        del tokens[-3:-1]
    tree = parse(source, tokens)
    listed = [token.text for token in head.listed]
    doubt_statements(source, tokens, head.label)
    doubt_lost_powers(source, tokens)
    doubt_indices(source, tokens, [*listed, *constants], columns)
    doubt_matrices(source, tree, tokens, listed)
    counts: dict[str, float] = {}
    if any(token.kind == "series" for token in tokens):
        counts = _values(source, counts_in(tree), known, _USUAL_COUNT if fills else None, "count_unknown")
        tree = written_out(
            source, tree, {**constants, **counts}, lambda name: scanner.column_spelt(name) or name
        )
    if columns:
        doubt_missing_columns(source, with_constants(tree, constants), columns)

    used: dict[str, Node] = {}
    for node in walk(tree):
        if node.kind == "variable":
            used.setdefault(node.text, node)
    features = tuple(name for name in used if name in (columns or ()) and name not in counts)
    names = sorted(used.keys() - features, key=natural_order)
    order = _listed_in_order(source, names, head, columns is not None)
    left_out = (
        {name: used[name] for name in names if name not in (*order, *counts)}
        if order and columns is None
        else {}
    )
    required = counts | _values(source, left_out, known, _USUAL_CONSTANT if fills else None, "not_in_head")
    held = required | {name: constants[name] for name in (*order, *names) if name in constants}
    parameters = tuple(name for name in dict.fromkeys(order + names) if name not in held)
    reading = Reading(
        tree, parameters, label=head.label, constants=held, required=(*required,), counts=(*counts,)
    )
    if len(parameters) > limits().max_variables:
        raise source.error(
            "too_many", tree.start, tree.end, count=len(parameters), limit=limits().max_variables
        )
    if not parameters:
        raise source.error("no_variable" if columns is None else "no_parameter", tree.start, tree.end)
    if columns is None:
        return reading
    stems = {*features, *parameters, *held, *(stem_of(name) for name in (*features, *parameters))}
    if head.listed and stems.isdisjoint(listed):
        # Such as `rank(y) =`, which must not pass for `y =`.
        raise source.error("head_of_model", 0, head.listed[-1].end + 1)
    target, transform = _target(source, head, columns)
    unused = [name for name in columns if name != target and name not in features]
    notes = _notes_on_names(parameters, head.label, unused)
    if error_term:
        notes.append(("formula.error_term", {}))
    return reading._replace(features=features, target=target, transform=transform, notes=tuple(notes))
