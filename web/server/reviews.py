"""Reviews that are worked out in the background, while a page shows how far they have got."""

import asyncio

from ...env.record import Record
from ...table.background import in_background
from ..pages import page
from ..replay_page import replay_of

_MOST_KEPT = 4
_PATIENCE = 1.5  # Seconds. A kept review is ready by then, and needs no waiting page.


class _Job:
    def __init__(self, record: Record, only: int | None, one_at_a_time: asyncio.Lock) -> None:
        self.done = self.total = 0
        self.task = asyncio.create_task(self._run(record, only, one_at_a_time))

    async def _run(self, record: Record, only: int | None, one_at_a_time: asyncio.Lock) -> str:
        async with one_at_a_time:  # Each one fills the cores, which the tables need too.
            done = await in_background(replay_of, record, True, only=only, progress=self._note)
        return done.html

    def _note(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Reviews:
    def __init__(self) -> None:
        self._jobs: dict[tuple[Record, int | None], _Job] = {}
        self._one_at_a_time = asyncio.Lock()

    async def page_of(self, record: Record, only: int | None) -> str:
        """The review, or until it is ready a page that asks again."""
        job = self._jobs.pop((record, only), None) or _Job(record, only, self._one_at_a_time)
        for old in [key for key, each in self._jobs.items() if each.task.done()][:-_MOST_KEPT]:
            del self._jobs[old]
        self._jobs[record, only] = job
        await asyncio.wait([job.task], timeout=_PATIENCE)
        if job.task.done():
            return job.task.result()
        return page("live/waiting", "Thirty-One: review", {"done": job.done, "total": job.total})
