"""What a referee sees and the mover does not. It judges moves, and never chooses one."""

import numpy as np

from ..env.bits import SUIT, VALUE, count
from ..env.compact_encoding import slots, suit_order
from ..env.engine import left_of, pile_top, seats_in, unseen_by
from ..env.jit import bare, compiled, inlined
from ..env.layout import Layout
from ..env.outlook import draw_gain, outs_to_31, score_with
from ..env.scoring import THIRTY_ONE, best_of_four, half_points, suit_total
from ..env.state import MAX_PLAYERS, State, States

# In half points.
_LEADS = np.array([-14, -8, -4, -2, 0, 1, 4, 8, 14], dtype=np.int64)
_SCORES = np.array([36, 42, 48, 54, 58, THIRTY_ONE], dtype=np.int64)
_STANDING = len(_LEADS) + len(_SCORES)
_OTHERS = MAX_PLAYERS - 1

HAND_FACTS = 5 * _OTHERS
CARD_FACTS = _STANDING + 5

LAYOUT = Layout()
_add = LAYOUT.add
HANDS = _add("hands", HAND_FACTS, "By other player: its score and its four suit totals")
STRENGTH = _add("strength", (_OTHERS, len(_SCORES)), "By other player: its score, in steps")
PROSPECTS = _add("prospects", (_OTHERS, 2), "By other player: its mean gain from a draw; its outs")
FEEDS = _add("feeds", 4, "By slot: what the next player would gain from it")
NOW = _add("now", _STANDING, "The mover's score, and its lead over the lowest of the others")
TAKEN = _add("taken", CARD_FACTS, "The same after a take, and the kind of card")
DRAWN = _add("drawn", CARD_FACTS, "The same after a draw, averaged over the stock")
SECRETS = LAYOUT.size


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
    out[at + 1] += worth * (SUIT[card] == order & 3)
    out[at + 2] += worth * (SUIT[card] == order >> 2 & 3)
    out[at + 3] += worth
    out[at + 4] += weight * (VALUE[card] == 11)


@inlined
def _others(state: State, order: int, out: np.ndarray) -> int:
    """Describe the other hands, and return the lowest of their scores."""
    table, lowest = state.table, THIRTY_ONE
    seat = table.to_move
    for other in range(count(seats_in(table)) - 1):
        seat = left_of(table, seat)
        hand = state.hands[seat]
        score, unseen = half_points(hand, table.triple), unseen_by(table, hand)
        lowest = min(lowest, score)
        out[HANDS + 5 * other] = (score - 44) / 12
        for place in range(4):
            out[HANDS + 5 * other + 1 + place] = suit_total(hand, order >> 2 * place & 3) / 21
        for index in range(len(_SCORES)):
            out[STRENGTH + len(_SCORES) * other + index] = score >= _SCORES[index]
        out[PROSPECTS + 2 * other] = draw_gain(hand, unseen, table.triple) / 8
        out[PROSPECTS + 2 * other + 1] = outs_to_31(hand, unseen) / 4
    return lowest


@compiled
def observe(states: States, secrets: np.ndarray, surprises: np.ndarray) -> None:
    """Fill in `LAYOUT`, and how the stock's top card differs from the stock's mean.

    Whatever has happened so far, a surprise averages zero. So does any weighted sum of its parts.
    """
    for row in range(len(states)):
        state, out, surprise = states[row], bare(secrets[row]), bare(surprises[row])
        for index in range(SECRETS):
            out[index] = 0
        for index in range(CARD_FACTS):
            surprise[index] = 0
        table = state.table
        hand, triple = state.hands[table.to_move], table.triple
        order = suit_order(table, table.to_move, hand)
        lowest = _others(state, order, out)
        if table.throwing:
            _add_standing(best_of_four(hand, triple), lowest, 1.0, out, NOW)
            cards, theirs = slots(hand, order), state.hands[left_of(table, table.to_move)]
            score = half_points(theirs, triple)
            for slot in range(4):
                fed = score_with(theirs, cards >> 8 * slot & 63, score, triple)
                out[FEEDS + slot] = (fed - score) / 12
            continue
        _add_standing(half_points(hand, triple), lowest, 1.0, out, NOW)
        _add_card(state, pile_top(table), order, lowest, 1.0, out, TAKEN)
        top = 52 - table.stock_size
        for position in range(top, 52):
            _add_card(state, state.deck[position], order, lowest, 1 / table.stock_size, out, DRAWN)
        if table.stock_size:
            _add_card(state, state.deck[top], order, lowest, 1.0, surprise, 0)
            for index in range(CARD_FACTS):
                surprise[index] -= out[DRAWN + index]
