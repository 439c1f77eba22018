"""Filling in what one seat cannot see."""

import numpy as np
from numpy.typing import ArrayLike

from ..support.jit import compiled, kernel
from .bits import count
from .cards import DRAW, TAKE
from .chance import mix, pick, shuffle_into
from .engine import unseen_by
from .scoring import THIRTY_ONE, half_points
from .state import KIND, NARROW, OFFERED, PLAYING, SEAT, THROWN, State, Table

_MOST_REDEALS = 10_000


@kernel
def shows_31(hand: int) -> bool:
    """Whether these are three cards that make 31. Nobody can hold those in secret."""
    return count(hand) == 3 and half_points(hand, 0) == THIRTY_ONE


@compiled
def _mark_31(hands: np.ndarray, marks: np.ndarray) -> None:
    for index in range(len(hands)):
        marks[index] = shows_31(hands[index])


def which_show_31(hands: ArrayLike) -> np.ndarray:
    """`shows_31` for each of a list of hands, from Python."""
    listed = np.ascontiguousarray(hands, dtype=np.int64)
    _mark_31(listed, marks := np.empty(len(listed), dtype=bool))
    return marks


@kernel
def hand_size(table: Table, seat: int) -> int:
    if table.lives[seat] == 0:
        return 0
    return 3 + (table.throwing and seat == table.to_move)


@kernel
def could_hold(table: Table, seat: int, hand: int) -> bool:
    """False if holding `hand` now means a 31, now or since its last draw: that would have shown."""
    if table.ending != PLAYING:
        return True
    for turn in range(table.turns + table.throwing - 1, -1, -1):
        if table.log[turn, SEAT] == seat:
            if shows_31(hand):
                return False
            if table.log[turn, KIND] == DRAW:
                return True
            if table.log[turn, KIND] == TAKE:
                hand ^= 1 << table.log[turn, OFFERED]
                if turn < table.turns:
                    hand |= 1 << table.log[turn, THROWN]
    return not shows_31(hand)


@kernel
def fill_hand(hand: int, size: int, cards: int, key: int) -> int:
    """`hand`, topped up to `size` at random from `cards`."""
    for drawn in range(size - count(hand)):
        hand |= 1 << pick(cards & ~hand, mix(key, drawn))
    return hand


@kernel
def stack_stock(state: State, key: int) -> None:
    """Shuffle into the stock every card that is in neither a hand nor the pile."""
    held = 0
    for seat in range(state.table.players):
        held |= state.hands[seat]
    shuffle_into(state.deck, 52 - state.table.stock_size, unseen_by(state.table, held), key)


@kernel
def deal_unseen(state: State, seat: int, key: int) -> None:
    """Deal the other hands and the stock afresh, evenly over the deals that fit `seat`'s view."""
    table = state.table
    attempt = 0
    for _ in range(_MOST_REDEALS):  # The true deal fits, so a few tries are nearly always enough.
        unseen, fits = unseen_by(table, state.hands[seat]), True
        for other in range(max(table.players, NARROW)):
            if other != seat:
                attempt += 1
                size = hand_size(table, other)
                hand = fill_hand(table.known[other], size, unseen, mix(key, attempt))
                fits &= could_hold(table, other, hand)
                state.hands[other] = hand
                unseen &= ~hand
        if fits:
            break
    stack_stock(state, mix(key, 0))
    state.key = mix(key, -1)
