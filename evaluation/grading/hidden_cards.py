"""Other cards that the opponent might have held, so that the ones it did hold add less luck.

This is AIVAT's averaging over a known player's cards (arXiv 1612.06915). Rejection sampling makes
it exact without the player's probabilities, which the scripted levels do not give.
"""

import numpy as np

from ...agents.base import BatchAgent
from ...agents.search.simulation import Player, copies, step_rows
from ...env import View
from ...env.core import bits
from ...env.core.chance import mix, pick
from ...env.core.engine import deal, unseen_by
from ...env.core.state import PLAYING, STATE, States
from ...env.support.jit import compiled
from ...env.view import action_of

TRIES = 600
_MOST_KEYS = 1_000


def keys_behind(
    player: Player,
    states: np.ndarray,
    rows: np.ndarray,
    moves: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """A random key for each state. In `rows`, it is one with which `player` makes that move.

    With such a key a slip happens again, which chance alone would seldom bring about.
    """
    keys = np.zeros(len(states), dtype=np.int64)
    for _ in range(_MOST_KEYS):
        if len(rows):
            keys[rows] = rng.integers(2**62, size=len(rows))
            rows = rows[player.act_rows(states, rows, keys[rows]) != moves[rows]]
    return keys


def lookalikes(
    state: np.ndarray,
    view: View,
    opponent: BatchAgent,
    keys: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """`count` states that look the same to `view`, and are as likely, among them the true `state`.

    Each try deals the hand again with the unseen cards in other places. It is kept if `opponent`,
    given the `keys` behind the hand's moves, makes every move that it really made.
    """
    states = copies(state, 1 + (TRIES if opponent.quick else TRIES // 2))
    _deal_again(states[1:], view.seat, int(rng.integers(2**62)))
    asked = list(zip(view.history, keys, strict=True))

    def replayed(tries: np.ndarray, throws: bool) -> np.ndarray:
        """Play the hand in `tries`, and return the rows that fit the throws, or the other moves."""
        rows = np.flatnonzero(tries["table"]["ending"] == PLAYING)
        for move, key in asked:
            action = action_of(move)
            if move.seat != view.seat and (move.kind == "throw") == throws and len(rows):
                rows = rows[opponent.act_rows(tries, rows, np.full(len(rows), key)) == action]
            rows = rows[: step_rows(tries, rows, np.full(len(rows), action))]
        return rows

    # A throw is far quicker to ask about than a knock, and rules out more.
    likely, kept = 1 + replayed(copies(states[1:], 1), throws=True), [state]
    for start in range(0, len(likely), 2 * count):
        if sum(map(len, kept)) < count:
            tries = states.take(likely[start : start + 2 * count])
            kept.append(tries.take(replayed(tries, throws=False)))
    return np.resize(np.concatenate(kept, dtype=STATE), count)


@compiled
def _deal_again(states: States, viewer: int, key: int) -> None:
    for row in range(len(states)):
        state, own_key = states[row], mix(key, row)
        unseen = left = unseen_by(state.table, state.hands[viewer])
        for place in range(52 - bits.count(state.table.pack), 52):
            if unseen >> state.deck[place] & 1:
                state.deck[place] = pick(left, mix(own_key, place))
                left ^= 1 << state.deck[place]
        state.deals = 0  # So that the hand on the table does not enter the journal.
        deal(state)
