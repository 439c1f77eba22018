"""How Hard and Expert sample the other hands."""

from ...env.core.bits import SUIT, count, first, ranks_in, without_first
from ...env.core.cards import DRAW, KNOCK
from ...env.core.chance import mix, pick, uniform
from ...env.core.engine import unseen_by
from ...env.core.sampling import could_hold, fill_hand, stack_stock
from ...env.core.scoring import best_of_four, half_points
from ...env.core.state import KIND, NARROW, NO_CARD, OFFERED, SEAT, THROWN, State, Table
from ...env.support.jit import kernel
from .habits import greedy_throw, take_margin
from .playouts import usual_knock

_MOST_DRAWS = 12
_MOST_TRIES = 24


@kernel
def _built_up(table: Table, seat: int, draws: int, unseen: int, key: int) -> int:
    """A hand around the seat's known takes, improved by as many draws as the seat has made."""
    known = table.known[seat]
    hand = fill_hand(known, 3, unseen, key)
    if known and hand != known and count(ranks_in(hand, SUIT[first(known)])) == 1:
        hand = fill_hand(known, 3, unseen, mix(key, -1))  # A take usually joins a card of its suit.
    for draw in range(draws if unseen & ~hand else 0):
        four = hand | 1 << pick(unseen & ~hand, mix(key, 3 + draw))
        hand = four ^ 1 << greedy_throw(four, four & ~known, table.triple)
    return hand


@kernel
def _knock_chance(table: Table, hand: int, turn: int) -> float:
    """Loose on purpose: other players knock earlier or later than usual."""
    if turn < table.knock_from:
        return 0.0
    above = half_points(hand, table.triple) - usual_knock(table, turn)
    return min(max(0.5 + above / 10, 0.02), 0.9)


@kernel
def _turn_fit(table: Table, seat: int, hand: int, turn: int, unseen: int) -> float:
    """How well `hand` explains a turn with a throw: that throw, no knock, and a card left."""
    triple, thrown, offered = table.triple, table.log[turn, THROWN], table.log[turn, OFFERED]
    four = hand | 1 << thrown
    regret = best_of_four(four, triple) - half_points(hand, triple)
    fit = 1.0 if regret == 0 else 0.05
    if (
        regret == 0
        and greedy_throw(four, four & ~table.known[seat] | 1 << thrown, triple) != thrown
    ):
        fit = 0.5
    drew = table.log[turn, KIND] == DRAW
    arrivals = four & ~table.known[seat] if drew else four & 1 << offered
    total, ways = 0.0, count(arrivals)
    while arrivals:  # Nobody saw which of the four cards was drawn.
        before = four ^ 1 << first(arrivals)
        wanted = take_margin(before, offered, unseen, triple) > 0
        total += (1 - _knock_chance(table, before, turn)) * (0.1 if wanted == drew else 1.0)
        arrivals = without_first(arrivals)
    return fit * total / ways if ways else fit


@kernel
def weight(table: Table, seat: int, hand: int, unseen: int) -> float:
    """From 0 to 1: how well `hand` explains what the seat did last."""
    fit, seen_throw = 1.0, False
    for turn in range(table.turns - 1, -1, -1):
        if table.log[turn, SEAT] != seat:
            continue
        kind, offered = table.log[turn, KIND], table.log[turn, OFFERED]
        if kind == KNOCK:
            fit *= _knock_chance(table, hand, turn)
        elif not seen_throw and table.log[turn, THROWN] != NO_CARD:
            fit, seen_throw = fit * _turn_fit(table, seat, hand, turn, unseen), True
            if kind == DRAW:
                break
        elif kind == DRAW:  # The latest card left came before a take.
            earlier = (
                not hand >> offered & 1 and take_margin(hand, offered, unseen, table.triple) > 0
            )
            return fit * (0.3 if earlier else 1.0)
    return fit


@kernel
def guess_hand(table: Table, seat: int, unseen: int, weighted: bool, key: int) -> int:
    """One hand that the seat could hold. Weighted hands come as often as their weight says."""
    draws = 0
    for turn in range(table.turns):
        draws += table.log[turn, SEAT] == seat and table.log[turn, KIND] == DRAW
    chosen, total = 0, 0.0
    for attempt in range(_MOST_TRIES):
        hand = _built_up(table, seat, min(draws, _MOST_DRAWS), unseen, mix(key, 2 * attempt))
        fit = 1e-9  # If nothing else fits, the search goes on with this.
        if could_hold(table, seat, hand):
            fit = weight(table, seat, hand, unseen) if weighted else 1.0
        luck = uniform(mix(key, 2 * attempt + 1))
        if luck < fit:
            return hand
        total += fit
        if luck * total <= fit:
            chosen = hand
    return chosen


@kernel
def determinize(world: State, table: Table, hand: int, weighted: bool, key: int) -> None:
    """Set `world` to a deal that the mover, holding three cards, could be in."""
    world.table = table
    unseen = unseen_by(table, hand)
    for seat in range(table.players):
        if seat == table.to_move:
            world.hands[seat] = hand
        elif table.lives[seat]:
            world.hands[seat] = guess_hand(table, seat, unseen, weighted, mix(key, seat))
            unseen &= ~world.hands[seat]
        else:
            world.hands[seat] = 0
    stack_stock(world, mix(key, max(table.players, NARROW)))
