"""The data folder, and the files in it that the program can do without.

The engine and the locks are imported only to write, so that reading is quick.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
import platformdirs

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T", bound=msgspec.Struct)

_MOST_ELSEWHERE = 1_000


def data_folder() -> Path:
    chosen = os.path.expanduser(os.environ.get("THIRTYONE_DATA", ""))
    return Path(chosen or platformdirs.user_data_dir("thirtyone"))


def games_folder() -> Path:
    return data_folder() / "games"


class _Elsewhere(msgspec.Struct):
    paths: list[str] = []


def read_stored(place: str, shape: type[T]) -> T:
    """A file that is damaged, or of another format or version, gives the `shape`'s defaults."""
    try:
        content = json.loads((data_folder() / place).read_bytes())
        return msgspec.convert(content, shape, str_keys=True)
    except (OSError, ValueError, RecursionError):
        return shape()


def write_stored(place: str, content: msgspec.Struct) -> None:
    from ...env.support.files import write_atomic

    path, values = data_folder() / place, msgspec.to_builtins(content, enc_hook=float)  # NumPy's.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, json.dumps(values) + "\n")


def games_elsewhere() -> list[str]:
    """The paths of games that were saved outside the data folder."""
    return read_stored("elsewhere.json", _Elsewhere).paths


def remember_game(path: Path) -> None:
    full = os.path.abspath(path)
    if os.path.dirname(full) != os.path.abspath(games_folder()):
        with editing("elsewhere.json"):
            if full not in (known := games_elsewhere()):
                write_stored("elsewhere.json", _Elsewhere([*known, full][-_MOST_ELSEWHERE:]))


def drop_oldest(files: Iterable[Path], keep: int) -> None:
    with contextlib.suppress(FileNotFoundError):  # Another command may be clearing up too.
        for old in sorted(files, key=os.path.getmtime)[:-keep]:
            old.unlink()


def lock_on(path: Path, wait: float) -> "BaseFileLock | None":
    """A lock that is held, or a `TimeoutError`. `None` if the data folder cannot hold locks.

    The system frees it when the process ends, however that happens.
    """
    from filelock import FileLock

    # Windows leaves this prefix on a path that changes while it is being resolved.
    real = os.path.realpath(path).replace("\\\\?\\UNC", "\\").removeprefix("\\\\?\\")
    name = hashlib.sha256(os.fsencode(os.path.normcase(real))).hexdigest()[:24]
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
    with contextlib.ExitStack() as held:
        with contextlib.suppress(TimeoutError):  # A suspended window must not stop the others.
            if lock := lock_on(data_folder() / place, wait=10):
                held.callback(lock.release)
        yield
