"""The loop that plays a match's games, and the same for many games at once."""

import contextlib
import dataclasses
import functools
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....agents import AgentError
from ....agents.base import agent_key
from ....agents.driver import Driver, count_up
from ....env.core.chance import key_from
from ....env.stepping.arena import Arena
from ....env.support.cores import usable_cores
from ...games import Asked, Fixture, Forfeit, Notes, PlayedGame, game_file, has_won, is_decided
from .entrants import Entrant


class Wins(NamedTuple):
    """Games whose moves nobody wants."""

    indices: np.ndarray
    won: np.ndarray


class _Abandoned(KeyboardInterrupt):
    """Ends a game whose match has stopped. Nothing takes it for an agent's fault."""


@dataclasses.dataclass
class Pairing:
    """One agent against `players` - 1 copies of another."""

    fixture: Fixture
    entrants: list[Entrant]
    forfeit: bool = False
    move_seconds: float | None = None
    with_moves: bool = True
    """Otherwise a batch gives only `Wins`, which is faster."""
    folder: Path | None = None
    """Where a text agent's replies are kept."""

    def __post_init__(self) -> None:
        traits, self.stopped = [each.traits for each in self.entrants], threading.Event()
        self.here = all(each.agent is not None for each in self.entrants)
        self.has_model = any(each.model for each in traits)
        self.all_batched = all(each.batched for each in traits)
        self.alone = any(each.one_game_at_a_time for each in traits)
        self.concurrency = max(each.concurrency for each in traits)
        gains = self.all_batched or (self.has_model and not self.concurrency)
        self.in_batches = gains and self.here and not self.alone
        self._calls = [threading.Semaphore(each.concurrency or usable_cores()) for each in traits]

    def play(self, indices: np.ndarray) -> list[Any]:
        """These games, as `PlayedGame`s or `Wins`."""
        if self.in_batches:
            # A fault in a batch belongs to no one game, so those are then played one by one.
            with contextlib.suppress(*[AgentError] * self.forfeit):
                return self.play_batch(indices)
        return list(map(self.play_game, indices.tolist()))

    def play_game(self, index: int) -> PlayedGame:
        fixture = self.fixture
        deal, agent_seat = divmod(index, fixture.players)
        game, moves, forfeit, seat = fixture.start(deal), bytearray(), None, 0
        asked: dict[int, Asked] = {}
        sides, players = [each != agent_seat for each in range(fixture.players)], []
        with contextlib.ExitStack() as stack:
            try:
                for seat, side in enumerate(sides):  # noqa: B007
                    if failure := self.entrants[side].failure:
                        raise failure.with_traceback(None)
                for seat, side in enumerate(sides):
                    players.append(stack.enter_context(self._player(side, index, seat)))
                while not is_decided(game, agent_seat):
                    self._check_wanted()
                    player = players[seat := game.to_move]
                    try:
                        action = player.move(game.view(seat))
                    finally:
                        if player.asked:
                            asked[len(moves)] = player.asked
                    game.step(action)
                    moves.append(action)
            except AgentError as error:
                if not self.forfeit:
                    raise
                forfeit = Forfeit.of(error, seat, len(moves), self.move_seconds)
        won = has_won(game, agent_seat, forfeit)
        return PlayedGame(fixture, index, bytes(moves), won, Notes(forfeit, asked))

    def seed(self, side: int, deal: int, seat: int) -> int:
        """Beside a model, the one that the driver gives it in a batch."""
        seed, batched = self.fixture.seat_seed(deal, seat), self.entrants[side].traits.batched
        return agent_key(seed) + 1 if self.has_model and not batched else seed

    def _player(self, side: int, index: int, seat: int) -> contextlib.AbstractContextManager[Any]:
        fixture, entrant, deal = self.fixture, self.entrants[side], index // self.fixture.players
        keeps = entrant.traits.concurrency and self.folder
        replies = game_file(keeps, index, seat) if keeps else None
        game = self.seed(side, deal, seat), fixture.rules, fixture.deal_seed(deal), replies
        return entrant.player(seat, *game, functools.partial(self._waiting, side))

    @contextlib.contextmanager
    def _waiting(self, side: int) -> Iterator[None]:
        with self._calls[side]:
            self._check_wanted()
            yield

    def _check_wanted(self) -> None:
        if self.stopped.is_set():
            raise _Abandoned

    def play_batch(self, indices: np.ndarray) -> list[Wins] | list[PlayedGame]:
        """The same games as `play_game` plays, all at once."""
        fixture, seats = self.fixture, range(self.fixture.players)
        deals, places = np.unique(indices // fixture.players, return_inverse=True)
        deals = deals.tolist()
        deal_keys = [key_from(fixture.deal_seed(each), "deal") for each in deals]
        seat_keys = [[agent_key(fixture.seat_seed(each, seat)) for seat in seats] for each in deals]
        keys = np.array(seat_keys, np.int64)[places]
        kind = _RecordingArena if self.with_moves else Arena
        arena = kind(len(keys), [(fixture.players, fixture.rules)], "compact", "win", "raise")
        driver = Driver(arena)
        agent, opponent = (driver.add(each.agent, each.name) for each in self.entrants)  # pyright: ignore[reportArgumentType]
        driver.followed[:] = indices % fixture.players
        driver.seating[:] = opponent
        driver.seating[arena.rows, driver.followed] = agent
        arena.begin(arena.rows, np.array(deal_keys, np.int64)[places])
        driver.play_on(lambda rows: count_up(keys, arena, rows))
        won = arena.states["table"]["winner"] == driver.followed
        if not isinstance(arena, _RecordingArena):
            return [Wins(indices, won)]
        games = zip(indices.tolist(), arena.moves(), won.tolist(), strict=True)
        return [PlayedGame(fixture, *game) for game in games]


class _RecordingArena(Arena):
    @functools.cached_property
    def _played(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(self.rows[:0], np.zeros(0, np.uint8))]

    def play(self, rows: np.ndarray, actions: np.ndarray) -> None:
        self._played.append((rows.copy(), actions.astype(np.uint8)))
        super().play(rows, actions)

    def moves(self) -> Iterator[bytes]:
        """Each game's, in order."""
        rows, actions = map(np.concatenate, zip(*self._played, strict=True))
        ends = np.bincount(rows, minlength=len(self.rows)).cumsum()
        return map(bytes, np.split(actions[rows.argsort(kind="stable")], ends[:-1]))
