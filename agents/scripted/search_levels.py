"""Hard and Expert, who sample the other hands and play them out."""

import numpy as np

from ...env.core.bits import SUIT, VALUE, count, first, lowest_bit, ranks_in, without_first
from ...env.core.cards import DRAW, KNOCK, TAKE, THROW
from ...env.core.chance import mix
from ...env.core.engine import left_of, may_knock, pile_top, unseen_by
from ...env.core.outlook import draw_gain, outs_to_31, score_with
from ...env.core.scoring import THIRTY_ONE, half_points
from ...env.core.state import KIND, NARROW, NOBODY, OFFERED, SEAT, THROWN, State, States, Table
from ...env.support.jit import compiled, int64, kernel
from .guessing import determinize
from .habits import NO_ACTION, careless, draw_or_show, move_to_31, slips, throwable
from .playouts import payoff, play_out

HARD, EXPERT = range(2)

LEAST_KNOCK = 17
GROWTH = 1.2  # What the mean gain from one more draw is worth, beside points in hand.
OUT_TO_31 = 0.5  # Half points for each unseen card that would make 31.
FEEDING = 0.5  # Half points given up for each pip thrown to a player who collects that suit.
SAMPLES_A_ROUND, MOST_ROUNDS = 24, 10
LAST_TURN_SAMPLES = 96


@kernel
def _worth(table: Table, hand: int, unseen: int) -> float:
    """Three cards' score, and what they could grow into if the hand goes on."""
    score = half_points(hand, table.triple)
    if score == THIRTY_ONE:
        return THIRTY_ONE + 10.0
    if table.knocker != NOBODY:
        return score * 1.0
    growth = GROWTH * draw_gain(hand, unseen, table.triple)
    return score + growth + OUT_TO_31 * outs_to_31(hand, unseen)


@kernel
def _appetite(table: Table, suit: int) -> float:
    """From 0 to 1: how much the next player seems to want a suit."""
    seat = left_of(table, table.to_move)
    if seat == table.knocker:
        return 0.0
    if ranks_in(table.known[seat], suit):
        return 1.0
    oldest = max(table.turns - 2 * max(table.players, NARROW), 0)
    for turn in range(table.turns - 1, oldest - 1, -1):
        if table.log[turn, SEAT] == seat:
            left = table.log[turn, KIND] == DRAW and SUIT[table.log[turn, OFFERED]] == suit
            if left or SUIT[table.log[turn, THROWN]] == suit:
                return 0.05
    return 0.05 if table.known[seat] else 0.25


@kernel
def _appetites(table: Table, wary: bool) -> tuple[float, ...]:
    """By suit. Only the wary mind who gets their throw."""
    if not wary:
        return 0.0, 0.0, 0.0, 0.0
    return _appetite(table, 0), _appetite(table, 1), _appetite(table, 2), _appetite(table, 3)


@kernel
def _best_throw(
    table: Table, cards: int, choices: int, unseen: int, appetites: tuple[float, ...]
) -> tuple[int, float]:
    """The card to throw from four, and what that is worth."""
    # On a last turn no point may be given up, so the next player only breaks ties.
    care = FEEDING if table.knocker == NOBODY else 0.05
    best, chosen = -np.inf, 0
    while choices:
        card = first(choices)
        worth = _worth(table, cards ^ 1 << card, unseen) - VALUE[card] / 1000
        worth -= care * VALUE[card] * appetites[SUIT[card]]
        if worth > best:
            best, chosen = worth, card
        choices = without_first(choices)
    return chosen, best


@kernel
def _source(table: Table, hand: int, wary: bool) -> int:
    """Take or draw, whichever leaves the better cards on average."""
    unseen, appetites = unseen_by(table, hand), _appetites(table, wary)
    _, taking = _best_throw(table, hand | 1 << pile_top(table), hand, unseen, appetites)
    if table.stock_size == 0:
        rises = score_with(hand, pile_top(table), 0, table.triple) > half_points(hand, table.triple)
        return TAKE if rises else draw_or_show(table)
    drawing, rest = 0.0, unseen
    while rest:
        card = lowest_bit(rest)
        drawing += _best_throw(table, hand | card, hand | card, unseen ^ card, appetites)[1]
        rest ^= card
    return TAKE if taking > drawing / count(unseen) else DRAW


@kernel
def _knock_is_better(
    table: Table, hand: int, otherwise: int, weighted: bool, worlds: States, key: int
) -> bool:
    """Play sampled deals out both ways, until the answer is plain or the samples run out."""
    seat, rivals = table.to_move, table.still_in - 1
    total = squares = 0.0
    for sample in range(1, SAMPLES_A_ROUND * MOST_ROUNDS + 1):
        determinize(worlds[0], table, hand, weighted, mix(key, sample))
        worlds[1] = worlds[0]
        play_out(worlds[0], int64(KNOCK))
        play_out(worlds[1], otherwise)
        gain = payoff(worlds[0].table, seat, rivals) - payoff(worlds[1].table, seat, rivals)
        total, squares = total + gain, squares + gain * gain
        if sample % SAMPLES_A_ROUND == 0 and total * total > 4 * (squares + 1):
            break
    return total > 0


@kernel
def _lowest_rival(world: State) -> int:
    """The lowest of the other scores, once those who still have a turn have drawn."""
    table = world.table
    lowest, depth, to_play = THIRTY_ONE, 1, True
    seat = left_of(table, table.to_move)
    while seat != table.to_move:
        score = half_points(world.hands[seat], table.triple)
        to_play &= seat != table.knocker and depth < table.stock_size
        if to_play:
            card = world.deck[52 - table.stock_size + depth]
            score, depth = score_with(world.hands[seat], card, score, table.triple), depth + 1
        lowest = min(lowest, score)
        seat = left_of(table, seat)
    return lowest


@kernel
def _safest_source(table: Table, hand: int, otherwise: int, world: State, key: int) -> int:
    """On a last turn: the source that is least likely to leave the lowest hand."""
    triple, now = table.triple, half_points(hand, table.triple)
    taking = score_with(hand, pile_top(table), now, triple)
    if taking == now or table.stock_size == 0:
        return otherwise
    edge = 0.0
    for sample in range(LAST_TURN_SAMPLES):
        determinize(world, table, hand, np.bool_(True), mix(key, sample))  # pyright: ignore[reportArgumentType]
        lowest, rescues = _lowest_rival(world), 0
        for place in range(52 - table.stock_size, 52):
            rescues += score_with(hand, world.deck[place], now, triple) > lowest
        edge += (taking > lowest) - rescues / table.stock_size
    if edge == 0:
        return otherwise
    return TAKE if edge > 0 else DRAW


@kernel
def _act(table: Table, hand: int, expert: bool, worlds: States, key: int) -> int:
    winning = move_to_31(table, hand)
    if winning != NO_ACTION:
        return winning
    if table.throwing:
        unseen, appetites = unseen_by(table, hand), _appetites(table, expert)
        meant = THROW + _best_throw(table, hand, throwable(table, hand), unseen, appetites)[0]
    else:
        meant = _source(table, hand, expert)
        if table.knocker != NOBODY:
            if expert:
                meant = _safest_source(table, hand, meant, worlds[0], key)
        elif (
            may_knock(table)
            and half_points(hand, table.triple) >= 2 * LEAST_KNOCK
            and _knock_is_better(table, hand, meant, expert, worlds, key)
        ):
            return KNOCK
    return careless(table, hand, 1 << meant, key) if not expert and slips(key, 16) else meant


@compiled
def act_rows(
    level: int,
    states: States,
    rows: np.ndarray,
    keys: np.ndarray,
    actions: np.ndarray,
    worlds: States,
) -> None:
    """`worlds` is room for two imagined states."""
    for index in range(len(rows)):
        state, key = states[rows[index]], mix(keys[index], 0)
        hand = state.hands[state.table.to_move]
        actions[index] = _act(state.table, hand, level == EXPERT, worlds, key)
