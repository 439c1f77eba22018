"""The `history` encoding: the table now, and the game's latest events, across hands."""

from typing import Any

import numpy as np

from ..core.bits import RANK, SUIT, VALUE
from ..core.cards import MOVE_KINDS, NUM_ACTIONS, card_name
from ..core.engine import pile_top, unseen_by
from ..core.journal import BY_KNOCKER, CARDS, SHOWN_HAND
from ..core.scoring import half_points
from ..core.state import JOURNAL_EVENTS, KIND, NO_CARD, PLAYING, SEAT, State, Table
from ..support.jit import inlined
from .card_planes import mark, mark_legal, place_of
from .card_planes import translate as translate
from .layout import FORMS, Layout, cards_text, seat_text

ACTIONS, DTYPE, REMEMBERS = NUM_ACTIONS, np.float32, True
WINDOW = JOURNAL_EVENTS


def event_for(seats: int) -> Layout:
    add = (layout := Layout(seats)).add
    add("kind", 5, "A turn that was a draw, take, knock or show; or a shown hand")
    add("seat", seats, "Whose it was")
    add("this_hand", 1, "It belongs to the hand in play")
    add(
        "cards",
        (3, 6),
        "A turn's: the pile's top card then, and the card thrown. A shown hand's: all three. "
        "Each is its suit, (its rank + 1) ÷ 13, and its value ÷ 11",
    )
    add("score", 1, "A shown hand's score ÷ 31")
    add("lost", 1, "The lives that it lost ÷ 2")
    add("knocked", 1, "It was the knocker's")
    return layout


def layout_for(seats: int) -> Layout:
    add = (layout := Layout(seats)).add
    event = event_for(seats)
    add("hand", 52, "The observer's cards")
    add("pile_top", 52, "The pile's top card")
    add("unseen", 52, "The pack's cards whose place the observer does not know")
    add("known", (seats, 52), "By seat: cards that everyone knows it to hold")
    add("lives", seats, "By seat: lives ÷ 9")
    add("dealer", seats, "The dealer's seat")
    add("to_move", seats, "The mover's seat")
    add("knocker", seats, "The knocker's seat; all zero until a knock")
    add("throwing", 1, "The mover holds four cards")
    add("three_of_a_kind", 2, "It is worth 30; it is worth 30.5")
    add("stock_size", 1, "÷ 45")
    add("turns", 2, f"Finished turns in this hand ÷ {layout.most_turns}; the turn limit ÷ 200")
    add(
        "events", (WINDOW, event.size), "The latest events, newest last, after rows of zeros", event
    )
    return layout.with_house_rules()


EVENT, WIDE_EVENT = map(event_for, FORMS.values())
_NARROW_EVENT, _WIDE_EVENT = EVENT.starts(), WIDE_EVENT.starts()


@inlined
def _spell(out: np.ndarray, start: int, card: int) -> None:
    if card != NO_CARD:
        out[start + SUIT[card]] = 1
        out[start + 4], out[start + 5] = (RANK[card] + 1) / 13, VALUE[card] / 11


@inlined
def _event(
    part: Any, table: Table, seat: int, event: np.ndarray, out: np.ndarray, start: int
) -> None:
    kind = event[KIND]
    out[start + part.kind + min(kind, SHOWN_HAND)] = 1
    out[start + part.seat + place_of(table, event[SEAT], seat)] = 1
    for index in range(len(event) - CARDS):
        _spell(out, start + part.cards + 6 * index, event[CARDS + index])
    if kind >= SHOWN_HAND:
        hand = 1 << event[CARDS] | 1 << event[CARDS + 1] | 1 << event[CARDS + 2]
        out[start + part.score] = half_points(hand, table.triple) / 62
        out[start + part.lost] = (kind - SHOWN_HAND) % BY_KNOCKER / 2
        out[start + part.knocked] = (kind - SHOWN_HAND) // BY_KNOCKER


@inlined
def _events(at: Any, part: Any, state: State, seat: int, out: np.ndarray) -> None:
    """From the newest back: the hand on the table, and then the journal."""
    table, journal = state.table, state.journal
    turns = table.logged if table.ending == PLAYING else 0
    for age in range(min(turns + journal.written, WINDOW)):
        start = at.events + part.size * (WINDOW - 1 - age)
        if age < turns:
            _event(part, table, seat, table.log[turns - 1 - age], out, start)
            out[start + part.this_hand] = 1
        else:
            earlier = (journal.written - 1 - age + turns) % JOURNAL_EVENTS
            _event(part, table, seat, journal.events[earlier], out, start)


@inlined
def observe(at: Any, state: State, seat: int, hand: int, out: np.ndarray, mask: np.ndarray) -> None:
    table = state.table
    mark_legal(mask, table, seat, hand)
    _events(at, _NARROW_EVENT if at.seats == _NARROW_EVENT.seats else _WIDE_EVENT, state, seat, out)
    mark(out, at.hand, hand)
    mark(out, at.unseen, unseen_by(table, hand))
    if table.pile_size:
        out[at.pile_top + pile_top(table)] = 1
    for other in range(table.players):
        place = place_of(table, other, seat)
        mark(out, at.known + 52 * place, table.known[other])
        out[at.lives + place] = table.lives[other] / 9
        out[at.dealer + place] = other == table.dealer
        out[at.to_move + place] = other == table.to_move
        out[at.knocker + place] = other == table.knocker
    if table.triple:
        out[at.three_of_a_kind + table.triple % 2] = 1
    out[at.throwing], out[at.stock_size] = table.throwing, table.stock_size / 45
    out[at.turns], out[at.turns + 1] = table.turns / at.most_turns, table.turn_limit / 200


def describe(blocks: dict[str, np.ndarray]) -> list[str]:
    seats = len(blocks["lives"])
    lines = [f"{name}: {cards_text(blocks[name])}" for name in ("hand", "pile_top", "unseen")]
    lines.append(f"stock_size: {round(45 * blocks['stock_size'][0])}")
    lines.append("lives: " + " ".join(str(round(9 * share)) for share in blocks["lives"]))
    lines += [f"{name}: {seat_text(blocks[name])}" for name in ("dealer", "to_move", "knocker")]
    worth = blocks["three_of_a_kind"]
    lines.append(f"three_of_a_kind: {(30, 30.5)[worth.argmax()] if worth.any() else 'none'}")
    lines.append(f"turns: {round(Layout(seats).most_turns * blocks['turns'][0])}")
    lines += [
        f"known +{n}: {cards_text(each)}" for n, each in enumerate(blocks["known"]) if each.any()
    ]
    events = [event_for(seats).split(row) for row in blocks["events"] if row.any()]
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
