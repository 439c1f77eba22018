"""The scripted players. They are baselines that people cite, so their play must never change."""

import numpy as np

from ...env.core.state import STATE
from ..base import BatchAgent
from . import search_levels, simple_levels

_SIMPLE = {
    "random": simple_levels.RANDOM,
    "easy": simple_levels.EASY,
    "medium": simple_levels.MEDIUM,
}
_SEARCHING = {"hard": search_levels.HARD, "expert": search_levels.EXPERT}

LEVELS = ("easy", "medium", "hard", "expert")
SCRIPTED = (*_SIMPLE, *_SEARCHING)


class Level(BatchAgent):
    remembers = False

    def __init__(self, name: str, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.name = name
        self.quick = name in _SIMPLE

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = np.empty(len(rows), dtype=np.int64)
        if self.quick:
            simple_levels.act_rows(_SIMPLE[self.name], states, rows, keys, actions)
        else:
            worlds = np.zeros(2, dtype=STATE)
            search_levels.act_rows(_SEARCHING[self.name], states, rows, keys, actions, worlds)
        return actions
