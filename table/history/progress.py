"""A player's results against each opponent, and what their mistakes have cost."""

import collections
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...evaluation.coach.mistakes import KINDS
from ...evaluation.intervals import rate_interval
from .catalogue import SavedGame
from .reviews import kept_grades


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
