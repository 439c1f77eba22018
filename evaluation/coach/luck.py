"""What the other players' moves were worth to a seat, so that the cards' part can be told apart.

It is the performance-difference lemma: wherever a move was not the network's, both are played
out. The deals fit only what the mover knew, so a lucky guess counts as cards and not as play.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ...agents.search.comparison import Estimate
from ...agents.search.deals import likely_deals
from ...agents.search.rivals import network
from ...agents.search.simulation import play_out
from ...env import View
from ...env.core.win_chance import chance_table, standings
from ...env.record import Record
from ...env.support.cores import in_threads, one_thread_each, usable_cores
from ..intervals import Z95
from .ready import maybe_ready

DEALS = 256


@dataclasses.dataclass(frozen=True)
class Share:
    """A part of a game's result, in the chance of winning."""

    chance: float
    margin: float
    """Half of its 95% interval, which comes from the playouts."""


def others_play(record: Record, seats: Sequence[int]) -> dict[int, Share]:
    """For each of `seats`, the chance of winning that it was handed in the finished hands."""
    finished = record.replay().hands_played
    moves = [
        (game.view(game.to_move), number, action)
        for number, (game, action) in enumerate(record.positions())
        if game.hands_played < finished
        if any(game.lives[seat] for seat in seats if seat != game.to_move)
    ]
    with one_thread_each():
        each_move = list(in_threads(lambda move: gains(*move), moves, usable_cores()))
    found = np.reshape(each_move, (len(moves), len(record.seats), 2))[:, list(seats)]
    chances, margins = found[..., 0].sum(axis=0), Z95 * np.linalg.norm(found[..., 1], axis=0)
    return dict(zip(seats, map(Share, chances.tolist(), margins.tolist()), strict=True))


@maybe_ready
def gains(view: View, number: int, action: int) -> list[Estimate]:
    """What each other seat gained by a game's move `number`, over the network's move."""
    net, seats = network(), range(len(view.lives))
    if action == (usual := net.act(view)):
        return [Estimate(0, 0)] * len(seats)
    deals = likely_deals(net.policy, view, DEALS, np.random.default_rng(number))
    ends = play_out(deals, np.repeat([[action, usual]], DEALS, axis=0).T, [net], number << 32)
    after = [chance_table(len(seats))[standings(ends, seat)] for seat in seats]
    return [Estimate.of(np.subtract(*after[seat]) * (seat != view.seat)) for seat in seats]
