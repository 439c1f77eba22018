"""Whose turn it is, who may look, and what a key does, for a game and its rematches."""

import enum
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..env import DRAW, KNOCK, SHOW, TAKE, THROW, View, card_value, score, throw
from ..env.core.chance import key_from
from ..env.record import SEED_BITS, Record
from ..env.render import knocking
from .history.ahead import think_ahead
from .saves import SaveFile
from .scene import Card, Scene, Tabletop
from .seating import Computer
from .wording import MOST_AROUND, Narrator

THROW_KEYS = ("1", "2", "3", "4")
MOVE_KEYS = ("d", "p", "k", *THROW_KEYS)


class Stage(enum.Enum):
    """What the table is waiting for."""

    TURN = "a person's move"
    COMPUTER = "a computer's move"
    COVER = "the keyboard to be passed on"
    SHOWDOWN = "people to read a finished hand"
    PLAY_OUT = "the computers to finish, with every person out"
    OVER = "a rematch"


class Pace(NamedTuple):
    """In seconds. `normal` and `fast` are for each half of a computer's turn."""

    normal: float = 0.9
    fast: float = 0.25
    guard: float = 0.3  # How long a terminal's cover or showdown is safe from a doubled key.
    showdown: float = 8  # How long a showdown waits for the other devices.


USUAL_PACE = Pace()


class RefusedKeyError(ValueError):
    """The key makes no legal move now. The message says what would."""


def keys_for(legal: Collection[int], cards: Sequence[Card]) -> dict[str, int]:
    """The keys that make a move with these `cards`, and their actions."""
    keys = {"d": SHOW if SHOW in legal else DRAW, "p": TAKE, "k": KNOCK}
    for key, card in zip(THROW_KEYS, cards, strict=False):
        if card.number is not None:
            keys[key] = throw(card.number)
    return {key: action for key, action in keys.items() if action in legal}


def refusals(live_keys: Collection[str], view: View) -> dict[str, str]:
    """For a page, which answers the other keys by itself."""
    return {key: _refusal(key, live_keys, view, False) for key in MOVE_KEYS if key not in live_keys}


def _refusal(key: str, live_keys: Collection[str], view: View, keyboard: bool = True) -> str:
    """Why `key`, which is not among them, makes no move."""
    if not live_keys:
        return "It is not your turn."
    if "d" not in live_keys:
        if key in THROW_KEYS:
            return "You must keep the card that you took. Throw another."
        return f"Throw a card first{f': press 1 to {max(live_keys)}' * keyboard}."
    if key == "k" and knocking.too_early(view):
        return knocking.sentence(knocking.NOT_YET)
    if key == "k":
        return "There is only one knock in a hand."
    if key in THROW_KEYS:
        return "Pick up a card before you throw one."
    return "That is not a move. Press ? for help."


def warning_for(view: View, narrator: Narrator) -> str:
    """What the mover must not miss."""
    warnings = []
    if view.knocker is not None:
        warnings.append(f"{narrator.names[view.knocker]} knocked: this is your last turn.")
    if SHOW in view.legal_actions:
        warnings.append('The stock is empty. "Show hands" ends the hand, and the lowest pays.')
    return " ".join(warnings)


class TableController:
    """The people and computers at one table. Every move goes through here, and is saved."""

    def __init__(self, record: Record, save_file: SaveFile, longest: int | None = None) -> None:
        """`longest` shortens names to fit a screen."""
        self.narrator = Narrator(record.seats, record.rules, longest)
        self.people = [seat for seat, who in enumerate(record.seats) if who.agent is None]
        self.earlier_winners: list[int | None] = []
        self._open(record, save_file)

    def reload(self) -> None:
        """Catch up with moves that another window has saved."""
        record, mine = self.save_file.read(), self.record
        if (record.seats, record.rules, record.seed) != (mine.seats, mine.rules, mine.seed):
            raise ValueError(f"{self.save_file.path} now holds another game")
        self._open(record, self.save_file)

    def _open(self, record: Record, save_file: SaveFile) -> None:
        self._computers = {
            seat: Computer(record, seat, who.agent)
            for seat, who in enumerate(record.seats)
            if who.agent is not None
        }
        self.record, self.save_file, self._top = record, save_file, Tabletop(record)
        self.game = self._top.game
        self.hands_seen = 0
        for action in record.moves:
            # A resumed game shows a showdown again only if nobody has moved since.
            self.hands_seen = self.game.hands_played
            self._top.step(action)
        self._at_keyboard: int | None = None
        self.front = (self.people_in() or self.people)[0]
        """The person whose seat is drawn nearest."""
        save_file.write(record)
        think_ahead(record)

    @property
    def stage(self) -> Stage:
        if self.hands_seen < self.game.hands_played:
            return Stage.SHOWDOWN
        if self.game.over:
            return Stage.OVER
        if not self.people_in():
            return Stage.PLAY_OUT
        if self.game.to_move in self._computers:
            return Stage.COMPUTER
        return Stage.TURN if self.viewer == self.game.to_move else Stage.COVER

    @property
    def viewer(self) -> int | None:
        """The one seat whose cards may be on show."""
        people = self.people_in()
        return people[0] if len(people) == 1 else self._at_keyboard

    def view(self) -> View:
        """What the mover knows."""
        return self.game.view(self.game.to_move)

    def scene(self) -> Scene:
        return self.scene_for(self.viewer)

    def scene_for(self, viewer: int | None) -> Scene:
        if self.stage in (Stage.SHOWDOWN, Stage.OVER):
            return self._top.showdown(self._hand_on_table())
        return self._top.scene(viewer)

    def cards(self) -> Sequence[Card]:
        """The cards of the person whose turn it is, from the left."""
        return self.scene().players[self.game.to_move].cards

    def news(self, seat: int | None = None) -> str:
        """What the others did in this hand since the last turn of `seat`, or the nearest person."""
        moves = self._top.moves(self._hand_on_table())
        return self.narrator.since_turn_of(self.front if seat is None else seat, moves)

    def last_turn(self) -> str:
        """The latest turn of the hand on the table, as far as it has got."""
        moves = self._top.moves(self._hand_on_table())
        length = 2 if moves and moves[-1].kind == "throw" else 1
        return self.narrator.turns(moves[-length:])

    def caption(self, seat: int | None = None) -> str:
        """The news, or only its latest turn where every seat shows its own."""
        return self.last_turn() if self.narrator.crowded else self.news(seat)

    def outcome(self) -> tuple[str, str]:
        """The headline and verdict of a showdown, or of the game once it is over."""
        if self.stage is Stage.OVER:
            return self.narrator.winner(self.game.to_move), self.narrator.tally(self.wins())
        return self._top.outcome(self._hand_on_table(), self.narrator)

    def waiting(self) -> str:
        """What the computers are doing, while it is their move."""
        if self.stage is Stage.PLAY_OUT:
            return "The computers are playing the game out…"
        return f"{self.narrator.names[self.game.to_move]} is thinking…"

    def warning(self) -> str:
        return warning_for(self.view(), self.narrator)

    def knock_note(self) -> str:
        """What a knock button says while the person to move may not press it yet."""
        early = self.stage is Stage.TURN and knocking.too_early(self.view())
        return knocking.NOT_YET_LABEL * early

    def pause(self, pace: Pace, fast: bool) -> float:
        """Before a computer's move, while a person is in. Many take no longer than a few do."""
        computers = sum(self.game.lives[seat] > 0 for seat in self._computers)
        share = min((MOST_AROUND - 1) / max(computers, 1), 1) if self.stage is Stage.COMPUTER else 0
        return share * (pace.fast if fast else pace.normal)

    def wins(self) -> list[int]:
        winners = [*self.earlier_winners, self.game.winner if self.stage is Stage.OVER else None]
        return [winners.count(seat) for seat in range(self.game.num_players)]

    def live_keys(self) -> dict[str, int]:
        """The keys that make a move now, and their actions."""
        return keys_for(self.game.legal_actions(), self.cards()) if self.stage is Stage.TURN else {}

    def likeliest_key(self) -> str:
        """Where a cursor should start: on the stock, or on the least useful card."""
        keys = self.live_keys()
        if "d" in keys or not keys:
            return next(iter(keys), "")
        view = self.view()

        def usefulness(key: str) -> tuple[float, int, int]:
            card = keys[key] - THROW
            kept = [other for other in view.hand if other != card]
            suit = [other for other in view.hand if other // 13 == card // 13]
            return -score(kept, view.rules), sum(map(card_value, suit)), card_value(card)

        return min(reversed(keys), key=usefulness)

    def press(self, key: str) -> None:
        """Make the person's move, or raise `RefusedKeyError`."""
        keys = self.live_keys()
        if key not in keys:
            raise RefusedKeyError(_refusal(key, keys, self.view()))
        self.play(keys[key])

    def computer_move(self) -> int:
        """The moving computer's choice. It changes nothing, so it may run in another thread."""
        return self._computers[self.game.to_move].choose(self.view(), len(self.record.moves))

    def play(self, action: int) -> None:
        seat, hand = self.game.to_move, self.game.hands_played
        unwatched = self.stage is Stage.PLAY_OUT
        self._top.step(action)
        self.record = self.record.extended([action], self.game)
        if self.game.over or not unwatched:  # A resumed play-out would repeat itself exactly.
            self.save_file.write(self.record)
            think_ahead(self.record)
        if (self.game.to_move, self.game.hands_played) != (seat, hand):
            self._at_keyboard = None
        if unwatched:
            self.hands_seen = self.game.hands_played

    def lift_cover(self) -> None:
        self._at_keyboard = self.front = self.game.to_move

    def leave_showdown(self) -> None:
        self.hands_seen += 1
        if self.viewer is not None:
            self.front = self.viewer

    def rematch(self) -> None:
        self.earlier_winners.append(self.game.winner)
        seed = key_from(self.record.seed, "rematch") % 2**SEED_BITS
        self._open(Record.new(self.record.rules, self.record.seats, seed), self.save_file.sequel())

    def people_in(self) -> list[int]:
        """Those who have a life left."""
        return [seat for seat in self.people if self.game.lives[seat]]

    def _hand_on_table(self) -> int:
        return min(self.hands_seen, self.game.hands_played - self.game.over)
