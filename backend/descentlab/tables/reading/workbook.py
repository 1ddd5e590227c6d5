"""A worksheet as tab-separated text, one line for each of its rows, so that the same rules read both.

openpyxl streams the rows. Readers built on calamine are 15 times as fast, but lay the sheet out as a full
matrix: one stray cell far away costs them gigabytes, and they can't be stopped.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from typing import Any, BinaryIO, cast

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from descentlab.messages.errors import InputError, TooLargeError
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.tables.notes import Notes, excerpt, listed
from descentlab.tables.size import check_size

_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_ONE_LINE = str.maketrans("\r\n\t", "   ")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
# A formula whose saved value is absent or empty. Only text, which has t="str", may be empty by right.
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_LONGEST_CELL = 1 << 16  # As XML. A formula has at most 8,192 characters.
_PACKING = 100  # Real sheets unpack to 5 to 20 times their size.

# openpyxl knows only the built-in formats of English Excel. These are East Asia's dates and times.
BUILTIN_FORMATS.update(dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd"))


class _StoppedError(Exception):
    """Carries whatever a pause raised through openpyxl, which would take it for the workbook's fault."""


class _PausingFile:
    """Pauses at each read, since openpyxl may go through all the strings or a whole sheet in one call."""

    def __init__(self, file: BinaryIO, pause: Callable[[], None]) -> None:
        self._file, self._pause = file, pause
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        try:
            self._pause()
        except Exception as error:
            raise _StoppedError(error) from None
        return self._file.read(size)


@contextmanager
def _as_input_errors() -> Iterator[None]:
    """A broken workbook can fail anywhere in zipfile, the XML parser or openpyxl, with any exception."""
    try:
        yield
    except _StoppedError as stopped:
        raise stopped.args[0] from None
    except InputError:
        raise
    except Exception as error:
        raise InputError("reading.broken_workbook", ("file",)) from error


class Workbook:
    def __init__(self, file: BinaryIO, pause: Callable[[], None]) -> None:
        # openpyxl warns of each style and extension that it leaves out, none of which bears on values.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _as_input_errors():
            _check_archive(file)
            pausing = cast(BinaryIO, _PausingFile(file, pause))
            reader = ExcelReader(pausing, read_only=True, data_only=True, keep_links=False)
            reader.read()
            self._archive = reader.archive
            self._sheets = {sheet.title: sheet for sheet in reader.wb.worksheets}
            self._paths = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
        self.names = list(self._sheets)

    def candidates(self, choice: str | None) -> list[str]:
        """The chosen sheet, or else all that may hold the table, in the order to try them."""
        if choice is None:
            return sorted(self.names, key=lambda name: self._sheets[name].sheet_state != "visible")
        by_position = {str(position): name for position, name in enumerate(self.names, 1)}
        name = (by_position | {name.casefold(): name for name in self.names}).get(choice.casefold())
        if name is None:
            raise InputError(
                "reading.no_such_sheet", ("sheet",), name=excerpt(choice), sheets=listed(self.names)
            )
        return [name]

    def text(self, name: str, decimal: str, notes: Notes, pause: Callable[[], None]) -> io.BytesIO:
        rows: dict[int, bytes] = {}
        size = 0
        for line, values in enumerate(self._values(name), 1):
            if line % 256 == 0:  # Rows that the sheet skips come without a read.
                pause()
                check_size(rows=max(len(rows) - 1_000, line // 4))  # Titles and empty rows aren't data.
            if not values:
                continue
            check_size(columns=len(values) - values.count(None))
            row = "\t".join([_written(value, decimal) for value in values]).rstrip("\t")
            if row:
                rows[line] = row.encode(errors="replace")
                size += len(row)
            if size > limits().max_upload_bytes:
                raise _too_large()
        merged, unsaved = self._merged_and_unsaved(name, pause)
        for reference in merged:
            pause()
            size += _fill_down(rows, reference, limits().max_upload_bytes - size, notes)
        if unsaved and not any(map(_has_number, rows.values())):
            raise InputError("reading.unsaved_formulas", ("file",), cell=unsaved)
        if unsaved:
            notes.add("unsaved_formulas", cell=unsaved)
        return _padded(rows, size, notes)

    def _merged_and_unsaved(self, name: str, pause: Callable[[], None]) -> tuple[list[str], str | None]:
        """The merged ranges, and the first formula without a value. A streamed sheet tells neither."""
        merged, unsaved, xml = dict[bytes, None](), None, b""
        for piece in self._xml(name):
            pause()
            xml = xml[-_LONGEST_CELL:] + piece
            if b"mergeCell" in xml:
                merged |= dict.fromkeys(_MERGED.findall(xml))
            if not unsaved and b"<f" in xml and (found := _UNSAVED.search(xml)):
                unsaved = found[1].decode()
        return [reference.decode() for reference in merged], unsaved

    def _xml(self, name: str) -> Iterator[bytes]:
        with _as_input_errors(), self._archive.open(self._paths[name]) as source:
            yield from iter(lambda: source.read(2 * _LONGEST_CELL), b"")

    def _values(self, name: str) -> Iterator[tuple[Any, ...]]:
        sheet = self._sheets[name]
        sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
        with _as_input_errors():
            yield from sheet.iter_rows(values_only=True)


def _has_number(row: bytes) -> bool:
    return bool(re.search(rb"(?:^|\t)-?[0-9]", row))


def _fill_down(rows: dict[int, bytes], reference: str, room: int, notes: Notes) -> int:
    """Gives a merged cell's value to the rows of data that it spans, but not to a header's lower half.

    Returns the bytes that this adds.
    """
    with _as_input_errors():
        column, top, _, bottom = range_boundaries(reference)
    value = b"".join(rows.get(top, b"").split(b"\t")[column - 1 : column])
    below = range(top + 1, min(bottom, next(reversed(rows), 0)) + 1) if value else ()
    lines = [line for line in below if _has_number(rows.get(line, b""))]
    added = len(lines) * (len(value) + column)
    if added > room:
        raise _too_large()
    for line in lines:
        cells = rows[line].split(b"\t")
        cells += [b""] * (column - len(cells))
        cells[column - 1] = value
        rows[line] = b"\t".join(cells)
        notes.on_line("merged_cells", line)
    return added


def _padded(rows: dict[int, bytes], size: int, notes: Notes) -> io.BytesIO:
    """Every row gets as many cells as the widest, not counting a few that reach far beyond the rest."""
    widths = sorted(row.count(b"\t") + 1 for row in rows.values()) or [0]
    usual = widths[-1 - min(3, len(widths) // 3)]
    width = max(count for count in widths if count <= 2 * usual + 10)
    if width * len(rows) > max(8 * size, 10 * MEGABYTE):
        raise _too_large()
    text, last = io.BytesIO(), 0
    for line, row in rows.items():
        cells = row.split(b"\t")
        if len(cells) > width:
            notes.on_line("far_cells", line)
        text.write(
            b"\n" * (line - last - 1) + b"\t".join(cells[:width]) + b"\t" * (width - len(cells)) + b"\n"
        )
        last = line
    return text


def _too_large() -> TooLargeError:
    return TooLargeError(
        "reading.unpacks_too_large", ("file",), megabytes=limits().max_unpacked_bytes / MEGABYTE
    )


def _check_archive(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    names = {member.filename for member in members}
    if "[Content_Types].xml" not in names or "xl/workbook.bin" in names:
        other_workbook = names & {"content.xml", "xl/workbook.bin"}
        raise InputError("reading.old_workbook" if other_workbook else "reading.archive", ("file",))
    # zipfile never unpacks more than a member declares.
    unpacked = sum(member.file_size for member in members)
    if unpacked > min(limits().max_unpacked_bytes, max(16 * MEGABYTE, _PACKING * file.seek(0, io.SEEK_END))):
        raise _too_large()


def _written(value: Any, decimal: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        text = repr(value)
        # A fourth decimal shows that the mark doesn't separate thousands.
        return (text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text).replace(".", decimal)
    if isinstance(value, str):
        text = unescape(value).translate(_ONE_LINE).strip()
        return '"' + text.replace('"', '""') + '"' if '"' in text else text
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, timedelta):
        return _written(value.total_seconds(), decimal) + " s"
    return str(value)
