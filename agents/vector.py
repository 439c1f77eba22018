"""The Gymnasium vector environment, with the games and the built-in opponents compiled."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from ..env import DRAW
from ..env.rules import RulesLike, load_rules
from ..env.stepping.arena import MAX_GAMES, Arena
from ..env.support.checks import one_of, whole_number
from .base import Agent, BatchAgent, name_of
from .driver import Driver
from .loading import AgentLike
from .single_seat import SingleSeatEnv, load_opponents


def make_vector_env(
    num_envs: int = 1,
    opponents: Sequence[AgentLike] = ("medium",),
    max_cycles: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> VectorEnv:
    """The compiled environment, or a loop over single ones for what only they can do."""
    games = whole_number(num_envs, "num_envs", 1, MAX_GAMES)
    seated = load_opponents(opponents)
    in_batches = all(isinstance(agent, BatchAgent) for agent in seated)
    if in_batches and max_cycles is None and render_mode is None:
        return CompiledVectorEnv(games, seated, **settings)
    single = functools.partial(
        SingleSeatEnv, seated, max_cycles=max_cycles, render_mode=render_mode, **settings
    )
    return LoopedVectorEnv([single] * games)


class LoopedVectorEnv(SyncVectorEnv):
    def action_masks(self) -> np.ndarray:
        return np.stack(self.call("action_masks"))

    def set_opponents(self, opponents: Sequence[AgentLike]) -> None:
        self.call("set_opponents", load_opponents(opponents))


class CompiledVectorEnv(VectorEnv):
    """Seat 0 in many games. One that ends restarts on the next step, which ignores its action."""

    def __init__(
        self,
        num_envs: int,
        opponents: Sequence[Agent],
        rules: RulesLike = "county",
        encoding: str = "cards",
        reward: str = "win",
        illegal: str = "forfeit",
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        one_of(reward, "reward", ("win", "lives"))
        self._players = len(opponents) + 1
        self._arena = Arena(num_envs, self._players, load_rules(rules), encoding, reward, illegal)
        self.num_envs, self.encoding = num_envs, self._arena.encoding
        self.single_observation_space = spaces.Box(0, 1, (self.encoding.layout.size,), np.float32)
        self.single_action_space = spaces.Discrete(self.encoding.num_actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._driver = Driver(self._arena)
        self._driver.followed[:] = 0
        self._masks: np.ndarray | None = None
        self.set_opponents(opponents)

    def set_opponents(self, opponents: Sequence[AgentLike]) -> None:
        """Change the opponents, but not their number, in each game from its next reset on."""
        seated = load_opponents(opponents)
        if len(seated) != self._players - 1:
            raise ValueError(f"this table seats {self._players - 1} opponents, not {len(seated)}")
        for agent in seated:
            if not isinstance(agent, BatchAgent):
                raise ValueError(
                    f"{name_of(agent)} cannot run compiled; give make_vec such an opponent "
                    'from the start, or vectorization_mode="sync"'
                )
        self._driver.drop_unseated()
        self._lineup = [self._driver.add(agent) for agent in seated]

    def action_masks(self) -> np.ndarray:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        return self._masks.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if options and {"dealer", "lives", "decks", "reset_mask"}.intersection(options):
            raise ValueError('reset options need make_vec(..., vectorization_mode="sync")')
        seed = None if seed is None else whole_number(seed, "the seed", 0)
        super().reset(seed=seed)
        if seed is not None or self._masks is None:
            self._arena.seed(seed)
            self._key = int(self.np_random.integers(2**62))
        self._advance(restarting=self._arena.rows)
        return self._show()

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        arena = self._arena
        playing, restarting = np.flatnonzero(~arena.done), np.flatnonzero(arena.done)
        chosen = arena.checked(actions)[playing]
        arena.refuse_illegal(playing, chosen)
        self.encoding.translate(arena.states, playing, chosen)
        try:
            arena.play(playing, chosen)
        finally:  # A forfeit's warning can be set to raise.
            self._advance(restarting)
        # What a new game brought before seat 0's first move waits for that move.
        rewards = np.zeros(self.num_envs)
        rewards[playing] = arena.rewards[playing, 0]
        arena.rewards[playing] = 0
        observations, infos = self._show()
        return observations, rewards, arena.done.copy(), np.zeros_like(arena.done), infos

    def _advance(self, restarting: np.ndarray) -> None:
        """Restart some games, and play on everywhere until it is seat 0's turn."""
        arena = self._arena
        while True:
            if len(restarting):
                arena.begin(restarting)
                arena.rewards[restarting], arena.done[restarting] = 0, False
                self._driver.seating[restarting, 1 : self._players] = self._lineup
            self._driver.play_on(self._next_keys)
            restarting = restarting[arena.done[restarting]]
            if not len(restarting):
                return

    def _next_keys(self, rows: np.ndarray) -> np.ndarray:
        self._key += self.num_envs
        return rows + (self._key - self.num_envs)

    def _show(self) -> tuple[np.ndarray, dict[str, Any]]:
        arena = self._arena
        observations, self._masks = self.encoding.observe_rows(arena.states, arena.rows, 0)
        self._masks[arena.done] = 0
        self._masks[arena.done, DRAW] = 1
        everywhere = np.ones(self.num_envs, dtype=np.bool_)
        return observations, {"action_mask": self._masks.copy(), "_action_mask": everywhere}
