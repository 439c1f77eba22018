"""A quick, sensible player for imagined hands, and playing such hands to the end."""

from ...env.core.cards import KNOCK, TAKE, THROW
from ...env.core.engine import may_knock, pile_top, step, unseen_by
from ...env.core.outlook import score_with
from ...env.core.scoring import THIRTY_ONE, half_points
from ...env.core.state import PLAYING, State, Table
from ...env.support.jit import inlined, kernel
from .habits import draw_or_show, greedy_throw, take_margin, throwable

# The score that is usually worth a knock, in the first round, the second, and so on.
_USUAL_KNOCK = (19, 21, 23, 25, 26, 27, 27, 28)


@kernel
def usual_knock(table: Table, turn: int) -> int:
    """In half points."""
    return 2 * _USUAL_KNOCK[min(turn // table.still_in, len(_USUAL_KNOCK) - 1)]


@inlined
def quick_move(table: Table, hand: int) -> int:
    if table.throwing:
        return THROW + greedy_throw(hand, throwable(table, hand), table.triple)
    now, top = half_points(hand, table.triple), pile_top(table)
    taking = score_with(hand, top, now, table.triple)
    if taking < THIRTY_ONE and may_knock(table) and now >= usual_knock(table, table.turns):
        return KNOCK
    if taking > now and take_margin(hand, top, unseen_by(table, hand), table.triple) > 0:
        return TAKE
    return draw_or_show(table)


@kernel
def play_out(state: State, action: int) -> None:
    """Play `action`, and then the rest of the hand."""
    table = state.table
    while True:
        step(state, action)
        if table.ending != PLAYING:
            return
        action = quick_move(table, state.hands[table.to_move])


@kernel
def payoff(table: Table, seat: int, rivals: int) -> float:
    """A finished hand in lives: the others' average loss, less the seat's own."""
    others = -table.lost[seat]
    for each in range(table.players):
        others += table.lost[each]
    return others / rivals - table.lost[seat]
