"""What each device at a table is sent: one seat's cards at most."""

from collections.abc import Collection

from ...env import SHOW
from ...table.controller import Stage, TableController, refusals
from ..drawing import Drawing, draw_player, draw_seats, draw_table, sparse
from .links import SCREEN, Device


class Devices:
    """Who plays where. People without a phone share the screen, behind a cover."""

    def __init__(self, controller: TableController, phones: Collection[int]) -> None:
        self._controller, self._phones = controller, phones
        self.ready: set[Device] = set()
        """Those that have finished with the showdown, or with the game's result."""
        self._uncovered: int | None = None
        self._last_uncovered: int | None = None

    def device_of(self, seat: int) -> Device:
        return seat if seat in self._phones else SCREEN

    def seats_at(self, device: Device) -> list[int]:
        """Those that are still in the game."""
        return [seat for seat in self._controller.people_in() if self.device_of(seat) == device]

    def awaited(self) -> set[Device]:
        return set(map(self.device_of, self._unready()))

    def _unready(self) -> list[int]:
        """While people play on, nobody who is out is awaited. A game's result is for everyone."""
        controller = self._controller
        players, over = controller.scene().players, controller.stage is Stage.OVER
        present = [seat for seat in controller.people if over or players[seat].cards]
        people = present if controller.game.over else controller.people_in() or present
        return [seat for seat in people if self.device_of(seat) not in self.ready]

    def viewer(self, device: Device) -> int | None:
        """The seat whose cards the device shows."""
        if device is not SCREEN:
            return device
        seats = self.seats_at(SCREEN)
        if seats and len(self._controller.people) == 1:
            return seats[0]
        return self._uncovered if self._uncovered in seats else None

    def has_turn(self, device: Device) -> bool:
        controller = self._controller
        return controller.stage is Stage.TURN and self.viewer(device) == controller.game.to_move

    def is_covered(self, device: Device) -> bool:
        controller = self._controller
        due = controller.stage is Stage.TURN and controller.game.to_move in self.seats_at(device)
        return due and not self.has_turn(device)

    def lift_cover(self) -> None:
        self._uncovered = self._last_uncovered = self._controller.game.to_move

    def cover(self) -> None:
        self._uncovered = None

    def cover_after_turn(self) -> None:
        """Unless one person has the screen to themselves."""
        alone = len(self.seats_at(SCREEN)) == 1 and not self._controller.game.over
        if not (alone or self.has_turn(SCREEN)):
            self._uncovered = None

    def state(self, device: Device) -> Drawing:
        controller, viewer = self._controller, self.viewer(device)
        game, front = controller.game, self._front(device)
        scene = controller.scene_for(viewer)
        winner = game.winner if controller.stage is Stage.OVER else None
        players = [draw_player(player, game.rules) for player in scene.players]
        return sparse(
            seats=draw_seats(controller.record),
            rules=game.rules.to_dict(),
            table={**draw_table(scene, winner), "players": players},
            front=front,
            says=controller.caption(front) or controller.last_turn(),
        ) | self._stage(device)

    def _front(self, device: Device) -> int:
        seats = self.seats_at(device) or self._controller.people
        if device is SCREEN and self.is_covered(device):
            return self._controller.game.to_move
        return next(
            seat
            for seat in (self.viewer(device), self._last_uncovered, seats[0])
            if seat is not None and (seat == device or seat in seats)
        )

    def _stage(self, device: Device) -> Drawing:
        controller = self._controller
        mover = controller.game.to_move
        if controller.stage is Stage.OVER:
            return self._result(device, "over") | {"says": ""}
        if controller.stage is Stage.SHOWDOWN:
            return self._result(device, "showdown")
        out = "You are out. " * (device is not SCREEN and not self.seats_at(device))
        if controller.stage in (Stage.COMPUTER, Stage.PLAY_OUT):
            return {"stage": "waiting", "prompt": out + controller.waiting()}
        if self.is_covered(device):
            return {"stage": "cover", "says": controller.news(mover)}
        if not self.has_turn(device):
            name = controller.narrator.names[mover]
            where = "on a phone" if mover in self._phones else "at the host's screen"
            return {"stage": "waiting", "prompt": f"{out}Waiting for {name}, who plays {where}…"}
        keys = controller.live_keys()
        ask = "Your turn. Tap the stock or the pile." if "d" in keys else "Throw a card."
        warning = controller.warning()
        return sparse(
            stage="turn",
            keys=list(keys),
            cursor=controller.likeliest_key(),
            show=SHOW in keys.values(),
            warning=warning,
            prompt=None if warning and "d" in keys else ask,
            refusals=refusals(keys, controller.view()),
            knockNote=controller.knock_note(),
        )

    def _result(self, device: Device, stage: str) -> Drawing:
        headline, verdict = self._controller.outcome()
        result = {"stage": stage, "headline": headline, "verdict": verdict}
        if device in self.ready and (unready := self._unready()):
            names = self._controller.narrator.listed(unready)
            return result | {"ready": True, "prompt": f"Waiting for {names}…"}
        asked = bool(self.ready) and stage == "over"
        return result | sparse(prompt=asked and "Another game starts when everyone is ready.")
