"""The `cards` encoding: public facts as zeros and ones, with no strategic judgement."""

from typing import Any

import numpy as np

from ..core.bits import RANK, SUIT, spreader
from ..core.cards import DRAW, MOVE_KINDS, NUM_ACTIONS, TAKE, card_name
from ..core.engine import legal, pile_top
from ..core.state import KIND, NO_CARD, NOBODY, OFFERED, SEAT, THROWN, State, Table
from ..support.jit import inlined
from .layout import Layout, cards_text, seat_text

RECENT_TURNS = 16

ACTIONS, DTYPE = NUM_ACTIONS, np.int8


def layout_for(seats: int) -> Layout:
    add = (layout := Layout(seats)).add
    add("hand", 52, "The observer's cards")
    add("pile_top", 52, "The pile's top card")
    add("pile", 52, "Every card in the pile")
    add("taken", (seats, 52), "By seat: cards taken from the pile in this hand")
    add("thrown", (seats, 52), "By seat: cards thrown in this hand")
    add("left", (seats, 52), "By seat: pile cards passed over for a draw in this hand")
    add("lives", (seats, 10), "By seat: one-hot, 0 to 9; all zero where there is no seat")
    add("dealer", seats, "The dealer's seat")
    add("to_move", seats, "The mover's seat")
    add("knocker", seats, "The knocker's seat; all zero until a knock")
    add("throwing", 1, "The mover holds four cards")
    add("three_of_a_kind", 2, "It is worth 30; it is worth 30.5")
    add("stock_size", 46, "One-hot, 0 to 45")
    add("turns", 8, "Finished turns in this hand, in binary, lowest bit first")
    add(
        "turn_seat",
        (RECENT_TURNS, seats),
        "The last 16 turns, newest first (even if half played): whose",
    )
    add("turn_kind", (RECENT_TURNS, 3), "Those turns: draw, take or knock")
    add(
        "turn_offered",
        (RECENT_TURNS, 17),
        "Those turns: the pile's top card then, as 13 ranks, 4 suits",
    )
    add("turn_thrown", (RECENT_TURNS, 17), "Those turns: the card thrown, likewise")
    return layout.with_house_rules()


mark, _mark_actions, _mark_byte = spreader(32, 16, 4), spreader(32, 16, 8), spreader(8)


@inlined
def _spell(out: np.ndarray, start: int, card: int) -> None:
    out[start + RANK[np.uint8(card)]] = out[start + 13 + SUIT[np.uint8(card)]] = 1


@inlined
def place_of(table: Table, seat: int, observer: int) -> int:
    return seat - observer + (table.players if seat < observer else 0)


@inlined
def mark_legal(mask: np.ndarray, table: Table, seat: int, hand: int) -> None:
    _mark_actions(mask, 0, legal(table, seat, hand))


@inlined
def observe(at: Any, state: State, seat: int, hand: int, out: np.ndarray, mask: np.ndarray) -> None:
    table = state.table
    mark_legal(mask, table, seat, hand)
    mark(out, at.hand, hand)
    mark(out, at.pile, table.piled)
    if table.pile_size:
        out[at.pile_top + pile_top(table)] = 1
    for other in range(table.players):
        out[at.lives + 10 * place_of(table, other, seat) + table.lives[other]] = 1
    out[at.dealer + place_of(table, table.dealer, seat)] = 1
    out[at.to_move + place_of(table, table.to_move, seat)] = 1
    if table.knocker != NOBODY:
        out[at.knocker + place_of(table, table.knocker, seat)] = 1
    out[at.throwing] = table.throwing
    if table.triple:
        out[at.three_of_a_kind + table.triple % 2] = 1
    out[at.stock_size + table.stock_size] = 1
    _mark_byte(out, at.turns, table.turns)

    begun = table.turns + table.throwing
    for turn in range(begun):
        place, kind = place_of(table, table.log[turn, SEAT], seat), table.log[turn, KIND]
        offered, thrown = table.log[turn, OFFERED], table.log[turn, THROWN]
        if kind == DRAW or kind == TAKE:  # noqa: SIM109
            out[(at.taken if kind == TAKE else at.left) + 52 * place + offered] = 1
        if thrown != NO_CARD:
            out[at.thrown + 52 * place + thrown] = 1
        age = begun - 1 - turn
        if age < RECENT_TURNS:
            out[at.turn_seat + at.seats * age + place] = out[at.turn_kind + 3 * age + kind] = 1
            _spell(out, at.turn_offered + 17 * age, offered)
            if thrown != NO_CARD:
                _spell(out, at.turn_thrown + 17 * age, thrown)


def translate(states: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> None:
    """This encoding's actions are the engine's own."""


def _spelled(card: np.ndarray) -> str:
    return card_name(13 * int(card[13:].argmax()) + int(card[:13].argmax()))


def describe(blocks: dict[str, np.ndarray]) -> list[str]:
    seats = np.flatnonzero(blocks["lives"].any(axis=1))
    lines = [f"{name}: {cards_text(blocks[name])}" for name in ("hand", "pile_top", "pile")]
    lines.append(f"stock_size: {blocks['stock_size'].argmax()}")
    lines.append("lives: " + " ".join(str(blocks["lives"][seat].argmax()) for seat in seats))
    lines += [f"{name}: {seat_text(blocks[name])}" for name in ("dealer", "to_move", "knocker")]
    worth = blocks["three_of_a_kind"]
    lines.append(f"three_of_a_kind: {(30, 30.5)[worth.argmax()] if worth.any() else 'none'}")
    lines.append(f"turns: {int(blocks['turns'] @ 2 ** np.arange(8))}")
    for name in ("taken", "thrown", "left"):
        lines += [f"{name} +{seat}: {cards_text(blocks[name][seat])}" for seat in seats]
    moves = []
    for age in np.flatnonzero(blocks["turn_seat"].any(axis=1))[::-1]:
        seat = seat_text(blocks["turn_seat"][age])
        kind = MOVE_KINDS[blocks["turn_kind"][age].argmax()]
        taken = f" {_spelled(blocks['turn_offered'][age])}" if kind == "take" else ""
        moves.append(f"{seat} {kind}{taken}")
        if blocks["turn_thrown"][age].any():
            moves.append(f"{seat} throw {_spelled(blocks['turn_thrown'][age])}")
    return [*lines, f"history: {', '.join(moves) or 'none'}"]
