"""The held-out loss: its best step, patience, and the verdict that a fit overfits."""

import numpy as np
import pytest

from descentlab.messages.errors import InputError
from tests.descents import descend, patched, post, regression, request, sweep

WIGGLY = {
    "kind": "regression",
    "dataset": "curve",
    "holdout": 0.5,
    "model": {"name": "polynomial", "degree": 15},
}


def test_the_verdict_says_that_it_overfits_and_its_cures_give_what_they_promise():
    run = descend(WIGGLY, stop=3000, max_points=3001, optimizer="lbfgs")
    held, diagnosis = run.trajectory.holdout_loss, run.diagnosis
    assert (run.fit.holdout.best_step, run.fit.holdout.best_loss) == (held.argmin(), held.min())
    assert diagnosis.overfits
    assert diagnosis.message.startswith(f"Overfits: the held-out loss was least at step {held.argmin()} ")
    assert diagnosis.evidence["holdout_loss"] == held[-1]
    cures = [diagnosis.cure, *diagnosis.alternatives]
    stopped, penalised = (post(patched(run.request.model_dump(), cure.patch)) for cure in cures)
    assert (stopped.steps, stopped.fit.holdout.loss) == (held.argmin(), held.min())
    assert penalised.request.problem.l2 > 0
    for cure, cured in zip(cures, (stopped, penalised), strict=True):
        assert cure.message.endswith(f"held-out loss of {cured.fit.holdout.loss:.3g}")
        assert not cured.diagnosis.overfits
    # Nor is the stopped run sent on again.
    assert stopped.diagnosis.cure is None
    assert "does worse on the held-out rows" in stopped.diagnosis.message


@pytest.mark.parametrize("steps", [300, 1_000, 10_000])
def test_a_held_out_loss_that_has_partly_come_back_still_overfits(steps):
    run = descend(WIGGLY, stop=steps, optimizer="lbfgs")
    assert run.diagnosis.overfits
    assert run.diagnosis.cure.patch == {"stop": {"max_steps": run.fit.holdout.best_step}}


def test_a_fit_that_is_solved_in_one_step_overfits_if_a_penalty_does_better():
    runs = [
        descend(patched(WIGGLY, {"model": {"degree": degree}}), optimizer="newton") for degree in (1, 3, 10)
    ]
    assert [run.diagnosis.overfits for run in runs] == [False, False, True]
    cured = post(patched(runs[2].request.model_dump(), runs[2].diagnosis.cure.patch))
    assert cured.fit.holdout.loss < runs[2].fit.holdout.loss / 2


def test_a_stiff_fit_is_not_said_to_overfit():
    run = descend(WIGGLY | {"l2": 1}, stop=500, optimizer="lbfgs")
    assert not run.diagnosis.overfits
    assert run.diagnosis.message.startswith("The penalty is too strong")
    cured = post(patched(run.request.model_dump(), run.diagnosis.cure.patch))
    assert cured.request.problem.l2 < 1
    assert cured.fit.holdout.loss < run.fit.holdout.best_loss
    assert run.diagnosis.cure.message.endswith(f"held-out loss of {cured.fit.holdout.loss:.3g}")


def test_the_best_step_is_found_between_the_points_that_are_kept():
    whole, thinned = (descend(WIGGLY, stop=6000, max_points=most, optimizer="adam") for most in (6001, 20))
    assert thinned.fit.holdout.best_step == whole.trajectory.holdout_loss.argmin()
    assert thinned.fit.holdout.best_step not in thinned.trajectory.step


@pytest.mark.parametrize(
    "method",
    [{"optimizer": "lbfgs"}, {"optimizer": "adam", "variant": "minibatch", "batch_size": 6}],
)
@pytest.mark.parametrize("patience", [8, 12])
def test_patience_counts_epochs_without_a_lower_held_out_loss(method, patience):
    whole = descend(WIGGLY, stop={"max_epochs": 600}, max_points=3000, **method)
    by_epoch = whole.trajectory.holdout_loss[:: whole.steps_per_epoch]
    epoch = next(at for at in range(len(by_epoch)) if at - by_epoch[: at + 1].argmin() >= patience)
    body = request(WIGGLY, stop={"max_epochs": 600, "patience": patience}, **method)
    run = post(body)
    assert (run.stopped_by, run.steps) == ("patience", epoch * whole.steps_per_epoch)
    assert run.final.params.tolist() == whole.trajectory.params[run.steps].tolist()
    assert run.diagnosis.cure.patch == {"stop": {"max_steps": run.fit.holdout.best_step}}
    rate = run.request.method.learning_rate
    cells = sweep(body | {"axes": [{"vary": "learning_rate", "from": rate, "to": rate, "count": 2}]})
    assert cells.steps.tolist() == [run.steps] * 2


def test_patience_needs_held_out_rows():
    with pytest.raises(InputError) as refusal:
        descend("x^2", stop={"patience": 3})
    assert refusal.value.loc == ("stop", "patience")


def alarms(rows, features, signal, **method):
    found = 0
    for seed in range(40):
        generator = np.random.default_rng(seed)
        x = generator.normal(size=(features, rows))
        data = {f"x{at}": column.tolist() for at, column in enumerate(x)}
        data["y"] = (signal * x[0] + generator.normal(size=rows)).tolist()
        found += descend(regression(data, holdout=0.3), seed=seed, **method).diagnosis.overfits
    return found


def test_a_right_model_is_seldom_said_to_overfit_and_one_with_a_weight_for_each_row_usually():
    assert alarms(rows=20, features=1, signal=2) + alarms(rows=200, features=3, signal=2) <= 2
    assert alarms(rows=40, features=3, signal=2, optimizer="momentum") <= 3
    assert alarms(rows=60, features=40, signal=2) >= 34
