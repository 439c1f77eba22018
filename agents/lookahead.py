"""Trying each move on the same sampled deals, with the network playing the rest of the hand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..env import View
from ..env.engine import step
from ..env.jit import compiled
from ..env.state import PLAYING, STATE
from ..env.win_chance import chance_table, lives_index
from .beliefs import sample_worlds
from .policy import Policy, PolicyAgent


class Outcomes(NamedTuple):
    """Both are [move, sample]."""

    win_chance: np.ndarray
    """The seat's chance of winning the game once the hand is over."""
    lost_life: np.ndarray


@compiled
def _play(states: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> int:
    """Play one action in each of `rows`, and move the rows still in play to the front."""
    playing = 0
    for index in range(len(rows)):
        step(states[rows[index]], actions[index])
        rows[playing] = rows[index]
        playing += states[rows[index]].table.ending == PLAYING
    return playing


@compiled
def _chances(states: np.ndarray, seat: int, chances: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(states)):
        table = states[row].table
        out[row] = chances[lives_index(table.lives), table.dealer, seat]


def try_moves(
    policy: Policy, view: View, actions: Sequence[int], samples: int, key: int
) -> Outcomes:
    """`actions` must be legal in `view`."""
    rng, network = np.random.default_rng(key), PolicyAgent(policy)
    worlds = sample_worlds(policy, view, samples, rng)
    states = np.tile(worlds.view(np.uint8), len(actions)).view(STATE)
    rows = np.arange(len(states), dtype=np.int64)
    chosen = np.repeat(np.array(actions, dtype=np.int64), samples)
    while len(rows := rows[: _play(states, rows, chosen)]):
        chosen = network.act_rows(states, rows, rng.integers(2**62) + rows % samples)
    win_chance = np.empty(len(states))
    _chances(states, view.seat, chance_table(), win_chance)
    lost_life = states["table"]["lost"][:, view.seat] > 0
    return Outcomes(win_chance.reshape(-1, samples), lost_life.reshape(-1, samples))
