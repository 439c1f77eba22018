"""The game as a chat, for training a language model by reinforcement."""

import string
from collections.abc import Sequence
from typing import Any

import gymnasium

from ...env import Game
from ...env.rules import RulesLike
from ...env.support.checks import one_of, shown, whole_number
from ..loading import AgentLike
from ..single_seat import SingleSeatEnv
from .parser import parse_move
from .prompts import chat_rules, legal_moves, news, position_prompt
from .retry import MOST_RETRIES

FORFEIT = -3.0
"""The reward when the retries are spent. It is below that of any loss."""


class AnyText(gymnasium.spaces.Text):
    """A model may write anything, and a refusal may quote it."""

    def __init__(self) -> None:
        super().__init__(2**14, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class TextEnv(gymnasium.Env[str, str]):
    """Seat 0 against agents. An observation is the next user message, and an action is the reply.

    `messages` is the episode's chat, from the rules on. `episode` is "hand" or "game".
    """

    def __init__(
        self,
        opponents: Sequence[AgentLike] = ("medium",),
        rules: RulesLike = "county",
        episode: str = "hand",
        retries: int = 2,
    ) -> None:
        self._one_hand = one_of(episode, "episode", ("hand", "game")) == "hand"
        self._retries = whole_number(retries, "retries", 0, MOST_RETRIES)
        self._table = SingleSeatEnv(opponents, rules)
        self.observation_space, self.action_space = AnyText(), AnyText()
        self.messages: list[dict[str, str]] = []
        self._over = True

    @property
    def game(self) -> Game:
        return self._table.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """`options` may hold `dealer`, `lives` and `decks`, as `Game` takes them."""
        self._table.reset(seed=seed, options=options)
        self._np_random, self._np_random_seed = self._table.np_random, self._table.np_random_seed
        self.messages = [{"role": "system", "content": chat_rules(self.game.rules)}]
        self._refused, self._over = 0, False
        return self._tell(position_prompt(self.game.view(0)))

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise RuntimeError("no episode is in play; call reset()")
        if not isinstance(action, str):
            raise ValueError(f"an action must be the reply's text, not {shown(action)}")
        self.messages.append({"role": "assistant", "content": str(action)})
        try:
            move = parse_move(action, self.game.view(0))
        except ValueError as error:
            self._refused += 1
            self._over = self._refused > self._retries
            text, reward = str(error), FORFEIT if self._over else 0.0
        else:
            self._refused = 0
            text, reward = self._play(move)
        text, info = self._tell(text)
        return text, reward, self._over, False, info

    def _play(self, move: int) -> tuple[str, float]:
        before = self.game.view(0)
        _, reward, self._over, *_ = self._table.step(move)
        now, hand = self.game.view(0), len(before.results)
        if not self._one_hand or len(now.results) == hand:
            return news(before, now), reward
        self._over, (own, *others) = True, now.results[hand].lost
        rivals = sum(map(bool, before.lives[1:]))
        return news(before, now, to_hands_end=True), sum(others) / rivals - own

    def _tell(self, text: str) -> tuple[str, dict[str, Any]]:
        self.messages.append({"role": "user", "content": text})
        moves = () if self._over else tuple(legal_moves(self.game.view(0)))
        return text, {"moves": moves, "refused": self._refused > 0}


text_env = TextEnv
