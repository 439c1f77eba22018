"""Placing the cards that a player typed in time: who took what, and threw what, on which turn.

A card can leave the pile only on the turn after it arrives, so the cards on top of the pile fix
the whole hand. A backtracking search lays them down in turn, trying its choices in random order.
"""

import random
from collections.abc import Iterable
from typing import NamedTuple

from ...env.core.cards import members
from ...env.core.sampling import which_show_31
from .position import Position, misplaced


class Turn(NamedTuple):
    seat: int
    taken: int | None
    """`None` for a draw."""
    thrown: int | None
    """`None` if any card that nobody named will do."""


class _Stage(NamedTuple):
    """The table between two turns. `took` and `threw` are the typed cards still to be placed."""

    turn: int
    top: int | None
    held: tuple[int, ...]
    """For each seat, the set of cards that it took and still has."""
    took: tuple[tuple[int, ...], ...]
    threw: tuple[tuple[int, ...], ...]
    takes_due: int
    made_up: int = 0
    """The set of cards that nobody named, and that were taken to spare the stock."""


def _set_of(cards: Iterable[int | None]) -> int:
    return sum(1 << card for card in set(cards) if card is not None)


class Timeline:
    """For `throwers`, the seats that drew or took, in order. It gives up when `effort` is spent."""

    def __init__(
        self, report: Position, throwers: list[int], takes_due: int, rng: random.Random, effort: int
    ) -> None:
        self.report, self.throwers, self.rng, self.effort = report, throwers, rng, effort
        self.last_top = report.pile if report.taken is None else report.taken
        self.hand = _set_of(report.hand)
        told = _set_of([self.last_top, *(card for _, card in report.took + report.threw)])
        self.untold = _set_of(report.rules.cards) & ~_set_of(report.named), self.hand & ~told
        """A made-up take is of a card that nobody named, or for seat 0 of one that it holds."""
        seats = range(len(report.lives))
        took, threw = (
            tuple(tuple(card for who, card in given if who == seat) for seat in seats)
            for given in (report.took, report.threw)
        )
        self._start = _Stage(0, None, (0,) * len(seats), took, threw, takes_due)
        self._dead_ends: set[_Stage] = set()
        self._furthest = -1, "the cards given do not fit into that many turns; were there more?"
        self.obstacle = "no order of play fits those cards and turns; check them, or give fewer"
        """Why nothing was found. After a whole search, it is what stopped the furthest attempt."""

    def sample(self) -> tuple[int | None, list[Turn]] | None:
        """The pile's first card and each turn; `None` if none were found."""
        if self._start.takes_due:  # Other made-up cards may get further.
            self._dead_ends.clear()
        for upcard in self._shuffled(self._next_tops(self._start, 0)):
            if (turns := self._rest(self._start._replace(top=upcard))) is not None:
                return upcard, turns
        if self.effort > 0:
            self.obstacle = self._furthest[1]
        return None

    def _rest(self, now: _Stage) -> list[Turn] | None:
        self.effort -= 1
        if self.effort < 0 or now in self._dead_ends or not self._has_time(now):
            return None
        if now.turn == len(self.throwers):
            return [] if self._ends_well(now) else None
        seat = self.throwers[now.turn]
        for taken in self._shuffled(self._takes(now, seat)):
            for thrown in self._shuffled(self._throws(now, seat, taken)):
                after = self._after(now, turn := Turn(seat, taken, thrown))
                if after and (rest := self._rest(after)) is not None:
                    return [turn, *rest]
        self._dead_ends.add(now)
        return None

    def _shuffled(self, weights: dict[int | None, float]) -> list[int | None]:
        """Each comes first as often as its weight says."""
        return sorted(weights, key=lambda card: self.rng.expovariate(max(weights[card], 1e-6)))

    def _turns_left(self, seat: int, turn: int) -> int:
        return self.throwers[turn:].count(seat)

    def _has_time(self, now: _Stage) -> bool:
        to_shed = (now.held[0] & ~self.hand).bit_count()
        return (
            now.takes_due <= len(self.throwers) - now.turn
            and to_shed <= self._turns_left(0, now.turn)
            and all(
                max(len(took), len(threw)) <= self._turns_left(seat, now.turn)
                for seat, (took, threw) in enumerate(zip(now.took, now.threw, strict=True))
            )
        )

    def _takes(self, now: _Stage, seat: int) -> dict[int | None, float]:
        """A card that turns up again must be taken. Otherwise it is a draw, if the stock allows."""
        to_come = _set_of([self.last_top, *_all(now.took + now.threw)]) | self.hand
        if _set_of([now.top]) & to_come:
            return {now.top: 1}
        if (short := now.takes_due - len(_all(now.took))) <= 0:
            return {None: 1}
        # A made-up take would bend the reading of a rival, so seat 0 makes them where it can.
        weight = short / max(self._turns_left(0, now.turn) - 2, 1) if seat == 0 else 0
        pools = [members(pool & ~now.made_up) for pool in self.untold[: 1 + (seat == 0)]]
        cards = [self.rng.choice(pool) for pool in pools if pool] if now.top is None else [now.top]
        weights = {card: weight * (card not in self.report.hand) for card in cards}
        return {None: 1 - weight, **weights}

    def _next_tops(self, now: _Stage, turn: int) -> dict[int | None, float]:
        """What may top the pile before `turn`: the card that its mover took, or any other."""
        if turn == len(self.throwers):
            return {self.last_top: 1}
        wanted, left = now.took[self.throwers[turn]], self._turns_left(self.throwers[turn], turn)
        return {None: 1 - len(wanted) / left} | dict.fromkeys(wanted[:1], len(wanted) / left)

    def _throws(self, now: _Stage, seat: int, taken: int | None) -> dict[int | None, float]:
        """A card that was taken is kept, unless it is said or seen to have gone, or has to go."""
        throws, held = self._next_tops(now, now.turn + 1), now.held[seat]
        if seat == 0:
            throws |= dict.fromkeys(members(held & ~self.hand), 10 if now.takes_due else 0.5)
        elif taken is not None and held.bit_count() == 3:
            throws |= dict.fromkeys(members(held), 1)
        if said := now.threw[seat]:
            spare = self._turns_left(seat, now.turn) - len(said)
            throws[said[0]] = len(said) / max(spare, 0.01)
        return throws

    def _after(self, now: _Stage, turn: Turn) -> _Stage | None:
        seat, taken, thrown = turn
        arrived, gone = _set_of([taken]), _set_of([thrown])
        held = (now.held[seat] | arrived) & ~gone
        if thrown is not None and thrown == taken:
            return None
        if gone & sum(now.held) & ~now.held[seat]:
            return self._stopped(now, misplaced(members(gone)[0]))
        if held.bit_count() > 3:
            return None
        if which_show_31([held, now.held[seat] | gone * (taken is not None)]).any():
            return self._stopped(now, would_have_shown(seat), further=1.5)
        return _Stage(
            now.turn + 1,
            thrown,
            (*now.held[:seat], held, *now.held[seat + 1 :]),
            _placed(now.took, seat, taken),
            _placed(now.threw, seat, thrown),
            max(now.takes_due - (taken is not None), 0),
            now.made_up | arrived * (now.top is None),
        )

    def _ends_well(self, now: _Stage) -> bool:
        if strays := sum(now.held[1:]) & _set_of([*self.report.hand, self.last_top]):
            self._stopped(now, misplaced(members(strays)[0]))
            return False
        if self.last_top is None:
            return not _set_of([now.top]) & self.hand
        return now.top == self.last_top

    def _stopped(self, now: _Stage, why: str, further: float = 0) -> None:
        typed = len(self.report.took + self.report.threw)
        placed = typed - len(_all(now.took + now.threw))
        if not now.made_up:
            self._furthest = max(self._furthest, (placed + further, why))


def would_have_shown(seat: int) -> str:
    return f"{f'seat {seat}' if seat else 'you'} would have held 31, which ends the hand"


def _all(by_seat: tuple[tuple[int, ...], ...]) -> tuple[int, ...]:
    return sum(by_seat, ())


def _placed(
    by_seat: tuple[tuple[int, ...], ...], seat: int, card: int | None
) -> tuple[tuple[int, ...], ...]:
    """Without the seat's next card, if this is it."""
    if by_seat[seat][:1] != (card,):
        return by_seat
    return *by_seat[:seat], by_seat[seat][1:], *by_seat[seat + 1 :]
