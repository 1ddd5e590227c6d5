"""Where compiled kernels are kept between processes.

Numba's own cache misses an edit to a helper in another file. Here a kernel's folder is named by a hash
of its module and of every module of this package that it imports, directly or not.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

import numba

from descentlab.runtime.folders import kernel_folder

_SOURCES = Path(__file__).parents[2]
# The module, and any names taken from it. Parsing every file instead would slow each start.
_IMPORT = re.compile(rb"^(?:from|import) (descentlab[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """The digest of a source file, and the files of this package that it imports."""
    source = path.read_bytes()
    candidates = []
    for module, names in _IMPORT.findall(source):
        base = _SOURCES.joinpath(*module.decode().split("."))
        if base.is_dir():
            candidates.append(base / "__init__.py")
            candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
        else:
            candidates.append(base.with_suffix(".py"))
    return hashlib.sha256(source).digest(), [file for file in candidates if file.is_file()]


@cache
def _source_hash(path: Path) -> str:
    digests: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if file not in digests:
            digests[file], imported = _read(file)
            waiting += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:20]


def cache_folder(source: Path) -> Path:
    """For the kernels of that file. Numba itself doesn't tell code with bounds checks from code without."""
    checks = "-boundscheck" if numba.config.BOUNDSCHECK else ""
    return kernel_folder() / f"numba-{numba.__version__}{checks}" / _source_hash(source)
