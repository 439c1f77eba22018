"""One game, with every call checked before it reaches the engine, and a seat's view of it."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .core.cards import NUM_ACTIONS, action_name, card_name, members
from .core.chance import key_from
from .core.engine import deal, legal_now, shuffle, start, step
from .core.sampling import deal_unseen
from .core.state import (
    MAX_LIVES,
    MAX_PLAYERS,
    NOBODY,
    PLAYING,
    STATE,
    Setup,
    State,
    States,
    Table,
    from_bytes,
    read_state,
)
from .rules import Rules, RulesLike, load_rules, setup_of
from .support.checks import items, whole_number
from .support.jit import compiled, kernel
from .support.structs import Records
from .view import HandResult, Knowledge, Move, copy_visible, legal_for, moves_of, result_of

# What an entry point returns when it is not the seat to move.
_ILLEGAL, _HAND_OVER, _GAME_OVER = -1, -2, -3


@kernel
def _status(state: State) -> int:
    if state.table.ending == PLAYING:
        return state.table.to_move
    return _HAND_OVER if state.table.winner == NOBODY else _GAME_OVER


@compiled
def _start(states: States, lives: bytes, setup: Records[Setup], dealer: int, key: int) -> None:
    for seat in range(len(lives)):
        states[0].table.lives[seat] = lives[seat]
    start(states[0], len(lives), setup[0], dealer, key)


@compiled
def _deal(states: States, stacked: bytes) -> int:
    state = states[0]
    if len(stacked) == 0:
        shuffle(state)
    for position in range(len(stacked)):
        state.deck[52 - len(stacked) + position] = stacked[position]
    deal(state)
    return _status(state)


@compiled
def _shuffle(states: States, hand: int) -> None:
    states[0].deals = hand
    shuffle(states[0])


@compiled
def _step(states: States, action: int) -> int:
    if not legal_now(states[0]) >> action & 1:
        return _ILLEGAL
    step(states[0], action)
    return _status(states[0])


@compiled
def _copy_visible(states: States, seat: int, blank: States) -> None:
    copy_visible(states[0], seat, blank[0])


@compiled
def _deal_unseen(states: States, seat: int, deals: int, key: int) -> None:
    deal_unseen(states[0], seat, key)
    states[0].deals = deals


class IllegalActionError(ValueError):
    """The action exists, but the rules do not allow it now."""


class Game:
    """A game of Thirty-One. The deck of hand *k* depends only on `seed` and *k*.

    `dealer` is the first dealer, `lives` each seat's starting lives, and `decks` the decks of the
    first hands, top card first.
    """

    def __init__(
        self,
        num_players: int = 2,
        rules: RulesLike = Rules(),  # noqa: B008
        seed: int | None = None,
        dealer: int | None = None,
        lives: Sequence[int] | None = None,
        decks: Iterable[Sequence[int]] = (),
    ) -> None:
        players = whole_number(num_players, "num_players", 2, MAX_PLAYERS)
        self._rules = load_rules(rules)
        starting = [self._rules.lives] * players if lives is None else check_lives(lives, players)
        self._rules.check_table(sum(map(bool, starting)))
        if dealer is not None:
            dealer = whole_number(dealer, "dealer", 0, players - 1)
            if not starting[dealer]:
                raise ValueError(f"seat {dealer} has no lives, so it cannot be the dealer")
        self._decks = tuple(bytes(check_deck(deck, self._rules)) for deck in items(decks, "decks"))
        self._starting_lives = tuple(starting)
        self._results: tuple[HandResult, ...] = ()
        self._histories: tuple[tuple[Move, ...], ...] = ()
        self._unread: tuple[bytes, ...] = ()  # Finished hands not yet turned into results.
        self._players = players
        self.states = np.zeros(1, dtype=STATE)
        """The engine's record, for this package's compiled code. Never write to it."""
        first = NOBODY if dealer is None else dealer
        _start(self.states, bytes(starting), setup_of(self._rules), first, key_from(seed, "deal"))
        self._settle(self._deal())

    @classmethod
    def from_state(
        cls,
        states: np.ndarray,
        rules: Rules,
        results: tuple[HandResult, ...] = (),
        histories: tuple[tuple[Move, ...], ...] = (),
    ) -> Game:
        """Wrap an array of one engine state, made by this package's compiled code."""
        game = cls.__new__(cls)
        game._rules, game._decks, game._results, game._unread = rules, (), results, ()
        game._histories = histories
        table = read_state(states.tobytes()).table
        game.states, game._players = states, table.players
        paid = np.array([game.lives, *(result.lost for result in results)])
        game._starting_lives = tuple(paid.sum(axis=0).tolist())
        game._mover = table.to_move if table.winner == NOBODY else _GAME_OVER
        return game

    @property
    def _table(self) -> Table:
        return read_state(self.states.tobytes()).table

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def num_players(self) -> int:
        return self._players

    @property
    def over(self) -> bool:
        return self._mover == _GAME_OVER

    @property
    def to_move(self) -> int:
        """The seat to move; once the game is over, the winner."""
        return self._mover if self._mover >= 0 else self._table.to_move

    @property
    def winner(self) -> int | None:
        return self._table.winner if self.over else None

    @property
    def dealer(self) -> int:
        return self._table.dealer

    @property
    def lives(self) -> tuple[int, ...]:
        return tuple(self._table.lives[: self._players])

    @property
    def starting_lives(self) -> tuple[int, ...]:
        return self._starting_lives

    @property
    def hands(self) -> tuple[tuple[int, ...], ...]:
        """Every seat's cards. This is hidden knowledge: never give it to an agent."""
        held = zip(read_state(self.states.tobytes()).hands[:], self.lives, strict=False)
        return tuple(members(hand) if lives else () for hand, lives in held)

    @property
    def hands_played(self) -> int:
        return len(self._results) + len(self._unread)

    @property
    def results(self) -> tuple[HandResult, ...]:
        if self._unread:
            tables = [read_state(data).table for data in self._unread]
            self._results += tuple(result_of(table, self._rules) for table in tables)
            self._histories += tuple(map(moves_of, tables))
            self._unread = ()
        return self._results

    def deck(self, hand: int) -> tuple[int, ...]:
        """The deck that hand number `hand` is dealt from, counting from 0. Hidden knowledge."""
        hand = whole_number(hand, "hand", 0, 2**30)
        if hand < len(self._decks):
            return tuple(self._decks[hand])
        spare = from_bytes(self.states.tobytes())
        _shuffle(spare, hand)
        return tuple(read_state(spare.tobytes()).deck[-len(self._rules.cards) :])

    def legal_actions(self) -> tuple[int, ...]:
        return members(legal_for(self.states, self.to_move))

    def step(self, action: int) -> None:
        """Play for `to_move`, and deal on if that ends the hand."""
        if type(action) is not int or not 0 <= action < NUM_ACTIONS:
            action = whole_number(action, "an action", 0, NUM_ACTIONS - 1)
        status = _step(self.states, action)
        if status >= 0:
            self._mover = status
        elif status != _ILLEGAL:
            self._settle(status)
        elif self.over:
            raise ValueError("the game is over, so nobody can move")
        else:
            allowed = ", ".join(f"{legal} ({action_name(legal)})" for legal in self.legal_actions())
            raise IllegalActionError(
                f"action {action} ({action_name(action)}) is illegal for seat {self.to_move}; "
                f"the legal actions are {allowed}"
            )

    def view(self, seat: int) -> View:
        seat = whole_number(seat, "seat", 0, self._players - 1)
        visible = np.zeros(1, dtype=STATE)
        _copy_visible(self.states, seat, visible)
        return View(visible.tobytes(), seat, self._rules, self.results, self._histories)

    def copy(self) -> Game:
        """An independent game with the same future."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"states": self.states.tobytes()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self.__dict__.update(saved, states=from_bytes(saved["states"]))

    def __repr__(self) -> str:
        now = f"winner={self.winner}" if self.over else f"to_move={self.to_move}"
        return f"Game(rules={self._rules}, lives={self.lives}, {now})"

    def _deal(self) -> int:
        hand = self.hands_played
        return _deal(self.states, self._decks[hand] if hand < len(self._decks) else b"")

    def _settle(self, status: int) -> None:
        while status < 0:
            self._unread += (self.states.tobytes(),)
            if status == _GAME_OVER:
                break
            status = self._deal()
        self._mover = status


class View(Knowledge):
    """One seat's knowledge, from `Game.view`. It is immutable, and holds no hidden card."""

    __slots__ = ()

    def sample(self, seed: int | None = None) -> Game:
        """A playable game, with the unseen cards dealt at random to fit this view."""
        states = self.states()
        _deal_unseen(states, self.seat, len(self.results) + 1, key_from(seed, "sample"))
        return Game.from_state(states, self.rules, self.results, self.histories)


def finished_hands(ended: np.ndarray) -> list[Table]:
    """The finished hand in an array of one state, and any that dealt 31s end straight after it."""
    tables = [read_state(ended.tobytes()).table]
    while tables[-1].winner == NOBODY and _deal(ended, b"") < 0:
        tables.append(read_state(ended.tobytes()).table)
    return tables


def check_lives(lives: Any, players: int) -> list[int]:
    checked = [whole_number(n, "each seat's lives", 0, MAX_LIVES) for n in items(lives, "lives")]
    if (given := len(checked)) != players:
        raise ValueError(f"lives must give one number for each of {players} seats, not {given}")
    if sum(each > 0 for each in checked) < 2:
        raise ValueError("lives must leave at least two seats in the game")
    return checked


def check_deck(deck: Any, rules: Rules) -> list[int]:
    cards = list(items(deck, "each deck"))
    if set(map(type, cards)) == {int} and tuple(sorted(cards)) == rules.cards:
        return cards  # Saved games hold thousands of sound decks.
    cards = [whole_number(card, "each card of a deck", 0, 51) for card in cards]
    if len(cards) != len(rules.cards):
        raise ValueError(f"a deck must hold {len(rules.cards)} cards, not {len(cards)}")
    if strangers := set(cards).difference(rules.cards):
        raise ValueError(f"a deck holds {card_name(min(strangers))}, which is not in this pack")
    if missing := set(rules.cards).difference(cards):
        repeated = max(cards, key=cards.count)
        raise ValueError(
            f"a deck repeats {card_name(repeated)} and lacks {card_name(min(missing))}"
        )
    return cards
