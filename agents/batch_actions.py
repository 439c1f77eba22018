"""What an agent would play in each game of a batch: the work behind `BatchEnv.actions`."""

import numpy as np

from ..env.core.cards import NUM_ACTIONS
from ..env.stepping.arena import Arena
from .loading import AgentLike, load_agent
from .movers import mover_for


class BatchActions:
    def __init__(self, agent: AgentLike, arena: Arena) -> None:
        self.given, self.arena = agent, arena  # Holding the agent keeps its `id` from reuse.
        self._move = mover_for(load_agent(agent), arena)
        self._step, self._actions = -1, arena.rows

    def __call__(self, step: int) -> np.ndarray:
        """Asked twice at one `step`, it answers the same, and remembers the position once."""
        states, rows = self.arena.states, self.arena.rows
        if step != self._step:
            keys = np.random.default_rng(step).integers(2**62, size=len(rows))
            actions, encoding = self._move(rows, keys), self.arena.encoding
            if encoding.num_actions != NUM_ACTIONS:
                actions = (encoding.meanings(states, rows) == actions[:, None]).argmax(axis=1)
            self._step, self._actions = step, actions
        return self._actions.copy()
