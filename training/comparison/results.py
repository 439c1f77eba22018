"""Each group's win rate on shared deals, with an interval for both its seeds and its games."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from thirtyone.tables import Reported, Section, Table
from thirtyone.text import percent_range

from ...agents import load_agent
from ...agents.loading import AgentLike
from ...env import Rules, load_rules
from ...env.rules import RulesLike
from ...env.support.checks import flag, shown
from ...evaluation import evaluate, exploitability
from ...evaluation.exploits.exact import Progress, solvable
from ...evaluation.intervals import Z95, rate_interval, t95
from .groups import Compared, Run, groups_in

_SOLUTION_IN_MATCHES = 50  # Roughly, for the time left.


@dataclasses.dataclass(frozen=True)
class GroupResult:
    opponent: str
    outcomes: np.ndarray = dataclasses.field(compare=False, repr=False)
    """[runs, deals, seats]: whether that run won that deal from that seat."""
    baseline: "GroupResult | None" = dataclasses.field(default=None, compare=False, repr=False)
    """The first group's result against the same opponent, unless this is the first group."""

    @property
    def games(self) -> int:
        """For each run."""
        return self.outcomes[0].size

    @property
    def win_rates(self) -> list[float]:
        return self.outcomes.mean(axis=(1, 2)).tolist()

    @property
    def win_rate(self) -> float:
        return float(self.outcomes.mean())

    @property
    def covers_seeds(self) -> bool:
        """With one run, `ci95` covers only the luck of the games."""
        return len(self.outcomes) > 1

    @property
    def ci95(self) -> tuple[float, float]:
        """The runs share their deals, so their spread hides the deals' luck. Both are counted."""
        runs, _, seats = self.outcomes.shape
        wins = self.outcomes.sum(axis=(0, 2))
        low, high = rate_interval(np.bincount(wins, minlength=runs * seats + 1))
        rate, seeds = self.win_rate, float(seed_margin(np.array(self.win_rates)))
        below, above = math.hypot(rate - low, seeds), math.hypot(high - rate, seeds)
        return max(rate - below, 0.0), min(rate + above, 1.0)

    @property
    def gain(self) -> float | None:
        return self.win_rate - self.baseline.win_rate if self.baseline else None

    @property
    def gain_ci95(self) -> tuple[float, float] | None:
        """`None` unless both groups have several runs."""
        if not (self.baseline and self.baseline.covers_seeds and self.covers_seeds):
            return None
        gains = self.outcomes.mean(axis=(0, 2)) - self.baseline.outcomes.mean(axis=(0, 2))
        gain = float(gains.mean())
        # As in `rate_interval`, imaginary deals at the extremes keep a short match honest.
        padded = np.append(gains, [-1, 1])
        margin = math.hypot(
            Z95 * padded.std(ddof=1) / math.sqrt(len(padded)),
            *(seed_margin(np.array(each.win_rates)) for each in (self, self.baseline)),
        )
        return max(gain - margin, -1.0), min(gain + margin, 1.0)

    def to_dict(self) -> dict[str, Any]:
        keys = "opponent", "games", "win_rate", "ci95", "covers_seeds", "win_rates"
        return {key: getattr(self, key) for key in (*keys, "gain", "gain_ci95")}


def seed_margin(rates: np.ndarray) -> np.ndarray:
    """Half of Student's 95% interval for the mean along the first axis; 0 for one run."""
    runs = len(rates)
    return t95(runs - 1) * rates.std(axis=0, ddof=1) / math.sqrt(runs) if runs > 1 else 0 * rates[0]


class Exploitability(NamedTuple):
    """In lives a hand. Each run's value is exact, so the interval covers only the seeds."""

    mean: float
    ci95: tuple[float, float] | None
    values: list[float]

    @classmethod
    def of(cls, values: list[float]) -> "Exploitability":
        mean, margin = float(np.mean(values)), float(seed_margin(np.array(values)))
        return cls(mean, (max(mean - margin, 0.0), mean + margin) if values[1:] else None, values)


@dataclasses.dataclass(frozen=True)
class Group:
    name: str
    runs: list[Run]
    results: list[GroupResult]
    exploitability: Exploitability | None = None

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {"name": self.name, "runs": [run.path for run in self.runs]}
        found["results"] = [each.to_dict() for each in self.results]
        exact = self.exploitability
        return found | {"exploitability": exact._asdict()} if exact else found


@dataclasses.dataclass(frozen=True)
class Comparison(Reported):
    groups: list[Group]
    left_out: dict[str, str]
    """By path: why that run is in no group."""
    rules: Rules
    players: int
    seed: int

    def to_dict(self) -> dict[str, Any]:
        table = {"rules": self.rules.to_dict(), "seed": self.seed, "players": self.players}
        left_out = [{"run": path, "reason": why} for path, why in self.left_out.items()]
        return table | {"groups": [each.to_dict() for each in self.groups], "left_out": left_out}

    def report(self) -> list[Section]:
        groups, sizes = self.groups, {len(group.runs) for group in self.groups}
        headings = ["Group", "Opponent", "Runs", "Wins", "95% interval"]
        headings += ["Gain"] * (len(groups) > 1)
        by_opponent = zip(*([_row(g, each) for each in g.results] for g in groups), strict=True)
        rows = [row[: len(headings)] for each in by_opponent for row in each]
        games, trained = groups[0].results[0].games, _trained_under(g.runs for g in groups)
        table = f"{self.players} players, {self.rules} rules, seed {self.seed}"
        alone = "* One run cannot show the spread between seeds, so this covers only the games."
        notes = {
            f"Each run played the same {games:,} games: {table}.": True,
            "The runs all trained under those rules.": trained == {self.rules},
            "Some runs trained under other rules.": bool(trained - {self.rules}),
            "A gain is in points over the first group.": len(groups) > 1,
            "An interval covers the spread between seeds, and the luck of the games.": sizes != {1},
            alone: 1 in sizes,
            f"Left out: {', '.join(self.left_out)}": bool(self.left_out),
        }
        sections = [Table(headings, rows, 2), *(note for note, holds in notes.items() if holds)]
        if solved := [_exact_row(g, g.exploitability) for g in groups if g.exploitability]:
            sections += ["", Table(["Group", "Runs", "Exploitability", "95% interval"], solved)]
            sections += ["That is what the best possible rival gains, in lives a hand."]
        return sections


def _row(group: Group, result: GroupResult) -> list[str]:
    gain = ""
    if result.gain is not None:
        interval = result.gain_ci95
        margin = f"± {50 * (interval[1] - interval[0]):.1f}" if interval else "± ?"
        gain = f"{100 * result.gain:+.1f} {margin}"
    wins = f"{result.win_rate:.1%}", percent_range(result.ci95) + "*" * (not result.covers_seeds)
    return [group.name, result.opponent, str(len(group.runs)), *wins, gain]


def _exact_row(group: Group, found: Exploitability) -> list[str]:
    interval = "{:.4f} to {:.4f}".format(*found.ci95) if found.ci95 else "?"
    return [group.name, str(len(group.runs)), f"{found.mean:.4f}", interval]


def _trained_under(groups: Iterable[list[Run]]) -> set[Rules]:
    return {rules for runs in groups for run in runs if run.config for rules in run.config.rules}


def compare(
    runs: Compared,
    vs: list[AgentLike] | tuple[AgentLike, ...] | AgentLike = "medium",
    games: int = 2000,
    players: int = 2,
    rules: RulesLike | None = None,
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    exact: bool = False,
) -> Comparison:
    """Play runs, and dicts of labelled agents, against each of `vs` on the same deals.

    The rules are those that the runs all trained under, or else `county`. With `exact`, each
    group also gets its exact exploitability.
    """
    opponents = list(vs) if isinstance(vs, list | tuple) else [vs]
    for opponent in opponents:
        load_agent(opponent)  # A wrong name should not wait for the matches before it.
    found, left_out = groups_in(runs)
    if rules is None:
        rules = trained.pop() if len(trained := _trained_under(found.values())) == 1 else "county"
    in_play, agents = load_rules(rules), [run.agent for each in found.values() for run in each]
    if flag(exact, "exact") and players != 2:
        raise ValueError(f"exact exploitability is for two players, not {shown(players)}")
    for agent in agents * exact:
        solvable(agent, in_play)
    job = shares(progress, len(agents) * (len(opponents) + _SOLUTION_IN_MATCHES * exact))
    groups: list[Group] = []
    for name, members in found.items():
        results = []
        for place, opponent in enumerate(opponents):
            table = opponent, players, games, in_play, seed
            matches = [evaluate(m.agent, *table, workers=workers, progress=job(1)) for m in members]
            outcomes = np.array([each.outcomes for each in matches])
            baseline = groups[0].results[place] if groups else None
            results.append(GroupResult(matches[0].opponent, outcomes, baseline))
        to_solve = members * exact
        values = [exploitability(m.agent, in_play, job(_SOLUTION_IN_MATCHES)) for m in to_solve]
        groups.append(Group(name, members, results, Exploitability.of(values) if exact else None))
    return Comparison(groups, left_out, in_play, players, seed)


def shares(progress: Progress | None, total: int) -> Callable[[int], Progress]:
    """One `progress` for jobs in turn. Call the result with each job's size, for that job's."""
    ends, report = [0], progress or (lambda done, total: None)

    def job(size: int) -> Progress:
        ends.append((start := ends[-1]) + size)
        return lambda done, whole: report(start + size * done / whole, total)

    return job
