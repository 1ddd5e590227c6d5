"""Every subclass of `Optimizer` in this folder that gives itself a `name` is on offer."""

import importlib
import pkgutil

from descentlab.methods.optimizer import Optimizer


def _discover() -> dict[str, type[Optimizer]]:
    modules = [
        importlib.import_module(found.name) for found in pkgutil.iter_modules(__path__, f"{__name__}.")
    ]
    declared = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Optimizer)
        if not value.model_fields["name"].is_required()
    ]
    declared.sort(key=lambda optimizer: (optimizer.second_order, optimizer.year))
    return {optimizer.model_fields["name"].default: optimizer for optimizer in declared}


OPTIMIZERS = _discover()
