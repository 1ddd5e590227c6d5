"""A rule's lines as LaTeX. In an equation, each value is a `$slot`, for its symbol or its numbers."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from descentlab.formula.display import ELLIPSIS, shortened
from descentlab.formula.rules.reading import GIVEN, Line, Rule, is_choice, move_of, variables_of
from descentlab.formula.spelling import GREEK
from descentlab.formula.tree import Node

_NAME = re.compile(r"([A-Za-z]+)(.*)")
_LETTERS = GREEK | {"eps": "ε"}
_SIGNS = {"<": "<", "<=": r"\le", "==": "=", ">=": r"\ge", ">": ">"}
_FORMS = {
    "sqrt": r"\sqrt{{{}}}",
    "cbrt": r"\sqrt[3]{{{}}}",
    "abs": r"\left|{}\right|",
    "norm": r"\left\|{}\right\|",
    "grad": r"\nabla f\left({}\right)",
    "max": r"\max\left({}\right)",
    "min": r"\min\left({}\right)",
}


def symbol_of(name: str) -> str:
    """`m_hat` is m̂, `beta1` is β₁, and `g_prev` has its word below."""
    match = _NAME.fullmatch(name)
    assert match
    stem, parts = match[1], [part for part in match[2].split("_") if part]
    symbol = _LETTERS.get(stem) or (stem if len(stem) == 1 else rf"\mathrm{{{stem}}}")
    if "hat" in parts:
        parts.remove("hat")
        symbol = rf"\hat{{{symbol}}}"
    index = ",".join(part if part.isdigit() else rf"\text{{{part}}}" for part in parts)
    return f"{symbol}_{{{index}}}" if index else symbol


def _latex(tree: Node, slots: Mapping[str, str], flat: bool = False) -> str:
    """Inside a fraction or an exponent it is `flat`, and divides with a slash."""

    def inner(node: Node, *bracketed: str, flat: bool = flat) -> str:
        text = _latex(node, slots, flat)
        return rf"\left({text}\right)" if node.kind in bracketed else text

    parts = tree.parts
    match tree.kind:
        case "variable":
            return f"${slots[tree.text]}" if slots else symbol_of(tree.text)
        case "constant":
            return r"\dots" if tree == ELLIPSIS else symbol_of(tree.text)
        case "number":
            digits, _, power = f"{float(tree.text):.15g}".partition("e")
            return rf"{digits} \cdot ".removeprefix(r"1 \cdot ") + f"10^{{{int(power)}}}" if power else digits
        case "negative":
            return "-" + inner(parts[0], "sum", "negative")
        case "sum":
            later = (
                inner(part) if part.kind == "negative" else "+" + inner(part, "sum") for part in parts[1:]
            )
            return " ".join([inner(parts[0], "sum"), *(f"{term[0]} {term[1:]}" for term in later)])
        case "power":
            base = inner(parts[0], "sum", "negative", "product", "power")
            base = rf"\left({base}\right)" if parts[0].kind == "number" and "^" in base else base
            return f"{{{base}}}^{{{inner(parts[1], flat=True)}}}"
        case "product":
            return _product(parts, slots, flat)
    if is_choice(tree):
        left, right, chosen, otherwise = map(inner, parts)
        text = rf"{chosen} \quad \text{{if }} {left} {_SIGNS[tree.text]} {right}"
        has_else = parts[3].start > parts[2].start
        return rf"{text} \quad \text{{else }} {otherwise}" if has_else or slots else text
    arguments = ", ".join(map(inner, parts))
    return _FORMS.get(tree.text, rf"\operatorname{{{{{tree.text}}}}}\left({{}}\right)").format(arguments)


def _product(parts: tuple[Node, ...], slots: Mapping[str, str], flat: bool) -> str:
    """A divisor goes under the one factor before it."""
    text = ""
    for place, part in enumerate(parts):
        is_below = part.kind == "divisor"
        is_above = not is_below and any(after.kind == "divisor" for after in parts[place + 1 : place + 2])
        is_stacked = not flat and (is_above or (is_below and parts[place - 1].kind != "divisor"))
        factor = part.parts[0] if is_below else part
        latex = _latex(factor, slots, flat or is_stacked)
        if is_stacked:
            text += f"{{{latex}}}" if is_below else r" \cdot " * bool(place) + rf"\frac{{{latex}}}"
            continue
        is_loose = factor.kind == "sum" or (place and factor.kind == "negative")
        if is_loose or (is_below and (factor.kind == "product" or r"\cdot" in latex)):
            latex = rf"\left({latex}\right)"
        text += (" / " if is_below else r" \cdot " * bool(place)) + latex
    return text


def line_latex(line: Line) -> str:
    """With symbols, as it was typed."""
    return rf"{symbol_of(line.name)} \leftarrow {_latex(shortened(line.tree), {})}"


class Slots:
    """Names each value of an update. A name that is assigned again gains a prime."""

    def __init__(self, rule: Rule, constants: Mapping[str, str], taken: Collection[str]) -> None:
        """`constants` has the slots of those that have one already. `taken` are in use around the rule."""
        self._taken = {*GIVEN, "rate", "next", "update", *taken}
        self._lines = rule.lines
        self.symbols: dict[str, str] = {}  # Slot → LaTeX, of all but what is given.
        self.before = {name: name for name in GIVEN} | {"eta": "rate"} | dict(constants)  # Name → slot.
        for name in rule.constants:
            if name not in constants:
                self.before[name] = self._new(name, symbol_of(name))
        self._first = {name: self._new(name, symbol_of(name)) for name in rule.state}
        self.before |= {name: f"{self._first[name]}_old" for name in rule.memory}

    def _new(self, name: str, symbol: str) -> str:
        while name in self._taken or name in self.symbols or name.endswith("_old"):
            name += "_"
        self.symbols[name] = symbol
        return name

    def equation(self, lines: Sequence[Line] = ()) -> list[tuple[str, str, int]]:
        """For each line that does something: a slot, its LaTeX and its index. Last comes "update" or "next".

        `lines` are the rule's as they applied to one update.
        """
        numbered = [
            (at, line) for at, line in enumerate(lines or self._lines) if line.tree[:2] != line.target[:2]
        ]
        moves = [at for at, line in numbered if line.name == "w"]
        now, assigned = dict(self.before), Counter(GIVEN)
        equation, end = [], ("update", "0", -1)
        for at, line in numbered:
            tree, is_last_move = shortened(line.tree), [at] == moves[-1:]
            if is_last_move:
                move = move_of(tree) if len(moves) == 1 else None
                latex = _latex(move or tree, now)
                end = "update" if move else "next", rf"\left({latex}\right)" if is_choice(tree) else latex, at
                later = (other.tree for index, other in numbered if index > at)
                if not any(node.text == "w" for other in later for node in variables_of(other)):
                    continue
            primes = assigned[line.name]
            marks = "'" * primes if primes < 4 else f"^{{({primes})}}"
            slot = (
                self._new(line.name, f"{{{symbol_of(line.name)}}}{marks}")
                if primes
                else self._first[line.name]
            )
            equation.append((slot, _latex(tree, now), at))
            now[line.name] = slot
            assigned[line.name] += 1
        return [*equation, end]
