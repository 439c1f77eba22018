"""A match's folder: a saved game for each game that has ended, and notes beside some of them."""

import contextlib
import dataclasses
import json
import os
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import msgspec
import tomli_w

from thirtyone.text import printable

from ....env import Rules
from ....env.core.state import MAX_PLAYERS
from ....env.record import Record, load_record
from ....env.support.checks import shown, whole_number
from ....env.support.files import PathLike, naming, read_toml, write_atomic
from ..faults import late
from ..games import SIDES, Fixture, Notes, PlayedGame, has_won, is_decided
from .notes import check_format, notes_of, notes_path, notes_text

MANIFEST, MANIFEST_FORMAT, VERSION = "match.toml", "thirtyone-match", 1
_KINDS = {
    "opponent": "a single match against",
    "opponents": "a series of matches against",
    "entrants": "a tournament of",
}
_GAME_FILE = re.compile(r"game-(\d{6,})\.json")


def _read_manifest(folder: Path) -> dict[str, Any]:
    with naming(folder / MANIFEST):
        check_format(manifest := read_toml(folder / MANIFEST), MANIFEST_FORMAT, VERSION)
    return manifest


@contextlib.contextmanager
def claimed(
    save: PathLike,
    sides: Mapping[str, str | list[str]],
    players: int,
    rules: Rules,
    seed: int,
) -> Iterator[Path]:
    """The folder, for this match alone. One that holds another match's games is refused."""
    if not isinstance(save, str | os.PathLike) or not os.fspath(save):
        raise ValueError(f"save must be a folder's path, not {shown(save)}")
    folder = Path(os.path.expanduser(save))
    house = {key: value for key, value in rules.to_dict().items() if value is not None}
    wanted = {
        "format": MANIFEST_FORMAT,
        "version": VERSION,
        **{
            key: printable(value) if isinstance(value, str) else list(map(printable, value))
            for key, value in sides.items()
        },
        "players": players,
        "seed": seed,
        "rules": house,
    }
    with naming(folder):
        if folder.exists() and not folder.is_dir():
            raise ValueError("this is a file, and games are saved in a folder")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(folder / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError("another match is being saved here") from None
    with lock:
        kept = _read_manifest(folder) if (folder / MANIFEST).exists() else None
        if not any(_GAME_FILE.fullmatch(each.name) for each in _entries(folder, bool(kept))):
            write_atomic(folder / MANIFEST, tomli_w.dumps(wanted))
        elif kept is None:
            raise ValueError(f"{folder} holds games, but no {MANIFEST} to say whose they are")
        else:
            _compare(folder, kept, wanted)
        yield folder


def _entries(folder: Path, deeper: bool) -> Iterator[os.DirEntry[str]]:
    """Its files, and with `deeper` those of the matches in it."""
    with os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if deeper and entry.is_dir() and os.path.exists(os.path.join(entry, MANIFEST)):
                yield from _entries(Path(entry), deeper=False)


def _compare(folder: Path, kept: dict[str, Any], wanted: dict[str, Any]) -> None:
    changed = [key for key in wanted | kept if kept.get(key) != wanted.get(key)]
    plain = [key for key in changed if not key.endswith(("_code", "_weights"))]
    if differences := plain or [key for key in changed if key.endswith("_weights")]:
        told = "; ".join(_difference(key, kept.get(key), wanted.get(key)) for key in differences)
        for key, kind in _KINDS.items():
            if key in kept and key not in wanted:
                told = f"it is {kind} {shown(kept[key])}"
        raise ValueError(f"{folder} holds another match's games: {told}. Save to another folder")
    for side in SIDES:  # Mending a crash and playing on is sound, so this is no refusal.
        if f"{side}_code" in changed:
            warnings.warn(
                f"the code of {wanted[side]} has changed since {folder} was begun, and the games "
                "there still count. To play them again, delete that folder",
                stacklevel=2,
            )


def _difference(key: str, kept: Any, wanted: Any) -> str:
    if key.endswith("_weights"):
        return f"the {key.removesuffix('_weights')} had other weights"
    if key == "rules" and isinstance(kept, dict):
        names = (name for name in wanted | kept if kept.get(name) != wanted.get(name))
        told = (_difference(name, kept.get(name), wanted.get(name)) for name in names)
        return f"its rules have {', '.join(told)}"
    if isinstance(kept, list) and isinstance(wanted, list):
        extra = ", ".join(str(name) for name in kept if name not in wanted)
        lacking = ", ".join(name for name in wanted if name not in kept)
        told = [f"include {extra}"] * bool(extra) + [f"lack {lacking}"] * bool(lacking)
        return f"its {key} {' and '.join(told)}"
    kept, wanted = ("none" if each is None else shown(each) for each in (kept, wanted))
    return f"{key} {kept}, not {wanted}"


def subfolder(folder: Path, *names: str) -> Path:
    """For one match of several. Names that no system would mistake stand as they are."""
    plain = "-v-".join(re.sub(r"[^a-z0-9_]+", "-", name.lower())[-40:].strip("-") for name in names)
    if all(re.fullmatch(r"[a-z0-9_]{1,40}", name) for name in names):
        return folder / plain
    return folder / f"{plain}-{zlib.crc32(ascii(names).encode()):08x}"


class KeptMatch:
    def __init__(self, folder: Path, fixture: Fixture) -> None:
        self.folder, self.fixture = folder, fixture

    def path(self, index: int) -> Path:
        return self.folder / f"game-{index + 1:06}.json"

    def games(self, count: int | None = None) -> Iterator[PlayedGame]:
        """Those among the first `count`, in order. One that is damaged counts as missing."""
        found = (_GAME_FILE.fullmatch(each.name) for each in _entries(self.folder, deeper=False))
        last = max((int(each[1]) for each in found if each), default=0)
        for index in range(min(last, count or last)):
            if (path := self.path(index)).exists():
                try:
                    record, notes = load_record(path), notes_of(path)
                except ValueError:
                    continue
                if game := self._as_played(index, record, notes):
                    yield game

    def _as_played(self, index: int, record: Record, notes: Notes) -> PlayedGame | None:
        fixture, (deal, seat) = self.fixture, divmod(index, self.fixture.players)
        dealt = fixture.rules, fixture.deal_seed(deal), fixture.seatings[seat]
        if (record.rules, record.seed, record.seats) != dealt:
            raise ValueError(f"{self.path(index)} is not this match's game; move it elsewhere")
        game = record.replay()
        if not (notes.forfeit or is_decided(game, seat)):
            return None
        won = has_won(game, seat, notes.forfeit)
        return PlayedGame(fixture, index, bytes(record.moves), won, notes, self.path(index))

    def keep(self, game: PlayedGame) -> PlayedGame:
        """The saved game comes last, so that one which exists has its notes."""
        path = self.path(game.index)
        if any(game.notes):
            _replace(notes_path(path), notes_text(game.notes), durable=bool(game.notes.asked))
        else:
            notes_path(path).unlink(missing_ok=True)
        _replace(path, json.dumps(game.record.to_dict(), indent=1) + "\n", bool(game.notes.asked))
        return dataclasses.replace(game, path=path)


def _replace(path: Path, text: str, durable: bool) -> None:
    """Only what was paid for waits for the disk. A game lost to a power cut is played again."""
    partial = path.with_name(".partial")
    with naming(path), open(partial, "wb") as file:
        file.write(text.encode())
        if durable:
            file.flush()
            os.fsync(file.fileno())
    os.replace(partial, path)


@contextlib.contextmanager
def kept_match(
    save: PathLike, fixture: Fixture, versions: Sequence[Mapping[str, str]]
) -> Iterator[KeptMatch]:
    """`versions` has each side's digests, of its `weights` or its `code`."""
    sides = dict(zip(SIDES, fixture.names, strict=True))
    for side, digests in zip(SIDES, versions, strict=True):
        sides |= {f"{side}_{key}": digest for key, digest in digests.items()}
    with claimed(save, sides, fixture.players, fixture.rules, fixture.seed) as folder:
        yield KeptMatch(folder, fixture)


def check_terms(game: PlayedGame, forfeit: bool, move_seconds: float | None) -> None:
    """A kept forfeit counts only under the terms that it was given under."""
    if not (lost := game.notes.forfeit):
        return
    if not forfeit:
        raise ValueError(f"{game.path} was forfeited, so this match needs --forfeit (forfeit=True)")
    name = game.fixture.names[lost.seat != game.seat]
    if lost.kind == "late" and lost.message != str(late(name, move_seconds or 0)):
        raise ValueError(
            f"{game.path} was forfeited under another --move-seconds: {lost.message}. "
            "Give that limit, or save to another folder"
        )


def kept_games(folder: PathLike) -> Iterator[PlayedGame]:
    """The games that `evaluate(..., save=folder)` kept, in order. Nobody is asked to move."""
    folder = Path(os.path.expanduser(folder))
    manifest = _read_manifest(folder)
    with naming(folder / MANIFEST):
        if "opponent" not in manifest:
            raise ValueError("this folder holds several matches, each in a folder of its own")
        names = msgspec.convert([manifest.get(side) for side in SIDES], tuple[str, str])
        players = whole_number(manifest.get("players"), "players", 2, MAX_PLAYERS)
        rules, seed = Rules.from_dict(manifest.get("rules", {})), manifest.get("seed")
        fixture = Fixture(names, players, rules, whole_number(seed, "seed"))
    return KeptMatch(folder, fixture).games()
