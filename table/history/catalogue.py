"""The saved games, found by id or listed with their results.

Only a replay tells a game's result, so an index keeps it for as long as the file is unchanged.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import os
import stat
import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .folder import UNREADABLE, Format, games_elsewhere, games_folder, typed

if TYPE_CHECKING:
    from ...env.record import Record

_INDEX, _INDEX_FILE = Format("thirtyone-index", 1), "index.json"
Progress = Callable[[int, int], None]


class SavedGame(NamedTuple):
    id: str
    path: str
    played: float
    """When the last move was saved, in seconds since 1970."""
    seats: tuple[tuple[str, str | None], ...]
    """Each seat's name, and its agent; `None` for a person."""
    rules: dict[str, Any]
    hands: int
    """How many are finished."""
    winner: int | None
    digest: str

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
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(self.played))
        return f"{stamp[:-2]}:{stamp[-2:]}"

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


class Damaged(NamedTuple):
    path: str
    problem: str
    """It starts with the path."""


class Listing(NamedTuple):
    games: list[SavedGame]
    """The last played first."""
    damaged: list[Damaged]


class _File(NamedTuple):
    modified: int  # In nanoseconds.
    id: str
    path: str
    size: int


def list_games(progress: Progress | None = None) -> Listing:
    """`progress` hears only of files that have to be replayed."""
    listing = Listing([], [])
    with contextlib.closing(_each_game(progress)) as games:
        for found in games:
            if isinstance(found, SavedGame):
                listing.games.append(found)
            else:
                listing.damaged.append(found)
    return listing


def latest_game(wanted: Callable[[SavedGame], bool], among: int | None = None) -> SavedGame | None:
    """`among` limits the search to that many of the latest files."""
    with contextlib.closing(_each_game()) as games:
        for found in itertools.islice(games, among):
            if isinstance(found, SavedGame) and wanted(found):
                return found
    return None


def path_by_id(id: str) -> Path | None:
    return next((Path(file.path) for file in _files() if file.id == id), None)


def path_of(game: str) -> Path:
    """The file that a path or an id stands for."""
    if (not os.path.exists(game) or os.path.isdir(game)) and (path := path_by_id(game)):
        return path
    if not os.path.exists(game):
        raise ValueError(f"{game}: No such file, and no such id among `thirtyone games`")
    return Path(game)


def digest_of(record: Record, hands: int, moves: int, seats: Sequence[int] | None = None) -> str:
    """A name for all that a review of the game's first `hands` and `moves` depends on."""
    reviewed = [
        who.agent is None if seats is None else seat in seats
        for seat, who in enumerate(record.seats)
    ]
    story = (
        record.rules.to_dict(),
        reviewed,
        record.dealer,
        record.decks[:hands],
        record.moves[:moves],
    )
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


def _each_game(progress: Progress | None = None) -> Generator[SavedGame | Damaged]:
    files, stored = _files(), _INDEX.read(_INDEX_FILE).get("games")
    index: dict[str, Any] = stored if isinstance(stored, dict) else {}
    known = [_from_index(file, index.get(file.id)) for file in files]
    replayed, changed, unknown = 0, False, known.count(None)
    try:
        for file, game in zip(files, known, strict=True):
            if game is None:
                try:
                    index[file.id], changed = _index_entry(file), True
                    game = _saved_game(file, index[file.id])
                except ValueError as error:
                    game = Damaged(file.path, str(error))
                replayed += 1
                if progress:
                    progress(replayed, unknown)
            yield game
    finally:
        if changed:
            kept = {file.id: index[file.id] for file in files if file.id in index}
            _INDEX.write(_INDEX_FILE, {"games": kept})


def _index_entry(file: _File) -> dict[str, Any]:
    from ...env.record import load_record

    record = load_record(file.path)
    game = record.replay()
    return {
        "stamp": [file.modified, file.size],
        "seats": record.seats,
        "rules": record.rules.to_dict(),
        "hands": game.hands_played,
        "winner": game.winner,
        "digest": digest_of(record, game.hands_played, len(record.moves)),
    }


def _from_index(file: _File, entry: Any) -> SavedGame | None:
    try:
        return _saved_game(file, entry) if entry["stamp"] == [file.modified, file.size] else None
    except UNREADABLE:
        return None


def _saved_game(file: _File, entry: Any) -> SavedGame:
    seats = tuple(
        (typed(name, str), None if agent is None else typed(agent, str))
        for name, agent in entry["seats"]
    )
    winner = None if entry["winner"] is None else range(len(seats)).index(entry["winner"])
    details = typed(entry["rules"], dict), typed(entry["hands"], int), winner
    return SavedGame(
        file.id, file.path, file.modified / 1e9, seats, *details, typed(entry["digest"], str)
    )
