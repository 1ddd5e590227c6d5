"""The file that holds one dataset. docs/data.md describes the format; every later release must open it.

Files with the same cells share one dataset, so it tells of the cells alone. Notes on how a file was read
quote what only its sender may see, such as a title. They aren't written, nor read where a file has them.
"""

import mmap
import os
import struct
import weakref
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest as checksum

from descentlab.messages.errors import InputError, NotFoundError
from descentlab.tables.storing.shared_files import open_shared
from descentlab.tables.table import Bytes, Column, Table

VERSION = 1
_MAGIC = b"DLTABLE\n"
_PREFIX = struct.Struct("<8sQQQ")  # Magic, version, the header's length and its checksum.
_ALIGNMENT = 64


class DamagedError(InputError):
    """Like a dataset that is gone, it comes back when its file is uploaded again."""

    status = 404

    def __init__(self, dataset: str) -> None:
        super().__init__("tables.damaged", ("dataset",), id=dataset)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def file_pieces(table: Table) -> Iterator[bytes | memoryview]:
    """The bytes of the file, in order, without copying the columns."""
    contents = [column.content() for column in table.columns.values()]
    described, offset = [], 0
    for column, content in zip(table.columns.values(), contents, strict=True):
        facts = {"name": column.name, "kind": column.kind, "missing": column.missing, "levels": column.levels}
        described.append(facts | {"offset": offset, "size": content.size, "checksum": checksum(content.data)})
        offset += _aligned(content.size)
    header = orjson.dumps(
        {
            "id": table.id,
            "rows": table.rows,
            "columns": described,
            "notes": [],
            "reading": {},
            "sheets": [],
        }
    )
    front = _PREFIX.pack(_MAGIC, VERSION, len(header), checksum(header)) + header
    pieces: list[bytes | memoryview] = [front, *(content.data for content in contents)]
    for piece in pieces:
        yield piece
        yield bytes(-len(piece) % _ALIGNMENT)


def open_table(path: Path) -> Table:
    """Reads the header alone. A column is mapped when it is used, and checked the first time."""
    with open_shared(path) as file:
        size = os.fstat(file.fileno()).st_size
        magic, version, length, expected = _PREFIX.unpack(file.read(_PREFIX.size).ljust(_PREFIX.size))
        if magic != _MAGIC or length > size:
            raise DamagedError(path.stem)
        if version != VERSION:
            raise InputError("tables.other_version", ("dataset",), id=path.stem, version=version)
        raw = file.read(length)
    if checksum(raw) != expected:
        raise DamagedError(path.stem)
    header = orjson.loads(raw)
    start, rows = _aligned(_PREFIX.size + length), header["rows"]
    last = header["columns"][-1]
    if header["id"] != path.stem or size < start + last["offset"] + last["size"]:
        raise DamagedError(path.stem)
    body = _Body(path, start)
    columns = {
        c["name"]: Column(c["name"], c["kind"], rows, c["missing"], tuple(c["levels"]), partial(body.read, c))
        for c in header["columns"]
    }
    return Table(header["id"], rows, columns)


class _Body:
    """The mapping lasts only while some array uses it, so an idle dataset holds no file open."""

    def __init__(self, path: Path, start: int) -> None:
        self.path = path
        self.start = start
        self.mapping: weakref.ref[mmap.mmap] | None = None
        self.checked: set[str] = set()

    def read(self, column: dict[str, Any]) -> Bytes:
        try:
            content = np.frombuffer(self._mapped(), np.uint8, column["size"], self.start + column["offset"])
        except FileNotFoundError:
            raise NotFoundError("tables.unknown_dataset", ("dataset",), id=self.path.stem) from None
        except (OSError, ValueError):
            raise DamagedError(self.path.stem) from None
        if column["name"] not in self.checked:
            if checksum(content.data) != column["checksum"]:
                raise DamagedError(self.path.stem)
            self.checked.add(column["name"])
        return content

    def _mapped(self) -> mmap.mmap:
        mapped = self.mapping() if self.mapping else None
        if mapped is None:
            with open_shared(self.path) as file:
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self.mapping = weakref.ref(mapped)
        return mapped
