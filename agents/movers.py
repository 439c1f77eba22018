"""How each kind of agent is asked for moves in a batch: what it is shown, and what is checked."""

import functools
from collections.abc import Callable

import numpy as np

from ..env.core.state import MAX_PLAYERS
from ..env.stepping.arena import Arena
from .adapters.guard import Guard, guarded
from .adapters.models import RecurrentAgent
from .adapters.trust import ONE_AT_A_TIME, may_see_states
from .base import Agent, BatchAgent, checked_action, for_game, name_of, seatable

Mover = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From rows of an arena, and a random key for each, to their movers' legal actions."""


def mover_for(agent: Agent, arena: Arena, name: str | None = None) -> Mover:
    seatable(agent, arena.rewards.shape[1], name)
    if not isinstance(agent, BatchAgent):
        return _ByViews(agent, arena, name or name_of(agent))
    if isinstance(agent, RecurrentAgent):
        return _WithMemory(agent, arena, name or name_of(agent))
    return functools.partial(guarded(agent, name).act_rows, arena.states)


class _WithMemory:
    """Each seat of each game has its own, which is wiped when the game restarts."""

    def __init__(self, agent: RecurrentAgent, arena: Arena, name: str) -> None:
        self.agent, self.arena = agent, arena
        self.guard = None if may_see_states(agent) else Guard(name)
        self.memory = np.zeros((len(arena.rows), MAX_PLAYERS, agent.memory_size), np.float32)
        self.episodes = np.zeros_like(arena.rows)

    def __call__(self, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        episodes, own = self.arena.episodes(rows), (rows, self.arena.movers(rows))
        self.memory[rows[episodes != self.episodes[rows]]] = 0
        self.episodes[rows] = episodes
        states, memory = self.arena.states, self.memory[own]
        if self.guard is None:
            actions, self.memory[own] = self.agent.recall(states, rows, keys, memory)
            return actions
        with self.guard.showing(states, rows) as visible:
            actions, self.memory[own] = self.agent.recall(visible, rows.copy(), keys, memory)
        return self.guard.legal(np.array(actions), states, rows)


class _ByViews:
    """Any other agent is asked about one view at a time, and is seated afresh in each episode."""

    def __init__(self, agent: Agent, arena: Arena, name: str) -> None:
        self.agent, self.arena, self.name = agent, arena, name
        arena.keep_finished_hands()
        self.seated: dict[tuple[int, int], tuple[int, Agent]] = {}

    def __call__(self, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        asked = zip(rows.tolist(), self.arena.episodes(rows).tolist(), keys.tolist(), strict=True)
        with ONE_AT_A_TIME:
            return np.array([self._ask(*each) for each in asked], dtype=np.int64)

    def _ask(self, row: int, episode: int, key: int) -> int:
        view = self.arena.view(row)
        if self.seated.get((row, view.seat), (None,))[0] != episode:
            self.seated[row, view.seat] = episode, for_game(self.agent, key)
        return checked_action(self.seated[row, view.seat][1], view, self.name)
