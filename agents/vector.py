"""The Gymnasium vector environment, with the games and the built-in opponents compiled."""

import functools
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from ..env import DRAW
from ..env.core.chance import key_from
from ..env.core.state import MAX_PLAYERS
from ..env.rules import RulesLike, load_rules
from ..env.stepping.arena import MAX_GAMES, Arena, tables_of
from ..env.support.checks import one_of, shown, whole_number
from ..env.support.extras import need_extra
from .base import Agent, BatchAgent, agent_key
from .driver import Driver, count_up
from .loading import AgentLike
from .single_seat import SingleSeatEnv, load_opponents, seed_to_deal

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

_USE_SINGLE = 'use make_vec(..., vectorization_mode="sync")'


def make_vector_env(
    num_envs: int = 1,
    opponents: Sequence[AgentLike] = ("medium",),
    max_cycles: int | None = None,
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
    **settings: Any,
) -> VectorEnv:
    """The compiled environment, or a loop over single ones for what only they can do."""
    games = whole_number(num_envs, "num_envs", 1, MAX_GAMES)
    seated, limit = load_opponents(opponents), None
    modes = [each.value for each in AutoresetMode]
    mode = getattr(autoreset_mode, "value", autoreset_mode)
    mode = AutoresetMode(one_of(mode, "autoreset_mode", modes))
    if max_episode_steps not in (None, -1):
        limit = whole_number(max_episode_steps, "max_episode_steps", 1)
    in_batches = all(isinstance(agent, BatchAgent) for agent in seated)
    if in_batches and max_cycles is None and render_mode is None:
        return CompiledVectorEnv(games, seated, mode, limit, **settings)
    settings |= {"max_cycles": max_cycles, "render_mode": render_mode}
    single = functools.partial(_single, seated, limit, settings)
    return LoopedVectorEnv([single] * games, autoreset_mode=mode)


def sb3_vec_env(
    num_envs: int = 256,
    opponents: Sequence[AgentLike] = ("medium",),
    encoding: str = "compact",
    **settings: Any,
) -> "VecEnv":
    """`make_vec`'s environment as Stable-Baselines3's `VecEnv`, with masks and episode totals."""
    need_extra("sb3", "sb3_vec_env", "stable_baselines3")
    from stable_baselines3.common.vec_env import VecMonitor

    from .adapters.sb3 import Sb3VecEnv

    settings |= {"encoding": encoding, "autoreset_mode": AutoresetMode.SAME_STEP}
    return VecMonitor(Sb3VecEnv(make_vector_env(num_envs, opponents, **settings)))


def _single(seated: list[Agent], limit: int | None, settings: dict[str, Any]) -> gymnasium.Env:
    env = SingleSeatEnv(seated, **settings)
    env.metadata = dict(env.metadata)  # A vector environment writes its mode there.
    return gymnasium.wrappers.TimeLimit(env, limit) if limit else env


class LoopedVectorEnv(SyncVectorEnv):
    def action_masks(self) -> np.ndarray:
        return np.stack(self.call("action_masks"))

    def set_opponents(self, opponents: Sequence[AgentLike]) -> None:
        self.call("set_opponents", load_opponents(opponents))


class _OwnSeeds:
    """The games that were seeded one by one. Each plays as a single environment with its seed."""

    def __init__(self, games: int) -> None:
        self.in_use = np.zeros(games, dtype=np.bool_)
        self.seat_keys = np.zeros((games, MAX_PLAYERS), dtype=np.int64)
        self.next_seeds: dict[int, tuple[int, np.random.Generator]] = {}

    def seed(self, row: int, seed: int) -> None:
        self.in_use[row], self.next_seeds[row] = True, (seed, seeding.np_random(seed)[0])

    def begin(self, arena: Arena, row: int, players: int) -> None:
        seed, generator = self.next_seeds[row]
        while True:
            arena.begin(arena.rows[row : row + 1], np.array([key_from(seed, "deal")], np.int64))
            seed = key_from(seed, "next game")
            if not arena.states["table"]["ending"][row]:
                break
        self.next_seeds[row] = seed, generator
        for seat in range(1, players):
            self.seat_keys[row, seat] = agent_key(int(generator.integers(2**62)))


class CompiledVectorEnv(VectorEnv):
    """Seat 0 in many games, which restart as `SyncVectorEnv`'s do."""

    def __init__(
        self,
        num_envs: int,
        opponents: Sequence[Agent],
        autoreset_mode: AutoresetMode,
        max_episode_steps: int | None,
        rules: RulesLike = "county",
        encoding: str = "cards",
        reward: str = "win",
        illegal: str = "forfeit",
    ) -> None:
        self.autoreset_mode, self._limit = autoreset_mode, max_episode_steps or np.inf
        self.metadata = {"autoreset_mode": autoreset_mode, "render_modes": []}
        one_of(reward, "reward", ("win", "lives"))
        self._players = len(opponents) + 1
        tables = tables_of(self._players, load_rules(rules))
        self._arena = Arena(num_envs, tables, encoding, reward, illegal)
        self.num_envs, self.encoding = num_envs, self._arena.encoding
        self.single_observation_space = spaces.Box(0, 1, (self.encoding.layout.size,), np.float32)
        self.single_action_space = spaces.Discrete(self.encoding.num_actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._driver, self._own = Driver(self._arena), _OwnSeeds(num_envs)
        self._driver.followed[:] = 0
        self._steps = np.zeros(num_envs, dtype=np.int64)
        self._masks: np.ndarray | None = None
        self._dealing_from: np.random.Generator | None = None
        self._set_by_user: dict[str, tuple[Any, ...]] = {}
        self.set_opponents(opponents)

    def set_opponents(self, opponents: Sequence[AgentLike]) -> None:
        """Change the opponents, but not their number, in each game from its next reset on."""
        seated = load_opponents(opponents)
        if len(seated) != self._players - 1:
            raise ValueError(f"this table seats {self._players - 1} opponents, not {len(seated)}")
        self._driver.drop_unseated()
        self._lineup = [self._driver.add(agent) for agent in seated]

    def action_masks(self) -> np.ndarray:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        return self._masks.copy()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, what its single environment's method would return, or its attribute."""
        if name in self._set_by_user:
            values = self._set_by_user[name]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in values)
        if name in ("action_masks", "render"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if name in ("set_opponents", "close"):  # One call serves every game.
            return (getattr(self, name)(*args, **kwargs),) * self.num_envs
        if name in (shared := self._shared_attributes()):
            return (shared[name],) * self.num_envs
        raise AttributeError(f"games in a compiled batch have no {shown(name)}; {_USE_SINGLE}")

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Keep a value of your own with each game. A list or a tuple has one for each."""
        if name in dir(SingleSeatEnv) or name in self._shared_attributes():
            raise AttributeError(f"to set an environment's own {name}, {_USE_SINGLE}")
        each = tuple(values) if isinstance(values, list | tuple) else (values,) * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"a list of values needs {self.num_envs}, not {len(each)}")
        self._set_by_user[name] = each

    def _shared_attributes(self) -> dict[str, Any]:
        return {
            "observation_space": self.single_observation_space,
            "action_space": self.single_action_space,
            "metadata": SingleSeatEnv.metadata,
        } | {name: getattr(self, name) for name in ("encoding", "render_mode", "spec")}

    def render(self) -> tuple[Any, ...]:
        warnings.warn("render() needs a render_mode, given to make_vec", stacklevel=2)
        return (None,) * self.num_envs

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        rows = self._rows_to_reset(options or {})
        seeds, own = cast(Any, seed), {}
        if np.ndim(seeds):
            if len(seeds) != self.num_envs:
                raise ValueError(f"a list of seeds needs {self.num_envs}, not {len(seeds)}")
            given = (row for row in rows if seeds[row] is not None)
            seeds, own = None, {row: whole_number(seeds[row], "a seed", 0) for row in given}
        if (shared := seed_to_deal(self, seeds, self._dealing_from)) is not None:
            self._arena.seed(shared)
            self._key, self._own.in_use[rows] = int(self.np_random.integers(2**62)), False
        self._dealing_from = self.np_random
        for row, each in own.items():
            self._own.seed(row, each)
        self._advance(restarting=rows)
        return self._show()

    def _rows_to_reset(self, options: dict[str, Any]) -> np.ndarray:
        if {"dealer", "lives", "decks"}.intersection(options):
            raise ValueError(f"for these reset options, {_USE_SINGLE}")
        if "reset_mask" not in options or self._masks is None:
            return self._arena.rows
        chosen = np.asarray(options["reset_mask"])
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, one for each game")
        return np.flatnonzero(chosen)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        arena, over = self._arena, self._arena.done | (self._steps >= self._limit)
        playing, restarting = np.flatnonzero(~over), np.flatnonzero(over)
        if len(restarting) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise RuntimeError(f"game {restarting[0]} is over; reset it with the option reset_mask")
        chosen = arena.checked(actions, playing)
        arena.refuse_illegal(playing, chosen)
        self.encoding.translate(arena.states, playing, chosen)
        self._steps += 1
        try:
            arena.play(playing, chosen)
        finally:  # A forfeit's warning can be set to raise.
            self._advance(restarting)
        # What a new game brought before seat 0's first move waits for that move.
        rewards = np.zeros(self.num_envs)
        rewards[playing] = arena.rewards[playing, 0]
        arena.rewards[playing] = 0
        terminated, truncated = arena.done.copy(), self._steps >= self._limit
        final, over = {}, terminated | truncated
        if self.autoreset_mode is AutoresetMode.SAME_STEP and over.any():
            final = self._final_infos(over)
            self._advance(np.flatnonzero(over))
        observations, infos = self._show()
        return observations, rewards, terminated, truncated, infos | final

    def _advance(self, restarting: np.ndarray) -> None:
        """Restart some games, and play on everywhere until it is seat 0's turn."""
        arena, own = self._arena, self._own
        while True:
            if len(restarting):
                arena.begin(restarting[~own.in_use[restarting]])
                for row in restarting[own.in_use[restarting]].tolist():
                    own.begin(arena, row, self._players)
                arena.rewards[restarting] = arena.done[restarting] = self._steps[restarting] = 0
                self._driver.seating[restarting, 1 : self._players] = self._lineup
            self._driver.play_on(self._next_keys)
            restarting = restarting[arena.done[restarting]]
            if not len(restarting):
                return

    def _next_keys(self, rows: np.ndarray) -> np.ndarray:
        keys = rows + self._key
        self._key += self.num_envs
        if self._own.next_seeds:
            own = self._own.in_use[rows]
            keys[own] = count_up(self._own.seat_keys, self._arena, rows[own])
        return keys

    def _observe(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = self.encoding.observe_rows(self._arena.states, rows, 0)
        ended = self._arena.done[rows]
        masks[ended] = 0
        masks[ended, DRAW] = 1  # Trainers take a softmax over the last mask too.
        return observations, masks

    def _show(self) -> tuple[np.ndarray, dict[str, Any]]:
        observations, self._masks = self._observe(self._arena.rows)
        everywhere = np.ones(self.num_envs, dtype=np.bool_)
        return observations, {"action_mask": self._masks.copy(), "_action_mask": everywhere}

    def _final_infos(self, over: np.ndarray) -> dict[str, Any]:
        rows, final = np.flatnonzero(over), np.full(self.num_envs, None)
        masks = np.zeros((self.num_envs, self.encoding.num_actions), np.int8)
        observations, masks[rows] = self._observe(rows)
        for row, observation in zip(rows, observations, strict=True):
            final[row] = observation
        info = {"action_mask": masks, "_action_mask": over.copy()}
        marks = {"_final_obs": over, "_final_info": over.copy()}
        return {"final_obs": final, "final_info": info, **marks}
