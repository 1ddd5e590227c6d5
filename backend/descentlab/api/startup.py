"""Gets the kernels and the workers ready in the background, while the page is already served."""

import asyncio
import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from descentlab.api.errors import Refusal
from descentlab.api.log import log, log_crash
from descentlab.api.workers.pool import Pool
from descentlab.messages import say
from descentlab.runtime.limits import limits
from descentlab.runtime.warmup import warm_up


class Startup:
    pool: Pool

    def __init__(self) -> None:
        self.ready = False
        self._failed = False
        self._compiled: tuple[int, int] | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        self.pool = Pool()
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._prepare, args=(loop,), name="warm-up", daemon=True).start()
        try:
            yield
        finally:
            self.pool.stop()

    def _prepare(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            warm_up(self._report)  # First, or each worker would compile for itself.
            asyncio.run_coroutine_threadsafe(self.pool.start(), loop).result()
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
        if self._failed or self.pool.roster.is_failing:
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
