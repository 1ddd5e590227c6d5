"""A rule's settings and state have the names that its declaration gives them."""

from typing import Literal

import pytest

from descentlab.compiled.kernels import Callback
from descentlab.methods.declared import settings_of
from descentlab.methods.optimizer import Optimizer
from descentlab.methods.optimizers.momentum import Momentum
from descentlab.methods.step import Step
from tests.descents import descend, request, sweep


def test_a_choice_is_a_flag_for_each_option():
    settings = settings_of(Momentum(momentum=0.5, form="classical"))
    assert settings == {"weight_decay": 0, "momentum": 0.5, "form_is_torch": 0, "form_is_classical": 1}


def test_a_rule_that_lacks_own_is_refused_where_it_is_declared():
    with pytest.raises(TypeError, match="own: Own"):

        class Older(Optimizer):
            name: Literal["older"] = "older"

            @staticmethod
            @Callback
            def rule(step: Step) -> None: ...


@pytest.mark.parametrize(
    ("part", "name", "field"), [("optimizer", "rmsprop", "rho"), ("schedule", "time", "decay")]
)
def test_a_sweep_sets_the_setting_that_it_names(part, name, field):
    axes = [{"vary": f"{part}.{field}", "from": 0.25, "to": 0.75, "count": 2}]
    cells = sweep(request("x^2", [1], 60, rate=0.01, **{part: name}) | {"axes": axes})
    runs = [descend("x^2", [1], 60, rate=0.01, **{part: {"name": name, field: v}}) for v in (0.25, 0.75)]
    assert cells.final_loss.tolist() == [run.final.loss for run in runs]
    assert runs[0].final.loss != runs[1].final.loss
