"""The Gymnasium environment: seat 0 against agents."""

import os
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding

from ..env import DRAW, Game
from ..env.core.state import MAX_PLAYERS
from ..env.rules import RulesLike
from ..env.stepping.episode import RENDER_MODES, Episode
from ..env.support.checks import items, whole_number
from .base import Agent, checked_action, for_game, seatable
from .loading import AgentLike, load_agent

_MOST_DEALS = 1000


def load_opponents(opponents: Sequence[AgentLike]) -> list[Agent]:
    is_name = isinstance(opponents, str | os.PathLike)
    several = [opponents] if is_name else items(opponents, "opponents")
    whole_number(len(several), "the number of opponents", 1, MAX_PLAYERS - 1)
    return [seatable(load_agent(each), len(several) + 1) for each in several]


def seed_to_deal(env: Any, seed: int | None, dealing_from: object) -> int | None:
    """Seed `env.np_random` as Gymnasium does, and return the deal's seed; `None` for the next game.

    `dealing_from` is the generator that the environment had at its last reset.
    """
    if seed is None and env.np_random_seed == -1:  # The user has set a generator.
        return int(env.np_random.integers(2**63))
    if seed is None and env.np_random is dealing_from:
        return None
    seed = whole_number(env.np_random_seed if seed is None else seed, "the seed", 0)
    env._np_random, env._np_random_seed = seeding.np_random(seed)
    return seed


class SingleSeatEnv(gymnasium.Env):
    """An episode ends when seat 0 has won or is out."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        opponents: Sequence[AgentLike] = ("medium",),
        rules: RulesLike = "county",
        encoding: str = "cards",
        reward: str = "win",
        illegal: str = "forfeit",
        max_cycles: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._opponents = load_opponents(opponents)
        players = len(self._opponents) + 1
        self._episode = Episode(players, rules, encoding, reward, illegal, max_cycles, render_mode)
        self.render_mode = render_mode
        self.encoding = self._episode.encoding
        self.observation_space = spaces.Box(0, 1, (self.encoding.layout.size,), np.float32)
        self.action_space = spaces.Discrete(self.encoding.num_actions)
        self._mask: np.ndarray | None = None
        self._dealing_from: np.random.Generator | None = None

    @property
    def game(self) -> Game:
        return self._episode.game

    def set_opponents(self, opponents: Sequence[AgentLike]) -> None:
        """Change who sits in the other seats, from the next reset on."""
        loaded = load_opponents(opponents)
        self.encoding.check_table(len(loaded) + 1)
        self._opponents = loaded

    def action_masks(self) -> np.ndarray:
        if self._mask is None:
            raise RuntimeError("call reset() first")
        return self._mask.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` may hold `dealer`, `lives` and `decks`, as `Game` takes them."""
        seed, episode = seed_to_deal(self, seed, self._dealing_from), self._episode
        self._dealing_from = self.np_random
        for _ in range(_MOST_DEALS):
            episode.reset(seed, options, players=len(self._opponents) + 1)
            self._seated = [
                for_game(agent, int(self.np_random.integers(2**62))) for agent in self._opponents
            ]
            self._let_opponents_move()
            if not (episode.terminated or episode.truncated):
                return self._show()
            seed = None
        raise ValueError("with these options the game is over for seat 0 before it can move")

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        episode.play(action)
        self._let_opponents_move()
        rewards = episode.rewards()
        observation, info = self._show()
        reward = rewards[0] if rewards else 0.0
        return observation, reward, episode.terminated, episode.truncated, info

    def render(self) -> Any:
        return self._episode.render(0)

    def _let_opponents_move(self) -> None:
        episode, game = self._episode, self.game
        while not (episode.terminated or episode.truncated) and (seat := game.to_move) != 0:
            if game.lives[0] == 0:
                break
            episode.play_engine_action(checked_action(self._seated[seat - 1], game.view(seat)))
        if game.lives[0] == 0:
            episode.terminated, episode.truncated = True, False

    def _show(self) -> tuple[np.ndarray, dict[str, Any]]:
        observation, self._mask = self._episode.observe(0)
        if not self._mask.any():
            self._mask[DRAW] = 1  # Trainers take a softmax over the last mask too.
        if self.render_mode == "human":
            self.render()
        return observation, {"action_mask": self._mask.copy()}
