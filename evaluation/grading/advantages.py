"""One game's result, with playouts in place of its luck.

By the performance-difference lemma, the chance of winning is what a table of chances says at the
start, plus what `net` would add to the table's figure in each hand, plus the advantage of each move
that was played over `net`'s. That holds for any table. A good one only makes it less noisy.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...agents.base import BatchAgent
from ...agents.search.deals import fresh_deals, restocked
from ...agents.search.public_states import next_seat
from ...agents.search.simulation import play_on, play_out
from ...env import Game, View
from ...env.core.state import from_bytes
from ...env.core.win_chance import packed, standing_of, standings
from ...env.record import Record
from ..review import Choice
from .hidden_cards import keys_behind, lookalikes

DEALS = 64
"""For each hand, and for a move with the usual stake. A slow opponent gets half as many."""
USUAL_STAKE = 0.5
"""In winning chance. A move's deals grow with its hand's stake, since the noise does."""


class Departure(NamedTuple):
    """A move that was not `net`'s."""

    choice: Choice
    usual: int
    advantage: np.ndarray
    """By table."""


class Playouts:
    """`players` are `net` and the opponent. Every figure has an entry for each of `tables`."""

    def __init__(self, players: Sequence[BatchAgent], tables: Sequence[np.ndarray]) -> None:
        self.players, self.tables = players, np.stack(tables, axis=-1)
        self.deals = DEALS if players[1].quick else DEALS // 2

    def reference(self, record: Record, seat: int, rng: np.random.Generator) -> np.ndarray:
        """The chance at the start, and what `net` would add to it in each hand that was dealt."""
        journals = {at.hands_played: at.states["journal"].copy() for at, _ in record.positions()}
        starts, hands = list(_starts(record.replay(), seat)), []
        for number, (lives, dealer) in enumerate(starts):
            keys = rng.integers(2**62, size=self.deals)
            hands.append(fresh_deals(record.rules, lives, dealer, keys))
            if number in journals:  # An opponent may remember earlier hands.
                hands[-1]["journal"] = journals[number]
        before = [self.tables[standing_of(packed(e), dealer, seat)] for e, dealer in starts]
        after = len(starts) * self._played_on(_joined(hands), seat, rng)
        return before[0] + after - sum(before)

    def departures(self, record: Record, seat: int, rng: np.random.Generator) -> list[Departure]:
        """Each move of `seat` that was not `net`'s, played out beside it on the same deals."""
        net, opponent = self.players
        before = [game.copy() for game, _ in record.positions()]
        states, moves = _joined([game.states for game in before]), np.array(record.moves, np.int64)
        movers, usual = states["table"]["to_move"], moves.copy()
        own, others = np.flatnonzero(movers == seat), np.flatnonzero(movers != seat)
        usual[own] = net.act_rows(states, own, own)
        numbers = np.flatnonzero(moves != usual)
        if not len(numbers):
            return []
        keys, found = keys_behind(opponent, states, others, moves, rng), []
        choices = [Choice(n, before[n].view(seat), record.moves[n]) for n in numbers.tolist()]
        for number, view, _ in choices:
            in_hand = keys[number - len(view.history) : number]
            state = before[number].states
            found.append(lookalikes(state, view, opponent, in_hand, self._deals_for(view), rng))
        stock_key, play_key = rng.integers(2**62, size=2).tolist()
        deals = restocked(_joined(found), 1, stock_key)
        counts = np.array(list(map(len, found)))
        tried = np.stack([moves, usual])[:, numbers].repeat(counts, axis=1)
        ends = play_out(deals, tried, self.players, play_key)
        after = self.tables[standings(ends, seat)]
        played, instead = np.add.reduceat(after, counts.cumsum() - counts, 1) / counts[:, None]
        return list(map(Departure, choices, usual[numbers].tolist(), played - instead))

    def unfinished(self, game: Game, seat: int, rng: np.random.Generator) -> np.ndarray:
        """What a game that was broken off would have been worth, with `net` playing on."""
        states = restocked(game.states, self.deals, int(rng.integers(2**62)))
        return self._played_on(states, seat, rng)

    def _deals_for(self, view: View) -> int:
        lives, seat = packed(view.lives), view.seat
        spared, paid = (
            self.tables[standing_of(lives - (1 << 4 * payer), view.dealer, seat), -1]
            for payer in (next_seat(view), seat)
        )
        return round(self.deals * np.clip((spared - paid) / USUAL_STAKE, 0.25, 1.5))

    def _played_on(self, states: np.ndarray, seat: int, rng: np.random.Generator) -> np.ndarray:
        seats = np.full(len(states), seat)
        play_on(states, seats, self.players, lambda rows: rng.integers(2**62, size=len(rows)))
        return self.tables[standings(states, seat)].mean(axis=0)


def _starts(game: Game, seat: int) -> Iterator[tuple[list[int], int]]:
    """The lives and the dealer before each hand in which `seat` was dealt in."""
    lives = np.array(game.starting_lives)
    for result in game.results:
        if lives[seat]:
            yield lives.tolist(), result.dealer
        lives = lives - result.lost
    if lives[seat] and not game.over:
        yield lives.tolist(), game.dealer


def _joined(states: Sequence[np.ndarray]) -> np.ndarray:
    return from_bytes(b"".join(each.tobytes() for each in states))
