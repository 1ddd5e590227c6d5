"""Receives an upload's form. Its file goes to a temporary one, which a worker opens by name."""

import asyncio
from collections.abc import AsyncIterator

from python_multipart import create_form_parser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File
from starlette.requests import Request

from descentlab.api.bodies import limited
from descentlab.messages.errors import InputError, StorageFullError
from descentlab.runtime.limits import MEGABYTE, limits

_FORM_OVERHEAD = 16_384  # Boundaries and the other fields, which the limit on a file doesn't count.
_LIMITS = {"MAX_MEMORY_FILE_SIZE": 0, "MAX_FIELDS": 16, "MAX_FIELD_SIZE": MEGABYTE}


def _needs_file() -> InputError:
    return InputError("server.upload_needs_file", ("file",))


async def _gathered(request: Request) -> AsyncIterator[bytes]:
    """The body in large pieces, because each costs a trip to a thread to be written."""
    pieces, size = [], 0
    async for piece in request.stream():
        pieces.append(piece)
        size += len(piece)
        if size >= MEGABYTE:
            yield b"".join(pieces)
            pieces, size = [], 0
    yield b"".join(pieces)


async def _parse(request: Request, fields: dict[str, str], files: list[File]) -> None:
    def add_file(file: File) -> None:
        files.append(file)
        if file.field_name != b"file" or len(files) > 1:
            raise _needs_file()
        if file.in_memory:
            file.flush_to_disk()
        file.finalize()

    def add_field(field: Field) -> None:
        if field.field_name == b"file":  # Pasted text has no file name.
            pasted = File(None, field.field_name)
            pasted.write(field.value or b"")
            add_file(pasted)
        else:
            name, value = (part or b"" for part in (field.field_name, field.value))
            fields[name.decode(errors="replace")] = value.decode(errors="replace")

    kind = request.headers.get("content-type", "").encode("latin-1")
    if not kind.lower().startswith(b"multipart/form-data"):
        raise _needs_file()
    parser = create_form_parser({"Content-Type": kind}, add_field, add_file, config=_LIMITS)
    try:
        async for piece in _gathered(request):
            await asyncio.to_thread(parser.write, piece)
    finally:
        parser.parser = None  # Breaks its cycle, so that a file which was cut off is deleted at once.


async def read_form(request: Request) -> tuple[File, dict[str, str]]:
    """The file, which is deleted when it is closed, and the other fields."""
    within = limited(request, limits().max_upload_bytes, "server.upload_too_large", _FORM_OVERHEAD)
    fields: dict[str, str] = {}
    files: list[File] = []
    try:
        await _parse(within, fields, files)
        return files.pop(), fields
    except OSError:
        raise StorageFullError("server.upload_no_room", ("file",)) from None
    except (FormParserError, IndexError):
        raise _needs_file() from None
    finally:
        for file in files:
            file.close()
