"""A position typed in from a real table, and the checks that it is a possible one."""

import dataclasses

from thirtyone.text import counted

from ...env import Rules, card_name
from ...env.core.cards import mask_of
from ...env.core.sampling import which_show_31
from ...env.core.state import MAX_PLAYERS
from ...env.game import check_lives
from ...env.support.checks import whole_number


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

    @property
    def seats(self) -> list[int]:
        return [seat for seat, lives in enumerate(self.lives) if lives]

    @property
    def first_stock(self) -> int:
        return len(self.rules.cards) - 3 * len(self.seats) - 1

    @property
    def named(self) -> set[int]:
        """Every card that was typed."""
        typed = *self.hand, self.pile, *(card for _, card in self.took + self.threw)
        return {card for card in typed if card is not None}

    def takes_needed(self, turns: int) -> int:
        """How many of `turns` cannot have been draws, because the stock is too small."""
        drawing = len(self.hand) == 4 and self.taken is None
        return max(turns + drawing - (self.knocked is not None) - self.first_stock, 0)

    def __post_init__(self) -> None:
        players = whole_number(len(self.lives), "the number of players", 2, MAX_PLAYERS)
        if max(check_lives(self.lives, players)) > self.rules.lives:
            most = counted(self.rules.lives, "life", "lives")
            raise ValueError(f"nobody has more than {most} under these rules")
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
        passed_on = {self.taken, *(card for _, card in self.threw)}
        for seat, card in self.took:
            if seat and card in self.hand and card not in passed_on and (0, card) not in self.took:
                raise ValueError(misplaced(card))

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


def misplaced(card: int) -> str:
    return (
        f"{card_name(card)} is given twice, or in a place that it cannot have "
        "reached; if it changed hands, say who threw it"
    )
