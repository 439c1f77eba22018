"""Grading a match from its games alone. The agent is asked nothing."""

import contextlib
import dataclasses
import functools
import heapq
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...agents import Agent
from ...agents.adapters.guard import guarded
from ...agents.adapters.models import RecurrentAgent
from ...agents.base import BatchAgent
from ...agents.policy import shipped_policy
from ...env.core.chance import key_from
from ...env.core.win_chance import chance_table
from ...env.support.cores import in_threads, one_thread_each, usable_cores
from ..games import PlayedGame
from ..review import WORST_FEW, Choice, judge_all
from .advantages import Playouts
from .blend import win_rate_from
from .costs import COSTS, costs_from, kind_of_cost
from .tables import chances_against
from .worst import Mistake

SUSPECTS = 14
"""The decisions that the coach is asked to judge."""
_GAMES_PER_SUSPECT = 3
"""Judging one takes about as long as grading this many games."""
_EVEN_TABLE, _OWN_TABLE = range(2)
"""The coach's table, and `net`'s. Only by its own do advantages add up to what `net` would gain."""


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
    suspects: list[tuple[float, Choice]]
    """Each after what it seems to have cost."""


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
    games: Sequence[PlayedGame],
    opponent: BatchAgent,
    seed: int,
    workers: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Graded:
    """`games` are whole deals, each played from every seat."""
    games, report = sorted(games, key=lambda game: game.index), progress or (lambda *_: None)
    figures, costs, suspects, mistakes = [], [], [], []
    steps, by_deal = len(games) + _GAMES_PER_SUSPECT * SUSPECTS, (-1, games[0].fixture.players)
    report(0, steps)
    with contextlib.closing(grade_each(games, opponent, seed, workers)) as graded:
        for game, found in zip(games, graded, strict=True):
            figures.append(found.figures)
            costs.append(found.costs)
            suspects += [(cost, choice, game) for cost, choice in found.suspects]
            suspects = heapq.nlargest(SUSPECTS, suspects, key=lambda each: each[0])
            report(len(figures), steps)
    with contextlib.closing(judge_all([choice for _, choice, _ in suspects])) as decisions:
        for place, (decision, (*_, game)) in enumerate(zip(decisions, suspects, strict=True)):
            if decision.cost:
                mistakes.append(Mistake(decision, game.record, game.index + 1, game.path))
            report(len(games) + _GAMES_PER_SUSPECT * place, steps)
    report(steps, steps)
    return Graded(
        *win_rate_from(np.reshape(figures, (*by_deal, len(figures[0])))),
        *costs_from(np.reshape(costs, (*by_deal, len(COSTS)))),
        tuple(heapq.nlargest(WORST_FEW, mistakes, key=lambda mistake: mistake.cost)),
    )


def grade_each(
    games: Sequence[PlayedGame], opponent: BatchAgent, seed: int, workers: int | None = None
) -> Generator[GradedGame]:
    """In order. The figures do not depend on `workers`."""
    fixture, key = games[0].fixture, key_from(seed, "grade")
    players = shipped_policy().agent(), opponent
    with one_thread_each():
        own = chances_against(players, fixture.players, fixture.rules, np.random.default_rng(key))
        playouts = Playouts(players, [chance_table(fixture.players), own])
        grade = functools.partial(_grade_game, playouts, key)
        yield grade(games[0])  # It may have to compile, and Ctrl-C cannot stop a pool's thread.
        yield from in_threads(grade, games[1:], workers or usable_cores())


def _grade_game(playouts: Playouts, key: int, game: PlayedGame) -> GradedGame:
    record, seat, rng = game.record, game.seat, np.random.default_rng([key, game.index])
    figures, end = playouts.reference(record, seat, rng), record.replay()
    costs, suspects = dict.fromkeys(COSTS, 0.0), []
    for choice, usual, advantage in playouts.departures(record, seat, rng):
        figures += advantage
        costs[kind_of_cost(choice.view, choice.action, usual)] -= advantage[_OWN_TABLE]
        if len(choice.view.results) < end.hands_played:  # Only a finished hand can be opened.
            suspects.append((-advantage[_EVEN_TABLE], choice))
    if end.lives[seat] and not end.over:  # A forfeit is one more move, which ends the game.
        advantage = game.won - playouts.unfinished(end, seat, rng)
        figures += advantage
        costs["forfeit"] -= advantage[_OWN_TABLE]
    return GradedGame([*figures, game.won], list(costs.values()), suspects)
