"""The tables of one server: opening them, finding them by key, and closing idle ones."""

import asyncio
import copy
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ...agents import DESCRIPTIONS
from ...env.record import Record
from ...table.background import in_background
from ...table.controller import Pace, TableController
from ...table.saves import GameInUseError, SaveFile
from ...table.seating import check_resumable, portable
from ...table.setup import Setup, remember_setup
from ..drawing import LONGEST_NAME
from .links import SCREEN, Device, Links, kept_links
from .live_table import IN_USE, LiveTable, NotNowError

_MOST_OPEN = 32  # Past this, a table that nobody is at is closed. Its links open it again.


class Room:
    def __init__(self, agents: Sequence[str], pace: Pace, report: Callable[[str], None]) -> None:
        """`agents` are those that the host has named. No other code is ever loaded."""
        own = list(map(portable, agents))
        self.agents = list(dict.fromkeys([*DESCRIPTIONS, *own]))
        self.first_choice = own[0] if own else None
        self._pace, self._report = pace, report
        self._tables: list[LiveTable] = []
        self._opening = asyncio.Lock()

    async def deal(self, setup: Setup) -> LiveTable:
        def new_game() -> tuple[TableController, Links]:
            controller = TableController(setup.deal(), SaveFile(), LONGEST_NAME)
            remember_setup(setup)
            return controller, Links.new(controller.record)

        return await self._open(new_game)

    async def resume(self, path: Path) -> LiveTable:
        real = os.path.realpath(path)
        async with self._opening:
            self._close_overtaken(kept_links())
            if table := next((each for each in self._tables if each.links.path == real), None):
                await table.cover()
            return table or await self._open(functools.partial(self._saved_game, path))

    async def find(self, key: str) -> tuple[LiveTable, Device] | None:
        self._close_overtaken(kept := kept_links())
        tables = [table for table in self._tables if table.links.opened_by(key)]
        if not tables:
            try:
                tables = [
                    await self.resume(Path(each.path)) for each in kept if each.opened_by(key)
                ]
            except NotNowError:
                raise
            except ValueError as error:  # It names a file, which is not for a seat to know.
                self._report(str(error))
                raise NotNowError("This game cannot be opened any more.") from None
        found = ((table, device) for table in tables for device in table.links.opened_by(key))
        return next(found, None)

    def _close_overtaken(self, kept: list[Links]) -> None:
        """Another server may have taken a seat back. Its table is then read from the disk again."""
        for table in [table for table in self._tables if table.links.is_behind(kept)]:
            self._tables.remove(table)
            table.close()

    def _saved_game(self, path: Path) -> tuple[TableController, Links]:
        save_file = SaveFile(path, exists=True)
        try:
            save_file.hold()
            record = save_file.read()
            check_resumable(
                record, [seat.agent for seat in record.seats if seat.agent in self.agents]
            )
            return TableController(record, save_file, LONGEST_NAME), _links_of(path, record)
        except GameInUseError:
            raise NotNowError(IN_USE) from None
        finally:
            save_file.release()

    async def _open(self, load: Callable[[], tuple[TableController, Links]]) -> LiveTable:
        table = LiveTable(*await in_background(load), self._pace, self._report)
        await table.join(SCREEN)
        idle = [each for each in self._tables if each.idle]
        closed = idle[: max(len(self._tables) + 1 - _MOST_OPEN, 0)]
        self._tables = [each for each in (*self._tables, table) if each not in closed]
        return table


def _links_of(path: Path, record: Record) -> Links:
    """Old links never open another game that has taken the file's name."""
    game = os.path.realpath(path), record.seed
    found = (copy.deepcopy(kept) for kept in kept_links() if (kept.path, kept.seed) == game)
    return next(found, Links.new(record))
