"""A run, written out for spreadsheets, shells, PyTorch and slides."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.animations.filming import animate
from descentlab.operations.animations.joining import join_frames
from descentlab.operations.exports.command import export_curl
from descentlab.operations.exports.table import export_csv
from descentlab.operations.exports.torch_script import export_pytorch

router = APIRouter(tags=["Exports"])

_SHARED = {"problem": {"kind": "function", "preset": "rosenbrock"}, "stop": {"max_steps": 10}}
_ADAM = {"optimizer": {"name": "adam"}, "learning_rate": 0.05}
_BLACK_PIXEL = "eJxjYGD4DwABAwEA"
expose(
    router, "/exports/csv", export_csv, "Write trajectories as CSV", example=_SHARED | {"methods": [_ADAM]}
)
expose(router, "/exports/curl", export_curl, "Write a curl command", example=_SHARED | {"method": _ADAM})
expose(
    router, "/exports/pytorch", export_pytorch, "Write a PyTorch script", example=_SHARED | {"method": _ADAM}
)
expose(
    router,
    "/exports/animation",
    animate,
    "Write the runs as a GIF or a video",
    example=_SHARED | {"methods": [_ADAM], "seconds": 1, "width": 320},
)
expose(
    router,
    "/exports/frames",
    join_frames,
    "Join pictures into a GIF or a video",
    example={"format": "gif", "width": 1, "height": 1, "frames": [{"pixels": _BLACK_PIXEL, "seconds": 1}]},
)
