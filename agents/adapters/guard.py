"""A user's batched code is shown no hidden card, runs in one thread at a time, and is checked."""

import contextlib
import copy
from collections.abc import Iterator

import numpy as np

from ...env import Game, Rules, get_encoding
from ...env.core.state import STATE, States, from_bytes
from ...env.stepping.loops import first_illegal
from ...env.support.jit import compiled
from ...env.view import copy_visible
from ..base import AgentError, BatchAgent, blaming, illegal, name_of
from ..policy import LogitAgent, Scorer
from .models import checked_logits
from .trust import ONE_AT_A_TIME, has_our_encoding, is_ours, may_see_states


def guarded(agent: BatchAgent, name: str | None = None) -> BatchAgent:
    """An agent that plays as this one does, and can be handed whole states in any thread."""
    if may_see_states(agent):
        return agent
    name = name or name_of(agent)
    if is_ours(agent) and isinstance(agent, LogitAgent) and has_our_encoding(agent.policy):
        twin = copy.copy(agent)  # It stays a `LogitAgent`, whose probabilities a search can read.
        twin.policy = _GuardedScorer(agent.policy, name)
        return twin
    return _GuardedAgent(agent, name)


@compiled
def _show_movers(states: States, rows: np.ndarray, visible: States) -> None:
    for row in rows:
        copy_visible(states[row], states[row].table.to_move, visible[row])


class Guard:
    def __init__(self, name: str) -> None:
        self.name, self._visible = name, np.zeros(0, dtype=STATE)

    @contextlib.contextmanager
    def showing(self, states: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
        """States in which these rows hold what their movers see. Call the user's code inside."""
        with ONE_AT_A_TIME:
            if len(self._visible) != len(states):
                self._visible = np.zeros(len(states), dtype=STATE)
            _show_movers(states, rows, self._visible)
            try:
                with blaming(self.name):
                    yield self._visible
            finally:
                self._visible["hands"][rows] = 0

    def legal(self, chosen: np.ndarray, states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if chosen.shape != rows.shape or chosen.dtype.kind not in "iu":
            raise AgentError(
                f"agent {self.name} must return {len(rows)} whole numbers, one for each game, "
                f"not {chosen.dtype} of shape {chosen.shape}"
            )
        actions = chosen.astype(np.int64)
        if (wrong := first_illegal(states, rows, actions)) >= 0:
            game = Game.from_state(from_bytes(states[rows[wrong]].tobytes()), Rules())
            raise illegal(self.name, chosen[wrong], game.view(game.to_move))
        return actions


class _GuardedAgent(BatchAgent):
    def __init__(self, agent: BatchAgent, name: str) -> None:
        super().__init__()
        self.agent, self.name, self._guard = agent, name, Guard(name)

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        with self._guard.showing(states, rows) as visible:
            chosen = np.array(self.agent.act_rows(visible, rows.copy(), keys))
        return self._guard.legal(chosen, states, rows)


class _GuardedScorer:
    def __init__(self, policy: Scorer, name: str) -> None:
        self.encoding, self.temperature = policy.encoding, policy.temperature
        self._policy, self._guard = policy, Guard(name)

    def rows_logits(self, states: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        players = states["table"]["players"][rows].max(initial=2)
        legal = get_encoding(self.encoding, players).observe_rows(states, rows)[1]
        with self._guard.showing(states, rows) as visible:
            logits, masks = self._policy.rows_logits(visible, rows.copy())
            wanted = legal & (np.asarray(masks) != 0)  # It may forbid moves, but allow no more.
            masks = np.where(wanted.any(axis=1, keepdims=True), wanted, legal)
            return checked_logits(self._guard.name, logits, masks), masks
