"""Analysis of a typed position, averaged over the histories that it leaves open."""

import contextlib
import random
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...agents.search.advice import Trial, network, try_moves
from ...agents.search.playouts import Outcomes
from ...agents.search.rivals import rivals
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
    means, usual = [], Counter[int]()
    for rival in against.tolist():
        with contextlib.suppress(ValueError):  # Where few histories fit, one can serve twice.
            view = sample_history(position, turns, rng)
        view = view if view.legal_actions == actions else proven
        trial = try_moves(view, actions, each, rng.getrandbits(62), [rival])
        means.append(np.mean(trial.outcomes, axis=2))
        usual[network().act(view)] += 1
    # Each history counts as one observation, so the intervals include what was left unsaid.
    trial = Trial(actions, Outcomes(*np.stack(means, axis=2)), against)
    return Advice(position, proven, ranked(proven, trial, usual.most_common(1)[0][0]))
