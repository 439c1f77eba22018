"""Analysis of a typed position, averaged over the histories that it leaves open."""

import contextlib
import itertools
import random
from collections import Counter
from typing import NamedTuple

from ...agents.search.coach import Findings, try_moves
from ...agents.search.comparison import joined
from ...agents.search.rivals import network, rivals
from ...env import View
from ...env.core.chance import key_from
from ...env.support.cores import one_thread_each
from .analysis import MoveValue, checked_samples, ranked
from .histories import TypedView, histories, with_turns
from .position import Position

HISTORIES, PLAYOUTS = 30, 6_000


class Advice(NamedTuple):
    position: Position
    """As given, with the number of turns filled in."""
    view: View
    """One of the histories that fit it."""
    moves: tuple[MoveValue, ...]


def advise(position: Position, seed: int | None = 0, samples: int | None = None) -> Advice:
    """Every legal move in `position`, best first."""
    position = with_turns(position)
    turns, rng = position.turns or 0, random.Random(key_from(seed, "advise"))
    guesses = [next(histories(position, turns, random.Random(0)))]
    actions = guesses[0].legal_actions
    with contextlib.suppress(ValueError):  # Where few histories are found, each serves again.
        others = (v for v in histories(position, turns, rng) if v.legal_actions == actions)
        guesses += itertools.islice(others, HISTORIES - 1)
    each = max((checked_samples(samples) or PLAYOUTS // len(actions)) // HISTORIES, 1)
    with one_thread_each():
        # Each history counts as one trial, so the intervals include what was left unsaid.
        trials = [
            trial.averaged()
            for n, view in zip(range(HISTORIES), itertools.cycle(guesses))
            for trial in try_moves(view, actions, each, rng.getrandbits(62), [n % len(rivals())])
        ]
    ((usual, _),) = Counter(map(network().act, guesses)).most_common(1)
    view = TypedView(position, guesses)
    return Advice(position, view, ranked(view, Findings(joined(trials), usual, actions)))
