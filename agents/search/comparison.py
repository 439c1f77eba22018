"""Comparing moves on the same deals, so that most of the cards' luck cancels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .simulation import Outcomes, Player, outcomes_of, play_out

ROUNDING = 1e-9


class Estimate(NamedTuple):
    mean: float
    error: float
    """The standard error."""

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        """From independent `values`."""
        count, apart = len(values), values - (mean := float(values.mean()))
        return cls(mean, math.sqrt(apart @ apart / (count - 1) / count) if count > 1 else 0.0)

    @property
    def lead(self) -> float:
        """The mean, in standard errors."""
        return self.mean / (self.error + ROUNDING)


class Comparison(NamedTuple):
    """Each column of `outcomes` is one independent trial. It is NaN where a move was not tried."""

    actions: tuple[int, ...]
    outcomes: Outcomes
    rivals: np.ndarray
    """For each column, the number of the rival that it was against."""
    solved: bool = False
    """If so, each rival has one column, which is exact."""

    def of(self, action: int) -> Outcomes:
        return Outcomes(*(each[self.actions.index(action)] for each in self.outcomes))

    def _gains(self, action: int, over: int) -> tuple[np.ndarray, np.ndarray]:
        """In winning chance, where both moves were tried; and the rival in each of those trials."""
        chances, row = self.outcomes.win_chance, self.actions.index
        tried = ~np.isnan(gains := chances[row(action)] - chances[row(over)])
        return gains[tried], self.rivals[tried]

    def gain(self, action: int, over: int) -> Estimate:
        return Estimate.of(self._gains(action, over)[0])

    def gains_by_rival(self, action: int, over: int) -> np.ndarray:
        gains, rivals = self._gains(action, over)
        met = (trials := np.bincount(rivals)) > 0
        return np.bincount(rivals, gains)[met] / trials[met]

    def dominates(self, action: int, over: int) -> bool:
        """Whether the moves were solved, and one is better against some rival and never worse."""
        gains = self.gains_by_rival(action, over)
        return self.solved and bool(gains.min() > -ROUNDING and gains.max() > ROUNDING)

    def estimates(self, action: int, anchor: int) -> list[Estimate]:
        """Each of `Outcomes` for one move. `anchor` is a move that was tried in every column.

        A move that was tried on only some deals is corrected for their luck, as far as its results
        follow the anchor's (a control variate). Its figures can then stand beside the others.
        """
        found = []
        for own, known in zip(self.of(action), self.of(anchor), strict=True):
            tried = ~np.isnan(own)
            own, shared, slope = own[tried], known[tried], 0.0
            if not tried.all() and np.ptp(own) * np.ptp(shared) > ROUNDING:
                slope = float(np.cov(own, shared)[0, 1] / shared.var(ddof=1))
            rest, whole = Estimate.of(own - slope * shared), Estimate.of(known)
            mean = min(max(rest.mean + slope * whole.mean, 0.0), 1.0)
            found.append(Estimate(mean, math.hypot(rest.error, slope * whole.error)))
        return found

    def averaged(self) -> "Comparison":
        """As one column, for deals against one rival that are not independent of each other."""
        means = Outcomes(*np.mean(self.outcomes, axis=2, keepdims=True))
        return Comparison(self.actions, means, self.rivals[:1])


def compare(
    deals: np.ndarray,
    actions: Sequence[int],
    players: Sequence[Player],
    key: int,
    values: np.ndarray | None = None,
    rival: int = 0,
) -> Comparison:
    """`play_out` for deals of one position, in which `actions` are legal."""
    moves = np.repeat(np.array(actions)[:, None], len(deals), axis=1)
    outcomes = outcomes_of(play_out(deals, moves, players, key), deals, values)
    return Comparison(tuple(actions), outcomes, np.full(len(deals), rival))


def joined(parts: Sequence[Comparison]) -> Comparison:
    """All the columns of `parts`. Later parts may leave out some of the first one's moves."""
    actions, blocks = parts[0].actions, []
    for part in parts:
        blocks.append(np.full((len(Outcomes._fields), len(actions), len(part.rivals)), np.nan))
        blocks[-1][:, [actions.index(action) for action in part.actions]] = part.outcomes
    rivals = np.concatenate([part.rivals for part in parts])
    return Comparison(actions, Outcomes(*np.concatenate(blocks, axis=2)), rivals)
