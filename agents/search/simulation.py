"""Playing many hands to their end at once, and saying how each ended for one seat."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...env.core.engine import step
from ...env.core.state import MADE_31, PLAYING, STATE, States
from ...env.core.win_chance import chance_table, lives_index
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
    deals: np.ndarray,
    moves: np.ndarray,
    players: Sequence[Player],
    key: int,
    values: np.ndarray | None = None,
) -> Outcomes:
    """Play each row of legal `moves`, [move, deal], in copies of `deals`, to the hand's end.

    The deals may come from different positions, and each is valued for its mover. A deal's copies
    share their random numbers. `players` are as for `play_on`, and `values` as for `outcomes_of`.
    """
    states, keys = copies(deals, len(moves)), itertools.count(key + len(deals), len(deals))
    seats = states["table"]["to_move"].astype(np.int64)
    step_rows(states, np.arange(len(states), dtype=np.int64), moves.astype(np.int64).ravel())
    play_on(states, seats, players, lambda rows: next(keys) + rows % len(deals))
    return Outcomes(*outcomes_of(states, seats, values).reshape(-1, *moves.shape))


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
        places = np.minimum((movers[rows] - seats[rows]) % sizes[rows], len(players) - 1)
        for place, player in enumerate(players):
            if (turn := places == place).any():
                chosen[turn] = player.act_rows(states, rows[turn], own_keys[turn])
        rows = rows[: step_rows(states, rows, chosen)]


def outcomes_of(
    states: np.ndarray, seats: np.ndarray, values: np.ndarray | None = None
) -> np.ndarray:
    """[field of `Outcomes`, row], for hands that have ended.

    `values` gives the chance of winning from the lives that are left. It is laid out as
    `chance_table`, which is the default.
    """
    found = np.empty((len(Outcomes._fields), len(states)))
    _judge(states, seats, chance_table() if values is None else values, found)
    return found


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
def _judge(states: States, seats: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(states)):
        table, seat = states[row].table, seats[row]
        out[0, row] = values[lives_index(table.lives), table.dealer, seat]
        out[1, row] = table.lost[seat] > 0
        out[2, row] = table.ending == MADE_31 and table.lost[seat] == 0
        rivals_knock = table.knocker >= 0 and table.knocker != seat and table.ending != MADE_31
        out[3, row] = rivals_knock and table.lost[table.knocker] > 0
