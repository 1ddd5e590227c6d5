"""How tables name students: the spellings of one id, and the usual headings."""

import re
import unicodedata

from descentlab.messages.errors import InputError
from descentlab.tables.notes import excerpt
from descentlab.tables.reading.rows import Row

_AS_SPREADSHEETS_KEEP_IT = re.compile(r"""'?(?:="(.*)"|(.*))""", re.DOTALL)
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?|0*([1-9]\d{0,2}(?:,\d{3})+)")
# Each is matched against a `heading`, the surest first.
ID_HEADINGS = (
    r".*(student|matric\w*|registration|roll|candidate|sis user) ?(id|number|no|nr)\b.*|.*학번.*|학생 ?번호",
    r"id number|id 번호|matrikel\w*( nr)?|orgdefinedid|[su]id",
    r"(your |user )?id",
    r"user ?name|login( id)?|net ?id|아이디",
)
EMAIL_HEADING = r".*\be ?mail\b.*|.*(이메일|전자 메일).*"
NAME_HEADING = r"(full |student |your )?name|student|(학생 ?)?(이름|성명)|학생명?"
GIVEN_NAME_HEADING = r"(first|given|fore) ?names?|vorname"
FAMILY_NAME_HEADING = r"(last|family|sur) ?name|nachname|성"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def heading(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _folded(text)))


def headed(row: Row, pattern: str) -> list[int]:
    return [column for column, text in enumerate(row.cells) if re.fullmatch(pattern, heading(text))]


def bare(text: str) -> str:
    """Without the marks that keep a cell as text: '007 or ="007"."""
    return _AS_SPREADSHEETS_KEEP_IT.sub(r"\1\2", text, count=1)


def id_key(text: str) -> str:
    """The same for 00123, 123 and 123.0, and whatever the case. A student's numbers depend on it."""
    key = "".join(_folded(bare(text)).split())
    key = "".join(each for each in key if each.isprintable())
    number = _WHOLE_NUMBER.fullmatch(key)
    return (number[1] or number[2].replace(",", "")) if number else key


def name_key(text: str) -> str:
    """The same for "Kim, Minji" and "Minji Kim"."""
    return " ".join(sorted(heading(text).split()))


def column_named(header: Row, name: str) -> int:
    """By its heading, or else by its letter in a spreadsheet."""
    named = [column for column, text in enumerate(header.cells) if text and heading(text) == heading(name)]
    if len(named) == 1:
        return named[0]
    if not named and re.fullmatch("[A-Z]{1,2}", name):
        column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(name))) - 1
        if column < len(header.cells):
            return column
    raise InputError("homework.no_such_column", name=excerpt(name), columns=headings(header))


def headings(header: Row) -> str:
    """For a message, with the letter of each."""
    letters = [first + chr(65 + at) for first in ("", "A") for at in range(26)]
    return ", ".join(
        f"{letter} “{excerpt(text)}”" for letter, text in zip(letters, header.cells, strict=False) if text
    )
