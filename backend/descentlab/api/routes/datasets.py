"""Uploading a table, and reading its summary."""

from contextlib import ExitStack
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Form, Path, UploadFile
from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.forms import read_form
from descentlab.api.jobs import answer_of
from descentlab.api.operations import add_post, perform
from descentlab.api.startup import startup
from descentlab.api.uploads import job_for
from descentlab.operations.context import Context
from descentlab.operations.datasets.datasets import summary
from descentlab.operations.datasets.models import DatasetSummary, Overrides
from descentlab.schema.validation import validated_form

router = APIRouter(tags=["Datasets"])


class Upload(Overrides):
    """A table, and optionally how to read it."""

    file: UploadFile = Field(description="Delimited text in any common dialect, or an .xlsx workbook.")


async def _upload(request: Request) -> Response:
    file, fields = await read_form(request)
    with ExitStack() as holding:
        holding.callback(file.close)
        overrides = validated_form(Overrides, fields)
        await startup.finished()
        job = await job_for(file, overrides, holding)
    return await answer_of(request, job, 201)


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
