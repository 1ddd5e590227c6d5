"""Text for systems that don't speak UTF-8: Windows saves files in UTF-16, and pipes in a code page."""

import codecs
import re
import unicodedata
from typing import TextIO

SPELLED = "descentlab.spelled"  # For the `errors` of a stream.

_SPELLINGS = {
    **dict.fromkeys("−–—─", "-"),
    **dict.fromkeys("·×", "*"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‘’′", "'"),
    **{"‖": "||", "→": "->", "←": "<-", "≤": "<=", "≥": ">=", "≈": "~", "±": "+/-", "⁄": "/"},
    **{"∇": "grad ", "∂": "d", "√": "sqrt", "∞": "inf", "Σ": "sum", "λ": "lambda"},
}
_RAISED = re.compile("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵀᵏᵗˣ]+")


def _spelled(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    parts = [part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part)]
    plain = "".join(_SPELLINGS.get(part, part) for part in parts)
    return plain if plain.isascii() else "?"


def _spell(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    if raised := _RAISED.match(error.object, error.start):
        return "^" + "".join(map(_spelled, raised[0])), raised.end()
    return _spelled(error.object[error.start]), error.start + 1


codecs.register_error(SPELLED, _spell)


def printable(text: str, stream: TextIO | None) -> str:
    """With what the stream's encoding lacks spelled out, as in `eta` for η."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return text.encode(encoding, SPELLED).decode(encoding)


def as_utf8(content: bytes) -> bytes:
    """Without a byte-order mark. What is neither UTF-8 nor marked UTF-16 is left for its reader to refuse."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            return content.decode("utf-16").encode()
        except UnicodeDecodeError:
            return content
    return content.removeprefix(codecs.BOM_UTF8)
