"""What the other players' moves were worth to a seat, so that the cards' part can be told apart.

It is the performance-difference lemma: wherever a move was not the network's, both are played
out. The deals fit only what the mover knew, so a lucky guess counts as cards and not as play.
"""

from collections.abc import Sequence
from typing import NamedTuple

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

DEALS = 256


class Share(NamedTuple):
    """A part of a game's result, in the chance of winning."""

    chance: float
    margin: float
    """Half of its 95% interval, which comes from the playouts."""


def others_play(record: Record, seats: Sequence[int]) -> dict[int, Share]:
    """For each of `seats`, the chance of winning that it was handed in the finished hands."""
    net, finished = network(), record.replay().hands_played
    moves = [
        (number, view, action, usual)
        for number, (game, action) in enumerate(record.positions())
        if game.hands_played < finished and set(seats) - {game.to_move}
        if action != (usual := net.act(view := game.view(game.to_move)))
    ]

    def gains(move: tuple[int, View, int, int]) -> list[Estimate]:
        number, view, *tried = move
        deals = likely_deals(net.policy, view, DEALS, np.random.default_rng(number))
        ends = play_out(deals, np.repeat([tried], DEALS, axis=0).T, [net], number << 32)
        after = {seat: chance_table(len(view.lives))[standings(ends, seat)] for seat in seats}
        return [Estimate.of(np.subtract(*after[seat]) * (seat != view.seat)) for seat in seats]

    with one_thread_each():
        each_move = list(in_threads(gains, moves, usable_cores()))
    found = np.reshape(each_move, (len(moves), len(seats), 2))
    chances, margins = found[..., 0].sum(axis=0), Z95 * np.linalg.norm(found[..., 1], axis=0)
    return dict(zip(seats, map(Share, chances.tolist(), margins.tolist()), strict=True))
