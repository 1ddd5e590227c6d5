"""Names for array types. Kernels read their signatures from these, and take C-contiguous arrays only."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Layout(NamedTuple):
    dtype: str
    dimensions: int
    writable: bool = True


Vector = Annotated[NDArray[np.float64], Layout("float64", 1)]
Matrix = Annotated[NDArray[np.float64], Layout("float64", 2)]
Stack = Annotated[NDArray[np.float64], Layout("float64", 3)]
Integers = Annotated[NDArray[np.int64], Layout("int64", 1)]
IntegerMatrix = Annotated[NDArray[np.int64], Layout("int64", 2)]
# Unsigned, so that indexing with them needs no test for a negative index.
Indices = Annotated[NDArray[np.uint32], Layout("uint32", 1)]
IndexMatrix = Annotated[NDArray[np.uint32], Layout("uint32", 2)]
# These also accept read-only arrays, such as a mapped file.
ConstVector = Annotated[NDArray[np.float64], Layout("float64", 1, writable=False)]
ConstMatrix = Annotated[NDArray[np.float64], Layout("float64", 2, writable=False)]
