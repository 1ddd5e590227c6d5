"""Works out typeset arithmetic as a reader would, to see whether the numbers on show add up."""

from xml.etree import ElementTree

import numpy as np

_SIGNS = {"−": "-", "·": "*", "×": "*", "⊤": "T"}


def _power(base, exponent):
    return np.linalg.inv(base) if np.ndim(base) == 2 else base**exponent


class _Transposed:
    def __init__(self, vector):
        self.vector = vector

    def __matmul__(self, other):
        return self.vector @ other


class _Matrix(np.ndarray):
    """A product with a vector is the matrix product. All else is entry by entry."""

    def __mul__(self, other):
        return np.asarray(self) @ other if np.ndim(other) == 1 else super().__mul__(other)


def _code(node):
    parts = [_code(child) for child in node]
    text = (node.text or "").strip()
    match node.tag:
        case "mn":
            return text.replace("−", "-")
        case "mi" | "mo":
            return _SIGNS.get(text, text)
        case "mtable":
            return f"array([{','.join(parts)}])"
        case "mtr":
            return f"[{','.join(parts)}]"
        case "mfrac":
            return f"(({parts[0]})/({parts[1]}))"
        case "msqrt":
            return f"sqrt({''.join(parts)})"
        case "msup":
            return f"T({parts[0]})@" if parts[1] == "T" else f"power({parts[0]},{parts[1]})"
    if parts[:1] == ["|"]:
        return f"abs({''.join(parts[1:-1])})"
    return "".join(parts)


def _array(rows):
    entries = np.array(rows, float)
    return entries[:, 0] if entries.shape[1] == 1 else entries.view(_Matrix)


def value_of(markup):
    names = {"array": _array, "sqrt": np.sqrt, "power": _power, "max": np.maximum, "sign": np.sign}
    names |= {"T": _Transposed, "diag": np.diag, "I": np.eye(2)}
    return np.asarray(eval(_code(ElementTree.fromstring(markup)), names))


def text_of(markup):
    return " ".join(ElementTree.fromstring(markup).itertext())
