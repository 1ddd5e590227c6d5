"""Gets the kernels ready in the background, while the page is already served."""

import asyncio
import gc
import threading
import time

from descentlab.api.errors import Refusal
from descentlab.api.log import log, log_crash
from descentlab.messages import say
from descentlab.runtime.limits import limits
from descentlab.runtime.warmup import warm_up


class Startup:
    def __init__(self) -> None:
        self.ready = False
        self._failed = False
        self._compiled: tuple[int, int] | None = None

    def begin(self) -> None:
        threading.Thread(target=self._prepare, name="warm-up", daemon=True).start()

    def _prepare(self) -> None:
        try:
            warm_up(self._report)
        except Exception as error:
            log_crash(error)
            self._failed = True
            return
        gc.freeze()  # What exists now lives for ever, and collections need not walk it.
        self.ready = True
        log.info(say("server.ready"))

    def _report(self, done: int, total: int) -> None:
        if self._compiled is None or done * 4 // total > self._compiled[0] * 4 // total:
            log.info(say("server.compiling", done=done, total=total))
        self._compiled = done, total

    def refusal(self) -> Refusal:
        if self._failed:
            return Refusal(503, "server.failed_to_start", retry_after=60)
        if self._compiled is None:
            return Refusal(503, "server.loading", retry_after=1)
        done, total = self._compiled
        return Refusal(503, "server.compiling", retry_after=1, done=done, total=total)

    async def finished(self) -> None:
        """Holds a request until it can be answered, for as long as the time limit."""
        deadline = time.monotonic() + limits().max_seconds + 60
        while not self.ready:
            if self._failed or time.monotonic() > deadline:
                raise self.refusal()
            await asyncio.sleep(0.01)


startup = Startup()
