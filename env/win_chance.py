"""Each seat's chance of winning the game, from the lives and the dealer alone.

Hands are taken as independent, with outcomes as frequent as between strong, equal players.
"""

import functools
from collections.abc import Sequence

import numpy as np

from .checks import items, whole_number
from .jit import compiled, kernel
from .rules import MAX_LIVES
from .state import MAX_PLAYERS

# [players still in - 2, place after the dealer]: makes 31, pays one life, pays two.
# `python benchmarks/hand_outcomes.py` measures them.
OUTCOMES = np.array(
    [
        [[0.05, 0.40, 0.04], [0.045, 0.425, 0.04], [0, 0, 0], [0, 0, 0]],
        [[0.04, 0.26, 0.02], [0.04, 0.27, 0.02], [0.04, 0.29, 0.02], [0, 0, 0]],
        [[0.035, 0.19, 0.01], [0.035, 0.20, 0.01], [0.03, 0.21, 0.01], [0.03, 0.23, 0.01]],
    ]
)
_PLACE_VALUE = (MAX_LIVES + 1) ** np.arange(MAX_PLAYERS)


@kernel
def lives_index(lives: np.ndarray) -> int:
    index = 0
    for seat in range(MAX_PLAYERS):
        index += lives[seat] * _PLACE_VALUE[seat]
    return index


@kernel
def _lives_at(index: int, seat: int) -> int:
    return index // _PLACE_VALUE[seat] % (MAX_LIVES + 1)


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
                players, all_pay = players + 1, all_pay + _PLACE_VALUE[seat]
        for dealer in range(MAX_PLAYERS):
            if players == 1:
                chances[index, dealer, _next_in(index, dealer)] = 1
                continue
            seat, total = dealer, 0.0
            for place in range(players):
                seat = _next_in(index, seat)
                one, two = _PLACE_VALUE[seat], min(_lives_at(index, seat), 2) * _PLACE_VALUE[seat]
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
    return tuple(chance_table()[_PLACE_VALUE[:players] @ checked, dealer, :players].tolist())
