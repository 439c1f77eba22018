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

_FORMAT, _FILE = Format("thirtyone-links", 1), "links.json"
_MOST_KEPT = 100


def new_key() -> str:
    return secrets.token_urlsafe(16)


def same_key(given: str, true: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), true.encode())


class Links(msgspec.Struct):
    """They follow a table through its rematches. `path` and `seed` name the game now on it."""

    screen: str
    seats: dict[int, str]
    path: str = ""
    seed: int = 0
    rematches: int = 0

    @classmethod
    def new(cls, record: Record) -> "Links":
        people = (seat for seat, who in enumerate(record.seats) if who.agent is None)
        return cls(new_key(), {seat: new_key() for seat in people})

    def opened_by(self, key: str) -> list[Device]:
        """The device that has this key, if one does."""
        devices = [(SCREEN, self.screen), *self.seats.items()]
        return [device for device, its_key in devices if same_key(key, its_key)]

    def keep(self) -> None:
        with editing(_FILE):
            others = [
                kept
                for kept in kept_links()
                if self.screen != kept.screen and self.path != kept.path
            ]
            with contextlib.suppress(OSError):  # The file that replaces it takes this mode.
                os.close(os.open(data_folder() / _FILE, os.O_CREAT, 0o600))
            _FORMAT.write(_FILE, {"tables": msgspec.to_builtins([*others, self][-_MOST_KEPT:])})


def kept_links() -> list[Links]:
    try:
        return msgspec.convert(_FORMAT.read(_FILE).get("tables"), list[Links], str_keys=True)
    except msgspec.ValidationError:
        return []
