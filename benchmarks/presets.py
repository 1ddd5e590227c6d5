"""A 500-step run with its default rate, verdict and cure, on every preset and with every optimizer."""

import itertools
from collections.abc import Iterator

from benchmarks.harness import Row, median_seconds, serving
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.problems.presets import presets

ALLOWED_SECONDS = 0.025


def rows() -> Iterator[Row]:
    names = [
        name
        for name, optimizer in OPTIMIZERS.items()
        if not (optimizer.needs_least_squares or optimizer.needs_bounded_region)
    ]
    times, seeds = {}, itertools.count()  # With a new seed each time, no default rate is remembered.
    with serving() as wire:
        for preset in presets():
            for name in names:
                body = {
                    "problem": {"kind": "function", "preset": preset},
                    "method": {"optimizer": name},
                    "stop": {"max_steps": 500, "converged": True},
                }
                times[f"{preset}, {name}"] = median_seconds(
                    lambda body=body: wire.send("/runs", body | {"seed": next(seeds)}), 0
                )
    ranked = sorted(times, key=times.__getitem__)
    yield Row(f"500 steps and a verdict, median of {len(ranked)}", times[ranked[len(ranked) // 2]])
    yield Row(f"The slowest of them ({ranked[-1]})", times[ranked[-1]], "allowed", ALLOWED_SECONDS)
