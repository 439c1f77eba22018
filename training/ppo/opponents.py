"""Who the learner meets: itself, its past, or fixed agents."""

from collections.abc import Sequence

import numpy as np

from ...agents import Agent, PolicyAgent, load_agent
from ...agents.base import remembers
from ...agents.policy import with_parameter_noise
from ...agents.scripted.levels import Level
from .network import Snapshot

SELF, PAST = "self", "past"


class Opponents:
    """Game g is played against entry g % len(entries), which fills every seat but seat 0."""

    def __init__(self, entries: Sequence[str | Agent], noise: float = 0.0) -> None:
        self.entries = [each if each in (SELF, PAST) else load_agent(each) for each in entries]
        self.noise = noise
        self.built_in = all(type(each) in (str, Level, PolicyAgent) for each in self.entries)
        self.snapshots: list[Snapshot] = []

    @property
    def can_remember(self) -> bool:
        return any(remembers(each) for each in self.entries if not isinstance(each, str))

    def draw(self, games: int, rng: np.random.Generator) -> list[tuple[Agent, np.ndarray]]:
        """For one rollout: each opponent other than the learner itself, and its games."""
        drawn = []
        for place, entry in enumerate(self.entries):
            if entry == PAST:
                past = self.snapshots[rng.integers(len(self.snapshots))]
                if self.noise:
                    past = with_parameter_noise(past, self.noise, rng)
                entry = past.agent()
            if not isinstance(entry, str):
                drawn.append((entry, np.arange(place, games, len(self.entries))))
        return drawn
