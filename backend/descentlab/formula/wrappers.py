"""What stands around a pasted formula: TeX's delimiters, a function's first line in code, a full stop."""

import math
import re
from itertools import accumulate
from typing import NamedTuple

from descentlab.formula.notation import NUMBER

_OPENING = re.compile(
    r"""(?: \s+ | \$+ | \\[(\[] | \\begin\{\w+\*?\} | >>>? | \#.* | \"{3}[^"]*\"{3} | (?:from|import)\s.*\n
    | (?:return|minimi[sz]e)\b(?!\s*:?=) | \\?min(?:_(?:\w|\{[^{}]*\})|\s+(?=\w)) )*+""",
    re.VERBOSE,
)
_CLOSING = re.compile(r"(?:\\[)\],;! ]|\\q?quad|\\end\{\w+\*?\}|(?<=[\n;])end|[\s$;,]|(?<!\.)\.)\Z")
_LONGEST_CLOSING = 20
_PI_DEFINED = re.compile(rf"pi\s*=\s*({NUMBER})[^\S\n]*[\n; ]")
_SIGNATURE = re.compile(
    r"""(?:\w++\s*+(?:=|<-)\s*+)?
    (?: def\s+\w+\s*\(([^()]*)\)\s*(?:->[\w. ]+)?:         # Python
      | lambda\s([^:=]*):
      | @\(([^()]*)\)                                      # MATLAB
      | function\b(?:\s*\w+\s*=)?\s*+\w*+\s*\(([^()]*)\)   # MATLAB, R and Julia
      | \(?([\w, ]+)\)?\ ?(?:->|↦|\\mapsto\b)
    )(?!\s*:?=)""",
    re.VERBOSE,
)
_TEX_GROUP = re.compile(r"\{\\(?:display|text)style\b")


class Statement(NamedTuple):
    start: int
    stop: int
    arguments: tuple[int, int] | None = None  # Where the code's first line lists the variables.


def _trimmed(text: str, start: int, stop: int) -> tuple[int, int]:
    if opening := _OPENING.match(text, start, stop):
        start = opening.end()
    while closing := _CLOSING.search(text, max(start, stop - _LONGEST_CLOSING), stop):
        stop = closing.start()
    return start, stop


def _is_one_group(text: str) -> bool:
    depths = list(accumulate((mark == "{") - (mark == "}") for mark in text))
    return len(text) > 1 and depths[-1] == 0 and min(depths[:-1]) > 0


def _ungrouped(text: str, start: int, stop: int) -> tuple[int, int]:
    return _trimmed(text, start + 1, stop - 1) if _is_one_group(text[start:stop]) else (start, stop)


def find_statement(text: str) -> Statement:
    start, stop = _trimmed(text, 0, len(text))
    defined = _PI_DEFINED.match(text, start, stop)
    if defined and math.isclose(float(defined[1]), math.pi, rel_tol=1e-15):  # As NIST's models begin.
        start, stop = _trimmed(text, defined.end(), stop)
    # Copied from Wikipedia, an equation comes twice: flattened, and then as TeX in a group.
    group = _TEX_GROUP.search(text, start, stop)
    whole = group and (group.start() == start or "=" in text[group.end() : stop])
    if group and whole and _is_one_group(text[group.start() : stop]):
        start, stop = _ungrouped(text, *_trimmed(text, group.end(), stop - 1))
    signature = _SIGNATURE.match(text, start, stop)
    if not signature:
        return Statement(start, stop)
    start, stop = _ungrouped(text, *_trimmed(text, signature.end(), stop))
    return Statement(start, stop, signature.span(signature.lastindex or 0))
