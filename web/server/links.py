"""The secrets in a table's addresses. They are kept, so that open pages outlive a restart."""

import contextlib
import os
import secrets

import msgspec

from ...env.record import Record
from ...table.history.folder import Format, data_folder, editing

Device = int | None
"""A seat's own phone, or `SCREEN`."""
SCREEN = None
"""The host's page, which plays every person's seat that no phone has taken."""

_FORMAT, _FILE = Format("thirtyone-links", 2), "links.json"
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
            others = [
                kept
                for kept in kept_links()
                if self.screen != kept.screen and self.path != kept.path
            ]
            _write(tables=msgspec.to_builtins([*others, self][-_MOST_KEPT:]))


def kept_links() -> list[Links]:
    try:
        return msgspec.convert(_read().get("tables"), list[Links], str_keys=True)
    except msgspec.ValidationError:
        return []


def home_key() -> str:
    """It lets a browser that has been at the start page come back. It is never printed."""
    with editing(_FILE):
        if not (isinstance(key := _read().get("home"), str) and key):
            _write(home=(key := new_key()))
    return key


def _read() -> dict[str, object]:
    return _FORMAT.read(_FILE) or _FORMAT._replace(version=1).read(_FILE)


def _write(**changes: object) -> None:
    with contextlib.suppress(OSError):  # The file that replaces it takes this mode.
        data_folder().mkdir(parents=True, exist_ok=True)
        os.close(os.open(data_folder() / _FILE, os.O_CREAT, 0o600))
    _FORMAT.write(_FILE, _read() | changes | {"version": _FORMAT.version})
