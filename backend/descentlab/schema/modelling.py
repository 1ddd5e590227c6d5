"""The bases of request, answer and declaration models."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Annotated, Any, ClassVar

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema
from pydantic_core import core_schema

from descentlab.messages import Text


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Answer(BaseModel):
    """An answer's NaN and infinity become null in JSON, so a field that can hold them admits None."""


def plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        aliased = type(value).model_config.get("serialize_by_alias")
        return value.model_dump() if aliased else value.__dict__
    return value.tolist()  # An array that isn't contiguous.


def to_json(answer: Any, convert: Callable[[Any], Any] = plain) -> bytes:
    return orjson.dumps(answer, default=convert, option=orjson.OPT_SERIALIZE_NUMPY)


def array_of(shape: Any) -> GetPydanticSchema:
    """Marks a field that is a NumPy array in Python, and has the type `shape` in JSON."""

    def schema(_source: Any, handler: Any) -> Any:
        listed = handler.generate_schema(shape)
        return core_schema.no_info_plain_validator_function(
            np.asarray,
            json_schema_input_schema=listed,
            serialization=core_schema.plain_serializer_function_ser_schema(
                np.ndarray.tolist, return_schema=listed, when_used="json"
            ),
        )

    return GetPydanticSchema(schema)


Numbers = Annotated[NDArray[np.float64], array_of(list[float])]
NumbersWithGaps = Annotated[NDArray[np.float64], array_of(list[float | None])]
NumberRows = Annotated[NDArray[np.float64], array_of(list[list[float]])]
NumberRowsWithGaps = Annotated[NDArray[np.float64], array_of(list[list[float | None]])]
Counts = Annotated[NDArray[np.int64], array_of(list[int])]


class Declaration(Request):
    """An optimizer, schedule or model. The class declares it, and an instance is a request's choice of it.

    Its fields other than `name` are made with `parameter`. The schema and the catalog follow from them.
    """

    name: str
    label: ClassVar[Text]
    summary: ClassVar[Text]


class Help:
    """What the catalog and the equations show of a parameter. `symbol` is LaTeX."""

    def __init__(self, text: Text, symbol: str) -> None:
        self.text = text
        self.symbol = symbol


def parameter(default: Any, text: Text, symbol: str = "", **bounds: Any) -> Any:
    field = Field(default, description=text.en, **bounds)
    field.metadata.append(Help(text, symbol))
    return field


def one_of(declarations: Iterable[type[Declaration]]) -> Any:
    """The type of a field that chooses among declarations by `name`. A bare name takes the defaults."""
    return Annotated[
        reduce(operator.or_, declarations),
        Field(discriminator="name"),
        BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value),
    ]
