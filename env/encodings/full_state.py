"""Every card's place, for a central critic. Seats are absolute: seat 0 comes first."""

import functools

import numpy as np

from ..core.state import States
from ..support.jit import bare, compiled
from . import Encoding, get_encoding
from .card_planes import mark
from .layout import Layout


@functools.cache
def layout_for(seats: int) -> Layout:
    public, add = get_encoding("cards", seats).layout, (layout := Layout(seats)).add
    add("public", public.size, "Seat 0's `cards` observation, with an empty `hand`")
    add("hands", (seats, 52), "By seat: its cards")
    add("stock", 52, "By card: 1 on top of the stock, 1/52 less each place down, else 0")
    return layout


@compiled
def _show_hidden(states: States, hands: int, stock: int, out: np.ndarray) -> None:
    for row in range(len(states)):
        state, seen = states[row], bare(out[row])
        mark(seen, 0, 0)  # The first block is seat 0's hand.
        for seat in range(state.table.players):
            mark(seen, hands + 52 * seat, state.hands[seat] if state.table.lives[seat] else 0)
        for depth in range(state.table.stock_size):
            seen[stock + state.deck[52 - state.table.stock_size + depth]] = 1 - depth / 52


def of(states: np.ndarray, beside: Encoding) -> np.ndarray:
    """In the narrow or the wide form, as `beside` is."""
    cards, layout = get_encoding("cards", beside.layout.seats), layout_for(beside.layout.seats)
    out, masks = np.zeros((len(states), layout.size), np.float32), cards.buffers(len(states))[1]
    cards.write(states, np.arange(len(states)), 0, out, masks)
    _show_hidden(states, layout.blocks[1].start, layout.blocks[2].start, out)
    return out
