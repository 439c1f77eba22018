"""Trying moves on the same deals, with agents playing the rest of the hand."""

from typing import NamedTuple, Protocol

import numpy as np

from ...env.core.engine import step
from ...env.core.state import MADE_31, PLAYING, STATE, States
from ...env.core.win_chance import chance_table, lives_index
from ...env.support.jit import compiled


class Player(Protocol):
    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray: ...


class Outcomes(NamedTuple):
    """How a hand ended for the seat that moved first. Each is [move, deal]."""

    win_chance: np.ndarray
    """Of winning the game, once the hand is over."""
    lost_life: np.ndarray
    made_31: np.ndarray
    caught_knock: np.ndarray
    """A rival knocked, and paid for it."""


@compiled
def _play(states: States, rows: np.ndarray, actions: np.ndarray) -> int:
    """Play one action in each of `rows`, and move the rows still in play to the front."""
    playing = 0
    for index in range(len(rows)):
        step(states[rows[index]], actions[index])
        rows[playing] = rows[index]
        playing += states[rows[index]].table.ending == PLAYING
    return playing


@compiled
def judge(states: States, seats: np.ndarray, chances: np.ndarray, out: np.ndarray) -> None:
    """`out` gets the fields of `Outcomes`, for hands that have ended."""
    for row in range(len(states)):
        table, seat = states[row].table, seats[row]
        out[0, row] = chances[lives_index(table.lives), table.dealer, seat]
        out[1, row] = table.lost[seat] > 0
        out[2, row] = table.ending == MADE_31 and table.lost[seat] == 0
        rivals_knock = table.knocker >= 0 and table.knocker != seat and table.ending != MADE_31
        out[3, row] = rivals_knock and table.lost[table.knocker] > 0


def copies(worlds: np.ndarray, times: int) -> np.ndarray:
    return np.tile(worlds.view(np.uint8), times).view(STATE)


def play_out(
    own: Player,
    rival: Player,
    worlds: np.ndarray,
    moves: np.ndarray,
    key: int,
    chances: np.ndarray | None = None,
) -> Outcomes:
    """Play each row of legal `moves`, [move, deal], in copies of `worlds`, to the hand's end.

    `own` plays on for the mover, and `rival` for the rest. `chances` values the lives left.
    """
    states, deals = copies(worlds, len(moves)), len(worlds)
    movers = states["table"]["to_move"]
    seats = movers.astype(np.int64)
    rows, chosen = np.arange(len(states), dtype=np.int64), moves.astype(np.int64).ravel()
    while len(rows := rows[: _play(states, rows, chosen)]):
        key += deals
        keys, chosen = key + rows % deals, np.empty_like(rows)
        mine = (movers[rows] == seats[rows]) | (own is rival)
        for player, turn in ((own, mine), (rival, ~mine)):
            if turn.any():
                chosen[turn] = player.act_rows(states, rows[turn], keys[turn])
    found = np.empty((len(Outcomes._fields), len(states)))
    judge(states, seats, chance_table() if chances is None else chances, found)
    return Outcomes(*found.reshape(-1, *moves.shape))
