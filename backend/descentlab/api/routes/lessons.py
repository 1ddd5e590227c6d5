"""The lessons, worded and typeset for the page."""

from typing import Annotated

from fastapi import APIRouter, Path
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.cached import json_content
from descentlab.lessons.models import Lesson, LessonList
from descentlab.lessons.shelf import lesson_folders, list_lessons, open_lesson
from descentlab.schema.modelling import to_json

router = APIRouter(tags=["Lessons"])


@router.get("/lessons", response_model=LessonList, name="list_lessons", summary="List the lessons")
def get_lessons(request: Request) -> Response:
    """In order, in the language of `Accept-Language`. One whose file is broken has an `error`."""
    return json_content(to_json(list_lessons(*lesson_folders()))).respond(request)


@router.get("/lessons/{id}", response_model=Lesson, name="lesson", summary="Get a lesson")
def get_lesson(request: Request, id: Annotated[str, Path(examples=["03-learning-rate"])]) -> Response:
    """Its steps: the prose, the question, and the states of the playground that go with them."""
    return json_content(to_json(open_lesson(id, *lesson_folders()))).respond(request)
