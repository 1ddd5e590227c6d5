"""Tells a closed pipe from other failures to write."""

import errno
import sys


def reader_has_left(error: OSError) -> bool:
    """Such as `head`, once it has seen enough. Windows calls that an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)
