"""Each seat's chance of winning before a deal, when one agent plays both seats."""

import itertools

import numpy as np

from ...env import Rules
from ...env.core.win_chance import chance_table, packed, standing_of, standings
from .deals import fresh_deals
from .simulation import Player, play_on

HANDS = 1_000
"""For each pair of lives."""


def self_play_chances(player: Player, rules: Rules, rng: np.random.Generator) -> np.ndarray:
    """Laid out as `chance_table`, whose own figures are for strong players."""
    chances = chance_table(2).copy()
    for pair in sorted(itertools.product(range(1, rules.lives + 1), repeat=2), key=sum):
        states = fresh_deals(rules, pair, 0, keys := rng.integers(2**62, size=HANDS))
        play_on(states, 0 * keys, [player], lambda rows: rng.integers(2**62, size=len(rows)))
        # A hand that costs nobody a life is as good as dealt again.
        after = chances[standings(states[states["table"]["lost"].any(axis=1)], 0)]
        dealer_wins = after.mean() if len(after) else 0.5
        for seat, chance in enumerate((dealer_wins, 1 - dealer_wins)):
            chances[standing_of(packed(pair), 0, seat)] = chance
    return chances
