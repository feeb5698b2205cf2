"""Gathers the frames that arrive in one turn of the event loop, and steps the engine on them."""

import asyncio
from collections.abc import Callable
from time import perf_counter
from typing import Protocol

import numpy as np

from farwalk.engine import Engine
from farwalk.service.outbox import Outbox
from farwalk.tracking.frame import FRAME
from farwalk.wire.frames import bytes_of

# The slow work is not needed before a walker's next frame, and costs less done for many at once.
CATCH_UP_EVERY_S = 0.007


class Asker(Protocol):
    outbox: Outbox  # its `fill` is `Batcher.flush`
    fail: Callable[[Exception], None]

    def answer(self, replies: memoryview, row: int) -> None: ...


class Batcher:
    """It never waits to fill a batch, and never waits for a stream."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        frames = np.zeros(len(engine.walkers), FRAME)
        self._first = [frames[:count] for count in range(len(frames) + 1)]
        self.rows, self._replies = bytes_of(frames), bytes_of(engine.replies)
        self._askers: list[Asker] = []
        self._behind: set[Asker] = set()  # who sent a frame since the engine last caught up
        self._catch_up_at_s = 0.0
        self._call_soon = asyncio.get_running_loop().call_soon

    def reserve(self, asker: Asker) -> int:
        """The row of `rows` to write the asker's frame to, before the next await."""
        if asker in self._behind:
            self.flush()
            self._catch_up()
        # A writer who flushes has its reply in hand, which saves a turn of the event loop.
        if not (self._askers or asker.outbox.wake()):
            self._call_soon(self.flush)
        self._behind.add(asker)
        self._askers.append(asker)
        return len(self._askers) - 1

    def flush(self) -> None:
        """Answer the waiting frames. Call it before anything that must come after them."""
        if not (askers := self._askers):
            return
        self._askers = []
        try:
            self._engine.answer(self._first[len(askers)])
        except Exception as error:
            # Their state is in doubt and nothing tells whose fault it was, so they all reconnect.
            for asker in askers:
                asker.fail(error)
            return
        for row, asker in enumerate(askers):
            try:
                asker.answer(self._replies, row)
            except Exception as error:  # whatever it is, it must not cost the others their replies
                asker.fail(error)
        if (now_s := perf_counter()) > self._catch_up_at_s:
            self._catch_up_at_s = now_s + CATCH_UP_EVERY_S
            self._call_soon(self._catch_up)  # after the writers, so that the replies leave first

    def _catch_up(self) -> None:
        self._behind = set(self._askers)
        self._engine.catch_up()
