"""Ratings, fitted to all of a round robin's games at once."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from ...env.core.chance import key_from
from ..intervals import rate_interval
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
    """An end that the games do not bound is infinite."""
    games: int = 0
    win_rate: float = 0.0
    win_ci95: tuple[float, float] = (0.0, 1.0)
    faults: int = 0
    """The games that it forfeited."""
    failure: str | None = None
    """Why it could not be loaded."""


def mirrored(result: MatchResult) -> MatchResult:
    """From the other side. A game that a side forfeits to an idle one is won by neither."""
    won, (agent, opponent), outcomes = result.deals_won[::-1], result.conduct, result.outcomes
    return dataclasses.replace(
        result,
        agent=result.opponent,
        opponent=result.agent,
        deals_won=(sum(won), 0, 0) if opponent.idle else won,
        outcomes=None if outcomes is None else ~outcomes[:, ::-1] & (not opponent.idle),
        conduct=(opponent, agent),
    )


def conduct_of(agent: str, played: Sequence[MatchResult]) -> Conduct:
    total = Conduct()
    for result in played:
        if agent in (result.agent, result.opponent):
            total.add(result.conduct[agent != result.agent])
    return total


def _standing(name: str, rating: list[float], played: Sequence[MatchResult]) -> Rating:
    """Beyond two players, its win rate is from the matches in which it sat alone."""
    players, conduct = played[0].players, conduct_of(name, played)
    own = [result.deals_won for result in played if result.agent == name]
    own += [mirrored(each).deals_won for each in played if players == 2 and each.opponent == name]
    deals_won = sum(map(np.array, own), np.zeros(players + 1, np.int64))
    games, wins = int(deals_won.sum()) * players, int(deals_won @ np.arange(players + 1))
    failure = conduct.faults.get("import")
    return Rating(
        *(name, rating[0], (rating[1], rating[2])),
        *(games, wins / max(games, 1), rate_interval(deals_won)),
        *(conduct.forfeits, failure and failure.first.message),
    )


def rate(results: Sequence[MatchResult], seed: int = 0) -> tuple[Rating, ...]:
    """Bradley-Terry ratings. The intervals come from a Bayesian bootstrap of the deals."""
    results = sorted(results, key=lambda result: (result.agent, result.opponent))
    names = sorted({name for result in results for name in (result.agent, result.opponent)})
    sides = np.zeros((len(results), len(names)))
    for row, result in enumerate(results):
        sides[row, [names.index(result.agent), names.index(result.opponent)]] = 1, -1
    players = results[0].players
    counts = np.array([result.deals_won for result in results], dtype=np.float64)
    for row, result in enumerate(results):
        if result.conduct[1].idle:  # Its rival has won every game that anybody won.
            counts[row] = [0] * players + [0 if result.conduct[0].idle else counts[row].sum()]
    core, bounded = _bounded_ends(sides, counts)
    counts[:, [0, -1]] += 0.5  # Keeps the rating of an agent that never wins finite.

    def fit(deals_won: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        wins, games = deals_won @ np.arange(players + 1), deals_won.sum(axis=1) * players
        for _ in range(100):  # Newton's method.
            expected = 1 / (1 + (players - 1) * np.exp(-sides @ strengths))
            curvature = sides.T * (games * expected * (1 - expected)) @ sides + 1 / len(names)
            step = np.linalg.solve(curvature, sides.T @ (wins - games * expected))
            strengths = strengths + step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-6:
                break
        return strengths - strengths.mean()

    rng, fitted = np.random.default_rng(key_from(seed, "ratings")), fit(counts, sides[0] * 0)
    refits = np.array([fit(rng.gamma(counts), fitted) for _ in range(_RESAMPLES)])
    # Held to the core's mean, so that an unbounded rating does not widen everybody's interval.
    refits -= (refits - fitted)[:, core].mean(axis=1, keepdims=True)
    ends = np.where(bounded, np.quantile(refits, [0.025, 0.975], axis=0), [[-np.inf], [np.inf]])
    figures = (_ELO_A_NAT * np.vstack([fitted, ends])).T.tolist()
    ratings = [_standing(*each, results) for each in zip(names, figures, strict=True)]
    return tuple(sorted(ratings, key=lambda each: (each.failure is not None, -each.rating)))


def _bounded_ends(sides: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The field's core, and [2, agents]: whether the games bound each rating below, and above.

    The core is the largest group in which a chain of wins leads from each to each. A rating is
    bounded below if such a chain leads from its agent to the core, and above if one leads back.
    """
    agents, opponents = sides > 0, sides < 0
    won, lost = counts[:, 1:].any(axis=1), counts[:, :-1].any(axis=1)
    beats = agents[won].T @ opponents[won] | opponents[lost].T @ agents[lost]
    beats |= np.eye(len(beats), dtype=bool)
    reaches = np.linalg.matrix_power(beats, len(beats))
    sizes = (reaches & reaches.T).sum(axis=1)
    core = sizes == sizes.max()
    return core, np.array([reaches[:, core].all(axis=1), reaches[core].all(axis=0)])
