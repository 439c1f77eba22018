"""Easy and Medium, who look only at their own cards, and the random player."""

import numpy as np

from ...env.core.cards import KNOCK, TAKE, THROW
from ...env.core.chance import mix, pick
from ...env.core.engine import legal, may_knock, pile_top, unseen_by
from ...env.core.outlook import score_with
from ...env.core.scoring import half_points
from ...env.core.state import States, Table
from ...env.support.jit import compiled, kernel
from .habits import (
    NO_ACTION,
    careless,
    draw_or_show,
    greedy_throw,
    move_to_31,
    slips,
    take_margin,
    throwable,
)

RANDOM, EASY, MEDIUM = range(3)


@kernel
def _knocks_at(table: Table, hand: int, least: int) -> bool:
    return not table.throwing and may_knock(table) and half_points(hand, table.triple) >= 2 * least


@kernel
def easy(table: Table, hand: int, key: int) -> int:
    winning = move_to_31(table, hand)
    if winning != NO_ACTION:
        return winning
    if _knocks_at(table, hand, 27):
        return KNOCK
    if slips(key, 5):
        return careless(table, hand, 0, key)
    if table.throwing:
        return THROW + greedy_throw(hand, throwable(table, hand), table.triple)
    now = half_points(hand, table.triple)
    raises = score_with(hand, pile_top(table), now, table.triple) > now
    return TAKE if raises else draw_or_show(table)


@kernel
def medium(table: Table, hand: int, key: int) -> int:
    winning = move_to_31(table, hand)
    if winning != NO_ACTION:
        return winning
    if _knocks_at(table, hand, 25):
        return KNOCK
    if table.throwing:
        meant = THROW + greedy_throw(hand, throwable(table, hand), table.triple)
    elif take_margin(hand, pile_top(table), unseen_by(table, hand), table.triple) > 0:
        meant = TAKE
    else:
        meant = draw_or_show(table)
    return careless(table, hand, 1 << meant, key) if slips(key, 10) else meant


@compiled
def act_rows(
    level: int, states: States, rows: np.ndarray, keys: np.ndarray, actions: np.ndarray
) -> None:
    for index in range(len(rows)):
        state, key = states[rows[index]], mix(keys[index], 0)
        table = state.table
        hand = state.hands[table.to_move]
        if level == RANDOM:
            actions[index] = pick(legal(table, table.to_move, hand), key)
        else:
            actions[index] = easy(table, hand, key) if level == EASY else medium(table, hand, key)
