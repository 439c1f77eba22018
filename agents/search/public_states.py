"""The table as it looked before each public move of a hand, without anybody's hidden cards."""

from collections.abc import Sequence

import numpy as np

from ...env import Move, View
from ...env.core.cards import THROW
from ...env.core.engine import deal, start, step
from ...env.core.state import STATE, Setup, State, States
from ...env.rules import Rules, setup_of
from ...env.support.jit import compiled, int64, kernel
from ...env.support.structs import Records
from ...env.view import action_of, first_pile_card


@kernel
def step_in_public(state: State, action: int) -> None:
    """Play a move on a table whose hands are unknown. A showdown then means nothing."""
    if action >= THROW:
        state.hands[state.table.to_move] = 1 << action - THROW
    step(state, action)


@compiled
def _replay(
    states: States,
    lives: bytes,
    setup: Records[Setup],
    dealer: int,
    upcard: int,
    actions: np.ndarray,
) -> None:
    for seat in range(len(lives)):
        states[0].table.lives[seat] = lives[seat]
    start(states[0], len(lives), setup[0], dealer, int64(0))
    for place in range(52):
        states[0].deck[place] = upcard  # Stands in for every card that nobody saw.
    deal(states[0])
    for index, action in enumerate(actions):
        states[index + 1] = states[index]
        step_in_public(states[index + 1], action)


def public_states(
    lives: Sequence[int], dealer: int, rules: Rules, upcard: int, moves: Sequence[Move]
) -> np.ndarray:
    """One state before each move, and one after the last. The moves must be possible ones."""
    states = np.zeros(len(moves) + 1, dtype=STATE)
    actions = np.array([action_of(move) for move in moves], dtype=np.int64)
    _replay(states, bytes(lives), setup_of(rules), dealer, upcard, actions)
    states["hands"], states["deck"] = 0, 0
    return states


def public_states_of(view: View) -> np.ndarray:
    """`public_states` for the hand that `view` is in."""
    upcard = first_pile_card(view)
    public = public_states(view.lives, view.dealer, view.rules, upcard, view.history)
    public["journal"] = view.states()["journal"]
    return public


def next_seat(view: View) -> int:
    """The first seat on the viewer's left that is still in."""
    seats = [seat for seat, lives in enumerate(view.lives) if lives]
    return next((seat for seat in seats if seat > view.seat), seats[0])
