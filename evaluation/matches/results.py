"""What a match found."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from thirtyone.tables import Reported, Section, Table
from thirtyone.text import percent_range

from ..games import SIDES
from ..grading.costs import COSTS
from ..grading.grade import Graded
from ..grading.worst import Mistake
from ..intervals import rate_interval
from .behaviour import behaviour_table
from .conduct import Conduct, conduct_report


@dataclasses.dataclass(frozen=True)
class MatchResult(Reported):
    agent: str
    opponent: str
    players: int
    deals_won: tuple[int, ...]
    """`deals_won[k]` deals were won from exactly k of their seats."""
    outcomes: np.ndarray | None = dataclasses.field(default=None, compare=False, repr=False)
    """[deals, seats]: whether the agent won that deal from that seat."""
    behaviour: dict[str, dict[str, Any]] | None = dataclasses.field(
        default=None, compare=False, repr=False
    )
    """How the `agent` and the `opponent` played, if that was asked for."""
    conduct: tuple[Conduct, Conduct] = dataclasses.field(
        default_factory=lambda: (Conduct(), Conduct()), compare=False, repr=False, kw_only=True
    )
    """The agent's, then the opponent's."""
    graded: Graded | None = dataclasses.field(default=None, compare=False, repr=False, kw_only=True)
    """The win rate with less luck in it, and where the agent loses, if that was asked for."""
    reused: int = dataclasses.field(default=0, compare=False, kw_only=True)
    """How many of its games were read from `save`, and not played."""
    saved: bool = dataclasses.field(default=False, compare=False, repr=False, kw_only=True)

    @property
    def games(self) -> int:
        return sum(self.deals_won) * self.players

    @property
    def wins(self) -> int:
        return sum(seats * deals for seats, deals in enumerate(self.deals_won))

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def ci95(self) -> tuple[float, float]:
        return rate_interval(np.array(self.deals_won))

    @property
    def faults(self) -> dict[str, int]:
        """The games that the `agent` and the `opponent` forfeited."""
        return {side: each.forfeits for side, each in zip(SIDES, self.conduct, strict=True)}

    @property
    def text(self) -> dict[str, dict[str, int]]:
        """For each side that is a text agent: its `moves`, `calls`, `retries`, and so on."""
        return {side: e.text for side, e in zip(SIDES, self.conduct, strict=True) if e.text}

    @property
    def summary(self) -> str:
        """The result on one line."""
        low, high = self.ci95
        return (
            f"{self.agent} v {self.opponent}: {self.win_rate:.1%} of {self.games:,} games "
            f"(95% interval {low:.1%} to {high:.1%}){f', {self.reused:,} reused' * self.saved}"
        )

    def to_dict(self) -> dict[str, Any]:
        keys = "agent", "opponent", "players", "games", "win_rate", "ci95", "faults", "reused"
        keys += ("behaviour",) * (self.behaviour is not None) + ("text",) * bool(self.text)
        values = {key: getattr(self, key) for key in keys}
        if self.graded:
            values["graded"] = self.graded.to_dict()
        if any(self.faults.values()):
            values["fault_kinds"] = {
                side: [count.to_dict() for count in each.faults.values()]
                for side, each in zip(SIDES, self.conduct, strict=True)
            }
        return values

    def report(self) -> list[Section]:
        return match_report([self])


def match_report(
    results: Sequence[MatchResult], describe: Callable[[Mistake], list[str]] = Mistake.lines
) -> list[Section]:
    faulty = any(any(each.faults.values()) for each in results)
    headings = ["Agent", "Opponent", "Games", "Wins", "95% interval", "Faults", "Opponent's faults"]
    rows = [
        [
            *(each.agent, each.opponent, f"{each.games:,}"),
            *(f"{each.win_rate:.1%}", percent_range(each.ci95)),
            *(f"{count:,}" for count in each.faults.values() if faulty),
        ]
        for each in results
    ]
    sections: list[Section] = [Table(headings[: len(rows[0])], rows, text_columns=2)]
    sections += reuse_note(results)
    for each in results:
        if each.behaviour:
            sections += ["", behaviour_table(each.agent, each.opponent, each.behaviour)]
        if each.graded:
            sections += _graded(each, each.graded, describe)
    sides = [pair for r in results for pair in zip((r.agent, r.opponent), r.conduct, strict=True)]
    return [*sections, *conduct_report(sides)]


def reuse_note(results: Sequence[MatchResult]) -> list[str]:
    reused, games = sum(each.reused for each in results), sum(each.games for each in results)
    told = f"{reused:,} of the {games:,} games were reused from the folder, and not played."
    return [told] * any(each.saved for each in results)


def _graded(
    result: MatchResult, graded: Graded, describe: Callable[[Mistake], list[str]]
) -> Iterator[Section]:
    rates = [
        [title, f"{each.win_rate:.1%}", percent_range(each.ci95)]
        for title, each in (("Counted", result), ("Graded, with less luck", graded))
    ]
    yield from ("", Table((f"{result.agent} v {result.opponent}", "Wins", "95% interval"), rates))
    costs = [
        [COSTS[kind], f"{cost:z.1%}", percent_range(graded.costs_ci95[kind])]
        for kind, cost in graded.costs.items()
    ]
    yield from ("", Table(("Where it loses", "Wins given up", "95% interval"), costs), "")
    heading = "Its worst decisions, each with its cost in the chance of winning that game:"
    yield heading if graded.worst else "The coach found no clear mistake."
    for place, mistake in enumerate(graded.worst, 1):
        yield f"{place:>2}. " + "\n    ".join(describe(mistake))
