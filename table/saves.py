"""Where games are kept. Every game gets a file of its own, and one window at a time plays it."""

import contextlib
import itertools
import os
import time
from pathlib import Path

import filelock

from ..env.record import Record, load_record, save_record
from .history.folder import games_folder, lock_on, remember_game


class GameInUseError(ValueError):
    """Another window is playing the game."""


class SaveFile:
    """One game's file. A write that fails sets `problem`, and the game goes on."""

    def __init__(self, path: Path | None = None, exists: bool = False) -> None:
        """Unless it `exists`, the first write takes `path` or the first free name like it."""
        self._chosen = path
        self.path = path if exists else None
        self.problem = self._fork_notice = ""
        self._lock: filelock.BaseFileLock | None = None
        self._last_seen = b""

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
        file = cls(path, exists=True)
        file.hold()
        remember_game(path)
        return file

    def sequel(self) -> "SaveFile":
        """For a rematch: a new file beside this one, which is let go."""
        self.release()
        in_data_folder = self._chosen is None or self._chosen.parent == games_folder()
        return SaveFile(None if in_data_folder else self._chosen)

    def hold(self) -> None:
        """Keep other windows out until `release`, or until this process ends."""
        if self.path is None or self._lock is not None:
            return
        try:
            self._lock = lock_on(self.path, wait=0.5)  # The browser's table holds it for a move.
        except TimeoutError:
            raise GameInUseError(
                f"{self.path}: this game is open in another window. Play on there, or quit it first"
            ) from None

    def release(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def read(self) -> Record:
        assert self.path is not None
        record, self._last_seen = load_record(self.path), self._content()
        return record

    @property
    def changed_elsewhere(self) -> bool:
        return self._content() not in (self._last_seen, b"")

    def write(self, record: Record) -> None:
        try:
            # A lock cannot keep out another computer, or a window with another data folder.
            if forked := self.changed_elsewhere:
                self.release()
            if forked or self.path is None:
                self.path = self._claim()
                self.hold()
            if forked:
                self._fork_notice = (
                    f"Another window changed this game, so your moves are saved as {self.path}."
                )
            save_record(self.path, record)
            self.problem, self._last_seen = self._fork_notice, self._content()
        except OSError as error:
            self.problem = f"This game cannot be saved: {error.filename}: {error.strerror}."

    def _content(self) -> bytes:
        with contextlib.suppress(OSError):
            return self.path.read_bytes() if self.path else b""
        return b""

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
