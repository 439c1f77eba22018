"""Seating a policy, a bot or the learners that play the OpenSpiel game."""

import contextlib
import functools
import math
import random
import sys
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Self

from ...env import Rules, View
from ...env.core.state import MAX_PLAYERS
from ...env.stepping.one_hand import possible_history
from ...env.support.checks import shown
from ..base import Agent, SeededAgent, name_of

_UNWRITTEN_MEMORY = (
    ". Give Deep CFR a batch_size_advantage and a batch_size_strategy: without them it also "
    "trains on the part of its memory that it has not written"
)


def from_open_spiel(policy: Any, name: str | None = None) -> Agent:
    """An agent from an OpenSpiel policy, a bot such as IS-MCTS, or learners such as NFSP's.

    It meets each hand as that game: the first to move is seat 0, and everyone is on full lives.
    One bot or learner plays every seat, whichever it was built for. A list has one for each seat.
    """
    if hasattr(policy, "action_probabilities"):
        return OpenSpielAgent(policy, name or name_of(policy))
    bots = list(policy) if isinstance(policy, list | tuple) else [policy]
    if not bots or not all(hasattr(bot, "step") for bot in bots):
        raise ValueError(
            "from_open_spiel needs an OpenSpiel policy, a bot or a learner, or a list of bots or "
            f"of learners, not {shown(policy)}"
        )
    rl_agent = sys.modules.get("open_spiel.python.rl_agent")
    if rl_agent and all(isinstance(each, rl_agent.AbstractAgent) for each in bots):
        return OpenSpielAgent(Learners(bots), name or name_of(bots[0]))
    return OpenSpielAgent(policy, name or name_of(bots[0]), [_SeatedBot(bot) for bot in bots])


@functools.cache
def _game(rules: Rules, players: int) -> Any:
    from ...env.open_spiel import ThirtyOneGame

    return ThirtyOneGame({"players": players}, rules)


def state_after(view: View, history: list[int], first_player: int = 0) -> Any:
    from ...env.open_spiel import replayed

    return replayed(_game(view.rules, sum(map(bool, view.lives))), history, first_player)


def _player_of(bot: Any) -> int | None:
    player = getattr(bot, "player_id", getattr(bot, "_player_id", None))
    player = player() if callable(player) else player
    return int(player) if isinstance(player, Integral) and int(player) >= 0 else None


def _for_seat(players: Sequence[Any], state: Any, kind: str) -> Any:
    if 1 < len(players) < (seats := state.num_players()):
        raise ValueError(f"{seats} players need {seats} {kind}, not {len(players)}")
    return players[state.current_player() % len(players)]


class Learners:
    """The agents of an `rl_environment`, as the policy that they play when they are evaluated."""

    def __init__(self, learners: Sequence[Any]) -> None:
        self.by_seat = sorted(learners, key=lambda each: _player_of(each) or 0)

    def action_probabilities(self, state: Any) -> dict[int, float]:
        from open_spiel.python.rl_environment import StepType, TimeStep

        learner, legal = _for_seat(self.by_seat, state, "learners"), state.legal_actions()
        seen = {"info_state": state.information_state_tensor(), "legal_actions": legal}
        seen = {key: [value] * MAX_PLAYERS for key, value in seen.items()}
        now = TimeStep(seen | {"current_player": _player_of(learner)}, None, None, StepType.MID)
        mode = contextlib.nullcontext()
        if hasattr(learner, "temp_mode_as"):  # NFSP's answer is its average, not its best response.
            kind: Any = type(learner._mode)
            mode = learner.temp_mode_as(next(m for m in kind if m.name.upper() == "AVERAGE_POLICY"))
        with mode:
            chances = learner.step(now, is_evaluation=True).probs
        return {action: chances[action] for action in legal}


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
        self.player = _player_of(bot)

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
        chances = self.chances(state_after(view, history))
        return int(rng.choices(list(chances), list(chances.values()))[0])

    def chances(self, state: Any) -> dict[int, float]:
        """They sum to 1. Deep CFR's own do not, since it leaves a share on the illegal moves."""
        given = {move: float(p) for move, p in self.policy.action_probabilities(state).items() if p}
        if not (0 < (total := sum(given.values())) < math.inf and min(given.values()) > 0):
            hint = _UNWRITTEN_MEMORY if hasattr(self.policy, "strategy_buffer") else ""
            raise ValueError(f"its probabilities are {given or 'all 0'}{hint}")
        return {move: chance / total for move, chance in given.items()}

    def _ask_bot(self, view: View, history: list[int]) -> int:
        state = state_after(view, history)
        seat, players = state.current_player(), state.num_players()

        def state_for(player: int | None) -> Any:
            if player is None or player == seat:
                return state
            return state_after(view, history, (player - seat) % players)

        return _for_seat(self._bots, state, "bots").step(state_for, players)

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
