"""From text to tokens."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from descentlab.formula import notation
from descentlab.formula.functions import CODE_NAMES, WRITTEN_OTHERWISE
from descentlab.formula.spelling import GREEK, GREEK_NAMES, respell
from descentlab.formula.tree import Source
from descentlab.formula.words import VOCABULARY, Vocabulary, is_word, nearest
from descentlab.messages.errors import InputError


class Token(NamedTuple):
    # number, variable, column, constant, function, method, frac, series, indexed, open, close, end, a symbol
    kind: str
    text: str
    start: int
    end: int


class _LetterRun(NamedTuple):
    """Letters in a row, and the tokens that they give as a product."""

    pieces: list[str]
    start: int
    end: int
    tokens: list[Token]


_LONGEST_NAME = 100


class Scanner:
    """Positions are those of `text`, the respelt formula, until they go into a token or an error."""

    def __init__(
        self,
        source: Source,
        columns: Sequence[str] = (),
        words: Vocabulary = VOCABULARY,
        given: Collection[str] = (),
    ) -> None:
        """`given` are the names of constants, which may be words, such as `mass`."""
        self.source = source
        self.text, self._origins = respell(source.text)
        self._words = words
        self._columns = columns
        self._spellings = {notation.INDEX_MARK.sub("", name): name for name in columns} | {
            name: name for name in columns
        }
        self._by_initial: dict[str, list[tuple[str, str]]] = {}
        for name in sorted(
            [*columns, *filter(is_word, filter(str.isidentifier, given))], key=len, reverse=True
        ):
            if name[:1].isalpha() or name[:1] == "_":
                plain = respell(name).text
                self._by_initial.setdefault(plain[0], []).append((plain, name))
        bounds = (
            notation.BOUNDS.match(self.text, series.start())
            for series in re.finditer(notation.SERIES, self.text)
        )
        # Counters, and the n of their bounds. An index that is made of these is a number.
        self._counting = set(
            notation.LETTER.findall("".join("".join(each.groups("")) for each in bounds if each))
        )
        self._alone = {name for name in (*columns, *given) if len(name) == 1} | self._counting
        self._tokens: list[Token] = []
        self._runs: list[_LetterRun] = []
        self._always_indexed: dict[str, bool] = {}
        self._vectors: set[str] = set()
        self._whole_words: set[int] = set()  # Where they start.

    def span(self, start: int, end: int) -> tuple[int, int]:
        first = self._origins[start]
        return first, self._origins[end - 1] + 1 if end > start else first

    def error(self, key: str, start: int, end: int, **arguments: object) -> InputError:
        first, last = self.span(start, end)
        return self.source.error(key, first, last, **arguments)

    def column_spelt(self, text: str) -> str | None:
        """The column that this text names, as `y_1` and `y_{1}` name y1."""
        bare = notation.INDEX_MARK.sub("", text.replace("{", "").replace("}", ""))
        return self._spellings.get(text) or self._spellings.get(bare)

    def scan(self, start: int, stop: int) -> list[Token]:
        """What `x(1)` and `Km` mean depends on the rest of the formula, so they take a second pass."""
        self._always_indexed, self._vectors, self._whole_words = {}, set(), set()
        self._pass(start, stop)
        self._vectors = {name for name, always in self._always_indexed.items() if always}
        if self._columns:
            self._alone |= {run.pieces[0] for run in self._runs if self._is_coefficient(run)}
            uses = Counter(token.text for token in self._tokens if token.kind == "column")
            self._whole_words = {run.start for run in self._runs if self._is_one_name(run, stop, uses)}
        if self._vectors or self._whole_words:
            self._pass(start, stop)
        for run in self._runs:
            (self._check_name if run.start in self._whole_words else self._check_product)(run)
        self._add("end", "", stop, stop)
        return self._tokens

    def _pass(self, position: int, stop: int) -> None:
        self._tokens, self._runs = [], []
        while position < stop:
            position = self._token(position, stop)

    def _token(self, start: int, stop: int) -> int:
        if not (known := self.column_at(start)):
            return self._next(start, stop)
        return self._add("column" if known[0] in self._columns else "variable", *known)

    def _add(self, kind: str, text: str, start: int, end: int) -> int:
        self._tokens.append(Token(kind, text, *self.span(start, end)))
        return end

    def column_at(self, start: int) -> tuple[str, int, int] | None:
        """The column or the constant whose name stands whole at `start`, and its span."""
        for plain, name in self._by_initial.get(self.text[start : start + 1], ()):
            end = start + len(plain)
            if self.text.startswith(plain, start) and not notation.NAME_GOES_ON.match(self.text, end):
                return name, start, end
        return None

    def _next(self, start: int, stop: int) -> int:
        match = notation.TOKEN.match(self.text, start, stop)
        assert match and match.lastgroup
        kind, text, end = match.lastgroup, match[match.lastgroup], match.end()
        if kind == "symbol":
            return self._add("^" if text == "**" else text, text, start, end)
        if kind in ("number", "open", "close"):
            return self._add(kind, text, start, end)
        if kind == "series":
            return self._series(text, start, end, stop)
        if kind == "round":
            return self._add("open" if text in "([" else "close", text, start, end)
        if kind in ("space", "size"):
            return end
        if kind == "word":
            if (extreme := notation.EXTREME.match(text)) and self.column_at(start + extreme.end()):
                return self._word(extreme[0], start, start + extreme.end())
            return self._word(text, start, end)
        if kind in ("member", "method"):
            return self._from_code(kind, text, start, end)
        if kind == "matrix":
            raise self.error("matrices", start, end)
        if kind == "bar":
            return self._add("open" if text == "left" else "close", "|", start, end)
        if kind == "quoted":
            return self._quoted(start, end)
        if kind == "other":
            return self._other(text, start, end)
        return self._command(text, start, end)

    def _series(self, text: str, start: int, end: int, stop: int) -> int:
        if not (bounds := notation.BOUNDS.match(self.text, start, stop)):
            raise self.error("series", start, end)
        self._add("series", "prod" if text.startswith(("\\p", "p", "∏", "Π")) else "sum", start, end)
        self._add("variable", bounds["counter"], *bounds.span("counter"))
        self._bracketed(*bounds.span("first"), bounds.end("first"))
        return self._bracketed(*bounds.span(bounds.lastindex or 0), bounds.end())

    def _bracketed(self, start: int, stop: int, end: int) -> int:
        """A bound or an index, in which every letter is a name of its own."""
        position = self._add("open", "{", start, start)
        while position < stop:
            if self.text[position] in self._counting:
                position = self._add("variable", self.text[position], position, position + 1)
            else:
                position = self._next(position, stop)
        return self._add("close", "}", min(stop, end - 1), end)

    def _counted_index(self, name: str, start: int) -> re.Match[str] | None:
        index = (
            notation.COUNTED_INDEX.match(self.text, start)
            if name not in (*self._counting, "pi", "e")
            else None
        )
        letters = set(notation.LETTER.findall(index[0])) if index else None
        if not index or not letters or not letters <= self._counting:
            return None
        if index[0][0] != "(" and notation.SECOND_INDEX.search(index[0]):
            raise self.error("two_indices", *index.span())
        return index

    def _word(self, word: str, start: int, end: int) -> int:
        if len(word) == 1:
            self._alone.add(word)
            return self._name(word, start, end)
        if word in CODE_NAMES and self.text.startswith("(", end):
            return self._function(word, start, end)
        pieces = [word] if start in self._whole_words else self._words.split(word)
        first, position = len(self._tokens), start
        for piece in pieces:
            position = self._name(piece, position, position + len(piece))
        if len(pieces) > 1 or start in self._whole_words or word in ("min", "max"):
            self._runs.append(_LetterRun(pieces, start, end, self._tokens[first:]))
        return position

    def _command(self, name: str, start: int, end: int) -> int:
        if name in notation.COMMANDS:
            self._add(*notation.COMMANDS[name], start, end)
            for _ in range(2 if name.endswith("frac") else 0):  # \frac12 is a half.
                if digit := notation.FRACTION_DIGIT.match(self.text, end):
                    end = self._add("open", "{", *digit.span(1))
                    self._add("number", digit[1], *digit.span(1))
                    self._add("close", "}", *digit.span(1))
            return end
        if name in self._columns:
            return self._add("column", name, start, end)
        if name in CODE_NAMES:
            return self._function(name, start, end)
        if name in self._words.functions or name in GREEK or (len(name) == 1 and self.text[end - 1] == "}"):
            return self._name(name, start, end)
        raise self._unknown(name, start, end, ["frac", "cdot"])

    def _from_code(self, kind: str, name: str, start: int, end: int) -> int:
        """The `exp` of `np.exp(x)`, which is a member, or of `x.exp()`, which is a method."""
        if kind == "member" and name.lower() in ("pi", "e"):
            return self._add("constant", name.lower(), start, end)
        if name not in CODE_NAMES and name not in self._words.functions:
            raise self._unknown(name, start, end)
        end = self._function(name, start, end)
        if kind == "method":
            self._tokens[-1] = self._tokens[-1]._replace(kind="method")
        return end

    def _name(self, name: str, start: int, end: int) -> int:
        if name in self._words.functions and start not in self._whole_words:
            return self._function(name, start, end)
        power = notation.POWER_THEN_INDEX.match(self.text, end)
        after = power.end() if power else end
        counted = self._counted_index(name, after) if self._counting else None
        index = None if counted else notation.INDEX.match(self.text, after)
        if (counted[0][0] == "(" if counted else not index) and name not in ("pi", "e"):
            in_brackets = notation.ROUND_INDEX.match(self.text, end)
            self._always_indexed[name] = self._always_indexed.get(name, True) and bool(in_brackets or counted)
            counted, index = (counted, in_brackets) if name in self._vectors else (None, None)
        if index:
            label, end = index[index.lastindex or 0], index.end()
            name += label if label[0].isdigit() else f"_{label}"
        if counted:
            self._add("indexed", name, start, end)
            end = self._bracketed(*counted.span(counted.lastindex or 0), counted.end())
        elif name in self._spellings:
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
        if name == "log" and (match := notation.LOG_BASE.match(self.text, end)):
            base = match[match.lastindex or 0]
            return self._add("function", "ln" if base == "e" else f"log{base}", start, match.end())
        if match := notation.NUMBERED_FUNCTION.match(self.text, end):
            raise self._unknown(name + match[0], start, match.end())
        return self._add("function", CODE_NAMES.get(name) or self._words.functions[name], start, end)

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
        key = {"`": "unclosed_backtick", "=": "equation", "_": "index", "∑": "series", "∏": "series"}.get(
            character, "character"
        )
        raise self.error(key, start, end)

    def _known_letters(self, run: _LetterRun) -> set[str]:
        raised_e = run.pieces[-1] == "e" and notation.EXPONENT.match(self.text, run.end)  # xye^(x + y)
        return self._alone | {"e"} if raised_e else self._alone

    def _is_coefficient(self, run: _LetterRun) -> bool:
        """As the b of `bx` and of `bxy` is."""
        rest = run.tokens[1:]
        return bool(rest) and all(token.kind == "column" for token in rest)

    def _is_one_name(self, run: _LetterRun, stop: int, uses: Counter[str]) -> bool:
        """In a model: `Km` and `Vmax` are parameters, while `ax`, `ab^x` and `asinx` are products."""
        last, known = run.pieces[-1], self._known_letters(run)
        if last in ("min", "max"):
            return not (notation.BRACKET.match(self.text, run.end) and "," in self.text[run.end : stop])
        if last in self._words.functions and notation.NO_ARGUMENT.match(self.text, run.end, stop):
            return True
        if run.end - run.start > 2:
            return not self._words.is_product(run.pieces, known) and not self._is_coefficient(run)
        first, second, *_ = run.tokens
        exponent = notation.EXPONENT.match(self.text, run.end)
        if second.kind == "column" or (exponent and (last == "e" or self.column_at(exponent.end()))):
            return False
        if first.kind != "column":
            return not known.issuperset(run.pieces)
        # The `xc` of `x - xc`, and `Tc`, are named after their column.
        return second.text not in known and (uses[first.text] > 1 or first.text.isupper())

    def _check_name(self, run: _LetterRun) -> None:
        """A word that is nearly a column or a function is a slip, and no new parameter."""
        word, functions = run.pieces[0], {*self._words.functions, "pi"} - {"min", "max"}
        if column := nearest(run.tokens[0].text, self._columns, 0.75):
            suggestion = f"{word[0]} {column}" if word[1:] == column else _as_typed(column)
            raise self.error("not_a_column", run.start, run.end, suggestion=suggestion)
        if word in WRITTEN_OTHERWISE or word in notation.STATEMENTS or nearest(word, functions, 0.85):
            raise self._unknown(word, run.start, run.end)
        is_called = self.text.startswith("(", run.end) and word not in self._vectors
        if is_called and len(word) > 2 and not word.endswith(("min", "max")):
            raise self._unknown(word, run.start, run.end, otherwise="unknown_function")

    def _check_product(self, run: _LetterRun) -> None:
        word, bracket = "".join(run.pieces), notation.BRACKET.match(self.text, run.end)
        # With a space between, `sinx (1 + x)` is as likely to be meant.
        before_bracket = bracket and not (bracket[1] and run.pieces[-1] in self._alone)
        is_slip = before_bracket and (self._words.has_stray_letter(run.pieces) or word in WRITTEN_OTHERWISE)
        if is_slip or not (
            self._is_coefficient(run) or self._words.is_product(run.pieces, self._known_letters(run))
        ):
            raise self._unknown(word, run.start, run.end)

    def _unknown(
        self, word: str, start: int, end: int, also: Sequence[str] = (), otherwise: str = "unknown_word"
    ) -> InputError:
        if word in WRITTEN_OTHERWISE:
            return self.error("written_otherwise", start, end, spelling=WRITTEN_OTHERWISE[word])
        if word in ("sum", "prod"):
            return self.error("series", start, end)
        if word in notation.STATEMENTS or word in notation.OF_VECTORS:
            return self.error("statements" if word in notation.STATEMENTS else "matrices", start, end)
        suggestion = nearest(word, [*self._columns, *self._words.functions, *GREEK, *also])
        if suggestion is None:
            return self.error(otherwise, start, end)
        return self.error("misspelt", start, end, suggestion=_as_typed(suggestion))


def _as_typed(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def variable_name(text: str) -> str | None:
    """The name that stands in `parameters` for a spelling such as `w_1` or `θ`, if it is one variable."""
    if len(text) > _LONGEST_NAME:
        return None
    scanner = Scanner(Source(text, ()))
    try:
        tokens = scanner.scan(0, len(scanner.text))
    except InputError:
        return None
    return tokens[0].text if [token.kind for token in tokens] == ["variable", "end"] else None
