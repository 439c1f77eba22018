"""The secrets in a table's addresses. They are kept, so that open pages outlive a restart."""

import contextlib
import functools
import os
import secrets
from typing import Literal

import msgspec

from ...env.record import Record
from ...table.history.folder import data_folder, editing, read_stored, write_stored

Device = int | None
"""A seat's own phone, or `SCREEN`."""
SCREEN = None
"""The host's page, which plays every person's seat that no phone has taken."""

_FILE = "links.json"
_MOST_KEPT = 100


def new_key() -> str:
    return secrets.token_urlsafe(16)


def same_key(given: str, true: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), true.encode())


class Links(msgspec.Struct):
    """What a table keeps through rematches and restarts. `path` and `seed` name its game."""

    screen: str
    seats: dict[int, str]
    path: str = ""
    seed: int = 0
    rematches: int = 0
    phones: list[int] = []
    """The seats that a phone has taken."""
    winners: list[int | None] = []
    """Of the games before this one."""
    hands_seen: int = 0
    revision: int = 0
    """It rises with each change, so that a second server can tell that it is behind."""

    @classmethod
    def new(cls, record: Record) -> "Links":
        people = (seat for seat, who in enumerate(record.seats) if who.agent is None)
        return cls(new_key(), {seat: new_key() for seat in people})

    def opened_by(self, key: str) -> list[Device]:
        """The device that has this key, if one does."""
        devices = [(SCREEN, self.screen), *self.seats.items()]
        return [device for device, its_key in devices if same_key(key, its_key)]

    def is_behind(self, kept: list["Links"]) -> bool:
        return any(each.screen == self.screen and each.revision > self.revision for each in kept)

    def keep(self) -> None:
        self.revision += 1
        with editing(_FILE):
            kept = read_stored(_FILE, _Kept)
            others = (k for k in kept.tables if self.screen != k.screen and self.path != k.path)
            _write(kept.home, [*others, self][-_MOST_KEPT:])


class _Kept(msgspec.Struct, tag_field="format", tag="thirtyone-links"):
    version: Literal[1, 2] = 2
    home: str = ""
    tables: list[Links] = []


def kept_links() -> list[Links]:
    """Every request asks, so an unchanged file is not parsed again. Change only a copy."""
    with contextlib.suppress(OSError):
        return _tables_in((data_folder() / _FILE).read_bytes())
    return []


@functools.lru_cache(maxsize=1)
def _tables_in(content: bytes) -> list[Links]:
    return read_stored(_FILE, _Kept).tables


def home_key() -> str:
    """It lets a browser that has been at the start page come back. It is never printed."""
    with editing(_FILE):
        if not (key := read_stored(_FILE, _Kept).home):
            _write(key := new_key(), kept_links())
    return key


def _write(home: str, tables: list[Links]) -> None:
    with contextlib.suppress(OSError):  # The file that replaces it takes this mode.
        data_folder().mkdir(parents=True, exist_ok=True)
        os.close(os.open(data_folder() / _FILE, os.O_CREAT, 0o600))
    write_stored(_FILE, _Kept(home=home, tables=tables))
