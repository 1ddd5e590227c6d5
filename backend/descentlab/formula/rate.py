"""A learning rate as a formula of the first rate, the time and the run's length."""

import numpy as np

from descentlab.formula.formula import Formula
from descentlab.formula.reading import Reading, read_expression
from descentlab.formula.tree import Source, walk
from descentlab.messages.errors import InputError, Location
from descentlab.runtime.byte_cache import remembered

INPUTS = ("eta0", "t", "T")
_CHECKED_TIMES = 1024  # From the start, and as many again over the whole run.


def _read(source: Source) -> Formula:
    tree = read_expression(source, INPUTS)
    for node in walk(tree):
        if node.kind == "variable" and node.text not in INPUTS:
            raise source.error("not_of_schedule", node.start, node.end)
    return Formula(source, Reading(tree, (), INPUTS))


def parse_rate(text: str, loc: Location = ()) -> Formula:
    source = Source(text, loc)
    return remembered(("rate", source), lambda: _read(source))


def check_rates(formula: Formula, first: float, length: int, run_length: int) -> None:
    """Refuses a rate that has no value, or is negative, at some time that the run reaches."""
    spread = np.linspace(0, max(run_length - 1, 0), min(max(run_length, 1), _CHECKED_TIMES)).round()
    times = np.union1d(np.arange(len(spread)), spread)
    rates = formula.values(np.broadcast_arrays(first, times, length))
    for at in np.flatnonzero(~(np.isfinite(rates) & (rates >= 0)))[:1]:
        t, loc = int(times[at]), formula.source.loc
        if np.isfinite(rates[at]):
            raise InputError("formula.rate_negative", loc, t=t, rate=rates.item(at))
        key = "formula.rate_undefined" if t else "formula.rate_undefined_at_first"
        raise InputError(key, loc, t=t, cause=formula.why_undefined([first, t, length]))
