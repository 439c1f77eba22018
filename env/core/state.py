"""A game as one flat record, with what everyone can see in a part of its own.

Bots and encodings are handed the `table` part and one hand, so they cannot read a hidden card.
"""

from typing import Annotated, cast

import numpy as np

from ..support.structs import Int8, Int32, Int64, Records, dtype_of

MAX_PLAYERS = 9
NARROW = 4
"""The most seats at a narrow table. What a seed gives there is frozen, and so are its encodings."""
MAX_LIVES = 9
TURN_LIMIT = 200  # The default, and the most that a log has room for.
NOBODY = NO_CARD = -1

# The columns of `log`. KIND is the action that opened the turn; OFFERED is the pile's top then.
SEAT, KIND, OFFERED, THROWN = range(4)

PLAYING, KNOCKED, SHOWN, MADE_31, DEALT_31, OUT_OF_TURNS, VOID = range(7)
ENDINGS = ("", "knock", "show", "thirty_one", "dealt_31", "turn_limit", "void")


JOURNAL_EVENTS = 64


class Setup:
    """The house rules, as compiled code reads them."""

    pack: Int64  # The cards in play, as a set.
    turn_limit: Int32
    triple: Int8  # Three of a kind in half points, or 0.
    lives: Int8
    failed_knock: Int8  # The lives that a knocker pays for being lowest alone.
    tied_knock: Int8  # And for a tie.
    opening_knock: Int8


class Table:
    known: Annotated[np.ndarray, "i8", MAX_PLAYERS]  # Cards each took or showed, and still holds.
    piled: Int64  # The pile as a set.
    seen: Int64  # The pile and all that is `known`.
    pack: Int64  # With the next five, copied from the `Setup`.
    turn_limit: Int32
    triple: Int8
    failed_knock: Int8
    tied_knock: Int8
    opening_knock: Int8
    knock_from: Int8  # The first turn of this hand on which a knock is allowed.
    players: Int8
    still_in: Int8  # When this hand was dealt.
    dealer: Int8  # Once a hand has ended, the next hand's.
    to_move: Int8
    knocker: Int8
    throwing: Int8  # 1 while the mover holds four cards.
    keep: Int8  # The card just taken, which may not go back.
    ending: Int8
    winner: Int8
    stock_size: Int8
    pile_size: Int8
    dealt_by: Int8
    turns: Int32  # Finished turns in this hand.
    logged: Int32  # Rows of `log` in use: those turns, then a half-played one or a show.
    lives: Annotated[np.ndarray, "i1", MAX_PLAYERS]
    lost: Annotated[np.ndarray, "i1", MAX_PLAYERS]  # In the hand that has just ended.
    pile: Annotated[np.ndarray, "i1", 48]
    log: Annotated[np.ndarray, "i1", TURN_LIMIT + MAX_PLAYERS, 4]


class Journal:
    """The latest public events of earlier hands, in a ring. See `journal.py`."""

    written: Int32
    events: Annotated[np.ndarray, "i1", JOURNAL_EVENTS, 5]


class State:
    hands: Annotated[np.ndarray, "i8", MAX_PLAYERS]
    key: Int64  # With `deals`, it fixes the next deck.
    deals: Int32
    deck: Annotated[np.ndarray, "i1", 52]  # A pack fills its end, and the stock is its last cards.
    table: Table
    journal: Journal


States = Records[State]
SETUP, STATE = dtype_of(Setup), dtype_of(State)
_STRUCT = np.ctypeslib.as_ctypes_type(STATE)
FIRST_ROW = np.zeros(1, dtype=np.int64)


def from_bytes(data: bytes) -> np.ndarray:
    """A writable array of states. Going through bytes is also NumPy's fastest way to copy one."""
    return np.frombuffer(bytearray(data), dtype=STATE)


def read_state(data: bytes) -> State:
    """A copy of one state for Python to read. A field is an int, and a slice of one is a list."""
    return cast(State, _STRUCT.from_buffer_copy(data))
