"""Seating a policy or a bot that plays the OpenSpiel game."""

import functools
import random
from typing import Any, Self

import numpy as np

from ...env import THROW, Rules, View
from ...env.core.cards import members
from ...env.stepping.one_hand import possible_history
from ...env.support.checks import shown
from ..base import Agent, AgentError, SeededAgent, blaming, name_of
from ..search.ranges import OPTIONS, Behaviour, Range


def from_open_spiel(policy: Any, name: str | None = None) -> Agent:
    """An agent from an OpenSpiel policy, whose moves it samples, or from a bot such as IS-MCTS.

    It meets each hand as that game: the first to move is seat 0, and everyone is on full lives.
    """
    if not (hasattr(policy, "action_probabilities") or hasattr(policy, "step")):
        raise ValueError(f"from_open_spiel needs an OpenSpiel policy or bot, not {shown(policy)}")
    return OpenSpielAgent(policy, name or name_of(policy))


@functools.cache
def _game(rules: Rules, players: int) -> Any:
    from ...env.open_spiel import ThirtyOneGame

    return ThirtyOneGame({"players": players, "rules": str(rules)}, rules)


def _state(view: View, history: list[int]) -> Any:
    from ...env.open_spiel import replayed

    return replayed(_game(view.rules, sum(map(bool, view.lives))), history)


class OpenSpielAgent(SeededAgent):
    remembers = False

    def __init__(self, policy: Any, name: str) -> None:
        super().__init__()
        self.policy, self.name = policy, name
        self._held: dict[tuple[int, int, int], tuple[int, ...]] = {}

    def for_game(self, seed: int | None) -> Self:
        twin = super().for_game(seed)
        twin._held = {}
        return twin

    def act(self, view: View) -> int:
        rng = random.Random(self._next_key(view))
        state = _state(view, possible_history(view, rng, self._own_draws(view)))
        if not hasattr(self.policy, "action_probabilities"):
            return self.policy.step(state)
        chances = self.policy.action_probabilities(state)
        return int(rng.choices(list(chances), list(chances.values()))[0])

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

    def behaviour(self, rules: Rules) -> Behaviour:
        """For a `Range` with recall."""
        if not hasattr(self.policy, "action_probabilities"):
            raise ValueError(
                f"the exact method needs each move's probability, but {self.name} is a bot"
            )
        return functools.partial(self._chances, rules)

    def _chances(self, rules: Rules, moments: np.ndarray, held: Range) -> np.ndarray:
        chances, rng = np.zeros((len(held.hands), OPTIONS)), random.Random(0)
        for entry, state in enumerate(held.states(moments)):
            view = View(state.tobytes(), int(state["table"]["to_move"]), rules, ())
            own = [at for at, move in enumerate(view.history) if move[:2] == (view.seat, "draw")]
            draws = {at: int(held.draws[entry]) >> 6 * age & 63 for age, at in enumerate(own[::-1])}
            if not (history := possible_history(view, rng, draws)):
                continue  # The other seat would have held 31.
            with blaming(self.name, view):
                answer = self.policy.action_probabilities(_state(view, history))
            for action, chance in answer.items():
                if chance and action not in view.legal_actions:
                    raise AgentError(
                        f"agent {self.name} may play {action}, which is illegal in {view}"
                    )
                if chance:
                    cards = members(int(held.hands[entry]))
                    chances[
                        entry, action if action < THROW else THROW + cards.index(action - THROW)
                    ] = chance
        return chances
