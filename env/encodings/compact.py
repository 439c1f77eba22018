"""The `compact` encoding: features that learn fast, and eight actions.

Suits are ordered by the observer's strength in them, so a network never has to learn that they
are interchangeable. The four throw slots follow that order, highest card first within a suit.
"""

import numpy as np

from ..core.bits import (
    ACE,
    EVERY_SUIT,
    RANK,
    SUIT,
    TENS,
    VALUE,
    count,
    first,
    ranks_in,
    two_bits,
    without_first,
)
from ..core.cards import DRAW, KNOCK, TAKE, THROW
from ..core.engine import left_of, legal, pile_top, seats_in, unseen_by
from ..core.outlook import draw_gain, outs_to_31
from ..core.scoring import best_of_four, half_points, suit_total
from ..core.state import FIRST_ROW, KIND, NO_CARD, NOBODY, OFFERED, SEAT, THROWN, States, Table
from ..support.jit import bare, compiled, inlined
from .layout import Layout, seat_text

ACTIONS, DTYPE = 8, np.float32
STEPS = np.array([9, 11, 13, 15, *range(17, 32)], dtype=np.int8)

LAYOUT = Layout()
_add = LAYOUT.add
THROWING = _add("throwing", 1, "The observer holds four cards")
SCORE = _add("score", 1, "Its score (of four cards, the best three) ÷ 31")
AT_LEAST = _add("score_at_least", 19, "That score is at least 9, 11, 13, 15, 17, 18, … 31")
SUIT_TOTAL = _add("suit_total", 4, "By suit: its total ÷ 41")
SUIT_COUNT = _add("suit_count", 4, "By suit: its cards ÷ 4")
SLOT_VALUE = _add("slot_value", 4, "By slot: the card's value ÷ 11")
SLOT_ACE = _add("slot_ace", 4, "By slot: it is an ace")
SLOT_SUIT = _add("slot_suit", (4, 4), "By slot: its suit")
SLOT_KNOWN = _add("slot_known", 4, "By slot: everyone saw it taken")
SLOT_PAIRED = _add("slot_paired", 4, "By slot: it is paired, and three of a kind counts")
SLOT_LOSS = _add("slot_loss", 4, "By slot: score given up by throwing it ÷ 6, at most 1")
SLOT_GROWTH = _add("slot_growth", 4, "By slot: mean gain from a draw after throwing it ÷ 4")
SLOT_OUTS = _add("slot_outs", 4, "By slot: unseen cards that then make 31 ÷ 4")
SLOT_FEEDS = _add("slot_feeds", 4, "By slot: the next player's known total in its suit ÷ 21")
SLOT_REFUSED = _add(
    "slot_refused", 4, "By slot: the highest of its suit that the next player threw or left ÷ 11"
)
DRAW_ODDS = _add("draw", 2, "With three cards: mean gain from a draw ÷ 4; cards that make 31 ÷ 4")
TAKE_ODDS = _add(
    "take",
    7,
    "With three cards, after a take and its best throw: the score rises; it falls; "
    "gain ÷ 6, at most 1; score ÷ 31; it is 31; then the two numbers of `draw`",
)
TOP_VALUE = _add("pile_value", 1, "The pile's top card: its value ÷ 11")
TOP_ACE = _add("pile_ace", 1, "It is an ace")
TOP_SUIT = _add("pile_suit", 4, "Its suit")
TOP_WANTED = _add("pile_wanted", 2, "`slot_feeds` and `slot_refused` for it")
UNSEEN = _add(
    "unseen", (4, 3), "By suit, unseen: the ace; ten-point cards ÷ 4; sevens to nines ÷ 3"
)
ROUND = _add("round", 8, "The observer has finished at least 1, 2, … 8 turns in this hand")
TURNS = _add("turns", 1, "Finished turns in this hand ÷ 204")
STOCK = _add("stock_size", 1, "÷ 45")
KNOCKED = _add("knocked", 1, "Somebody has knocked")
TRIPLE = _add("three_of_a_kind", 2, "It counts; it is worth 30.5")
LIVES = _add("lives", (4, 5), "By player: at least 1, 2, 3, 4 lives; lives ÷ 9")
DEALER = _add("dealer", 4, "By player: is the dealer")
KNOCKER = _add("knocker", 4, "By player: has knocked")
TAKES = _add("takes", 4, "By player: takes in this hand ÷ 4, at most 1")
TAKE_AGE = _add("take_recency", 4, "By player: 1 if their last turn was a take, halving each turn")
HELD_COUNT = _add("held_count", 4, "By player: cards known to be held ÷ 4")
HELD_BEST = _add("held_best", 4, "By player: the best suit total of those ÷ 41")
HELD = _add("held", (4, 4), "By player and suit: total known to be held ÷ 21, at most 1")
THREW_LAST = _add("thrown_latest", (4, 4), "By player and suit: the latest throw's value ÷ 11")
THREW_TOP = _add("thrown_highest", (4, 4), "By player and suit: the highest throw's value ÷ 11")
THREW_AGE = _add(
    "thrown_recency", (4, 4), "By player and suit: throws, the latest ½, halving each turn back"
)
LEFT_LAST = _add("left_latest", (4, 4), "By player and suit: the latest pile card left ÷ 11")
LEFT_TOP = _add("left_highest", (4, 4), "By player and suit: the highest pile card left ÷ 11")
SIZE = LAYOUT.size

_MIDDLE = 0b111 << 6  # Sevens to nines.
_SHARE = (VALUE / 11).astype(np.float32)
_THERMOMETER = (np.arange(32)[:, None] >= STEPS).astype(np.float32)


@inlined
def _strength(table: Table, seat: int, hand: int, suit: int) -> int:
    """A sort key: the holding, then the pile's top card, the next player's takes, and the suit."""
    own = 8 * suit_total(hand, suit) + 4 - count(ranks_in(hand, suit))
    on_top = table.pile_size > 0 and SUIT[pile_top(table)] == suit
    wanted = suit_total(table.known[left_of(table, seat)], suit)
    return own << 9 | on_top << 8 | wanted << 2 | 3 - suit


@inlined
def suit_order(table: Table, seat: int, hand: int) -> int:
    """The suits, strongest first, packed two bits each."""
    a, b = _strength(table, seat, hand, 0), _strength(table, seat, hand, 1)
    c, d = _strength(table, seat, hand, 2), _strength(table, seat, hand, 3)
    # A sorting network. The low two bits of each key, inverted, are its suit.
    a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
    a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
    b, c = max(b, c), min(b, c)
    return ~a & 3 | (~b & 3) << 2 | (~c & 3) << 4 | (~d & 3) << 6


@inlined
def _ranked(order: int) -> int:
    """The inverse of `suit_order`: each suit's place in it."""
    return 1 << 2 * two_bits(order, 1) | 2 << 2 * two_bits(order, 2) | 3 << 2 * two_bits(order, 3)


@inlined
def slots(hand: int, order: int) -> int:
    """The cards in slot order, packed a byte each."""
    # Lay the suits out weakest first with aces high, then read the cards from the lowest up.
    spread = 0
    for place in range(4):
        ranks = ranks_in(hand, two_bits(order, place))
        spread |= (ranks >> 1 | (ranks & ACE) << 12) << 16 * (3 - place)
    packed = 0
    while spread:
        position = first(spread)
        suit, rank = two_bits(order, 3 - (position >> 4)), (position & 15) + 1
        packed = packed << 8 | 13 * suit + rank * (rank < 13)
        spread = without_first(spread)
    return packed


@inlined
def card_in(slots: int, slot: int) -> int:
    return slots >> 8 * slot & 63


@inlined
def _encode_players(table: Table, seat: int, ranked: int, out: np.ndarray) -> None:
    """The observer first, then the others who are still in, in the order of play."""
    other = seat
    for player in range(count(seats_in(table) | 1 << seat)):
        lives, known = table.lives[other], table.known[other]
        for least in range(4):
            out[LIVES + 5 * player + least] = lives > least
        out[LIVES + 5 * player + 4] = lives * (1 / 9)
        out[DEALER + player] = other == table.dealer
        out[KNOCKER + player] = other == table.knocker
        if known:
            out[HELD_COUNT + player] = count(known) / 4
            for suit in range(4):
                total = suit_total(known, suit)
                out[HELD + 4 * player + two_bits(ranked, suit)] = min(total * (1 / 21), 1)
                out[HELD_BEST + player] = max(out[HELD_BEST + player], total * (1 / 41))
        _encode_turns(table, other, player, ranked, out)
        other = left_of(table, other)


@inlined
def _encode_turns(table: Table, seat: int, player: int, ranked: int, out: np.ndarray) -> None:
    recency, finished, has_thrown, has_left = 1.0, 0, False, False
    for turn in range(table.turns + table.throwing - 1, -1, -1):
        kind = table.log[turn, KIND]
        if table.log[turn, SEAT] != seat or kind == KNOCK:
            continue
        offered, thrown = table.log[turn, OFFERED], table.log[turn, THROWN]
        if kind == TAKE:
            out[TAKES + player] = min(out[TAKES + player] + 0.25, 1)
            out[TAKE_AGE + player] = max(out[TAKE_AGE + player], recency)
        else:
            cell = 4 * player + two_bits(ranked, SUIT[offered])
            out[LEFT_TOP + cell] = max(out[LEFT_TOP + cell], _SHARE[offered])
            if not has_left:
                out[LEFT_LAST + cell], has_left = _SHARE[offered], True
        if thrown != NO_CARD:
            recency = recency / 2 if recency > 1e-6 else 0.0  # Tiny floats slow a network down.
            cell = 4 * player + two_bits(ranked, SUIT[thrown])
            out[THREW_TOP + cell] = max(out[THREW_TOP + cell], _SHARE[thrown])
            out[THREW_AGE + cell] += recency
            if not has_thrown:
                out[THREW_LAST + cell], has_thrown = _SHARE[thrown], True
            if player == 0 and finished < 8:
                out[ROUND + finished] = 1
                finished += 1


@inlined
def _encode_hand(table: Table, seat: int, hand: int, order: int, out: np.ndarray) -> None:
    triple, unseen, ranked = table.triple, unseen_by(table, hand), _ranked(order)
    throwing = count(hand) == 4
    score = best_of_four(hand, triple) if throwing else half_points(hand, triple)
    out[THROWING], out[SCORE] = throwing, score * (1 / 62)
    for index in range(len(STEPS)):
        out[AT_LEAST + index] = _THERMOMETER[score >> 1, index]
    cards = slots(hand, order)
    for slot in range(count(hand)):
        card = card_in(cards, slot)
        place = two_bits(ranked, SUIT[card])
        out[SUIT_TOTAL + place] = suit_total(hand, SUIT[card]) * (1 / 41)
        out[SUIT_COUNT + place] += 0.25
        out[SLOT_VALUE + slot], out[SLOT_ACE + slot] = _SHARE[card], RANK[card] == 0
        out[SLOT_SUIT + 4 * slot + place] = 1
        out[SLOT_KNOWN + slot] = table.known[seat] >> card & 1
        out[SLOT_PAIRED + slot] = (triple > 0) & (count(hand & EVERY_SUIT << RANK[card]) > 1)
        if throwing:
            rest = hand ^ 1 << card
            out[SLOT_LOSS + slot] = min((score - half_points(rest, triple)) * (1 / 12), 1)
            out[SLOT_GROWTH + slot] = min(draw_gain(rest, unseen, triple) / 8, 1)
            out[SLOT_OUTS + slot] = outs_to_31(rest, unseen) / 4
            out[SLOT_FEEDS + slot] = out[HELD + 4 + place]
            out[SLOT_REFUSED + slot] = max(out[THREW_TOP + 4 + place], out[LEFT_TOP + 4 + place])
    if count(hand) == 3 and table.pile_size:
        out[DRAW_ODDS] = min(draw_gain(hand, unseen, triple) / 8, 1)
        out[DRAW_ODDS + 1] = outs_to_31(hand, unseen) / 4
        best = 0
        for slot in range(3):  # One maximum over (score, slot, cards): a tie drops the weaker slot.
            kept = hand ^ 1 << card_in(cards, slot) | 1 << pile_top(table)
            best = max(best, half_points(kept, triple) << 54 | slot << 52 | kept)
        after, kept = best >> 54, best & (1 << 52) - 1
        out[TAKE_ODDS], out[TAKE_ODDS + 1] = after > score, after < score
        out[TAKE_ODDS + 2] = min(max(after - score, 0) * (1 / 12), 1)
        out[TAKE_ODDS + 3], out[TAKE_ODDS + 4] = after * (1 / 62), after == 62
        out[TAKE_ODDS + 5] = min(draw_gain(kept, unseen, triple) / 8, 1)
        out[TAKE_ODDS + 6] = outs_to_31(kept, unseen) / 4


@inlined
def encode(table: Table, seat: int, hand: int, order: int, out: np.ndarray) -> None:
    for index in range(SIZE):
        out[index] = 0
    ranked = _ranked(order)
    _encode_players(table, seat, ranked, out)
    _encode_hand(table, seat, hand, order, out)
    if table.pile_size:
        top = pile_top(table)
        place = two_bits(ranked, SUIT[top])
        out[TOP_VALUE], out[TOP_ACE], out[TOP_SUIT + place] = _SHARE[top], RANK[top] == 0, 1
        out[TOP_WANTED] = out[HELD + 4 + place]
        out[TOP_WANTED + 1] = max(out[THREW_TOP + 4 + place], out[LEFT_TOP + 4 + place])
    unseen = unseen_by(table, hand)
    for place in range(4):
        ranks = ranks_in(unseen, two_bits(order, place))
        out[UNSEEN + 3 * place] = ranks & ACE
        out[UNSEEN + 3 * place + 1] = count(ranks & TENS) / 4
        out[UNSEEN + 3 * place + 2] = count(ranks & _MIDDLE) * (1 / 3)
    out[TURNS], out[STOCK] = table.turns * (1 / 204), table.stock_size * (1 / 45)
    out[KNOCKED] = table.knocker != NOBODY
    out[TRIPLE], out[TRIPLE + 1] = table.triple > 0, table.triple & 1


@compiled
def observe(
    states: States, rows: np.ndarray, observer: int, out: np.ndarray, masks: np.ndarray
) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        table = state.table
        seat = table.to_move if observer == NOBODY else observer
        hand = state.hands[seat] if table.lives[seat] else 0
        order = suit_order(table, seat, hand)
        encode(table, seat, hand, order, bare(out[index]))
        allowed, cards = legal(table, seat, hand), slots(hand, order)
        for slot in range(4):
            masks[index, DRAW + slot] = allowed >> DRAW + slot & 1
            masks[index, THROW + slot] = allowed >> THROW + card_in(cards, slot) & 1


def observe_one(states: np.ndarray, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    observe(states, FIRST_ROW, seat, out[None], mask[None])


@compiled
def translate(states: States, rows: np.ndarray, actions: np.ndarray) -> None:
    """Turn the movers' slots into the engine's actions, in place."""
    for index in range(len(rows)):
        if actions[index] >= THROW:
            state = states[rows[index]]
            seat = state.table.to_move
            hand = state.hands[seat]
            cards = slots(hand, suit_order(state.table, seat, hand))
            # With three cards every throw is illegal, so the empty slot may name any card.
            card = card_in(cards, actions[index] - THROW)
            actions[index] = THROW + card


def describe(blocks: dict[str, np.ndarray]) -> list[str]:
    """This encoding does not know the suits' names, so they are a to d, strongest first."""

    def card(share: float, suit: np.ndarray) -> str:
        return f"{round(11 * share)}{'abcd'[suit.argmax()]}" if share else ""

    held = map(card, blocks["slot_value"], blocks["slot_suit"])
    lives = [round(9 * share) for share in blocks["lives"][:, 4] if share]
    summary = {
        "hand": " ".join(held).strip() or "none",
        "score": f"{round(62 * float(blocks['score'][0])) / 2:g}",
        "pile_top": card(blocks["pile_value"][0], blocks["pile_suit"]) or "none",
        "stock_size": round(45 * blocks["stock_size"][0]),
        "lives": " ".join(map(str, lives)),
        "dealer": seat_text(blocks["dealer"]),
        "knocker": seat_text(blocks["knocker"]),
        "turns": round(204 * blocks["turns"][0]),
    }
    rest = {
        name: " | ".join(" ".join(f"{value:.2g}" for value in row) for row in np.atleast_2d(block))
        for name, block in blocks.items()
        if name not in summary and block.any()
    }
    return [f"{name}: {text}" for name, text in (summary | rest).items()]
