"""What the end of a hand is worth to `net`, against one opponent."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from ...agents.search.deals import fresh_deals
from ...agents.search.simulation import Player, play_on
from ...env import Rules
from ...env.core.state import NARROW
from ...env.core.win_chance import chance_table, packed, standing_of

HANDS = 4_000
"""Played out for each number of players that may still be in."""


def chances_against(
    players: Sequence[Player], seats: int, rules: Rules, rng: np.random.Generator
) -> np.ndarray:
    """The first of `players`' chance of winning from any seat, laid out as `chance_table`.

    It is a close guess, since hands are taken to go the same way whatever the lives.
    """

    @functools.cache
    def losses(still_in: int, dealer: int) -> tuple[np.ndarray, np.ndarray]:
        """The lives that a hand may cost the seats that are in, and how often it does."""
        keys = rng.integers(2**62, size=HANDS // still_in)
        hands = fresh_deals(rules, [max(rules.lives, 2)] * still_in, dealer, keys)
        play_on(hands, 0 * keys, players, lambda rows: rng.integers(2**62, size=len(rows)))
        return np.unique(hands["table"]["lost"][:, :still_in], axis=0, return_counts=True)

    @functools.cache
    def chance(lives: tuple[int, ...], dealer: int) -> float:
        """For the first of `lives`, which lists only the seats that are in."""
        if len(lives) == 1:
            return 1.0
        total = decided = 0
        for lost, times in zip(*losses(len(lives), dealer), strict=True):
            left = np.maximum(np.subtract(lives, lost), 0).tolist()
            if lost.any() and any(left):  # Otherwise the hand is as good as dealt again.
                total, decided = total + times * value(left, dealer + 1), decided + times
        return total / decided if decided else 1 / len(lives)

    def value(lives: Sequence[int], dealer: int) -> float:
        """The deal falls to the first seat from `dealer` on that is in."""
        still_in = tuple(filter(None, lives))
        return chance(still_in, sum(map(bool, lives[:dealer])) % len(still_in)) if lives[0] else 0

    even, few = chance_table(seats), min(seats, NARROW)
    # A crowd has too many standings to work through, so its odds grow as those of a few do.
    edge = np.mean([chance((rules.lives,) * few, dealer) for dealer in range(few)]).clip(0.01, 0.99)
    odds = edge / (1 - edge) * (few - 1)
    chances = even * odds / (even * odds + 1 - even)
    for still_in in range(2, few + 1):
        for lives in itertools.product(range(1, rules.lives + 1), repeat=still_in):
            for dealer in range(still_in):
                chances[standing_of(packed(lives), dealer, 0)] = chance(lives, dealer)
    return chances
