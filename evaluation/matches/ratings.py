"""A round robin, and ratings fitted to all of its games at once."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...agents import load_agent
from ...agents.loading import AgentLike
from ...env.core.chance import key_from
from ...env.rules import RulesLike
from ...env.support.checks import items, whole_number
from ..intervals import Z95
from .match import MatchResult, Progress, evaluate, label

_ELO_A_NAT = 400 / math.log(10)
_RESAMPLES = 1000


@dataclasses.dataclass(frozen=True)
class Rating:
    """On the Elo scale, with the field's mean at 0."""

    agent: str
    rating: float
    ci95: tuple[float, float]


@dataclasses.dataclass(frozen=True)
class Tournament:
    ratings: tuple[Rating, ...]
    """Best first."""
    results: tuple[MatchResult, ...]
    """One for each agent against each other, both ways round."""

    def result(self, agent: str, opponent: str) -> MatchResult:
        return next(r for r in self.results if (r.agent, r.opponent) == (agent, opponent))

    def to_dict(self) -> dict[str, Any]:
        return {
            "ratings": [dataclasses.asdict(rating) for rating in self.ratings],
            "results": [result.to_dict() for result in self.results],
        }


def tournament(
    agents: Sequence[AgentLike],
    games: int = 2000,
    players: int = 2,
    rules: RulesLike = "county",
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    on_match: Callable[[MatchResult], None] = lambda result: None,
) -> Tournament:
    """Play `games` games between each pair. The order of `agents` changes nothing.

    `on_match` gets each result as it is finished.
    """
    entrants = items(agents, "agents")
    whole_number(len(entrants), "the number of agents", 2, 64)
    named = {label(agent): agent for agent in entrants}
    if len(named) < len(entrants):
        twice = max(named, key=[label(agent) for agent in entrants].count)
        raise ValueError(f"{twice} is entered twice; each agent needs its own name")
    for agent in entrants:
        load_agent(agent)
    names = sorted(named)
    # With two players, one match tells both sides of the story.
    pairs = list((itertools.combinations if players == 2 else itertools.permutations)(names, 2))
    played = []
    for number, (agent, opponent) in enumerate(pairs):

        def report(done: float, total: float, number: int = number) -> None:
            if progress:
                progress(number + done / total, len(pairs))

        # Each match has its own deals, so that the matches are independent.
        match = named[agent], named[opponent], players, games, rules
        match_seed = key_from(seed, f"tournament match {number}")
        played.append(evaluate(*match, match_seed, workers=workers, progress=report))
        on_match(played[-1])
    mirrored = [_mirrored(result) for result in played if players == 2]
    return Tournament(rate(played, seed), tuple(played + mirrored))


def _mirrored(result: MatchResult) -> MatchResult:
    outcomes = None if result.outcomes is None else ~result.outcomes[:, ::-1]
    return MatchResult(result.opponent, result.agent, 2, result.deals_won[::-1], outcomes)


def rate(results: Sequence[MatchResult], seed: int = 0) -> tuple[Rating, ...]:
    """Bradley-Terry ratings. The intervals come from resampling each match's deals."""
    results = sorted(results, key=lambda result: (result.agent, result.opponent))
    names = sorted({name for result in results for name in (result.agent, result.opponent)})
    sides = np.zeros((len(results), len(names)))
    for row, result in enumerate(results):
        sides[row, [names.index(result.agent), names.index(result.opponent)]] = 1, -1
    players = results[0].players
    counts = np.array([result.deals_won for result in results], dtype=np.float64)
    deals = counts.sum(axis=1)
    counts[:, [0, -1]] += 0.5  # Keeps the rating of an agent that never wins finite.
    shares = counts / counts.sum(axis=1, keepdims=True)

    def fit(deals_won: np.ndarray) -> np.ndarray:
        wins, games = deals_won @ np.arange(players + 1), deals_won.sum(axis=1) * players
        strengths = np.zeros(len(names))
        for _ in range(100):  # Newton's method.
            expected = 1 / (1 + (players - 1) * np.exp(-sides @ strengths))
            curvature = sides.T * (games * expected * (1 - expected)) @ sides + 1 / len(names)
            step = np.linalg.solve(curvature, sides.T @ (wins - games * expected))
            strengths += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-8:
                break
        return _ELO_A_NAT * (strengths - strengths.mean())

    rng = np.random.default_rng(key_from(seed, "ratings"))
    refits = []
    for _ in range(_RESAMPLES):
        resampled = rng.multinomial(deals.astype(np.int64), shares).astype(np.float64)
        resampled[:, [0, -1]] += 0.5
        refits.append(fit(resampled))
    fitted, margins = fit(counts), Z95 * np.std(refits, axis=0)
    ratings = [
        Rating(name, rating, (rating - margin, rating + margin))
        for name, rating, margin in zip(names, fitted.tolist(), margins.tolist(), strict=True)
    ]
    return tuple(sorted(ratings, key=lambda each: -each.rating))
