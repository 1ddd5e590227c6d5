"""From a rule's text to tokens. Unlike in a function, a word is always one name."""

import re
from typing import Any

from descentlab.formula.functions import CODE_NAMES, OF_RULES
from descentlab.formula.scanner import Scanner, Token
from descentlab.formula.tree import Source
from descentlab.formula.words import FUNCTION_NAMES, Vocabulary
from descentlab.messages import say
from descentlab.messages.errors import InputError

_WORDS = Vocabulary(FUNCTION_NAMES | {name: name for name in OF_RULES})
_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|\#[^\n]*|\$)
    | (?P<newline>[\n;]|\\\\)
    | (?P<relation>==|[<>]=|[≤≥>]|<(?!-))
    | (?P<assign>[-+*/:]?=|<-|←|\\(?:leftarrow|gets)(?![A-Za-z]))
    | (?P<times>[⊙∘]|\\(?:odot|circ)(?![A-Za-z]))
    | (?P<norm>‖|(?:\\left|\\right)?\\(?:\||[lr]?Vert))
    | (?P<grad>(?:∇|\\nabla)\s*[fLJ](?=\s*(?:\\left)?\())
    | \\hat\s*(?P<hat>\{\s*[A-Za-z]\s*\}|[A-Za-z])
    | (?P<product>@|(?:np\.|torch\.|\.)?(?:sum|mean)(?=\())""",
    re.VERBOSE,
)
_RELATIONS = {"≤": "<=", "≥": ">="}
_STEP_INDEX = r"_(?:[tk](?![A-Za-z0-9])|\{\s*[tk]\s*(?:([-+])\s*([0-9]{1,3})\s*)?\})"
_TAIL = re.compile(rf"(?:(?!{_STEP_INDEX})(?:[0-9]+|_[A-Za-z0-9]+|_\{{[A-Za-z0-9]+\}}|\u0302))*")
_AT_STEP = re.compile(_STEP_INDEX)
_INDEX_MARK = re.compile(r"_(?=[0-9])|[{}]")
_ENTRY = re.compile(r"\[\s*(?:[0-9]+|[ijk])\s*\]")


class RuleSource(Source):
    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def error(self, key: str, start: int, end: int, **arguments: Any) -> InputError:
        """Its sentence counts the place within the line."""
        error = super().error(key, start, end, **arguments)
        line, column = self.line_at(start), start - self.text.rfind("\n", 0, start)
        error.arguments |= {"line": line, "place": say("rule.place", line=line, column=column)}
        return error


class RuleScanner(Scanner):
    """It adds the tokens `newline`, `assign`, `relation`, `if` and `else`."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, (), _WORDS)
        self.step_indices: dict[int, int] = {}  # By where a name starts: 1 for w_{t+1}, and 0 for w_t.
        self._in_norm = False

    def tokens(self) -> list[Token]:
        self._pass(0, len(self.text))
        self._add("newline", "", len(self.text), len(self.text))
        return self._tokens

    def _next(self, start: int, stop: int) -> int:
        match = _TOKEN.match(self.text, start, stop)
        if not match:
            return super()._next(start, stop)
        kind, end = match.lastgroup or "", match.end()
        match kind:
            case "space":
                return end
            case "times":
                return self._add("*", "*", start, end)
            case "grad":
                return self._add("function", "grad", start, end)
            case "hat":
                return self._variable(match[kind].strip("{}").strip() + "_hat", start, end)
            case "product":
                raise self.error("rule.product", start, end)
            case "norm":
                self._in_norm = not self._in_norm
                if not self._in_norm:
                    return self._add("close", ")", start, end)
                self._add("function", "norm", start, end)
                return self._add("open", "(", start, end)
        return self._add(kind, _RELATIONS.get(match[0], match[0]), start, end)

    def _series(self, text: str, start: int, end: int, stop: int) -> int:
        raise self.error("rule.product", start, end)

    def _word(self, word: str, start: int, end: int) -> int:
        if word in ("if", "else"):
            return self._add(word, word, start, end)
        if word in CODE_NAMES and self.text.startswith("(", end):
            return self._function(word, start, end)
        return self._name(word, start, end)

    def _name(self, name: str, start: int, end: int) -> int:
        """`exp_avg` is a name, and `log_2` a function."""
        if name in self._words.functions and (name == "log" or not self.text.startswith("_", end)):
            return self._function(name, start, end)
        return self._variable(name, start, end)

    def _variable(self, name: str, start: int, end: int) -> int:
        tail = _TAIL.match(self.text, end)
        assert tail
        name += _INDEX_MARK.sub("", _INDEX_MARK.sub("", tail[0])).replace("\u0302", "_hat")
        end = tail.end()
        if index := _AT_STEP.match(self.text, end):
            end = index.end()
            self.step_indices[self.span(start, end)[0]] = int(index[1] + index[2]) if index[1] else 0
        if entry := _ENTRY.match(self.text, end):
            raise self.error("rule.entry", start, entry.end())
        return self._add("variable", name, start, end)
