"""The saved-game format: every deck and every move, so that a game always replays the same."""

from __future__ import annotations

import dataclasses
import functools
import json
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from .core.cards import MOVE_KINDS, NUM_ACTIONS, action_name, card_name, parse_cards, throw
from .core.state import MAX_PLAYERS
from .game import Game, check_deck
from .rules import Rules
from .support.checks import check_version, items, known_keys, shown, whole_number
from .support.files import PathLike, naming, read_json, write_atomic

FORMAT = "thirtyone-game"
VERSION = 1
MAX_HANDS = 1_000
MAX_MOVES = 100_000
MAX_NAME = 40
MAX_AGENT = 4_096
SEED_BITS = 53  # Any JSON tool keeps a number of this size exact.

_KEYS = ("format", "version", "rules", "seats", "dealer", "seed", "decks", "moves")
T = TypeVar("T")
_AS_SAVED = {action_name(action, ascii=True): action for action in range(NUM_ACTIONS)}
# A match saves thousands of games, and naming their cards afresh was half of the cost.
_saved_card = functools.cache(functools.partial(card_name, ascii=True))
_saved_move = functools.cache(functools.partial(action_name, ascii=True))


class Seat(NamedTuple):
    """Who sits in a seat. `agent` is `None` for a person; it is only a name, never loaded here."""

    name: str
    agent: str | None = None


@dataclasses.dataclass(frozen=True)
class Record:
    """A game so far. `dealer` dealt first, and `seed` shuffles the decks that are still to come."""

    rules: Rules
    seats: tuple[Seat, ...]
    dealer: int
    seed: int
    decks: tuple[tuple[int, ...], ...] = ()
    moves: tuple[int, ...] = ()

    @classmethod
    def new(cls, rules: Rules, seats: Sequence[Seat], seed: int | None = None) -> Record:
        seed = secrets.randbits(SEED_BITS) if seed is None else whole_number(seed, "the seed")
        game = Game(len(check_seats(seats)), rules, seed)
        dealer = game.results[0].dealer if game.results else game.dealer
        return cls(rules, tuple(seats), dealer, seed).extended((), game)

    def extended(self, moves: Sequence[int], game: Game) -> Record:
        """This record with more moves, and the decks dealt up to `game`, where they led."""
        dealt = tuple(game.deck(hand) for hand in range(len(self.decks), _hands_dealt(game)))
        return dataclasses.replace(self, decks=self.decks + dealt, moves=(*self.moves, *moves))

    def start(self) -> Game:
        """The game before its first move."""
        return Game(len(self.seats), self.rules, self.seed, self.dealer, decks=self.decks)

    def positions(self) -> Iterator[tuple[Game, int]]:
        """Each move, with the game just before it. The one `Game` moves on; copy it to keep it."""
        game = self.start()
        for action in self.moves:
            yield game, action
            game.step(action)

    def replay(self) -> Game:
        """The game after its last move."""
        return self._last_position.copy()

    @functools.cached_property
    def _last_position(self) -> Game:
        game = self.start()
        for number, action in enumerate(self.moves, 1):
            try:
                game.step(action)
            except ValueError:
                # The engine's own message lists the legal moves, and so the mover's cards.
                fault = "comes after the game's end" if game.over else "is illegal"
                name = action_name(action, ascii=True)
                raise ValueError(f"move {number} ({name}) {fault}") from None
            if game.hands_played > len(self.decks):
                break
        if _hands_dealt(game) > len(self.decks):
            raise ValueError(f"decks lacks the deck of hand {len(self.decks) + 1}")
        return game

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "rules": self.rules.to_dict(),
            "seats": [seat._asdict() for seat in self.seats],
            "dealer": self.dealer,
            "seed": self.seed,
            "decks": [" ".join(map(_saved_card, deck)) for deck in self.decks],
            "moves": list(map(_saved_move, self.moves)),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Record:
        """Check every value, and that the moves can be played."""
        if values.get("format") != FORMAT:
            raise ValueError(f'this is not a saved game: it lacks "format": "{FORMAT}"')
        check_version(values.get("version", VERSION), VERSION)
        known_keys(values, _KEYS)
        if missing := [key for key in _KEYS if key not in values]:
            raise ValueError(f"the key {missing[0]!r} is missing")
        seats = check_seats(_each(values["seats"], "seat", MAX_PLAYERS, _read_seat))
        rules = Rules.from_dict(values["rules"])
        record = cls(
            rules=rules,
            seats=seats,
            dealer=whole_number(values["dealer"], "dealer", 0, len(seats) - 1),
            seed=whole_number(values["seed"], "seed"),
            decks=_each(values["decks"], "deck", MAX_HANDS, lambda deck: _read_deck(deck, rules)),
            moves=_each(values["moves"], "move", MAX_MOVES, _read_move),
        )
        record.replay()
        return record


def load_record(path: PathLike) -> Record:
    """Read a saved game. Any fault is a `ValueError` that names the file and the cause."""
    with naming(path):
        return Record.from_dict(read_json(path))


def save_record(path: PathLike, record: Record, durable: bool = True) -> None:
    write_atomic(path, json.dumps(record.to_dict(), indent=1) + "\n", durable)


def check_seats(seats: Sequence[Seat]) -> tuple[Seat, ...]:
    if not 2 <= len(seats) <= MAX_PLAYERS:
        raise ValueError(f"a game needs 2 to {MAX_PLAYERS} seats, not {len(seats)}")
    names = [_text(seat.name, "a name", MAX_NAME).casefold() for seat in seats]
    for seat in seats:
        if names.count(seat.name.casefold()) > 1:
            raise ValueError(f"two seats have the name {shown(seat.name)}")
        if seat.agent is not None:
            _text(seat.agent, "an agent", MAX_AGENT)
    return tuple(seats)


def _hands_dealt(game: Game) -> int:
    return game.hands_played + (not game.over)


def _each(value: Any, noun: str, limit: int, read: Callable[[Any], T]) -> tuple[T, ...]:
    entries = items(value, f"{noun}s")
    if len(entries) > limit:
        raise ValueError(f"{noun}s may hold at most {limit:,} entries, not {len(entries):,}")
    found = []
    for number, entry in enumerate(entries, 1):
        try:
            found.append(read(entry))
        except ValueError as error:
            raise ValueError(f"{noun} {number}: {error}") from None
    return tuple(found)


def _text(value: Any, name: str, limit: int) -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > limit:
        raise ValueError(f"{name} must be text of 1 to {limit:,} characters, not {shown(value)}")
    return value


def _read_seat(value: Any) -> Seat:
    if not isinstance(value, Mapping):
        raise ValueError(f"it must hold a name and an agent, not {shown(value)}")
    known_keys(value, Seat._fields)
    return Seat(_text(value.get("name"), "a name", MAX_NAME), value.get("agent"))


def _read_deck(value: Any, rules: Rules) -> tuple[int, ...]:
    return tuple(check_deck(parse_cards(value), rules))


def _read_move(value: Any) -> int:
    if isinstance(value, str) and value in _AS_SAVED:
        return _AS_SAVED[value]
    match value.lower().split() if isinstance(value, str) else None:
        case [kind] if kind in MOVE_KINDS:
            return MOVE_KINDS.index(kind)
        case ["throw", card] if len(cards := parse_cards(card)) == 1:
            return throw(cards[0])
    raise ValueError(
        f"it must be {', '.join(MOVE_KINDS)}, or such as 'throw QH', not {shown(value)}"
    )
