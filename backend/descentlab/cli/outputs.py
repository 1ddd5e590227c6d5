"""Writes what a command made to the files that were named."""

import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

from descentlab.cli.pipes import reader_has_left
from descentlab.messages import say


def write_outputs(makers: Mapping[str, Callable[[], str | bytes]]) -> bool:
    """File → what makes its content. A file of - is standard output. False if one couldn't be written."""
    written = True
    for file, make in makers.items():
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as notes:
            content = make()
        for note in notes:
            print(f"descentlab: {note.message}", file=sys.stderr)
        try:
            write = sys.stdout.buffer.write if file == "-" else Path(file).write_bytes
            write(content.encode() if isinstance(content, str) else content)
        except OSError as error:
            if reader_has_left(error):
                raise
            print(
                f"descentlab: {say('library.unwritable', path=file, reason=error.strerror)}", file=sys.stderr
            )
            written = False
    return written
