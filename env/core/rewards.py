"""The rewards. Each is the change in a seat's potential, so totals are right by construction."""

import numpy as np

from ..support.checks import one_of
from ..support.jit import inlined
from .bits import count
from .engine import seats_in
from .state import NOBODY, Table
from .win_chance import chance_table, lives_at, standing

REWARDS = ("win", "lives", "win_chance")
WIN, LIVES, WIN_CHANCE = range(3)

_NO_CHANCES = np.zeros(0)


def reward_kind(name: str) -> int:
    return REWARDS.index(one_of(name, "reward", REWARDS))


def chances_for(kind: int, players: int) -> np.ndarray:
    """The table that `potential` needs for this reward."""
    return chance_table(players) if kind == WIN_CHANCE else _NO_CHANCES


@inlined
def potential(table: Table, seat: int, kind: int, chances: np.ndarray, offender: int) -> float:
    """What a seat has earned so far. `offender` is the seat that has forfeited, or NOBODY."""
    if kind == LIVES:
        return 0.0 if seat == offender else float(table.lives[seat])
    share = 1 / (table.players - 1)
    if table.lives[seat] == 0:
        return -share if kind == WIN else 0.0
    still_in = count(seats_in(table))
    if seat == offender:
        return -1.0 if kind == WIN else 0.0
    if kind == WIN_CHANCE:
        own = chances[standing(lives_at(table), table.dealer, seat)]
        if offender == NOBODY:
            return own
        return own + chances[standing(lives_at(table), table.dealer, offender)] / (still_in - 1)
    if offender == NOBODY:
        return 1.0 if seat == table.winner else 0.0
    return (1 + (table.players - still_in) * share) / (still_in - 1)


@inlined
def pay(
    table: Table, kind: int, chances: np.ndarray, offender: int, paid: np.ndarray, owed: np.ndarray
) -> None:
    """Add to `owed` what each seat has earned beyond `paid`, and bring that up to date."""
    for seat in range(table.players):
        now = potential(table, seat, kind, chances, offender)
        owed[seat] += now - paid[seat]
        paid[seat] = now
