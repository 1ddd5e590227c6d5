"""Failures that are the request's and not the program's. Each carries a sentence from the catalogue."""

from typing import Any

from descentlab.messages import say

Location = tuple[str | int, ...]


class InputError(ValueError):
    """`loc` is the path to the field at fault, within the request. `arguments` fill in the sentence."""

    status = 422

    def __init__(self, key: str, loc: Location = (), /, **arguments: Any) -> None:
        super().__init__(key, loc)
        self.key = key
        self.loc = loc
        self.arguments = arguments

    def __str__(self) -> str:
        return say(self.key, **self.arguments)


class NotFoundError(InputError):
    status = 404


class TooLargeError(InputError):
    status = 413


class StorageFullError(InputError):
    status = 507
