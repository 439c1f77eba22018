"""Counting a match's games as they end."""

from collections import Counter, defaultdict

import numpy as np

from ...agents import AgentError
from ..games import SIDES, PlayedGame
from .behaviour import Tally, summary, tally_game
from .conduct import Conduct, FaultCount, calls_for
from .playing.identity import questions
from .playing.loop import Pairing, Wins
from .results import MatchResult


class Scorecard:
    """Games may end in any order. They are counted by whole deals, from the first deal on."""

    def __init__(self, pairing: Pairing, deals: int, behaviour: bool, saved: bool) -> None:
        self.fixture, self.entrants, self.ended = pairing.fixture, pairing.entrants, 0
        self.done, self._won, self._reused = np.zeros((3, deals * self.fixture.players), np.bool_)
        self._saved, self._counted, self._unmoved = saved, 0, {0, 1}
        self._waiting: dict[int, PlayedGame] = {}
        self._tally: Tally | None = defaultdict(Counter) if behaviour else None
        texts = (calls_for([]) if each.traits.concurrency else None for each in self.entrants)
        self._conduct = Conduct(text=next(texts)), Conduct(text=next(texts))

    def add(self, game: PlayedGame | Wins, reused: bool = False) -> None:
        places = game.indices if isinstance(game, Wins) else game.index
        self._won[places], self.done[places] = game.won, True
        self.ended += np.size(places)
        if isinstance(game, Wins):
            return
        self._reused[places] = reused
        if self._unmoved:
            self._unmoved -= {int(at.to_move != game.seat) for at, _ in game.record.positions()}
        lost = game.notes.forfeit
        for side, entrant in enumerate(self.entrants):
            if not lost or (lost.seat != game.seat) == side:
                entrant.count_game(lost and lost.kind)
        if any(game.notes) or self._tally is not None:
            self._waiting[game.index] = game
        self._count_whole_deals()

    def _count_whole_deals(self) -> None:
        done, players = self.done, self.fixture.players
        while self._waiting and done[self._counted : self._counted + players].all():
            for index in range(self._counted, self._counted + players):
                if game := self._waiting.pop(index, None):
                    self._count(game)
            self._counted += players

    def _count(self, game: PlayedGame) -> None:
        forfeit, asked = game.notes
        for side, conduct in enumerate(self._conduct):
            if own := [each for each in asked.values() if (each.seat != game.seat) == side]:
                conduct.add(Conduct(text=calls_for(own)))
            if forfeit and (forfeit.seat != game.seat) == side:
                where = game.index, self.fixture.names[1 - side], game.path and str(game.path)
                conduct.add(Conduct({forfeit.kind: FaultCount(1, forfeit, *where)}))
        if self._tally is not None:
            ended = game.replay()
            tally_game(self._tally, ended.results, ended.view(0).histories, game.seat)

    def mark_idle_sides(self, trial: bool) -> None:
        """A side that made no legal move wins nothing. One never asked may get a `trial`."""
        for side in self._unmoved if any(each.faults for each in self._conduct) else ():
            entrant, conduct = self.entrants[side], self._conduct[side]
            conduct.idle = bool(conduct.faults or entrant.failure)
            if trial and not (conduct.idle or entrant.traits.concurrency):
                view = questions(self.fixture.players, self.fixture.rules)[0]
                try:
                    with entrant.player(view.seat, 0, view.rules) as player:
                        player.move(view)
                except AgentError:
                    conduct.idle = True

    def result(self) -> MatchResult | None:
        """Of the deals up to the first that is unfinished. Later ones would favour short games."""
        players = self.fixture.players
        deals = (len(self.done) if self.done.all() else int(self.done.argmin())) // players
        if not deals:
            return None
        outcomes = self._won[: deals * players].reshape(deals, players)
        outcomes = outcomes & (not self._conduct[0].idle)
        wins = outcomes.sum(axis=1, dtype=np.int8)
        return MatchResult(
            *self.fixture.names,
            players,
            tuple(int(np.count_nonzero(wins == seats)) for seats in range(players + 1)),
            outcomes,
            None if self._tally is None else {side: summary(self._tally, side) for side in SIDES},
            conduct=self._conduct,
            reused=int(np.count_nonzero(self._reused[: outcomes.size])),
            saved=self._saved,
        )
