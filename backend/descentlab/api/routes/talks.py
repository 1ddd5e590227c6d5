"""A talk as a web page, and the slider of a scene."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.talks.saving import export_html
from descentlab.operations.talks.sliders import sliders

router = APIRouter(tags=["Exports"])

_SCENE = {
    "request": {"problem": {"kind": "function", "formula": "x^2 + 10y^2"}, "methods": [{}]},
    "slider": {"vary": "learning_rate", "from": 0.01, "to": 0.11, "count": 6},
}

expose(
    router,
    "/exports/html",
    export_html,
    "Write a talk as one web page",
    example={"version": 1, "scenes": [{"title": "How large a step?", **_SCENE}]},
)
expose(router, "/sliders", sliders, "List the stops of a slider", example=_SCENE)
