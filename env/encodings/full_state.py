"""Every card's place, for a central critic. Seats are absolute: seat 0 comes first."""

import numpy as np

from ..core.bits import first, without_first
from ..core.state import MAX_PLAYERS, States
from ..support.jit import compiled
from .card_planes import SIZE as PUBLIC_SIZE
from .card_planes import encode
from .layout import Layout

LAYOUT = Layout()
PUBLIC = LAYOUT.add("public", PUBLIC_SIZE, "Seat 0's `cards` observation, with an empty `hand`")
HANDS = LAYOUT.add("hands", (MAX_PLAYERS, 52), "By seat: its cards")
STOCK = LAYOUT.add("stock", 52, "By card: 1 on top of the stock, 1/52 less each place down, else 0")


@compiled
def _write(states: States, out: np.ndarray) -> None:
    for row in range(len(states)):
        state = states[row]
        encode(state.table, 0, 0, out[row])
        for seat in range(MAX_PLAYERS):
            hand = state.hands[seat] if state.table.lives[seat] else 0
            while hand:
                out[row, HANDS + 52 * seat + first(hand)] = 1
                hand = without_first(hand)
        for depth in range(state.table.stock_size):
            out[row, STOCK + state.deck[52 - state.table.stock_size + depth]] = 1 - depth / 52


def of(states: np.ndarray) -> np.ndarray:
    out = np.zeros((len(states), LAYOUT.size), dtype=np.float32)
    _write(states, out)
    return out
