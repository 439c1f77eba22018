"""The data folder, and the files in it that the program can do without.

The engine is imported only to write, so that reading is quick.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import platformdirs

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
    full, known = os.path.abspath(path), games_elsewhere()
    if full not in known and os.path.dirname(full) != os.path.abspath(games_folder()):
        _write("elsewhere.json", {"paths": [*known, full][-_MOST_ELSEWHERE:]})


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
