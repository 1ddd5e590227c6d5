"""A property that is worked out when first read.

Under Python 3.11, `functools.cached_property` has one lock for all instances. A thread that prepares a large
table inside such a property would hold up every other thread that reads it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property:
        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute = compute
            self._name = compute.__name__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            # Threads that race all get the first value.
            return instance.__dict__.setdefault(self._name, self._compute(instance))
