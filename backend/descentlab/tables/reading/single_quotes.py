"""Cells in single quotes, as ARFF and some databases write them, put in the double quotes of CSV."""

import re

from descentlab.tables.reading.rows import ALIGNED, SPACES

_ARFF = re.compile(r"^@data\b", re.IGNORECASE | re.MULTILINE)
_ESCAPE = re.compile(r"""\\(['"\\%])|'(')""")


def has_single_quotes(sample: str, separator: str) -> bool:
    """Whether two cells or more open with one, and each closes with one too, unlike Excel's '007."""
    if separator in (SPACES, ALIGNED):
        return False
    if "@" in sample and _ARFF.search(sample):
        return True
    opened = [found for found in _cells(separator).finditer(sample) if found[1]] if "'" in sample else []
    return len(opened) > 1 and all(found[2] is not None for found in opened)


def double_quoted(lines: str, separator: str) -> str:
    return _cells(separator).sub(_requoted, lines)


def _cells(separator: str) -> re.Pattern[str]:
    """Those that open with either quote. Group 1 is a single one, and group 2 what it encloses."""
    edge = re.escape(separator) + r"\n"
    return re.compile(
        rf"""(?<![^{edge}]) *+(?:"(?:[^"]|"")*+"|(')(?:((?:[^'\\\n]|\\.|'')*+)' *(?=[{edge}]))?)"""
    )


def _requoted(found: re.Match[str]) -> str:
    if found[2] is None:
        return found[0]
    text = _ESCAPE.sub(r"\1\2", found[2])
    return '"' + text.replace('"', '""') + '"'
