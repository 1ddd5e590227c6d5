"""Files that one process may remove while others have them open or mapped.

POSIX allows that as it is. Windows deletes no mapped file, but renames one if every reader has allowed it.
So a file is removed by moving it aside, and its bytes go once nobody uses them.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

_DISCARDED = ".discarded-"

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    _GENERIC_READ, _SHARE_READ_WRITE_DELETE, _OPEN_EXISTING = 0x80000000, 7, 3
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.argtypes = LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE
    _create_file.restype = ctypes.c_ssize_t

    def _open(path: str, flags: int) -> int:
        """`os.open` has no flag that lets others rename the file."""
        handle = _create_file(path, _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None)
        if handle == -1:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, flags)

else:
    _open = os.open


def open_shared(path: Path) -> BinaryIO:
    return open(path, "rb", opener=_open)


def discard(path: Path) -> None:
    path.rename(path.with_name(_DISCARDED + uuid4().hex))
    delete_discarded(path.parent)


def delete_discarded(folder: Path) -> None:
    for path in folder.glob(_DISCARDED + "*"):
        with suppress(OSError):  # It is still in use.
            path.unlink()
