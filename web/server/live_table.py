"""One table in play: it takes presses, lets the computers move, and tells every device."""

import asyncio
import contextlib
import copy
import functools
import os
import time
from collections.abc import AsyncIterator, Callable

from ...env.record import Record
from ...table.background import in_background
from ...table.controller import Pace, Stage, TableController
from ...table.hints import Hint, hint_for
from ...table.saves import GameInUseError
from ..drawing import Drawing, draw_advice, sparse
from .devices import Devices
from .links import SCREEN, Device, Links, kept_links, new_key

IN_USE = "This game is open in another window. Quit it there, and try again."
_PLAY_OUT_SECONDS = 0.2


class NotNowError(ValueError):
    """The request answers a position that has passed, or is not this device's to make."""


class LiveTable:
    """Its controller is touched only under `_lock`, and is changed only in `_change`."""

    def __init__(
        self, controller: TableController, links: Links, pace: Pace, report: Callable[[str], None]
    ) -> None:
        """`report` takes what only the host may read."""
        self.controller, self.links, self._pace, self._report = controller, links, pace, report
        controller.earlier_winners = links.winners
        controller.hands_seen = max(
            controller.hands_seen, min(links.hands_seen, controller.game.hands_played)
        )
        self.devices = Devices(controller, links.phones)
        self.last_finished: Record | None = None
        self._lock = asyncio.Lock()
        self._listeners: dict[asyncio.Event, Device] = {}
        self._fast = self._closed = False
        self._stopped_by = ""
        self._hint: tuple[str, asyncio.Future[Hint]] | None = None
        self._computers: asyncio.Task[None] | None = None
        self._showdown_limit: asyncio.Task[None] | None = None

    @property
    def position(self) -> str:
        """A press names the position that it answers, so that no press can count twice."""
        moves, hands = len(self.controller.record.moves), self.controller.hands_seen
        return f"{self.links.rematches}-{hands}-{moves}"

    @property
    def idle(self) -> bool:
        return not (self._listeners or self._computers or self._lock.locked())

    async def join(self, device: Device) -> None:
        """A page has opened or come back. The game may have gone on elsewhere meanwhile."""

        def sit_down() -> None:
            self._stopped_by = ""
            if isinstance(device, int) and device not in self.links.phones:
                self.links.phones.append(device)

        await self._change(None, sit_down)

    async def cover(self) -> None:
        async with self._lock:
            self.devices.cover()
            self._announce()

    def close(self) -> None:
        """Its pages are hung up on, and ask for their table again."""
        self._closed = True
        self._announce()

    async def state(self, device: Device) -> Drawing:
        async with self._lock:
            unsaved = self.controller.save_file.problem
            if unsaved and device is not SCREEN:
                unsaved = "There is a problem with saving. The host's screen says what it is."
            return self.devices.state(device) | sparse(
                position=self.position,
                screen=device is SCREEN,
                phones=sorted(self.links.phones),
                fast=self._fast,
                stopped=self._stopped_by,
                unsaved=unsaved,
            )

    async def states(self, key: str) -> AsyncIterator[Drawing]:
        """The present state and each later one, for as long as the key opens this table."""
        changed = asyncio.Event()
        try:
            while not self._closed and (devices := self.links.opened_by(key)):
                self._listeners[changed] = devices[0]
                changed.clear()
                yield await self.state(devices[0])
                await changed.wait()
        finally:
            self._listeners.pop(changed, None)

    async def press(self, device: Device, key: str, position: str) -> None:
        """`key` is as in the terminal."""
        if key == "f":
            self._fast = not self._fast
            self._announce()
        else:
            await self._change(position, functools.partial(self._press, device, key))

    async def hint(self, device: Device, position: str) -> Drawing:
        async with self._lock:
            if position != self.position or not self.devices.has_turn(device):
                raise NotNowError("The coach gives hints on your turn.")
            if self._hint is None or self._hint[0] != position:
                work = in_background(hint_for, self.controller.view())
                self._hint = position, asyncio.ensure_future(work)
            keys, thinking = self.controller.live_keys(), self._hint[1]
        moves, reason = await asyncio.shield(thinking)
        best = next(key for key, action in keys.items() if action == moves[0].action)
        return {**draw_advice(moves, reason), "key": best}

    async def take_back(self, seat: int) -> None:
        """The seat returns to the screen, and its old link stops working."""
        if seat not in self.links.seats:
            raise ValueError(f"no person sits in seat {seat}")

        def renew_link() -> None:
            self.links.seats[seat] = new_key()
            if seat in self.links.phones:
                self.links.phones.remove(seat)
                self.devices.cover()
                self.devices.ready -= {seat, SCREEN}

        await self._change(None, renew_link)

    def _press(self, device: Device, key: str) -> None:
        controller = self.controller
        if controller.stage is Stage.SHOWDOWN and key == "enter":
            self.devices.ready.add(device)
            if not self.devices.awaited() & set(self._listeners.values()):
                controller.leave_showdown()
        elif controller.stage is Stage.OVER and key == "n":
            self.devices.ready.add(device)
            if not self.devices.awaited():  # Even a phone that is away: it may be in the review.
                controller.rematch()
                self.links.rematches += 1
        elif self.devices.is_covered(device) and key == "enter":
            self.devices.lift_cover()
        elif self.devices.has_turn(device):
            controller.press(key)
        else:
            raise NotNowError("It is not your turn.")

    async def _change(self, position: str | None, step: Callable[[], None]) -> None:
        """Take the step and save it, and only then tell the devices."""
        async with self._lock:
            before = self.position
            try:
                await in_background(self._holding_the_file, position, step)
            finally:
                if self.position != before:
                    self.devices.ready.clear()
                self._set_going()

    def _holding_the_file(self, position: str | None, step: Callable[[], None]) -> None:
        """The file is held for one step at a time, so that a terminal may take the game over."""
        controller = self.controller
        try:
            controller.save_file.hold()
            if self.links.is_behind(kept_links()):
                self._closed = True
                raise NotNowError("The game has moved on.")
            if controller.save_file.changed_elsewhere:
                self._reload()
            if position not in (None, self.position):
                raise NotNowError("The game has moved on.")
            before = copy.deepcopy(self.links)
            step()
            self._keep_links(before)
        except GameInUseError:
            raise NotNowError(IN_USE) from None
        finally:
            controller.save_file.release()
            self._settle()

    def _reload(self) -> None:
        try:
            self.controller.reload()
        except ValueError as error:
            self._report(str(error))
            raise NotNowError("This game's file was changed, and cannot be played on.") from None

    def _settle(self) -> None:
        controller = self.controller
        if controller.stage is Stage.COVER:  # Each device has a cover of its own, or needs none.
            controller.lift_cover()
        self.devices.cover_after_turn()
        if controller.game.over:
            self.last_finished = controller.record

    def _keep_links(self, before: Links) -> None:
        controller, links, path = self.controller, self.links, self.controller.save_file.path
        links.path, links.seed = os.path.realpath(path) if path else "", controller.record.seed
        links.hands_seen = controller.hands_seen
        if links != before:
            links.keep()

    def _set_going(self) -> None:
        stage = self.controller.stage
        if stage in (Stage.COMPUTER, Stage.PLAY_OUT) and not (self._computers or self._stopped_by):
            self._computers = asyncio.create_task(self._computer_move(self.position))
        if not (stage is Stage.SHOWDOWN and self.devices.ready):
            self._showdown_limit = None
        elif self._showdown_limit is None:
            self._showdown_limit = asyncio.create_task(self._end_showdown(self.position))
        self._announce()

    def _announce(self) -> None:
        for changed in self._listeners:
            changed.set()

    async def _end_showdown(self, position: str) -> None:
        """One person who has walked away must not hold up the rest."""
        await asyncio.sleep(self._pace.showdown)
        with contextlib.suppress(NotNowError):
            await self._change(position, self.controller.leave_showdown)

    async def _computer_move(self, position: str) -> None:
        pause = self.controller.pause(self._pace, self._fast)
        action, _ = await asyncio.gather(in_background(self._choice), asyncio.sleep(pause))
        try:
            if action is not None:
                await self._change(position, functools.partial(self._play, action))
        except NotNowError as refusal:
            if position == self.position:
                self._stopped_by = str(refusal)
        async with self._lock:
            self._computers = None
            self._set_going()

    def _play(self, action: int) -> None:
        """With every person out, one change holds many moves."""
        controller, until = self.controller, time.monotonic() + _PLAY_OUT_SECONDS
        controller.play(action)
        while controller.stage is Stage.PLAY_OUT and time.monotonic() < until:
            if (following := self._choice()) is None:
                return
            controller.play(following)

    def _choice(self) -> int | None:
        title = self.controller.narrator.title(self.controller.game.to_move)
        try:
            return self.controller.computer_move()
        except BaseException as error:
            self._report(f"A table has stopped: {error}")  # It names the computer's cards.
            cause = type(error.__cause__).__name__ if error.__cause__ else "no legal move"
            self._stopped_by = (
                f"{title} failed ({cause}), so this table has stopped. The game is saved, "
                "and the terminal that runs the server has the details."
            )
            return None
