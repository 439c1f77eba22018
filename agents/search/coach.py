"""Trying moves against varied rivals, and leaving the network's move only if the gain holds."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...env import View
from ...env.support.cores import one_thread_each
from ..base import SeededAgent
from .comparison import ROUNDING, Comparison, Estimate, compare, joined
from .deals import likely_deals
from .last_turn import is_last_turn, solve_for_two, solve_sampled
from .rivals import network, rivals

FIRST_LOOK, SECOND_LOOK = 480, 4200
"""Deals for every move, and then playouts for the moves that may still be best to share."""
PROMISING, CLEARLY, BEYOND_DOUBT = 0.5, 2.0, 3.0
"""Gains over the network's move, in standard errors."""
AT_MOST = 2.5
"""How many standard errors a closer look is allowed to add to a gain."""
UNLIKELY = 20
"""A move that the network finds this many times less likely than its own may be a trick."""
SAMPLES, DOUBT = 600, 0.1
"""As a player: its deals, and the probability that the network must give a move that it tries."""


class Findings(NamedTuple):
    comparison: Comparison
    usual: int
    """The network's move."""
    candidates: tuple[int, ...]
    """The other moves that may be advised. The rest did no better than it at first."""

    def best(self, liked: dict[int, float]) -> int:
        """`liked` is the network's probability for each move."""
        return max(
            (action for action in self.candidates if not self.doubt(action, liked)),
            key=lambda action: (self.comparison.gain(action, self.usual).mean, liked[action]),
            default=self.usual,
        )

    def most_to_gain(self, over: int) -> float:
        """The most by which a closer look could put the advised move ahead of `over`."""
        gains = (self.comparison.gain(action, over) for action in (self.usual, *self.candidates))
        return max(mean + AT_MOST * error for mean, error in gains) - ROUNDING

    def doubt(self, action: int, liked: dict[int, float]) -> str:
        """Why its gain over the network's move is not trusted: "luck", "rivals" or "rare"."""
        found, usual = self.comparison, self.usual
        if found.dominates(action, usual):
            return ""
        (mean, error), each = found.gain(action, usual), found.gains_by_rival(action, usual)
        suspect = UNLIKELY * liked[action] < liked[usual]
        if mean <= CLEARLY * error + ROUNDING:
            return "luck"
        if mean <= CLEARLY * Estimate.of(each).error + ROUNDING or (suspect and each.min() <= 0):
            return "rivals"
        return "rare" if suspect and mean <= BEYOND_DOUBT * error else ""


def nothing_to_gain(found: Findings) -> bool:
    return found.most_to_gain(found.usual) <= 0


def try_moves(
    view: View, actions: Sequence[int], count: int, key: int, against: Sequence[int] = ()
) -> Iterator[Comparison]:
    """Each of the legal `actions` on the same `count` deals, which the rivals share.

    It yields what it has after each rival from the third on, and so the last result is the whole.
    """
    rng, columns = np.random.default_rng(key), np.resize(against or range(len(rivals())), count)
    shares = dict(zip(*np.unique(columns, return_counts=True), strict=True))
    order = sorted(shares, key=lambda rival: rival == 0)  # The network is the slowest.
    dealt = ((n, likely_deals(rivals()[n].reader, view, shares[n], rng)) for n in order)
    if is_last_turn(view):
        yield solve_sampled(dict(dealt), actions)
        return
    parts = []
    for n, deals in dealt:
        parts.append(
            compare(deals, actions, rivals()[n].players, int(rng.integers(2**62)), rival=n)
        )
        if len(parts) >= min(3, len(shares)):
            yield joined(parts)


def examine(
    view: View,
    actions: Sequence[int],
    usual: int,
    count: int | None,
    key: int,
    enough: Callable[[Findings], bool] | None = None,
) -> Findings:
    """With no `count` of deals, a second look goes to the moves that are hard to tell apart.

    It stops as soon as it has found `enough` for the caller. Until then, that changes nothing.
    """
    with one_thread_each():
        found = next(stages := _stages(view, tuple(actions), usual, count, key, bool(enough)))
        while not (enough and enough(found)) and (later := next(stages, None)):
            found = later
    return found


def _stages(
    view: View, actions: tuple[int, ...], usual: int, count: int | None, key: int, hurried: bool
) -> Iterator[Findings]:
    """Ever closer looks. Sampling a last turn helps only a `hurried` caller, who may stop there."""
    solvable, first = is_last_turn(view) and sum(map(bool, view.lives)) == 2, None
    if hurried or not solvable:
        for first in try_moves(view, actions, count or FIRST_LOOK, key):
            yield Findings(first, usual, actions)
    if solvable or first is None:
        yield Findings(solve_for_two(view, actions), usual, actions)
        return
    gains = {action: first.gain(action, usual) for action in actions}
    close = [a for a, (mean, error) in gains.items() if mean + CLEARLY * error > 0 or a == usual]
    candidates = tuple(a for a, (mean, error) in gains.items() if mean > PROMISING * error)
    yield Findings(first, usual, candidates)
    if not count and len(close) > 1:
        for second in try_moves(view, close, SECOND_LOOK // len(close), key + 1):
            yield Findings(joined([first, second]), usual, candidates)


class Coach(SeededAgent):
    """Plays the network's move, unless another is clearly better against varied rivals."""

    name = "coach"
    remembers = False

    def __init__(self, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.network = network()

    def act(self, view: View) -> int:
        key = self._next_key(view)
        usual, liked = self.network.act_with_key(view, key), self.network.preferences(view)
        least = 0 if is_last_turn(view) else DOUBT
        others = [action for action, chance in liked.items() if chance >= least and action != usual]
        if not others:
            return usual
        return examine(view, [usual, *others], usual, SAMPLES, key, nothing_to_gain).best(liked)
