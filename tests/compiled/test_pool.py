"""The thread pool by itself. Sweeps and passes over the rows have their own tests of it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from descentlab.compiled.kernels import Callback
from descentlab.compiled.structs import Struct
from descentlab.compiled.threads import call_each


class Counter(Struct):
    turns: int  # Enough of them give a worker the time to take the next counter.
    fails: int = 0
    calls: int = 0
    value: float = 1.0


@Callback
def count(counter: Counter) -> None:
    for _ in range(counter.turns):
        counter.value = 0.5 * counter.value + 1.0
    counter.calls += 1
    if counter.fails:
        raise ValueError("a slip")


def test_every_call_is_made_once_while_callers_compete_for_the_workers():
    def call(size):
        counters = [Counter(turns=3000 * (index % 3)) for index in range(size)]
        for _ in range(300):
            call_each(count, counters)
        return {counter.calls for counter in counters}

    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(call, [1, 2, 3, 5, 4, 2])) == [{300}] * 6


@pytest.mark.parametrize("failing", range(3))
def test_an_exception_on_any_thread_reaches_the_caller_once_all_have_ended(failing):
    counters = [Counter(turns=5_000_000, fails=index == failing) for index in range(3)]
    with pytest.raises(ValueError, match="a slip"):
        call_each(count, counters)
    counters[failing].fails = 0
    call_each(count, counters)
    assert [counter.calls for counter in counters] == [2, 2, 2]
