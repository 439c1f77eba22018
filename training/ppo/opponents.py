"""Who the learner meets: itself, its past, or fixed agents."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...agents import Agent, load_agent
from ...agents.base import remembers
from .network import Snapshot

SELF, PAST = "self", "past"


def _shaken(policy: Any, noise: float, rng: np.random.Generator) -> Snapshot:
    """A copy with habits of its own: unlike a sampled slip, each of its errors recurs."""
    tensors = {
        name: each + noise * each.std() * rng.standard_normal(each.shape, np.float32)
        for name, each in sorted(policy.tensors.items())
        if name.startswith("policy.") and "weight" in name and each.ndim > 1
    }
    return dataclasses.replace(policy, tensors=policy.tensors | tensors)


class Opponents:
    """Game g is played against entry g % len(entries), which fills every seat but seat 0."""

    def __init__(self, entries: Sequence[str | Agent], noise: float = 0.0) -> None:
        self.entries = [each if each in (SELF, PAST) else load_agent(each) for each in entries]
        self.noise = noise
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
                entry = (_shaken(past, self.noise, rng) if self.noise else past).agent()
            if not isinstance(entry, str):
                drawn.append((entry, np.arange(place, games, len(self.entries))))
        return drawn
