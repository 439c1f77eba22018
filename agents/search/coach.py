"""The analysis, seated as a player."""

from ...env import View
from ...env.support.checks import whole_number
from ..base import SeededAgent
from .advice import credited_gains, examine, network
from .last_turn import is_last_turn

SAMPLES = 600
DOUBT = 0.1
"""Before the last turn, a move is looked into only if the network gives it this probability."""


class Coach(SeededAgent):
    """Plays the network's move, unless another is clearly better against varied rivals."""

    name = "coach"
    remembers = False

    def __init__(self, seed: int | None = 0, samples: int = SAMPLES) -> None:
        super().__init__(seed)
        self.samples = whole_number(samples, "samples", 2, 100_000)
        self.network = network()

    def act(self, view: View) -> int:
        key = self._next_key(view)
        usual, liked = self.network.act_with_key(view, key), self.network.preferences(view)
        least = 0 if is_last_turn(view) else DOUBT
        others = [action for action, chance in liked.items() if chance >= least and action != usual]
        if not others:
            return usual
        trial = examine(view, [usual, *others], usual, self.samples, key)
        gains = credited_gains(trial, usual, liked)
        return max(gains, key=gains.__getitem__)
