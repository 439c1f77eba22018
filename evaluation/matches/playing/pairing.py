"""Playing a match's games: one at a time, or in batches where the agents allow it."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....agents import AgentError
from ....agents.base import agent_key
from ....agents.driver import Driver, count_up
from ....env.core.chance import key_from
from ....env.stepping.arena import Arena
from ..games import Asked, Fixture, Forfeit, Notes, PlayedGame, has_won, is_decided
from .entrants import Entrant
from .sides import Waiting

_NO_WAITING: tuple[Waiting, Waiting] = contextlib.nullcontext, contextlib.nullcontext


class Wins(NamedTuple):
    """Games whose moves nobody wants."""

    indices: np.ndarray
    won: np.ndarray


@dataclasses.dataclass(frozen=True)
class Pairing:
    """One agent against `players` - 1 copies of another."""

    fixture: Fixture
    entrants: tuple[Entrant, Entrant]
    forfeit: bool = False
    with_moves: bool = True
    """Otherwise a batch gives only `Wins`, which is faster."""

    @functools.cached_property
    def has_model(self) -> bool:
        return any(each.traits.model for each in self.entrants)

    @functools.cached_property
    def concurrency(self) -> int:
        return max(each.traits.concurrency for each in self.entrants)

    def play_game(
        self, index: int, waiting: tuple[Waiting, Waiting] = _NO_WAITING, shared: bool = False
    ) -> PlayedGame:
        """`shared` says that the agents are playing other games meanwhile."""
        fixture = self.fixture
        deal, agent_seat = divmod(index, fixture.players)
        game, moves, forfeit = fixture.start(deal), bytearray(), None
        asked: dict[int, Asked] = {}
        entrants = [self.entrants[seat != agent_seat] for seat in range(fixture.players)]
        seat = 0
        with contextlib.ExitStack() as stack:
            try:
                for seat in range(fixture.players):
                    if failure := entrants[seat].failure:
                        raise failure.with_traceback(None)
                sides = [
                    stack.enter_context(entrant.side(fixture.rules, wait))
                    for entrant, wait in zip(self.entrants, waiting, strict=True)
                ]
                for seat, entrant in enumerate(entrants):
                    alone = not shared and sum(map(entrant.shares_agent, entrants)) == 1
                    sides[seat != agent_seat].sit(seat, self._seed(entrant, deal, seat), alone)
                while not is_decided(game, agent_seat):
                    seat = game.to_move
                    side = sides[seat != agent_seat]
                    try:
                        action = side.move(game.view(seat))
                    finally:
                        if side.asked:
                            asked[len(moves)] = side.asked
                    game.step(action)
                    moves.append(action)
            except AgentError as error:
                if not self.forfeit:
                    raise
                forfeit = Forfeit.of(error, seat, len(moves))
        won = has_won(game, agent_seat, forfeit)
        return PlayedGame(fixture, index, bytes(moves), won, Notes(forfeit, asked))

    def _seed(self, entrant: Entrant, deal: int, seat: int) -> int:
        """Beside a model, the one that the driver would give it in a batch."""
        seed = self.fixture.seat_seed(deal, seat)
        return agent_key(seed) + 1 if self.has_model and not entrant.traits.batched else seed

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
