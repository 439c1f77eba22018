"""One hand whose cards are named only as they appear, for algorithms that enumerate chance."""

import itertools
import random
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..core.bits import count
from ..core.cards import DRAW, NUM_ACTIONS, members
from ..core.engine import deal, legal_now, start, step
from ..core.sampling import which_show_31
from ..core.state import STATE, Setup, States, from_bytes, read_state
from ..game import Game, IllegalActionError, View
from ..rules import Rules, setup_of
from ..support.jit import compiled
from ..support.structs import Records
from ..view import Move, action_of, first_pile_card

_ATTEMPTS = 500


@compiled
def _deal(states: States, setup: Records[Setup], dealt: bytes) -> int:
    """`dealt` is each seat's three cards in turn, and then the pile's. It returns the legal set."""
    state, players = states[0], len(dealt) // 3
    for seat in range(players):
        state.table.lives[seat] = setup[0].lives
    start(state, players, setup[0], players - 1, 0)
    top = 52 - count(setup[0].pack)
    for index in range(len(dealt)):
        place = index % 3 * players + index // 3 if index < 3 * players else index
        state.deck[top + place] = dealt[index]
    deal(state)
    return legal_now(state)


@compiled
def _step(states: States, action: int, drawn: int) -> tuple[int, int]:
    state = states[0]
    if action == DRAW:
        state.deck[52 - state.table.stock_size] = drawn
    step(state, action)
    return state.table.to_move, legal_now(state)


class OneHand(NamedTuple):
    """Immutable, so a copy costs nothing. Seat 0 moves first, and everyone is on full lives."""

    rules: Rules
    players: int
    dealt: tuple[int, ...] = ()
    moves: tuple[tuple[int, int, int | None], ...] = ()
    """The seat, its action, and the card if it has drawn one."""
    data: bytes = b""
    """The engine's state, once the deal is complete."""
    mover: int = 0
    legal: int = 0
    needs_card: bool = True

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def over(self) -> bool:
        return not (self.legal or self.needs_card)

    def undealt(self) -> list[int]:
        gone = {*self.dealt, *(drawn for _, _, drawn in self.moves)}
        return [card for card in self.rules.cards if card not in gone]

    def given(self, card: int) -> "OneHand":
        """With the next card of the deal, or the one that is being drawn."""
        if card not in self.undealt():
            raise ValueError(f"card {card} is not in the stock")
        if self.data:
            return self._stepped(DRAW, card, self.moves[:-1])
        dealt = (*self.dealt, card)
        if len(dealt) <= 3 * self.players:
            return self._replace(dealt=dealt)
        states = np.zeros(1, dtype=STATE)
        legal = _deal(states, setup_of(self.rules), bytes(dealt))
        return self._replace(dealt=dealt, data=states.tobytes(), legal=legal, needs_card=False)

    def after(self, action: int) -> "OneHand":
        if not (0 <= action < NUM_ACTIONS and self.legal >> action & 1):
            raise IllegalActionError(
                f"action {action} is illegal; choose from {members(self.legal)}"
            )
        if action == DRAW:
            return self._replace(moves=(*self.moves, (self.mover, DRAW, None)), needs_card=True)
        return self._stepped(action, None, self.moves)

    def _stepped(
        self, action: int, drawn: int | None, moves: tuple[tuple[int, int, int | None], ...]
    ) -> "OneHand":
        states, moves = from_bytes(self.data), (*moves, (self.mover, action, drawn))
        mover, legal = _step(states, action, drawn or 0)
        return OneHand(
            self.rules, self.players, self.dealt, moves, states.tobytes(), mover, legal, False
        )

    def lost(self) -> list[int]:
        lost = read_state(self.data).table.lost if self.over else [0] * self.players
        return list(lost[: self.players])

    def view(self, seat: int) -> View:
        return Game.from_state(from_bytes(self.data), self.rules).view(seat)

    def draws_of(self, seat: int) -> dict[int, int]:
        """The cards that a seat drew, by their place among the moves."""
        moves = enumerate(self.moves)
        return {at: card for at, (who, _, card) in moves if who == seat and card is not None}


def possible_history(view: View, rng: random.Random, own_draws: dict[int, int]) -> list[int]:
    """Cards and actions for `OneHand`, at random, that lead to the hand in `view`; none if none do.

    Its seats are those still in, from the dealer's left. `own_draws` are as from `draws_of`.
    """
    lives, known, moves, first = view.lives, view.known, view.history, view.dealer + 1
    seats = [seat for seat in (*range(first, len(lives)), *range(first)) if lives[seat]]
    unseen = sorted(set(view.rules.cards).difference(view.hand, view.pile, *known))
    holder_of_four = view.to_move if moves and moves[-1].kind in ("draw", "take") else None
    for _ in range(_ATTEMPTS):
        cards, draws, dealt = iter(rng.sample(unseen, len(unseen))), dict(own_draws), []
        for seat in seats:
            hidden = itertools.islice(cards, 3 + (seat == holder_of_four) - len(known[seat]))
            hand = view.hand if seat == view.seat else (*known[seat], *hidden)
            dealt += dealt_hand(moves, seat, hand, rng, draws)
        if len(dealt) == 3 * len(seats):
            history = [*dealt, first_pile_card(view)]
            for at, move in enumerate(moves):
                history += [action_of(move), *([draws[at]] if move.kind == "draw" else [])]
            return history
    return []


def dealt_hand(
    moves: Sequence[Move], seat: int, hand: Sequence[int], rng: random.Random, draws: dict[int, int]
) -> list[int]:
    """What a seat that now has `hand` may have been dealt; nothing if it would have held 31.

    It takes the seat's moves back one by one. The cards that it guesses were drawn go in `draws`.
    """
    held, shown = sum(1 << card for card in hand), [0]
    for who, kind, card in moves:
        moved = 1 << card if who == seat and card is not None else 0
        shown.append(shown[-1] | moved if kind == "take" else shown[-1] & ~moved)
    for at, (who, kind, card) in reversed(list(enumerate(moves))):
        if who != seat:
            continue
        if which_show_31([held])[0]:
            return []
        if kind == "draw":
            if draws.get(at) not in (hidden := members(held & ~shown[at])):
                draws[at] = rng.choice(hidden)
            held ^= 1 << draws[at]
        elif card is not None:
            held ^= 1 << card
    return [] if which_show_31([held])[0] else list(members(held))
