"""Whole deals that fit one seat's view, likelier ones more often, for any number of players.

For each other seat, candidate hands are drawn evenly and walked back through that seat's moves.
Each move multiplies a candidate's weight by a network's chance of making it with that hand.
"""

import functools

import numpy as np

from ...env import View
from ...env.core.cards import DRAW, TAKE, THROW
from ...env.core.chance import below, mix
from ...env.core.engine import unseen_by
from ...env.core.sampling import could_hold, deal_unseen, fill_hand, hand_size, stack_stock
from ...env.core.scoring import THIRTY_ONE
from ...env.core.state import STATE, States
from ...env.support.jit import compiled
from ...env.support.resampling import systematic_sample
from ...env.view import action_of
from ..policy import Policy
from .behaviour import in_pieces, slot_chances
from .ranges import Behaviour, Range, scores
from .replay import moments_of

SLIP = 0.02
"""The chance allowed for a random move, so that one blunder cannot rule out the true hand."""
RECENT_MOVES = 16
"""How many of each seat's moves are weighed. Older ones say little about its hand now."""


def as_read_by(policy: Policy) -> Behaviour:
    """A player who is only roughly like this network."""

    def by_slot(states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        chances = slot_chances(policy, states, rows, temperature=1.0)
        legal = chances > 0
        return (1 - SLIP) * chances + SLIP * legal / legal.sum(axis=1, keepdims=True)

    return functools.partial(in_pieces, by_slot=by_slot)


@compiled
def _candidates(now: States, viewer: int, seat: int, key: int, hands: np.ndarray) -> None:
    table = now[0].table
    unseen, size = unseen_by(table, now[0].hands[viewer]), hand_size(table, seat)
    found = attempt = 0
    while found < len(hands):
        hands[found] = fill_hand(table.known[seat], size, unseen, mix(key, attempt))
        found, attempt = found + could_hold(table, seat, hands[found]), attempt + 1


def _likelihood(policy: Policy, then: np.ndarray, hands: np.ndarray, action: int) -> np.ndarray:
    """For each hand, the chance that the mover would have played `action` with it."""
    distinct, spread = np.unique(hands, return_inverse=True)
    held = Range(np.zeros_like(distinct), distinct, np.ones(len(distinct)), np.zeros_like(distinct))
    played = as_read_by(policy)(then, held)[np.arange(len(distinct)), held.option_of(action)]
    shown = (action < THROW) & (scores(distinct) == THIRTY_ONE)  # It would have ended the hand.
    return np.where(shown, 1e-12, played + 1e-12)[spread]


def _likely_hands(
    policy: Policy, view: View, past: np.ndarray, seat: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` hands for `seat`, the likelier ones more often."""
    drawn = np.empty(count, dtype=np.int64)
    _candidates(view.states(), view.seat, seat, int(rng.integers(2**62)), drawn)
    # Each candidate is a hand now, the hand that it was at the move reached, and a weight.
    now = then = np.unique(drawn)
    weights = np.ones(len(now))
    own = [(index, move) for index, move in enumerate(view.history) if move.seat == seat]
    for index, move in reversed(own[-RECENT_MOVES:]):
        action, moment = action_of(move), past[index : index + 1]
        if action == DRAW:  # Any card that it was not known to hold may be the one it drew.
            free = then & ~moment["table"]["known"][0, seat]
            parents, cards = np.nonzero(free[:, None] >> np.arange(52) & 1)
            now, then, weights = now[parents], then[parents] ^ 1 << cards, weights[parents]
        elif action == TAKE or action >= THROW:
            then = then ^ 1 << (move.card or 0)
        kept, copies = np.unique(systematic_sample(weights, count, rng), return_counts=True)
        now, then = now[kept], then[kept]
        weights = copies * _likelihood(policy, moment, then, action)
    return now[systematic_sample(weights, count, rng)]


@compiled
def _deal(now: States, viewer: int, likely: np.ndarray, key: int, worlds: States) -> None:
    """Give each other seat one of its likely hands, such that no card is in two places."""
    for row in range(len(worlds)):
        worlds[row] = now[0]
        world, world_key = worlds[row], mix(key, row)
        clash = True
        for attempt in range(200):
            used, clash = 0, False
            for seat in range(world.table.players):
                if seat != viewer:
                    hand = likely[seat, below(mix(world_key, 4 * attempt + seat), likely.shape[1])]
                    clash |= used & hand != 0
                    world.hands[seat], used = hand, used | hand
            if not clash:
                break
        if clash:
            deal_unseen(world, viewer, world_key)
        stack_stock(world, mix(world_key, -1))


def sample_worlds(policy: Policy, view: View, samples: int, rng: np.random.Generator) -> np.ndarray:
    """Engine states that fit `view`, each about as often as it is likely."""
    now, count = view.states(), min(max(2 * samples, 600), 12_000)
    past = moments_of(view)
    likely = np.zeros((len(view.lives), count), dtype=np.int64)
    for seat, lives in enumerate(view.lives):
        if lives and seat != view.seat:
            likely[seat] = _likely_hands(policy, view, past, seat, count, rng)
    worlds = np.empty(samples, dtype=STATE)
    _deal(now, view.seat, likely, int(rng.integers(2**62)), worlds)
    return worlds
