"""Derivatives for reading: like terms are collected and numbers multiplied out, but brackets stay closed.

Nothing is computed from these, so they may cancel factors that the tape must keep.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from descentlab.formula.parser import slopes_of
from descentlab.formula.tree import Node, fold, walk, wrap
from descentlab.formula.words import natural_order

_WORK_LIMIT = 40_000  # Factors multiplied, for one gradient: some tens of milliseconds.
_LONG_NUMBER = 10**12
_DIGITS = Context(prec=15)


@dataclass(eq=False)
class Atom:
    """A factor that is not taken apart: a name, a call, a bracket, or a power with a variable exponent."""

    kind: str
    text: str
    arguments: tuple["Terms", ...]
    tree: Node
    rank: tuple[int, Hashable]  # Where it stands among the factors of a term.


Rational = Fraction | int
Monomial = frozenset[tuple[Atom, Rational]]
Terms = dict[Monomial, Rational]  # A sum, in the order in which it is written.
_PLAIN: Monomial = frozenset()


class _TooLongError(Exception):
    pass


def _number(value: Rational) -> Terms:
    return {_PLAIN: value} if value else {}


def _alone(atom: Atom, exponent: Rational = 1) -> Terms:
    return {frozenset({(atom, exponent)}): 1} if exponent else _number(1)


def _opened(monomial: Monomial, factor: Rational) -> Terms:
    """Within a sum, a bracket with only a sign before it is dropped."""
    if abs(factor) == 1 and len(monomial) == 1:
        ((atom, exponent),) = monomial
        if atom.kind == "bracket" and exponent == 1:
            return {inner: factor * number for inner, number in atom.arguments[0].items()}
    return {monomial: factor}


def _add(parts: Iterable[Terms]) -> Terms:
    total: Terms = {}
    for terms in parts:
        for term in terms.items():
            for monomial, factor in _opened(*term).items():
                total[monomial] = total.get(monomial, 0) + factor
    # The number goes last, unless it leads as in 1 − x.
    if _PLAIN in total and (next(iter(total)) or total[_PLAIN] < 0):
        total[_PLAIN] = total.pop(_PLAIN)
    return {monomial: factor for monomial, factor in total.items() if factor}


def _joined(factors: list[Node]) -> Node:
    if len(factors) > 1:
        return Node("product", "", tuple(factors))
    return factors[0] if factors else Node("number", "1")


class _Algebra:
    def __init__(self, decimals: bool) -> None:
        self.decimals = decimals  # Whether to write 0.5 and not ½.
        self.atoms: dict[Hashable, Atom] = {}  # Each comes after the atoms inside it.
        self.work = 0

    def atom(self, kind: str, text: str = "", *arguments: Terms) -> Atom:
        key = (kind, text, tuple(frozenset(terms.items()) for terms in arguments))
        if key not in self.atoms:
            parts = tuple(map(self.tree, arguments))
            tree = parts[0] if kind == "bracket" else Node(kind, text, parts)  # type: ignore[arg-type]
            place = ("constant", "variable", "bracket", "power", "call").index(kind)
            rank = (place, natural_order(text) if kind == "variable" else len(self.atoms))
            self.atoms[key] = Atom(kind, text, arguments, tree, rank)
        return self.atoms[key]

    def multiply(self, *parts: Terms) -> Terms:
        if not all(parts):
            return {}
        product: Rational = 1
        exponents: dict[Atom, Rational] = {}
        for terms in parts:
            single = terms if len(terms) == 1 else _alone(self.atom("bracket", "", terms))
            ((monomial, factor),) = single.items()
            product *= factor
            for atom, exponent in monomial:
                exponents[atom] = exponents.get(atom, 0) + exponent
        self.work += len(parts) + len(exponents)
        if self.work > _WORK_LIMIT:
            raise _TooLongError
        return {frozenset((atom, exponent) for atom, exponent in exponents.items() if exponent): product}

    def power(self, base: Terms, exponent: Terms) -> Terms:
        if exponent.keys() - {_PLAIN}:
            return _alone(self.atom("power", "", base, exponent))
        value = exponent.get(_PLAIN, 0)
        if value == 1:
            return base
        if len(base) == 1:
            ((monomial, factor),) = base.items()
            size = max(factor.numerator, -factor.numerator, factor.denominator).bit_length() - 1
            whole = value.denominator == 1 and (value == -1 or -64 < size * value < 64)
            if whole or (factor == 1 and [inner for _, inner in monomial] == [1]):
                raised = frozenset((atom, inner * value) for atom, inner in monomial if value)
                return {raised: Fraction(factor) ** value.numerator}
        return _alone(self.atom("bracket", "", base), value)

    def call(self, name: str, *arguments: Terms) -> Terms:
        if name == "ln" and arguments[0] == _alone(self.atom("constant", "e")):
            return _number(1)
        if len(arguments) > 2:
            total = arguments[0]
            for argument in arguments[1:]:
                total = self.call(name, total, argument)
            return total
        return _alone(self.atom("call", name, *arguments))

    def read(self, tree: Node, variables: dict[str, Terms] | None = None) -> Terms:
        def combine(node: Node, parts: list[Terms]) -> Terms:
            match node.kind:
                case "number":
                    value = Fraction(repr(float(node.text)))
                    return _number(value if value.denominator > 1 else value.numerator)
                case "variable" if variables:
                    return variables[node.text]
                case "variable" | "constant":
                    return _alone(self.atom(node.kind, node.text))
                case "sum":
                    return _add(parts)
                case "negative":
                    return self.multiply(_number(-1), *parts)
                case "divisor":
                    return self.power(parts[0], _number(-1))
                case "power":
                    return self.power(*parts)
                case "call":
                    return self.call(node.text, *parts)
            return self.multiply(*parts)

        return fold(tree, combine)

    def slope_by_argument(self, atom: Atom, side: int) -> Terms:
        if atom.kind == "bracket":
            return _number(1)
        if atom.kind == "call":
            return self.read(slopes_of(atom.text)[side], dict(zip("uv", atom.arguments, strict=False)))
        base, exponent = atom.arguments
        if side:
            return self.multiply(_alone(atom), self.call("ln", base))
        return self.multiply(exponent, self.power(base, _add([exponent, _number(-1)])))

    def derivative(self, terms: Terms, atoms: list[Atom], name: str) -> Terms:
        slopes = {self.atom("variable", name): _number(1)}
        for atom in atoms:
            inner = [self.product_rule(argument, slopes) for argument in atom.arguments]
            chained = (self.multiply(self.slope_by_argument(atom, k), by) for k, by in enumerate(inner) if by)
            if slope := _add(chained):
                slopes[atom] = slope
        return self.product_rule(terms, slopes)

    def product_rule(self, terms: Terms, slopes: dict[Atom, Terms]) -> Terms:
        return _add(
            self.multiply({monomial: factor * exponent}, _alone(atom, -1), slopes[atom])
            for monomial, factor in terms.items()
            for atom, exponent in sorted((pair for pair in monomial if pair[0] in slopes), key=_rank)
        )

    def tree(self, terms: Terms) -> Node:
        nodes = [self.term_tree(monomial, factor) for monomial, factor in terms.items()]
        if len(nodes) > 1:
            return Node("sum", "", tuple(nodes))
        return nodes[0] if nodes else Node("number", "0")

    def term_tree(self, monomial: Monomial, factor: Rational) -> Node:
        top, bottom = abs(factor.numerator), factor.denominator
        if max(top, bottom) > _LONG_NUMBER or (self.decimals and _LONG_NUMBER % bottom == 0):
            digits = [str(_DIGITS.divide(Decimal(top), Decimal(bottom))), "1"]
        else:
            digits = [str(top), str(bottom)]
        above, below = ([] if text == "1" else [Node("number", text)] for text in digits)
        for atom, exponent in sorted(monomial, key=_rank):
            raised = Node("power", "", (atom.tree, self.tree(_number(abs(exponent)))))
            (above if exponent > 0 else below).append(atom.tree if abs(exponent) == 1 else raised)
        node = _joined([*(above or [_joined([])]), wrap("divisor", _joined(below))] if below else above)
        return node if factor > 0 else wrap("negative", node)


def _rank(factor: tuple[Atom, Rational]) -> tuple[int, Hashable]:
    return factor[0].rank


def gradient_trees(tree: Node, names: Sequence[str]) -> list[Node | None]:
    """The derivative by each name, or None for those that would take too long to write out."""
    numbers = [node.text for node in walk(tree) if node.kind == "number"]
    algebra = _Algebra(decimals=not all(float(text).is_integer() for text in numbers))
    trees: list[Node | None] = []
    try:
        terms = algebra.read(tree)
        atoms = [atom for atom in algebra.atoms.values() if atom.arguments]
        for name in names:
            trees.append(algebra.tree(algebra.derivative(terms, atoms, name)))
    except _TooLongError:
        trees += [None] * (len(names) - len(trees))
    return trees
