"""Lines split into rows of cells, one at a time, for the rules that must look at each."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from descentlab.messages.errors import InputError
from descentlab.runtime.lazy import cached_property
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.tables.cells.spellings import DATE, MISSING, NUMBER, sort_of

SPACES = " "  # As a separator: any run of spaces and tabs.
ALIGNED = "  "  # Two or more spaces, so that a cell may hold single ones.
UNSPLIT = "\x1f"  # The separator of a file with one column.
COMMENT_MARKS = ("#", "%", "//", "!", "```")

_RULE = re.compile(r"[#%]?(?=.*(?:---|===|___|───))[-=_─+:| ]+")
_WIDE_SPACE = re.compile(r"[\u00a0\u3000](?:(?<![0-9].)|(?![0-9]{3}\b))")  # Except between thousands.
# What polars trims. Python would also take the control characters 1C to 1F for blanks.
_BLANKS = "".join(filter(str.isspace, map(chr, [*range(0x1C), *range(0x20, 0x3001)])))
_GAP = re.compile(r"[ \t]{2,}|\t")

# The limit is the whole process's. Ours is on a line, and is checked where lines are read.
csv.field_size_limit(max(csv.field_size_limit(), 64 * MEGABYTE))


@dataclass
class Row:
    line: int
    cells: list[str]  # Trimmed, and not all empty.
    after_gap: bool  # Whether an empty row comes just before.
    lines: int = 1
    unclosed: bool = False  # A quote opens here and has swallowed the lines below.

    @cached_property
    def sorts(self) -> str:
        return "".join(map(sort_of, self.cells))

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def extent(self) -> int:
        """The number of cells up to the last that isn't empty."""
        return next(index for index in range(len(self.cells), 0, -1) if self.cells[index - 1])

    @property
    def values(self) -> int:
        return self.sorts.count(NUMBER) + self.sorts.count(DATE)

    @property
    def marked(self) -> bool:
        """Whether it starts as a comment does. So do "#DIV/0!", "#ff0000" and "% fat"."""
        return self.cells[0].startswith(COMMENT_MARKS) and self.cells[0] not in MISSING

    @property
    def is_rule(self) -> bool:
        return bool(_RULE.fullmatch("|".join(self.filled)))

    def check_quotes(self) -> None:
        if self.unclosed:
            raise InputError("reading.unclosed_quote", ("file",), line=self.line)


def split_rows(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that aren't empty. `text` ends with a line end."""
    if separator in (SPACES, ALIGNED):
        text = _WIDE_SPACE.sub(" ", text)
    lines = text.split("\n")[:-1]
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip(" ") for line in lines]
    elif separator == ALIGNED:
        lines, separator = [_GAP.sub("\t", line.strip(" \t")) for line in lines], "\t"
    lines = [line + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done, after_gap, widest = 0, False, limits().max_columns + 1
    for record in reader:
        if len(record) > widest and not any(record[widest:]):
            del record[widest:]  # Excel can pad each row to 16,384 cells.
        cells, end = [cell.strip(_BLANKS) for cell in record], reader.line_num
        if separator == SPACES and "#" in cells[1:] and not cells[0].startswith("#"):
            del cells[cells.index("#") :]
        broken = end - done > 1 or (bool(record) and record[-1].endswith("\n"))
        unclosed = broken and not _well_quoted(lines[done:end], separator)
        if any(cells) or unclosed:
            yield Row(first_line + done, cells if any(cells) else ['"'], after_gap, end - done, unclosed)
        done, after_gap = end, not any(cells)


def _well_quoted(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
