"""Formulas that the grammar reads, but whose author most likely meant something else.

Each refusal has a `literal`: what to put in place of the marked text to get the grammar's reading after all.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from descentlab.formula.parser import OPERANDS
from descentlab.formula.scanner import Token
from descentlab.formula.tree import Node, Source, walk
from descentlab.formula.words import is_word, stem_of

_SMALL_POWER = re.compile("[2-9]")
_ENDS_IN_POWER = re.compile(r"[^\W\d_]+[0-9]?[2-9]")
_FROM_THE_END = re.compile(r"\[(-[0-9]+)\]")
_TRANSPOSE = re.compile(r"ᵀ|\^\s*(?:T|\{[^()]*T\s*\}+)")


def doubt_statements(source: Source, tokens: list[Token], label: str | None) -> None:
    """`a = 2` on one line and `a x^2` on the next are no product."""
    if any(token[:2] == ("variable", label) for token in tokens):
        for before, token in pairwise(tokens):
            is_product = before.kind in ("number", "variable", "close") and token.kind in OPERANDS
            if is_product and "\n" in source.text[before.end : token.start]:
                raise source.error("definition", before.end, token.start, name=label, literal=" ")


def doubt_lost_powers(source: Source, tokens: list[Token]) -> None:
    """Pasting flattens (x − 1)² to `(x - 1)2`, and x² to `x 2`."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        typed = source.text[token.start : token.end]
        if token.kind == "number" and _SMALL_POWER.fullmatch(typed) and after.kind != "^":
            bracket = before.kind == "close" and source.text[before.end - 1] in ")]"
            trails = after.kind not in OPERANDS and (bracket or before.kind in ("variable", "column"))
            if trails or (bracket and before.end == token.start):
                spellings = {"suggestion": f"^{typed}", "literal": f" ({typed})"}
                raise source.error("lost_power", token.start, token.end, **spellings)


def doubt_indices(
    source: Source, tokens: list[Token], listed: Collection[str], columns: Sequence[str] | None
) -> None:
    """An `x2` with no x0 or x1 beside it is a flattened x², and `x[-1]` is no product."""
    names = {token.text for token in tokens if token.kind in ("variable", "column")} | set(listed)
    counted = {stem_of(name) for name in names if name.endswith(("0", "1"))}
    has_powers = any(token.kind == "^" for token in tokens)
    for token in (token for token in tokens if token.kind == "variable"):
        typed, stem = source.text[token.start : token.end], stem_of(token.text)
        if last := _FROM_THE_END.match(source.text, token.end):
            raise source.error("negative_index", *last.span(), literal=f"({last[1]})")
        likely = (stem in names or not has_powers) if columns is None else stem in columns
        if likely and _ENDS_IN_POWER.fullmatch(typed) and stem not in counted and token.text not in listed:
            literal = f"{stem_of(typed)}_{token.text.removeprefix(stem)}"
            spellings = {"suggestion": f"{typed[:-1]}^{typed[-1]}", "literal": literal}
            raise source.error("power_or_index", token.start, token.end, **spellings)


def doubt_matrices(source: Source, tree: Node, tokens: list[Token], listed: Collection[str]) -> None:
    """`x^T A x` and `||A x - b||` are no powers and absolute values of numbers."""
    for node in walk(tree):
        if node[:2] == ("call", "abs") and source.text.startswith("||", node.start):
            inner = node.parts[0]
            if inner[:2] == ("call", "abs"):
                raise source.error(
                    "matrices", node.start, node.end, literal=source.text[inner.start : inner.end]
                )
    marks = [_TRANSPOSE.match(source.text, token.start) for token in tokens if token.kind == "^"]
    raised = [mark for mark in marks if mark]
    if "T" in listed or len(raised) != sum(token[:2] == ("variable", "T") for token in tokens):
        return
    for mark in raised:
        before = next(token for token in reversed(tokens) if token.end <= mark.start())
        after = next(token for token in tokens if token.start >= mark.end())
        if before.kind in ("variable", "column", "close") and (after.kind in OPERANDS or after.kind == "*"):
            raise source.error("matrices", *mark.span(), literal="^(T)")


def doubt_missing_columns(source: Source, tree: Node, columns: Sequence[str]) -> None:
    """In `a + b price`, without such a column, no data could tell `price` from b."""
    uses = Counter(node.text for node in walk(tree) if node.kind == "variable")
    for term in tree.parts if tree.kind == "sum" else [tree]:
        names = [node for node in walk(term) if node.kind == "variable"]
        own = [node for node in names if uses[node.text] == 1]
        if len(own) > 1 and not any(node.text in columns for node in names):
            for word in (node for node in own if is_word(node.text)):
                listing = ", ".join(f"`{name}`" for name in columns[:8])
                raise source.error("no_such_column", word.start, word.end, names=listing)
