"""How people write a missing value, a number and a date in one cell.

The rules look at a cell's shape: its text with 9 for every digit but a leading 0. A column of a million
cells has few shapes, so the rules run a few times and the arithmetic is left to polars.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple


def _in_any_case(words: str) -> frozenset[str]:
    cases = (str, str.lower, str.upper, str.title)
    return frozenset(case(word) for word in words.split("|") for case in cases)


# "Na" is sodium, and "None" or "-" can be a label, so a category keeps those.
ALWAYS_MISSING = _in_any_case(
    "|?|NA|N/A|N.A.|NaN|NaT|<NA>|null|(null)|\\N|#N/A|#NA|#DIV/0!|#VALUE!|#REF!|#NAME?|#NUM!|#NULL!|#SPILL!"
    "|#CALC!|#ERROR!|#NV|#WERT!|#ZAHL!|#BEZUG!|#VALEUR!|#N/D|#¡DIV/0!|#¡VALOR!"
) - {"Na"}
MISSING = ALWAYS_MISSING | _in_any_case(
    "na|none|nil|missing|unknown|undefined|n.a|n.d.|nd|k.A.|-|--|---|–|—|−|.|..|...|…|:|*|**|***|??|???"
    "|-nan|inf|+inf|-inf|infinity|+infinity|-infinity|∞|-∞|없음|결측|미상"
)

# Each stands for one character, so that positions in a shape hold in the cell.
LOOKALIKES = dict(
    zip("０１２３４５６７８９．，－＋％−–‐‑’\u00a0\u202f\u2009", "0123456789.,-+%----'   ", strict=True)
)

_TO_SHAPE = str.maketrans("012345678", "9" * 9)
_TO_ASCII = str.maketrans(LOOKALIKES)
_starts_with_zero = re.compile(r"[^0-9]*0[0-9]*[.,]").match  # 0.123 and 012,345 have no thousands.

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₩￦￥₹₽₺₫฿₪₱¢\\]|(?:USD|EUR|GBP|JPY|KRW|CHF|CNY|INR|Rs\.?|kr\.?|zł|Kč|원))"
_UNIT = r"(?:%|‰|(?:[^\W\d_]|[°℃℉\u3380-\u33df])(?:[^\W\d_]|[°/·.]|(?<=m)9){0,11})"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+] ?)?(?:(?P<before>{_CURRENCY}) ?(?P<inner>[-+(])?)?"
    r"(?P<body>[.,]?9(?:[9.,' ]*[9.])?(?:[eEdD][-+]?9+)?)"
    rf"(?: ?(?:(?P<after>{_CURRENCY})|(?P<unit>{_UNIT})))?(?P<close>[-)])?"
)
_EXPONENT = r"[eE][-+]?9+"
_BODIES = {
    ".": re.compile(
        rf"(?:9+\.?9*|\.9+)(?:{_EXPONENT})?|9*\.9*[dD][-+]?9+"
        r"|(?P<grouped>9{1,3}(?P<mark>[,' ])999(?:(?P=mark)999)*|99?(?:,99)+,999)(?:\.9*)?"
    ),
    ",": re.compile(
        rf"(?:9+(?:,9+)?|,9+)(?:{_EXPONENT})?"
        r"|(?P<grouped>9{1,3}(?P<mark>[.' ])999(?:(?P=mark)999)*)(?:,9+)?"
    ),
}
LONGEST = 400  # No number or date is longer: the largest float, written out, has 309 digits.


class Spelling(NamedTuple):
    """How cells of one shape spell a number. Its digits are `length` characters from `start`."""

    start: int
    length: int
    negative: bool
    currency: str
    unit: str
    marks: str  # The decimal marks under which it is a number.
    lone_mark: str  # The mark that could be either kind, as in 1,234. Otherwise empty.
    grouped: bool  # Whether it certainly has thousands separators.


@lru_cache(maxsize=4096)
def _spelling(shape: str, leading_zero: bool) -> Spelling | None:
    found = _NUMBER.fullmatch(shape)
    if not found:
        return None
    body, unit = found["body"], found["unit"] or ""
    signs = "".join(found[part] or "" for part in ("open", "sign", "inner", "close")).replace(" ", "")
    if signs not in ("", "+", "-", "()") or (unit == "%" and any(map(str.isalpha, body))):
        return None
    readings = {mark: pattern.fullmatch(body) for mark, pattern in _BODIES.items()}
    valid = {
        mark: bool(m["grouped"]) for mark, m in readings.items() if m and not (leading_zero and m["grouped"])
    }
    if not valid:
        return None
    lone_mark = body[-4] if len(set(valid.values())) == 2 else ""
    currency = found["before"] or found["after"] or ""
    negative = signs in ("-", "()")
    return Spelling(
        found.start("body"),
        len(body),
        negative,
        currency,
        unit,
        "".join(valid),
        lone_mark,
        all(valid.values()),
    )


def spelling_of(cell: str) -> Spelling | None:
    if len(cell) > LONGEST:
        return None
    cell = cell if cell.isascii() else cell.translate(_TO_ASCII)
    return _spelling(cell.translate(_TO_SHAPE), bool(_starts_with_zero(cell)))


_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)"
_BREAK = r"(?:[-/ ]|[.,] ?)"
# Each becomes a format for strptime. {0}, {1} and {2} are the fields whose order is open.
_DATES = {
    r"9999(-|/|\. ?|년 ?)99?(-|/|\. ?|월 ?)99?(\.|일|)": "%Y<0>%m<1>%d<2>",
    r"9999(-|/|\. |년 ?|M)99?(\.|월|)": "%Y<0>%m<1>",
    r"99?([-/])9999": "%m<0>%Y",
    r"99?(-|/|\. ?)99?(-|/|\. ?)9999": "{0}<0>{1}<1>%Y",
    r"99?([-/])99?([-/])99": "{0}<0>{1}<1>{2}",
    r"99(\.)99(\.)99": "{0}<0>{1}<1>{2}",
    rf"99?(st |nd |rd |th |{_BREAK}|){_MONTH}({_BREAK}|)9999": "%d<0>%B<1>%Y",
    rf"99?({_BREAK}|){_MONTH}({_BREAK}|)99": "%d<0>%B<1>%y",
    rf"{_MONTH}({_BREAK})99?((?:st|nd|rd|th)?{_BREAK})9999": "%B<0>%d<1>%Y",
    rf"{_MONTH}({_BREAK})99?({_BREAK})99": "%B<0>%d<1>%y",
    rf"9999({_BREAK}){_MONTH}({_BREAK})99?": "%Y<0>%B<1>%d",
    rf"{_MONTH}({_BREAK})9999": "%B<0>%Y",
    rf"{_MONTH}(-)99": "%B<0>%y",  # Excel's month. It writes a day as 5-Jan.
    rf"9999({_BREAK}){_MONTH}": "%Y<0>%B",
}
_DATE_PATTERNS = [(re.compile(pattern, re.IGNORECASE), form) for pattern, form in _DATES.items()]
CLOCK = re.compile(r"([0-9]{1,4}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)")
# polars is seven times as quick where it is told the number of digits.
_FRACTIONS = {None: "", ".999": "%.3f", ".999999": "%.6f"}
_MOMENT = re.compile(
    rf"(?:{_WEEKDAY}(?P<weekday>,? ))?(?P<date>.{{6,24}}?)"
    r"(?:(?P<gap>T|_|,? {1,2})(?P<early>(?:[AP]M|오전|오후) )?99?(?P<colon>[:.])99"
    r"(?P<seconds>(?P=colon)99(?P<fraction>\.9+)?)?"
    r"(?P<late> ?[AP]M)?(?:(?P<space> ?)(?:(?P<offset>Z|[-+]99(?::?99)?)|(?P<zone>UTC|GMT)))?)?",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def _date_format(shape: str) -> str | None:
    moment = _MOMENT.fullmatch(shape)
    if not moment:
        return None
    for pattern, form in _DATE_PATTERNS:
        if found := pattern.fullmatch(moment["date"]):
            for index, between in enumerate(found.groups()):
                form = form.replace(f"<{index}>", between)
            return ("%A" + moment["weekday"] if moment["weekday"] else "") + form + _time_format(moment)
    return None


def _time_format(moment: re.Match[str]) -> str:
    if not moment["gap"]:
        return ""
    early, late, colon = moment["early"], moment["late"], moment["colon"]
    return "".join(
        [
            moment["gap"],
            "%p " if early else "",
            "%I" if early or late else "%H",
            f"{colon}%M",
            f"{colon}%S" if moment["seconds"] else "",
            _FRACTIONS.get(moment["fraction"], "%.f"),
            late[:-2] + "%p" if late else "",
            moment["space"] or "",
            "%#z" if moment["offset"] else moment["zone"] or "",
        ]
    )


def date_format(cell: str) -> str | None:
    """The cell's format for strptime, with {0}, {1} and {2} where the order of its fields is open."""
    return _date_format(cell.translate(_TO_ASCII).translate(_TO_SHAPE)) if len(cell) < 60 else None


NUMBER, DATE, TEXT, GAP = "ndt-"


def sort_of(cell: str) -> str:
    """What a trimmed cell looks like. With a unit it is text here, because a name such as "2nd" has one."""
    if cell in MISSING:
        return GAP
    number = spelling_of(cell)
    if number and number.unit in ("", "%"):
        return NUMBER
    return DATE if date_format(cell) or CLOCK.fullmatch(cell) else TEXT


def folded(label: str) -> str:
    """The same for labels that differ only in case, spacing, width or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")
