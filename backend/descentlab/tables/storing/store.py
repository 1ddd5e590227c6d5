"""Where datasets are kept: one file each in a folder, which several processes may share."""

import errno
import os
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from descentlab.messages.errors import InputError, Location, NotFoundError, StorageFullError
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.tables.storing.samples import SAMPLES, sample_table
from descentlab.tables.storing.shared_files import delete_discarded, discard
from descentlab.tables.storing.stored_file import file_pieces, open_table
from descentlab.tables.table import ID_LENGTH, Table

_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")
_SUFFIX = ".table"
_UNFINISHED = ".unfinished"


class StoredDataset(NamedTuple):
    id: str
    size: int  # In bytes.
    added: datetime
    rows: int | None  # None where the file can't be opened.
    columns: tuple[str, ...]


class _Opened(NamedTuple):
    table: Table
    nbytes: int


class DatasetStore:
    """Nothing is created on disk before the first `add`. Without a folder, tables are held in memory."""

    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = None if folder is None else Path(folder)
        self._held: dict[str, Table] = {}
        if self.folder:
            delete_discarded(self.folder)
        if self.folder and os.path.exists(self.folder / _UNFINISHED):
            with suppress(OSError), _writing(self.folder, wait=0):  # Unless it is being written just now.
                pass

    def get(self, dataset: str, loc: Location = ("problem", "dataset")) -> Table:
        """A sample or an added table. `loc` is given to errors."""
        if dataset in SAMPLES:
            return sample_table(dataset)
        if dataset in self._held:
            return self._held[dataset]
        try:
            return _opened(self._path(dataset))
        except InputError as error:
            error.loc = loc
            raise
        except (FileNotFoundError, NotADirectoryError):
            raise _unknown(dataset, loc) from None

    def hold(self, table: Table) -> str:
        """Makes `get` find the table in memory, until it is removed. Gives its id."""
        self._held[table.id] = table
        return table.id

    def add(self, table: Table) -> str:
        """Gives the table's id once it is safely on disk. An intact copy that is there already stays."""
        if self.folder is None:
            return self.hold(table)
        path = self._path(table.id)
        pieces = list(file_pieces(table))
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with _writing(self.folder):
                if not _intact(path):
                    self._check_quota(path, sum(map(len, pieces)))
                    _write_atomically(path, pieces)
                _flush_folder(self.folder)
        except OSError as error:
            key = "disk_full" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "not_writable"
            raise StorageFullError(f"tables.{key}", ("file",), reason=error.strerror) from error
        return table.id

    def list(self) -> Sequence[StoredDataset]:
        """The datasets on disk, oldest first."""
        found = []
        for path, status in self._files():
            rows, names = None, tuple[str, ...]()
            with suppress(InputError, OSError):
                table = open_table(path)
                rows, names = table.rows, tuple(table.columns)
            added = datetime.fromtimestamp(status.st_mtime, UTC)
            found.append(StoredDataset(path.stem, status.st_size, added, rows, names))
        return sorted(found, key=lambda dataset: (dataset.added, dataset.id))

    def remove(self, dataset: str) -> None:
        if self._held.pop(dataset, None) is None:
            try:
                discard(self._path(dataset))
            except FileNotFoundError:
                raise _unknown(dataset) from None
            except OSError as error:
                raise InputError("tables.not_removed", id=dataset, reason=error.strerror) from None

    def stamp(self, dataset: str) -> Hashable:
        """Changes when the dataset's file does. None where there is no file."""
        with suppress(OSError):
            return _stamp(self._path(dataset))
        return None

    def _path(self, dataset: str) -> Path:
        if self.folder is None or not _ID.fullmatch(dataset):
            raise _unknown(dataset)
        return self.folder / (dataset + _SUFFIX)

    def _files(self) -> Sequence[tuple[Path, os.stat_result]]:
        found = []
        for path in self.folder.glob("*" + _SUFFIX) if self.folder else ():
            with suppress(FileNotFoundError):  # Another process has just removed it.
                if _ID.fullmatch(path.stem):
                    found.append((path, path.stat()))
        return found

    def _check_quota(self, path: Path, size: int) -> None:
        quota = limits().max_stored_bytes
        if size + sum(status.st_size for other, status in self._files() if other != path) > quota:
            raise StorageFullError("tables.quota", ("file",), megabytes=quota / MEGABYTE)


def dataset_files(folder: Path) -> list[Path]:
    """In a backup: that folder and those inside it."""
    return sorted(path for path in folder.rglob("*" + _SUFFIX) if _ID.fullmatch(path.stem))


def _unknown(dataset: str, loc: Location = ("dataset",)) -> NotFoundError:
    return NotFoundError("tables.unknown_dataset", loc, id=ascii(dataset[: 2 * ID_LENGTH])[1:-1])


def _stamp(path: Path) -> Hashable:
    """The file's identity, by which removal, damage and repair by any process are noticed."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _opened(path: Path) -> Table:
    key = ("dataset", path, _stamp(path))

    def prepare() -> _Opened:
        table = open_table(path)
        labels = [label for column in table.columns.values() for label in (column.name, *column.levels)]
        return _Opened(table, 1_000 * len(table.columns) + sum(100 + 4 * len(label) for label in labels))

    return remembered(key, prepare).table


def _intact(path: Path) -> bool:
    try:
        for column in open_table(path).columns.values():
            column.content()
    except (InputError, OSError):
        return False
    return True


@contextmanager
def _writing(folder: Path, wait: float = -1) -> Iterator[None]:
    """One writer at a time, in any process. So the quota is exact, and an unfinished file is a dead one's."""
    from filelock import FileLock  # It imports asyncio, which readers can do without.

    with FileLock(folder / ".lock", timeout=wait):
        (folder / _UNFINISHED).unlink(missing_ok=True)
        delete_discarded(folder)
        yield


def _write_atomically(path: Path, pieces: Sequence[bytes | memoryview]) -> None:
    unfinished = path.with_name(_UNFINISHED)
    try:
        with unfinished.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            discard(path)  # A damaged copy, which Windows wouldn't replace while it is mapped.
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _flush_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is flushed, which Windows doesn't offer."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
