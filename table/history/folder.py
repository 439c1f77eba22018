"""The data folder, and the files in it that the program can do without.

The engine and the locks are imported only to write, so that reading is quick.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import platformdirs

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T")

UNREADABLE = (OSError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError)
"""What reading a damaged file, or picking it apart, can raise."""
_MOST_ELSEWHERE = 1_000


def data_folder() -> Path:
    chosen = os.path.expanduser(os.environ.get("THIRTYONE_DATA", ""))
    return Path(chosen or platformdirs.user_data_dir("thirtyone"))


def games_folder() -> Path:
    return data_folder() / "games"


class Format(NamedTuple):
    """A kind of JSON file. One that is damaged, or in another version, counts as missing."""

    name: str
    version: int

    def read(self, place: str) -> dict[str, Any]:
        content = _read(place)
        return content if (content.get("format"), content.get("version")) == self else {}

    def write(self, place: str, content: dict[str, Any]) -> None:
        _write(place, {"format": self.name, "version": self.version, **content})


def typed(value: object, kind: type[T]) -> T:
    """`value`, which a file gave, if it is exactly a `kind`."""
    if not isinstance(value, kind) or type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}")
    return value


def games_elsewhere() -> list[str]:
    """The paths of games that were saved outside the data folder."""
    paths = _read("elsewhere.json").get("paths")
    return [path for path in paths if isinstance(path, str)] if isinstance(paths, list) else []


def remember_game(path: Path) -> None:
    full = os.path.abspath(path)
    if os.path.dirname(full) != os.path.abspath(games_folder()):
        with editing("elsewhere.json"):
            if full not in (known := games_elsewhere()):
                _write("elsewhere.json", {"paths": [*known, full][-_MOST_ELSEWHERE:]})


def drop_oldest(files: Iterable[Path], keep: int) -> None:
    with contextlib.suppress(FileNotFoundError):  # Another command may be clearing up too.
        for old in sorted(files, key=os.path.getmtime)[:-keep]:
            old.unlink()


def lock_on(path: Path, wait: float) -> "BaseFileLock | None":
    """A lock that is held, or a `TimeoutError`. `None` if the data folder cannot hold locks.

    The system frees it when the process ends, however that happens.
    """
    from filelock import FileLock

    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:24]
    try:
        lock = FileLock(data_folder() / "locks" / name, thread_local=False)
        lock.acquire(wait, poll_interval=0.01)
    except TimeoutError:
        raise
    except (OSError, NotImplementedError):
        return None
    return lock


@contextlib.contextmanager
def editing(place: str) -> Iterator[None]:
    """Read a file and write it back inside, and no other window's change is lost."""
    try:
        lock = lock_on(data_folder() / place, wait=10)
    except TimeoutError:  # A window that is suspended must not stop the others.
        lock = None
    try:
        yield
    finally:
        if lock is not None:
            lock.release()


def _read(place: str) -> dict[str, Any]:
    try:
        return typed(json.loads((data_folder() / place).read_bytes()), dict)
    except UNREADABLE:
        return {}


def _write(place: str, content: dict[str, Any]) -> None:
    from ...env.support.files import write_atomic

    path = data_folder() / place
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, json.dumps(content) + "\n")
