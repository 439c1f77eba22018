"""What the network is trained towards, worked out in compiled code from a rollout."""

import numpy as np

from ..env.bits import count
from ..env.engine import left_of, seats_in
from ..env.jit import compiled, kernel
from ..env.state import MAX_PLAYERS, States, Table
from ..env.win_chance import PLACE_VALUE, lives_index


@kernel
def _chance_if_paid_by(table: Table, payer: int, chances: np.ndarray) -> float:
    index = lives_index(table.lives) - PLACE_VALUE[payer]
    return chances[index, left_of(table, table.dealer), table.to_move]


@compiled
def stakes(states: States, chances: np.ndarray, out: np.ndarray) -> None:
    """The mover's winning chance if another seat pays for this hand, less that if it pays."""
    for row in range(len(states)):
        table = states[row].table
        spared, others = 0.0, 0
        for seat in range(table.players):
            if table.lives[seat] and seat != table.to_move:
                spared, others = spared + _chance_if_paid_by(table, seat, chances), others + 1
        out[row] = max(spared / others - _chance_if_paid_by(table, table.to_move, chances), 1e-4)


@compiled
def rivals(states: States, out: np.ndarray) -> None:
    """How many others are still in."""
    for row in range(len(states)):
        out[row] = count(seats_in(states[row].table)) - 1


@compiled
def advantages(
    seats: np.ndarray,
    values: np.ndarray,
    rewards: np.ndarray,
    scales: np.ndarray,
    done: np.ndarray,
    luck: np.ndarray,
    rivals: np.ndarray,
    gae_lambda: float,
    out: np.ndarray,
) -> None:
    """GAE along each seat's own decisions, all [step, game]. NaN where nothing follows yet.

    A draw's `luck` is taken out of the mover's result, and given back to its `rivals` in shares.
    """
    for game in range(seats.shape[1]):
        for seat in range(MAX_PLAYERS):
            ahead, paid, unearned = np.nan, False, 0.0
            for step in range(len(seats) - 1, -1, -1):
                if done[step, game] and seat < rewards.shape[2]:
                    ahead, paid, unearned = rewards[step, game, seat], True, 0.0
                if seats[step, game] != seat:
                    unearned -= luck[step, game] / rivals[step, game]
                    continue
                value, result = values[step, game], ahead / scales[step, game] if paid else ahead
                advantage = out[step, game] = result - unearned - luck[step, game] - value
                ahead = value + (0 if np.isnan(advantage) else gae_lambda * advantage)
                paid, unearned = False, 0.0
