import numpy as np
import pytest
from numpy.testing import assert_allclose

import descentlab
from descentlab.messages.errors import InputError
from tests.descents import cured, descend, regression, request, sweep
from tests.operations.steps.asking import step


def typed(formula, **fields):
    return {"name": "formula", "formula": formula, **fields}


def rates(schedule, steps):
    return descend("x^2", [1], steps, rate=0.1, schedule=schedule).trajectory.learning_rate[:-1]


@pytest.mark.parametrize("steps", [2, 4, 10, 333])
@pytest.mark.parametrize(
    ("schedule", "scheduler", "settings"),
    [
        ("linear", "LinearLR", lambda steps: {"start_factor": 1, "end_factor": 0, "total_iters": steps}),
        (
            "one_cycle",
            "OneCycleLR",
            lambda steps: {"max_lr": 0.1, "total_steps": steps, "cycle_momentum": False},
        ),
        ({"name": "restarts", "period": 7}, "CosineAnnealingWarmRestarts", lambda steps: {"T_0": 7}),
    ],
)
def test_a_schedule_is_torchs(schedule, scheduler, settings, steps):
    torch = pytest.importorskip("torch")
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.1)
    theirs, expected = getattr(torch.optim.lr_scheduler, scheduler)(optimizer, **settings(steps)), []
    for _ in range(steps):
        expected.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        theirs.step()
    assert_allclose(rates(schedule, steps), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("eta0 / sqrt(1 + t)", lambda t: 0.1 / np.sqrt(1 + t)),
        (r"\eta_t = \frac{\eta_0}{1 + t/T}", lambda t: 0.1 / (1 + t / 30)),
        ("η₀ 0.5^⌊t/7⌋", lambda t: 0.1 * 0.5 ** (t // 7)),
        ("eta0 (1 + mod(t, 4)) sign(t)/4", lambda t: 0.1 * (1 + t % 4) * np.sign(t) / 4),
        ("0.02", lambda t: 0.02 + 0 * t),
    ],
)
def test_a_typed_schedule_gives_its_rates_and_their_path(formula, expected):
    answer = descend("x^2", [1], 30, rate=0.1, schedule=typed(formula))
    assert_allclose(answer.trajectory.learning_rate, expected(np.arange(31)), rtol=1e-14)
    assert_allclose(answer.final.params, np.prod(1 - 2 * expected(np.arange(30))), rtol=1e-13)


def test_a_typed_schedule_can_count_epochs():
    line = regression({"x": range(6), "y": range(6)})
    schedule = typed("eta0 (T - t)", per="epoch")
    answer = descend(
        line, None, {"max_epochs": 3}, rate=0.01, variant="minibatch", batch_size=3, schedule=schedule
    )
    assert_allclose(answer.trajectory.learning_rate, [0.03, 0.03, 0.02, 0.02, 0.01, 0.01, 0])


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("eta0/sqrt(t)", r"write \(t \+ 1\)"),
        ("eta0 (1 - t/10)", "at t = 11"),
        ("eta0/|t - 5|", "at t = 5"),
        ("eta0/(1 + k t)", "“k” at position 11"),
        ("eta0/(1 +", "."),
    ],
)
def test_a_schedule_without_a_rate_is_refused(formula, words):
    with pytest.raises(InputError, match=words) as refusal:
        rates(typed(formula), 30)
    assert refusal.value.loc == ("method", "schedule", "formula")


def test_a_cure_stays_where_the_typed_schedule_has_a_rate():
    answer = descend("x^2 + 5y^2", [1, 1], 50, rate=0.05, schedule=typed("eta0 (1 - t/300)"))
    assert answer.diagnosis.cure is None or cured(answer).diagnosis.code == "minimum"


def test_python_takes_a_schedule_as_text():
    result = descentlab.run("x^2", start=1, learning_rate=0.1, schedule="eta0/(1 + t)", max_steps=2)
    assert result.final.params.tolist() == pytest.approx([0.8 * 0.9])


@pytest.mark.parametrize(("name", "theirs"), [("gd", "SGD"), ("adam", "Adam")])
def test_clipping_is_torchs(name, theirs):
    torch = pytest.importorskip("torch")
    w = torch.tensor([3.0, 1.0], dtype=torch.float64, requires_grad=True)
    optimizer = getattr(torch.optim, theirs)([w], lr=0.05)
    for _ in range(100):
        optimizer.zero_grad()
        (w[0] ** 4 + 10 * w[1] ** 2).backward()
        torch.nn.utils.clip_grad_norm_([w], 2.0)
        optimizer.step()
    answer = descend("x^4 + 10y^2", [3, 1], 100, rate=0.05, optimizer=name, clip=2)
    assert_allclose(answer.final.params, w.tolist(), atol=1e-10)
    assert answer.trajectory.grad_norm[0] == pytest.approx(np.hypot(108, 20))


def test_each_cell_of_a_sweep_has_its_own_clipping_and_rate():
    settings = {"stop": 20, "schedule": typed("eta0/sqrt(1 + t)")}
    axes = [
        {"vary": "clip", "from": 1, "to": 3, "count": 3},
        {"vary": "learning_rate", "from": 0.25, "to": 0.5, "count": 2},
    ]
    body = request("x^4 + y^2", [3, 1], **settings) | {"axes": axes}
    del body["max_points"]
    singles = [
        [descend("x^4 + y^2", [3, 1], rate=rate, clip=clip, **settings) for rate in (0.25, 0.5)]
        for clip in (1, 2, 3)
    ]
    assert np.reshape(sweep(body).final_loss, (3, 2)).tolist() == [
        [run.final.loss for run in row] for row in singles
    ]


def test_a_clipped_run_over_the_stability_limit_bounces_and_does_not_diverge():
    assert descend("x^2", [0.1], 200, rate=5, clip=1).diagnosis.code == "oscillating"


def test_the_step_shows_the_clipping():
    answer = step(request("x^2 + y^2", [3, 4], 5, rate=0.1, clip=5))
    assert (answer.gradient.tolist(), answer.clipping) == ([6, 8], pytest.approx(0.5))
    assert_allclose(answer.update, [-0.3, -0.4], rtol=1e-6)
    assert "min" in next(line.numbers for line in answer.lines if line.name == "g")


def test_clipping_is_refused_with_a_line_search():
    with pytest.raises(InputError, match="needs the gradient as it is"):
        descend("x^2", [1], 5, optimizer="bfgs", clip=1)
