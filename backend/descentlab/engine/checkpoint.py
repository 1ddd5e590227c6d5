"""A paused run's state, from which a new run can go on."""

from typing import Any

import numpy as np

from descentlab.compiled.structs import Struct
from descentlab.engine.state import Loop

_NOT_STATE = ("context", "own", "curvature")  # Addresses within one loop, and large scratch space.


def _parts(loop: Loop) -> tuple[Struct, ...]:
    """All that changes as a run goes on, but for its path."""
    inner = (getattr(loop, name) for name in Loop.__annotations__ if name != "recorder")
    return loop, *(part for part in inner if isinstance(part, Struct))


class Checkpoint:
    def __init__(self, loop: Loop) -> None:
        self.arrays: list[dict[str, Any]] = []
        self.numbers: list[dict[str, float]] = []
        for part in _parts(loop):
            fields = {k: getattr(part, k) for k in type(part).__annotations__ if k not in _NOT_STATE}
            self.arrays.append({k: v.copy() for k, v in fields.items() if isinstance(v, np.ndarray)})
            self.numbers.append({k: v for k, v in fields.items() if isinstance(v, int | float)})
        self.nbytes = sum(array.nbytes for part in self.arrays for array in part.values())

    def fill(self, loop: Loop) -> None:
        """`loop` is newly assembled from the same plan, and hasn't begun."""
        for part, arrays, numbers in zip(_parts(loop), self.arrays, self.numbers, strict=True):
            for name, array in arrays.items():
                getattr(part, name)[...] = array
            for name, number in numbers.items():
                setattr(part, name, number)
