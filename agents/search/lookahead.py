"""Trying each move on the same sampled deals, with the network playing the rest of the hand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...env import View
from ...env.core.engine import step
from ...env.core.state import PLAYING, STATE, States
from ...env.core.win_chance import chance_table, lives_index
from ...env.support.jit import compiled
from ..policy import Policy, PolicyAgent
from .ranges import sample_worlds


class Outcomes(NamedTuple):
    """Both are [move, sample]."""

    win_chance: np.ndarray
    """The seat's chance of winning the game once the hand is over."""
    lost_life: np.ndarray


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
def _chances(states: States, seats: np.ndarray, chances: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(states)):
        table = states[row].table
        out[row] = chances[lives_index(table.lives), table.dealer, seats[row]]


def play_out(policy: Policy, worlds: np.ndarray, moves: np.ndarray, key: int) -> Outcomes:
    """Play each row of legal `moves`, [move, sample], in copies of `worlds`, to the hand's end."""
    network, samples = PolicyAgent(policy), len(worlds)
    states = np.tile(worlds.view(np.uint8), len(moves)).view(STATE)
    seats = states["table"]["to_move"].astype(np.int64)
    rows, chosen = np.arange(len(states), dtype=np.int64), moves.astype(np.int64).ravel()
    while len(rows := rows[: _play(states, rows, chosen)]):
        key += samples
        chosen = network.act_rows(states, rows, key + rows % samples)
    win_chance = np.empty(len(states))
    _chances(states, seats, chance_table(), win_chance)
    lost_life = states["table"]["lost"][np.arange(len(states)), seats] > 0
    return Outcomes(win_chance.reshape(moves.shape), lost_life.reshape(moves.shape))


def try_moves(
    policy: Policy, view: View, actions: Sequence[int], samples: int, key: int
) -> Outcomes:
    """`actions` must be legal in `view`."""
    rng = np.random.default_rng(key)
    worlds = sample_worlds(policy, view, samples, rng)
    moves = np.repeat(np.array(actions)[:, None], samples, axis=1)
    return play_out(policy, worlds, moves, int(rng.integers(2**62)))
