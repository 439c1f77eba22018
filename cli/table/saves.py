"""Where games are kept. Every game gets a file of its own, so none replaces another."""

import contextlib
import itertools
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from ...env.record import Record, load_record, save_record
from ...env.support.files import read_json, write_atomic

_REMEMBERED = 20


def data_folder() -> Path:
    return Path(os.environ.get("THIRTYONE_DATA") or platformdirs.user_data_dir("thirtyone"))


class SaveFile:
    """One game's file. A write that fails sets `problem`, and the game goes on."""

    def __init__(self, path: Path | None = None, exists: bool = False) -> None:
        """Unless it `exists`, the first write takes `path` or the first free name like it."""
        self._chosen = path
        self.path = path if exists else None
        self.problem = ""

    @classmethod
    def create(cls, path: Path | None) -> "SaveFile":
        """For a new game. A `path` that the user chose must be free, and writable."""
        if path is None:
            return cls()
        if path.exists() and not path.is_file():
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise ValueError(f"{path} is {kind}: give --save the name of a file")
        if path.exists() and path.stat().st_size:
            raise ValueError(f"{path} {_what_is_in(path)}, or choose another name for --save")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path.parent, os.W_OK):
            raise ValueError(f"{path}: that folder cannot be written to")
        _remember(path)
        return cls(path, exists=True)

    def sequel(self) -> "SaveFile":
        """For a rematch: a new file beside this one."""
        in_data_folder = self._chosen is None or self._chosen.parent == data_folder() / "games"
        return SaveFile(None if in_data_folder else self._chosen)

    def write(self, record: Record) -> None:
        try:
            self.path = self.path or self._claim()
            save_record(self.path, record)
            self.problem = ""
        except OSError as error:
            self.problem = f"This game cannot be saved: {error.filename}: {error.strerror}."

    def _claim(self) -> Path:
        wanted = self._chosen or data_folder() / "games" / time.strftime("%Y-%m-%d-%H%M%S.json")
        wanted.parent.mkdir(parents=True, exist_ok=True)
        path, copies = wanted, itertools.count(2)
        while True:
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                path = wanted.with_stem(f"{wanted.stem}-{next(copies)}")
            else:
                if self._chosen:
                    _remember(path)
                return path


def recent_games() -> Iterator[tuple[Path, Record]]:
    """The games that can be read, the last played first."""
    played = {}
    with contextlib.suppress(OSError):
        for path in [*(data_folder() / "games").glob("*.json"), *map(Path, _remembered())]:
            with contextlib.suppress(OSError, ValueError):
                played[path] = path.stat().st_mtime_ns
    for path in sorted(played, key=played.__getitem__, reverse=True):
        try:
            record = load_record(path)
        except ValueError:
            continue
        yield path, record


def latest_unfinished(among: int | None = None) -> tuple[Path, Record] | None:
    """`among` limits the search to that many of the latest games."""
    games = itertools.islice(recent_games(), among)
    return next((found for found in games if not found[1].replay().over), None)


def _what_is_in(path: Path) -> str:
    try:
        finished = load_record(path).replay().over
    except ValueError:
        return "already exists: move it away"
    if finished:
        return "is the record of a finished game: move it away"
    return "holds an unfinished game: add --resume to go on with it"


def _remembered() -> list[str]:
    """Games saved outside the data folder, so that `--resume` and `review` find those too."""
    try:
        paths = read_json(data_folder() / "elsewhere.json").get("paths")
    except (OSError, ValueError):
        return []
    return [path for path in paths if isinstance(path, str)] if isinstance(paths, list) else []


def _remember(path: Path) -> None:
    paths = [*_remembered(), os.path.abspath(path)][-_REMEMBERED:]
    with contextlib.suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        write_atomic(data_folder() / "elsewhere.json", json.dumps({"paths": paths}))
