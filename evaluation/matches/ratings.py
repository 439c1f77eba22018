"""A round robin, and ratings fitted to all of its games at once."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...agents.loading import AgentLike
from ...env.core.chance import key_from
from ...env.rules import RulesLike
from ...env.support.checks import whole_number
from ...env.support.files import PathLike
from ..intervals import Z95, rate_interval
from .games import Forfeit
from .kept import claimed, subfolder
from .match import Progress, checked_match, evaluate
from .names import named
from .playing.entrants import entered
from .report import Reported, Section, tournament_report
from .results import Conduct, MatchResult

MAX_ENTRANTS = 64
_MOST_IDLE_PROCESSES = 16  # In a larger field, each match starts its agents' processes again.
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


@dataclasses.dataclass(frozen=True)
class Tournament(Reported):
    ratings: tuple[Rating, ...]
    """Best first."""
    results: tuple[MatchResult, ...]
    """One for each agent against each other, both ways round."""

    def result(self, agent: str, opponent: str) -> MatchResult:
        return next(r for r in self.results if (r.agent, r.opponent) == (agent, opponent))

    def conduct(self, agent: str) -> Conduct:
        """Over all of its matches."""
        mirrored = self.results[0].players == 2
        return _conduct(agent, self.results[: len(self.results) // 2 if mirrored else None])

    def to_dict(self) -> dict[str, Any]:
        return {
            "ratings": [dataclasses.asdict(rating) for rating in self.ratings],
            "results": [result.to_dict() for result in self.results],
        }

    def report(self) -> list[Section]:
        return tournament_report(self)


def tournament(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    games: int = 2000,
    players: int = 2,
    rules: RulesLike = "county",
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    on_match: Callable[[MatchResult], None] = lambda result: None,
    forfeit: bool = False,
    move_seconds: float | None = None,
    save: PathLike | None = None,
    on_forfeit: Callable[[Forfeit], None] | None = None,
) -> Tournament:
    """Play `games` games between each pair. The order of `agents` changes nothing.

    A dict gives their names. `on_match` gets each result as it is finished, and `progress` counts
    in matches. The other options are `evaluate`'s; under `save`, each match has its own folder.
    """
    field = named(agents)
    whole_number(len(field), "the number of agents", 2, MAX_ENTRANTS)
    players, _, rules, seed = checked_match(players, games, rules, seed, workers)
    names, played = sorted(field), []
    # With two players, one match tells both sides of the story.
    pairs = list((itertools.combinations if players == 2 else itertools.permutations)(names, 2))
    options: dict[str, Any] = {"workers": workers, "on_forfeit": on_forfeit}
    options |= {"forfeit": forfeit, "move_seconds": move_seconds}
    idle = int(len(names) <= _MOST_IDLE_PROCESSES)
    with contextlib.ExitStack() as stack:
        folder = None
        if save is not None:
            folder = stack.enter_context(claimed(save, {"entrants": names}, players, rules, seed))
        entrants = {}
        for name in names:
            entrants[name] = stack.enter_context(entered(field[name], forfeit, move_seconds, name))
            entrants[name].rest(idle)
        for number, pair in enumerate(pairs):

            def report(done: float, total: float, number: int = number) -> None:
                if progress:
                    progress(number + done / total, len(pairs))

            # Each match has its own deals, so that the matches are independent.
            match = players, games, rules, key_from(seed, f"tournament match {number}")
            agent, opponent = (entrants[name] for name in pair)
            options["save"] = folder and subfolder(folder, *pair)
            played.append(evaluate(agent, opponent, *match, progress=report, **options))
            agent.rest(idle)
            opponent.rest(idle)
            on_match(played[-1])
    mirrored = [_mirrored(result) for result in played if players == 2]
    return Tournament(rate(played, seed), tuple(played + mirrored))


def _mirrored(result: MatchResult) -> MatchResult:
    outcomes = None if result.outcomes is None else ~result.outcomes[:, ::-1]
    sides, conduct = (result.opponent, result.agent), (result.conduct[1], result.conduct[0])
    return MatchResult(*sides, 2, result.deals_won[::-1], outcomes, conduct=conduct)


def _conduct(agent: str, played: Sequence[MatchResult]) -> Conduct:
    total = Conduct()
    for result in played:
        if agent in (result.agent, result.opponent):
            total.add(result.conduct[agent != result.agent])
    return total


def _standing(name: str, rating: float, margin: float, played: Sequence[MatchResult]) -> Rating:
    """Beyond two players, its win rate is from the matches in which it sat alone."""
    players, conduct = played[0].players, _conduct(name, played)
    seen = [*played, *(_mirrored(result) for result in played if players == 2)]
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
