"""Brings a run to any of its steps, from the nearest checkpoint that an earlier request left."""

import hashlib
import threading
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from cachetools import LRUCache

from descentlab.compiled.structs import Struct
from descentlab.engine.assembly import NEVER
from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.messages.errors import InputError
from descentlab.operations.runs.plans import filled_request
from descentlab.operations.steps.models import Update
from descentlab.runtime.limits import limits
from descentlab.schema.modelling import to_json

_CHECKPOINT_NANOSECONDS = 1e6  # Less work than this is quicker to repeat than to keep.
_SPREAD = 8  # Checkpoints thin out by this factor behind a step, so that stepping back is quick too.
_ENTRY_OVERHEAD = 65_536
_NOT_STATE = ("context", "curvature")  # An address within one run, and large scratch space.

_lock = threading.Lock()


def _structs(descent: Descent) -> tuple[Struct, ...]:
    return descent.run, descent.run.step, descent.run.probe


class Checkpoint:
    """A copy of all that changes while a run goes on."""

    def __init__(self, descent: Descent) -> None:
        self.arrays: list[dict[str, Any]] = []
        self.numbers: list[dict[str, float]] = []
        for struct in _structs(descent):
            names = (name for name in type(struct).__annotations__ if name not in _NOT_STATE)
            fields = {name: getattr(struct, name) for name in names}
            self.arrays.append({k: v.copy() for k, v in fields.items() if isinstance(v, np.ndarray)})
            self.numbers.append({k: v for k, v in fields.items() if isinstance(v, int | float)})
        self.nbytes = _ENTRY_OVERHEAD + sum(array.nbytes for part in self.arrays for array in part.values())

    def restore(self, descent: Descent) -> None:
        for struct, arrays, numbers in zip(_structs(descent), self.arrays, self.numbers, strict=True):
            for name, array in arrays.items():
                getattr(struct, name)[...] = array
            for name, number in numbers.items():
                setattr(struct, name, number)
        descent.finished = False


@cache
def _checkpoints() -> LRUCache[tuple[bytes, int], Checkpoint]:
    return LRUCache(limits().max_cache_bytes // 16, getsizeof=lambda checkpoint: checkpoint.nbytes)


def _resume(descent: Descent, step: int, spacing: int) -> None:
    plan, kept = descent.plan, _checkpoints()
    key = hashlib.sha256(to_json(filled_request(plan, 2))).digest()
    with _lock:
        nearest = max((at for run, at in kept if run == key and at <= step), default=0)
        found = kept.get((key, nearest))
    if found:
        found.restore(descent)
    stops = set()
    while spacing <= step:
        stops.add(step - step % spacing)
        spacing *= _SPREAD
    for stop in sorted(stop for stop in stops if stop > nearest):
        descent.advance(stop, lambda steps: plan.problem.watch.proceed(steps / step))
        if descent.finished:
            return
        checkpoint = Checkpoint(descent)
        if checkpoint.nbytes <= kept.maxsize:
            with _lock:
                kept[key, stop] = checkpoint


def descent_at(plan: Plan, step: int) -> Descent:
    """About to make the update that leaves point `step`. Stopping rules change no number, and are off."""
    if step > plan.most_steps:
        raise InputError("step.past_end", ("step",), steps=plan.most_steps)
    descent = Descent(replace(plan, stop=Stop(max_steps=NEVER)))
    spacing = max(1, int(_CHECKPOINT_NANOSECONDS / descent.step_cost))
    if step >= spacing:
        _resume(descent, step, spacing)
    descent.advance(step)
    if descent.finished:
        raise no_step(descent)
    return descent


def no_step(descent: Descent) -> InputError:
    """Why a finished replay has no further update."""
    ending = descent.ending()
    return InputError(f"step.{ending.stopped_by}", ("step",), steps=ending.steps)


def _state(descent: Descent) -> dict[str, Any]:
    return {**descent.state(), **descent.scalars()}


def take_step(descent: Descent) -> Update | None:
    """Makes one update, and reads it off the engine. None if the method has no step to offer."""
    run, method = descent.run, descent.plan.method
    step, epoch, point, rate = run.steps, run.epochs, run.w.copy(), run.step.rate.item(0)
    exact, before = run.gradient.copy(), _state(descent)
    descent.advance(step + 1)
    if run.steps == step:
        return None
    gradient = run.step.gradient.copy() if run.copies_gradient else exact
    return Update.model_construct(
        step=step,
        epoch=epoch,
        point=point,
        gradient=gradient,
        learning_rate=rate,
        update=run.step.update.copy(),
        next_point=run.w.copy(),
        state_before=before,
        state_after=_state(descent),
        line_search=run.step.share if run.line_search else None,
        noise=gradient - exact if method.noise else None,
    )
