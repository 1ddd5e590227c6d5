"""`homework.json`, which holds every problem in full. Marking needs nothing else, not even the secret."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from descentlab.messages.errors import InputError
from descentlab.operations.steps.models import Quantity
from descentlab.runtime.encodings import as_utf8

FILE = "homework.json"
FORMAT = 1


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Exercise(_Stored):
    question: str
    request: dict[str, Any]  # With the next three, the body of `POST /checks`.
    step: int
    quantity: Quantity
    names: list[str]
    expected: list[float]  # As the key has it. A release that works out another answer refuses to mark.


class Person(_Stored):
    id: str
    name: str = ""
    email: str = ""

    def __str__(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.id} {self.name}"


class Student(Person):
    exercises: list[Exercise]


class Homework(_Stored):
    format: int = FORMAT
    release: str
    code: str  # Printed on each sheet. The same code and id mean the same numbers.
    title: str
    language: str = Field(pattern="^(en|ko)$")
    kinds: list[str] = Field(min_length=1)
    students: list[Student] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_whole(self) -> "Homework":
        if any(len(student.exercises) != len(self.kinds) for student in self.students):
            raise ValueError("exercises")
        return self


def read_homework(path: Path) -> Homework:
    try:
        content = json.loads(as_utf8(path.read_bytes()))
        if content["format"] > FORMAT:
            raise InputError("homework.newer_format", path=path, format=content["format"], known=FORMAT)
        return Homework.model_validate(content)
    except InputError:
        raise
    except OSError as error:
        raise InputError("homework.no_record", path=path, reason=error.strerror) from None
    except (ValueError, ValidationError, LookupError, TypeError, RecursionError):
        raise InputError("homework.damaged", path=path) from None
