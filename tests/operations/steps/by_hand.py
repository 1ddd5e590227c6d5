"""A student who reads a practice question's English words, and works it in fractions without the engine."""

import math
import re
from fractions import Fraction

_PLAIN = str.maketrans({"−": "-", "²": "^2", "³": "^3", "\xa0": " "})
_NUMBER = r"-?\d+(?:\.\d+)?"


def _numbers(text):
    return [Fraction(each) for each in re.findall(_NUMBER, text)]


def _given(question, before):
    found = re.search(rf"{before}({_NUMBER})", question)
    return found and Fraction(found[1])


class _Polynomial:
    def __init__(self, question, slip):
        formula = re.search(r"f\([xyz, ]+\) = (.*?) (?:at|from) ", question)[1].replace(" ", "")
        self.slip, self.terms = slip, []
        for sign, size, factors in re.findall(r"([-+]?)(\d*)((?:[xyz](?:\^\d)?)+)", formula):
            powers = {"xyz".index(v): int(p or 1) for v, p in re.findall(r"([xyz])\^?(\d?)", factors)}
            self.terms.append((int(sign + (size or "1")), powers))

    def value(self, w, terms=None):
        terms = self.terms if terms is None else terms
        return sum(c * math.prod(w[i] ** p for i, p in powers.items()) for c, powers in terms)

    def derivative(self, terms, i):
        kept = [(c, p) for c, p in terms if p.get(i) and not (self.slip == "cross_terms" and len(p) > 1)]
        dropped = 2 if self.slip == "missing_two" else None
        return [(c * (1 if p[i] == dropped else p[i]), p | {i: p[i] - 1}) for c, p in kept]

    def gradient(self, w, _step):
        return [self.value(w, self.derivative(self.terms, i)) for i in range(len(w))]


class _Line:
    def __init__(self, question, slip):
        numbers = _numbers(re.search(r"mx to (.*?)(?:\. From| by the)", question)[1])
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        size = 1 if "first point's" in question else 2 if "first two" in question else 4
        self.slip, self.batches = slip, [points] * 2 if slip == "all_rows" else [points[:size], points[size:]]

    def gradient(self, w, step):
        rows = self.batches[step]
        factor = Fraction(
            1 if self.slip == "missing_two" else 2, 1 if self.slip == "sum_for_mean" else len(rows)
        )
        return [factor * sum((w[0] + w[1] * x - y) * x**power for x, y in rows) for power in (0, 1)]


def _moved(w, size, direction):
    return [old - size * part for old, part in zip(w, direction, strict=True)]


def _backtracked(f, w, slip):
    alpha, g = Fraction(1), f.gradient(w, 0)
    while slip != "no_search" and f.value(_moved(w, alpha, g)) >= f.value(w):
        alpha /= 2
    return _moved(w, alpha / 2 if slip == "search_overrun" else alpha, g)


def _adam(f, w, question, slip):
    rate, beta1, beta2 = (_given(question, f"{name} = ") for name in ("η", "β₁", "β₂"))
    m = v = [0, 0]
    for t in (1, 2):
        g = f.gradient(w, t)
        m = [beta1 * old + (1 - beta1) * new for old, new in zip(m, g, strict=True)]
        v = [beta2 * old + (1 - beta2) * new**2 for old, new in zip(v, g, strict=True)]
        c1, c2 = (1, 1) if slip == "no_bias_correction" else (1 - beta1**t, 1 - beta2**t)
        power = 1 if slip == "no_root" else 0.5
        # A slip can make a gradient zero, and then ε keeps that coordinate still.
        roots = [(square / c2) ** power or math.inf for square in v]
        w = _moved(w, rate, [mean / c1 / root for mean, root in zip(m, roots, strict=True)])
    return w


def solved(question, slip=None):
    """The answer, with `slip` made wherever it can be."""
    question = question.translate(_PLAIN)
    f = (_Line if question.startswith("Fit") else _Polynomial)(question, slip)
    w = _numbers(re.search(r"(?:at|from|from x =|From \(b, m\) =) (\([-\d, ]+\)|-?\d+)", question)[1])
    sign = -1 if slip == "wrong_sign" else 1
    if "What is the gradient" in question:
        return [sign * part for part in f.gradient(w, 0)]
    if "Newton" in question:
        curvature = f.value(w, f.derivative(f.derivative(f.terms, 0), 0))
        return _moved(w, sign / curvature, f.gradient(w, 0))
    if "backtracking" in question:
        return _backtracked(f, w, slip)
    if "Adam" in question:
        return _adam(f, w, question, slip)
    first_rate = _given(question, "η = ") or _given(question, "w - ")
    momentum, v = _given(question, "v ← ") or 0, [0] * len(w)
    for t in range(2 if "two" in question else 1):
        rate = sign * first_rate / (1 + t if "(1 + t)" in question and slip != "first_rate" else 1)
        if slip == "sequential":
            for i in range(len(w)):
                w[i] -= rate * f.gradient(w, t)[i]
            continue
        v = [momentum * old + new for old, new in zip(v, f.gradient(w, t), strict=True)]
        w = _moved(w, rate, v)
    return w


def written(vector):
    return "(" + ", ".join(f"{round(float(entry), 3):g}" for entry in vector) + ")"
