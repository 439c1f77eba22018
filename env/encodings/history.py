"""The `history` encoding: the table now, and the game's latest events, across hands."""

import numpy as np

from ..core.bits import RANK, SUIT, VALUE
from ..core.cards import MOVE_KINDS, NUM_ACTIONS, card_name
from ..core.engine import legal, pile_top, unseen_by
from ..core.journal import BY_KNOCKER, CARDS, SHOWN_HAND
from ..core.scoring import half_points
from ..core.state import (
    FIRST_ROW,
    JOURNAL_EVENTS,
    KIND,
    NO_CARD,
    NOBODY,
    PLAYING,
    SEAT,
    State,
    States,
    Table,
)
from ..support.jit import bare, compiled, inlined, kernel
from .card_planes import mark, place_of
from .card_planes import translate as translate
from .layout import Layout, cards_text, seat_text

ACTIONS, DTYPE, REMEMBERS = NUM_ACTIONS, np.float32, True
WINDOW = JOURNAL_EVENTS

EVENT = Layout()
EVENT_KIND = EVENT.add("kind", 5, "A turn that was a draw, take, knock or show; or a shown hand")
EVENT_SEAT = EVENT.add("seat", 4, "Whose it was")
THIS_HAND = EVENT.add("this_hand", 1, "It belongs to the hand in play")
EVENT_CARDS = EVENT.add(
    "cards",
    (3, 6),
    "A turn's: the pile's top card then, and the card thrown. A shown hand's: all three. "
    "Each is its suit, (its rank + 1) ÷ 13, and its value ÷ 11",
)
SCORE = EVENT.add("score", 1, "A shown hand's score ÷ 31")
LOST = EVENT.add("lost", 1, "The lives that it lost ÷ 2")
KNOCKED = EVENT.add("knocked", 1, "It was the knocker's")
EVENT_SIZE = EVENT.size

LAYOUT = Layout()
HAND = LAYOUT.add("hand", 52, "The observer's cards")
TOP = LAYOUT.add("pile_top", 52, "The pile's top card")
UNSEEN = LAYOUT.add("unseen", 52, "The pack's cards whose place the observer does not know")
KNOWN = LAYOUT.add("known", (4, 52), "By seat: cards that everyone knows it to hold")
LIVES = LAYOUT.add("lives", 4, "By seat: lives ÷ 9")
DEALER = LAYOUT.add("dealer", 4, "The dealer's seat")
MOVER = LAYOUT.add("to_move", 4, "The mover's seat")
KNOCKER = LAYOUT.add("knocker", 4, "The knocker's seat; all zero until a knock")
THROWING = LAYOUT.add("throwing", 1, "The mover holds four cards")
TRIPLE = LAYOUT.add("three_of_a_kind", 2, "It is worth 30; it is worth 30.5")
STOCK = LAYOUT.add("stock_size", 1, "÷ 45")
TURNS = LAYOUT.add("turns", 2, "Finished turns in this hand ÷ 204; the turn limit ÷ 200")
EVENTS = LAYOUT.add(
    "events", (WINDOW, EVENT_SIZE), "The latest events, newest last, after rows of zeros"
)
SIZE = LAYOUT.size


@inlined
def _spell(out: np.ndarray, at: int, card: int) -> None:
    if card != NO_CARD:
        out[at + SUIT[card]] = 1
        out[at + 4], out[at + 5] = (RANK[card] + 1) / 13, VALUE[card] / 11


@kernel
def _event(table: Table, seat: int, event: np.ndarray, out: np.ndarray, at: int) -> None:
    kind = event[KIND]
    out[at + EVENT_KIND + min(kind, SHOWN_HAND)] = 1
    out[at + EVENT_SEAT + place_of(table, event[SEAT], seat)] = 1
    for index in range(len(event) - CARDS):
        _spell(out, at + EVENT_CARDS + 6 * index, event[CARDS + index])
    if kind >= SHOWN_HAND:
        hand = 1 << event[CARDS] | 1 << event[CARDS + 1] | 1 << event[CARDS + 2]
        out[at + SCORE] = half_points(hand, table.triple) / 62
        out[at + LOST] = (kind - SHOWN_HAND) % BY_KNOCKER / 2
        out[at + KNOCKED] = (kind - SHOWN_HAND) // BY_KNOCKER


@kernel
def _events(state: State, seat: int, out: np.ndarray) -> None:
    """From the newest back: the hand on the table, and then the journal."""
    table, journal = state.table, state.journal
    turns = table.logged if table.ending == PLAYING else 0
    for age in range(min(turns + journal.written, WINDOW)):
        at = EVENTS + EVENT_SIZE * (WINDOW - 1 - age)
        if age < turns:
            _event(table, seat, table.log[turns - 1 - age], out, at)
            out[at + THIS_HAND] = 1
        else:
            earlier = (journal.written - 1 - age + turns) % JOURNAL_EVENTS
            _event(table, seat, journal.events[earlier], out, at)


@kernel
def _encode_table(table: Table, seat: int, hand: int, out: np.ndarray) -> None:
    mark(out, HAND, hand)
    mark(out, UNSEEN, unseen_by(table, hand))
    if table.pile_size:
        out[TOP + pile_top(table)] = 1
    for other in range(table.players):
        place = place_of(table, other, seat)
        mark(out, KNOWN + 52 * place, table.known[other])
        out[LIVES + place] = table.lives[other] / 9
        out[DEALER + place], out[MOVER + place] = other == table.dealer, other == table.to_move
        out[KNOCKER + place] = other == table.knocker
    if table.triple:
        out[TRIPLE + table.triple % 2] = 1
    out[THROWING], out[STOCK] = table.throwing, table.stock_size / 45
    out[TURNS], out[TURNS + 1] = table.turns / 204, table.turn_limit / 200


@compiled
def observe(
    states: States, rows: np.ndarray, observer: int, out: np.ndarray, masks: np.ndarray
) -> None:
    for index in range(len(rows)):
        state, seen = states[rows[index]], bare(out[index])
        seat = state.table.to_move if observer == NOBODY else observer
        hand = state.hands[seat] if state.table.lives[seat] else 0
        for place in range(SIZE):
            seen[place] = 0
        for action in range(NUM_ACTIONS):
            masks[index, action] = 0
        _encode_table(state.table, seat, hand, seen)
        _events(state, seat, seen)
        mark(bare(masks[index]), 0, legal(state.table, seat, hand))


def observe_one(states: np.ndarray, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    observe(states, FIRST_ROW, seat, out[None], mask[None])


def describe(blocks: dict[str, np.ndarray]) -> list[str]:
    lines = [f"{name}: {cards_text(blocks[name])}" for name in ("hand", "pile_top", "unseen")]
    lines.append(f"stock_size: {round(45 * blocks['stock_size'][0])}")
    lines.append("lives: " + " ".join(str(round(9 * share)) for share in blocks["lives"]))
    lines += [f"{name}: {seat_text(blocks[name])}" for name in ("dealer", "to_move", "knocker")]
    worth = blocks["three_of_a_kind"]
    lines.append(f"three_of_a_kind: {(30, 30.5)[worth.argmax()] if worth.any() else 'none'}")
    lines.append(f"turns: {round(204 * blocks['turns'][0])}")
    lines += [
        f"known +{n}: {cards_text(each)}" for n, each in enumerate(blocks["known"]) if each.any()
    ]
    events = [EVENT.split(row) for row in blocks["events"] if row.any()]
    for name, current in (("earlier hands", 0), ("history", 1)):
        told = [_told(event) for event in events if event["this_hand"][0] == current]
        lines.append(f"{name}: {', '.join(told) or 'none'}")
    return lines


def _told(event: dict[str, np.ndarray]) -> str:
    seat, kind = seat_text(event["seat"]), int(event["kind"].argmax())
    cards = [
        card_name(13 * int(card[:4].argmax()) + round(13 * card[4]) - 1)
        for card in event["cards"]
        if card.any()
    ]
    if kind == SHOWN_HAND:
        score, lost = round(62 * event["score"][0]) / 2, round(2 * event["lost"][0])
        return f"{seat} held {' '.join(cards)} ({score:g}) and lost {lost}"
    opening = f"{seat} {MOVE_KINDS[kind]}" + (f" {cards[0]}" if MOVE_KINDS[kind] == "take" else "")
    return opening + (f", {seat} throw {cards[1]}" if cards[1:] else "")
