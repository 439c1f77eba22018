"""Ratings, fitted to all of a round robin's games at once."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from ...env.core.chance import key_from
from ..intervals import Z95, rate_interval
from .conduct import Conduct
from .results import MatchResult

_ELO_A_NAT = 400 / math.log(10)
_RESAMPLES = 1000


@dataclasses.dataclass(frozen=True)
class Rating:
    """On the Elo scale, with the field's mean at 0."""

    agent: str
    rating: float
    ci95: tuple[float, float]
    games: int = 0
    win_rate: float = 0.0
    win_ci95: tuple[float, float] = (0.0, 1.0)
    faults: int = 0
    """The games that it forfeited."""
    failure: str | None = None
    """Why it could not be loaded."""


def mirrored(result: MatchResult) -> MatchResult:
    outcomes = None if result.outcomes is None else ~result.outcomes[:, ::-1]
    sides, conduct = (result.opponent, result.agent), (result.conduct[1], result.conduct[0])
    return MatchResult(*sides, 2, result.deals_won[::-1], outcomes, conduct=conduct)


def conduct_of(agent: str, played: Sequence[MatchResult]) -> Conduct:
    total = Conduct()
    for result in played:
        if agent in (result.agent, result.opponent):
            total.add(result.conduct[agent != result.agent])
    return total


def _standing(name: str, rating: float, margin: float, played: Sequence[MatchResult]) -> Rating:
    """Beyond two players, its win rate is from the matches in which it sat alone."""
    players, conduct = played[0].players, conduct_of(name, played)
    seen = [*played, *(mirrored(result) for result in played if players == 2)]
    own = (result.deals_won for result in seen if result.agent == name)
    deals_won = sum(map(np.array, own), np.zeros(players + 1, np.int64))
    games, wins = int(deals_won.sum()) * players, int(deals_won @ np.arange(players + 1))
    failure = conduct.faults.get("import")
    return Rating(
        *(name, rating, (rating - margin, rating + margin)),
        *(games, wins / max(games, 1), rate_interval(deals_won)),
        *(conduct.forfeits, failure and failure.first.message),
    )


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
        _standing(name, rating, margin, results)
        for name, rating, margin in zip(names, fitted.tolist(), margins.tolist(), strict=True)
    ]
    return tuple(sorted(ratings, key=lambda each: (each.failure is not None, -each.rating)))
