"""A hand as public events: each turn, and at its end each hand that was shown.

An event is a seat, a kind and three cards. A turn's cards are the pile's top and the one thrown.
"""

import numpy as np

from ..support.jit import inlined, kernel
from .bits import first, without_first
from .state import JOURNAL_EVENTS, KIND, NO_CARD, SEAT, State, Table

CARDS = 2  # The first of an event's cards.
# A shown hand's kind is SHOWN_HAND, plus the lives that it lost, plus BY_KNOCKER if it knocked.
SHOWN_HAND, BY_KNOCKER = 4, 3


@inlined
def copy_turn(table: Table, turn: int, event: np.ndarray) -> None:
    for column in range(4):
        event[column] = table.log[turn, column]
    event[CARDS + 2] = NO_CARD


@inlined
def copy_shown_hand(table: Table, seat: int, event: np.ndarray) -> None:
    event[SEAT] = seat
    event[KIND] = SHOWN_HAND + table.lost[seat] + BY_KNOCKER * (seat == table.knocker)
    hand = table.known[seat]
    for place in range(3):
        event[CARDS + place], hand = first(hand), without_first(hand)


@kernel
def record_hand(state: State) -> None:
    """Move the finished hand on the table into the journal."""
    table, journal = state.table, state.journal
    for turn in range(table.logged):
        copy_turn(table, turn, journal.events[journal.written % JOURNAL_EVENTS])
        journal.written += 1
    for seat in range(table.players):
        if table.known[seat]:
            copy_shown_hand(table, seat, journal.events[journal.written % JOURNAL_EVENTS])
            journal.written += 1
