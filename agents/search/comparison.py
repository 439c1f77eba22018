"""Comparing moves on the same deals, so that most of the cards' luck cancels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .simulation import Outcomes, Player, play_out


class Estimate(NamedTuple):
    mean: float
    error: float
    """The standard error."""

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        """From independent `values`."""
        error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
        return cls(float(values.mean()), float(error))

    @property
    def lead(self) -> float:
        """The mean, in standard errors."""
        return self.mean / (self.error + 1e-9)


class Comparison(NamedTuple):
    """Each column of `outcomes` is one independent trial. It is NaN where a move was not tried."""

    actions: tuple[int, ...]
    outcomes: Outcomes
    rivals: np.ndarray
    """For each column, the number of the rival that it was against."""

    def of(self, action: int) -> Outcomes:
        return Outcomes(*(each[self.actions.index(action)] for each in self.outcomes))

    def gain(self, action: int, over: int, rival: int | None = None) -> Estimate:
        """In winning chance, where both moves were tried; against one `rival`, or against all."""
        gains = self.of(action).win_chance - self.of(over).win_chance
        return Estimate.of(gains[~np.isnan(gains) & (rival is None or self.rivals == rival)])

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
    outcomes = play_out(deals, moves, players, key, values)
    return Comparison(tuple(actions), outcomes, np.full(len(deals), rival))


def joined(parts: Sequence[Comparison]) -> Comparison:
    """All the columns of `parts`. Later parts may leave out some of the first one's moves."""
    actions, blocks = parts[0].actions, []
    for part in parts:
        blocks.append(np.full((len(Outcomes._fields), len(actions), len(part.rivals)), np.nan))
        blocks[-1][:, [actions.index(action) for action in part.actions]] = part.outcomes
    rivals = np.concatenate([part.rivals for part in parts])
    return Comparison(actions, Outcomes(*np.concatenate(blocks, axis=2)), rivals)
