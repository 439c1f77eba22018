"""The `cards` encoding: public facts as zeros and ones, with no strategic judgement."""

import numpy as np

from ..core.bits import RANK, SUIT, first, without_first
from ..core.cards import DRAW, MOVE_KINDS, NUM_ACTIONS, TAKE, card_name
from ..core.engine import legal, pile_top
from ..core.state import KIND, NO_CARD, NOBODY, OFFERED, SEAT, THROWN, State, States, Table
from ..support.jit import bare, compiled, inlined
from .layout import Layout, cards_text, seat_text

RECENT_TURNS = 16

ACTIONS, DTYPE = NUM_ACTIONS, np.int8

LAYOUT = Layout()
HAND = LAYOUT.add("hand", 52, "The observer's cards")
TOP = LAYOUT.add("pile_top", 52, "The pile's top card")
PILE = LAYOUT.add("pile", 52, "Every card in the pile")
TOOK = LAYOUT.add("taken", (4, 52), "By seat: cards taken from the pile in this hand")
THREW = LAYOUT.add("thrown", (4, 52), "By seat: cards thrown in this hand")
LEFT = LAYOUT.add("left", (4, 52), "By seat: pile cards passed over for a draw in this hand")
LIVES = LAYOUT.add("lives", (4, 10), "By seat: one-hot, 0 to 9; all zero where there is no seat")
DEALER = LAYOUT.add("dealer", 4, "The dealer's seat")
MOVER = LAYOUT.add("to_move", 4, "The mover's seat")
KNOCKER = LAYOUT.add("knocker", 4, "The knocker's seat; all zero until a knock")
THROWING = LAYOUT.add("throwing", 1, "The mover holds four cards")
TRIPLE = LAYOUT.add("three_of_a_kind", 2, "It is worth 30; it is worth 30.5")
STOCK = LAYOUT.add("stock_size", 46, "One-hot, 0 to 45")
TURNS = LAYOUT.add("turns", 8, "Finished turns in this hand, in binary, lowest bit first")
TURN_SEAT = LAYOUT.add(
    "turn_seat", (RECENT_TURNS, 4), "The last 16 turns, newest first (even if half played): whose"
)
TURN_KIND = LAYOUT.add("turn_kind", (RECENT_TURNS, 3), "Those turns: draw, take or knock")
TURN_OFFERED = LAYOUT.add(
    "turn_offered",
    (RECENT_TURNS, 17),
    "Those turns: the pile's top card then, as 13 ranks, 4 suits",
)
TURN_THROWN = LAYOUT.add(
    "turn_thrown", (RECENT_TURNS, 17), "Those turns: the card thrown, likewise"
)
SIZE = LAYOUT.size


@inlined
def mark(out: np.ndarray, start: int, cards: int) -> None:
    while cards:
        out[start + first(cards)] = 1
        cards = without_first(cards)


@inlined
def _spell(out: np.ndarray, start: int, card: int) -> None:
    out[start + RANK[np.uint8(card)]] = out[start + 13 + SUIT[np.uint8(card)]] = 1


@inlined
def place_of(table: Table, seat: int, observer: int) -> int:
    return seat - observer + (table.players if seat < observer else 0)


@inlined
def encode(table: Table, seat: int, hand: int, out: np.ndarray) -> None:
    for index in range(SIZE):
        out[index] = 0
    mark(out, HAND, hand)
    mark(out, PILE, table.piled)
    if table.pile_size:
        out[TOP + pile_top(table)] = 1
    for other in range(table.players):
        out[LIVES + 10 * place_of(table, other, seat) + table.lives[other]] = 1
    out[DEALER + place_of(table, table.dealer, seat)] = 1
    out[MOVER + place_of(table, table.to_move, seat)] = 1
    if table.knocker != NOBODY:
        out[KNOCKER + place_of(table, table.knocker, seat)] = 1
    out[THROWING] = table.throwing
    if table.triple:
        out[TRIPLE + table.triple % 2] = 1
    out[STOCK + table.stock_size] = 1
    for bit in range(8):
        out[TURNS + bit] = table.turns >> bit & 1

    begun = table.turns + table.throwing
    for turn in range(begun):
        place, kind = place_of(table, table.log[turn, SEAT], seat), table.log[turn, KIND]
        offered, thrown = table.log[turn, OFFERED], table.log[turn, THROWN]
        if kind == DRAW or kind == TAKE:  # noqa: SIM109
            out[(TOOK if kind == TAKE else LEFT) + 52 * place + offered] = 1
        if thrown != NO_CARD:
            out[THREW + 52 * place + thrown] = 1
        age = begun - 1 - turn
        if age < RECENT_TURNS:
            out[TURN_SEAT + 4 * age + place] = out[TURN_KIND + 3 * age + kind] = 1
            _spell(out, TURN_OFFERED + 17 * age, offered)
            if thrown != NO_CARD:
                _spell(out, TURN_THROWN + 17 * age, thrown)


@inlined
def _observe(state: State, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    hand = state.hands[seat] if state.table.lives[seat] else 0
    encode(state.table, seat, hand, bare(out))
    for action in range(NUM_ACTIONS):
        mask[action] = 0
    mark(bare(mask), 0, legal(state.table, seat, hand))


@inlined
def _observe_rows(
    states: States, rows: np.ndarray, observer: int, out: np.ndarray, masks: np.ndarray
) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        seat = state.table.to_move if observer == NOBODY else observer
        _observe(state, seat, out[index], masks[index])


@compiled
def observe(
    states: States, rows: np.ndarray, seat: int, out: np.ndarray, masks: np.ndarray
) -> None:
    _observe_rows(states, rows, seat, out, masks)


@compiled
def observe_floats(
    states: States, rows: np.ndarray, seat: int, out: np.ndarray, masks: np.ndarray
) -> None:
    """An entry point of its own, since each takes one set of argument types."""
    _observe_rows(states, rows, seat, out, masks)


@compiled
def observe_one(states: States, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    """Straight into float32, which saves a single game a conversion."""
    _observe(states[0], seat, out, mask)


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
        seat, kind = (
            seat_text(blocks["turn_seat"][age]),
            MOVE_KINDS[blocks["turn_kind"][age].argmax()],
        )
        taken = f" {_spelled(blocks['turn_offered'][age])}" if kind == "take" else ""
        moves.append(f"{seat} {kind}{taken}")
        if blocks["turn_thrown"][age].any():
            moves.append(f"{seat} throw {_spelled(blocks['turn_thrown'][age])}")
    return [*lines, f"history: {', '.join(moves) or 'none'}"]
