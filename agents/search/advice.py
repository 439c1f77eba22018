"""Trying moves against varied rivals, and leaving the network's move only if the gain holds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...env import View
from ...env.support.cores import one_thread_each
from ..policy import shipped_policy
from .determinize import sample_worlds
from .last_turn import is_last_turn, solve_for_two, solve_sampled
from .playouts import Outcomes, play_out
from .rivals import Sensible, rivals

FIRST_LOOK, SECOND_LOOK = 480, 4200
"""Deals for every move, and then playouts for the moves that may still be best to share."""
CLEARLY, UNLIKELY = 2.0, 20
"""In standard errors; and how many times less likely than its own the network finds a trick."""
_ROUNDING = 1e-9


class Trial(NamedTuple):
    """Columns are independent. An outcome is NaN where the move was not tried."""

    actions: tuple[int, ...]
    outcomes: Outcomes
    rivals: np.ndarray
    """For each column, which rival it was against."""
    behind: frozenset[int] = frozenset()
    """Moves that were hardly better than the network's at first, and so are never advised."""

    def gain(self, action: int, over: int) -> tuple[float, float, np.ndarray]:
        """In winning chance: the mean, its standard error, and the mean against each rival."""
        one, other = (self.outcomes.win_chance[self.actions.index(a)] for a in (action, over))
        tried = ~np.isnan(one - other)
        gains, against = (one - other)[tried], self.rivals[tried]
        each = np.array([gains[against == rival].mean() for rival in np.unique(against)])
        return float(gains.mean()), standard_error(gains), each


def standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else 0.0


def network() -> Sensible:
    """What the coach plays, unless something else is clearly better."""
    return Sensible(shipped_policy())


def try_moves(
    view: View, actions: Sequence[int], deals: int, key: int, against: Sequence[int] = ()
) -> Trial:
    """Each of `actions`, which must be legal, on the same deals. The rivals share the deals."""
    rng, found = np.random.default_rng(key), []
    columns = np.sort(np.resize(against or range(len(rivals())), deals))
    with one_thread_each():
        dealt = [
            (rivals()[index], sample_worlds(rivals()[index].reader, view, count, rng))
            for index, count in zip(*np.unique(columns, return_counts=True), strict=True)
        ]
        if is_last_turn(view):
            worlds = np.concatenate([each for _, each in dealt], dtype=dealt[0][1].dtype)
            return Trial(tuple(actions), solve_sampled(worlds, actions), columns)
        for rival, worlds in dealt:
            moves = np.repeat(np.array(actions)[:, None], len(worlds), axis=1)
            found.append(play_out(rival.own, rival.player, worlds, moves, int(rng.integers(2**62))))
    return Trial(tuple(actions), Outcomes(*np.concatenate(found, axis=2)), columns)


def examine(
    view: View,
    actions: Sequence[int],
    usual: int,
    deals: int | None,
    key: int,
    best_only: bool = False,
) -> Trial:
    """With no number of `deals`, the effort goes to the moves that are hard to tell apart.

    With `best_only`, it stops as soon as the best move is settled.
    """
    if is_last_turn(view) and sum(map(bool, view.lives)) == 2:
        with one_thread_each():
            outcomes = solve_for_two(view, actions)
        return Trial(tuple(actions), outcomes, np.arange(outcomes.win_chance.shape[1]))
    first = try_moves(view, actions, deals or FIRST_LOOK, key)
    gains = {action: first.gain(action, usual) for action in actions}
    close = [a for a, (mean, error, _) in gains.items() if mean + CLEARLY * error > 0 or a == usual]
    behind = frozenset(action for action, (mean, error, _) in gains.items() if mean <= error / 2)
    if deals or len(close) == 1 or (best_only and len(behind) == len(actions)):
        return first._replace(behind=behind)
    second = try_moves(view, close, SECOND_LOOK // len(close), key + 1)
    more = np.full((len(Outcomes._fields), len(actions), len(second.rivals)), np.nan)
    more[:, [first.actions.index(action) for action in close]] = second.outcomes
    outcomes = Outcomes(*np.concatenate([first.outcomes, more], axis=2))
    return Trial(first.actions, outcomes, np.concatenate([first.rivals, second.rivals]), behind)


def credited_gains(trial: Trial, usual: int, liked: dict[int, float]) -> dict[int, float]:
    """Each move's gain over the network's. One that does not hold across the rivals counts as 0."""
    credited = {}
    for action in trial.actions:
        mean, error, each = trial.gain(action, usual)
        holds = mean > CLEARLY * max(error, standard_error(each)) + _ROUNDING
        holds = holds and action not in trial.behind
        if UNLIKELY * liked[action] < liked[usual]:
            holds = holds and each.min() > 0 and mean > 1.5 * CLEARLY * error
        credited[action] = mean if holds or mean < -_ROUNDING else 0.0
    return credited
