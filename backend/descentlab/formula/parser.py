"""From tokens to a tree.

sum      = product (("+" | "-") product)*
product  = signed (("*" | "/") signed | power)*
signed   = ("+" | "-")* power
power    = atom (method bracket)* ("^" signed)?
atom     = number | name | bracket | "|" sum "|" | frac atom atom | function ("^" signed)? argument
         | ("Σ" | "Π") name bracket bracket product | indexed name bracket
argument = bracket | signed power*, up to the next function
"""

import math
from functools import cache

from descentlab.formula.functions import ALL_FUNCTIONS, INVERSES, OF_RULES
from descentlab.formula.scanner import Scanner, Token
from descentlab.formula.tree import Kind, Node, Source, wrap
from descentlab.formula.words import Vocabulary
from descentlab.messages.errors import InputError
from descentlab.runtime.limits import limits

_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋"}
_OF_TWO = ("pow", "mod")
_FENCED = {"|": "abs", "⌊": "floor"}
OPERANDS = frozenset(
    ("number", "variable", "column", "constant", "function", "frac", "open", "series", "indexed")
)
_LEAVES: dict[str, Kind] = {"variable": "variable", "column": "variable", "constant": "constant"}


def _is_minus_one(node: Node) -> bool:
    return node.kind == "negative" and node.parts[0][:2] == ("number", "1")


class _Parser:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source = source
        self.tokens = tokens
        self.position = 0
        self.next = self.last = tokens[0]
        self.depth_left = limits().max_formula_depth
        self.in_bars = False

    def take(self) -> Token:
        self.last = self.next
        self.position += 1
        self.next = self.tokens[self.position]
        return self.last

    def node(self, kind: Kind, parts: list[Node], start: int, text: str = "") -> Node:
        return Node(kind, text, tuple(parts), start, self.last.end)

    def error(self, key: str, token: Token, **arguments: object) -> InputError:
        return self.source.error(key, token.start, token.end, **arguments)

    def too_deep(self) -> InputError:
        return self.error("too_deep", self.next, limit=limits().max_formula_depth)

    def whole(self) -> Node:
        tree = self.sum()
        if self.next.kind != "end":
            raise self.error({"close": "unopened", ";": "statements"}.get(self.next.kind, "comma"), self.next)
        return tree

    def sum(self) -> Node:
        start = self.next.start
        terms = [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product() if self.take().kind == "+" else wrap("negative", self.product()))
        return self.node("sum", terms, start) if len(terms) > 1 else terms[0]

    def product(self, implied_only: bool = False) -> Node:
        start = self.next.start
        factors = [self.signed()]
        while True:
            kind = self.next.kind
            if kind in ("*", "/") and not implied_only:
                self.take()
                factors.append(self.signed() if kind == "*" else wrap("divisor", self.signed()))
            elif kind == "function" and implied_only:
                break
            elif kind in OPERANDS or (kind == "|" and not self.in_bars):
                # `1 000`, `1.2.3` and `x1.5` are slips, not products.
                if kind == "number" and (self.last.kind == "number" or self.is_stray_point()):
                    raise self.error("missing_operator", self.next)
                factors.append(self.signed())
            else:
                break
        return self.node("product", factors, start) if len(factors) > 1 else factors[0]

    def is_stray_point(self) -> bool:
        return self.next.text[0] == "." and self.last.kind in _LEAVES and self.last.end == self.next.start

    def signed(self) -> Node:
        if self.depth_left < 0:
            raise self.too_deep()
        self.depth_left -= 1
        sign_start, negative = self.next.start, False
        while self.next.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        start = self.next.start
        node = self.methods(self.atom())
        if self.next.kind == "^":
            self.take()
            node = self.node("power", [node, self.signed()], start)
        self.depth_left += 1
        return self.node("negative", [node], sign_start) if negative else node

    def methods(self, node: Node) -> Node:
        """torch's `(x - 1).pow(2).exp()`."""
        for _ in range(self.depth_left + 2):
            if self.next.kind != "method":
                return node
            token = self.take()
            if self.next.kind == "open" and self.tokens[self.position + 1].text == ")":
                self.take()
                self.take()
                arguments = [node]
            else:
                arguments = [node, *self.bracket(most=math.inf)]
            node = self.applied(token.text, arguments, token)._replace(start=node.start)
        raise self.too_deep()

    def atom(self) -> Node:
        token = self.next
        if token.kind in _LEAVES:
            self.take()
            return Node(_LEAVES[token.kind], token.text, (), token.start, token.end)
        if token.kind == "number":
            value = float(self.take().text)
            if math.isinf(value) or (value == 0 and token.text.lower().partition("e")[0].strip("0.")):
                raise self.error("number_range", token)
            return Node("number", token.text, (), token.start, token.end)
        if token.kind in ("open", "|"):
            inner, name = self.bracket(most=1), _FENCED.get(token.text)
            return self.node("call", inner, token.start, name) if name else inner[0]
        if token.kind == "function":
            return self.call()
        if token.kind == "frac":
            return self.fraction()
        if token.kind == "series":
            self.take()
            parts = [self.atom(), *self.bracket(most=1), *self.bracket(most=1), self.product()]
            return self.node("series", parts, token.start, token.text)
        if token.kind == "indexed":
            self.take()
            return self.node("indexed", self.bracket(most=1), token.start, token.text)
        if token.kind == "end":
            raise self.error("unfinished" if self.position else "empty", self.last)
        raise self.error("missing_operand", token)

    def bracket(self, most: float) -> list[Node]:
        opener = self.take()
        outer, self.in_bars = self.in_bars, opener.text == "|"
        parts = [self.sum()]
        while self.next.kind == "," and len(parts) < most:
            self.take()
            parts.append(self.sum())
        self.in_bars = outer
        if self.next.kind in (",", ";"):
            raise self.error("comma", self.next)
        if self.next.text != _CLOSERS[opener.text]:
            raise self.error("unclosed", opener, suggestion=_CLOSERS[opener.text])
        self.take()
        return parts

    def fraction(self) -> Node:
        command = self.take()
        parts = []
        for _ in range(2):
            if self.next.kind not in _LEAVES and self.next.text != "{":
                raise self.error("fraction", command)
            parts.append(self.bracket(most=1)[0] if self.next.kind == "open" else self.atom())
        return self.node("product", [parts[0], wrap("divisor", parts[1])], command.start)

    def call(self) -> Node:
        token = self.take()
        name, exponent, degree = token.text, None, None
        if self.next.kind == "^":
            self.take()
            exponent = self.signed()
            if _is_minus_one(exponent):
                if name not in INVERSES:
                    raise self.error("inverse", token)
                name, exponent = INVERSES[name], None
        if name == "sqrt" and self.source.text[token.start] == "\\" and self.next.text == "[":
            degree = self.bracket(most=1)[0]
        if self.next.kind == "open" and self.next.text not in _FENCED:
            arguments = self.bracket(most=math.inf)
        else:
            arguments = [self.product(implied_only=True)]
        node = self.applied(name, arguments, token)
        if degree:
            node = self.root(degree, arguments[0], token)
        return self.node("power", [node, exponent], token.start) if exponent else node

    def applied(self, name: str, arguments: list[Node], token: Token) -> Node:
        if name in OF_RULES:
            if len(arguments) != OF_RULES[name]:
                raise self.error(f"rule.{name}", token)
            return self.node("call", arguments, token.start, name)
        if name in _OF_TWO and len(arguments) != 2:
            raise self.error("exactly_two", token, spelling=f"{name}(x, y)")
        takes_many = name in ("min", "max", *_OF_TWO)
        if takes_many != (len(arguments) > 1):
            raise self.error("two_arguments" if takes_many else "one_argument", token)
        if name in ("pow", "square"):
            return self.node("power", [*arguments, Node("number", "2")][:2], token.start)
        if name in ALL_FUNCTIONS:
            return self.node("call", arguments, token.start, name)
        base = Node("number", name.removeprefix("log"), (), token.start, token.end)
        above, below = (self.node("call", [part], token.start, "ln") for part in (arguments[0], base))
        return self.node("product", [above, wrap("divisor", below)], token.start)

    def root(self, degree: Node, argument: Node, token: Token) -> Node:
        if degree[:2] == ("number", "3"):
            return self.node("call", [argument], token.start, "cbrt")
        inverse = self.node("product", [Node("number", "1"), wrap("divisor", degree)], token.start)
        return self.node("power", [argument, inverse], token.start)


def parse(source: Source, tokens: list[Token]) -> Node:
    parser = _Parser(source, tokens)
    try:
        return parser.whole()
    except RecursionError:  # The limit on depth has been set beyond Python's own.
        raise parser.too_deep() from None


_SLOPE_WORDS = Vocabulary({name: name for name in ALL_FUNCTIONS})


@cache
def slopes_of(function: str) -> list[Node]:
    """The derivative by each argument, as a tree in the arguments u and v."""
    sources = [Source(text, ()) for text in ALL_FUNCTIONS[function].slopes]
    return [parse(source, Scanner(source, (), _SLOPE_WORDS).scan(0, len(source.text))) for source in sources]
