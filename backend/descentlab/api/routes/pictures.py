"""The loss as a picture, and a formula as it was read."""

from functools import cache

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.cached import Content, json_content
from descentlab.api.operations import expose
from descentlab.api.startup import startup
from descentlab.operations.formulas.echo import echo_formula
from descentlab.operations.previews.previews import preview
from descentlab.operations.rules.echo import echo_rule
from descentlab.operations.surfaces.models import ThumbnailsAnswer
from descentlab.operations.surfaces.surface import surface
from descentlab.operations.surfaces.thumbnails import thumbnails
from descentlab.schema.modelling import to_json

router = APIRouter(tags=["Pictures"])

expose(router, "/surfaces", surface, "Evaluate the loss on a grid")
expose(
    router,
    "/previews",
    preview,
    "Draw a comparison during a drag",
    example={
        "problem": {"kind": "function", "preset": "himmelblau"},
        "methods": [{"learning_rate": 0.01}],
        "axes": [{"direction": [1, 0], "low": -5, "high": 5, "pixels": 600}],
    },
)
expose(router, "/formulas", echo_formula, "Typeset a formula and its gradient")
expose(router, "/rules", echo_rule, "Typeset an update rule, or get an optimizer's own as text")


@cache
def _thumbnails() -> Content:
    return json_content(to_json(thumbnails()))


@router.get("/thumbnails", response_model=ThumbnailsAnswer, name="thumbnails", summary="Picture each preset")
async def get_thumbnails(request: Request) -> Response:
    """A coarse grid of heights for each function in the catalog."""
    await startup.finished()
    return _thumbnails().respond(request)
