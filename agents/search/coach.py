"""The analysis, seated as a player."""

import numpy as np

from ...env import View
from ...env.support.checks import whole_number
from ..base import SeededAgent
from ..policy import PolicyAgent, shipped_policy
from .lookahead import try_moves

SAMPLES = 200
DOUBT = 0.25
"""A move is looked into only if the network gives it at least this probability."""
CLEARLY = 2.5
"""How many standard errors better a move must be to replace the network's."""


class Coach(SeededAgent):
    """Plays the network's move, unless playing the hand out shows a clearly better one."""

    name = "coach"
    remembers = False

    def __init__(self, seed: int | None = 0, samples: int = SAMPLES) -> None:
        super().__init__(seed)
        self.samples = whole_number(samples, "samples", 2, 100_000)
        self.network = PolicyAgent(shipped_policy())

    def act(self, view: View) -> int:
        key = self._next_key(view)
        usual = self.network.act_with_key(view, key)
        liked = self.network.preferences(view)
        rivals = [action for action, chance in liked.items() if chance >= DOUBT and action != usual]
        if not rivals:
            return usual
        chances = try_moves(
            self.network.policy, view, [usual, *rivals], self.samples, key
        ).win_chance
        gains = chances[1:] - chances[0]
        assured = gains.mean(axis=1) - CLEARLY * gains.std(axis=1, ddof=1) / np.sqrt(self.samples)
        return rivals[assured.argmax()] if assured.max() > 0 else usual
