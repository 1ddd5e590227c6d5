"""A rule that the user types."""

from collections.abc import Hashable
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.formula.rules.latex import symbol_of
from descentlab.formula.rules.program import program_of
from descentlab.formula.rules.reading import GIVEN, Rule, read_rule, rule_name
from descentlab.formula.words import nearest
from descentlab.messages import Text
from descentlab.messages.errors import InputError
from descentlab.methods.optimizer import Kept, Optimizer, RateUnit
from descentlab.methods.starters import STARTERS
from descentlab.methods.traits import Traits, traits_of
from descentlab.methods.typed_rule import TypedRule, follow_rule
from descentlab.problems.objective import Probe

MOST_CONSTANTS = 50


class Custom(Optimizer):
    name: Literal["custom"] = "custom"
    label = Text("My rule", "내 규칙")
    summary = Text(
        "Type an update rule as a lecture writes it, or start from one of several.",
        "강의에서 쓰는 대로 갱신 규칙을 입력하거나, 준비된 규칙에서 시작합니다.",
    )
    authors, year = "", 9999  # It comes last.
    rule: str = Field(  # type: ignore[assignment, misc]
        "w = w - eta g",
        description="Lines that run in order, element by element. Given are `w`, `g`, `f`, `eta` and `t`, "
        "and any other name that is assigned starts at 0. Or the name of one of the catalog's `rules`.",
    )
    constants: dict[str, float] = Field(
        {}, max_length=MOST_CONSTANTS, description="A value for each name that the rule never assigns."
    )

    @model_validator(mode="before")
    @classmethod
    def _spell_out_starter(cls, given: Any) -> Any:
        text, constants = (
            (given.get("rule"), given.get("constants", {})) if isinstance(given, dict) else (0, 0)
        )
        if isinstance(text, str) and text in STARTERS and isinstance(constants, dict):
            return given | {"rule": STARTERS[text].rule, "constants": STARTERS[text].constants | constants}
        return given

    @field_validator("constants")
    @classmethod
    def _spell_as_in_rule(cls, constants: dict[str, float]) -> dict[str, float]:
        return {rule_name(name) or name: value for name, value in constants.items()}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        rule = self.read()
        program_of(rule)
        for name in self.constants:
            if name in GIVEN or name in rule.state or rule_name(name) in (None, "e", "pi"):
                raise InputError(
                    "rule.not_a_constant",
                    ("constants", name),
                    name=name[:40].encode(errors="replace").decode(),
                )
        for name, node in rule.constants.items():
            if name not in self.constants:
                close = nearest(name, [*GIVEN, *rule.state, *self.constants], 0.7)
                key = "rule.misspelt" if close else "rule.unknown"
                raise rule.source.error(key, node.start, node.end, suggestion=close)
        return self

    def __hash__(self) -> int:
        return hash((self.rule, *sorted(self.constants.items())))

    def text(self) -> str:
        return self.rule

    def read(self) -> Rule:
        return read_rule(self.rule)

    def constant_values(self) -> dict[str, float]:
        return {name: self.constants[name] for name in self.read().constants}

    def settings(self) -> dict[str, float]:
        return {f"constants.{name}": value for name, value in self.constant_values().items()}

    @property
    def state(self) -> dict[str, str]:  # type: ignore[override]
        return {name: symbol_of(name) for name in self.read().state if name in self.read().vectors}

    @property
    def scalars(self) -> dict[str, str]:  # type: ignore[override]
        return {name: symbol_of(name) for name in self.read().state if name not in self.read().vectors}

    def layout(self) -> Hashable:
        return self.rule

    def lay_out(self, probe: Probe, noise: Vector) -> Kept:
        rule = self.read()
        tape, actions, update, *_ = program_of(rule)
        machine, constants = tape.machine(probe.w.size), np.zeros(len(rule.constants))
        probe.batch_loss = "f" in rule.given
        own = TypedRule(
            machine=machine,
            actions=actions,
            constants=constants,
            noise=noise,
            fixed_end=tape.ends[0],
            update=update,
        )
        return Kept(follow_rule, own, constants, np.zeros(0), machine.registers[: tape.inputs + tape.outputs])

    def named(self, state: Matrix, scalars: Vector) -> tuple[dict[str, Vector], dict[str, float]]:
        rows = program_of(self.read()).state
        return (
            {name: state[rows[name]].copy() for name in self.state},
            {name: state[rows[name]].item(0) for name in self.scalars},
        )

    def work(self) -> float:
        return 1 + self.read().operations / 4

    def more_gradients(self) -> int:
        return self.read().gradients

    def _traits(self) -> Traits:
        return traits_of(self.read(), tuple(self.constant_values().items()))

    @property
    def rate_unit(self) -> RateUnit:  # type: ignore[override]
        return self._traits().rate_unit

    @property
    def first_rate(self) -> float:  # type: ignore[override]
        return self._traits().first_rate

    def stability(self) -> float | None:
        return self._traits().stability

    def gain(self) -> float:
        return self._traits().gain
