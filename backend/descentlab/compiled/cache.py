"""Where compiled kernels are kept between processes.

Numba's own cache misses an edit to a helper in another file. Here a kernel's folder is named by a hash
of its module and of every module of this package that it imports, directly or not.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from descentlab.runtime.folders import kernel_folder

PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from descentlab\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """The digest of a source file, and the files of this package that it imports."""
    source = path.read_bytes()
    candidates = []
    for module, names in _IMPORT.findall(source):
        base = PACKAGE.joinpath(*module.decode().split("."))
        if base.is_dir():
            candidates.append(base / "__init__.py")
            candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
        else:
            candidates.append(base.with_suffix(".py"))
    return hashlib.sha256(source).digest(), [file for file in candidates if file.is_file()]


@cache
def source_stamp(path: Path) -> str:
    digests: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if file not in digests:
            digests[file], imported = _read(file)
            waiting += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:20]


class _SourceLocator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._line = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_SourceLocator":
        return cls(function, file)

    def get_source_stamp(self) -> str:
        return source_stamp(Path(self._py_file))

    def get_cache_path(self) -> str:
        return str(kernel_folder() / f"numba-{numba.__version__}" / self.get_source_stamp())

    def get_disambiguator(self) -> str:
        return str(self._line)


class KernelCache(caching.FunctionCache):
    """Used for this package's kernels alone, so other Numba code in the process keeps its own cache."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_SourceLocator,)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike Numba's, doesn't set up the compiler, which takes longer than loading every kernel."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:  # A read-only or full disk costs the next start its time, and nothing else.
            return
