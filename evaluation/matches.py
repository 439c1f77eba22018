"""Win rates from paired matches."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..agents import load_agent
from ..agents.base import name_of
from ..agents.loading import AgentLike
from ..env import Rules, load_rules
from ..env.core.state import MAX_PLAYERS
from ..env.rules import RulesLike
from ..env.support.checks import whole_number
from .intervals import rate_interval
from .paired import Pairing

MAX_MATCH_GAMES = 10**9
Progress = Callable[[float, float], None]


@dataclasses.dataclass(frozen=True)
class MatchResult:
    agent: str
    opponent: str
    players: int
    deals_won: tuple[int, ...]
    """`deals_won[k]` deals were won from exactly k of their seats."""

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

    def to_dict(self) -> dict[str, Any]:
        keys = "agent", "opponent", "players", "games", "win_rate", "ci95"
        return {key: getattr(self, key) for key in keys}

    def __str__(self) -> str:
        low, high = self.ci95
        return (
            f"{self.agent} v {self.opponent}: {self.win_rate:.1%} of {self.games:,} games "
            f"(95% interval {low:.1%} to {high:.1%})"
        )


def evaluate(
    agent: AgentLike,
    opponent: AgentLike,
    players: int = 2,
    games: int = 10_000,
    rules: RulesLike = "county",
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> MatchResult:
    """Seat `agent` against `players` - 1 copies of `opponent`.

    Each deal is played once from every seat, so `games` is rounded up to a multiple of `players`.
    The result does not depend on `workers`, which defaults to all cores. An agent that is Python
    code uses them only if both sides are given by name, since other processes must load it.
    """
    players = whole_number(players, "players", 2, MAX_PLAYERS)
    deals = -(-whole_number(games, "games", 1, MAX_MATCH_GAMES) // players)
    if workers is not None:
        workers = whole_number(workers, "workers", 1, 1024)
    match = agent, opponent, players, load_rules(rules), whole_number(seed, "the seed")
    pairing = _pairing(*match)
    counts = np.zeros(players + 1, dtype=np.int64)
    with threadpool_limits(1, user_api="blas"):
        for wins in _play(pairing, match, deals, workers):
            counts += np.bincount(wins, minlength=players + 1)
            if progress:
                progress(counts.sum() * players, deals * players)
    return MatchResult(*pairing.names, players, tuple(counts.tolist()))


def label(agent: AgentLike) -> str:
    return os.fsdecode(agent) if isinstance(agent, str | os.PathLike) else name_of(agent)


def _pairing(
    agent: AgentLike, opponent: AgentLike, players: int, rules: Rules, seed: int
) -> Pairing:
    names = label(agent), label(opponent)
    return Pairing(load_agent(agent), load_agent(opponent), names, players, rules, seed)


def _play(
    pairing: Pairing, match: tuple[Any, ...], deals: int, workers: int | None
) -> Iterable[np.ndarray]:
    """Play in pieces whose size does not depend on the number of workers."""
    quick = all(getattr(side, "quick", False) for side in (pairing.agent, pairing.opponent))
    size = 1000 if quick else 100 if pairing.batched else 20
    pieces = (range(first, min(first + size, deals)) for first in range(0, deals, size))
    named = all(isinstance(side, str | os.PathLike) for side in match[:2])
    if workers == 1 or deals <= size or not (pairing.batched or named):
        return map(pairing.wins, pieces)
    from joblib import Parallel, delayed

    if pairing.batched:  # Compiled code releases the interpreter lock, so threads are enough.
        backend, jobs = "threading", (delayed(pairing.wins)(piece) for piece in pieces)
    else:
        pairing.wins(range(1))  # Compile here once, rather than in every worker.
        backend, jobs = "loky", (delayed(_wins_afar)(os.getcwd(), match, each) for each in pieces)
    return Parallel(workers or -1, backend=backend, return_as="generator")(jobs)  # pyright: ignore[reportReturnType]


def _wins_afar(folder: str, match: tuple[Any, ...], deals: range) -> np.ndarray:
    os.chdir(folder)
    with contextlib.redirect_stdout(sys.stderr):  # An agent's prints must not spoil a JSON result.
        return _pairing(*match).wins(deals)
