"""What a fitted model predicts, and how it looks."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.fits.overlays import overlaid_picture
from descentlab.operations.fits.predictions import predict

router = APIRouter(tags=["Fits"])

_LINE = {"kind": "regression", "data": {"x": [0, 1, 2, 3], "y": [1, 3, 5, 7.5]}, "scaling": "none"}

expose(
    router,
    "/predictions",
    predict,
    "Predict new rows",
    example={"problem": _LINE, "params": [0.9, 2.15], "rows": {"x": [4, 10]}},
)
expose(
    router,
    "/fit-pictures",
    overlaid_picture,
    "Draw a fit over its data",
    example={"problem": _LINE, "points": [[0, 1]], "resolution": 5},
)
