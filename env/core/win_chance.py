"""Each seat's chance of winning the game, from the lives and the dealer alone.

Hands are taken as independent, with outcomes as frequent as between strong, equal players.
"""

import functools
from collections.abc import Sequence

import numpy as np

from ..support.checks import items, whole_number
from ..support.jit import compiled, kernel
from .state import MAX_LIVES, MAX_PLAYERS

# [players still in - 2, place after the dealer]: makes 31, pays one life, pays two.
# Measured with benchmarks/hand_outcomes.py. They define a reward, so they are frozen.
OUTCOMES = np.array(
    [
        [[0.083, 0.314, 0.052], [0.072, 0.441, 0.039], [0, 0, 0], [0, 0, 0]],
        [[0.054, 0.204, 0.027], [0.045, 0.294, 0.016], [0.04, 0.352, 0.012], [0, 0, 0]],
        [
            [0.037, 0.154, 0.012],
            [0.028, 0.212, 0.012],
            [0.023, 0.257, 0.009],
            [0.023, 0.299, 0.005],
        ],
    ]
)
PLACE_VALUE = (MAX_LIVES + 1) ** np.arange(MAX_PLAYERS)


@kernel
def lives_index(lives: np.ndarray) -> int:
    index = 0
    for seat in range(MAX_PLAYERS):
        index += lives[seat] * PLACE_VALUE[seat]
    return index


@kernel
def _lives_at(index: int, seat: int) -> int:
    return index // PLACE_VALUE[seat] % (MAX_LIVES + 1)


@kernel
def _next_in(index: int, seat: int) -> int:
    for _ in range(MAX_PLAYERS):
        seat = (seat + 1) % MAX_PLAYERS
        if _lives_at(index, seat):
            break
    return seat


@compiled
def _solve(chances: np.ndarray) -> None:
    """Every hand costs a life, so each entry needs only entries with a lower index."""
    for index in range(1, len(chances)):
        players = all_pay = 0
        for seat in range(MAX_PLAYERS):
            if _lives_at(index, seat):
                players, all_pay = players + 1, all_pay + PLACE_VALUE[seat]
        for dealer in range(MAX_PLAYERS):
            if players == 1:
                chances[index, dealer, _next_in(index, dealer)] = 1
                continue
            seat, total = dealer, 0.0
            for place in range(players):
                seat = _next_in(index, seat)
                one, two = PLACE_VALUE[seat], min(_lives_at(index, seat), 2) * PLACE_VALUE[seat]
                for outcome, paid in enumerate((all_pay - one, one, two)):
                    after, weight = index - paid, OUTCOMES[players - 2, place, outcome]
                    total += weight
                    for each in range(MAX_PLAYERS):
                        later = chances[after, _next_in(after, dealer), each]
                        chances[index, dealer, each] += weight * later
            for each in range(MAX_PLAYERS):
                chances[index, dealer, each] /= total


@functools.cache
def chance_table() -> np.ndarray:
    """[`lives_index`, dealer, seat]."""
    chances = np.zeros(((MAX_LIVES + 1) ** MAX_PLAYERS, MAX_PLAYERS, MAX_PLAYERS))
    _solve(chances)
    return chances


def win_chances(lives: Sequence[int], dealer: int) -> tuple[float, ...]:
    """Each seat's chance of winning, before `dealer` deals a hand."""
    checked = [whole_number(each, "lives", 0, MAX_LIVES) for each in items(lives, "lives")]
    players = whole_number(len(checked), "the number of seats", 2, MAX_PLAYERS)
    dealer = whole_number(dealer, "dealer", 0, players - 1)
    return tuple(chance_table()[PLACE_VALUE[:players] @ checked, dealer, :players].tolist())
