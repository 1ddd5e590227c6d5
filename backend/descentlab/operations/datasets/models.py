"""Uploading a table, and its summary."""

from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator, model_validator

from descentlab.schema.modelling import Answer, Request
from descentlab.tables.table import Cell, DateOrder, Kind

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "aligned": "  "}
_SEPARATORS |= dict.fromkeys(("space", "spaces", "whitespace"), " ")
_DECIMALS = {"point": ".", "dot": ".", "comma": ","}

_PLAIN_NUMBERS: dict[str, Any] = {
    "kind": "number",
    "missing": 0,
    "levels": None,
    "far_values": [],
    "ambiguous_dates": False,
}


class Overrides(Request):
    """How to read a file. Whatever is left out, or empty, is worked out from the file."""

    separator: str | None = Field(
        None,
        pattern=r"^([\t !#-/:-@\[-`{-~]|  )$",
        description="One punctuation mark, or `comma`, `semicolon`, `tab`, `pipe`, `space` or `aligned`. "
        "A space stands for runs of spaces and tabs, and two spaces (`aligned`) for runs of at least two.",
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    header_row: int | None = Field(
        None,
        ge=0,
        le=10_000,
        description="The line or worksheet row that holds the names, counted from 1. 0 means no header.",
    )
    encoding: str | None = Field(None, max_length=40, description="Such as `utf-8`, `cp949` or `shift_jis`.")
    sheet: str | None = Field(
        None, max_length=100, description="A worksheet's name, or its position counted from 1."
    )
    date_order: DateOrder | None = Field(None, description="Settles a date such as 01/02/03.")

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, fields: Any) -> Any:
        return {k: v for k, v in fields.items() if v != ""} if isinstance(fields, dict) else fields

    @field_validator("separator", "decimal", mode="before")
    @classmethod
    def _mark_by_name(cls, value: Any, info: Any) -> Any:
        names = _SEPARATORS if info.field_name == "separator" else _DECIMALS
        return names.get(value.lower(), value) if isinstance(value, str) else value


class ColumnSummary(Answer):
    name: str
    kind: Kind
    missing: int = Field(description="How many cells have no value.")
    levels: list[str] | None = Field(description="A category's labels, in order. Null for other kinds.")
    classes: int = Field(
        description="How many classes it has as a classifier's target. 0 if it can't be one."
    )
    two_valued: bool = Field(description="Whether it has exactly two values.")
    far_values: list[float] = Field(
        description="Numbers that probably stand for a missing value. A problem's `missing` leaves them out."
    )
    ambiguous_dates: bool = Field(description="Whether it is text only for lack of `date_order`.")


class Suggested(Answer):
    target: str | None = Field(description="Null where no column could be predicted.")
    features: list[str]


class DatasetSummary(Answer):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "id": "three_points",
                    "rows": 3,
                    "columns": [
                        {"name": "x", "classes": 2, "two_valued": True, **_PLAIN_NUMBERS},
                        {"name": "y", "classes": 3, "two_valued": False, **_PLAIN_NUMBERS},
                    ],
                    "preview": [[0, 0], [1, 1], [1, 2]],
                    "notes": [],
                    "notes_by_language": {"en": [], "ko": []},
                    "suggested": {"target": "y", "features": ["x"]},
                    "reading": {},
                    "sheets": [],
                }
            ]
        }
    )

    id: str = Field(description="A hash of the content as read. Give it as a problem's `dataset`.")
    rows: int
    columns: list[ColumnSummary]
    preview: list[list[Cell]] = Field(
        description="The first rows, in the order of `columns`. Dates are ISO 8601, and missing cells null."
    )
    notes: list[str] = Field(
        description="What was skipped or assumed. Only an upload's own answer tells how its file was read."
    )
    notes_by_language: dict[str, list[str]] = Field(
        description="The same in every language, for a client to keep."
    )
    suggested: Suggested
    reading: Overrides = Field(description="How an upload was read. Null where a field doesn't apply.")
    sheets: list[str] = Field(description="An uploaded workbook's sheets. Otherwise empty.")
