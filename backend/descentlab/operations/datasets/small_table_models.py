"""A table that may travel inside a request, and so inside a link."""

from pydantic import Field

from descentlab.operations.datasets.models import DatasetSummary
from descentlab.problems.regression.spec import Cells
from descentlab.schema.modelling import Request


class TableRequest(Request):
    """Give either `dataset` or `data`, as a regression problem does."""

    dataset: str | None = None
    data: Cells | None = None


class TableAnswer(DatasetSummary):
    data: Cells | None = Field(
        description="The whole table as a problem's `data`. Null for more than 5,000 cells, "
        "or where it wouldn't be read back as it is."
    )
