"""A formula as it was written: nothing is simplified, and every part knows its place in the text."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, TypeVar

from descentlab.messages.errors import InputError, Location

T = TypeVar("T")
Kind = Literal[
    "number", "constant", "variable", "sum", "negative", "product", "divisor", "power", "call",
    "series", "indexed",  # Σ or Π, and x_{i+1} in it. These two last only until they are written out.
]  # fmt: skip


class Node(NamedTuple):
    """Sums and products take any number of parts, so that a long formula makes no deep tree.

    a − b is the sum of a and a `negative`, and a / b is the product of a and a `divisor`.
    """

    kind: Kind
    text: str = ""  # The digits of a number, or the name of a constant, variable or function.
    parts: tuple["Node", ...] = ()
    start: int = 0
    end: int = 0


def walk(tree: Node) -> Iterator[Node]:
    """Every node, each before its parts, from left to right."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += node.parts[::-1]


def fold(tree: Node, combine: Callable[[Node, list[T]], T]) -> T:
    """Combines each node with what its parts gave, from the leaves up, without recursion."""
    results: list[T] = []
    for node in reversed(list(walk(tree))):
        results.append(combine(node, [results.pop() for _ in node.parts]))
    return results[0]


def wrap(kind: Kind, part: Node) -> Node:
    return Node(kind, "", (part,), part.start, part.end)


def number_at(value: float, place: Node) -> Node:
    """A number that stands in the place of a name."""
    number = Node("number", repr(abs(value)).removesuffix(".0"), (), place.start, place.end)
    return wrap("negative", number) if value < 0 else number


class Source(NamedTuple):
    text: str
    loc: Location

    def quote(self, start: int, end: int) -> str:
        """A part of the text that is short enough for a message, and can be encoded."""
        part = " ".join(self.text[start:end].split()).encode(errors="backslashreplace").decode()
        return part if len(part) <= 60 else f"{part[:40]} … {part[-15:]}"

    def error(self, key: str, start: int, end: int, **arguments: Any) -> InputError:
        """`position` counts from 0, for programs, and `place` from 1, for the sentence."""
        where = {"position": start, "length": end - start, "place": start + 1, "text": self.quote(start, end)}
        return InputError(key if "." in key else f"formula.{key}", self.loc, **where, **arguments)
