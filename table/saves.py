"""Where games are kept. Every game gets a file of its own, so none replaces another."""

import itertools
import os
import time
from pathlib import Path

from ..env.record import Record, load_record, save_record
from .history.folder import games_folder, remember_game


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
        remember_game(path)
        return cls(path, exists=True)

    def sequel(self) -> "SaveFile":
        """For a rematch: a new file beside this one."""
        in_data_folder = self._chosen is None or self._chosen.parent == games_folder()
        return SaveFile(None if in_data_folder else self._chosen)

    def write(self, record: Record) -> None:
        try:
            self.path = self.path or self._claim()
            save_record(self.path, record)
            self.problem = ""
        except OSError as error:
            self.problem = f"This game cannot be saved: {error.filename}: {error.strerror}."

    def _claim(self) -> Path:
        wanted = self._chosen or games_folder() / time.strftime("%Y-%m-%d-%H%M%S.json")
        wanted.parent.mkdir(parents=True, exist_ok=True)
        path, copies = wanted, itertools.count(2)
        while True:
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                path = wanted.with_stem(f"{wanted.stem}-{next(copies)}")
            else:
                if self._chosen:
                    remember_game(path)
                return path


def _what_is_in(path: Path) -> str:
    try:
        finished = load_record(path).replay().over
    except ValueError:
        return "already exists: move it away"
    if finished:
        return "is the record of a finished game: move it away"
    return "holds an unfinished game: add --resume to go on with it"
