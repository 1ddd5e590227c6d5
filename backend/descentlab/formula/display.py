"""The trees that are shown to people: with fitted numbers put in, and cut to a size that can be read."""

from collections.abc import Mapping

from descentlab.formula.algebra import gradient_trees
from descentlab.formula.formula import Formula
from descentlab.formula.tree import Node, fold, wrap

ELLIPSIS = Node("constant", "…")
_MOST_NODES = 600
_MOST_GRADIENT_NODES = 6_000
_MOST_DEPTH = 60


def shortened(tree: Node, nodes: int = _MOST_NODES) -> Node:
    """With an ellipsis for whatever comes after about that many nodes."""

    def keep(node: Node, depth: int) -> Node:
        nonlocal nodes
        nodes -= 1
        if node.parts and node.kind != "divisor" and (nodes < 0 or depth > _MOST_DEPTH):
            return ELLIPSIS
        parts: list[Node] = []
        for part in node.parts:
            if nodes < 0 and len(parts) > 1:
                parts.append(ELLIPSIS)
                break
            parts.append(keep(part, depth + 1))
        return node._replace(parts=tuple(parts))

    return keep(tree, 0)


def with_values(tree: Node, values: Mapping[str, float] | None, digits: int) -> Node:
    """Puts in numbers of so many digits, and moves their signs to the front of each product."""

    def combine(node: Node, parts: list[Node]) -> Node:
        negative = False
        if node.kind == "variable" and values and node.text in values:
            negative = values[node.text] < 0
            node = Node("number", f"{abs(values[node.text]):.{digits}g}")
        elif node.kind in ("product", "negative"):
            negative = sum(part.kind == "negative" for part in (node, *parts)) % 2 == 1
            parts = [part.parts[0] if part.kind == "negative" else part for part in parts]
            node = parts[0] if node.kind == "negative" else node._replace(parts=tuple(parts))
        else:
            node = node._replace(parts=tuple(parts))
        return wrap("negative", node) if negative else node

    return fold(tree, combine) if values else tree


def shown_gradient(formula: Formula) -> list[Node]:
    each = min(_MOST_NODES, _MOST_GRADIENT_NODES // len(formula.parameters))
    return [
        shortened(tree, each) if tree else ELLIPSIS
        for tree in gradient_trees(formula.written, formula.parameters)
    ]
