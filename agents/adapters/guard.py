"""A user's `BatchAgent` is shown no hidden card, and each of its moves is checked."""

import threading

import numpy as np

from ...env import Game, Rules
from ...env.core.state import STATE, States, from_bytes
from ...env.stepping.loops import first_illegal
from ...env.support.jit import compiled
from ...env.view import copy_visible
from ..base import AgentError, BatchAgent, blaming, illegal, name_of


def guarded(agent: BatchAgent, name: str | None = None) -> BatchAgent:
    """The agent itself if it is this package's own. A user's subclass of one is not."""
    trusted = type(agent).__module__.startswith("thirtyone.")
    return agent if trusted else _Guard(agent, name or name_of(agent))


@compiled
def _show_movers(states: States, rows: np.ndarray, visible: States) -> None:
    for row in rows:
        copy_visible(states[row], states[row].table.to_move, visible[row])


class _Guard(BatchAgent):
    def __init__(self, agent: BatchAgent, name: str) -> None:
        super().__init__()
        self.agent, self.name = agent, name
        self._visible: dict[int, np.ndarray] = {}  # By thread.

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        visible = self._visible.get(threading.get_ident())
        if visible is None or len(visible) != len(states):
            visible = self._visible[threading.get_ident()] = np.zeros(len(states), dtype=STATE)
        _show_movers(states, rows, visible)
        with blaming(self.name):
            chosen = np.array(self.agent.act_rows(visible, rows.copy(), keys))
        visible["hands"][rows] = 0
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
