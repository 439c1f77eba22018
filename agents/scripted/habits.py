"""Ways of handling cards that the levels share. Scores are in half points."""

from ...env.core.bits import VALUE, count, first, without_first
from ...env.core.cards import DRAW, SHOW, TAKE, THROW
from ...env.core.chance import below, mix, pick
from ...env.core.engine import legal, pile_top
from ...env.core.outlook import draw_gain, score_with
from ...env.core.scoring import THIRTY_ONE, half_points
from ...env.core.state import Table
from ...env.support.jit import kernel

NO_ACTION = -1


@kernel
def throwable(table: Table, hand: int) -> int:
    return legal(table, table.to_move, hand) >> THROW


@kernel
def draw_or_show(table: Table) -> int:
    return DRAW if table.stock_size else SHOW


@kernel
def greedy_throw(hand: int, choices: int, triple: int) -> int:
    """The card among `choices` whose throw leaves the best score; of equals, the lowest."""
    best = -1
    while choices:
        card = first(choices)
        # One maximum over (score, cheapness, card), packed into bit fields.
        best = max(best, half_points(hand ^ 1 << card, triple) << 10 | 11 - VALUE[card] << 6 | card)
        choices = without_first(choices)
    return best & 63


@kernel
def move_to_31(table: Table, hand: int) -> int:
    """The take or throw that makes 31, or NO_ACTION."""
    if not table.throwing:
        reached = score_with(hand, pile_top(table), 0, 0)
        return TAKE if reached == THIRTY_ONE else NO_ACTION
    card = greedy_throw(hand, throwable(table, hand), 0)
    return THROW + card if half_points(hand ^ 1 << card, 0) == THIRTY_ONE else NO_ACTION


@kernel
def take_margin(hand: int, card: int, unseen: int, triple: int) -> float:
    """By how much taking `card` beats the average draw."""
    now = half_points(hand, triple)
    return score_with(hand, card, now, triple) - now - draw_gain(hand, unseen, triple)


@kernel
def slips(key: int, one_in: int) -> bool:
    return below(mix(key, -1), one_in) == 0


@kernel
def careless(table: Table, hand: int, avoiding: int, key: int) -> int:
    """A random draw, take or throw, outside the set of actions `avoiding`."""
    openings = 1 << TAKE | 1 << draw_or_show(table)
    choices = throwable(table, hand) << THROW if count(hand) == 4 else openings
    return pick(choices & ~avoiding, mix(key, -2))
