"""Brings a run to any of its steps, from the nearest checkpoint that an earlier request left."""

import hashlib
import threading
from dataclasses import replace
from functools import cache
from typing import Any

from cachetools import LRUCache

from descentlab.engine.checkpoint import Checkpoint
from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.state import NEVER
from descentlab.engine.stopping import Stop
from descentlab.messages.errors import InputError
from descentlab.operations.runs.plans import filled_request
from descentlab.operations.steps.models import Update
from descentlab.runtime.limits import limits
from descentlab.schema.modelling import to_json

_CHECKPOINT_NANOSECONDS = 1e6  # Less work than this is quicker to repeat than to keep.
_SPREAD = 8  # Checkpoints thin out by this factor behind a step, so that stepping back is quick too.
_ENTRY_OVERHEAD = 65_536  # Bytes. Few enough checkpoints are then kept that a search through them is quick.

_lock = threading.Lock()


@cache
def _checkpoints() -> LRUCache[tuple[bytes, int], Checkpoint]:
    return LRUCache(limits().max_cache_bytes // 16, getsizeof=lambda kept: _ENTRY_OVERHEAD + kept.nbytes)


def _nearly_at(plan: Plan, step: int, spacing: int) -> Descent:
    """At the last multiple of `spacing` up to `step`, leaving checkpoints on the way."""
    kept = _checkpoints()
    key = hashlib.sha256(to_json(filled_request(plan, 2))).digest()
    with _lock:
        nearest = max((at for run, at in kept if run == key and at <= step), default=0)
        found = kept.get((key, nearest))
    descent = Descent(plan, checkpoint=found)
    stops = set()
    while spacing <= step:
        stops.add(step - step % spacing)
        spacing *= _SPREAD
    for stop in sorted(stop for stop in stops if stop > nearest):
        descent.advance(stop, lambda steps: plan.problem.watch.proceed(steps / step))
        if descent.finished:
            break
        checkpoint = Checkpoint(descent.loop)
        if kept.getsizeof(checkpoint) <= kept.maxsize:
            with _lock:
                kept[key, stop] = checkpoint
    return descent


def descent_at(plan: Plan, step: int) -> Descent:
    """About to make the update that leaves point `step`. Stopping rules change no number, and are off."""
    if step > plan.most_steps:
        raise InputError("step.past_end", ("step",), steps=plan.most_steps)
    endless = replace(plan, stop=Stop(max_steps=NEVER))
    spacing = max(1, int(_CHECKPOINT_NANOSECONDS / step_cost(plan.problem, plan.method)))
    descent = _nearly_at(endless, step, spacing) if step >= spacing else Descent(endless)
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
    loop, method = descent.loop, descent.plan.method
    step, epoch, point, rate = loop.steps, loop.epochs, descent.point, loop.step.rate.item(0)
    exact, before = loop.step.gradient.copy(), _state(descent)
    descent.advance(step + 1)
    if descent.steps == step:
        return None
    noise = loop.sampler.added.copy() if method.noise else None
    is_held = descent.plan.problem.is_held(method.optimizer.proximal)
    if method.optimizer.needs_bounded_region:  # Only a rate above 1 takes its moves out of the region.
        is_held = loop.step.alpha > loop.step.most_alpha or bool(loop.step.turned_downhill)
    return Update.model_construct(
        step=step,
        epoch=epoch,
        point=point,
        gradient=exact if noise is None else exact + noise,
        learning_rate=rate,
        update=loop.step.update.copy(),
        next_point=descent.point,
        moved_point=point + loop.step.proposed if is_held else None,
        state_before=before,
        state_after=_state(descent),
        line_search=loop.step.alpha if loop.rule.line_search else None,
        noise=noise,
        clipping=loop.rule.clipped_by if method.clip else None,
    )
