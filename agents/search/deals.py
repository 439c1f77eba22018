"""The deals on which moves are tried: whole engine states, with every hidden card filled in."""

import functools
from collections.abc import Sequence

import numpy as np

from ...env import Rules, View
from ...env.core.cards import DRAW, TAKE, THROW
from ...env.core.chance import below, mix
from ...env.core.engine import deal, shuffle, start, unseen_by
from ...env.core.sampling import (
    could_hold,
    deal_unseen,
    fill_hand,
    hand_size,
    stack_stock,
    which_show_31,
)
from ...env.core.state import NARROW, STATE, Setup, State, States
from ...env.rules import setup_of
from ...env.support.jit import compiled, kernel
from ...env.support.resampling import systematic_sample
from ...env.support.structs import Records
from ...env.view import action_of
from ..policy import Policy
from .action_probabilities import in_pieces, slot_chances
from .public_states import next_seat, public_states_of
from .ranges import ActionProbabilities, Range, each_member
from .simulation import copies

SLIP = 0.02
"""The chance allowed for a random move, so that one blunder cannot rule out the true hand."""
RECENT_MOVES = 16
"""How many of each seat's moves are weighed. Older ones say little about its hand now."""
_ATTEMPTS, _SWEEPS = 200, 4


def as_read_by(policy: Policy) -> ActionProbabilities:
    """A player who is only roughly like this network."""

    def by_slot(states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        chances = slot_chances(policy, states, rows, temperature=1.0)
        legal = chances > 0
        return (1 - SLIP) * chances + SLIP * legal / legal.sum(axis=1, keepdims=True)

    return functools.partial(in_pieces, by_slot=by_slot)


def restocked(states: np.ndarray, times: int, key: int) -> np.ndarray:
    """`times` copies of `states`, end to end. Each keeps its hands, and has its stock shuffled."""
    _restock(deals := copies(states, times), key)
    return deals


def deals_from_range(
    view: View, held: Range, count: int, key: int, rng: np.random.Generator
) -> np.ndarray:
    """For two players, where `held` is the other's exact range."""
    deals, chosen = copies(view.states(), count), systematic_sample(held.weights, count, rng)
    deals["hands"][:, next_seat(view)] = held.hands[chosen]
    return restocked(deals, 1, key)


def likely_deals(reader: Policy, view: View, count: int, rng: np.random.Generator) -> np.ndarray:
    """Deals that fit `view`, each as often as it is likely if the others play like `reader`."""
    candidates, public = min(max(2 * count, 600), 12_000), public_states_of(view)
    likely = np.zeros((len(view.lives), candidates), dtype=np.int64)
    for seat, lives in enumerate(view.lives):
        if lives and seat != view.seat:
            likely[seat] = _likely_hands(reader, view, public, seat, candidates, rng)
    deals = np.empty(count, dtype=STATE)
    _deal_likely(view.states(), view.seat, likely, int(rng.integers(2**62)), deals)
    return deals


def fresh_deals(rules: Rules, lives: Sequence[int], dealer: int, keys: np.ndarray) -> np.ndarray:
    """A new hand for each key. A dealt 31 has ended some of them already."""
    deals = np.zeros(len(keys), dtype=STATE)
    deals["table"]["lives"][:, : len(lives)] = lives
    _deal_fresh(deals, len(lives), setup_of(rules), dealer, keys)
    return deals


def _likely_hands(
    reader: Policy, view: View, public: np.ndarray, seat: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """A particle filter. Hands are drawn evenly, and then walked back through the seat's moves."""
    drawn = np.empty(count, dtype=np.int64)
    found = _candidates(view.states(), view.seat, seat, int(rng.integers(2**62)), drawn)
    if not found:
        raise ValueError(f"seat {seat} would have held 31, which ends the hand")
    # Each candidate is a hand now, the hand that it was at the move reached, and a weight.
    now = then = np.unique(drawn[:found])
    weights = np.ones(len(now))
    own = [(index, move) for index, move in enumerate(view.history) if move.seat == seat]
    for index, move in reversed(own[-RECENT_MOVES:]):
        action, before = action_of(move), public[index : index + 1]
        if action == DRAW:  # Any card that it was not known to hold may be the one it drew.
            parents, cards = each_member(then & ~before["table"]["known"][0, seat])
            now, then, weights = now[parents], then[parents] ^ 1 << cards, weights[parents]
        elif action == TAKE or action >= THROW:
            then = then ^ 1 << (move.card or 0)
        kept = np.flatnonzero(times := np.bincount(systematic_sample(weights, count, rng)))
        now, then = now[kept], then[kept]
        weights = times[kept] * _likelihood(reader, before, then, action)
    return now[systematic_sample(weights, count, rng)]


def _likelihood(reader: Policy, before: np.ndarray, hands: np.ndarray, action: int) -> np.ndarray:
    """For each hand, the chance that the mover would have played `action` with it."""
    distinct, spread = np.unique(hands, return_inverse=True)
    held = Range.evenly(distinct)
    played = as_read_by(reader)(before, held)[np.arange(len(distinct)), held.option_of(action)]
    return (played * ~which_show_31(distinct) + 1e-12)[spread]


@compiled
def _candidates(now: States, viewer: int, seat: int, key: int, hands: np.ndarray) -> int:
    """Fill `hands` with ones that `seat` could hold, and return how many were found."""
    table = now[0].table
    unseen, size = unseen_by(table, now[0].hands[viewer]), hand_size(table, seat)
    found = 0
    for attempt in range(_ATTEMPTS * len(hands)):
        hands[found] = fill_hand(table.known[seat], size, unseen, mix(key, attempt))
        found += could_hold(table, seat, hands[found])
        if found == len(hands):
            break
    return found


@kernel
def _deal_at_once(state: State, viewer: int, likely: np.ndarray, key: int) -> bool:
    """Exact, but among many hands nearly every attempt has a card twice."""
    for attempt in range(_ATTEMPTS):
        used, clash = 0, False
        for seat in range(state.table.players):
            if seat != viewer:
                hand = likely[seat, below(mix(key, NARROW * attempt + seat), likely.shape[1])]
                clash |= used & hand != 0
                state.hands[seat], used = hand, used | hand
        if not clash:
            return True
    return False


@kernel
def _deal_in_turns(state: State, viewer: int, likely: np.ndarray, key: int) -> None:
    """Gibbs sampling: each seat in turn trades its hand for a likely one that fits the rest."""
    used = 0
    for seat in range(state.table.players):
        used |= state.hands[seat]
    for turn in range(_SWEEPS * state.table.players):
        seat = turn % state.table.players
        for attempt in range(0 if seat == viewer else _ATTEMPTS):
            hand = likely[seat, below(mix(key, _ATTEMPTS * turn + attempt), likely.shape[1])]
            if not hand & (used ^ state.hands[seat]):
                used, state.hands[seat] = used ^ state.hands[seat] | hand, hand
                break


@compiled
def _deal_likely(now: States, viewer: int, likely: np.ndarray, key: int, deals: States) -> None:
    """Give each other seat one of its likely hands, such that no card is in two places."""
    for row in range(len(deals)):
        deals[row] = now[0]
        state, own_key = deals[row], mix(key, row)
        if state.table.players > NARROW or not _deal_at_once(state, viewer, likely, own_key):
            deal_unseen(state, viewer, own_key)
            _deal_in_turns(state, viewer, likely, mix(own_key, -2))
        stack_stock(state, mix(own_key, -1))


@compiled
def _restock(deals: States, key: int) -> None:
    for row in range(len(deals)):
        stack_stock(deals[row], mix(key, row))


@compiled
def _deal_fresh(
    deals: States, players: int, setup: Records[Setup], dealer: int, keys: np.ndarray
) -> None:
    for row in range(len(deals)):
        start(deals[row], players, setup[0], dealer, keys[row])
        shuffle(deals[row])
        deal(deals[row])
