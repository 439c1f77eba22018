"""A short summary of the hidden cards, for a critic that trains beside a `compact` policy."""

import numpy as np

from .bits import count, first
from .compact_encoding import suit_order
from .engine import left_of, pile_top, seats_in
from .jit import compiled, kernel
from .layout import Layout
from .outlook import score_with
from .scoring import THIRTY_ONE, half_points, suit_total

LAYOUT = Layout()
SCORES = LAYOUT.add(
    "scores",
    (4, 7),
    "By player, the mover first, (score − 22) ÷ 6: now; with the pile's top card; with the stock's "
    "first; with its second; after each of three rounds in which everyone draws",
)
LEADS = LAYOUT.add("leads", (4, 7), "Each of those less the lowest of the others', ÷ 3, within ±1")
MAKES_31 = LAYOUT.add("makes_31", (4, 7), "Each of those is 31")
SUITS = LAYOUT.add("suits", (3, 4), "By other player and suit, in `compact` order: total ÷ 21")
SIZE = LAYOUT.size


@kernel
def _best_three(cards: int, triple: int) -> int:
    """The three of four cards that score most; on a tie, those that leave the best two suits."""
    best, kept, rest = -1, cards, cards
    while rest:
        hand = cards ^ 1 << first(rest)
        worth = half_points(hand, triple) << 12
        for suit in range(4):
            worth += suit_total(hand, suit) ** 2
        if worth > best:
            best, kept = worth, hand
        rest &= rest - 1
    return kept


@compiled
def write(states: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(states)):
        state, line = states[row], out[row]
        table = state.table
        for index in range(SIZE):
            line[index] = 0
        seat, players, triple = table.to_move, count(seats_in(table)), table.triple
        order, top = suit_order(table, seat, state.hands[seat]), 52 - table.stock_size
        for player in range(players):
            hand, at = state.hands[seat], SCORES + 7 * player
            if count(hand) == 4:
                hand = _best_three(hand, triple)
            if player:
                for place in range(4):
                    total = suit_total(hand, order >> 2 * place & 3)
                    line[SUITS + 4 * (player - 1) + place] = total / 21
            now = half_points(hand, triple)
            for column in range(7):
                line[at + column] = now
            if seat != table.knocker:
                if not table.throwing:
                    line[at + 1] = score_with(hand, pile_top(table), now, triple)
                for depth in range(min(2, table.stock_size)):
                    line[at + 2 + depth] = score_with(hand, state.deck[top + depth], now, triple)
                wait = (player - table.throwing) % players
                for lap in range(3):
                    place = top + wait + lap * players
                    if place < 52:
                        hand = _best_three(hand | 1 << state.deck[place], triple)
                    line[at + 4 + lap] = half_points(hand, triple)
            seat = left_of(table, seat)
        for column in range(7):
            for player in range(players):
                lowest = THIRTY_ONE
                for other in range(players):
                    if other != player:
                        lowest = min(lowest, line[SCORES + 7 * other + column])
                lead = line[SCORES + 7 * player + column] - lowest
                line[LEADS + 7 * player + column] = max(-1, min(lead / 6, 1))
        for cell in range(7 * players):
            line[MAKES_31 + cell] = line[SCORES + cell] == THIRTY_ONE
            line[SCORES + cell] = (line[SCORES + cell] - 44) / 12
