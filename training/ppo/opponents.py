"""Who the learner meets: itself, its past, or fixed agents."""

import dataclasses
import threading
from collections.abc import Sequence

import numpy as np

from ...agents import Agent, Policy, PolicyAgent, checked_action, load_agent
from ...agents.base import BatchAgent, for_game
from ...env import Game, Rules
from ...env.core.state import from_bytes

SELF, PAST = "self", "past"


class _OneByOne(BatchAgent):
    """Any agent, asked about one view at a time. To it, each hand is a new game."""

    def __init__(self, agent: Agent, rules: Sequence[Rules]) -> None:
        self.agent, self.rules = agent, sorted(rules, key=lambda each: each.lives)
        self.seated: dict[tuple[int, int], tuple[int, Agent]] = {}
        self._lock = threading.Lock()

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        with self._lock:  # A user's agent need not be safe in threads.
            return self._ask(states, rows, keys)

    def _ask(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = np.empty(len(rows), dtype=np.int64)
        for index, row in enumerate(rows.tolist()):
            state = from_bytes(states[row].tobytes())
            table, episode = state[0]["table"], int(state[0]["key"])
            fitting = (r for r in self.rules if r.triple == table["triple"])
            game = Game.from_state(
                state, next(r for r in fitting if r.lives >= max(table["lives"]))
            )
            place = row, game.to_move
            if self.seated.get(place, (None,))[0] != episode:
                self.seated[place] = episode, for_game(self.agent, int(keys[index]))
            actions[index] = checked_action(self.seated[place][1], game.view(game.to_move))
        return actions


def _shaken(policy: Policy, noise: float, rng: np.random.Generator) -> Policy:
    """A copy with habits of its own: unlike a sampled slip, each of its errors recurs."""
    tensors = {
        name: each + noise * each.std() * rng.standard_normal(each.shape, np.float32)
        for name, each in sorted(policy.tensors.items())
        if name.startswith("policy.") and name.endswith(".weight")
    }
    return dataclasses.replace(policy, tensors=policy.tensors | tensors)


class Opponents:
    """Game g is played against entry g % len(entries), which fills every seat but seat 0."""

    def __init__(
        self, entries: Sequence[str | Agent], rules: Sequence[Rules], noise: float = 0.0
    ) -> None:
        self.noise = noise
        self.entries: list[str | BatchAgent] = []
        for entry in entries:
            if isinstance(entry, str) and entry in (SELF, PAST):
                self.entries.append(entry)
            else:
                agent = load_agent(entry)
                in_batches = isinstance(agent, BatchAgent)
                self.entries.append(agent if in_batches else _OneByOne(agent, rules))
        self.snapshots: list[Policy] = []

    def draw(self, games: int, rng: np.random.Generator) -> list[tuple[BatchAgent, np.ndarray]]:
        """For one rollout: each opponent other than the learner itself, and its games."""
        drawn = []
        for place, entry in enumerate(self.entries):
            if entry == PAST:
                past = self.snapshots[rng.integers(len(self.snapshots))]
                entry = PolicyAgent(_shaken(past, self.noise, rng) if self.noise else past)
            if isinstance(entry, BatchAgent):
                drawn.append((entry, np.arange(place, games, len(self.entries), dtype=np.int64)))
        return drawn
