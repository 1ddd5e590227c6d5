"""Every operation agrees with the single run, whatever options are combined."""

import pytest

from descentlab.api.routes import runs
from descentlab.messages.errors import InputError
from tests.operations import combinations
from tests.operations.combinations import ask, draw_request


@pytest.fixture(scope="module")
def answered():
    found = []
    for seed in range(60):
        body = draw_request(seed)
        try:
            found.append((body, ask(runs.run, body)))
        except InputError:
            continue
    assert len(found) >= 40
    return found


@pytest.mark.parametrize(
    "holds",
    [
        combinations.its_request_repeats_it,
        combinations.its_steps_are_its_path,
        combinations.its_cures_can_be_posted,
        combinations.it_is_drawn_and_written,
    ],
)
def test_what_holds_for_every_run(answered, holds):
    for body, answer in answered:
        holds(body, answer)


@pytest.mark.parametrize(
    ("holds", "least"),
    [
        (combinations.a_changed_run_is_the_single_run, 40),
        (combinations.a_sweeps_cell_is_the_single_run, 40),
        (combinations.its_path_passes_a_review, 40),
        (combinations.torch_takes_its_path, 20),
    ],
)
def test_what_holds_where_it_is_not_refused(answered, holds, least):
    if holds is combinations.torch_takes_its_path:
        pytest.importorskip("torch")
    refused = 0
    for body, answer in answered:
        try:
            holds(body, answer)
        except InputError:
            refused += 1
    assert len(answered) - refused >= least
