"""The privileged state: what the critic sees and the mover does not. It never chooses a move."""

from typing import Any

import numpy as np

from ...env.core.bits import ALL_CARDS, SUIT, VALUE, count, lowest_bit, two_bits, without_first
from ...env.core.engine import left_of, pile_top, seats_in
from ...env.core.outlook import draw_gain, outs_to, outs_to_31, score_with
from ...env.core.scoring import THIRTY_ONE, half_points, suit_total
from ...env.core.state import MAX_PLAYERS, NARROW, State, States
from ...env.encodings.compact import ACTIONS, card_in, slots, suit_order
from ...env.encodings.layout import Layout
from ...env.support.jit import bare, compiled, inlined

# In half points.
_LEADS = np.array([-14, -8, -4, -2, 0, 1, 4, 8, 14], dtype=np.int64)
_SCORES = np.array([36, 42, 48, 54, 58, THIRTY_ONE], dtype=np.int64)
_FINE_SCORES = 2 * np.array([12, 15, *range(17, 31)], dtype=np.int64)
_TAKE_FACTS = 6
_STANDING = len(_LEADS) + len(_SCORES)

HAND_FACTS = 5
CARD_FACTS = _STANDING + 5
CONTROLS = CARD_FACTS + ACTIONS
"""The control variates: a drawn card less the stock's mean, and a move less the policy's."""


def layout_for(seats: int) -> Layout:
    add, others = (layout := Layout(seats)).add, seats - 1
    add("hands", HAND_FACTS * others, "By other player: its score and its four suit totals")
    add("strength", (others, len(_FINE_SCORES)), "By other player: its score, in steps")
    add("prospects", (others, 2), "By other player: its mean gain from a draw; its outs")
    add("chases", (others, 2, 4), "By other player: it catches the mover; the reverse")
    add("feeds", (4, _TAKE_FACTS), "By slot: what it would do for the next player")
    add("leaves", _TAKE_FACTS, "The same for the pile's top card, which a knock leaves")
    add("now", _STANDING, "The mover's score, and its lead over the lowest of the others")
    add("taken", CARD_FACTS, "The same after a take, and the kind of card")
    add("drawn", CARD_FACTS, "The same after a draw, averaged over the stock")
    return layout


_NARROW, _WIDE = layout_for(NARROW).starts(), layout_for(MAX_PLAYERS).starts()


@inlined
def _add_standing(score: int, lowest: int, weight: float, out: np.ndarray, at: int) -> None:
    for index in range(len(_LEADS)):
        out[at + index] += weight * (score - lowest >= _LEADS[index])
    for index in range(len(_SCORES)):
        out[at + len(_LEADS) + index] += weight * (score >= _SCORES[index])


@inlined
def _add_card(
    state: State, card: int, order: int, lowest: int, weight: float, out: np.ndarray, at: int
) -> None:
    """What `card` would do for the mover's three."""
    hand, triple = state.hands[state.table.to_move], state.table.triple
    now = half_points(hand, triple)
    after = score_with(hand, card, now, triple)
    _add_standing(after, lowest, weight, out, at)
    at += _STANDING
    worth = weight * VALUE[card] / 11
    out[at] += weight * (after - now) / 12
    out[at + 1] += worth * (SUIT[card] == two_bits(order, 0))
    out[at + 2] += worth * (SUIT[card] == two_bits(order, 1))
    out[at + 3] += worth
    out[at + 4] += weight * (VALUE[card] == 11)


@inlined
def _add_chase(hand: int, score: int, target: int, stock: int, out: np.ndarray, at: int) -> None:
    """The chances that a hand reaches `target`, and passes it, if it draws once."""
    for beyond in range(2):
        there = score >= target + beyond
        outs = outs_to(hand, stock, (target + beyond + 1) >> 1)
        out[at + beyond] = there
        out[at + 2 + beyond] = 1 if there else outs / max(count(stock), 1)


@inlined
def _add_take(hand: int, card: int, target: int, triple: int, out: np.ndarray, at: int) -> None:
    """What `card` would do for another player."""
    now = half_points(hand, triple)
    after = score_with(hand, card, now, triple)
    out[at], out[at + 1], out[at + 2] = (after - now) / 12, after > now, after >= now + 8
    out[at + 3], out[at + 4], out[at + 5] = after >= target, after > target, after == THIRTY_ONE


@inlined
def _best_three(cards: int, triple: int) -> int:
    best, rest = 0, cards
    while rest:
        kept = cards ^ lowest_bit(rest)
        best = max(best, half_points(kept, triple) << 52 | kept)  # By score, then cards.
        rest = without_first(rest)
    return best & ALL_CARDS


@inlined
def _others(starts: Any, state: State, own: int, order: int, out: np.ndarray) -> int:
    """Describe the other hands beside the mover's `own` three, and return their lowest score."""
    table, lowest, hands = state.table, THIRTY_ONE, state.hands
    seat, own_score = table.to_move, half_points(own, table.triple)
    stock = table.pack & ~table.piled
    for holder in range(table.players):
        stock &= ~hands[holder]
    for other in range(count(seats_in(table)) - 1):
        seat = left_of(table, seat)
        hand = hands[seat]
        score = half_points(hand, table.triple)
        lowest = min(lowest, score)
        out[starts.hands + 5 * other] = (score - 44) / 12
        for place in range(4):
            out[starts.hands + 5 * other + 1 + place] = (
                suit_total(hand, two_bits(order, place)) / 21
            )
        for index in range(len(_FINE_SCORES)):
            out[starts.strength + len(_FINE_SCORES) * other + index] = score >= _FINE_SCORES[index]
        out[starts.prospects + 2 * other] = draw_gain(hand, stock, table.triple) / 8
        out[starts.prospects + 2 * other + 1] = outs_to_31(hand, stock) / 4
        _add_chase(hand, score, own_score, stock, out, starts.chases + 8 * other)
        _add_chase(own, own_score, score, stock, out, starts.chases + 8 * other + 4)
    return lowest


@compiled
def observe(states: States, privileged: np.ndarray, controls: np.ndarray) -> None:
    """Fill in the layout, and how the stock's top card differs from the stock's mean.

    Whatever has happened so far, a control variate averages zero. So does any weighted sum of them.
    """
    starts = _NARROW if privileged.shape[1] == _NARROW.size else _WIDE
    for row in range(len(states)):
        state, out, control = states[row], bare(privileged[row]), bare(controls[row])
        for index in range(starts.size):
            out[index] = 0
        for index in range(CARD_FACTS):
            control[index] = 0
        table = state.table
        hand, triple = state.hands[table.to_move], table.triple
        order = suit_order(table, table.to_move, hand)
        own = _best_three(hand, triple) if table.throwing else hand
        score, lowest = half_points(own, triple), _others(starts, state, own, order, out)
        _add_standing(score, lowest, 1.0, out, starts.now)
        theirs = state.hands[left_of(table, table.to_move)]
        if table.throwing:
            cards = slots(hand, order)
            for slot in range(4):
                card = card_in(cards, slot)
                kept = half_points(hand ^ 1 << card, triple)
                _add_take(theirs, card, kept, triple, out, starts.feeds + _TAKE_FACTS * slot)
            continue
        _add_take(theirs, pile_top(table), score, triple, out, starts.leaves)
        _add_card(state, pile_top(table), order, lowest, 1.0, out, starts.taken)
        top = 52 - table.stock_size
        for position in range(top, 52):
            _add_card(
                state, state.deck[position], order, lowest, 1 / table.stock_size, out, starts.drawn
            )
        if table.stock_size:
            _add_card(state, state.deck[top], order, lowest, 1.0, control, 0)
            for index in range(CARD_FACTS):
                control[index] -= out[starts.drawn + index]
