"""The players that the coach imagines. A search against one network finds its flaws."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from ...env.core.cards import KNOCK
from ...env.core.engine import left_of
from ...env.core.scoring import half_points
from ...env.core.state import States
from ...env.support.jit import compiled
from ..policy import Policy, PolicyAgent, shipped_policy, with_parameter_noise
from ..scripted.levels import Level
from .simulation import Player

NOISE = 0.3


class Rival(NamedTuple):
    reader: Policy
    """Its past moves are taken to be like this network's."""
    players: tuple[Player, ...]
    """Who plays on: for the seat that is being advised, and then for the others if they differ."""


@compiled
def _forbid_hopeless_knocks(states: States, rows: np.ndarray, masks: np.ndarray) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        table = state.table
        own = half_points(state.hands[table.to_move], table.triple)
        seat = left_of(table, table.to_move)
        while seat != table.to_move and half_points(table.known[seat], table.triple) > own:
            seat = left_of(table, seat)
        masks[index, KNOCK] &= seat != table.to_move


class Sensible(PolicyAgent):
    """A network that never knocks when the cards that it saw taken already beat it.

    Such positions are too rare in self-play for a network to have learned them.
    """

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        logits, masks = self.policy.rows_logits(states, rows)
        _forbid_hopeless_knocks(states, rows, masks)
        return self.chosen((logits, masks), states, rows, keys)


def network() -> Sensible:
    """What the coach plays, unless something else is clearly better."""
    return Sensible(shipped_policy())


@functools.cache
def rivals() -> tuple[Rival, ...]:
    """The shipped network, three independent runs, a noisy copy of one, and Medium."""
    net, small = shipped_policy(), [shipped_policy(f"rival-{n}") for n in (1, 2, 3)]
    rng = np.random.default_rng(31)
    noisy, wide = (with_parameter_noise(each, NOISE, rng) for each in (small[0], small[0].wide))
    noisy = dataclasses.replace(noisy, wide=wide)
    networks = (Rival(each.policy, (each,)) for each in map(Sensible, (net, *small, noisy)))
    # Medium reads nothing into a move, so no bluff works on it.
    return *networks, Rival(small[1], (Sensible(small[1]), Level("medium")))
