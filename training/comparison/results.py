"""Each group's win rate on shared deals, with an interval for both its seeds and its games."""

import dataclasses
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ...agents import load_agent
from ...agents.loading import AgentLike
from ...env.rules import RulesLike
from ...env.support.files import PathLike
from ...evaluation import evaluate
from ...evaluation.intervals import Z95, rate_interval, t95
from .groups import Run, finished_runs, grouped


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


@dataclasses.dataclass(frozen=True)
class Group:
    name: str
    runs: list[Run]
    results: list[GroupResult]

    def to_dict(self) -> dict[str, Any]:
        results = [each.to_dict() for each in self.results]
        return {"name": self.name, "runs": [run.path for run in self.runs], "results": results}


@dataclasses.dataclass(frozen=True)
class Comparison:
    groups: list[Group]
    left_out: dict[str, str]
    """By path: why that run is in no group."""

    def to_dict(self) -> dict[str, Any]:
        left_out = [{"run": path, "reason": why} for path, why in self.left_out.items()]
        return {"groups": [each.to_dict() for each in self.groups], "left_out": left_out}


def compare(
    runs: Iterable[PathLike] | PathLike,
    vs: list[AgentLike] | tuple[AgentLike, ...] | AgentLike = "medium",
    games: int = 2000,
    players: int = 2,
    rules: RulesLike = "county",
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Comparison:
    """Play each finished run against each of `vs` on the same deals, and group the runs."""
    opponents = list(vs) if isinstance(vs, list | tuple) else [vs]
    for opponent in opponents:
        load_agent(opponent)  # A wrong name should not wait for the matches before it.
    found, left_out = finished_runs([runs] if isinstance(runs, str | os.PathLike) else runs)
    if not found:
        raise ValueError("; ".join(["there is no finished run to compare", *left_out.values()]))
    groups: list[Group] = []
    played = 0

    def report(done: float, total: float) -> None:
        if progress:
            progress(played + done / total, len(found) * len(opponents))

    for name, members in grouped(found):
        results = []
        for place, opponent in enumerate(opponents):
            matches = []
            for run in members:
                match = Path(run.path), opponent, players, games, rules, seed
                matches.append(evaluate(*match, workers=workers, progress=report))
                played += 1
            outcomes = np.array([each.outcomes for each in matches])
            baseline = groups[0].results[place] if groups else None
            results.append(GroupResult(matches[0].opponent, outcomes, baseline))
        groups.append(Group(name, members, results))
    return Comparison(groups, left_out)
