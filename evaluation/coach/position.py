"""A position typed in from a real table, and whole histories that could have led to it."""

import contextlib
import dataclasses
import random
from collections.abc import Sequence

from ...agents.search.public_states import public_states
from ...env import Move, Rules, View, card_name, card_value
from ...env.core.cards import mask_of
from ...env.core.sampling import which_show_31
from ...env.core.state import MAX_PLAYERS
from ...env.game import check_lives
from ...env.support.checks import whole_number

_ATTEMPTS = 400


class _Misfit(ValueError):
    """One way of placing the given cards in time does not work. Another may."""


def _misplaced(card: int) -> _Misfit:
    return _Misfit(f"{card_name(card)} is given twice, or in a place that it cannot have reached")


@dataclasses.dataclass(frozen=True)
class Position:
    """What seat 0 reports on its turn. `took` and `threw` hold (seat, card), oldest first."""

    hand: tuple[int, ...]
    pile: int | None = None
    lives: tuple[int, ...] = (4, 4)
    turns: int | None = None
    """Turns finished in this hand, by everyone. `None` means the fewest that fit."""
    knocked: int | None = None
    taken: int | None = None
    took: tuple[tuple[int, int], ...] = ()
    threw: tuple[tuple[int, int], ...] = ()
    rules: Rules = dataclasses.field(default_factory=Rules)

    def __post_init__(self) -> None:
        players = whole_number(len(self.lives), "the number of players", 2, MAX_PLAYERS)
        if max(check_lives(self.lives, players)) > self.rules.lives:
            raise ValueError(f"nobody has more than {self.rules.lives} lives under these rules")
        if not self.lives[0]:
            raise ValueError("you are seat 0, and with no lives you are out of the game")
        self.rules.check_table(len(self.seats))
        self._check_hand()
        for seat in (self.knocked, *(seat for seat, _ in self.took + self.threw)):
            if seat is not None and not self.lives[whole_number(seat, "a seat", 0, players - 1)]:
                raise ValueError(f"seat {seat} has no lives, so it is not in this hand")
        if self.knocked == 0:
            raise ValueError("you are seat 0, and whoever knocks has no further turn")
        for card in (*self.hand, self.pile, *(card for _, card in self.took + self.threw)):
            if card is not None and not mask_of([card]) & mask_of(self.rules.cards):
                raise ValueError(f"{card_name(card)} is not in the pack of these rules")

    def _check_hand(self) -> None:
        size = mask_of(self.hand).bit_count()
        if size not in (3, 4):
            raise ValueError(f"a hand has three cards, or four before a throw, not {size}")
        if self.pile is not None and self.pile != self.taken:
            mask_of([*self.hand, self.pile])
        if size == 3 and self.pile is None:
            raise ValueError("the pile's top card is needed, as in --pile QH")
        if self.taken is not None and size == 3:
            raise ValueError(f"after taking {card_name(self.taken)} you hold four cards, not three")
        if self.taken is not None and self.taken not in self.hand:
            raise ValueError(f"the taken card {card_name(self.taken)} is not in the hand")
        before = [card for card in self.hand if card != self.taken]
        if which_show_31([mask_of(before)])[0]:
            raise ValueError("that is 31 already, so the hand is over: show it")

    @property
    def seats(self) -> list[int]:
        return [seat for seat, lives in enumerate(self.lives) if lives]

    @property
    def first_stock(self) -> int:
        return len(self.rules.cards) - 3 * len(self.seats) - 1

    def with_turns(self) -> "Position":
        """This position, with the number of turns checked or filled in."""
        takes = len(self.took) + sum(card in self.hand for _, card in self.threw)
        drawing = len(self.hand) == 4 and self.taken is None
        most = self.first_stock + takes + (self.knocked is not None) - drawing
        since_knock = 0 if self.knocked is None else self.seats[::-1].index(self.knocked) + 1
        most = min(most, self.rules.turn_limit - 1 + since_knock)
        if self.turns is not None:
            sample_history(self, whole_number(self.turns, "turns", 0, most), random.Random(0))
            return self
        enough = len(self.seats) * (len(self.took) + len(self.threw) + 2)
        for turns in range(min(enough, most)):
            try:
                sample_history(self, turns, random.Random(0))
            except _Misfit:
                continue
            return dataclasses.replace(self, turns=turns)
        return dataclasses.replace(self, turns=min(enough, most)).with_turns()


def sample_history(position: Position, turns: int, rng: random.Random) -> View:
    """Seat 0's view after some `turns` turns that fit. Those not described were plain draws."""
    for _ in range(_ATTEMPTS):
        with contextlib.suppress(_Misfit):
            return _History(position, turns, rng).view()
    return _History(position, turns, rng).view()


class _History:
    """One guess. `tops[i]` is the pile's top card before the i-th turn that has a throw."""

    def __init__(self, position: Position, turns: int, rng: random.Random) -> None:
        self.position, self.rng, seats = position, rng, position.seats
        self.movers = [seats[(turn - turns) % len(seats)] for turn in range(turns)]
        self.dealer = seats[(-turns - 1) % len(seats)]
        self.knock_turn = None
        if position.knocked is not None:
            if position.knocked not in self.movers:
                raise _Misfit(
                    f"in {turns} turns seat {position.knocked} has not moved, let alone knocked"
                )
            self.knock_turn = turns - 1 - self.movers[::-1].index(position.knocked)
        self.throwers = [seat for turn, seat in enumerate(self.movers) if turn != self.knock_turn]
        self.tops: list[int | None] = [None] * (len(self.throwers) + 1)
        self.tops[-1] = position.pile if position.taken is None else position.taken
        self.takes: set[int] = set()
        for seat in seats:
            for turn, card in self._place(seat, position.took, "taken"):
                self._put(turn, card)
                self.takes.add(turn)
            for turn, card in self._place(seat, position.threw, "thrown"):
                self._put(turn + 1, card)

    def _place(
        self, seat: int, given: Sequence[tuple[int, int]], verb: str
    ) -> list[tuple[int, int]]:
        cards = [card for who, card in given if who == seat]
        own = [turn for turn, who in enumerate(self.throwers) if who == seat]
        if len(cards) > len(own):
            raise _Misfit(
                f"in {len(self.movers)} turns seat {seat} cannot have {verb} "
                f"{', '.join(map(card_name, cards))}; were there more turns?"
            )
        # Turns that already show one of these cards are the likeliest to fit.
        shift = verb == "thrown"
        own.sort(key=lambda turn: self.rng.random() - 0.7 * (self.tops[turn + shift] in cards))
        return list(zip(sorted(own[: len(cards)]), cards, strict=True))

    def _put(self, place: int, card: int) -> None:
        if (there := self.tops[place]) not in (None, card):
            raise _Misfit(
                f"{card_name(card)} and {card_name(there)} would both top the pile at once; "
                "were there more turns?"
            )
        self.tops[place] = card

    def view(self) -> View:
        position = self.position
        placed = {*position.hand, *self.tops, position.pile}
        self.free = [card for card in position.rules.cards if card not in placed]
        self.rng.shuffle(self.free)
        self.held: dict[int, set[int]] = {seat: set() for seat in position.seats}
        self.hidden = {seat: [] for seat in position.seats[1:]}
        for cards in self.hidden.values():
            cards[:], self.free = self.free[:-4:-1], self.free[:-3]
        upcard = self.tops[0] = self._spare() if self.tops[0] is None else self.tops[0]
        self.seen, moves = {upcard}, []
        for turn, seat in enumerate(self.throwers):
            moves += self._turn(turn, seat)
        if self.knock_turn is not None:
            moves.insert(2 * self.knock_turn, Move(self.movers[self.knock_turn], "knock", None))
        if len(position.hand) == 4:
            moves.append(Move(0, "draw" if position.taken is None else "take", position.taken))
        for card in self.held[0].symmetric_difference(self.seen.intersection(position.hand)):
            if card != position.taken:
                raise _misplaced(card)
        if sum(move.kind == "draw" for move in moves) > position.first_stock:
            raise _Misfit(f"the stock would have run out before {len(self.movers)} turns")
        states = public_states(position.lives, self.dealer, position.rules, upcard, moves)[-1:]
        states["hands"][0, 0] = mask_of(position.hand)
        return View(states.tobytes(), 0, position.rules, ())

    def _turn(self, turn: int, seat: int) -> list[Move]:
        top, held = self.tops[turn], self.held[seat]
        assert top is not None
        # A card that turns up again later can only have been taken at once.
        takes = turn in self.takes or top in self.tops[turn + 1 :] or top in self.position.hand
        if takes and turn not in self.takes and seat != 0 and top in self.position.hand:
            raise _misplaced(top)
        before = set(held)
        if takes:
            held.add(top)
        thrown = self.tops[turn + 1]
        if thrown is None:
            thrown = self.tops[turn + 1] = self._ordinary_throw(seat, takes)
        if (takes and thrown == top) or (thrown in self.seen and thrown not in held):
            raise _misplaced(thrown)
        earlier = (before | {thrown}) if takes else before
        held.discard(thrown)
        self.seen.add(thrown)
        if len(held) > 3:
            raise _Misfit(f"seat {seat} would hold more than three cards; say what it threw")
        if which_show_31([mask_of(held), mask_of(earlier)]).any():
            raise _Misfit(f"seat {seat} would have held 31, which ends the hand")
        return [
            Move(seat, "take", top) if takes else Move(seat, "draw", None),
            Move(seat, "throw", thrown),
        ]

    def _spare(self) -> int:
        for cards in (self.free, *self.hidden.values()):
            if cards:
                return cards.pop()
        raise _Misfit(f"the stock would have run out before {len(self.movers)} turns")

    def _ordinary_throw(self, seat: int, takes: bool) -> int:
        """The worst card of a made-up hand, so that made-up throws look like real ones."""
        if seat == 0:
            spare, kept = [self._spare()], set(self.position.hand[:3])
            spare += [self._spare()] if self.free else []
        else:
            spare, kept = self.hidden[seat], self.held[seat]
            if not takes or not spare:
                spare.append(self._spare())

        def usefulness(card: int) -> tuple[int, int]:
            cards = [each for each in (*kept, *spare) if each // 13 == card // 13]
            return sum(map(card_value, cards)), card_value(card)

        worst = min(spare, key=usefulness)
        spare.remove(worst)
        if seat == 0:
            self.free[:0] = spare
        return worst
