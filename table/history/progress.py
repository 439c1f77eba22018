"""A player's results against each opponent, and what their mistakes have cost, with a chart."""

import collections
import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from thirtyone.tables import Table, lay_out
from thirtyone.text import counted, printable

from ...evaluation.coach.mistakes import KINDS
from ...evaluation.intervals import rate_interval
from .catalogue import SavedGame
from .reviews import kept_grades

_CHART_ROWS, _CHART_COLUMNS = 4, 60
_EIGHTHS = " ▁▂▃▄▅▆▇█"


class Standing(NamedTuple):
    """A table of several opponents counts apart, since it is harder to win at."""

    opponent: str
    """Such as "easy", or "expert + hard"."""
    players: int
    games: int
    wins: int
    win_rate: float
    ci95: tuple[float, float]


class ReviewedGame(NamedTuple):
    id: str
    date: str
    decisions: int
    mistakes: int
    cost: float
    """The chance of winning that the mistakes gave up."""


class Weakness(NamedTuple):
    kind: str
    description: str
    count: int  # pyright: ignore[reportIncompatibleMethodOverride]
    cost: float
    """In all the reviewed games together."""


class Progress(NamedTuple):
    name: str | None
    games: int
    opponents: list[Standing]
    """The most played first."""
    reviewed: list[ReviewedGame]
    """The oldest first."""
    mistakes: list[Weakness]
    """The costliest first."""

    def to_dict(self) -> dict[str, Any]:
        return {
            key: [row._asdict() for row in value] if isinstance(value, list) else value
            for key, value in self._asdict().items()
        }


def progress_of(games: Iterable[SavedGame], name: str | None = None) -> Progress:
    """Of finished `games`, newest first: those of `name`, or else those that had one person."""
    played = list(_seats_of(games, name))
    reviewed, costs = [], collections.defaultdict(list)
    for game, seat in reversed(played):
        if (grades := kept_grades(game.digest)) is not None:
            own = [grade for grade in grades if grade.seat == seat]
            mistakes = [grade for grade in own if grade.mistake]
            cost = math.fsum(grade.cost for grade in mistakes)
            reviewed.append(ReviewedGame(game.id, game.date, len(own), len(mistakes), cost))
            for grade in mistakes:
                costs[grade.mistake].append(grade.cost)
    weaknesses = (Weakness(kind, KINDS[kind], len(each), sum(each)) for kind, each in costs.items())
    worst_first = sorted(weaknesses, key=lambda weakness: -weakness.cost)
    return Progress(name, len(played), _standings(played), reviewed, worst_first)


def names_in(games: Iterable[SavedGame]) -> list[str]:
    """The people who have finished a game, each once."""
    names = (game.seats[seat][0] for game in games if game.finished for seat in game.people)
    return list({_folded(name): name for name in names}.values())


def _folded(name: str) -> str:
    return name.strip().casefold()


def _seats_of(games: Iterable[SavedGame], name: str | None) -> Iterator[tuple[SavedGame, int]]:
    for game in games:
        seats = game.people
        if name is not None:
            seats = [seat for seat in seats if _folded(game.seats[seat][0]) == _folded(name)]
        if game.finished and len(seats) == 1:
            yield game, seats[0]


def _standings(played: list[tuple[SavedGame, int]]) -> list[Standing]:
    results = collections.defaultdict(list)
    for game, own in played:
        others = (agent or name for seat, (name, agent) in enumerate(game.seats) if seat != own)
        results[tuple(sorted(others))].append(game.winner == own)
    standings = []
    for others, won in results.items():
        games, wins = len(won), sum(won)
        interval = rate_interval(np.array([games - wins, wins]))
        table = " + ".join(others), len(others) + 1
        standings.append(Standing(*table, games, wins, wins / games, interval))
    return sorted(standings, key=lambda standing: (-standing.games, standing.opponent))


def progress_sections(progress: Progress) -> dict[str, list[str]]:
    """Headings, and the lines under each."""
    whose = "" if progress.name is None else f" for {printable(progress.name)}"
    if not progress.games:
        return {f"There is no finished game{whose} yet.": []}
    sections = {f"Wins{whose} in {counted(progress.games, 'finished game')}": _wins(progress)}
    if not progress.reviewed:
        return sections | {"Review a finished game, and what its mistakes cost shows here.": []}
    games = counted(len(progress.reviewed), "reviewed game")
    costs = [100 * game.cost for game in progress.reviewed]
    sections[f"Points of winning chance lost to mistakes in {games}"] = _chart(costs)
    if progress.mistakes:
        rows = [
            (each.description, f"{each.count:,}", f"{100 * each.cost / len(costs):.1f}")
            for each in progress.mistakes
        ]
        heading = f"What costs most: {progress.mistakes[0].description.lower()}"
        sections[heading] = lay_out(Table(("Mistake", "Times", "Points a game"), rows))
    return sections


def _wins(progress: Progress) -> list[str]:
    headings, rows = ("Opponent", "Games", " Wins", "Rate", "95% interval", "Equal player"), []
    for opponent, players, games, wins, rate, (low, high) in progress.opponents:
        chances = f"{rate:.0%}", f"{low:.0%} to {high:>4.0%}", f"{1 / players:.0%}"
        rows.append((opponent, f"{games:,}", f"{wins:,}", *chances))
    return lay_out(Table(headings, rows))


def _chart(costs: Sequence[float]) -> list[str]:
    """Bars from the oldest to the newest. When games are many, each is the mean of several."""
    size = math.ceil(len(costs) / _CHART_COLUMNS)
    ends = range(len(costs), 0, -size)  # Only the oldest bar can be short of games.
    bars = [statistics.fmean(costs[max(end - size, 0) : end]) for end in reversed(ends)]
    top, width = math.ceil(max(*bars, 1)), min(_CHART_COLUMNS // len(bars), 3)
    lines = []
    for row in reversed(range(_CHART_ROWS)):
        heights = (max(round(8 * _CHART_ROWS * bar / top), 1) - 8 * row for bar in bars)
        blocks = (_EIGHTHS[min(max(height, 0), 8)] for height in heights)
        drawn = "".join((block * max(width - 1, 1)).ljust(width) for block in blocks)
        scale = {_CHART_ROWS - 1: top, 0: 0}.get(row, "")
        lines.append(f"{scale:>4} │{drawn}".rstrip())
    bar = "one game" if size == 1 else f"the mean of {size} games"
    return [*lines, f"{'':>6}Oldest first; a bar is {bar}. The latest cost {costs[-1]:.1f}."]
