"""Playing many hands to their end at once, and saying how each ended for one seat."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...env.core.engine import step
from ...env.core.state import MADE_31, PLAYING, STATE, States
from ...env.core.win_chance import chance_table, lives_at, standing
from ...env.support.jit import compiled


class Player(Protocol):
    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray: ...


class Outcomes(NamedTuple):
    """How a hand ended for the seat that is being valued. Each is [move, deal]."""

    win_chance: np.ndarray
    """Of winning the game, once the hand is over."""
    lost_life: np.ndarray
    made_31: np.ndarray
    caught_knock: np.ndarray
    """A rival knocked, and paid for it."""


def copies(states: np.ndarray, times: int) -> np.ndarray:
    return np.tile(states.view(np.uint8), times).view(STATE)


def play_out(
    deals: np.ndarray, moves: np.ndarray, players: Sequence[Player], key: int
) -> np.ndarray:
    """[move, deal]: the hand's end, after each of the legal `moves` in a copy of its deal.

    The deals may come from different positions. A deal's copies share their random numbers.
    `players` are as for `play_on`, from the mover's seat on.
    """
    states, keys = copies(deals, len(moves)), itertools.count(key + len(deals), len(deals))
    seats = states["table"]["to_move"].astype(np.int64)
    step_rows(states, np.arange(len(states), dtype=np.int64), moves.astype(np.int64).ravel())
    play_on(states, seats, players, lambda rows: next(keys) + rows % len(deals))
    return states.reshape(moves.shape)


def play_on(
    states: np.ndarray,
    seats: np.ndarray,
    players: Sequence[Player],
    keys: Callable[[np.ndarray], np.ndarray],
) -> None:
    """Finish the hand in each of `states`. At each move, `keys` gives the rows in play a key each.

    The first of `players` has the row's seat in `seats`, the second the seat on its left, and so
    on. The last has all the seats that remain, so one player alone plays for everybody.
    """
    movers, sizes = states["table"]["to_move"], states["table"]["players"]
    rows = np.flatnonzero(states["table"]["ending"] == PLAYING)
    while len(rows):
        own_keys, chosen = keys(rows), np.empty_like(rows)
        if len(players) == 1:
            chosen[:] = players[0].act_rows(states, rows, own_keys)
        else:
            places = np.minimum((movers[rows] - seats[rows]) % sizes[rows], len(players) - 1)
            for place, player in enumerate(players):
                if len(turn := np.flatnonzero(places == place)):
                    chosen[turn] = player.act_rows(states, rows[turn], own_keys[turn])
        rows = rows[: step_rows(states, rows, chosen)]


def outcomes_of(ends: np.ndarray, deals: np.ndarray, chances: np.ndarray | None = None) -> Outcomes:
    """How `deals` came to their `ends`, for their movers. `chances` replaces `chance_table`."""
    found = np.empty((len(Outcomes._fields), ends.size))
    if chances is None:
        chances = chance_table(deals["table"]["players"][0])
    _judge(ends.reshape(-1), deals, chances, found)
    return Outcomes(*found.reshape(-1, *ends.shape))


@compiled
def step_rows(states: States, rows: np.ndarray, actions: np.ndarray) -> int:
    """Play one action in each of `rows`, and move the rows still in play to the front."""
    playing = 0
    for index in range(len(rows)):
        step(states[rows[index]], actions[index])
        rows[playing] = rows[index]
        playing += states[rows[index]].table.ending == PLAYING
    return playing


@compiled
def _judge(states: States, deals: States, values: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(states)):
        table, seat = states[row].table, deals[row % len(deals)].table.to_move
        out[0, row] = values[standing(lives_at(table), table.dealer, seat)]
        out[1, row] = table.lost[seat] > 0
        out[2, row] = table.ending == MADE_31 and table.lost[seat] == 0
        rivals_knock = table.knocker >= 0 and table.knocker != seat and table.ending != MADE_31
        out[3, row] = rivals_knock and table.lost[table.knocker] > 0
