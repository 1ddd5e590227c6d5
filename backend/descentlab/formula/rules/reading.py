"""A rule's lines, and the part that each of its names plays."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from descentlab.formula.functions import CONSTANTS, OF_RULES
from descentlab.formula.parser import parse
from descentlab.formula.rules.scanner import RuleScanner, RuleSource
from descentlab.formula.scanner import Token
from descentlab.formula.tree import Kind, Node, fold, walk, wrap
from descentlab.formula.words import FUNCTION_NAMES, is_word, nearest
from descentlab.messages.errors import InputError
from descentlab.runtime.limits import limits

GIVEN = ("w", "g", "eta", "f", "t")
RELATIONS = ("<", "<=", "==", ">=", ">")  # `a if x < y else b` is a call of "<" on x, y, a and b.
_COMPOUND: dict[str, tuple[Kind, Kind | None]] = {
    "+=": ("sum", None),
    "-=": ("sum", "negative"),
    "*=": ("product", None),
    "/=": ("product", "divisor"),
}


class Line(NamedTuple):
    target: Node
    tree: Node

    @property
    def name(self) -> str:
        return self.target.text


def variables_of(tree: Node) -> Iterator[Node]:
    return (node for node in walk(tree) if node.kind == "variable")


def is_choice(tree: Node) -> bool:
    return tree.kind == "call" and tree.text in RELATIONS


def move_of(tree: Node) -> Node | None:
    """What `w + …` adds to w. Taken as it is written, a small move loses none of its digits to w."""
    if tree[:2] == ("variable", "w"):
        return Node("number", "0")
    own = [part for part in tree.parts if part[:2] == ("variable", "w")]
    if tree.kind != "sum" or len(own) != 1:
        return None
    rest = tuple(part for part in tree.parts if part is not own[0])
    return tree._replace(parts=rest) if len(rest) > 1 else rest[0]


def _formula(source: RuleSource, before: Token, tokens: list[Token]) -> Node:
    if not tokens:
        raise source.error("unfinished", before.start, before.end)
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        if token.kind in ("assign", "relation", "if", "else"):
            key = "rule.two_equals" if token.kind == "assign" else "rule.choice"
            raise source.error(key, token.start, token.end)
        if token.kind == "function" and token.text in OF_RULES and not (after and after.kind == "open"):
            raise source.error(f"rule.{token.text}", token.start, token.end)
    return parse(source, [*tokens, Token("end", "", tokens[-1].end, tokens[-1].end)])


def _right_side(source: RuleSource, target: Node, tokens: list[Token]) -> Node:
    """`tokens` begin with the equals sign. Where a condition fails and has no `else`, nothing changes."""
    kinds = [token.kind for token in tokens]

    def part(first: int, last: int | None) -> Node:
        return _formula(source, tokens[first], tokens[first + 1 : last])

    def value(first: int, last: int | None) -> Node:
        tree = part(first, last)
        if tokens[0].text not in _COMPOUND:
            return tree
        kind, inverse = _COMPOUND[tokens[0].text]
        return Node(kind, "", (target, wrap(inverse, tree) if inverse else tree), target.start, tree.end)

    if "if" not in kinds:
        return value(0, None)
    condition = kinds.index("if")
    other = kinds.index("else", condition) if "else" in kinds[condition:] else None
    chosen = value(0, condition)
    if "relation" not in kinds[condition:other]:
        raise source.error("rule.choice", tokens[condition].start, tokens[condition].end)
    relation = kinds.index("relation", condition)
    parts = part(condition, relation), part(relation, other), chosen, value(other, None) if other else target
    return Node("call", tokens[relation].text, parts, chosen.start, tokens[-1].end)


def _line(source: RuleSource, tokens: list[Token]) -> Line:
    first = tokens[0]
    if first.kind == "function" and tokens[1:2] and tokens[1].kind == "assign":
        raise source.error("rule.function_assigned", first.start, first.end)
    if [token.kind for token in tokens[:2]] != ["variable", "assign"]:
        end = next((token.start for token in tokens[1:] if token.kind == "assign"), tokens[-1].end)
        raise source.error("rule.line", first.start, end)
    if first.text == "t":
        raise source.error("rule.counts", first.start, first.end)
    target = Node("variable", first.text, (), first.start, first.end)
    return Line(target, _right_side(source, target, tokens[1:]))


def _check_step_indices(source: RuleSource, lines: list[Line], indices: dict[int, int]) -> None:
    """Indices, as in m_t = β m_{t-1} + g_t, are dropped. So each must name the value that is there."""
    first_assigned = {line.name: indices.get(line.target.start) for line in reversed(lines)}
    current = {name: None if index is None else index - 1 for name, index in first_assigned.items()}
    for line in lines:
        for node in variables_of(line.tree):
            index = indices.get(node.start)
            if index is not None and node != line.target:
                if current.get(node.text) not in (None, index):
                    raise source.error("rule.step_index", node.start, node.end, name=node.text)
                current[node.text] = index
        current[line.name] = indices.get(line.target.start)


def _as_meant(tree: Node, assigned: set[str]) -> Node:
    """`e` and `pi` are numbers unless the rule assigns them, and `||g||` is a norm."""

    def combine(node: Node, parts: list[Node]) -> Node:
        if node.kind == "variable" and node.text in CONSTANTS and node.text not in assigned:
            return node._replace(kind="constant")
        if node[:2] == ("call", "abs") == parts[0][:2] if parts else False:
            return node._replace(text="norm", parts=parts[0].parts)
        return node._replace(parts=tuple(parts))

    return fold(tree, combine)


class Rule:
    """Threads share an instance, so it never changes."""

    def __init__(self, source: RuleSource) -> None:
        most = limits().max_formula_length
        if len(source.text) > most:
            raise source.error("too_long", most, len(source.text), limit=most)
        scanner = RuleScanner(source)
        groups = groupby(scanner.tokens(), lambda token: token.kind == "newline")
        lines = [_line(source, list(tokens)) for is_gap, tokens in groups if not is_gap]
        _check_step_indices(source, lines, scanner.step_indices)
        assigned = {line.name for line in lines}
        self.source = source
        self.lines = [line._replace(tree=_as_meant(line.tree, assigned)) for line in lines]
        self.state = tuple(dict.fromkeys(line.name for line in lines if line.name not in GIVEN))
        self.constants: dict[str, Node] = {}  # The names that are neither given nor assigned, as first used.
        self.memory: dict[str, Node] = {}  # The state that is read before it is assigned, likewise.
        self.given: set[str] = set()  # Those that it reads.
        self._sort_names(assigned)
        if "w" not in assigned:
            start, end = lines[-1].target[-2:] if lines else (0, 0)
            raise source.error("rule.no_w", start, end)
        nodes = [node for line in self.lines for node in walk(line.tree)]
        self.gradients = sum(node[:2] == ("call", "grad") for node in nodes)
        self.operations = sum(max(1, len(node.parts) - 1) for node in nodes if node.parts)
        self.vectors = self._vectors()

    def _sort_names(self, assigned: set[str]) -> None:
        so_far: set[str] = set()
        for line in self.lines:
            for node in variables_of(line.tree):
                name, is_called = node.text, self.source.text.startswith("(", node.end)
                if is_called and name in ("f", "g"):
                    raise self.source.error("rule.called", node.start, node.end)
                if is_called and name not in {*GIVEN, *assigned} and is_word(name):
                    close = nearest(name, [*FUNCTION_NAMES, *OF_RULES], 0.7)
                    key = "misspelt" if close else "unknown_function"
                    raise self.source.error(key, node.start, node.end, suggestion=close)
                if name in so_far:
                    continue
                if name in GIVEN:
                    self.given.add(name)
                else:
                    (self.memory if name in assigned else self.constants).setdefault(name, node)
            so_far.add(line.name)

    def _vectors(self) -> set[str]:
        """The names that have a value for each parameter. The others are single numbers."""
        vectors = {"w", "g"}

        def is_vector(node: Node, parts: list[bool]) -> bool:
            if node.kind == "call" and node.text in OF_RULES:
                return node.text == "grad"
            return any(parts) or (node.kind == "variable" and node.text in vectors)

        waiting = self.lines
        while True:
            before = len(vectors)
            waiting = [line for line in waiting if line.name not in vectors]
            for line in waiting:
                if fold(line.tree, is_vector):
                    vectors.add(line.name)
            if len(vectors) == before:
                return vectors

    def unused(self) -> list[str]:
        """The state on which w doesn't depend."""
        reads: dict[str, set[str]] = {}
        for line in self.lines:
            reads.setdefault(line.name, set()).update(node.text for node in variables_of(line.tree))
        waiting = ["w"]
        while waiting:
            waiting += reads.pop(waiting.pop(), ())
        return [name for name in self.state if name in reads]


@lru_cache(maxsize=32)
def read_rule(text: str) -> Rule:
    return Rule(RuleSource(text, ("rule",)))


@lru_cache(maxsize=1024)
def rule_name(text: str) -> str | None:
    """The name in a rule of a spelling such as `beta_1` or `μ`, if it is one name."""
    try:
        tokens = RuleScanner(RuleSource(text[:100], ())).tokens()
    except InputError:
        return None
    return (
        tokens[0].text if len(text) <= 100 and [t.kind for t in tokens] == ["variable", "newline"] else None
    )
