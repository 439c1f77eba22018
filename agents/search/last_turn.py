"""The last turn of a hand, solved: every card that could be drawn, and the best throw after it."""

from collections.abc import Sequence

import numpy as np

from ...env import View
from ...env.core.bits import nth
from ...env.core.cards import DRAW, TAKE
from ...env.core.engine import legal_now, step
from ...env.core.state import PLAYING, STATE, States
from ...env.support.jit import compiled
from .comparison import Comparison
from .deals import as_read_by
from .public_states import next_seat
from .ranges import Tracker, scores
from .rivals import rivals
from .simulation import Outcomes, copies, outcomes_of

RECENT_MOVES = 16
"""Of both players together. Weighing every hand is slow, so this looks less far back."""
_CARDS = np.arange(52)


def is_last_turn(view: View) -> bool:
    """Somebody has knocked, and nobody else moves before the hands are shown."""
    return view.knocker == next_seat(view)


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


def solve(deals: np.ndarray, in_stock: np.ndarray, actions: Sequence[int]) -> Outcomes:
    """`in_stock` is [deal, card]: the deal's weight, shared among the cards that it could draw.

    A throw is chosen for all of the deals at once, so it uses no card that the mover cannot see.
    """
    weights = in_stock.sum(axis=1)

    def best_ending(action: int, card: int, by: np.ndarray) -> np.ndarray:
        endings = np.empty((4 if action == DRAW else 3 if action == TAKE else 1, 4, len(deals)))
        for throw, found in enumerate(endings):
            _finish(states := copies(deals, 1), action, card, throw)
            found[:] = outcomes_of(states, deals)
        return endings[(endings[:, 0] @ by).argmax()]

    def value(action: int) -> np.ndarray:
        if action != DRAW:
            return best_ending(action, 0, weights)
        cards = np.flatnonzero(in_stock.any(axis=0)).tolist()
        shares = in_stock / weights[:, None]
        return np.sum([best_ending(DRAW, c, in_stock[:, c]) * shares[:, c] for c in cards], axis=0)

    return Outcomes(*np.stack([value(action) for action in actions], axis=1))


def solve_sampled(batches: dict[int, np.ndarray], actions: Sequence[int]) -> Comparison:
    """Over each rival's batch of deals, by the rival's number."""
    deals = np.concatenate(list(batches.values()), dtype=STATE)
    size = int(deals["table"]["stock_size"][0])
    in_stock = np.zeros((len(deals), 52)) if size else np.ones((len(deals), 52))
    np.put_along_axis(in_stock, deals["deck"][:, 52 - size :].astype(np.int64), 1, axis=1)
    against = np.repeat(list(batches), [len(each) for each in batches.values()])
    return Comparison(tuple(actions), solve(deals, in_stock, actions), against)


def solve_for_two(view: View, actions: Sequence[int]) -> Comparison:
    """Over every hand that the knocker could hold. Each rival's reading is one column."""
    now, columns, readers = view.states(), {}, [rival.reader for rival in rivals()]
    placed = {*view.hand, *view.pile}
    free = np.isin(_CARDS, [card for card in view.rules.cards if card not in placed])
    for reader in dict.fromkeys(readers):
        held = Tracker(as_read_by(reader), RECENT_MOVES).range_in(view)
        # Hands of one score end alike, so one deal stands for them all.
        _, firsts, kinds = np.unique(
            scores(held.hands, view.rules.triple), return_index=True, return_inverse=True
        )
        deals = copies(now, len(firsts))
        deals["hands"][:, view.knocker] = held.hands[firsts]
        drawable = free & (held.hands[:, None] >> _CARDS & 1 == 0) | (view.stock_size == 0)
        in_stock = (kinds == np.arange(len(firsts))[:, None]) * held.weights @ drawable
        weights = in_stock.sum(axis=1)
        columns[reader] = np.array(solve(deals, in_stock, actions)) @ weights / weights.sum()
    outcomes = Outcomes(*np.stack([columns[reader] for reader in readers], axis=2).clip(0, 1))
    return Comparison(tuple(actions), outcomes, np.arange(len(readers)), solved=True)
