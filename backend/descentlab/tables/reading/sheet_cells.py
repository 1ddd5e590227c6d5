"""The cells of a worksheet, each as the text that a file would have for it.

openpyxl tells where the sheets are and which styles are dates. Its own rows cost three times as much as
these, and tell nothing of merged cells or of formulas without a value.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, XMLPullParser

from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHEET_MAIN_NS

_ROW, _VALUE, _FORMULA, _MERGED, _SHARED, _INLINE, _RUN, _TEXT = (
    f"{{{SHEET_MAIN_NS}}}{name}" for name in ("row", "v", "f", "mergeCell", "si", "is", "r", "t")
)
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_ONE_LINE = str.maketrans("\r\n\t", "   ")
_PIECE = 1 << 12  # With more elements alive at once, the garbage collector takes longer than the parser.


class SheetRow(NamedTuple):
    line: int
    cells: list[str]  # Up to the last that has a value.


def _elements(xml: IO[bytes], *tags: str) -> Iterator[list[Element]]:
    """Those that each piece of the file completes. They are emptied once they have been seen."""
    parser: Any = XMLPullParser()
    while piece := xml.read(_PIECE):
        parser.feed(piece)
        found = [element for _, element in parser.read_events() if element.tag in tags]
        yield found
        for element in found:
            element.clear()
    parser.close()


def shared_strings(xml: IO[bytes]) -> Iterator[list[str]]:
    return (list(map(_string, elements)) for elements in _elements(xml, _SHARED))


def _string(element: Element) -> str:
    """Its plain text, or that of its formatted runs. A guide to pronunciation is no part of it."""
    return _text("".join([part.findtext(_TEXT, "") for part in (element, *element.findall(_RUN))]))


def _text(value: str) -> str:
    text = (unescape(value) if "_x" in value else value).translate(_ONE_LINE).strip()
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


@dataclass
class Sheet:
    strings: list[str]
    styles: Stylesheet
    epoch: datetime
    decimal: str
    # What `rows` has met so far.
    merged: list[str] = field(default_factory=list)
    unsaved: str | None = None  # The first formula without a saved value.

    def rows(self, xml: IO[bytes]) -> Iterator[list[SheetRow]]:
        """A few at a time."""
        line = 0
        for elements in _elements(xml, _ROW, _MERGED):
            rows = []
            for element in elements:
                if element.tag == _MERGED:
                    self.merged.append(element.attrib["ref"])
                else:
                    line = int(float(element.get("r", line + 1)))
                    rows.append(SheetRow(line, self._cells(element)))
            yield rows

    def _cells(self, row: Element) -> list[str]:
        cells, column, dated = list[str](), 0, self.styles.date_formats
        for cell in row:
            place, kind, value = cell.get("r"), cell.get("t", "n"), cell.findtext(_VALUE)
            column = column_index_from_string(place.rstrip("0123456789")) if place else column + 1
            if not value or kind != "n":
                text = self._other(cell, kind, value)
            elif dated and (style := int(cell.get("s") or 0)) in dated:
                text = self._date(float(value), style)
            else:
                text = value if value.isdigit() else self._number(value)
            if text and column == len(cells) + 1:
                cells.append(text)
            elif text:
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        return cells

    def _number(self, value: str) -> str:
        """Excel saves 1.1 as 1.1000000000000001."""
        if value[1:].isdigit() and value[0] == "-":
            return str(int(value))
        text = repr(float(value))
        if text[-4:-3] == "." and _LIKE_THOUSANDS.fullmatch(text):
            text += "0"  # A fourth decimal shows that the mark doesn't separate thousands.
        return text.replace(".", self.decimal)

    def _date(self, days: float, style: int) -> str:
        try:
            return self._moment(from_excel(days, self.epoch, style in self.styles.timedelta_formats))
        except (OverflowError, ValueError):
            return "#VALUE!"

    def _moment(self, value: object) -> str:
        if isinstance(value, timedelta):
            return self._number(repr(value.total_seconds())) + " s"
        return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)

    def _other(self, cell: Element, kind: str, value: str | None) -> str:
        if kind == "inlineStr" and (inline := cell.find(_INLINE)) is not None:
            return _string(inline)
        if not value:
            if kind != "str" and cell.find(_FORMULA) is not None:  # Only text may be empty by right.
                self.unsaved = self.unsaved or cell.get("r")
            return ""
        if kind == "s":
            return self.strings[int(value)]
        if kind == "b":
            return "TRUE" if int(value) else "FALSE"
        return self._moment(from_ISO8601(value)) if kind == "d" else _text(value)
