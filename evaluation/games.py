"""One game of a match: how it was dealt, what was played, and what else happened in it."""

import dataclasses
import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from thirtyone.text import printable

from ..agents import AgentError
from ..agents.hosting.faults import as_fault
from ..agents.text.retry import Asked
from ..env import Game, Rules
from ..env.core.chance import key_from
from ..env.record import MAX_AGENT, MAX_NAME, Record, Seat

SIDES: tuple[str, str] = "agent", "opponent"
# A path in quotes may hold spaces. So may one that starts at a root, up to its last separator.
_FOLDERS = re.compile(
    r"""(?<=['"])[^'"]*[\\/]|(?<![\w.])(?:\w:)?[~\\/][^'":]*[\\/]|[^\s'"(]*[\\/](?=\w)"""
)


class Forfeit(msgspec.Struct, frozen=True):
    """`seat` lost the game for its side, after `move` moves. `kind` is one of `faults.KINDS`."""

    seat: int
    move: int
    kind: str
    message: str
    traceback: str = ""
    move_seconds: float | None = None
    """The limit that it was played under."""

    @classmethod
    def of(cls, error: AgentError, seat: int, move: int, limit: float | None = None) -> "Forfeit":
        fault = as_fault(error)
        return cls(seat, move, fault.kind, str(fault), fault.trace, limit)

    @property
    def summary(self) -> str:
        """For people other than the agent's author: one line, with no folder's name in it."""
        return _FOLDERS.sub("", self.message.partition("\n")[0])


class Notes(NamedTuple):
    """What a saved game does not hold. `asked` is by the move's index in `Record.moves`."""

    forfeit: Forfeit | None = None
    asked: Mapping[int, Asked] = {}


@dataclasses.dataclass(frozen=True)
class Fixture:
    """Who meets whom, on which deals. Game *n* is deal *n* // players, from seat *n* % players."""

    names: tuple[str, str]
    players: int
    rules: Rules
    seed: int

    def deal_seed(self, deal: int) -> int:
        return key_from(self.seed, f"match deal {deal}")

    def seat_seed(self, deal: int, seat: int) -> int:
        return key_from(self.seed, f"match player {deal} {seat}")

    def start(self, deal: int) -> Game:
        return Game(self.players, self.rules, self.deal_seed(deal))

    @functools.cached_property
    def seatings(self) -> list[tuple[Seat, ...]]:
        """By the agent's seat."""
        seats = range(self.players)
        return [seats_for([self.names[each != seat] for each in seats]) for seat in seats]


def seats_for(agents: list[str]) -> tuple[Seat, ...]:
    """Seats named after their agents, as far as a saved game's limits on names allow."""
    names = [printable(agent)[-(MAX_NAME - 4) :].strip() or "agent" for agent in agents]
    alike = len({name.casefold() for name in names}) < len(names)
    return tuple(
        Seat(f"{name} ({seat})" if alike else name, printable(agent).strip()[:MAX_AGENT] or name)
        for seat, (name, agent) in enumerate(zip(names, agents, strict=True))
    )


@dataclasses.dataclass(frozen=True)
class PlayedGame:
    """It ends when someone wins or forfeits, or when the agent is out."""

    fixture: Fixture
    index: int
    """Its place in the match, from 0."""
    moves: bytes
    won: bool
    """By the agent."""
    notes: Notes = Notes()  # noqa: RUF009
    path: Path | None = None
    """Its file, if the match is saved."""

    @property
    def deal(self) -> int:
        return self.index // self.fixture.players

    @property
    def seat(self) -> int:
        """The agent's."""
        return self.index % self.fixture.players

    def replay(self) -> Game:
        """The game after its last move."""
        game = self.fixture.start(self.deal)
        for action in self.moves:
            game.step(action)
        return game

    @property
    def record(self) -> Record:
        fixture = self.fixture
        begun = Record.new(fixture.rules, fixture.seatings[self.seat], fixture.deal_seed(self.deal))
        return begun.extended(self.moves, self.replay())


def is_decided(game: Game, seat: int) -> bool:
    return game.over or (game.num_players > 2 and not game.lives[seat])


def has_won(game: Game, seat: int, forfeit: Forfeit | None) -> bool:
    return forfeit.seat != seat if forfeit else game.winner == seat


def game_file(folder: Path, index: int, seat: int | None = None) -> Path:
    """The saved game, or the replies that one of its seats has had while it is unfinished."""
    kind = "json" if seat is None else f"seat{seat}.replies.jsonl"
    return folder / f"game-{index + 1:06}.{kind}"
