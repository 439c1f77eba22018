"""Each seat's chance of winning the game, from the lives and the dealer alone.

Hands are taken as independent, with outcomes as frequent as between strong, equal players.
A table of chances has one entry for each standing: a seat's lives beside the others'. With up to
`NARROW` players still in, a standing includes their order and the dealer. In a crowd it does not.
"""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..support.checks import items, whole_number
from ..support.jit import compiled, kernel
from .state import MAX_LIVES, MAX_PLAYERS, NARROW, States, Table

# By players still in, and place after the dealer: makes 31, pays one life, pays two.
# Measured with benchmarks/hand_outcomes.py. They define a reward, so they are frozen.
_BY_PLACE = {
    2: [[0.083, 0.314, 0.052], [0.072, 0.441, 0.039]],
    3: [[0.054, 0.204, 0.027], [0.045, 0.294, 0.016], [0.04, 0.352, 0.012]],
    4: [[0.037, 0.154, 0.012], [0.028, 0.212, 0.012], [0.023, 0.257, 0.009], [0.023, 0.299, 0.005]],
}
# For five to nine still in, the same over all places.
_IN_A_CROWD = [
    [0.0165, 0.2, 0.0043],
    [0.0138, 0.172, 0.0025],
    [0.0122, 0.149, 0.0016],
    [0.0109, 0.134, 0.0009],
    [0.0098, 0.122, 0.0006],
]
_BASE = MAX_LIVES + 1
_ORDERED = _BASE**NARROW * NARROW
_OTHERS = MAX_PLAYERS - 1
_WAYS = np.array([[math.comb(n, k) for k in range(MAX_PLAYERS)] for n in range(_BASE + _OTHERS)])
_STANDINGS = _ORDERED + _BASE * math.comb(MAX_LIVES + _OTHERS, _OTHERS)


def packed(lives: Sequence[int]) -> int:
    """Every seat's lives in one number, four bits each."""
    return sum(int(each) << 4 * seat for seat, each in enumerate(lives))


@kernel
def lives_at(table: Table) -> int:
    """The table's lives, `packed`."""
    lives = 0
    for seat in range(table.players):
        lives |= table.lives[seat] << 4 * seat
    return lives


@kernel
def _of(lives: int, seat: int) -> int:
    return lives >> 4 * seat & 15


@kernel
def _in_a_crowd(lives: int, seat: int) -> int:
    """The standing without the order of the seats: the others' sorted lives have a rank."""
    tally = rank = placed = 0
    for other in range(MAX_PLAYERS):
        tally += (other != seat) << 4 * _of(lives, other)
    for value in range(_BASE):
        for _ in range(_of(tally, value)):
            rank, placed = rank + _WAYS[value + placed, placed + 1], placed + 1
    return _ORDERED + _BASE * rank + _of(lives, seat)


@kernel
def standing(lives: int, dealer: int, seat: int) -> int:
    """A seat's entry in a table of chances, from `packed` lives. One that is out has entry 0."""
    if not _of(lives, seat):
        return 0
    index = still_in = dealer_place = 0
    for step in range(MAX_PLAYERS):
        other = seat + step - MAX_PLAYERS * (seat + step >= MAX_PLAYERS)
        if _of(lives, other):
            index, still_in = _BASE * index + _of(lives, other), still_in + 1
        if other == dealer:
            dealer_place = still_in - 1
    return NARROW * index + dealer_place if still_in <= NARROW else _in_a_crowd(lives, seat)


@compiled
def standing_of(lives: int, dealer: int, seat: int) -> int:
    """`standing`, from Python."""
    return standing(lives, dealer, seat)


@compiled
def _standings(states: States, seat: int, out: np.ndarray) -> None:
    for row in range(len(states)):
        out[row] = standing(lives_at(states[row].table), states[row].table.dealer, seat)


def standings(states: np.ndarray, seat: int) -> np.ndarray:
    """A seat's standing after each of these finished hands."""
    _standings(states.reshape(-1), seat, found := np.empty(states.size, np.int64))
    return found.reshape(states.shape)


@compiled
def _solve(tables: np.ndarray, outcomes: np.ndarray, ordered: bool, chances: np.ndarray) -> None:
    """Seat 0's chances. Every hand costs a life, so each entry needs only those of fewer lives."""
    players, all_pay = len(outcomes), 0
    for seat in range(players):
        all_pay += 1 << 4 * seat
    for lives in tables:
        for dealer in range(players if ordered else 1):
            chance = total = 0.0
            for place in range(players):
                seat = (dealer + 1 + place) % players
                one, two = 1 << 4 * seat, min(_of(lives, seat), 2) << 4 * seat
                for outcome, paid in enumerate((all_pay - one, one, two)):
                    after, weight, turn = lives - paid, outcomes[place, outcome], dealer + 1
                    while not _of(after, turn % players):
                        turn += 1
                    later = standing(after, turn % players, 0) if ordered else _in_a_crowd(after, 0)
                    chance, total = chance + weight * chances[later], total + weight
            entry = standing(lives, dealer, 0) if ordered else _in_a_crowd(lives, 0)
            chances[entry] = chance / total


@functools.cache
def _chances(crowded: bool) -> np.ndarray:
    chances, some = np.zeros(_STANDINGS), range(1, _BASE)
    chances[NARROW : NARROW * _BASE : NARROW] = chances[_ORDERED + 1 : _ORDERED + _BASE] = 1
    for players, outcomes in _BY_PLACE.items():
        tables = sorted(map(packed, itertools.product(some, repeat=players)))
        _solve(np.array(tables, np.int64), np.array(outcomes), True, chances)
    means = [*(np.mean(each, axis=0) for each in _BY_PLACE.values()), *_IN_A_CROWD]
    for players, outcomes in enumerate(means if crowded else (), 2):
        others = map(packed, itertools.combinations_with_replacement(some, players - 1))
        tables = np.add.outer(np.fromiter(others, np.int64) << 4, some).ravel()
        _solve(tables, np.tile(outcomes, (players, 1)), False, chances)
    return chances


def chance_table(players: int) -> np.ndarray:
    """By `standing`, for tables of up to this many seats."""
    return _chances(players > NARROW)


def win_chances(lives: Sequence[int], dealer: int) -> tuple[float, ...]:
    """Each seat's chance of winning, before `dealer` deals a hand."""
    checked = [whole_number(each, "lives", 0, MAX_LIVES) for each in items(lives, "lives")]
    players = whole_number(len(checked), "the number of seats", 2, MAX_PLAYERS)
    dealer = whole_number(dealer, "dealer", 0, players - 1)
    entries = [standing_of(packed(checked), dealer, seat) for seat in range(players)]
    return tuple(chance_table(players)[entries].tolist())
