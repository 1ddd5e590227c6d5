"""How the learning rate changes. Each schedule is a pure function of the first rate and the time t."""

import math
from typing import Any, ClassVar, Literal, Self

from descentlab.compiled.kernels import Callback
from descentlab.messages import Text
from descentlab.methods.declared import Own, declare_own
from descentlab.schema.modelling import Declaration, parameter

Per = Literal["step", "epoch"]
_LONGEST = 10**12
# By default the rate falls this many times over in a run: far enough to calm noise, late enough to arrive.
_FALL = 10


def _per(default: Per) -> Any:
    return parameter(default, Text("What t counts.", "t가 세는 단위입니다."))


def _decay() -> Any:
    text = Text(
        "How fast the rate falls. Left out, it suits the run's length.",
        "학습률이 줄어드는 빠르기입니다. 비우면 실행 길이에 맞춥니다.",
    )
    return parameter(None, text, "k", ge=0)


class Schedule(Declaration):
    # (own: Own, first: float, t: float) -> float. None keeps the first rate.
    rate: ClassVar[Callback | None] = None
    own: ClassVar[type[Own]]  # Made from the settings.
    code: ClassVar[str] = "first"  # The same as a Python expression, for exported scripts.
    per: Per = _per("step")
    warmup: int = parameter(
        0,
        Text(
            "Updates over which the rate climbs from near zero.",
            "학습률을 0 근처에서부터 올리는 스텝 수입니다.",
        ),
        ge=0,
        le=_LONGEST,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if cls.rate:
            cls.own = declare_own(cls, cls.rate, {})

    def suited_to(self, length: int) -> dict[str, float]:
        """The defaults that depend on the run's length, which is in the unit of `per`."""
        return {}

    def for_run(self, length: int) -> Self:
        defaults = self.suited_to(max(length, 1)).items()
        return self.model_copy(update={name: value for name, value in defaults if vars(self)[name] is None})


class Constant(Schedule):
    name: Literal["constant"] = "constant"
    label = Text("Constant", "고정")
    summary = Text("η₀ throughout.", "처음부터 끝까지 η₀입니다.")


class TimeDecay(Schedule):
    name: Literal["time"] = "time"
    label = Text("Time decay", "시간 기반 감쇠")
    summary = Text("η₀ / (1 + decay·t)", "η₀ / (1 + decay·t)")
    code = "first / (1 + decay * t)"
    decay: float | None = _decay()

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        return first / (1.0 + own.decay * t)

    def suited_to(self, length: int) -> dict[str, float]:
        return {"decay": float(f"{_FALL / length:.2g}")}


class StepDecay(Schedule):
    name: Literal["step"] = "step"
    label = Text("Step decay", "계단식 감쇠")
    summary = Text("η₀ · factor^⌊t / every⌋", "η₀ · factor^⌊t / every⌋")
    code = "first * factor ** (t // every)"
    per: Per = _per("epoch")
    factor: float = parameter(
        0.5,
        Text("What each drop multiplies the rate by.", "한 번 줄일 때 학습률에 곱하는 값입니다."),
        gt=0,
        le=1,
    )
    every: int | None = parameter(
        None,
        Text(
            "The time between drops. Left out, it suits the run's length.",
            "학습률을 줄이는 간격입니다. 비우면 실행 길이에 맞춥니다.",
        ),
        ge=1,
        le=_LONGEST,
    )

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        return first * math.pow(own.factor, float(math.floor(t / own.every)))

    def suited_to(self, length: int) -> dict[str, float]:
        drops = round(math.log(_FALL) / -math.log(self.factor)) if self.factor < 1 else 0
        return {"every": math.ceil(length / (1 + max(drops, 1)))}


class ExponentialDecay(Schedule):
    name: Literal["exponential"] = "exponential"
    label = Text("Exponential decay", "지수 감쇠")
    summary = Text("η₀ · e^(−decay·t)", "η₀ · e^(−decay·t)")
    code = "first * math.exp(-decay * t)"
    decay: float | None = _decay()

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        return first * math.exp(-own.decay * t)

    def suited_to(self, length: int) -> dict[str, float]:
        return {"decay": float(f"{math.log(_FALL) / length:.2g}")}


class Cosine(Schedule):
    name: Literal["cosine"] = "cosine"
    label = Text("Cosine", "코사인")
    summary = Text(
        "Half a cosine from η₀ to the floor, which it then holds.",
        "코사인 반 주기를 따라 η₀에서 하한까지 내려간 뒤 유지합니다.",
    )
    code = "floor + (first - floor) * (1 + math.cos(math.pi * min(t, period) / period)) / 2"
    period: int | None = parameter(
        None,
        Text(
            "The time to reach the floor. Left out, the whole run.",
            "하한에 이르는 시간입니다. 비우면 실행 전체입니다.",
        ),
        "T",
        ge=1,
        le=_LONGEST,
    )
    floor: float = parameter(0.0, Text("The last rate.", "마지막 학습률입니다."), r"\eta_{\min}", ge=0)

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        period, floor = own.period, own.floor
        return floor + (first - floor) * (0.5 + 0.5 * math.cos(math.pi * min(t, period) / period))

    def suited_to(self, length: int) -> dict[str, float]:
        return {"period": length}


SCHEDULES = {schedule.model_fields["name"].default: schedule for schedule in Schedule.__subclasses__()}
