"""A folder of matches' games: its lock, and the manifest that says what was played there."""

import contextlib
import itertools
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import tomli_w

from thirtyone import __version__
from thirtyone.text import printable

from ....env import Rules
from ....env.support.checks import check_format, shown
from ....env.support.files import PathLike, move, naming, read_toml, write_atomic

MANIFEST, FORMAT, VERSION = "match.toml", "thirtyone-match", 2
_KINDS = {
    "opponent": "a single match against",
    "opponents": "a series of matches against",
    "entrants": "a tournament of",
}


class Folder(NamedTuple):
    path: Path
    terms: dict[str, Any]
    kept: dict[str, Any]
    """Its manifest as it was found, or nothing if it held no games."""

    def record(self, **more: Any) -> None:
        begun_by = self.kept.get("thirtyone", "0.1.0") if self.kept else __version__
        head = {"format": FORMAT, "version": VERSION, "thirtyone": begun_by}
        write_atomic(self.path / MANIFEST, tomli_w.dumps(head | self.terms | more))

    def matches(self) -> list[Path]:
        return [each.parent for each in self.path.glob(f"*/{MANIFEST}")]

    def retire(self, match: Path) -> None:
        """Its games no longer count, but they are never deleted."""
        (place := self.path / "replaced").mkdir(exist_ok=True)
        names = itertools.chain([match.name], (f"{match.name}-{n}" for n in itertools.count(2)))
        move(match, next(place / name for name in names if not (place / name).exists()))


def read_manifest(folder: Path) -> dict[str, Any]:
    with naming(folder / MANIFEST):
        check_format(manifest := read_toml(folder / MANIFEST), FORMAT, VERSION)
    return manifest


@contextlib.contextmanager
def claimed(
    save: PathLike, sides: Mapping[str, str | list[str]], players: int, rules: Rules, seed: int
) -> Iterator[Folder]:
    """The folder, for this match alone. One that holds another match's games is refused."""
    if not isinstance(save, str | os.PathLike) or not os.fspath(save):
        raise ValueError(f"save must be a folder's path, not {shown(save)}")
    path = Path(os.path.expanduser(save))
    terms: dict[str, Any] = {
        key: printable(value) if isinstance(value, str) else list(map(printable, value))
        for key, value in sides.items()
    }
    house = {key: value for key, value in rules.to_dict().items() if value is not None}
    terms |= {"players": players, "seed": seed, "rules": house}
    with naming(path):
        if path.exists() and not path.is_dir():
            raise ValueError("this is a file, and games are saved in a folder")
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(path / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError("another match is being saved here") from None
    with lock:
        folder = Folder(path, terms, read_manifest(path) if (path / MANIFEST).exists() else {})
        inside = [path, *(folder.matches() if folder.kept else ())]
        if not any(any(each.glob("game-[0-9]*.json*")) for each in inside):
            folder = folder._replace(kept={})
        elif not folder.kept:
            raise ValueError(f"{path} holds games, but no {MANIFEST} to say whose they are")
        elif told := _differences(folder.kept, terms):
            raise ValueError(f"{path} holds another match's games: {told}. Save to another folder")
        yield folder


def _differences(kept: dict[str, Any], terms: dict[str, Any]) -> str:
    for key, kind in _KINDS.items():
        if key in kept and key not in terms:
            return f"it is {kind} {shown(kept[key])}"
    changed = (key for key in terms if kept.get(key) != terms[key] and key != "entrants")
    return "; ".join(_difference(key, kept.get(key), terms[key]) for key in changed)


def _difference(key: str, kept: Any, wanted: Any) -> str:
    if key == "rules" and isinstance(kept, dict):
        names = (name for name in wanted | kept if kept.get(name) != wanted.get(name))
        told = (_difference(name, kept.get(name), wanted.get(name)) for name in names)
        return f"its rules have {', '.join(told)}"
    kept, wanted = ("none" if each is None else shown(each) for each in (kept, wanted))
    return f"{key} {kept}, not {wanted}"


def subfolder(folder: Path, *names: str) -> Path:
    """For one match of several. Names that no system would mistake stand as they are."""
    plain = "-v-".join(re.sub(r"[^a-z0-9_]+", "-", name.lower())[-40:].strip("-") for name in names)
    if all(re.fullmatch(r"[a-z0-9_]{1,40}", name) for name in names):
        return folder / plain
    return folder / f"{plain}-{zlib.crc32(ascii(names).encode()):08x}"
