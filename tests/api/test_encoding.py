import gc
import json
import weakref

import numpy as np
import pytest
from pydantic import BaseModel

from descentlab.api import encoding
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import to_json


class Node(BaseModel):
    before: object
    inner: object
    after: object


def random_value(generator, depth):
    count = int(generator.choice([0, 1, 3, 4, 5, 11, 12, 40]))
    numbers = np.where(generator.random((count, 7)) < 0.1, np.nan, generator.normal(size=(count, 7)))
    leaves = [
        numbers,
        numbers[:, 0],
        numbers.T.copy(),
        np.arange(count),
        np.array(["converged", "max_steps"])[generator.integers(2, size=count)],
        [None, 'a "word"', 1.5][: count % 4] * count,
        "".join(generator.choice(["\0", "1", '"', "\\", "경", "😀", "\r\n"], count).tolist()),
        None,
    ]
    if depth and generator.random() < 0.6:
        a, b, c = (random_value(generator, depth - 1) for _ in range(3))
        return [Node(before=a, inner=b, after=c), {"a": a, "\0": b}, [a, b, c]][generator.integers(3)]
    return leaves[generator.integers(len(leaves))]


@pytest.mark.parametrize("seed", range(100))
def test_an_answer_written_in_pieces_is_the_same_json(seed, monkeypatch):
    for name, value in {"_LONG": 3, "_SLICE": 4, "_TEXT_SLICE": 5}.items():
        monkeypatch.setattr(encoding, name, value)
    generator = np.random.default_rng(seed)
    answer = Node(**{name: random_value(generator, 3) for name in Node.model_fields})
    whole = to_json(answer)
    assert encoding.encoded(answer, Watch()) == whole
    assert to_json(answer) == whole


def test_a_long_answer_can_be_paused_while_it_is_written():
    pauses, numbers = [], np.random.default_rng(0).normal(size=(300_000, 2))
    written = encoding.encoded(Node(before=1, inner={"a": numbers}, after=2), Watch(listener=pauses.append))
    assert json.loads(written) == {"before": 1, "inner": {"a": numbers.tolist()}, "after": 2}
    assert len(pauses) >= 10


def test_a_long_answer_is_freed_without_the_garbage_collector():
    numbers = np.zeros(100_000)
    alive = weakref.ref(numbers)
    gc.disable()
    try:
        encoding.encoded(Node(before=numbers, inner=None, after=None), Watch())
        del numbers
        assert alive() is None
    finally:
        gc.enable()
