"""The last turn of a hand, solved: every card that could be drawn, and the best throw after it."""

from collections.abc import Sequence

import numpy as np

from ...env import View
from ...env.core.bits import nth
from ...env.core.cards import DRAW, TAKE
from ...env.core.engine import legal_now, step
from ...env.core.state import PLAYING, States
from ...env.core.win_chance import chance_table
from ...env.support.jit import compiled
from .determinize import RECENT_MOVES, as_read_by
from .playouts import Outcomes, copies, judge
from .ranges import Tracker, scores
from .rivals import small_networks

_CARDS = np.arange(52)


def is_last_turn(view: View) -> bool:
    """Somebody has knocked, and nobody else moves before the hands are shown."""
    seats = [seat for seat, lives in enumerate(view.lives) if lives]
    return view.knocker == seats[(seats.index(view.seat) + 1) % len(seats)]


@compiled
def _finish(states: States, action: int, card: int, throw: int) -> None:
    """Play `action`, drawing `card` if it is a draw. Then play the `throw`-th legal throw."""
    for row in range(len(states)):
        state = states[row]
        if action == DRAW:
            state.deck[52 - state.table.stock_size] = card
        step(state, action)
        if state.table.ending == PLAYING:
            step(state, nth(legal_now(state), throw))


def solve(worlds: np.ndarray, in_stock: np.ndarray, actions: Sequence[int]) -> Outcomes:
    """`in_stock` is [world, card]: the world's weight, shared among the cards that it could draw.

    A throw is chosen for all of the worlds at once, so it uses no card that the mover cannot see.
    """
    seats, weights = worlds["table"]["to_move"].astype(np.int64), in_stock.sum(axis=1)

    def best_ending(action: int, card: int, by: np.ndarray) -> np.ndarray:
        endings = np.empty((4 if action == DRAW else 3 if action == TAKE else 1, 4, len(worlds)))
        for throw, found in enumerate(endings):
            _finish(states := copies(worlds, 1), action, card, throw)
            judge(states, seats, chance_table(), found)
        return endings[(endings[:, 0] @ by).argmax()]

    def value(action: int) -> np.ndarray:
        if action != DRAW:
            return best_ending(action, 0, weights)
        cards = np.flatnonzero(in_stock.any(axis=0)).tolist()
        shares = in_stock / weights[:, None]
        return np.sum([best_ending(DRAW, c, in_stock[:, c]) * shares[:, c] for c in cards], axis=0)

    return Outcomes(*np.stack([value(action) for action in actions], axis=1))


def solve_sampled(worlds: np.ndarray, actions: Sequence[int]) -> Outcomes:
    size = int(worlds["table"]["stock_size"][0])
    in_stock = np.zeros((len(worlds), 52)) if size else np.ones((len(worlds), 52))
    np.put_along_axis(in_stock, worlds["deck"][:, 52 - size :].astype(np.int64), 1, axis=1)
    return solve(worlds, in_stock, actions)


def solve_for_two(view: View, actions: Sequence[int]) -> Outcomes:
    """Over every hand that the knocker could hold. Each small network's reading is one column."""
    now, columns = view.states(), []
    placed = {*view.hand, *view.pile}
    free = np.isin(_CARDS, [card for card in view.rules.cards if card not in placed])
    for reader in small_networks():
        held = Tracker(as_read_by(reader), RECENT_MOVES).range_in(view)
        # Hands of one score end alike, so one world stands for them all.
        _, firsts, kinds = np.unique(
            scores(held.hands, view.rules.triple), return_index=True, return_inverse=True
        )
        worlds = copies(now, len(firsts))
        worlds["hands"][:, view.knocker] = held.hands[firsts]
        drawable = free & (held.hands[:, None] >> _CARDS & 1 == 0) | (view.stock_size == 0)
        in_stock = (kinds == np.arange(len(firsts))[:, None]) * held.weights @ drawable
        weights = in_stock.sum(axis=1)
        columns.append(np.array(solve(worlds, in_stock, actions)) @ weights / weights.sum())
    return Outcomes(*np.stack(columns, axis=2).clip(0, 1))
