"""The order in which an epoch takes the training rows."""

from descentlab.compiled.arrays import Indices
from descentlab.compiled.kernels import routine
from descentlab.methods.randomness import BATCHES, below, stream

SAMPLINGS = ("shuffle", "replacement", "in_order")
SHUFFLE, REPLACEMENT, IN_ORDER = range(3)


@routine
def draw_epoch(order: Indices, sampling: int, seed: int, epoch: int) -> None:
    """Depends on the seed and the epoch's number alone."""
    key = stream(seed, BATCHES, epoch)
    rows = len(order)
    if sampling == SHUFFLE:
        for row in range(rows):  # Fisher-Yates, inside out.
            place = below(key, row, row + 1)
            order[row] = order[place]
            order[place] = row
    elif sampling == REPLACEMENT:
        for row in range(rows):
            order[row] = below(key, row, rows)
    else:
        for row in range(rows):
            order[row] = row
