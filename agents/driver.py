"""The one loop in which seated agents move in many games: matches, `make_vec` and rollouts."""

from collections.abc import Callable

import numpy as np

from ..env.core.state import MAX_PLAYERS, NOBODY, PLAYING, States
from ..env.stepping.arena import Arena
from ..env.support.jit import compiled
from .base import Agent
from .movers import Mover, mover_for

CALLER = -1


@compiled
def _waiting_for(
    player: int,
    games: np.ndarray,
    states: States,
    seating: np.ndarray,
    followed: np.ndarray,
    done: np.ndarray,
    rows: np.ndarray,
) -> int:
    """List the `games` in which `player` is to move, and end those that are decided."""
    found = 0
    for row in games:
        table = states[row].table
        out = followed[row] != NOBODY and table.lives[followed[row]] == 0
        done[row] |= out or table.ending != PLAYING
        if not done[row] and seating[row, table.to_move] == player:
            rows[found] = row
            found += 1
    return found


def count_up(seat_keys: np.ndarray, arena: Arena, rows: np.ndarray) -> np.ndarray:
    """The movers' next keys. Each counts up from its own, as an agent in one game does."""
    movers = rows, arena.movers(rows)
    seat_keys[movers] = keys = seat_keys[movers] + 1
    return keys


class Driver:
    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.seating = np.full((len(arena.rows), MAX_PLAYERS), CALLER, dtype=np.int64)
        """[game, seat]: the number that `add` gave its agent, or CALLER."""
        self.followed = np.full(len(arena.rows), NOBODY, dtype=np.int64)
        """For each game, a seat whose going out ends it."""
        self._movers: dict[int, Mover] = {}

    def add(self, agent: Agent, name: str | None = None) -> int:
        player = max(self._movers, default=CALLER) + 1
        self._movers[player] = mover_for(agent, self.arena, name)
        return player

    def drop_unseated(self) -> None:
        self._movers = {key: each for key, each in self._movers.items() if key in self.seating}

    def play_round(
        self, keys: Callable[[np.ndarray], np.ndarray], part: slice = slice(None)
    ) -> bool:
        """Let each agent move once wherever it is waited for, and say whether any did.

        `keys(rows)` gives a random key for each of those moves. Threads may each take a `part`.
        """
        arena, moved = self.arena, False
        games = arena.rows[part]
        for player, move in self._movers.items():
            rows = np.empty_like(games)
            tables = arena.states, self.seating, self.followed, arena.done
            if len(rows := rows[: _waiting_for(player, games, *tables, rows)]):
                arena.play(rows, move(rows, keys(rows)))
                moved = True
        return moved

    def play_on(self, keys: Callable[[np.ndarray], np.ndarray]) -> None:
        """Play until every game is over, or waits for the caller."""
        while self.play_round(keys):
            pass
