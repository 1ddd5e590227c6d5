"""Importing this makes a process ready to work. Where workers are forked, it is done once for them all."""

import gc
from io import BytesIO

from descentlab.api.operations import answer
from descentlab.messages import FOLDER, area
from descentlab.operations.context import Context
from descentlab.operations.runs.runs import compare
from descentlab.operations.surfaces.surface import surface
from descentlab.runtime.warmup import warm_up
from descentlab.schema.modelling import to_json
from descentlab.tables.storing.store import DatasetStore

_PROBLEMS = ({"kind": "function", "preset": "rosenbrock"}, {"kind": "regression", "dataset": "three_points"})


def _rehearse() -> None:
    """A process's first request costs ten times as much as the next, and would be taken for long work."""
    for file in FOLDER.glob("*.toml"):
        area(file.stem)
    for problem in _PROBLEMS:
        answer(compare, BytesIO(to_json({"problem": problem, "methods": [{}]})), Context(DatasetStore()))
        answer(surface, BytesIO(to_json({"problem": problem})), Context(DatasetStore()))


warm_up()
_rehearse()
gc.freeze()  # A collection would otherwise write to, and so copy, the pages that the workers share.
