"""Practice problems: they vary, never change, and are marked as a student would work them."""

import hashlib
from collections import Counter

import pytest

from descentlab.messages import speaking
from descentlab.operations.context import Context
from descentlab.operations.steps.models import PracticeRequest
from descentlab.operations.steps.practice import practice
from descentlab.operations.steps.practice_kinds import KINDS
from tests.descents import STORE
from tests.operations.steps.asking import check, step
from tests.operations.steps.by_hand import solved, written


def tasks(kind, count, **fields):
    return [
        practice(PracticeRequest(kind=kind, seed=seed, **fields), Context(STORE)) for seed in range(count)
    ]


def marked(task, vector):
    return check(task.request.model_dump(), written(vector), task.quantity, task.step)


@pytest.mark.parametrize("kind", KINDS)
def test_sixty_problems_differ_and_so_do_their_answers(kind):
    questions = [task.question for task in tasks(kind, 60)]
    assert len(set(questions)) >= 57
    assert len({written(solved(question)) for question in questions}) >= 40
    with speaking("ko"):
        assert "니까?" in tasks(kind, 1)[0].question


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_the_words_alone_lead_to_the_answer_and_it_is_round(kind):
    for task in tasks(kind, 60):
        answer = solved(task.question)
        mark = marked(task, answer)
        assert mark.verdict == "right"
        assert mark.expected == pytest.approx([float(entry) for entry in answer], abs=1e-7)
        assert kind == "adam" or all((1000 * entry).denominator == 1 for entry in answer)
        assert marked(task, [entry + 0.1 for entry in answer]).verdict == "wrong"


@pytest.mark.parametrize(
    ("kind", "slip"),
    [
        *(("second_step", slip) for slip in ("wrong_sign", "cross_terms", "missing_two", "sequential")),
        *(("schedule", slip) for slip in ("first_rate", "sequential")),
        ("momentum", "cross_terms"),
        *(("minibatch", slip) for slip in ("sum_for_mean", "all_rows", "missing_two")),
        *(("line_search", slip) for slip in ("no_search", "search_overrun")),
        *(("adam", slip) for slip in ("no_bias_correction", "no_root")),
    ],
)
@pytest.mark.slow
def test_a_slip_that_is_made_in_every_step_is_named(kind, slip):
    marks = [marked(task, solved(task.question, slip)) for task in tasks(kind, 20)]
    named = Counter(mark.slip for mark in marks)
    assert named[slip] >= 18, named


def test_newtons_window_holds_the_step():
    for task in tasks("newton", 60):
        low, high = task.window["x"]
        assert low < solved(task.question)[0] < high and low + high == 2 * task.request.start[0]


def test_adams_second_step_is_no_repeat_of_its_first():
    for task in tasks("adam", 30):
        first = step(task.request.model_dump())
        assert marked(task, first.next_point + first.update).verdict == "wrong"


@pytest.mark.parametrize(
    ("edition", "kinds", "digest"),
    [
        (1, [kind for kind in KINDS if kind not in ("minibatch", "line_search", "adam")], "de0cfed868f1"),
        (2, KINDS, "1d25f92d5f28"),
    ],
)
def test_an_edition_never_changes(edition, kinds, digest):
    """Links and homework depend on it. A new kind is left out here, and new draws make a new edition."""
    runs = [task.request for kind in kinds for task in tasks(kind, 20, edition=edition)]
    numbers = [
        (getattr(run.problem, "formula", None) or run.problem.data, run.start, run.method.learning_rate)
        for run in runs
    ]
    assert hashlib.sha256(repr(numbers).encode()).hexdigest()[:12] == digest


def test_a_handed_out_seed_keeps_its_problem(client):
    task = client.post("/practice", json={"kind": "step", "seed": 0}).json()
    assert "x² + 2xy + 2y² + 2x − 2y from (−1, −2), with η = 0.1" in task["question"]
    # The gradient there is (−4, −12).
    mark = client.post("/checks", json=task["request"] | {"answer": "-0.6, -0.8"}).json()
    assert mark["verdict"] == "right"
