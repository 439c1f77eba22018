"""The `compact` encoding: features that learn fast, and eight actions.

Suits are ordered by the observer's strength in them, so a network never has to learn that they
are interchangeable. The four throw slots follow that order, highest card first within a suit.
"""

from typing import Any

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
from ..core.state import KIND, NO_CARD, NOBODY, OFFERED, SEAT, THROWN, State, States, Table
from ..support.jit import compiled, inlined
from .layout import Layout, seat_text

ACTIONS, DTYPE = 8, np.float32
STEPS = np.array([9, 11, 13, 15, *range(17, 32)], dtype=np.int8)


def layout_for(seats: int) -> Layout:
    add = (layout := Layout(seats)).add
    add("throwing", 1, "The observer holds four cards")
    add("score", 1, "Its score (of four cards, the best three) ÷ 31")
    add("score_at_least", 19, "That score is at least 9, 11, 13, 15, 17, 18, … 31")
    add("suit_total", 4, "By suit: its total ÷ 41")
    add("suit_count", 4, "By suit: its cards ÷ 4")
    add("slot_value", 4, "By slot: the card's value ÷ 11")
    add("slot_ace", 4, "By slot: it is an ace")
    add("slot_suit", (4, 4), "By slot: its suit")
    add("slot_known", 4, "By slot: everyone saw it taken")
    add("slot_paired", 4, "By slot: it is paired, and three of a kind counts")
    add("slot_loss", 4, "By slot: score given up by throwing it ÷ 6, at most 1")
    add("slot_growth", 4, "By slot: mean gain from a draw after throwing it ÷ 4")
    add("slot_outs", 4, "By slot: unseen cards that then make 31 ÷ 4")
    add("slot_feeds", 4, "By slot: the next player's known total in its suit ÷ 21")
    add(
        "slot_refused",
        4,
        "By slot: the highest of its suit that the next player threw or left ÷ 11",
    )
    add("draw", 2, "With three cards: mean gain from a draw ÷ 4; cards that make 31 ÷ 4")
    add(
        "take",
        7,
        "With three cards, after a take and its best throw: the score rises; it falls; "
        "gain ÷ 6, at most 1; score ÷ 31; it is 31; then the two numbers of `draw`",
    )
    add("pile_value", 1, "The pile's top card: its value ÷ 11")
    add("pile_ace", 1, "It is an ace")
    add("pile_suit", 4, "Its suit")
    add("pile_wanted", 2, "`slot_feeds` and `slot_refused` for it")
    add("unseen", (4, 3), "By suit, unseen: the ace; ten-point cards ÷ 4; sevens to nines ÷ 3")
    add("round", 8, "The observer has finished at least 1, 2, … 8 turns in this hand")
    add("turns", 1, f"Finished turns in this hand ÷ {layout.most_turns}")
    add("stock_size", 1, "÷ 45")
    add("knocked", 1, "Somebody has knocked")
    add("three_of_a_kind", 2, "It counts; it is worth 30.5")
    add("lives", (seats, 5), "By player: at least 1, 2, 3, 4 lives; lives ÷ 9")
    add("dealer", seats, "By player: is the dealer")
    add("knocker", seats, "By player: has knocked")
    add("takes", seats, "By player: takes in this hand ÷ 4, at most 1")
    add("take_recency", seats, "By player: 1 if their last turn was a take, halving each turn")
    add("held_count", seats, "By player: cards known to be held ÷ 4")
    add("held_best", seats, "By player: the best suit total of those ÷ 41")
    add("held", (seats, 4), "By player and suit: total known to be held ÷ 21, at most 1")
    add("thrown_latest", (seats, 4), "By player and suit: the latest throw's value ÷ 11")
    add("thrown_highest", (seats, 4), "By player and suit: the highest throw's value ÷ 11")
    add(
        "thrown_recency",
        (seats, 4),
        "By player and suit: throws, the latest ½, halving each turn back",
    )
    add("left_latest", (seats, 4), "By player and suit: the latest pile card left ÷ 11")
    add("left_highest", (seats, 4), "By player and suit: the highest pile card left ÷ 11")
    return layout.with_house_rules()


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
def _encode_players(at: Any, table: Table, seat: int, ranked: int, out: np.ndarray) -> None:
    """The observer first, then the others who are still in, in the order of play."""
    other = seat
    for player in range(count(seats_in(table) | 1 << seat)):
        lives, known = table.lives[other], table.known[other]
        for least in range(4):
            out[at.lives + 5 * player + least] = lives > least
        out[at.lives + 5 * player + 4] = lives * (1 / 9)
        out[at.dealer + player] = other == table.dealer
        out[at.knocker + player] = other == table.knocker
        if known:
            out[at.held_count + player] = count(known) / 4
            for suit in range(4):
                total = suit_total(known, suit)
                out[at.held + 4 * player + two_bits(ranked, suit)] = min(total * (1 / 21), 1)
                out[at.held_best + player] = max(out[at.held_best + player], total * (1 / 41))
        _encode_turns(at, table, other, player, ranked, out)
        other = left_of(table, other)


@inlined
def _encode_turns(
    at: Any, table: Table, seat: int, player: int, ranked: int, out: np.ndarray
) -> None:
    recency, finished, has_thrown, has_left = 1.0, 0, False, False
    for turn in range(table.turns + table.throwing - 1, -1, -1):
        kind = table.log[turn, KIND]
        if table.log[turn, SEAT] != seat or kind == KNOCK:
            continue
        offered, thrown = table.log[turn, OFFERED], table.log[turn, THROWN]
        if kind == TAKE:
            out[at.takes + player] = min(out[at.takes + player] + 0.25, 1)
            out[at.take_recency + player] = max(out[at.take_recency + player], recency)
        else:
            cell = 4 * player + two_bits(ranked, SUIT[offered])
            out[at.left_highest + cell] = max(out[at.left_highest + cell], _SHARE[offered])
            if not has_left:
                out[at.left_latest + cell], has_left = _SHARE[offered], True
        if thrown != NO_CARD:
            recency = recency / 2 if recency > 1e-6 else 0.0  # Tiny floats slow a network down.
            cell = 4 * player + two_bits(ranked, SUIT[thrown])
            out[at.thrown_highest + cell] = max(out[at.thrown_highest + cell], _SHARE[thrown])
            out[at.thrown_recency + cell] += recency
            if not has_thrown:
                out[at.thrown_latest + cell], has_thrown = _SHARE[thrown], True
            if player == 0 and finished < 8:
                out[at.round + finished] = 1
                finished += 1


@inlined
def _encode_hand(at: Any, table: Table, seat: int, hand: int, order: int, out: np.ndarray) -> None:
    triple, unseen, ranked = table.triple, unseen_by(table, hand), _ranked(order)
    throwing = count(hand) == 4
    score = best_of_four(hand, triple) if throwing else half_points(hand, triple)
    out[at.throwing], out[at.score] = throwing, score * (1 / 62)
    for index in range(len(STEPS)):
        out[at.score_at_least + index] = _THERMOMETER[score >> 1, index]
    cards = slots(hand, order)
    for slot in range(count(hand)):
        card = card_in(cards, slot)
        place = two_bits(ranked, SUIT[card])
        out[at.suit_total + place] = suit_total(hand, SUIT[card]) * (1 / 41)
        out[at.suit_count + place] += 0.25
        out[at.slot_value + slot], out[at.slot_ace + slot] = _SHARE[card], RANK[card] == 0
        out[at.slot_suit + 4 * slot + place] = 1
        out[at.slot_known + slot] = table.known[seat] >> card & 1
        out[at.slot_paired + slot] = (triple > 0) & (count(hand & EVERY_SUIT << RANK[card]) > 1)
        if throwing:
            rest = hand ^ 1 << card
            out[at.slot_loss + slot] = min((score - half_points(rest, triple)) * (1 / 12), 1)
            out[at.slot_growth + slot] = min(draw_gain(rest, unseen, triple) / 8, 1)
            out[at.slot_outs + slot] = outs_to_31(rest, unseen) / 4
            out[at.slot_feeds + slot] = out[at.held + 4 + place]
            out[at.slot_refused + slot] = max(
                out[at.thrown_highest + 4 + place], out[at.left_highest + 4 + place]
            )
    if count(hand) == 3 and table.pile_size:
        out[at.draw] = min(draw_gain(hand, unseen, triple) / 8, 1)
        out[at.draw + 1] = outs_to_31(hand, unseen) / 4
        best = 0
        for slot in range(3):  # One maximum over (score, slot, cards): a tie drops the weaker slot.
            kept = hand ^ 1 << card_in(cards, slot) | 1 << pile_top(table)
            best = max(best, half_points(kept, triple) << 54 | slot << 52 | kept)
        after, kept = best >> 54, best & (1 << 52) - 1
        out[at.take], out[at.take + 1] = after > score, after < score
        out[at.take + 2] = min(max(after - score, 0) * (1 / 12), 1)
        out[at.take + 3], out[at.take + 4] = after * (1 / 62), after == 62
        out[at.take + 5] = min(draw_gain(kept, unseen, triple) / 8, 1)
        out[at.take + 6] = outs_to_31(kept, unseen) / 4


@inlined
def observe(at: Any, state: State, seat: int, hand: int, out: np.ndarray, mask: np.ndarray) -> None:
    table = state.table
    order = suit_order(table, seat, hand)
    ranked = _ranked(order)
    _encode_players(at, table, seat, ranked, out)
    _encode_hand(at, table, seat, hand, order, out)
    if table.pile_size:
        top = pile_top(table)
        place = two_bits(ranked, SUIT[top])
        out[at.pile_value], out[at.pile_ace] = _SHARE[top], RANK[top] == 0
        out[at.pile_suit + place] = 1
        out[at.pile_wanted] = out[at.held + 4 + place]
        out[at.pile_wanted + 1] = max(
            out[at.thrown_highest + 4 + place], out[at.left_highest + 4 + place]
        )
    unseen = unseen_by(table, hand)
    for place in range(4):
        ranks = ranks_in(unseen, two_bits(order, place))
        out[at.unseen + 3 * place] = ranks & ACE
        out[at.unseen + 3 * place + 1] = count(ranks & TENS) / 4
        out[at.unseen + 3 * place + 2] = count(ranks & _MIDDLE) * (1 / 3)
    out[at.turns] = table.turns * (1 / at.most_turns)
    out[at.stock_size] = table.stock_size * (1 / 45)
    out[at.knocked] = table.knocker != NOBODY
    out[at.three_of_a_kind], out[at.three_of_a_kind + 1] = table.triple > 0, table.triple & 1
    allowed, cards = legal(table, seat, hand), slots(hand, order)
    for slot in range(4):
        mask[DRAW + slot] = allowed >> DRAW + slot & 1
        mask[THROW + slot] = allowed >> THROW + card_in(cards, slot) & 1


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
        "turns": round(Layout(len(blocks["dealer"])).most_turns * blocks["turns"][0]),
    }
    rest = {
        name: " | ".join(" ".join(f"{value:.2g}" for value in row) for row in np.atleast_2d(block))
        for name, block in blocks.items()
        if name not in (*summary, "house_rules") and block.any()
    }
    return [f"{name}: {text}" for name, text in (summary | rest).items()]
