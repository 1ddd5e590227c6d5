"""Stationary points: what is asked, and what is answered."""

from typing import Annotated

from pydantic import Field

from descentlab.operations.runs.models import ProblemRequest
from descentlab.operations.surfaces.models import View
from descentlab.outcome.curvature import Kind
from descentlab.schema.modelling import Answer, NumberRows, Numbers, Request


class Window(Request):
    """A rectangle over two parameters, or an interval of one."""

    axes: Annotated[list[str], Field(min_length=1, max_length=2)] | None = Field(
        None, description="One or two parameters. By default, the first two."
    )
    view: View | None = Field(
        None, description="By default that of `POST /surfaces`, and for a typed formula at least ±5."
    )


class RegionRequest(ProblemRequest, Window):
    """A part of the landscape. Only `problem` is required."""

    through: list[float] | None = Field(
        None, description="A point, in `parameters` order, that fixes the parameters which aren't axes."
    )


class RegionAnswer(Answer):
    parameters: list[str]
    axes: list[str]
    view: View


class StationaryPoint(Answer):
    kind: Kind = Field(description="By the Hessian's eigenvalues. `degenerate`: they can't tell.")
    params: Numbers
    loss: float
    eigenvalues: Numbers = Field(description="Of the Hessian, ascending.")
    eigenvectors: NumberRows = Field(
        description="A row of length 1 for each eigenvalue: the principal axes. With more than 50 "
        "parameters, only the first and the last."
    )
    condition_number: float | None = Field(description="Largest over smallest in size. Null if that is 0.")
    isolated: bool = Field(description="False for a whole line or region of them, with the same loss.")
    members: NumberRows = Field(description="Points spread over that line or region. Empty if isolated.")
    message: str


class StationaryAnswer(RegionAnswer):
    points: list[StationaryPoint] = Field(
        description="Lowest first. With more parameters than axes, those whose projection is in view."
    )
    complete: bool = Field(description="False if there were too many to follow up, or time ran out.")
    message: str
