"""`descentlab`, with one more endpoint that does what no real request should."""

import os
import sys
import time
from pathlib import Path

from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.schema.modelling import Request

COMMAND = [sys.executable, __file__]
KEPT = []
FAILURES = {
    "crash": KeyError("private cell"),
    "memory": MemoryError(),
    "input": InputError("validation.missing", ("start",), field="`start`"),
}


class Deed(Request):
    diary: str | None = None  # A file, to which each try adds its process id.
    megabytes: int = 0
    keeps: bool = False  # As a cache does.
    seconds: float = 0  # Of processor time.
    until_exists: str | None = None
    polite: bool = True
    end: str | None = None
    answer_bytes: int = 1


def misbehave(deed: Deed, context: Context) -> str:
    try:
        return _misbehave(deed, context)
    finally:
        if deed.diary:
            Path(f"{deed.diary}.left").touch()


def _misbehave(deed, context):
    if deed.diary:
        with Path(deed.diary).open("a") as diary:
            print(os.getpid(), file=diary)
    held = [b"x" * (1 << 20) for _ in range(deed.megabytes)]
    until = time.process_time() + deed.seconds
    while time.process_time() < until or (deed.until_exists and not Path(deed.until_exists).exists()):
        if not deed.polite:
            sum(range(10**15))  # One call, which keeps the GIL.
        if not context.watch.proceed(0.5):
            raise InputError("reading.too_slow", ("file",))
    KEPT[:] = held if deed.keeps else []
    del held
    if deed.end == "death":
        os._exit(1)
    if deed.end:
        raise FAILURES[deed.end]
    return "x" * deed.answer_bytes


if __name__ == "__main__":
    from descentlab.api.operations import expose
    from descentlab.api.routes.runs import router
    from descentlab.cli import main

    expose(router, "/deeds", misbehave, "Misbehave")
    sys.exit(main())
