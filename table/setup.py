"""A table before the first deal, and the one that the start screen remembers."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import msgspec

from ..agents import DESCRIPTIONS
from ..env import Rules
from ..env.core.state import MAX_LIVES
from ..env.record import Record, Seat, check_seats
from .history.folder import read_stored, write_stored
from .seating import named

OFFERED_PRESETS = ("county", "three-lives")
HOUSE_RULES: dict[str, tuple[str, dict[Any, str]]] = {
    "lives": ("Lives", {lives: str(lives) for lives in range(1, MAX_LIVES + 1)}),
    "county": ("Shown as", {True: "coins", False: "lives"}),
    "three_of_a_kind": ("Three of a kind", {None: "no bonus", 30: "30", 30.5: "30.5"}),
    "failed_knock": ("A failed knock", {2: "costs two", 1: "costs one"}),
    "tied_knocker": ("A tied knocker", {"safe": "is safe", "pays": "pays too"}),
    "opening_knock": ("Knocking", {True: "on any turn", False: "after a round"}),
}
"""What the start screens offer: a field of `Rules`, its caption, and a label for each value."""


class _Kept(msgspec.Struct, tag_field="format", tag="thirtyone-table"):
    version: Literal[1] = 1
    seats: list[dict[str, Any]] = []
    rules: dict[str, Any] = {}


class Setup(NamedTuple):
    """Unlike a `Record`, it can be made before the engine is compiled."""

    seats: tuple[Seat, ...]
    rules: Rules
    seed: int | None = None

    def deal(self) -> Record:
        return Record.new(self.rules, self.seats, self.seed)


def remember_setup(setup: Setup) -> None:
    seats = [seat._asdict() for seat in setup.seats]
    write_stored("table.json", _Kept(seats=seats, rules=setup.rules.to_dict()))


def suggested_setup(flags: Setup, keep_name: bool = False, keep_rules: bool = False) -> Setup:
    """The table last chosen, but for what the `flags` gave."""
    last = last_setup(DESCRIPTIONS)
    if last is None or last.seats[0].agent:  # The terminal's start screen has a person there.
        return flags
    seats = last.seats
    if keep_name:
        others = (Seat("", seat.agent) if seat.agent else seat for seat in seats[1:])
        try:
            seats = named([flags.seats[0], *others])
        except ValueError:
            return flags
    return Setup(seats, flags.rules if keep_rules else last.rules, flags.seed)


def last_setup(offered: Collection[str]) -> Setup | None:
    """`None` unless all its computers are `offered`, since a file must not name code to run."""
    kept = read_stored("table.json", _Kept)
    try:
        seats = check_seats([Seat(**seat) for seat in kept.seats])
        rules = Rules.from_dict(kept.rules)
    except (TypeError, ValueError):
        return None
    return Setup(seats, rules) if all(seat.agent in (None, *offered) for seat in seats) else None
