"""What a match found, and the counting that leads to it."""

import dataclasses
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ..intervals import rate_interval
from .behaviour import Tally, summary, tally_game
from .games import SIDES, Asked, Fixture, Forfeit, PlayedGame
from .playing.pairing import Wins
from .report import Reported, Section, match_report


class FaultCount(NamedTuple):
    """The games that one agent forfeited in one way, with the first of them."""

    games: int
    first: Forfeit
    game: int
    """The first one's place in its match, from 0."""
    opponent: str
    path: str | None

    def to_dict(self) -> dict[str, Any]:
        """Games and moves count from 1 here, as in the report and the files' names."""
        where = {"opponent": self.opponent, "game": self.game + 1, "file": self.path}
        first = self.first._asdict() | where | {"move": self.first.move + 1}
        return {"kind": first.pop("kind"), "games": self.games, "first": first}


@dataclasses.dataclass
class Conduct:
    """One side's faults by kind; and for a text agent, what its moves took."""

    faults: dict[str, FaultCount] = dataclasses.field(default_factory=dict)
    text: dict[str, int] | None = None

    @property
    def forfeits(self) -> int:
        return sum(each.games for each in self.faults.values())

    def add(self, other: "Conduct") -> None:
        """From a later game or match."""
        for kind, count in other.faults.items():
            first = self.faults.get(kind, count._replace(games=0))
            self.faults[kind] = first._replace(games=first.games + count.games)
        if other.text is not None:
            self.text = {key: n + (self.text or {}).get(key, 0) for key, n in other.text.items()}


@dataclasses.dataclass(frozen=True)
class MatchResult(Reported):
    agent: str
    opponent: str
    players: int
    deals_won: tuple[int, ...]
    """`deals_won[k]` deals were won from exactly k of their seats."""
    outcomes: np.ndarray | None = dataclasses.field(default=None, compare=False, repr=False)
    """[deals, seats]: whether the agent won that deal from that seat."""
    behaviour: dict[str, dict[str, Any]] | None = dataclasses.field(
        default=None, compare=False, repr=False
    )
    """How the `agent` and the `opponent` played, if that was asked for."""
    conduct: tuple[Conduct, Conduct] = dataclasses.field(
        default_factory=lambda: (Conduct(), Conduct()), compare=False, repr=False, kw_only=True
    )
    """The agent's, then the opponent's."""

    @property
    def games(self) -> int:
        return sum(self.deals_won) * self.players

    @property
    def wins(self) -> int:
        return sum(seats * deals for seats, deals in enumerate(self.deals_won))

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def ci95(self) -> tuple[float, float]:
        return rate_interval(np.array(self.deals_won))

    @property
    def faults(self) -> dict[str, int]:
        """The games that the `agent` and the `opponent` forfeited."""
        return {side: each.forfeits for side, each in zip(SIDES, self.conduct, strict=True)}

    @property
    def text(self) -> dict[str, dict[str, int]]:
        """For each side that is a text agent: its `moves`, `calls`, `retries` and `fallbacks`."""
        return {side: e.text for side, e in zip(SIDES, self.conduct, strict=True) if e.text}

    @property
    def summary(self) -> str:
        """The result on one line."""
        low, high = self.ci95
        return (
            f"{self.agent} v {self.opponent}: {self.win_rate:.1%} of {self.games:,} games "
            f"(95% interval {low:.1%} to {high:.1%})"
        )

    def to_dict(self) -> dict[str, Any]:
        keys = "agent", "opponent", "players", "games", "win_rate", "ci95", "faults"
        keys += ("behaviour",) * (self.behaviour is not None) + ("text",) * bool(self.text)
        values = {key: getattr(self, key) for key in keys}
        if any(self.faults.values()):
            values["fault_kinds"] = {
                side: [count.to_dict() for count in each.faults.values()]
                for side, each in zip(SIDES, self.conduct, strict=True)
            }
        return values

    def report(self) -> list[Section]:
        return match_report([self])


class Scorecard:
    """Games may end in any order. They are counted by whole deals, from the first deal on."""

    def __init__(self, fixture: Fixture, deals: int, text: list[bool], behaviour: bool) -> None:
        self.fixture, self.ended = fixture, 0
        self.done, self._won = np.zeros((2, deals * fixture.players), np.bool_)
        self._counted = 0
        self._waiting: dict[int, PlayedGame] = {}
        self._tally: Tally | None = Counter() if behaviour else None
        agent, opponent = (Conduct(text=_calls([]) if each else None) for each in text)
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
                conduct.add(Conduct(text=_calls(own)))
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


def _calls(moves: list[Asked]) -> dict[str, int]:
    calls, fallbacks = sum(len(each.exchanges) for each in moves), sum(e.fell_back for e in moves)
    retries = calls - len(moves)
    return {"moves": len(moves), "calls": calls, "retries": retries, "fallbacks": fallbacks}
