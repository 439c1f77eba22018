"""Returns and advantages, in compiled code. `docs/trainer.md` gives the equations.

Figures for several players go by place: the mover, then the others who are in, in order of play.
"""

import numpy as np

from ...env.core.bits import count
from ...env.core.cards import DRAW
from ...env.core.engine import left_of, seats_in
from ...env.core.state import NOBODY, States, Table
from ...env.core.win_chance import lives_at, standing
from ...env.encodings.compact import ACTIONS
from ...env.support.jit import compiled, kernel
from .privileged import CARD_FACTS, CONTROLS


@compiled
def seating(states: States, alone: np.ndarray, out: np.ndarray) -> None:
    """The learner's seats by place, and NOBODY for the rest. Where it is `alone`, it has one."""
    for row in range(len(states)):
        table = states[row].table
        seat, seated = table.to_move, 1 if alone[row] else count(seats_in(table))
        for place in range(out.shape[1]):
            out[row, place] = seat if place < seated else NOBODY
            seat = left_of(table, seat)


@kernel
def _stake(table: Table, seat: int, chances: np.ndarray) -> float:
    lives, dealer = lives_at(table), left_of(table, table.dealer)
    spared, others = 0.0, 0
    for payer in range(table.players):
        if table.lives[payer] and payer != seat:
            spared += chances[standing(lives - (1 << 4 * payer), dealer, seat)]
            others += 1
    return max(spared / others - chances[standing(lives - (1 << 4 * seat), dealer, seat)], 1e-4)


@compiled
def stakes(states: States, seats: np.ndarray, chances: np.ndarray, out: np.ndarray) -> None:
    """Each seat's winning chance if another pays for this hand, less that if it pays."""
    for row in range(len(states)):
        for place in range(out.shape[1]):
            if seats[row, place] != NOBODY:
                out[row, place] = _stake(states[row].table, seats[row, place], chances)


@compiled
def control_terms(
    probs: np.ndarray,
    actions: np.ndarray,
    coefficients: np.ndarray,
    controls: np.ndarray,
    advantages: np.ndarray,
    out: np.ndarray,
) -> None:
    """Complete `controls` with the moves that were sampled, and sum them for each place.

    `advantages` gets what the critic expects each move to bring the mover, above the policy's mean.
    """
    for row in range(len(actions)):
        control, worths, mean = controls[row], coefficients[row, 0, CARD_FACTS:], 0.0
        if actions[row] != DRAW:
            for index in range(CARD_FACTS):
                control[index] = 0
        for move in range(ACTIONS):
            mean += probs[row, move] * worths[move]
        for move in range(ACTIONS):
            control[CARD_FACTS + move] = (move == actions[row]) - probs[row, move]
            advantages[row, move] = worths[move] - mean
        for place in range(out.shape[1]):
            term = np.float32(0)
            for index in range(CONTROLS):
                term += coefficients[row, place, index] * control[index]
            out[row, place] = term


@compiled
def lambda_returns(
    seats: np.ndarray,
    values: np.ndarray,
    terms: np.ndarray,
    rewards: np.ndarray,
    scales: np.ndarray,
    done: np.ndarray,
    gae_lambda: float,
    ahead: np.ndarray,
    out: np.ndarray,
) -> None:
    """[step, game, place]: the λ-return that follows each step, less later control terms.

    λ applies at a seat's own decisions. `ahead` is [game, seat], and comes full of NaN, which
    stays in a return until the hand's end or such a decision follows it.
    """
    for step in range(len(seats) - 1, -1, -1):
        for game in range(seats.shape[1]):
            for place in range(seats.shape[2]):
                seat, value = seats[step, game, place], values[step, game, place]
                if seat == NOBODY:
                    out[step, game, place] = np.nan
                    continue
                if done[step, game]:
                    ahead[game, seat] = rewards[step, game, seat] / scales[step, game, place]
                out[step, game, place] = ahead[game, seat]
                ahead[game, seat] -= terms[step, game, place]
                if place == 0:
                    error = ahead[game, seat] - value
                    ahead[game, seat] = value + (0 if np.isnan(error) else gae_lambda * error)
