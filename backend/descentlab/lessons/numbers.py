"""Numbers as a lesson writes them: `0.1`, `1,000`, `2.1e-7`, `35%`, or a point such as `(0.7, 0.8)`."""

import math
import re
from typing import NamedTuple

from descentlab.messages.errors import InputError

_NUMBER = re.compile(r"(-?\d{1,3}(?:,\d{3})+|-?\d+)(?:\.(\d+))?(?:e(-?\d{1,2}))?(%?)")
_ROUNDING = 1e-9


class Written(NamedTuple):
    value: float
    last_place: float  # What a 1 in the last written digit is worth.

    def equals(self, number: float) -> bool:
        return math.isclose(number, self.value, rel_tol=_ROUNDING, abs_tol=_ROUNDING * self.last_place)

    def rounds(self, number: float) -> bool:
        return abs(number - self.value) <= self.last_place * (0.5 + _ROUNDING)


def read_numbers(text: str) -> list[Written]:
    is_point = text.startswith("(") and text.endswith(")")
    numbers = []
    for part in text[1:-1].split(", ") if is_point else [text]:
        if not (match := _NUMBER.fullmatch(part)):
            raise InputError("lessons.not_a_number", written=text)
        whole, decimals, exponent, percent = match.groups("")
        power = int(exponent or 0) - 2 * len(percent)
        value = float(f"{whole.replace(',', '')}.{decimals}e{power}")
        numbers.append(Written(value, 10.0 ** (power - len(decimals))))
    return numbers


def as_latex(text: str) -> str:
    grouped = re.sub(r"(?<![\d.])\d+(?:,\d{3})+", r"\\text{\g<0>}", text)
    powers = re.sub(r"e(-?\d+)", r"\\times 10^{\1}", grouped)
    bare = re.sub(r"(?<![\d.])1\\times ", "", powers)
    return re.sub(r"(?<=[( ])-[\d.]+", r"{\g<0>}", bare).replace("%", r"\%")  # Braces make − a sign.


def as_text(text: str) -> str | None:
    """None for a power of ten, which has to be typeset."""
    return None if "e" in text else text.replace("-", "−").replace(" ", "\N{NO-BREAK SPACE}")
