"""The saved games, found by id or listed with their results.

Only a replay tells a game's result, so an index keeps it for as long as the file is unchanged.
"""

from __future__ import annotations

import contextlib
import datetime
import hashlib
import itertools
import json
import os
import stat
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

from thirtyone.text import counted, printable

from .folder import games_elsewhere, games_folder, read_stored, write_stored

if TYPE_CHECKING:
    from ...env.record import Record

HEADINGS = ("Played", "Result", "Table")
NO_GAMES = "There is no saved game yet."


class SavedGame(msgspec.Struct, omit_defaults=True):
    stamp: tuple[int, int]
    """When the last move was saved, in nanoseconds since 1970, and the file's size."""
    seats: tuple[tuple[str, str | None], ...]
    """Each seat's name, and its agent; `None` for a person."""
    rules: dict[str, Any]
    hands: int
    """How many are finished."""
    winner: int | None
    digest: str
    id: str = ""
    path: str = ""

    def __post_init__(self) -> None:
        if self.winner not in (None, *range(len(self.seats))):
            raise ValueError("the winner has no seat")

    @property
    def finished(self) -> bool:
        return self.winner is not None

    @property
    def people(self) -> list[int]:
        return [seat for seat, (_, agent) in enumerate(self.seats) if agent is None]

    @property
    def opponents(self) -> list[str]:
        return [agent for _, agent in self.seats if agent is not None]

    @property
    def date(self) -> str:
        """In ISO 8601, in local time."""
        played = datetime.datetime.fromtimestamp(self.stamp[0] // 10**9, datetime.UTC)
        return played.astimezone().isoformat()

    @property
    def table(self) -> str:
        """Such as "Sam v expert, hard"."""
        people = ", ".join(self.seats[seat][0] for seat in self.people)
        return " v ".join(filter(None, (people, ", ".join(map(os.path.basename, self.opponents)))))

    @property
    def cells(self) -> tuple[str, str, str]:
        """One for each of the `HEADINGS`."""
        hands = counted(self.hands, "hand")
        if self.winner is None:
            result = f"unfinished, hand {self.hands + 1}"
        elif len(self.people) == 1:
            result = f"{'won' if self.winner in self.people else 'lost'} in {hands}"
        else:
            result = f"{self.seats[self.winner][0]} won in {hands}"
        return self.date[:16].replace("T", " "), printable(result), printable(self.table)

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "finished": self.finished,
            "date": self.date,
            "path": self.path,
            "seats": [{"name": name, "agent": agent} for name, agent in self.seats],
            "opponents": self.opponents,
            "rules": self.rules,
            "hands": self.hands,
            "winner": self.winner,
        }


class Listing(NamedTuple):
    games: list[SavedGame]
    """The last played first."""
    damaged: dict[str, str]
    """By a file's path, its problem, which starts with that path."""


class _Index(msgspec.Struct, tag_field="format", tag="thirtyone-index"):
    version: Literal[1] = 1
    games: dict[str, SavedGame] = {}


class _File(NamedTuple):
    modified: int  # In nanoseconds.
    id: str
    path: str
    size: int


def list_games() -> Listing:
    damaged: dict[str, str] = {}
    return Listing(list(_each_game(damaged)), damaged)


def latest_game(wanted: Callable[[SavedGame], bool], among: int | None = None) -> SavedGame | None:
    """`among` limits the search to that many of the latest games."""
    with contextlib.closing(_each_game({})) as games:
        return next(filter(wanted, itertools.islice(games, among)), None)


def path_by_id(id: str) -> Path | None:
    return next((Path(file.path) for file in _files() if file.id == id), None)


def path_of(game: str) -> Path:
    """The file that a path or an id stands for."""
    if (not os.path.exists(game) or os.path.isdir(game)) and (path := path_by_id(game)):
        return path
    if not os.path.exists(game):
        raise ValueError(f"{game}: No such file, and no such id among `thirtyone games`")
    return Path(game)


def digest_of(record: Record, hands: int, moves: int, seats: Sequence[int]) -> str:
    """A name for all that a review of the game's first `hands` and `moves` depends on."""
    reviewed = [seat in seats for seat in range(len(record.seats))]
    played = record.dealer, record.decks[:hands], record.moves[:moves]
    story = record.rules.to_dict(), reviewed, *played
    return hashlib.sha256(json.dumps(story, sort_keys=True).encode()).hexdigest()[:24]


def _files() -> list[_File]:
    """The last played first."""
    folder, ids = os.path.abspath(games_folder()), {}
    for path in games_elsewhere():
        mark = hashlib.sha256(path.encode(errors="replace")).hexdigest()[:6]
        ids[path] = f"{Path(path).stem}-{mark}"  # Two folders may each hold a game.json.
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(".json"):
                ids[os.path.join(folder, name)] = name.removesuffix(".json")
    files = []
    for path, id in ids.items():
        with contextlib.suppress(OSError, ValueError):
            if stat.S_ISREG((status := os.stat(path)).st_mode):
                files.append(_File(status.st_mtime_ns, id, path, status.st_size))
    return sorted(files, reverse=True)


def _each_game(damaged: dict[str, str]) -> Generator[SavedGame]:
    """A file that cannot be read is noted in `damaged`."""
    files, index = _files(), read_stored("index.json", _Index).games
    known = {
        file.id: index[file.id]
        for file in files
        if file.id in index and index[file.id].stamp == (file.modified, file.size)
    }
    indexed = len(known)
    try:
        for file in files:
            try:
                known[file.id] = known.get(file.id) or _replayed(file)
            except ValueError as error:
                damaged[file.path] = str(error)
            else:
                yield msgspec.structs.replace(known[file.id], id=file.id, path=file.path)
    finally:
        if len(known) > indexed:
            write_stored("index.json", _Index(games=known))


def _replayed(file: _File) -> SavedGame:
    from ...env.record import load_record

    record = load_record(file.path)
    game, people = record.replay(), [at for at, who in enumerate(record.seats) if who.agent is None]
    return SavedGame(
        stamp=(file.modified, file.size),
        seats=tuple((seat.name, seat.agent) for seat in record.seats),
        rules=record.rules.to_dict(),
        hands=game.hands_played,
        winner=game.winner,
        digest=digest_of(record, game.hands_played, len(record.moves), people),
    )
