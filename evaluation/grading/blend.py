"""From several unbiased figures for each deal to one mean and its interval."""

import numpy as np

from ...agents.search.comparison import Estimate
from ..intervals import t95

FIRST_WEIGHTS = np.array([0.45, 0.45, 0.1])
"""For a game's figure by the table for equal players, by the one for `net`, and as counted."""
FOLDS = 10
LIKELY_WEIGHT = 0.3
"""How far a weight is expected to stray. It keeps a short match from fitting its own noise."""
UNSEEN_GAMES = 2.5
"""A rare blunder may be missing from a match altogether, so no margin is less than these games."""


def win_rate_from(figures: np.ndarray) -> tuple[float, tuple[float, float]]:
    """From [deal, seat, figure], with its 95% interval."""
    deals, seats, _ = figures.shape
    rates = blended(figures.mean(axis=1))
    rate, spread = float(rates.mean().clip(0, 1)), max(margin(rates), UNSEEN_GAMES / deals / seats)
    return rate, (max(rate - spread, 0.0), min(rate + spread, 1.0))


def blended(figures: np.ndarray) -> np.ndarray:
    """For each row of [deal, figure], the mix of its figures that varies least.

    The figures' differences have a mean of zero, so they are control variates. A deal's mix is
    fitted on other deals only, which leaves it unbiased.
    """
    mixed, folds = figures @ FIRST_WEIGHTS, np.arange(len(figures)) % FOLDS
    controls, found = figures - mixed[:, None], mixed.copy()
    for fold in range(FOLDS if len(figures) >= FOLDS else 0):
        known, target = controls[folds != fold], mixed[folds != fold]
        ridge = (target.var() / LIKELY_WEIGHT**2 + 1e-12) * np.eye(len(FIRST_WEIGHTS))
        slopes = np.linalg.solve(known.T @ known + ridge, known.T @ (target - target.mean()))
        found[folds == fold] -= controls[folds == fold] @ slopes
    return found


def margin(values: np.ndarray) -> float:
    """Half the width of a 95% interval for the mean of independent `values`."""
    if len(values) < 2:
        return 1.0
    return t95(len(values) - 1) * Estimate.of(values).error
