"""Compiled loops that start, step and pay many games at once."""

from typing import Annotated

import numpy as np

from ..core.cards import NUM_ACTIONS
from ..core.chance import below, mix, pick
from ..core.engine import deal, deal_on, legal_now, shuffle, start, step
from ..core.rewards import WIN, pay, potential
from ..core.state import MAX_PLAYERS, NOBODY, PLAYING, Setup, State, States
from ..support.jit import compiled, fetch_ahead, inlined, int64, kernel
from ..support.structs import Int64, Records, dtype_of


class Ledger:
    """What a batch remembers about one of its games, beside the game itself."""

    key: Int64
    episodes: Int64  # Drawn from `key` so far.
    begun: Int64  # Episodes under any key, so that it tells each from the last.
    kind: Int64  # The row of `kinds` in play.
    paid: Annotated[np.ndarray, "f8", MAX_PLAYERS]  # The potentials that rewards have covered.
    fresh: Int64  # No step yet, so a dealt 31 may still be unpaid.


class Settings:
    reward: Int64
    one_hand: Int64
    random_lives: Int64


class Kind:
    """One of the kinds of table that an episode is drawn from."""

    setup: Setup
    players: Int64


LEDGER, SETTINGS, KIND = dtype_of(Ledger), dtype_of(Settings), dtype_of(Kind)


@kernel
def _open(
    state: State,
    ledger: Ledger,
    key: int,
    kinds: Records[Kind],
    settings: Settings,
    chances: np.ndarray,
) -> None:
    table = state.table
    ledger.kind = kind = below(mix(key, -2), len(kinds))
    players, full = kinds[kind].players, kinds[kind].setup.lives
    for seat in range(players):
        lives = 1 + below(mix(key, -3 - seat), full) if settings.random_lives else full
        table.lives[seat] = lives
    start(state, players, kinds[kind].setup, NOBODY, key)
    reward, paid = settings.reward, ledger.paid
    for seat in range(players):  # What rewards count from.
        paid[seat] = 0.0 if reward == WIN else potential(table, seat, reward, chances, NOBODY)
    shuffle(state)
    deal(state)
    ledger.fresh, ledger.begun = 1, ledger.begun + 1


@inlined
def _deal_on(state: State, settings: Settings, ended: States, row: int) -> None:
    """If there is room in `ended`, the hand on the table is copied there first."""
    if len(ended):
        ended[row] = state
    if not settings.one_hand:
        deal_on(state)


@compiled
def begin(
    states: States,
    rows: np.ndarray,
    keys: np.ndarray,
    ledgers: Records[Ledger],
    kinds: Records[Kind],
    settings: Records[Settings],
    chances: np.ndarray,
    ended: States,
) -> None:
    """Start an episode in each of `rows`: from `keys`, or else the next that has a move."""
    for index in range(len(rows)):
        state, ledger = states[rows[index]], ledgers[rows[index]]
        while True:
            key = keys[index] if len(keys) else mix(ledger.key, ledger.episodes)
            ledger.episodes += 1
            _open(state, ledger, key, kinds, settings[0], chances)
            _deal_on(state, settings[0], ended, rows[index])
            if len(keys) or state.table.ending == PLAYING:
                break


@compiled
def play(
    states: States,
    rows: np.ndarray,
    actions: np.ndarray,
    ledgers: Records[Ledger],
    settings: Records[Settings],
    chances: np.ndarray,
    rewards: np.ndarray,
    done: np.ndarray,
    hand_done: np.ndarray,
    ended: States,
) -> int:
    """Play one action in each of `rows`, add to its rewards, and count the forfeits."""
    forfeits = 0
    for index in range(len(rows)):
        row = rows[index]
        fetch_ahead(states, rows, index)
        state, ledger = states[row], ledgers[row]
        table, offender = state.table, int64(NOBODY)
        if legal_now(state) >> actions[index] & 1:
            step(state, actions[index])
        else:
            offender, forfeits = table.to_move, forfeits + 1
        hand_done[row] = table.ending != PLAYING or offender != NOBODY
        if hand_done[row] or ledger.fresh:
            _deal_on(state, settings[0], ended, row)
            pay(table, settings[0].reward, chances, offender, ledger.paid, rewards[row])
            ledger.fresh = 0
        done[row] = table.ending != PLAYING or offender != NOBODY
    return forfeits


@compiled
def first_illegal(states: States, rows: np.ndarray, actions: np.ndarray) -> int:
    for index in range(len(rows)):
        action = actions[index]
        if not (0 <= action < NUM_ACTIONS and legal_now(states[rows[index]]) >> action & 1):
            return index
    return -1


@compiled
def pick_allowed(masks: np.ndarray, key: int, actions: np.ndarray) -> None:
    """One random action from each mask. The masks come as words of eight entries each."""
    for index in range(len(masks)):
        allowed = 0
        for word in range(masks.shape[1]):
            # The product gathers the low bit of each of eight bytes into its top byte.
            allowed |= (masks[index, word] * 0x0102040810204080 >> 56 & 255) << 8 * word
        actions[index] = pick(allowed, mix(key, index)) if allowed else 0
