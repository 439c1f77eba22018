"""What a side did besides winning and losing: its faults, and a text agent's calls."""

import dataclasses
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from thirtyone.tables import WIDTH, Section, Table
from thirtyone.text import counted

from ...agents.hosting.faults import KINDS
from ..games import Asked, Forfeit


class FaultCount(NamedTuple):
    """The games that one agent forfeited in one way, with the first of them."""

    games: int
    first: Forfeit
    game: int
    """The first one's place in its match, from 0."""
    opponent: str
    path: str | None

    def to_dict(self) -> dict[str, Any]:
        """Games and moves count from 1 here, as in the report and the files' names."""
        where = {"opponent": self.opponent, "game": self.game + 1}
        first = msgspec.to_builtins(self.first) | where | {"move": self.first.move + 1}
        return {"kind": first.pop("kind"), "games": self.games, "first": first}


@dataclasses.dataclass
class Conduct:
    """One side's faults by kind; and for a text agent, what its moves took."""

    faults: dict[str, FaultCount] = dataclasses.field(default_factory=dict)
    text: dict[str, int] | None = None
    idle: bool = False
    """It made no legal move in the match, and so won none of its games."""

    @property
    def forfeits(self) -> int:
        return sum(each.games for each in self.faults.values())

    def add(self, other: "Conduct") -> None:
        """From a later game or match."""
        for kind, count in other.faults.items():
            first = self.faults.get(kind, count._replace(games=0))
            self.faults[kind] = first._replace(games=first.games + count.games)
        if other.text is not None:
            self.text = {key: n + (self.text or {}).get(key, 0) for key, n in other.text.items()}


def calls_for(moves: list[Asked]) -> dict[str, int]:
    calls, fallbacks = sum(len(each.exchanges) for each in moves), sum(e.fell_back for e in moves)
    retries = calls - len(moves)
    counts = {"moves": len(moves), "calls": calls, "retries": retries, "fallbacks": fallbacks}
    return counts | {"cut_off": sum(call.cut_off for each in moves for call in each.exchanges)}


def conduct_report(sides: Sequence[tuple[str, Conduct]]) -> Iterator[Section]:
    rows = [
        [name, *(f"{count:,}" for count in each.text.values())] for name, each in sides if each.text
    ]
    if rows:
        headings = "Text agent", "Moves asked", "Calls", "Retries", "Fallbacks", "Cut off"
        yield from ("", Table(headings, rows))
    totals: dict[str, Conduct] = {}  # An agent with several matches has one first fault of a kind.
    for name, each in sides:
        totals.setdefault(name, Conduct()).add(each)
    for name, each in totals.items():
        for count in each.faults.values():
            yield from ("", _first_fault(name, count))


def _first_fault(name: str, count: FaultCount) -> str:
    kind, move = count.first.kind, count.first.move
    told = f"{name} {KINDS.get(kind, kind)}, and forfeited {counted(count.games, 'game')}."
    if kind == "outage":
        told += " A game that an outage ends is not kept, so the same command plays it again."
    if kind not in ("import", "withdrawn"):
        file = f" ({count.path})" if count.path else ""
        where = f"game {count.game + 1:,} against {count.opponent}, at move {move + 1}"
        told += f" The first was {where}{file}."
    details = [*_wrapped(count.first.message, WIDTH - 2), *count.first.traceback.splitlines()]
    indented = [f"  {line}" for line in details if kind != "withdrawn"]
    return "\n".join([*_wrapped(told, WIDTH), *indented])


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
