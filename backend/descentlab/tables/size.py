"""The limits on a table's size."""

from descentlab.messages.errors import TooLargeError
from descentlab.runtime.limits import limits


def check_size(rows: int = 0, columns: int = 0) -> None:
    if rows > limits().max_rows:
        raise TooLargeError("tables.too_many_rows", ("file",), limit=limits().max_rows)
    if columns > limits().max_columns:
        raise TooLargeError("tables.too_many_columns", ("file",), limit=limits().max_columns)
