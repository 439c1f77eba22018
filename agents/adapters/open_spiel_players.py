"""Seating a policy or a bot that plays the OpenSpiel game."""

import contextlib
import functools
import random
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Self

from ...env import Rules, View
from ...env.stepping.one_hand import possible_history
from ...env.support.checks import shown
from ..base import Agent, SeededAgent, name_of


def from_open_spiel(policy: Any, name: str | None = None) -> Agent:
    """An agent from an OpenSpiel policy, whose moves it samples, or from a bot such as IS-MCTS.

    It meets each hand as that game: the first to move is seat 0, and everyone is on full lives.
    A bot that was built for one seat plays every seat. A list of bots has one for each seat.
    """
    if hasattr(policy, "action_probabilities"):
        return OpenSpielAgent(policy, name or name_of(policy))
    bots = list(policy) if isinstance(policy, list | tuple) else [policy]
    if not bots or not all(hasattr(bot, "step") for bot in bots):
        raise ValueError(
            f"from_open_spiel needs an OpenSpiel policy, bot or list of bots, not {shown(policy)}"
        )
    return OpenSpielAgent(policy, name or name_of(bots[0]), [_SeatedBot(bot) for bot in bots])


@functools.cache
def _game(rules: Rules, players: int) -> Any:
    from ...env.open_spiel import ThirtyOneGame

    return ThirtyOneGame({"players": players}, rules)


def state_after(view: View, history: list[int], first_player: int = 0) -> Any:
    from ...env.open_spiel import replayed

    return replayed(_game(view.rules, sum(map(bool, view.lives))), history, first_player)


class _SeatedBot:
    """Most bots answer only as one player, so they get states in which that player is to move."""

    def __init__(self, bot: Any) -> None:
        from ...env.open_spiel import pyspiel

        for kind, module in (("ISMCTSBot", "ismcts"), ("MCTSBot", "mcts")):
            if isinstance(bot, getattr(pyspiel, kind)):
                raise ValueError(
                    f"pyspiel.{kind} is written in C++, and crashes on a game written in Python; "
                    f"use open_spiel.python.algorithms.{module}.{kind}"
                )
        self.bot, self.in_cpp = bot, type(bot) is pyspiel.Bot
        # The base class's own method only prints an error.
        inherited = getattr(type(bot), "restart_at", pyspiel.Bot.restart_at)
        self.restarts = self.in_cpp or inherited != pyspiel.Bot.restart_at
        player = getattr(bot, "player_id", getattr(bot, "_player_id", None))
        player = player() if callable(player) else player
        self.player = int(player) if isinstance(player, Integral) and int(player) >= 0 else None

    def step(self, state_for: Callable[[int | None], Any], players: int) -> int:
        """`state_for(player)` is the position, with that number for the mover."""
        if self.player is None and self.in_cpp and self.bot.provides_policy():
            self.player = next((n for n in range(players) if self._answers(state_for(n))), players)
        if self.player is not None and self.player not in range(players):
            raise ValueError(
                f"the bot was built for a seat that this hand's {players} players do not have; "
                "build it for seat 0, and it will play every seat"
            )
        state = state_for(self.player)
        if self.restarts:
            with contextlib.suppress(NotImplementedError):
                self.bot.restart_at(state)
        if (action := self.bot.step(state)) == -1:
            raise ValueError(
                "the bot has no move; if it was built for one seat, give from_open_spiel a list "
                "with a bot for each seat"
            )
        return action

    def _answers(self, state: Any) -> bool:
        """A C++ bot does not tell its number, and asked to step as another player it crashes."""
        try:
            self.bot.restart_at(state)
            return bool(self.bot.get_policy(state))
        except RuntimeError:
            return False


class OpenSpielAgent(SeededAgent):
    remembers = False

    def __init__(self, policy: Any, name: str, bots: Sequence[_SeatedBot] = ()) -> None:
        super().__init__()
        self.policy, self.name, self._bots = policy, name, bots
        self._held: dict[tuple[int, int, int], tuple[int, ...]] = {}

    def for_game(self, seed: int | None) -> Self:
        twin = super().for_game(seed)
        twin._held = {}
        return twin

    def act(self, view: View) -> int:
        rng = random.Random(self._next_key(view))
        history = possible_history(view, rng, self._own_draws(view))
        if self._bots:
            return self._ask_bot(view, history)
        chances = self.policy.action_probabilities(state_after(view, history))
        return int(rng.choices(list(chances), list(chances.values()))[0])

    def _ask_bot(self, view: View, history: list[int]) -> int:
        state = state_after(view, history)
        seat, players = state.current_player(), state.num_players()
        if 1 < len(self._bots) < players:
            raise ValueError(f"{players} players need {players} bots, not {len(self._bots)}")

        def state_for(player: int | None) -> Any:
            if player is None or player == seat:
                return state
            return state_after(view, history, (player - seat) % players)

        return self._bots[seat % len(self._bots)].step(state_for, players)

    def _own_draws(self, view: View) -> dict[int, int]:
        """A view does not say which cards were drawn, so the agent notes its hand at each move."""
        hand, held = (view.seat, len(view.results)), self._held
        held[*hand, len(view.history)] = view.hand
        draws = {}
        for at, move in enumerate(view.history):
            before, after = held.get((*hand, at), ()), held.get((*hand, at + 1), ())
            if move.kind == "draw" and len(new := set(after).difference(before)) == 1:
                draws[at] = new.pop()
        return draws
