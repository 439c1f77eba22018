"""Whole hands that could have led to a typed position, with made-up cards for the rest."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from thirtyone.text import counted

from ...agents.search.public_states import public_states
from ...env import Move, View, card_names, card_value
from ...env.core.cards import mask_of
from ...env.core.sampling import which_show_31
from ...env.render.knocking import NOT_YET
from ...env.stepping.one_hand import dealt_hand
from ...env.support.checks import whole_number
from .position import Position
from .timeline import Timeline, Turn, would_have_shown

EFFORT = 20_000
"""Steps of the search, which are about a second's work."""
_STEPS_TO_FILL = 20
MOST_UNTOLD_TAKES = 20
"""A hand can outlast the stock only through takes. Beyond this many, the player must name them."""


class TypedView(View):
    """One of `guesses`, the histories that fit `report`. Its made-up cards are no evidence."""

    __slots__ = ("guesses", "report")
    report: Position
    guesses: Sequence[View]

    def __init__(self, report: Position, guesses: Sequence[View]) -> None:
        super().__init__(guesses[0].states().tobytes(), 0, report.rules, ())
        object.__setattr__(self, "report", report)
        object.__setattr__(self, "guesses", guesses)

    def __reduce__(self) -> tuple[Any, ...]:
        return TypedView, (self.report, self.guesses)


def histories(report: Position, turns: int, rng: Random, effort: int = EFFORT) -> Iterator[View]:
    """Seat 0's views after `turns` turns, until the `effort` is spent. Some deal leads to each.

    If there is not even one, the `ValueError` says why.
    """
    seats, gone = report.seats, counted(turns, "turn")
    throwers, knock_turn = [seats[(turn - turns) % len(seats)] for turn in range(turns)], None
    if (knocker := report.knocked) is not None:
        if knocker not in throwers:
            raise ValueError(f"in {gone} seat {knocker} has not moved, let alone knocked")
        del throwers[knock_turn := turns - 1 - throwers[::-1].index(knocker)]
        if knock_turn < len(seats) and not report.rules.opening_knock:
            raise ValueError(f"in {gone} seat {knocker} cannot have knocked, since {NOT_YET}")
    for verb, given in (("taken", report.took), ("thrown", report.threw)):
        for seat in seats:
            if len(cards := [card for who, card in given if who == seat]) > throwers.count(seat):
                raise ValueError(
                    f"in {gone} seat {seat} cannot have {verb} {card_names(cards)}; "
                    "were there more turns?"
                )
    timeline = Timeline(report, throwers, report.takes_needed(turns), rng, effort)
    found, shown, plausible = False, None, True
    while timeline.effort > 0:
        timeline.effort -= _STEPS_TO_FILL
        if not (placed := timeline.sample()):
            continue
        story = _Story(report, *placed, rng, plausible)
        if (shown := story.seat_with_31()) is not None:
            plausible = found or timeline.effort > effort / 2
            continue
        if knock_turn is not None:
            story.moves.insert(2 * knock_turn, Move(knocker or 0, "knock", None))
        dealer, found = seats[(-turns - 1) % len(seats)], True
        states = public_states(report.lives, dealer, report.rules, story.upcard, story.moves)[-1:]
        states["hands"][0, 0] = mask_of(report.hand)
        yield View(states.tobytes(), 0, report.rules, ())
    if not found:
        raise ValueError(timeline.obstacle if shown is None else would_have_shown(shown))


def with_turns(report: Position) -> Position:
    """The same position, with the number of turns checked or filled in."""
    seats, took, knocker = report.seats, len(report.took), report.knocked
    since_knock = 0 if knocker is None else seats[::-1].index(knocker) + 1
    most = report.rules.turn_limit - 1 + since_knock
    if report.turns is None:
        rounds, takes = took + len(report.threw) + 2, took + MOST_UNTOLD_TAKES - 1
        enough = min(len(seats) * rounds, report.first_stock + takes, most)
        for turns in range(enough):
            with contextlib.suppress(ValueError):
                next(histories(report, turns, Random(0), EFFORT // 20))
                return dataclasses.replace(report, turns=turns)
        return with_turns(dataclasses.replace(report, turns=enough))
    if (turns := whole_number(report.turns, "turns", 0)) > most:
        raise ValueError(f"turns must be at most {most}: after that the turn limit ends a hand")
    if (extra := report.takes_needed(turns) - took - MOST_UNTOLD_TAKES) > 0:
        raise ValueError(
            f"turns must be at most {turns - extra}: the stock would have run out long "
            "before, unless you name more of the cards that were taken"
        )
    next(histories(report, turns, Random(0)))
    return report


class _Story:
    """A timeline's moves, with a card for each throw that it left open.

    If it is to be `plausible`, each is the worst card of a made-up hand. Otherwise it is any.
    """

    def __init__(
        self, report: Position, upcard: int | None, turns: list[Turn], rng: Random, plausible: bool
    ) -> None:
        self.report, self.rng, self.plausible = report, rng, plausible
        placed = report.named | {turn.taken for turn in turns}
        self.free = [card for card in report.rules.cards if card not in placed]
        rng.shuffle(self.free)
        if report.taken is not None and report.pile not in (None, report.taken):
            self.free[:0] = {report.pile} - {card for _, card in report.took + report.threw}
        self.held: dict[int, set[int]] = {seat: set() for seat in report.seats}
        self.hidden: dict[int, list[int]] = {seat: [] for seat in report.seats}
        for seat in report.seats[1:]:
            self._resize(seat, 3)
        next_taken = [*(turn.taken for turn in turns), None]
        upcard = _first(upcard, next_taken[0])
        self.upcard = self._spare() if upcard is None else upcard
        self.moves: list[Move] = []
        for turn, wanted in zip(turns, next_taken[1:], strict=True):
            self._play(turn._replace(thrown=_first(turn.thrown, wanted)))
        if len(report.hand) == 4:
            self.moves.append(Move(0, "draw" if report.taken is None else "take", report.taken))

    def seat_with_31(self) -> int | None:
        """A seat whose made-up hand would have ended the hand sooner, if there is one."""
        # A seat that throws back what it draws keeps the hand that it has, which is no 31.
        draws = {
            at: thrown.card or 0
            for at, (move, thrown) in enumerate(zip(self.moves, self.moves[1:], strict=False))
            if move.kind == "draw"
        }
        for seat in self.report.seats:
            self._resize(seat, 3 - len(self.held[seat]) if seat else 0)
            hand = [*self.held[seat], *self.hidden[seat]] if seat else self.report.hand
            if not dealt_hand(self.moves, seat, hand, self.rng, draws):
                return seat
        return None

    def _play(self, turn: Turn) -> None:
        seat, taken, thrown = turn
        held = self.held[seat]
        held |= {taken} - {None}
        held -= {thrown}
        if thrown is None:
            self._resize(seat, 4 - len(held) if seat else 2)
            thrown = self._worst(seat) if self.hidden[seat] else self._spare()
        self._resize(seat, 3 - len(held) if seat else 0)
        self.moves += [
            Move(seat, "draw" if taken is None else "take", taken),
            Move(seat, "throw", thrown),
        ]

    def _resize(self, seat: int, size: int) -> None:
        """Bring a made-up hand to `size`, as far as the cards allow."""
        while len(self.hidden[seat]) > size:
            self.free.insert(0, self._worst(seat))
        while len(self.hidden[seat]) < size and self.free:
            self.hidden[seat].append(self.free.pop())

    def _spare(self) -> int:
        return next(cards for cards in (self.free, *self.hidden.values()) if cards).pop()

    def _worst(self, seat: int) -> int:
        """Take it out of the seat's made-up cards."""
        hidden = self.hidden[seat]
        hand = [*(self.held[seat] if seat else self.report.hand[:3]), *hidden]

        def usefulness(card: int) -> tuple[bool, int, int]:
            suit = [each for each in hand if each // 13 == card // 13]
            makes_31 = bool(which_show_31([mask_of(hand) ^ 1 << card])[0])
            return makes_31, sum(map(card_value, suit)), card_value(card)

        worst = min(hidden, key=usefulness) if self.plausible else self.rng.choice(hidden)
        hidden.remove(worst)
        return worst


def _first(card: int | None, otherwise: int | None) -> int | None:
    return otherwise if card is None else card
