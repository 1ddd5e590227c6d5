"""How much of a scene a saved page can hold. Whatever takes the most room gives way first."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from descentlab.operations.talks.parts import Parts

Detail = dict[str, int]

_LEVELS = {
    "points": [1000, 500, 250, 120, 60, 30],  # Of a path.
    "frames": [80, 50, 30, 20, 12, 8, 5],  # Steps at which the fit is drawn.
    "cells": [200, 150, 110, 80, 60],  # Along a side of the landscape.
}
FULL = {name: levels[0] for name, levels in _LEVELS.items()}


def record_within(
    budget: float, stops: int, record: Callable[[int, Detail, Parts], Any], parts: Parts
) -> tuple[list[int], Detail]:
    """Each stop's part, and the least detail used. The bytes exceed `budget` only if the least does."""
    levels, coarsest, entries = Counter[str](), Counter[str](), []
    end = parts.size + budget
    for stop in range(stops):
        before = parts.size
        # What the first stop adds, such as the data, the others mostly share.
        share = (end - before) * (1 if stop else min(2, stops)) / (stops - stop)
        while True:
            parts.shrink_to(before)
            entry = parts.add(record(stop, _detail(levels), parts))
            spent = parts.spent_since(before)
            movable = [name for name in _LEVELS if spent[name] and levels[name] + 1 < len(_LEVELS[name])]
            if parts.size - before <= share or not movable:
                break
            levels[max(movable, key=spent.__getitem__)] += 1
        entries.append(entry)
        coarsest |= levels
        if parts.size - before < share / 2:
            levels -= Counter(_LEVELS.keys())
    return entries, _detail(coarsest)


def _detail(levels: Counter[str]) -> Detail:
    return {name: values[levels[name]] for name, values in _LEVELS.items()}
