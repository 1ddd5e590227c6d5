"""Descent Lab: a playground for gradient descent.

>>> import descentlab
>>> descentlab.run("x^2 + 10y^2", start=[3, 1], optimizer="adam")
"""

import importlib
from typing import TYPE_CHECKING, Any

from descentlab.messages.errors import InputError
from descentlab.runtime.version import VERSION

if TYPE_CHECKING:
    from descentlab.library.calls import compare, run, sweep
    from descentlab.library.challenges import Challenge, challenge
    from descentlab.library.data import Dataset, load
    from descentlab.library.gradient_checks import GradientCheck, check_gradient
    from descentlab.library.objectives import Objective, problem
    from descentlab.library.results import Comparison, Run, Sweep
    from descentlab.library.reviews import Review, review
    from descentlab.library.talks import Talk, talk
    from descentlab.messages import speaking
    from descentlab.operations.catalog.catalog import catalog

__version__ = VERSION
__all__ = [
    "Challenge",
    "Comparison",
    "Dataset",
    "GradientCheck",
    "InputError",
    "Objective",
    "Review",
    "Run",
    "Sweep",
    "Talk",
    "catalog",
    "challenge",
    "check_gradient",
    "compare",
    "load",
    "problem",
    "review",
    "run",
    "speaking",
    "sweep",
    "talk",
]

# Imported on first use, since the engine takes a while to load and `descentlab --help` doesn't need it.
_MODULES = {
    **dict.fromkeys(("run", "compare", "sweep"), "library.calls"),
    **dict.fromkeys(("Dataset", "load"), "library.data"),
    **dict.fromkeys(("Run", "Comparison", "Sweep"), "library.results"),
    **dict.fromkeys(("Review", "review"), "library.reviews"),
    **dict.fromkeys(("GradientCheck", "check_gradient"), "library.gradient_checks"),
    **dict.fromkeys(("Objective", "problem"), "library.objectives"),
    **dict.fromkeys(("Talk", "talk"), "library.talks"),
    **dict.fromkeys(("Challenge", "challenge"), "library.challenges"),
    "catalog": "operations.catalog.catalog",
    "speaking": "messages",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
