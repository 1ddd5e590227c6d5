"""A worksheet as tab-separated text, one line for each of its rows, so that the same rules read both.

The rows are streamed. Readers built on calamine are quicker, but lay the sheet out as a full matrix: one
stray cell far away costs them gigabytes.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO, TypeVar

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.cell import range_boundaries
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS
from openpyxl.xml.functions import fromstring

from descentlab.messages.errors import InputError, TooLargeError
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.tables.notes import Notes, excerpt, listed
from descentlab.tables.reading.sheet_cells import Sheet, shared_strings
from descentlab.tables.size import check_size

T = TypeVar("T")

_PACKING = 100  # Real sheets unpack to 5 to 20 times their size.

# openpyxl knows only the built-in formats of English Excel. These are East Asia's dates and times.
BUILTIN_FORMATS.update(dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd"))


@contextmanager
def _as_input_errors() -> Iterator[None]:
    """A broken workbook can fail anywhere in zipfile, the XML parser or openpyxl, with any exception."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError("reading.broken_workbook", ("file",)) from error


class Workbook:
    def __init__(self, file: BinaryIO, pause: Callable[[], None]) -> None:
        # openpyxl warns of each style and extension that it leaves out, none of which bears on values.
        warnings.filterwarnings("ignore", module="openpyxl")
        pause()
        with _as_input_errors():
            _check_archive(file)
            reader = ExcelReader(file, keep_links=False)
            reader.read_manifest()
            reader.read_workbook()
            self._archive, self._epoch = reader.archive, reader.wb.epoch
            sheets = [
                (sheet, part.target)
                for sheet, part in reader.parser.find_sheets()
                if part.target in reader.valid_files and "chartsheet" not in part.Type
            ]
            styles = self._archive.read(ARC_STYLE) if ARC_STYLE in reader.valid_files else b"<styleSheet/>"
            self._styles = Stylesheet.from_tree(fromstring(styles))
            strings = reader.package.find(SHARED_STRINGS)
        self._paths = {sheet.name: path for sheet, path in sheets}
        self._hidden = {sheet.name for sheet, _ in sheets if sheet.state != "visible"}
        self.names = list(self._paths)
        self._strings = list(self._read(strings.PartName[1:], shared_strings, pause)) if strings else []

    def candidates(self, choice: str | None) -> list[str]:
        """The chosen sheet, or else all that may hold the table, in the order to try them."""
        if choice is None:
            return sorted(self.names, key=lambda name: name in self._hidden)
        by_position = {str(position): name for position, name in enumerate(self.names, 1)}
        name = (by_position | {name.casefold(): name for name in self.names}).get(choice.casefold())
        if name is None:
            raise InputError(
                "reading.no_such_sheet", ("sheet",), name=excerpt(choice), sheets=listed(self.names)
            )
        return [name]

    def text(self, name: str, decimal: str, notes: Notes, pause: Callable[[], None]) -> io.BytesIO:
        rows: dict[int, bytes] = {}
        sheet, size = Sheet(self._strings, self._styles, self._epoch, decimal), 0
        for line, cells in self._read(self._paths[name], sheet.rows, pause):
            filled = len(cells) - cells.count("")
            check_size(max(len(rows) - 1_000, line // 4), filled)  # Titles and empty rows aren't data.
            if cells:
                rows[line] = "\t".join(cells).encode(errors="replace")
                size += len(rows[line])
            if size > limits().max_upload_bytes:
                raise _too_large()
        rows, unsaved = dict(sorted(rows.items())), sheet.unsaved
        for reference in dict.fromkeys(sheet.merged):
            pause()
            size += _fill_down(rows, reference, limits().max_upload_bytes - size, notes)
        if unsaved and not any(map(_has_number, rows.values())):
            raise InputError("reading.unsaved_formulas", ("file",), cell=unsaved)
        if unsaved:
            notes.add("unsaved_formulas", cell=unsaved)
        return _padded(rows, size, notes)

    def _read(
        self, path: str, parse: Callable[[IO[bytes]], Iterator[list[T]]], pause: Callable[[], None]
    ) -> Iterator[T]:
        def batches() -> Iterator[list[T]]:
            with _as_input_errors(), self._archive.open(path) as xml:
                yield from parse(xml)

        for batch in batches():
            pause()  # Out here, what it raises isn't taken for the workbook's fault.
            yield from batch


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
