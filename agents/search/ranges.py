"""Ranges: a weight for each hand that one seat could hold, kept exactly through its moves.

One `Range` can serve many public states at once. Those are states without anybody's hand.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...env import View
from ...env.core.bits import count, first, without_first
from ...env.core.cards import DRAW, TAKE, THROW, mask_of, members
from ...env.core.sampling import which_show_31
from ...env.core.scoring import half_points
from ...env.core.state import STATE, States
from ...env.support.jit import compiled, kernel
from ...env.view import action_of
from .public_states import next_seat, public_states_of

OPTIONS = 8
"""A mover's options are the four openings, and then a throw of each card, from the lowest up."""


class Range(NamedTuple):
    public_row: np.ndarray
    """For each entry, the row of its public state."""
    hands: np.ndarray
    weights: np.ndarray
    draws: np.ndarray
    """The cards drawn, six bits each with the latest lowest, if the player minds; otherwise 0."""

    @classmethod
    def dealt(cls, cards: int, holding: int = 0) -> "Range":
        """Every hand of three from `cards` that includes `holding`, in the first public state."""
        return cls.evenly(subsets(cards & ~holding, 3 - holding.bit_count()) | holding)

    @classmethod
    def evenly(cls, hands: np.ndarray) -> "Range":
        return cls(np.zeros_like(hands), hands, np.ones(len(hands)), np.zeros_like(hands))

    def where(self, chosen: np.ndarray | slice) -> "Range":
        return Range(*(column[chosen] for column in self))

    def times(self, factors: np.ndarray) -> "Range":
        return self._replace(weights=self.weights * factors).where(factors > 0)

    def without(self, cards: np.ndarray | int) -> "Range":
        return self.where(self.hands & cards == 0)

    def still_hidden(self) -> "Range":
        return self.where(~which_show_31(self.hands))

    def after_draw(self, choices: np.ndarray, recall: bool = False) -> "Range":
        """Each entry with each of its `choices` of card. Unless it has `recall`, equals merge."""
        parents, cards = each_member(choices & ~self.hands)
        grown = self.where(parents)
        grown = grown._replace(hands=grown.hands | 1 << cards)
        if recall or not len(cards):
            return grown._replace(draws=grown.draws << 6 | cards)
        order = np.lexsort((grown.hands, grown.public_row))
        rows, hands = grown.public_row[order], grown.hands[order]
        firsts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(hands, prepend=0))
        weights = np.add.reduceat(grown.weights[order], firsts)
        return Range(rows[firsts], hands[firsts], weights, np.zeros_like(firsts))

    def option_of(self, actions: np.ndarray | int) -> np.ndarray:
        """Each entry's option for an engine's action."""
        options = np.empty_like(self.hands)
        _options(self.hands, np.zeros_like(self.hands) + actions, options)
        return options

    def states(self, public: np.ndarray) -> np.ndarray:
        """Each entry as the state that its holder sees, on its turn."""
        states = np.empty(len(self.hands), dtype=STATE)
        _seat_hands(public, self.public_row, self.hands, states)
        return states


ActionProbabilities = Callable[[np.ndarray, Range], np.ndarray]
"""From public states and the mover's range to [entry, option]: how likely it is to play each."""


def subsets(cards: int, size: int) -> np.ndarray:
    bits = [1 << card for card in members(cards)]
    return np.fromiter(map(sum, itertools.combinations(bits, size)), np.int64)


def each_member(sets: np.ndarray) -> np.ndarray:
    """[2, member]: the index of its set, and the card."""
    _list_members(sets, listed := np.empty((2, _total_count(sets)), dtype=np.int64))
    return listed


def scores(hands: np.ndarray, triple: int = 0) -> np.ndarray:
    """Of hands of three, in half points."""
    found = np.empty(len(hands), dtype=np.int64)
    _scores(np.ascontiguousarray(hands), triple, found)
    return found


class Tracker:
    """One rival's range through a hand of two players, from what the other seat sees."""

    def __init__(self, probabilities: ActionProbabilities, recent_moves: int = 1000) -> None:
        self.probabilities, self.recent_moves = probabilities, recent_moves
        self._hand_number, self._read = -1, 0

    def range_in(self, view: View) -> Range:
        """Call it on `view`'s turn. Called again later in the hand, it reads only the new moves."""
        public, moves = public_states_of(view), view.history
        tables, pack = public["table"], mask_of(view.rules.cards)
        rival = next_seat(view)
        # A card that never lay on the pile cannot have been the rival's.
        own = mask_of(view.hand) & ~int(np.bitwise_or.reduce(tables["piled"]))

        def fitting(at: int) -> Range:
            placed = int(tables["piled"][at] | tables["known"][at, view.seat])
            found = Range.dealt(pack & ~placed & ~own, int(tables["known"][at, rival]))
            return found.still_hidden()

        if self._hand_number != len(view.results):
            self._hand_number = len(view.results)
            self._read = max(len(moves) - self.recent_moves, 0)
            self._read -= int(tables["throwing"][self._read])
            self._range = fitting(self._read)
        held = self._range.without(own)
        for index in range(self._read, len(moves)):
            action = action_of(moves[index])
            if moves[index].seat != rival:
                held = held.without(1 << action - THROW if action >= THROW else 0)
                continue
            if action >= THROW:
                held = held.where(held.hands >> action - THROW & 1 == 1)
            chances = self.probabilities(public[index : index + 1], held)
            held = held.times(chances[np.arange(len(chances)), held.option_of(action)])
            if action == DRAW:  # Only the draws that fit the throw to come are worth listing.
                placed = int(tables["piled"][index] | tables["known"][index, view.seat])
                stock = pack & ~placed & ~own
                thrown = 1 << action_of(moves[index + 1]) - THROW
                held = held.after_draw(np.where(held.hands & thrown, stock, stock & thrown))
            elif action == TAKE or action >= THROW:
                held = held._replace(hands=held.hands ^ 1 << (moves[index].card or 0))
            if action >= THROW:
                held = held.still_hidden()
        # A network can round a close call differently in a batch, and so rule out every hand.
        self._range, self._read = held if len(held.hands) else fitting(len(moves)), len(moves)
        return self._range


@compiled
def _scores(hands: np.ndarray, triple: int, out: np.ndarray) -> None:
    for index in range(len(hands)):
        out[index] = half_points(hands[index], triple)


@compiled
def _total_count(sets: np.ndarray) -> int:
    total = 0
    for each in sets:
        total += count(each)
    return total


@compiled
def _list_members(sets: np.ndarray, out: np.ndarray) -> None:
    listed = 0
    for index in range(len(sets)):
        rest = sets[index]
        while rest:
            out[0, listed], out[1, listed] = index, first(rest)
            listed, rest = listed + 1, without_first(rest)


@kernel
def option_for(hand: int, action: int) -> int:
    return action if action < THROW else THROW + count(hand & (1 << action - THROW) - 1)


@compiled
def _options(hands: np.ndarray, actions: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(hands)):
        out[index] = option_for(hands[index], actions[index])


@compiled
def _seat_hands(public: States, rows: np.ndarray, hands: np.ndarray, states: States) -> None:
    for index in range(len(hands)):
        states[index] = public[rows[index]]
        for seat in range(len(states[index].hands)):
            states[index].hands[seat] = hands[index] * (seat == states[index].table.to_move)
