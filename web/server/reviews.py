"""Reviews that are worked out in the background, while a page shows how far they have got."""

import asyncio

from ...env.record import Record
from ...table.background import in_background
from ..pages import page
from ..replay_page import replay_of

_PATIENCE = 1.5  # Seconds. A kept review is ready by then, and needs no waiting page.


class ReviewJob:
    def __init__(self, record: Record, only: int | None, one_at_a_time: asyncio.Lock) -> None:
        self._note(0, 0)
        self._task = asyncio.create_task(self._run(record, only, one_at_a_time))

    async def _run(self, record: Record, only: int | None, one_at_a_time: asyncio.Lock) -> str:
        async with one_at_a_time:  # Each one fills the cores, which the tables need too.
            done = await in_background(replay_of, record, True, only=only, progress=self._note)
        return done.html

    def _note(self, done: int, total: int) -> None:
        self._progress = {"done": done, "total": total}

    async def page(self) -> str:
        """The review, or until it is ready a page that asks again."""
        await asyncio.wait([self._task], timeout=_PATIENCE)
        if self._task.done():
            return self._task.result()
        return page("live/waiting", "Thirty-One: review", self._progress)
