"""Grading a match from its games alone. The agent is asked nothing."""

import contextlib
import dataclasses
import functools
import heapq
import operator
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...agents import Agent
from ...agents.adapters.guard import guarded
from ...agents.adapters.models import RecurrentAgent
from ...agents.base import BatchAgent
from ...agents.policy import shipped_policy
from ...env.core.chance import key_from
from ...env.core.win_chance import chance_table
from ...env.record import Record
from ...env.support.cores import in_threads, one_thread_each, usable_cores
from ..review import WORST_FEW
from .advantages import Playouts
from .blend import win_rate_from
from .costs import COSTS, costs_from, kind_of_cost
from .tables import chances_against
from .worst import Mistake, Suspect, judged

SUSPECTS = 14
"""The decisions that the coach is asked to judge."""
_GAMES_PER_SUSPECT = 3
"""Judging one takes about as long as grading this many games."""
_EVEN_TABLE, _OWN_TABLE = range(2)
"""The coach's table, and `net`'s. Only by its own do advantages add up to what `net` would gain."""
_COST = operator.attrgetter("cost")


class MatchGame(Protocol):
    """What grading needs of a match's `PlayedGame`."""

    @property
    def index(self) -> int: ...
    @property
    def seat(self) -> int: ...
    @property
    def won(self) -> bool: ...
    @property
    def record(self) -> Record: ...
    @property
    def path(self) -> Path | None: ...


@dataclasses.dataclass(frozen=True)
class Graded:
    win_rate: float
    """The same quantity as the counted one, with less luck in it."""
    ci95: tuple[float, float]
    costs: dict[str, float]
    """The win rate given up against `net`, by kind of decision, the largest first."""
    costs_ci95: dict[str, tuple[float, float]]
    worst: tuple[Mistake, ...]
    """The costliest first."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"worst": [mistake.to_dict() for mistake in self.worst]}


class GradedGame(NamedTuple):
    figures: list[float]
    """Each is unbiased for the win rate. They are in the order of `blend.FIRST_WEIGHTS`."""
    costs: list[float]
    """In the order of `COSTS`."""
    suspects: list[tuple[float, Suspect]]
    """Each with what it seems to have cost."""


def playable(opponent: Agent | None, name: str) -> BatchAgent:
    """The opponent, ready for playouts, or a refusal that says why it cannot play them."""
    if opponent is None:
        reason = "is kept in another process by --move-seconds, or could not be loaded"
    elif not isinstance(opponent, BatchAgent):
        reason = "is asked about one view at a time"
    elif isinstance(opponent, RecurrentAgent):
        reason = "has a memory, which a playout cannot restore"
    else:
        return guarded(opponent, name)
    raise ValueError(
        f"grading plays the opponent in thousands of hands, but {name} {reason}. Grade against a "
        "level, net, a policy or .onnx file, or a model from from_logits"
    )


def grade_games(
    games: Sequence[MatchGame],
    opponent: BatchAgent,
    seed: int,
    workers: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Graded:
    """`games` are whole deals, each played from every seat."""
    games, report = sorted(games, key=lambda game: game.index), progress or (lambda *_: None)
    figures, costs, suspects, mistakes = [], [], [], []
    steps, by_deal = len(games) + _GAMES_PER_SUSPECT * SUSPECTS, (-1, len(games[0].record.seats))
    report(0, steps)
    with contextlib.closing(grade_each(games, opponent, seed, workers)) as graded:
        for game in graded:
            figures.append(game.figures)
            costs.append(game.costs)
            suspects = heapq.nlargest(SUSPECTS, suspects + game.suspects, key=lambda e: e[0])
            report(len(figures), steps)
    with contextlib.closing(judged([suspect for _, suspect in suspects])) as verdicts:
        for mistake in verdicts:
            mistakes.append(mistake)
            report(len(games) + _GAMES_PER_SUSPECT * (len(mistakes) - 1), steps)
    report(steps, steps)
    worst = heapq.nlargest(WORST_FEW, filter(_COST, mistakes), key=_COST)
    return Graded(
        *win_rate_from(np.reshape(figures, (*by_deal, len(figures[0])))),
        *costs_from(np.reshape(costs, (*by_deal, len(COSTS)))),
        tuple(worst),
    )


def grade_each(
    games: Sequence[MatchGame], opponent: BatchAgent, seed: int, workers: int | None = None
) -> Generator[GradedGame]:
    """In order. The figures do not depend on `workers`."""
    first, key = games[0].record, key_from(seed, "grade")
    players = shipped_policy().agent(), opponent
    with one_thread_each():
        own = chances_against(players, len(first.seats), first.rules, np.random.default_rng(key))
        grade = functools.partial(_grade_game, Playouts(players, [chance_table(), own]), key)
        yield grade(games[0])  # It may have to compile, and Ctrl-C cannot stop a pool's thread.
        yield from in_threads(grade, games[1:], workers or usable_cores())


def _grade_game(playouts: Playouts, key: int, game: MatchGame) -> GradedGame:
    record, seat, rng = game.record, game.seat, np.random.default_rng([key, game.index])
    figures, end = playouts.reference(record, seat, rng), record.replay()
    costs, suspects = dict.fromkeys(COSTS, 0.0), []
    for choice, usual, advantage in playouts.departures(record, seat, rng):
        figures += advantage
        costs[kind_of_cost(choice.view, choice.action, usual)] -= advantage[_OWN_TABLE]
        if len(choice.view.results) < end.hands_played:  # Only a finished hand can be opened.
            suspect = Suspect(choice, record, game.index + 1, game.path)
            suspects.append((-advantage[_EVEN_TABLE], suspect))
    if end.lives[seat] and not end.over:  # A forfeit is one more move, which ends the game.
        advantage = game.won - playouts.unfinished(end, seat, rng)
        figures += advantage
        costs["forfeit"] -= advantage[_OWN_TABLE]
    return GradedGame([*figures, game.won], list(costs.values()), suspects)
