import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from descentlab.messages.errors import InputError
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.operations.steps import replay
from tests.descents import post, regression, request
from tests.operations.steps.asking import LECTURE, LINE, X, Y, iterations, step
from tests.operations.steps.mathml import text_of, value_of

CURVE = regression({"x": X, "y": Y}, model={"name": "formula", "formula": "a exp(b x)"})
METHODS = [
    *({"optimizer": name} for name, kind in OPTIMIZERS.items() if not kind.needs_bounded_region),
    {"optimizer": {"name": "nesterov", "form": "classical"}, "schedule": "time"},
    {"optimizer": {"name": "rmsprop", "eps_inside_root": True}},
    {"optimizer": {"name": "newton", "safeguard": "shift"}},
    {"optimizer": {"name": "momentum"}, "line_search": "backtracking"},
    {"optimizer": "adam", "variant": "minibatch", "batch_size": 4, "noise": 0.3},
    {"variant": "stochastic", "sampling": "replacement", "schedule": {"name": "cosine", "warmup": 3}},
]


def test_the_lecture_example_is_spelt_out():
    answer = step(LECTURE)
    assert answer.gradient.tolist() == [3, 2, 4]
    assert_allclose(answer.next_point, [0.7, 0.8, 0.6])
    assert (answer.loss, answer.next_loss) == (4, pytest.approx(1.746))
    first = answer.lines[0]
    assert text_of(first.equation) == "w (0) − η · g"
    assert text_of(first.numbers) == "( 1 1 1 ) − 0.1 · ( 3 2 4 )"
    assert text_of(first.value) == "( 0.7 0.8 0.6 )"


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_every_step_is_the_runs_own_and_its_typeset_numbers_add_up(method):
    run = post(request(CURVE, [1.5, 0.1], 7, **method))
    body = run.request.model_dump()
    for at in {0, 1, run.steps - 1}:
        answer = step(body, at, digits=17)
        assert_array_equal([answer.point, answer.next_point], run.trajectory.params[at : at + 2])
        assert_allclose([answer.loss, answer.next_loss], run.trajectory.loss[at : at + 2])
        assert answer.learning_rate == run.trajectory.learning_rate[at]
        assert_allclose(value_of(answer.lines[0].value), answer.next_point, rtol=1e-15)
        # The quasi-Newton estimate B isn't shown as numbers.
        for line in (line for line in answer.lines if line.numbers and "<mi>B" not in line.numbers):
            assert_allclose(
                value_of(line.numbers), value_of(line.value), rtol=1e-7, atol=1e-13, err_msg=line.name
            )


def test_a_negative_number_is_bracketed_before_it_is_squared():
    lines = {line.name: line for line in step(request("x^2", [-1.5], rate=0.1, optimizer="adagrad")).lines}
    assert text_of(lines["s"].numbers) == "0 + ( −3 ) 2"


def test_a_setting_is_never_rounded_to_one():
    answer = step(request("x^2", [1], rate=0.1, optimizer={"name": "adam", "beta2": 0.999999}))
    assert "0.999999" in next(line.numbers for line in answer.lines if line.name == "v")


@pytest.mark.parametrize("method", [*METHODS[-2:], {"optimizer": "lbfgs"}, {"optimizer": "nadam"}], ids=str)
def test_checkpoints_change_no_number_in_any_order_of_asking(method, monkeypatch):
    monkeypatch.setattr(replay, "_CHECKPOINT_NANOSECONDS", 1)
    network = regression({"x": X, "y": Y}, model={"name": "network", "hidden": [3]})
    whole = post(request(network, stop=90, **method))
    thinned = whole.request.model_dump() | {"max_points": 5}
    for at in [70, 71, 69, 89, 3, 64, 63]:
        assert_array_equal(step(thinned, at).next_point, whole.trajectory.params[at + 1])
    other = post(thinned | {"start": [0.5] * 10})
    assert_array_equal(step(other.request.model_dump(), 89).next_point, other.final.params)


@pytest.mark.parametrize(("loss", "batch_share", "fan_scale"), [("mse", 1 / 4, 1), ("sse", 1, 11)])
def test_the_batch_and_the_fan_are_the_gradients_of_their_rows(loss, batch_share, fan_scale):
    answer = step(request(LINE | {"loss": loss}, [0, 1], rate=0.001, variant="minibatch", batch_size=4), 4)
    rows = 2 * (answer.point @ [X**0, X] - Y)[:, None] * np.column_stack([X**0, X])
    assert (answer.epoch, answer.batch.size, answer.fan.in_batch) == (1, 4, 4)
    assert_allclose(answer.gradient, rows[answer.batch.rows].sum(axis=0) * batch_share)
    assert_allclose(answer.fan.gradients, rows[answer.fan.rows] * fan_scale)
    assert_allclose(answer.fan.gradients.mean(axis=0), answer.full_gradient)


def test_batch_rows_are_also_given_as_places_in_the_table():
    gappy = regression({"x": [1, None, 2, 3], "y": [1, 5, 2, 4]})
    batch = step(request(gappy, variant="stochastic", sampling="in_order"), 1).batch
    assert (batch.rows.tolist(), batch.table_rows.tolist()) == ([1], [2])


def test_noise_is_told_apart_from_the_gradient():
    answer = step(request("x^2+y^2", [1, 2], rate=0.1, noise=0.5))
    assert_allclose(answer.gradient - answer.noise, [2, 4])
    assert answer.noise.all()
    assert_allclose(answer.update, -0.1 * answer.gradient)


def test_a_line_search_that_turns_an_uphill_step_round_says_so():
    answer = step(request("cos(x)", [0.5], optimizer="newton", line_search="backtracking"), digits=17)
    assert answer.next_loss < answer.loss
    assert "uphill" in answer.notes[0]
    assert_allclose(value_of(answer.lines[0].numbers), answer.next_point[0])


def test_iterations_are_consecutive_and_end_with_the_run():
    rows = iterations(request("x^2", [1], 5000, rate=1e-4, max_points=3), 4997)
    assert [row.step for row in rows] == [4997, 4998, 4999]
    assert_allclose([row.loss for row in rows], [0.9998 ** (2 * k) for k in (4997, 4998, 4999)])


@pytest.mark.parametrize(
    ("body", "at", "key"),
    [
        (request("x^2", [1], 5, rate=0.1), 6, "step.past_end"),
        (request("x^2", [1], 500, rate=10), 400, "step.non_finite"),
        (request("x + y", [1, 1], 5, optimizer="newton"), 0, "step.no_progress"),
    ],
)
def test_a_step_that_the_run_never_takes_is_refused(body, at, key):
    with pytest.raises(InputError) as refusal:
        step(body, at)
    assert (refusal.value.key, refusal.value.loc) == (key, ("step",))
    assert str(refusal.value)


def test_the_step_that_leaves_the_domain_is_shown_over_http(client):
    answer = client.post("/steps", json=request("sqrt(x)", [1], rate=4)).json()
    assert (answer["next_point"], answer["next_loss"]) == ([-1], None)
    assert "isn't finite" in answer["notes"][0]
