"""Seating a policy or a bot that plays the OpenSpiel game."""

import functools
import random
from typing import Any, Self

from ...env import Rules, View
from ...env.stepping.one_hand import possible_history
from ...env.support.checks import shown
from ..base import Agent, SeededAgent, name_of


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


def state_after(view: View, history: list[int]) -> Any:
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
        state = state_after(view, possible_history(view, rng, self._own_draws(view)))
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
