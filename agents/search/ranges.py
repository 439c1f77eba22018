"""Which hands the others hold, judged by how likely the network was to make their moves.

For each other seat, candidate hands are drawn evenly and walked back through that seat's moves.
Each move multiplies a candidate's weight by the network's chance of making it with that hand.
"""

import numpy as np

from ...env import View
from ...env.core.cards import DRAW, TAKE, THROW
from ...env.core.chance import below, mix
from ...env.core.engine import unseen_by
from ...env.core.sampling import could_hold, deal_unseen, fill_hand, hand_size, stack_stock
from ...env.core.scoring import THIRTY_ONE, half_points
from ...env.core.state import OFFERED, STATE, States
from ...env.support.jit import compiled
from ...env.support.resampling import systematic_sample
from ..policy import Policy, probabilities
from .replay import action_of, public_states

SLIP = 0.02
"""The chance allowed for a random move, so that one blunder cannot rule out the true hand."""
RECENT_MOVES = 16
"""How many of each seat's moves are weighed. Older ones say little about its hand now."""


@compiled
def _candidates(now: States, viewer: int, seat: int, key: int, hands: np.ndarray) -> None:
    table = now[0].table
    unseen, size = unseen_by(table, now[0].hands[viewer]), hand_size(table, seat)
    found = attempt = 0
    while found < len(hands):
        hands[found] = fill_hand(table.known[seat], size, unseen, mix(key, attempt))
        found, attempt = found + could_hold(table, seat, hands[found]), attempt + 1


@compiled
def _seat_hands(then: States, hands: np.ndarray, states: States, shown: np.ndarray) -> None:
    """Copy one moment for each of the mover's possible hands. A 31 would have been shown."""
    table = then[0].table
    for row in range(len(hands)):
        states[row] = then[0]
        states[row].hands[table.to_move] = hands[row]
        shown[row] = not table.throwing and half_points(hands[row], 0) == THIRTY_ONE


def _likelihood(policy: Policy, then: np.ndarray, hands: np.ndarray, action: int) -> np.ndarray:
    """For each hand, the chance that the mover would have played `action` with it."""
    distinct, spread = np.unique(hands, return_inverse=True)
    rows = np.arange(len(distinct), dtype=np.int64)
    states, shown = np.empty(len(rows), dtype=STATE), np.empty(len(rows), dtype=np.bool_)
    _seat_hands(then, distinct, states, shown)
    logits, masks = policy.rows_logits(states, rows)
    chances = probabilities(logits, masks)
    played = np.zeros(len(rows))
    for option in np.flatnonzero(masks.any(axis=0)):
        meant = np.full(len(rows), option, dtype=np.int64)
        policy.encoding.translate(states, rows, meant)
        played += chances[:, option] * (meant == action)
    return (((1 - SLIP) * played + SLIP / masks.sum(axis=1)) * np.where(shown, 1e-12, 1))[spread]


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
    now, count = view.states(), min(max(3 * samples, 600), 12_000)
    upcard = int(now["table"]["log"][0, 0, OFFERED]) if view.history else view.pile[0]
    past = public_states(view.lives, view.dealer, view.rules, upcard, view.history)
    likely = np.zeros((len(view.lives), count), dtype=np.int64)
    for seat, lives in enumerate(view.lives):
        if lives and seat != view.seat:
            likely[seat] = _likely_hands(policy, view, past, seat, count, rng)
    worlds = np.empty(samples, dtype=STATE)
    _deal(now, view.seat, likely, int(rng.integers(2**62)), worlds)
    return worlds
