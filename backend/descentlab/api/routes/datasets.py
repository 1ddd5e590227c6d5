"""Uploading a table, and reading its summary."""

from collections.abc import AsyncGenerator
from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Form, Path, UploadFile
from pydantic import Field
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.bodies import limited
from descentlab.api.jobs import answer_of
from descentlab.api.operations import add_post, perform
from descentlab.api.startup import startup
from descentlab.api.uploads import job_for
from descentlab.messages.errors import InputError, StorageFullError
from descentlab.operations.context import Context
from descentlab.operations.datasets.datasets import summary
from descentlab.operations.datasets.models import DatasetSummary, Overrides
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.schema.validation import validated_form

router = APIRouter(tags=["Datasets"])

_FORM_OVERHEAD = 16_384  # Boundaries and the other fields, which the limit on a file doesn't count.


class Upload(Overrides):
    """A table, and optionally how to read it."""

    file: UploadFile = Field(description="Delimited text in any common dialect, or an .xlsx workbook.")


async def _gathered(request: Request) -> AsyncGenerator[bytes, None]:
    """The body in large pieces, because each costs a trip to a thread to be written."""
    gathered = bytearray()
    async for piece in request.stream():
        gathered += piece
        if len(gathered) >= MEGABYTE:
            yield bytes(gathered)
            gathered = bytearray()
    yield bytes(gathered)


async def _read_form(request: Request) -> FormData:
    """A large file goes to a temporary one without a name, so an upload that is cut off leaves nothing."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise InputError("server.upload_needs_file", ("file",))
    within = limited(request, limits().max_upload_bytes, "server.upload_too_large", _FORM_OVERHEAD)
    parser = MultiPartParser(
        request.headers, _gathered(within), max_files=1, max_fields=2 * len(Overrides.model_fields)
    )
    try:
        return await parser.parse()
    except MultiPartException:
        raise InputError("server.upload_needs_file", ("file",)) from None
    except OSError:
        raise StorageFullError("server.upload_no_room", ("file",)) from None


async def _upload(request: Request) -> Response:
    fields: dict[str, Any] = dict(await _read_form(request))
    file = fields.pop("file", None)
    if file is None:
        raise InputError("server.upload_needs_file", ("file",))
    overrides = validated_form(Overrides, fields)
    await startup.finished()
    content = BytesIO(file.encode()) if isinstance(file, str) else file.file
    return await answer_of(request, await job_for(content, overrides), 201)


add_post(
    router,
    "/datasets",
    _upload,
    Annotated[Upload, Form(media_type="multipart/form-data")],
    response_model=DatasetSummary,
    status_code=201,
    name="upload",
    summary="Upload a table",
    description="Reads a table and stores it. Once this is answered, the dataset is safely on disk. "
    "The same content gets the same id, and nobody can list, change or delete datasets over HTTP.",
)


def _summary(dataset: BytesIO, context: Context) -> DatasetSummary:
    return summary(dataset.getvalue().decode(), context)


@router.get("/datasets/{id}", response_model=DatasetSummary, summary="Describe a dataset")
async def dataset(
    request: Request,
    id: Annotated[str, Path(description="From an upload, or from the catalog.", examples=["three_points"])],
) -> Response:
    """The columns, the first rows and the suggestions of an uploaded or a sample dataset."""
    return await perform(request, _summary, BytesIO(id.encode()))
