"""What one seat knows."""

from typing import Any, NamedTuple

import numpy as np

from .core.cards import MOVE_KINDS, TAKE, THROW, card_names, members
from .core.engine import legal
from .core.state import (
    ENDINGS,
    JOURNAL_EVENTS,
    NO_CARD,
    NOBODY,
    OFFERED,
    State,
    States,
    Table,
    from_bytes,
    read_state,
)
from .rules import Rules
from .scores import score
from .support.jit import compiled, kernel


class Move(NamedTuple):
    """A public move. `card` is `None` for a draw or a knock."""

    seat: int
    kind: str
    card: int | None


class HandResult(NamedTuple):
    """A finished hand, by seat. A seat that was already out has no cards and scores 0."""

    hands: tuple[tuple[int, ...], ...]
    scores: tuple[float, ...]
    lost: tuple[int, ...]
    knocker: int | None
    dealer: int
    ending: str


def moves_of(table: Table, turns: int | None = None) -> tuple[Move, ...]:
    """The moves of the hand on the table, or of its first `turns` turns."""
    moves = []
    for seat, kind, offered, thrown in table.log[: table.logged if turns is None else turns]:
        moves.append(Move(seat, MOVE_KINDS[kind], offered if kind == TAKE else None))
        if thrown != NO_CARD:
            moves.append(Move(seat, "throw", thrown))
    return tuple(moves)


def result_of(table: Table, rules: Rules) -> HandResult:
    hands = tuple(map(members, table.known[: table.players]))
    return HandResult(
        hands=hands,
        scores=tuple(score(hand, rules) for hand in hands),
        lost=tuple(table.lost[: table.players]),
        knocker=None if table.knocker == NOBODY else table.knocker,
        dealer=table.dealt_by,
        ending=ENDINGS[table.ending],
    )


@kernel
def copy_visible(state: State, seat: int, blank: State) -> None:
    """All that any agent is ever handed."""
    blank.table, blank.journal = state.table, state.journal
    if state.table.lives[seat]:
        blank.hands[seat] = state.hands[seat]


@compiled
def legal_for(states: States, seat: int) -> int:
    return legal(states[0].table, seat, states[0].hands[seat])


class Knowledge:
    """All of a `View` that needs no `Game`. It is immutable, and holds no hidden card."""

    __slots__ = ("_data", "histories", "results", "rules", "seat")
    _data: bytes
    seat: int
    rules: Rules
    results: tuple[HandResult, ...]
    histories: tuple[tuple[Move, ...], ...]
    """The moves of each finished hand, in step with `results`."""

    def __init__(
        self,
        data: bytes,
        seat: int,
        rules: Rules,
        results: tuple[HandResult, ...],
        histories: tuple[tuple[Move, ...], ...] = (),
    ) -> None:
        values = data, histories, results, rules, seat
        for name, value in zip(Knowledge.__slots__, values, strict=True):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError("a View cannot be changed")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._data, self.seat, self.rules, self.results, self.histories)

    def states(self) -> np.ndarray:
        """A fresh array of one engine state, blank but for what this seat sees."""
        return from_bytes(self._data)

    @property
    def _table(self) -> Table:
        return read_state(self._data).table

    @property
    def hand(self) -> tuple[int, ...]:
        return members(read_state(self._data).hands[self.seat])

    @property
    def lives(self) -> tuple[int, ...]:
        table = self._table
        return tuple(table.lives[: table.players])

    @property
    def dealer(self) -> int:
        return self._table.dealer

    @property
    def to_move(self) -> int:
        return self._table.to_move

    @property
    def stock_size(self) -> int:
        return self._table.stock_size

    @property
    def pile(self) -> tuple[int, ...]:
        """Top card last."""
        table = self._table
        return tuple(table.pile[: table.pile_size])

    @property
    def knocker(self) -> int | None:
        knocker = self._table.knocker
        return None if knocker == NOBODY else knocker

    @property
    def known(self) -> tuple[tuple[int, ...], ...]:
        """For each seat, the cards that everyone saw it take and that it still holds."""
        table = self._table
        return tuple(members(cards) for cards in table.known[: table.players])

    @property
    def history(self) -> tuple[Move, ...]:
        """This hand's moves, in order."""
        table = self._table
        return moves_of(table, table.turns + table.throwing)

    @property
    def legal_actions(self) -> tuple[int, ...]:
        """Empty off turn."""
        return members(legal_for(self.states(), self.seat))

    def _facts(self) -> tuple[Any, ...]:
        """Everything that an agent could read. The bytes will not do: some of them are stale."""
        table = self.lives, self.dealer, self.to_move, self.stock_size, self.pile, self.known
        # The `history` encoding reads the journal, which alone keeps earlier hands' first cards.
        journal = read_state(self._data).journal
        kept = range(max(journal.written - JOURNAL_EVENTS, 0), journal.written)
        events = tuple(bytes(journal.events[event % JOURNAL_EVENTS]) for event in kept)
        earlier = self.results, self.histories, events
        return self.seat, self.hand, self.rules, table, self.history, earlier

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(self._facts())

    def __repr__(self) -> str:
        return (
            f"View(seat={self.seat}, hand=[{card_names(self.hand)}], "
            f"pile top=[{card_names(self.pile[-1:])}], lives={self.lives}, "
            f"knocker={self.knocker}, turns={self._table.turns})"
        )


def action_of(move: Move) -> int:
    return THROW + (move.card or 0) if move.kind == "throw" else MOVE_KINDS.index(move.kind)


def first_pile_card(view: Knowledge) -> int:
    table = read_state(view._data).table
    return table.log[0][OFFERED] if table.logged else table.pile[0]
