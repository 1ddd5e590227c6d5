"""How the learning rate changes. Each schedule is a pure function of the first rate and the time t."""

import math
from typing import Any, ClassVar, Literal, Self

from descentlab.compiled.kernels import Callback, inlined
from descentlab.formula.interpreter import run
from descentlab.formula.machine import Machine
from descentlab.formula.printing import torch_expression
from descentlab.formula.rate import INPUTS, check_rates, parse_rate
from descentlab.formula.tape import assemble
from descentlab.messages import Text
from descentlab.messages.errors import Location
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


@inlined
def _half_cosine(start: float, end: float, t: float, period: float) -> float:
    return end + (start - end) * (0.5 + 0.5 * math.cos(math.pi * min(t, period) / period))


def _length() -> Any:
    text = Text("Left out, the length of the run.", "비우면 실행 전체의 길이입니다.")
    return parameter(None, text, "T", ge=1, le=_LONGEST)


class Schedule(Declaration):
    # (own: Own, first: float, t: float) -> float. None keeps the first rate.
    rate: ClassVar[Callback | None] = None
    own: ClassVar[type[Own]]  # Made from the settings.
    code: ClassVar[str] = "first"  # The same as a Python expression, for exported scripts.
    part_types: ClassVar[dict[str, type]] = {}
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
            cls.own = declare_own(cls, cls.rate, cls.part_types)

    def parts(self) -> dict[str, Any]:
        """What its `Own` holds beside the settings, as `part_types` declares."""
        return {}

    def suited_to(self, length: int) -> dict[str, float]:
        """The defaults that depend on the run's length, which is in the unit of `per`."""
        return {}

    def expression(self) -> str:
        return self.code

    def check(self, first: float, run_length: int, loc: Location) -> None:
        """Refuses a schedule, with its defaults filled in, that has no rate for some part of the run."""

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
        return _half_cosine(first, own.floor, t, own.period)

    def suited_to(self, length: int) -> dict[str, float]:
        return {"period": length}


class LinearDecay(Schedule):
    name: Literal["linear"] = "linear"
    label = Text("Linear decay", "선형 감쇠")
    summary = Text("η₀ · (1 − t/T), and then 0.", "η₀ · (1 − t/T)이고, 그 뒤로는 0입니다.")
    code = "first * max(0, 1 - t / length)"
    length: int | None = _length()

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        return first * max(0.0, 1.0 - t / own.length)

    def suited_to(self, length: int) -> dict[str, float]:
        return {"length": length}


class OneCycle(Schedule):
    """Smith's, with the defaults of torch's `OneCycleLR`."""

    name: Literal["one_cycle"] = "one_cycle"
    label = Text("One cycle", "원 사이클")
    summary = Text(
        "Climbs from η₀/25 to η₀ over 30% of the run, and then falls to almost 0.",
        "실행의 30% 동안 η₀/25에서 η₀까지 오른 뒤 거의 0까지 내려갑니다.",
    )
    code = (
        "first + (first / 25 - first) * (1 + math.cos(math.pi * t / peak)) / 2 "
        "if t < (peak := 0.3 * length - 1) else first / 25e4 + (first - first / 25e4) "
        "* (1 + math.cos(math.pi * min(1, (t - peak) / (length - 1 - peak)))) / 2"
    )
    length: int | None = _length()

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        peak = 0.3 * own.length - 1.0
        if t < peak:
            return _half_cosine(first / 25.0, first, t, peak)
        return _half_cosine(first, first / 25e4, t - peak, own.length - 1.0 - peak)

    def suited_to(self, length: int) -> dict[str, float]:
        return {"length": length}


class Restarts(Schedule):
    name: Literal["restarts"] = "restarts"
    label = Text("Warm restarts", "웜 리스타트")
    summary = Text(
        "Half a cosine from η₀ to 0, again in every period.",
        "주기마다 코사인 반 주기를 따라 η₀에서 0까지 내려갑니다.",
    )
    code = "first * (1 + math.cos(math.pi * (t % period) / period)) / 2"
    period: int | None = parameter(
        None,
        Text(
            "The time between restarts. Left out, a quarter of the run.",
            "다시 시작하는 간격입니다. 비우면 실행 길이의 4분의 1입니다.",
        ),
        "T_0",
        ge=1,
        le=_LONGEST,
    )

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        return _half_cosine(first, 0.0, t % own.period, own.period)

    def suited_to(self, length: int) -> dict[str, float]:
        return {"period": math.ceil(length / 4)}


class TypedSchedule(Schedule):
    name: Literal["formula"] = "formula"
    label = Text("Typed schedule", "직접 입력")
    summary = Text("Your own formula for the rate.", "학습률을 수식으로 직접 입력합니다.")
    part_types = {"machine": Machine}
    formula: str = parameter(
        "eta0 / sqrt(1 + t)",
        Text(
            "The rate, from the learning rate eta0, the time t from 0, and the run's length T.",
            "학습률 eta0, 0부터 세는 시간 t, 실행 길이 T로 쓴 학습률입니다.",
        ),
    )
    length: int | None = _length()

    @staticmethod
    @Callback
    def rate(own: Own, first: float, t: float) -> float:
        registers = own.machine.registers
        registers[0, 0], registers[1, 0], registers[2, 0] = first, t, own.length
        run(own.machine, 0, len(own.machine.code), 1)
        return registers[3, 0]

    def suited_to(self, length: int) -> dict[str, float]:
        return {"length": length}

    def parts(self) -> dict[str, Any]:
        formula = parse_rate(self.formula)
        return {"machine": assemble(formula.graph, [[formula.value]]).machine(1)}

    def check(self, first: float, run_length: int, loc: Location) -> None:
        check_rates(parse_rate(self.formula, (*loc, "formula")), first, self.length or 1, run_length)

    def expression(self) -> str:
        tensors = (f"torch.tensor(float({name}))" for name in ("first", "t", "length"))
        return f"float({torch_expression(parse_rate(self.formula), dict(zip(INPUTS, tensors, strict=True)))})"


SCHEDULES = {schedule.model_fields["name"].default: schedule for schedule in Schedule.__subclasses__()}
