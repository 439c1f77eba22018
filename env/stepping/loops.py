"""Compiled loops that start, step and pay many games at once."""

import numpy as np

from ..core.chance import below, mix, pick
from ..core.engine import deal, deal_on, legal_now, shuffle, start, step
from ..core.rewards import opening, standing
from ..core.state import MAX_PLAYERS, NOBODY, PLAYING, State, States
from ..support.jit import compiled, int64, kernel

# What a batch remembers about each of its games, beside the game itself.
LEDGER = np.dtype(
    [
        ("key", "i8"),
        ("episodes", "i8"),
        ("paid", "f8", (MAX_PLAYERS,)),  # The standings that rewards have covered so far.
        ("fresh", "i8"),  # No step yet, so a dealt 31 may still be unpaid.
    ]
)
SETTINGS = np.dtype([("reward", "i8"), ("one_hand", "i8"), ("random_lives", "i8")])
# The columns of `tables`, which lists the kinds of table that an episode is drawn from.
PLAYERS, LIVES, TRIPLE = range(3)


@kernel
def _begin(
    state: State, ledger: State, tables: np.ndarray, settings: State, chances: np.ndarray
) -> None:
    table = state.table
    while True:  # An episode never opens finished.
        key = mix(ledger.key, ledger.episodes)
        ledger.episodes += 1
        kind = below(mix(key, -2), len(tables))
        players, full = tables[kind, PLAYERS], tables[kind, LIVES]
        for seat in range(MAX_PLAYERS):
            lives = 1 + below(mix(key, -3 - seat), full) if settings.random_lives else full
            table.lives[seat] = lives if seat < players else 0
        start(state, players, tables[kind, TRIPLE], int64(NOBODY), key)
        for seat in range(players):
            ledger.paid[seat] = opening(table, seat, settings.reward, chances)
        shuffle(state)
        deal(state)
        if not settings.one_hand:
            deal_on(state)
        if table.ending == PLAYING:
            ledger.fresh = 1
            return


@compiled
def begin(
    states: States,
    rows: np.ndarray,
    ledgers: States,
    tables: np.ndarray,
    settings: np.ndarray,
    chances: np.ndarray,
) -> None:
    """Start the next episode in each of `rows`."""
    for row in rows:
        _begin(states[row], ledgers[row], tables, settings[0], chances)


@compiled
def play(
    states: States,
    rows: np.ndarray,
    actions: np.ndarray,
    ledgers: States,
    settings: np.ndarray,
    chances: np.ndarray,
    rewards: np.ndarray,
    done: np.ndarray,
) -> int:
    """Play one action in each of `rows`, add to its rewards, and count the forfeits."""
    forfeits = 0
    for index in range(len(rows)):
        row = rows[index]
        state, ledger = states[row], ledgers[row]
        table, offender = state.table, int64(NOBODY)
        if legal_now(state) >> actions[index] & 1:
            step(state, actions[index])
        else:
            offender, forfeits = table.to_move, forfeits + 1
        if table.ending != PLAYING or offender != NOBODY or ledger.fresh:
            if not settings[0].one_hand:
                deal_on(state)
            for seat in range(table.players):
                now = standing(table, seat, settings[0].reward, chances, offender)
                rewards[row, seat] += now - ledger.paid[seat]
                ledger.paid[seat] = now
            ledger.fresh = 0
        done[row] = table.ending != PLAYING or offender != NOBODY
    return forfeits


@compiled
def first_illegal(states: States, rows: np.ndarray, actions: np.ndarray) -> int:
    for index in range(len(rows)):
        if not legal_now(states[rows[index]]) >> actions[index] & 1:
            return index
    return -1


@compiled
def first_outside(actions: np.ndarray, limit: int) -> int:
    for index in range(len(actions)):
        if np.uint64(actions[index]) >= np.uint64(limit):
            return index
    return -1


@compiled
def movers(states: States, rows: np.ndarray, seats: np.ndarray) -> None:
    for index in range(len(rows)):
        seats[index] = states[rows[index]].table.to_move


@compiled
def pick_allowed(masks: np.ndarray, key: int, actions: np.ndarray) -> None:
    """One random action from each mask. The masks come as words of eight entries each."""
    for index in range(len(masks)):
        allowed = 0
        for word in range(masks.shape[1]):
            allowed |= (masks[index, word] * 0x0102040810204080 >> 56 & 255) << 8 * word
        actions[index] = pick(allowed, mix(key, index)) if allowed else 0
