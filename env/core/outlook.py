"""What one more card could do for a hand: exact odds, shared by features and bots."""

import numpy as np

from ..support.jit import inlined
from .bits import (
    ACE,
    EVERY_SUIT,
    RANK,
    SUIT,
    TENS,
    VALUE,
    count,
    first,
    ranks_in,
    ranks_of,
    without_first,
)
from .scoring import THIRTY_ONE, TOTAL, VALUES_IN, half_points

_LOWEST = np.where(VALUES_IN > 0, VALUES_IN, 11).min(axis=1)
# What a suit keeps when a new card joins it: a full hand has to let its lowest go.
_BASE = (TOTAL - _LOWEST * ((VALUES_IN > 0).sum(axis=1) == 3)).astype(np.int8)
# [ranks from ace to nine, shortfall]: by how much those cards beat the shortfall, summed.
_EXCESS = np.maximum(VALUES_IN[:512, None] - np.arange(12)[:, None], 0).sum(axis=2).astype(np.int8)
# By value: the ranks that are worth that or more.
_WORTH_AT_LEAST = (VALUES_IN[-1] >= np.arange(13)[:, None]) @ (1 << np.arange(13))


@inlined
def triple_outs(hand: int, unseen: int) -> int:
    """The unseen cards that would make three of a kind."""
    if count(ranks_of(hand)) != 2:
        return 0
    # Folding the suits together with xor cancels the pair.
    odd_one = (hand ^ hand >> 13 ^ hand >> 26 ^ hand >> 39) & ranks_of(hand)
    return unseen & (ranks_of(hand) ^ odd_one) * EVERY_SUIT


@inlined
def score_with(hand: int, card: int, now: int, triple: int) -> int:
    """The best score of three cards that score `now`, if they may swap one for `card`."""
    best = max(now, 2 * (_BASE[ranks_in(hand, SUIT[card])] + VALUE[card]))
    if triple and count(hand & EVERY_SUIT << RANK[card]) == 2:
        return max(best, triple)
    return best


@inlined
def draw_gain(hand: int, unseen: int, triple: int) -> float:
    """The half points that a random unseen card adds to three cards' score, on average."""
    now = half_points(hand, triple)
    gain = 0
    for suit in range(4):
        short = min((now >> 1) - _BASE[ranks_in(hand, suit)], 11)
        ranks = ranks_in(unseen, suit)
        gain += 2 * (
            _EXCESS[ranks & ~TENS, np.uint64(short)] + count(ranks & TENS) * max(10 - short, 0)
        )
    outs = triple_outs(hand, unseen) if triple else 0
    while outs:
        gain += max(triple - score_with(hand, first(outs), now, 0), 0)
        outs = without_first(outs)
    return gain / max(count(unseen), 1)


@inlined
def outs_to_31(hand: int, unseen: int) -> int:
    """How many unseen cards would make 31."""
    outs = 0
    for suit in range(4):
        missing = THIRTY_ONE // 2 - _BASE[ranks_in(hand, suit)]
        if missing <= 11:
            outs += count(ranks_in(unseen, suit) & (ACE if missing == 11 else TENS))
    return outs


@inlined
def outs_to(hand: int, cards: int, points: int) -> int:
    """How many of `cards` would bring their own suit in a hand of three to at least `points`."""
    outs = 0
    for suit in range(4):
        missing = min(max(points - _BASE[ranks_in(hand, suit)], 0), 12)
        outs += count(ranks_in(cards, suit) & _WORTH_AT_LEAST[missing])
    return outs
