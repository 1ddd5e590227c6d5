"""What a run of letters means: `xsinx` is x·sin x, `asin` is one name, and `sinn(` is a slip."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import groupby

from descentlab.formula.functions import FUNCTIONS, JUMPS, SYNONYMS
from descentlab.formula.spelling import GREEK

FUNCTION_NAMES = {name: name for name in FUNCTIONS if name not in JUMPS} | SYNONYMS
_COORDINATES = frozenset("xyz")


class Vocabulary:
    def __init__(self, functions: dict[str, str]) -> None:
        self.functions = functions
        names = sorted([*functions, *GREEK], key=len, reverse=True)
        self._piece = re.compile("|".join([*filter(str.isalpha, names), "."]))

    def split(self, word: str) -> list[str]:
        """Known names and single letters. From the left, the longest name wins."""
        return self._piece.findall(word)

    def is_product(self, pieces: list[str], alone: Collection[str]) -> bool:
        """Whether these pieces can be meant as a product, given the letters that stand alone elsewhere."""
        word = "".join(pieces)
        if word.lower() in ("ln", "pi") and len(pieces) > 1:
            return False
        # Ordinary words hide short Greek names, as `spin` and `meta` do.
        has_greek = any(piece in GREEK for piece in pieces)
        for is_letter, group in groupby(pieces, lambda piece: len(piece) == 1):
            letters = "".join(group)
            if not is_letter or all(letter in alone for letter in letters):
                continue
            if not (_COORDINATES.issuperset(letters) if has_greek else len(letters) <= 2 or letters == "xyz"):
                return False
        return True

    def has_stray_letter(self, pieces: list[str]) -> bool:
        """Whether letters trail a function's name. Before a bracket, that is a slip of the finger."""
        return len(pieces[-1]) == 1 and any(piece in self.functions for piece in pieces)


VOCABULARY = Vocabulary(FUNCTION_NAMES)


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {name.lower(): name for name in reversed(list(names))}
    matches = get_close_matches(word[:100].lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def stem_of(name: str) -> str:
    return name.rstrip("0123456789")


def is_word(name: str) -> bool:
    """True for `Km` and `EC50`, and false for `w1`, `V_max` and `theta`."""
    letters = stem_of(name.partition("_")[0])
    return len(letters) > 1 and letters not in GREEK


def natural_order(name: str) -> tuple[str, str, float, str]:
    """A sorting key that puts w2 before w10."""
    stem = stem_of(name)
    return stem.lower(), stem, float(name[len(stem) :] or -1), name
