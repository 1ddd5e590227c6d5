"""optax at its best: float64, with the whole run inside one compiled `scan`."""

from collections.abc import Callable
from typing import Any

import jax
import optax

jax.config.update("jax_enable_x64", True)


def descent(loss: Callable[..., Any], optimizer: Any, steps: int) -> Callable[..., Any]:
    """(start, *data) → end point. It keeps no path and tests no stopping rule."""

    def run(start: Any, *data: Any) -> Any:
        def step(carry: Any, _: None) -> Any:
            w, state = carry
            update, state = optimizer.update(jax.grad(loss)(w, *data), state, w)
            return (optax.apply_updates(w, update), state), None

        return jax.lax.scan(step, (start, optimizer.init(start)), None, length=steps)[0][0]

    return run


def compiled(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    jitted, placed = jax.jit(function), jax.device_put(arguments)
    return lambda: jax.block_until_ready(jitted(*placed))
