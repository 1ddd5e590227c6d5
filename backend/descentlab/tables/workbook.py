"""A worksheet as tab-separated text, one line for each of its rows, so that the same rules read both."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from typing import Any, BinaryIO

import openpyxl

from descentlab.errors import InputError, TooLargeError
from descentlab.limits import MEGABYTE, limits
from descentlab.tables.notes import Notes, excerpt, listed
from descentlab.tables.size import check_size

_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_ONE_LINE = str.maketrans("\r\n\t", "   ")
_PACKING = 100  # Real sheets unpack to 5 to 20 times their size.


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
    def __init__(self, file: BinaryIO) -> None:
        # openpyxl warns of each style and extension that it leaves out, none of which bears on values.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _as_input_errors():
            _check_archive(file)
            self._book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            self._sheets = {sheet.title: sheet for sheet in self._book.worksheets}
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
        rows: list[tuple[bytes, int]] = []
        size = width = filled = 0
        most = limits().max_columns
        for line, values in enumerate(self._values(name), 1):
            if line % 256 == 0:
                pause()
                check_size(rows=line // 4)
            if len(values) > most and values.count(None) - values[:most].count(None) < len(values) - most:
                check_size(columns=len(values) - values.count(None))
                notes.on_line("far_cells", line)
            cells = [_written(value, decimal) for value in values[:most]]
            while cells and not cells[-1]:
                cells.pop()
            rows.append(("\t".join(cells).encode(errors="replace"), len(cells)))
            size, width, filled = size + len(rows[-1][0]), max(width, len(cells)), filled + bool(cells)
            check_size(rows=filled - 1_000)  # The header and what is above it aren't counted.
            if size + width * filled > limits().max_unpacked_bytes // 2:
                raise _too_large()
        text = io.BytesIO()
        text.writelines(row + b"\t" * (width - cells) + b"\n" if cells else b"\n" for row, cells in rows)
        return text

    def _values(self, name: str) -> Iterator[tuple[Any, ...]]:
        sheet = self._sheets[name]
        sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
        with _as_input_errors():
            yield from sheet.iter_rows(values_only=True)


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
        text = value.translate(_ONE_LINE).strip()
        return '"' + text.replace('"', '""') + '"' if '"' in text else text
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, timedelta):
        return _written(value.total_seconds(), decimal) + " s"
    return str(value)
