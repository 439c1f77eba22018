"""A game as one flat record, with what everyone can see in a part of its own.

Bots and encodings are handed the `table` part and one hand, so they cannot read a hidden card.
"""

from typing import Any, TypeAlias

import numpy as np

# Inside compiled code these are records, with the fields below as attributes.
Table: TypeAlias = Any
State: TypeAlias = Any
States: TypeAlias = Any  # An array of records.

MAX_PLAYERS = 4
MAX_LIVES = 9
TURN_LIMIT = 200
NOBODY = NO_CARD = -1

# The columns of `log`. KIND is the action that opened the turn; OFFERED is the pile's top then.
SEAT, KIND, OFFERED, THROWN = range(4)

PLAYING, KNOCKED, SHOWN, MADE_31, DEALT_31, OUT_OF_TURNS, VOID = range(7)
ENDINGS = ("", "knock", "show", "thirty_one", "dealt_31", "turn_limit", "void")

TABLE = np.dtype(
    [
        ("known", "i8", (MAX_PLAYERS,)),  # Cards that each seat took or showed, and still holds.
        ("piled", "i8"),  # The pile as a set.
        ("players", "i1"),
        ("triple", "i1"),  # Three of a kind in half points, or 0.
        ("dealer", "i1"),  # Once a hand has ended, the next hand's.
        ("to_move", "i1"),
        ("knocker", "i1"),
        ("throwing", "i1"),  # 1 while the mover holds four cards.
        ("keep", "i1"),  # The card just taken, which may not go back.
        ("ending", "i1"),
        ("winner", "i1"),
        ("stock_size", "i1"),
        ("pile_size", "i1"),
        ("dealt_by", "i1"),
        ("turns", "i4"),  # Finished turns in this hand.
        ("lives", "i1", (MAX_PLAYERS,)),
        ("lost", "i1", (MAX_PLAYERS,)),  # In the hand that has just ended.
        ("pile", "i1", (48,)),
        ("log", "i1", (TURN_LIMIT + MAX_PLAYERS, 4)),
    ],
    align=True,
)

STATE = np.dtype(
    [
        ("hands", "i8", (MAX_PLAYERS,)),
        ("key", "i8"),  # With `deals`, it fixes the next deck.
        ("deals", "i4"),
        ("deck", "i1", (52,)),  # The stock is its last `stock_size` cards.
        ("table", TABLE),
    ],
    align=True,
)

FIRST_ROW = np.zeros(1, dtype=np.int64)


def from_bytes(data: bytes) -> np.ndarray:
    """A writable array of states. Going through bytes is also NumPy's fastest way to copy one."""
    return np.frombuffer(bytearray(data), dtype=STATE)
