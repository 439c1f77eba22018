"""What a hand is worth. Compiled code counts in half points, so that 30.5 is a whole number."""

import numpy as np

from ..support.jit import inlined, int64
from .bits import count, lowest_bit, ranks_in, ranks_of, without_first
from .cards import RANK_VALUES

THIRTY_ONE = 62

# For each set of ranks in one suit, the value of each rank, or 0 where it is missing.
VALUES_IN = (np.arange(1 << 13)[:, None] >> np.arange(13) & 1) * np.array(RANK_VALUES)
TOTAL = VALUES_IN.sum(axis=1).astype(np.int8)


@inlined
def suit_total(cards: int, suit: int) -> int:
    """In whole points."""
    return int64(TOTAL[ranks_in(cards, suit)])


@inlined
def half_points(hand: int, triple: int) -> int:
    """The score of three cards. `triple` is what three of a kind is worth, or 0."""
    if triple and count(ranks_of(hand)) == 1 and count(hand) == 3:
        return triple
    majors = max(suit_total(hand, 0), suit_total(hand, 1))
    return 2 * max(majors, max(suit_total(hand, 2), suit_total(hand, 3)))


@inlined
def best_of_four(cards: int, triple: int) -> int:
    """The best score that a throw from four cards can leave."""
    best, rest = 0, cards
    while rest:
        best = max(best, half_points(cards ^ lowest_bit(rest), triple))
        rest = without_first(rest)
    return best
