"""A lesson's prose: paragraphs with `$mathematics$`, `**terms**` and `@values`. All else stays text."""

import html
import re
from collections.abc import Mapping
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from descentlab.lessons.models import Prose, Span
from descentlab.lessons.numbers import as_latex, as_text
from descentlab.lessons.source import Value
from descentlab.messages.errors import InputError

_REFERENCE = re.compile(r"(?<!\\)@([a-z][a-z0-9_]*)")
_MATH = re.compile(r"(?<!\\)(\$\$?)(.+?)(?<!\\)\1")
_MARKUP = re.compile(rf"{_MATH.pattern}|\*\*(.+?)\*\*|{_REFERENCE.pattern}")
# Digits that belong to the notation: x_1, x^2, H^{-1}, "= 0" and "1 − t".
_NOTATION = re.compile(r"[_^](\d|\{-?\d\})|(?<![\d.])(0(?![\d.])|1(?=\s*[-+]))")
# A place in a textbook: "figure 6-3", "Eq. (2.4)", "그림 6-3" or "4장".
_CITATION = re.compile(
    r"(?:\b(?:figure|fig\.|table|chapter|section|equation|eq\.|exercise|lecture|slide|page|그림|표|식)|§) ?"
    r"\(?\d+(?:[-–.]\d+)*|\d+(?:[-–.]\d+)*(?:장|절|쪽)",
    re.IGNORECASE,
)
_LAYOUT_ATTRIBUTES = frozenset(
    {"display", "displaystyle", "scriptlevel", "mathvariant", "accent", "stretchy", "fence", "form", "width"}
    | {"lspace", "rspace", "minsize", "maxsize", "movablelimits", "linethickness", "columnalign"}
)
_TIGHT = {"lspace": "0", "rspace": "0"}
# Where a browser's own setting of a sign differs from TeX's.
_AS_IN_TEX = {sign: _TIGHT | {"mathvariant": "normal"} for sign in "∇Δ∂/|‖"}


def _mathml(latex: str, display: str = "inline") -> Span:
    """Serialised here, because the library's own output passes the markup in `\\text{…}` through."""
    try:
        root = convert_to_element(latex, display=display)
    except Exception:  # Its errors share no base class.
        raise InputError("lessons.bad_latex", latex=latex) from None
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        if element.tag == "mi" and element.text.startswith("\\"):
            raise InputError("lessons.unknown_command", latex=latex, command=element.text)
        kept = {name: value for name, value in element.items() if name in _LAYOUT_ATTRIBUTES}
        element.attrib = kept | _AS_IN_TEX.get(element.text, {})
    return Span(kind="math", content=tostring(root, "unicode", short_empty_elements=False))


def value_named(name: str, values: Mapping[str, Value]) -> Value:
    if name not in values:
        raise InputError("lessons.unknown_value", name=name)
    return values[name]


def _latex_of(value: Value) -> str:
    return value.formula or as_latex(value.written)


def _plain(text: str) -> Span:
    return Span(kind="text", content=re.sub(r"\\([$@])", r"\1", text))


def _marked(match: re.Match[str], values: Mapping[str, Value]) -> Span:
    dollars, latex, term, name = match.groups()
    if latex:
        filled = _REFERENCE.sub(lambda found: f"{{{_latex_of(value_named(found[1], values))}}}", latex)
        return _mathml(filled, "block" if dollars == "$$" else "inline")
    if term:
        return Span(kind="term", content=term)
    value = value_named(name, values)
    text = None if value.formula else as_text(value.written)
    return _plain(text) if text else _mathml(_latex_of(value))


def _paragraph(text: str, values: Mapping[str, Value]) -> list[Span]:
    spans, done = [], 0
    for match in _MARKUP.finditer(text):
        spans += [_plain(text[done : match.start()]), _marked(match, values)]
        done = match.end()
    return [span for span in (*spans, _plain(text[done:])) if span.content]


def typeset(text: str, values: Mapping[str, Value]) -> Prose:
    return [_paragraph(" ".join(part.split()), values) for part in re.split(r"\n\s*\n", text.strip())]


def loose_numbers(text: str) -> list[str]:
    """The numbers that are typed into the prose, where no check reaches them."""
    bare = _CITATION.sub("", _REFERENCE.sub("@", " ".join(text.split())))
    return re.findall(r"\d+(?:[.,]\d+)*", _MATH.sub(lambda math: _NOTATION.sub(" ", math[0]), bare))
