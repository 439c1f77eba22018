"""Analysis of a typed position, averaged over the histories that it leaves open."""

import contextlib
import random
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...agents.search.coach import Findings, try_moves
from ...agents.search.comparison import joined
from ...agents.search.rivals import network, rivals
from ...env import View
from ...env.core.chance import key_from
from .analysis import MoveValue, checked_samples, ranked
from .position import Position, sample_history

HISTORIES, PLAYOUTS = 30, 6_000


class Advice(NamedTuple):
    position: Position
    """As given, with the number of turns filled in."""
    view: View
    """One of the histories that fit it."""
    moves: tuple[MoveValue, ...]


def advise(position: Position, seed: int | None = 0, samples: int | None = None) -> Advice:
    """Every legal move in `position`, best first."""
    position = position.with_turns()
    turns, rng = position.turns or 0, random.Random(key_from(seed, "advise"))
    view = proven = sample_history(position, turns, random.Random(0))
    actions, against = proven.legal_actions, np.arange(HISTORIES) % len(rivals())
    each = max((checked_samples(samples) or PLAYOUTS // len(actions)) // HISTORIES, 1)
    trials, usual = [], Counter[int]()
    for rival in against.tolist():
        with contextlib.suppress(ValueError):  # Where few histories fit, one can serve twice.
            view = sample_history(position, turns, rng)
        view = view if view.legal_actions == actions else proven
        # Each history counts as one trial, so the intervals include what was left unsaid.
        trials.append(try_moves(view, actions, each, rng.getrandbits(62), [rival]).averaged())
        usual[network().act(view)] += 1
    found = Findings(joined(trials), usual.most_common(1)[0][0], actions)
    return Advice(position, proven, ranked(proven, found))
