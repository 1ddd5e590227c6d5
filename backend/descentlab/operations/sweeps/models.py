"""A grid of runs: what is asked, and what is answered."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field

from descentlab.engine.stopping import StoppedBy
from descentlab.operations.runs.models import RunRequest
from descentlab.schema.modelling import Answer, Numbers, Request, array_of

_Loss = float | None
_Point = list[float | None]
Included = Literal["final_params", "stopped_by", "holdout_loss"]


class Axis(Request):
    """Evenly spaced values of one setting, both ends included."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    vary: str = Field(
        max_length=300,
        description="`start.<parameter>`, `learning_rate`, `seed`, `noise`, `clip`, `batch_size`, "
        "`optimizer.<parameter>`, `schedule.<parameter>`, or a number of the problem, such as `l2`, "
        "`constants.<name>` or `model.degree`. Whole-number settings are rounded.",
    )
    first: float = Field(alias="from")
    to: float
    count: int = Field(ge=1)
    scale: Literal["linear", "log"] = "linear"


class SweepRequest(RunRequest):
    """A run's request, and one or two settings to vary."""

    axes: list[Axis] = Field(min_length=1, max_length=2)
    include: list[Included] = Field([], max_length=3)


class SweptAxis(Answer):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    vary: str
    first: float = Field(alias="from")
    to: float
    count: int
    scale: Literal["linear", "log"]
    values: Numbers


class SweepAnswer(Answer):
    """Grids are indexed by the first axis, then the second."""

    parameters: list[str]
    request: RunRequest = Field(
        description="Filled in, but for defaults that follow a varied number of the problem. With a cell's "
        "values put in, it gives that cell."
    )
    axes: list[SweptAxis]
    complete: bool = Field(description="False if time ran out. Cells never begun have 0 steps and no loss.")
    final_loss: Annotated[NDArray[np.float64], array_of(list[_Loss] | list[list[_Loss]])] = Field(
        description="Null where the run stopped as `non_finite`."
    )
    steps: Annotated[NDArray[np.int64], array_of(list[int] | list[list[int]])]
    final_params: Annotated[NDArray[np.float64], array_of(list[_Point] | list[list[_Point]])] | None = None
    holdout_loss: Annotated[NDArray[np.float64], array_of(list[_Loss] | list[list[_Loss]])] | None = None
    stopped_by: Annotated[NDArray[np.str_], array_of(list[StoppedBy] | list[list[StoppedBy]])] | None = None
