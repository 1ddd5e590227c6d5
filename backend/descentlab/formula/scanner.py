"""From text to tokens."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from descentlab.formula.functions import WRITTEN_OTHERWISE
from descentlab.formula.spelling import GREEK, GREEK_NAMES, respell
from descentlab.formula.tree import Source
from descentlab.formula.words import VOCABULARY, Vocabulary, nearest
from descentlab.messages.errors import InputError


class Token(NamedTuple):
    kind: str  # number, variable, column, constant, function, frac, open, close, end, or the symbol itself
    text: str
    start: int
    end: int


NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})
    | (?P<word>[A-Za-z]+)
    | (?P<symbol>\*\*|[-+*/^,;|]) | \\?(?P<open>[{{]) | \\?(?P<close>[}}]) | (?P<round>[()\[\]])
    | (?P<space>\s+|~|\\[,;:!\s]|\\(?:q?quad|displaystyle)(?![A-Za-z]))
    | \\(?P<bar>left|right)\s*(?:\||\\[lr]?vert)
    | (?P<size>\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z]))
    | \\(?:operatorname|math(?:rm|it|bf)|text|boldsymbol)\s*\{{\s*\\?(?P<styled>[A-Za-z]+)\s*\}}
    | \\(?:var(?=[a-z]))?(?P<command>[A-Za-z]+)
    | `(?P<quoted>[^`]*)`
    | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_SUBSCRIPT = r"_(?:([0-9]+|[A-Za-z]+?(?=[A-Za-z]_|[^A-Za-z]|$))|\{\s*([A-Za-z0-9]+)\s*\})"
_INDEX = re.compile(rf"([0-9]+)|\[([0-9]+)\]|{_SUBSCRIPT}")
_POWER_THEN_INDEX = re.compile(rf"\^(?:[0-9]|\{{[-0-9./]+\}}|\([-0-9]+\))(?={_SUBSCRIPT})")  # As in w^2_1.
_INDEX_MARK = re.compile(r"_(?=[0-9]+$)")
_LOG_BASE = re.compile(r"(2|10)(?![0-9.])|_(?:(10|[0-9]|e)|\{\s*([0-9]+(?:\.[0-9]+)?|e)\s*\})")
_NUMBERED_FUNCTION = re.compile(r"[0-9]+p?(?=\()")  # As in exp2(x) and log1p(x).
_BRACKET = re.compile(r"(\s*)(?:\\left)?[(\[{]")
_FRACTION_DIGIT = re.compile(r"\s*([0-9])")
_NAME_GOES_ON = re.compile(r"\w")
_COMMANDS = {
    **dict.fromkeys(("cdot", "times", "ast"), ("*", "*")),
    **dict.fromkeys(("frac", "dfrac", "tfrac"), ("frac", "")),
    "div": ("/", "/"),
    "vert": ("|", "|"),
    "lvert": ("open", "|"),
    "rvert": ("close", "|"),
}


class Scanner:
    """Positions are those of `text`, the respelt formula, until they go into a token or an error."""

    def __init__(self, source: Source, columns: Sequence[str] = (), words: Vocabulary = VOCABULARY) -> None:
        self.source = source
        self.text, self._origins = respell(source.text)
        self._words = words
        self._columns = columns
        self._spellings = {_INDEX_MARK.sub("", name): name for name in columns} | {
            name: name for name in columns
        }
        self._by_initial: dict[str, list[tuple[str, str]]] = {}
        for name in sorted(columns, key=len, reverse=True):
            if name[:1].isalpha() or name[:1] == "_":
                plain = respell(name).text
                self._by_initial.setdefault(plain[0], []).append((plain, name))
        self._alone = {name for name in columns if len(name) == 1}
        self._tokens: list[Token] = []
        self._runs: list[tuple[list[str], int, int]] = []

    def span(self, start: int, end: int) -> tuple[int, int]:
        first = self._origins[start]
        return first, self._origins[end - 1] + 1 if end > start else first

    def error(self, key: str, start: int, end: int, **arguments: object) -> InputError:
        first, last = self.span(start, end)
        return self.source.error(key, first, last, **arguments)

    def scan(self, position: int, stop: int) -> list[Token]:
        self._tokens, self._runs = [], []
        while position < stop:
            position = (self._by_initial and self._column(position)) or self._next(position, stop)
        for pieces, start, end in self._runs:
            self._check_run(pieces, start, end)
        self._add("end", "", stop, stop)
        return self._tokens

    def _add(self, kind: str, text: str, start: int, end: int) -> int:
        self._tokens.append(Token(kind, text, *self.span(start, end)))
        return end

    def _column(self, start: int) -> int:
        """The end of the column's name that stands whole at `start`, or 0."""
        for plain, name in self._by_initial.get(self.text[start], ()):
            end = start + len(plain)
            if self.text.startswith(plain, start) and not _NAME_GOES_ON.match(self.text, end):
                return self._add("column", name, start, end)
        return 0

    def _next(self, start: int, stop: int) -> int:
        match = _TOKEN.match(self.text, start, stop)
        assert match and match.lastgroup
        kind, text, end = match.lastgroup, match[match.lastgroup], match.end()
        if kind == "symbol":
            return self._add("^" if text == "**" else text, text, start, end)
        if kind in ("number", "open", "close"):
            return self._add(kind, text, start, end)
        if kind == "round":
            return self._add("open" if text in "([" else "close", text, start, end)
        if kind in ("space", "size"):
            return end
        if kind == "word":
            return self._word(text, start, end)
        if kind == "bar":
            return self._add("open" if text == "left" else "close", "|", start, end)
        if kind == "quoted":
            return self._quoted(start, end)
        if kind == "other":
            return self._other(text, start, end)
        return self._command(text, start, end)

    def _word(self, word: str, start: int, end: int) -> int:
        if len(word) == 1:
            self._alone.add(word)
            return self._name(word, start, end)
        pieces = self._words.split(word)
        if len(pieces) > 1:
            self._runs.append((pieces, start, end))
        for piece in pieces:
            start = self._name(piece, start, start + len(piece))
        return start

    def _command(self, name: str, start: int, end: int) -> int:
        if name in _COMMANDS:
            self._add(*_COMMANDS[name], start, end)
            for _ in range(2 if name.endswith("frac") else 0):  # \frac12 is a half.
                if digit := _FRACTION_DIGIT.match(self.text, end):
                    end = self._add("open", "{", *digit.span(1))
                    self._add("number", digit[1], *digit.span(1))
                    self._add("close", "}", *digit.span(1))
            return end
        if name in self._columns:
            return self._add("column", name, start, end)
        if name in self._words.functions or name in GREEK or (len(name) == 1 and self.text[end - 1] == "}"):
            return self._name(name, start, end)
        raise self._unknown(name, start, end, ["frac", "cdot"])

    def _name(self, name: str, start: int, end: int) -> int:
        if name in self._words.functions:
            return self._function(name, start, end)
        power = _POWER_THEN_INDEX.match(self.text, end)
        if index := _INDEX.match(self.text, power.end() if power else end):
            label, end = index[index.lastindex or 0], index.end()
            name += label if label[0].isdigit() else f"_{label}"
        if name in self._spellings:
            self._add("column", self._spellings[name], start, end)
        else:
            self._add("constant" if name in ("pi", "e") else "variable", name, start, end)
        if power:
            position = power.start()
            while position < power.end():
                position = self._next(position, power.end())
            self._tokens[-1] = self._tokens[-1]._replace(end=self.span(start, end)[1])
        return end

    def _function(self, name: str, start: int, end: int) -> int:
        if name == "log" and (match := _LOG_BASE.match(self.text, end)):
            base = match[match.lastindex or 0]
            return self._add("function", "ln" if base == "e" else f"log{base}", start, match.end())
        if match := _NUMBERED_FUNCTION.match(self.text, end):
            raise self._unknown(name + match[0], start, match.end())
        return self._add("function", self._words.functions[name], start, end)

    def _quoted(self, start: int, end: int) -> int:
        first, last = self.span(start, end)
        name = self.source.text[first + 1 : last - 1]
        if name in self._columns:
            return self._add("column", name, start, end)
        if not self._columns:
            raise self.error("no_columns", start, end)
        raise self.error("unknown_column", start, end, suggestion=nearest(name, self._columns, 0.0))

    def _other(self, character: str, start: int, end: int) -> int:
        if character in GREEK_NAMES:
            return self._name(GREEK_NAMES[character], start, end)
        if character in "√∛":
            return self._add("function", "sqrt" if character == "√" else "cbrt", start, end)
        if character.isalpha():
            while self.text[end : end + 1].isalpha():
                end += 1
            raise self._unknown(self.text[start:end], start, end)
        key = {"`": "unclosed_backtick", "=": "equation", "_": "index"}.get(character, "character")
        raise self.error(key, start, end)

    def _check_run(self, pieces: list[str], start: int, end: int) -> None:
        bracket = _BRACKET.match(self.text, end)
        # With a space between, `sinx (1 + x)` is as likely to be meant.
        before_bracket = bracket and not (bracket[1] and pieces[-1] in self._alone)
        is_slip = before_bracket and self._words.has_stray_letter(pieces)
        alone = self._alone | {"e"} if self.text.startswith("e^", end - 1) else self._alone  # xye^(x + y)
        if is_slip or not self._words.is_product(pieces, alone):
            raise self._unknown("".join(pieces), start, end)

    def _unknown(self, word: str, start: int, end: int, also: Sequence[str] = ()) -> InputError:
        if word in WRITTEN_OTHERWISE:
            return self.error("written_otherwise", start, end, spelling=WRITTEN_OTHERWISE[word])
        suggestion = nearest(word, [*self._columns, *self._words.functions, *GREEK, *also])
        if suggestion is None:
            return self.error("unknown_word", start, end)
        if suggestion in self._columns and not suggestion.isidentifier():
            suggestion = f"`{suggestion}`"
        return self.error("misspelt", start, end, suggestion=suggestion)
