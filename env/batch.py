"""Many games, stepped together in compiled code."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .core.chance import key_from
from .core.state import NOBODY
from .encodings import full_state
from .rules import RulesLike
from .stepping import loops
from .stepping.arena import Arena, tables_of
from .stepping.threads import ThreadPool
from .support.checks import whole_number


class Batch(NamedTuple):
    """The games after a call. The arrays are reused by the next call: copy what you keep."""

    observation: np.ndarray
    """[games, features], the mover's. Where `done` is set, it opens the next episode."""
    action_mask: np.ndarray
    """[games, actions]"""
    seat: np.ndarray
    """[games], the mover"""
    reward: np.ndarray
    """[games, players], what the step brought each seat"""
    done: np.ndarray
    """[games], whether the step ended an episode"""


class BatchEnv:
    """Steps `num_games` games at once, and restarts the ones that end.

    `num_players` and `rules` may be lists; each episode then draws one of each. With
    `episode="hand"` an episode is a single hand, and with `random_lives` each seat starts on 1 to
    the rules' number of lives. `threads` shares the work out, and does not change the games.
    """

    def __init__(
        self,
        num_games: int = 256,
        num_players: int | Sequence[int] = 2,
        rules: RulesLike | Sequence[RulesLike] = "county",
        encoding: str = "cards",
        reward: str = "win",
        illegal: str = "forfeit",
        seed: int | None = 0,
        episode: str = "game",
        random_lives: bool = False,
        threads: int = 1,
    ) -> None:
        tables = tables_of(num_players, rules)
        self.arena = Arena(num_games, tables, encoding, reward, illegal, episode, random_lives)
        """The games themselves, for this package's compiled agents."""
        self.encoding = self.arena.encoding
        self.num_games = games = len(self.arena.rows)
        self._pool = ThreadPool(games, whole_number(threads, "threads", 1, 256))
        seats = np.zeros(games, dtype=np.int64)
        self._now = Batch(*self.encoding.buffers(games), seats, self.arena.rewards, self.arena.done)
        self.hand_done = self.arena.hand_done
        """[games], whether the last step ended a hand. The next call reuses it."""
        self._agents_actions: dict[Any, Callable[[int], np.ndarray]] = {}
        self._started = False
        self._seed(seed)

    def reset(self, seed: int | None = None) -> Batch:
        """Start new episodes everywhere; with a seed, the same ones as a new batch with it."""
        if seed is not None:
            self._seed(seed)
        self.arena.rewards.fill(0)
        self.arena.done.fill(False)
        self.hand_done.fill(False)
        self._step_key += 1
        self.arena.begin(self.arena.rows)
        self._started = True
        self._pool.share_out(self._observe)
        return self._now

    def step(self, actions: Any) -> Batch:
        """Play one action in each game."""
        self._need_reset()
        arena = self.arena
        checked = arena.checked(actions, arena.rows)
        arena.refuse_illegal(arena.rows, checked)

        self._step_key += 1

        def advance(part: slice) -> None:
            rows, chosen = arena.rows[part], checked[part]
            arena.rewards[part] = 0
            self.encoding.translate(arena.states, rows, chosen)
            try:
                arena.play(rows, chosen)
            finally:  # A forfeit's warning can be set to raise.
                arena.begin(rows[arena.done[part]])
                self._observe(part)

        self._pool.share_out(advance)
        return self._now

    def random_actions(self) -> np.ndarray:
        """A random legal action for each game, fixed by the seed."""
        self._need_reset()
        actions = np.empty(self.num_games, dtype=np.int64)
        self._action_key += 1
        loops.pick_allowed(self._now.action_mask.view(np.int64), self._action_key, actions)
        return actions

    def actions(self, agent: Any) -> np.ndarray:
        """What an agent, or its name, would play in each game, in this batch's encoding.

        An agent that remembers must be asked at every step, from the reset on.
        """
        self._need_reset()
        known_as = agent if isinstance(agent, str | os.PathLike) else id(agent)
        if known_as not in self._agents_actions:
            from ..agents.batch_actions import BatchActions  # The one import that runs upwards.

            self._agents_actions[known_as] = BatchActions(agent, self.arena)
        return self._agents_actions[known_as](self._step_key)

    def state(self) -> np.ndarray:
        """[games, features]: every card, as in the AEC environment's `state()`."""
        self._need_reset()
        return full_state.of(self.arena.states, self.encoding)

    def _seed(self, seed: int | None) -> None:
        self.arena.seed(seed)
        self._action_key = key_from(seed, "random actions") >> 1
        self._step_key = key_from(seed, "agents' actions") >> 1  # Counts up with each step.
        self._agents_actions.clear()

    def _need_reset(self) -> None:
        if not self._started:
            raise RuntimeError("call reset() first")

    def _observe(self, part: slice) -> None:
        states, rows, now = self.arena.states, self.arena.rows[part], self._now
        self.encoding.write(states, rows, NOBODY, now.observation[part], now.action_mask[part])
        now.seat[part] = states["table"]["to_move"][part]
