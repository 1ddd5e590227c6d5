"""Random numbers as a pure function of a seed and a position (SplitMix64; Steele, Lea and Flood, 2014).

There is no generator to carry along, so a run gives the same numbers however it is split or resumed.
"""

import math

import numpy as np

from descentlab.compiled.kernels import inlined, routine

BATCHES, NOISE = 1, 2  # Purposes, each with numbers of its own.


@inlined
def _bits(key: np.uint64, position: int) -> np.uint64:
    z = key + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def stream(seed: int, purpose: int, round_number: int) -> np.uint64:
    """The key of the numbers for one epoch or one step."""
    return _bits(_bits(np.uint64(seed), purpose), round_number)


@inlined
def below(key: np.uint64, position: int, count: int) -> np.uint64:
    """A whole number below `count`: 40 random bits, read as a fraction, times the count."""
    return ((_bits(key, position) >> np.uint64(24)) * np.uint64(count)) >> np.uint64(40)


@routine
def normal(key: np.uint64, position: int) -> float:
    """By the Box-Muller transform."""
    radial = (float(_bits(key, 2 * position) >> np.uint64(11)) + 0.5) * 2.0**-53
    turn = float(_bits(key, 2 * position + 1) >> np.uint64(11)) * 2.0**-53
    return math.sqrt(-2.0 * math.log(radial)) * math.cos(2.0 * math.pi * turn)
