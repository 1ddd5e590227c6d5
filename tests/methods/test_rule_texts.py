"""The text that a built-in optimizer shows, run as a typed rule, takes the compiled rule's path."""

import pytest
from numpy.testing import assert_allclose

from descentlab.messages.errors import InputError
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.optimizers.custom import Custom
from descentlab.operations.context import Context
from descentlab.operations.rules.echo import echo_rule
from descentlab.operations.rules.models import RuleRequest
from tests.descents import STORE, descend

WITH_TEXT = {name: kind for name, kind in OPTIMIZERS.items() if kind().text() and kind is not Custom}
OTHER_SETTINGS = {
    "weight_decay": 0.3,
    "form": "classical",
    "eps_inside_root": True,
    "beta2": 0.9,
    "eps": 1e-3,
}
CHOICES = [
    {"name": name, **changed}
    for name, kind in WITH_TEXT.items()
    for changed in ({}, {key: value for key, value in OTHER_SETTINGS.items() if key in kind.model_fields})
]


def as_typed(optimizer):
    answer = echo_rule(RuleRequest.model_validate({"optimizer": optimizer}), Context(STORE))
    return {"name": "custom", "rule": answer.rule, "constants": answer.constants}


@pytest.mark.parametrize("optimizer", CHOICES, ids=str)
def test_the_text_takes_the_compiled_rules_path(optimizer):
    run = {"problem": "(1 - x)^2 + 3(y - x^2)^2 + sin(x z) + z^2", "start": [-0.8, 1.1, 0.6], "stop": 120}
    compiled, typed = (
        descend(**run, rate=0.004, schedule="cosine", optimizer=each).trajectory.params
        for each in (optimizer, as_typed(optimizer))
    )
    assert_allclose(typed, compiled, rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "lion"])
def test_the_text_is_found_to_have_what_the_optimizer_declares(name):
    declared, typed = OPTIMIZERS[name](), Custom.model_validate(as_typed(name))
    assert typed.rate_unit is declared.rate_unit
    assert typed.stability() == pytest.approx(declared.stability())
    assert typed.gain() == pytest.approx(declared.gain())


def test_a_second_order_method_has_no_text():
    with pytest.raises(InputError, match="no text"):
        as_typed("newton")
