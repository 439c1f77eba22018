"""A hand as public events: each turn, and at its end each hand that was shown.

An event is a seat, a kind and three cards. A turn's cards are the pile's top and the one thrown.
"""

from ..support.jit import kernel
from .bits import first, without_first
from .state import JOURNAL_EVENTS, KIND, NO_CARD, SEAT, State

CARDS = 2  # The first of an event's cards.
# A shown hand's kind is SHOWN_HAND, plus the lives that it lost, plus BY_KNOCKER if it knocked.
SHOWN_HAND, BY_KNOCKER = 4, 3


@kernel
def record_hand(state: State) -> None:
    """Move the finished hand on the table into the journal."""
    table, journal = state.table, state.journal
    events = journal.events
    for turn in range(table.logged):
        at, journal.written = journal.written % JOURNAL_EVENTS, journal.written + 1
        for column in range(4):
            events[at, column] = table.log[turn, column]
        events[at, CARDS + 2] = NO_CARD
    for seat in range(table.players):
        hand = table.known[seat]
        if hand:
            at, journal.written = journal.written % JOURNAL_EVENTS, journal.written + 1
            events[at, SEAT] = seat
            events[at, KIND] = SHOWN_HAND + table.lost[seat] + BY_KNOCKER * (seat == table.knocker)
            for place in range(3):
                events[at, CARDS + place], hand = first(hand), without_first(hand)
