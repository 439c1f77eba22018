"""The kinds of decision by which an agent's losses are summed."""

import numpy as np

from ...env import THROW, View
from ..coach.mistakes import kind_of
from .blend import margin

COSTS = {
    "early_knock": "Knocking where net plays on",
    "missed_knock": "Playing on where net knocks",
    "poor_take": "Taking where net draws",
    "missed_take": "Drawing where net takes",
    "throw": "Throwing another card",
    "forfeit": "Forfeiting",
}
UNSEEN_COST = 0.5
"""In games: the least margin, since a kind of mistake that has not shown yet may still be made."""


def kind_of_cost(view: View, played: int, better: int) -> str:
    """The review's kind, but with its two kinds of throw as one."""
    return "throw" if played >= THROW else kind_of(view, played, better)


def costs_from(games: np.ndarray) -> tuple[dict[str, float], dict[str, tuple[float, float]]]:
    """From [deal, seat, kind]: each kind's mean and its 95% interval, the largest first."""
    deals = dict(zip(COSTS, games.mean(axis=1).T, strict=True))
    if not deals["forfeit"].any():
        del deals["forfeit"]
    costs, intervals, least = {}, {}, UNSEEN_COST / games[..., 0].size
    for kind in sorted(deals, key=lambda kind: -deals[kind].sum()):
        costs[kind] = cost = float(deals[kind].mean())
        spread = max(margin(deals[kind]), least)
        intervals[kind] = max(cost - spread, -1.0), min(cost + spread, 1.0)
    return costs, intervals
