"""Analysis of a typed position, averaged over the histories that it leaves open."""

import contextlib
import random
from typing import NamedTuple

import numpy as np

from ...agents.policy import shipped_policy
from ...agents.search.lookahead import Outcomes, try_moves
from ...env import View
from ...env.core.chance import key_from
from .analysis import MoveValue, effort, ranked
from .position import Position, sample_history

HISTORIES = 30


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
    each = max(effort(view, samples) // HISTORIES, 1)
    means = []
    for _ in range(HISTORIES):
        with contextlib.suppress(ValueError):  # Where few histories fit, one can serve twice.
            view = sample_history(position, turns, rng)
        view = view if view.legal_actions == proven.legal_actions else proven
        outcomes = try_moves(shipped_policy(), view, view.legal_actions, each, rng.getrandbits(62))
        means.append(np.mean(outcomes, axis=2))
    # Each history counts as one observation, so the intervals include what was left unsaid.
    return Advice(position, proven, ranked(proven, Outcomes(*np.stack(means, axis=2))))
