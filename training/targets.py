"""What the network is trained towards, worked out in compiled code from a rollout."""

import numpy as np

from ..env.bits import count
from ..env.compact_encoding import suit_order
from ..env.engine import left_of, seats_in
from ..env.jit import compiled, kernel
from ..env.scoring import half_points, suit_total
from ..env.state import MAX_PLAYERS, States, Table
from ..env.win_chance import PLACE_VALUE, lives_index

HAND_FACTS = 5 * (MAX_PLAYERS - 1)
"""For each other player, its score and its four suit totals."""


@compiled
def hidden_hands(states: States, out: np.ndarray) -> None:
    """What the mover's opponents hold. The network learns to guess it, and is never shown it."""
    for row in range(len(states)):
        state = states[row]
        table, seat = state.table, state.table.to_move
        order = suit_order(table, seat, state.hands[seat])
        for index in range(HAND_FACTS):
            out[row, index] = 0
        for other in range(count(seats_in(table)) - 1):
            seat = left_of(table, seat)
            hand = state.hands[seat]
            out[row, 5 * other] = (half_points(hand, table.triple) - 44) / 12
            for place in range(4):
                out[row, 5 * other + 1 + place] = suit_total(hand, order >> 2 * place & 3) / 21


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
def advantages(
    seats: np.ndarray,
    values: np.ndarray,
    rewards: np.ndarray,
    scales: np.ndarray,
    done: np.ndarray,
    gae_lambda: float,
    out: np.ndarray,
) -> None:
    """GAE along each seat's own decisions, all [step, game]. NaN where nothing follows yet."""
    for game in range(seats.shape[1]):
        for seat in range(MAX_PLAYERS):
            ahead, paid = np.nan, False
            for step in range(len(seats) - 1, -1, -1):
                if done[step, game] and seat < rewards.shape[2]:
                    ahead, paid = rewards[step, game, seat], True
                if seats[step, game] == seat:
                    value = values[step, game]
                    advantage = (ahead / scales[step, game] if paid else ahead) - value
                    out[step, game] = advantage
                    ahead, paid = (
                        value + (0 if np.isnan(advantage) else gae_lambda * advantage),
                        False,
                    )
