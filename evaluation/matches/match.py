"""Win rates from paired matches."""

import contextlib
import dataclasses
import functools
import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from ...agents import load_agent
from ...agents.base import name_of
from ...agents.loading import AgentLike, path_as_name
from ...env import load_rules
from ...env.core.state import MAX_PLAYERS
from ...env.rules import RulesLike
from ...env.support.checks import whole_number
from ...env.support.cores import in_order, in_threads, one_thread_each, usable_cores
from ..intervals import rate_interval
from .behaviour import Tally, summary
from .pairing import Pairing

MAX_MATCH_GAMES = 10**9
_THREAD_SETTINGS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
Progress = Callable[[float, float], None]


@dataclasses.dataclass(frozen=True)
class MatchResult:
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
        keys += ("behaviour",) * (self.behaviour is not None)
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
    behaviour: bool = False,
) -> MatchResult:
    """Seat `agent` against `players` - 1 copies of `opponent`.

    Each deal is played once from every seat, so `games` is rounded up to a multiple of `players`.
    The result does not depend on `workers`, which defaults to all cores. Batched agents share them
    as threads. Other Python code uses them only if both sides are given by name, since other
    processes must load it.
    """
    players = whole_number(players, "players", 2, MAX_PLAYERS)
    deals = -(-whole_number(games, "games", 1, MAX_MATCH_GAMES) // players)
    if workers is not None:
        workers = whole_number(workers, "workers", 1, 1024)
    in_play = load_rules(rules)
    in_play.check_table(players)
    match = agent, opponent, players, in_play, whole_number(seed, "the seed"), bool(behaviour)
    pairing = _pairing(*match)
    outcomes, tally, played = np.zeros((deals, players), np.bool_), Counter(), 0
    with one_thread_each(), contextlib.closing(_play(pairing, match, deals, workers)) as pieces:
        for won, counted in pieces:
            outcomes[played : played + len(won)], played = won, played + len(won)
            tally.update(counted)
            if progress:
                progress(played * players, deals * players)
    wins = outcomes.sum(axis=1, dtype=np.int8)
    counts = tuple(int(np.count_nonzero(wins == seats)) for seats in range(players + 1))
    return MatchResult(
        *pairing.names, players, counts, outcomes, summary(tally) if behaviour else None
    )


def label(agent: AgentLike) -> str:
    if isinstance(agent, os.PathLike):
        return path_as_name(agent)
    return agent if isinstance(agent, str) else name_of(agent)


def _pairing(agent: AgentLike, opponent: AgentLike, *table: Any) -> Pairing:
    return Pairing(load_agent(agent), load_agent(opponent), (label(agent), label(opponent)), *table)


def _play(
    pairing: Pairing, match: tuple[Any, ...], deals: int, workers: int | None
) -> Generator[tuple[np.ndarray, Tally], None, None]:
    """Play in pieces whose size does not depend on the number of workers."""
    quick = all(getattr(side, "quick", False) for side in (pairing.agent, pairing.opponent))
    size = 1000 if quick else 100 if pairing.batched else 20
    pieces = (range(first, min(first + size, deals)) for first in range(0, deals, size))
    workers = min(workers or usable_cores(), -(-deals // size))
    if workers > 1 and pairing.batched:  # Compiled code releases the interpreter lock.
        yield from in_threads(pairing.play, pieces, workers)
    elif workers > 1 and all(map(_loads_elsewhere, match[:2])):
        yield from _in_processes(pairing, match, pieces, workers)
    else:
        yield from map(pairing.play, pieces)


def _loads_elsewhere(agent: AgentLike) -> bool:
    if not isinstance(agent, str | os.PathLike):
        return False
    name, colon, _ = os.fsdecode(agent).partition(":")
    module = sys.modules.get(name) if colon else None
    return module is None or (name != "__main__" and module.__spec__ is not None)


def _in_processes(
    pairing: Pairing, match: tuple[Any, ...], pieces: Iterator[range], workers: int
) -> Iterator[tuple[np.ndarray, Tally]]:
    """New processes for each match, because old ones hold the code that they first imported."""
    from joblib.externals.loky import ProcessPoolExecutor

    first = next(pieces)
    here = pairing.play(first)  # This also compiles once, rather than in every worker.
    yield here
    pool = ProcessPoolExecutor(workers, env=dict.fromkeys(_THREAD_SETTINGS, "1"))
    try:
        play_afar = functools.partial(_play_afar, os.getcwd(), match)
        # A module that was changed in memory, or on disk alone, is another agent over there.
        differs = not np.array_equal(pool.submit(play_afar, first).result()[0], here[0])
        if not (differs and np.array_equal(pairing.play(first)[0], here[0])):
            yield from in_order(pool, play_afar, pieces, workers)
    finally:
        pool.shutdown(kill_workers=True)
    yield from map(pairing.play, pieces)  # Whatever is left.


def _play_afar(folder: str, match: tuple[Any, ...], deals: range) -> tuple[np.ndarray, Tally]:
    os.chdir(folder)
    with contextlib.redirect_stdout(sys.stderr):  # An agent's prints must not spoil a JSON result.
        return _pairing(*match).play(deals)
