"""Unicode mathematics, respelt in the plain characters that the scanner reads."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
# In Unicode's order, where the final sigma comes before the usual one.
GREEK = {name: chr(ord("α") + offset) for offset, name in enumerate(_SMALL_GREEK.split())}
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items() if name != "pi"}
GREEK_NAMES = {letter: name for name, letter in GREEK.items()}

_LOOKALIKES = {
    "-": "−–—‐‑",
    "*": "·×⋅∙∗•ㆍ",
    "/": "÷∕⁄",
    "^": "ˆ",
    "|": "∣│",
    "~": "∼",
    "=": "≈",
    " ": "\u200b\u2061\u2062\ufeff",
}
_PLAIN = {character: plain for plain, characters in _LOOKALIKES.items() for character in characters}
_AROUND = {"<super>": ("^(", ")"), "<sub>": ("_{", "}"), "<fraction>": ("(", ")")}


class Respelt(NamedTuple):
    text: str
    origins: Sequence[int]  # For each position in `text`, and its end, the position in what was typed.


@lru_cache(maxsize=1024)
def _respell_character(character: str) -> tuple[str, str]:
    """How the character is set (raised, lowered, …), and its plain form."""
    setting = unicodedata.decomposition(character).partition(" ")[0]
    plain = _PLAIN.get(character) or unicodedata.normalize("NFKC", character)
    return setting if setting in _AROUND else "", "".join(_PLAIN.get(part, part) for part in plain)


def respell(text: str) -> Respelt:
    """`x² − w₁` becomes `x^(2) - w_{1}`."""
    if text.isascii():
        return Respelt(text, range(len(text) + 1))
    pieces: list[tuple[str, int]] = []
    for setting, group in groupby(enumerate(map(_respell_character, text)), lambda entry: entry[1][0]):
        run = [(plain, position) for position, (_, plain) in group]
        before, after = _AROUND.get(setting, ("", ""))
        pieces += [(before, run[0][1]), *run, (after, run[-1][1])]
    origins = [position for plain, position in pieces for _ in plain]
    return Respelt("".join(plain for plain, _ in pieces), [*origins, len(text)])
