"""A run, written out for use elsewhere."""

from pydantic import Field, HttpUrl

from descentlab.operations.runs.models import RunRequest
from descentlab.schema.modelling import Answer


class CurlRequest(RunRequest):
    """A run's request, and where the command should send it."""

    server: HttpUrl = Field(HttpUrl("http://127.0.0.1:8000/"), description="The playground's address.")
    class_code: str = Field(
        "", max_length=200, description="For the command to send, if that server has one."
    )


class Export(Answer):
    filename: str
    content: str
