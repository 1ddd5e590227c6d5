"""Drops a client that doesn't read, since its answer would hold memory for ever."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from descentlab.api.settings import settings


class ImpatientProtocol(HttpToolsProtocol):
    _stall: asyncio.TimerHandle | None = None

    def _expect_progress(self, unsent_before: float) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent < unsent_before:
            self._stall = self.loop.call_later(settings().stall_seconds, self._expect_progress, unsent)
        else:
            self.transport.abort()

    def _stop_expecting(self) -> None:
        if self._stall:
            self._stall.cancel()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._expect_progress(float("inf"))

    def resume_writing(self) -> None:
        self._stop_expecting()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_expecting()
        super().connection_lost(exc)
