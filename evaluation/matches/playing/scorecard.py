"""Counting a match's games as they end."""

from collections import Counter

import numpy as np

from ..behaviour import Tally, summary, tally_game
from ..conduct import Conduct, FaultCount, calls_for
from ..games import Fixture, PlayedGame
from ..results import MatchResult
from .pairing import Wins


class Scorecard:
    """Games may end in any order. They are counted by whole deals, from the first deal on."""

    def __init__(self, fixture: Fixture, deals: int, text: list[bool], behaviour: bool) -> None:
        self.fixture, self.ended = fixture, 0
        self.done, self._won = np.zeros((2, deals * fixture.players), np.bool_)
        self._counted = 0
        self._waiting: dict[int, PlayedGame] = {}
        self._tally: Tally | None = Counter() if behaviour else None
        agent, opponent = (Conduct(text=calls_for([]) if each else None) for each in text)
        self._conduct = agent, opponent

    def add_wins(self, wins: Wins) -> None:
        self._won[wins.indices], self.done[wins.indices] = wins.won, True
        self.ended += len(wins.indices)

    def add(self, game: PlayedGame) -> None:
        if any(game.notes) or self._tally is not None:
            self._waiting[game.index] = game
        self._won[game.index], self.done[game.index] = game.won, True
        self.ended += 1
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

    def result(self) -> MatchResult | None:
        """Of the deals up to the first that is unfinished. Later ones would favour short games."""
        players = self.fixture.players
        deals = (len(self.done) if self.done.all() else int(self.done.argmin())) // players
        if not deals:
            return None
        outcomes = self._won[: deals * players].reshape(deals, players)
        wins = outcomes.sum(axis=1, dtype=np.int8)
        counts = tuple(int(np.count_nonzero(wins == seats)) for seats in range(players + 1))
        behaviour = None if self._tally is None else summary(self._tally)
        names = self.fixture.names
        return MatchResult(*names, players, counts, outcomes, behaviour, conduct=self._conduct)
