"""What an observer of the OpenSpiel game sees: information states, and observations.

Each sees the public moves or not, and the cards of no seat, of one, or of all.
"""

import functools
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from .core.cards import DRAW, NUM_ACTIONS, THROW, action_name, card_name, card_names
from .encodings import decode, get_encoding
from .encodings.layout import Layout
from .render.description import describe
from .rules import Rules
from .stepping.one_hand import OneHand

# Solvers ask for millions of strings.
_ACTION_NAMES = [action_name(action, True) for action in range(NUM_ACTIONS)]
_DRAW_NAMES = [f"draw {card_name(card, True)}" for card in range(52)]


class Sight(NamedTuple):
    public: bool = True
    hands: Literal["none", "own", "all"] = "own"

    def seats(self, seat: int, players: int) -> Collection[int]:
        """Whose cards the observer in `seat` sees."""
        return (seat,) if self.hands == "own" else range(players if self.hands == "all" else 0)


@functools.lru_cache(2**16)
def names(cards: tuple[int, ...]) -> str:
    return card_names(cards, ascii=True)


def story(state: Any, seats: Collection[int]) -> str:
    """The moves, with the cards that `seats` drew."""
    words = [
        _DRAW_NAMES[drawn] if drawn is not None and mover in seats else _ACTION_NAMES[action]
        for mover, action, drawn in state.hand.moves
    ]
    return "show" if state.has_shown_31 else ", ".join(words)


class _Observer:
    """OpenSpiel reads one flat `tensor`, and its parts by name in `dict`."""

    def __init__(self, sight: Sight, shapes: Mapping[str, tuple[int, ...]]) -> None:
        self.sight, self.layout = sight, Layout()
        for name, shape in shapes.items():
            self.layout.add(name, shape, "")
        self.tensor = np.zeros(self.layout.size, np.float32)
        self.dict = self.layout.split(self.tensor)


class InformationState(_Observer):
    """Everything that has been seen, in order. Cards are counted within the pack."""

    def __init__(self, sight: Sight, rules: Rules, players: int, turns: int) -> None:
        self.places = {card: place for place, card in enumerate(rules.cards)}
        cards, private = len(self.places), sight.hands != "none"
        parts = [
            ("seat", (players,), sight.hands == "own"),
            ("dealt", (cards,) if sight.hands == "own" else (players, cards), private),
            ("first_pile", (cards,), sight.public),
            ("opening", (turns, THROW), sight.public),
            ("drawn", (turns, cards), private),
            ("thrown", (turns, cards), sight.public),
        ]
        super().__init__(sight, {name: shape for name, shape, seen in parts if seen})

    def set_from(self, state: Any, player: int) -> None:
        hand, seat, turn = state.hand, state.seat_of(player), -1
        seats, parts, places = self.sight.seats(seat, hand.players), self.dict, self.places
        self.tensor.fill(0)
        if "seat" in parts:
            parts["seat"][seat] = 1
        for row, each in enumerate(seats):
            np.atleast_2d(parts["dealt"])[row, [places[card] for card in _dealt(hand, each)]] = 1
        if self.sight.public:
            parts["first_pile"][[places[card] for card in _first_pile(hand)]] = 1
        for mover, action, drawn in hand.moves:
            turn += action < THROW
            if self.sight.public and action < THROW:
                parts["opening"][turn, action] = 1
            elif self.sight.public:
                parts["thrown"][turn, places[action - THROW]] = 1
            if action == DRAW and mover in seats and drawn is not None:
                parts["drawn"][turn, places[drawn]] = 1

    def string_from(self, state: Any, player: int) -> str:
        hand, seats = state.hand, self.sight.seats(state.seat_of(player), state.hand.players)
        told = [f"seat {seat}; dealt {names(_dealt(hand, seat))}" for seat in seats]
        if self.sight.public:
            return "; ".join([*told, f"pile {names(_first_pile(hand))}", story(state, seats)])
        drawn = (card for seat in seats for card in hand.draws_of(seat).values())
        return "; ".join([*told, f"drew {names(tuple(drawn))}"]) if seats else ""


def _dealt(hand: OneHand, seat: int) -> tuple[int, ...]:
    return hand.dealt[3 * seat : 3 * seat + 3]


def _first_pile(hand: OneHand) -> tuple[int, ...]:
    """Its one card, once that has been dealt."""
    return hand.dealt[3 * hand.players :]


class Observation(_Observer):
    """What the other environments show a seat: the `cards` observation, and the text render."""

    def __init__(self, players: int) -> None:
        self.cards = get_encoding("cards", players)
        super().__init__(Sight(), {"cards": (self.cards.layout.size,)})

    def set_from(self, state: Any, player: int) -> None:
        self.tensor[:] = self.cards.observe(state.view(player))[0] if state.hand.data else 0

    def string_from(self, state: Any, player: int) -> str:
        return describe(state.view(player), ascii=True) if state.hand.data else "Dealing."


class FactoredObservation(_Observer):
    """The table now, in parts: seat 0's `cards` observation without its hand, and some hands."""

    def __init__(self, sight: Sight, players: int) -> None:
        self.cards = get_encoding("cards", players)
        public = {"public": (self.cards.layout.size,)}
        shapes: dict[str, tuple[int, ...]] = dict(public) if sight.public else {}
        if seats := sight.seats(0, players):
            shapes["hands"] = len(seats), 52
        super().__init__(sight, shapes)

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        if not state.hand.data:
            return
        if self.sight.public:
            self.dict["public"][:] = self._public(state)
        for row, (_, cards) in enumerate(self._hands(state, player)):
            self.dict["hands"][row, list(cards)] = 1

    def string_from(self, state: Any, player: int) -> str:
        if not state.hand.data:
            return "Dealing."
        lines = [f"seat {seat} holds {names(cards)}" for seat, cards in self._hands(state, player)]
        return "\n".join([*lines, decode(self._public(state))] if self.sight.public else lines)

    def _public(self, state: Any) -> np.ndarray:
        observation = self.cards.observe(state.view(state.player_in(0)))[0]
        self.cards.layout.split(observation)["hand"][:] = 0
        return observation

    def _hands(self, state: Any, player: int) -> list[tuple[int, tuple[int, ...]]]:
        seats = self.sight.seats(state.seat_of(player), state.hand.players)
        return [(seat, state.view(state.player_in(seat)).hand) for seat in seats]
