"""The bodies and answers that the server itself holds. They count against the workers' budget."""

from mmap import mmap

from descentlab.api.errors import Refusal, busy
from descentlab.runtime.limits import limits

PIECE_BYTES = 1 << 18  # What is read or written at a time. No request is refused for holding one.
_SHARE = 0.25  # Of the budget, so that answers that nobody reads leave room to work.

Buffer = bytes | mmap  # A mapping goes back to the system when it is dropped, as the heap's blocks may not.


class Claim:
    """One body's or answer's bytes, until it is closed."""

    total = 0

    def __init__(self) -> None:
        self._size = self._counted = 0

    def grow(self, size: int) -> None:
        self._size += size
        if self._size <= PIECE_BYTES:
            return
        others, budget = Claim.total - self._counted, limits().max_working_bytes
        if 2 * self._size > budget:  # The worker holds a copy.
            raise Refusal(413, "server.out_of_memory")
        if others and others + self._size > _SHARE * budget:
            raise busy()
        self._counted, Claim.total = self._size, others + self._size

    def close(self) -> None:
        Claim.total -= self._counted
        self._counted = 0
