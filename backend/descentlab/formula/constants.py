"""Names that stand for a given number, and are therefore no parameters."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from descentlab.formula.scanner import variable_name
from descentlab.formula.tree import Node, fold, number_at
from descentlab.messages.errors import InputError, Location

MOST_CONSTANTS = 50
Constants = Annotated[dict[Annotated[str, Field(max_length=100)], float], Field(max_length=MOST_CONSTANTS)]


def by_variable_name(constants: Mapping[str, float] | None, loc: Location) -> dict[str, float]:
    """Under the names that the reader gives, so that `θ` and `k_1` find `theta` and `k1`."""
    named: dict[str, float] = {}
    for typed, value in (constants or {}).items():
        name = variable_name(typed) or typed
        if name in named:
            raise InputError("formula.constant_twice", (*loc, typed), name=name)
        named[name] = value
    return named


def with_constants(tree: Node, constants: Mapping[str, float]) -> Node:
    def combine(node: Node, parts: list[Node]) -> Node:
        if node.kind == "variable" and node.text in constants:
            return number_at(constants[node.text], node)
        return node._replace(parts=tuple(parts))

    return fold(tree, combine) if constants else tree
