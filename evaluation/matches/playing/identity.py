"""Telling whether an entrant is the one that played a folder's games: by digests, and by asking."""

import contextlib
import functools
import itertools
import math
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....agents import AgentError, load_agent
from ....agents.copies import unseeded_globals
from ....agents.hosting.faults import as_fault
from ....env import Game, Rules, View
from ...games import Fixture
from .entrants import Entrant

QUESTIONS = 100
"""An entrant is asked each of them once, and as many again to see if it agrees with itself."""
_NO_MOVE = -1.0
_CLOSE = 1e-3  # Another processor changes a model's last bits.
_SURELY_ANOTHER = 20
Script = tuple[int, Sequence[View]]
"""A player's seed, and the positions that it is asked about in order."""


@functools.lru_cache(maxsize=4)
def questions(players: int, rules: Rules) -> list[View]:
    """Seat 0's positions in games between two frozen levels, so they never change."""

    def positions() -> Iterator[View]:
        for seed in itertools.count(31_000):
            game = Game(players, rules, seed)
            level = load_agent(("medium", "easy")[seed % 2], seed)
            while not game.over and game.lives[0]:
                if (view := game.view(game.to_move)).seat == 0:
                    yield view
                game.step(level.act(view))

    return list(itertools.islice(positions(), 0, 3 * QUESTIONS, 3))


class Identity:
    """Each question is put once, however many matches the entrant has."""

    def __init__(self, entrant: Entrant, fixture: Fixture) -> None:
        self.entrant, self._rules = weakref.proxy(entrant), fixture.rules
        self.views = questions(fixture.players, fixture.rules)
        self.digests = entrant.digests(self.views)
        self._scripts: list[Script] = [(0, [view]) for view in self.views]
        self._is_asked = not (entrant.traits.concurrency or entrant.built_in)
        """Otherwise its digests say all that can be known."""
        self._steady: dict[tuple[int, ...], bool] = {}

    @functools.cached_property
    def answers(self) -> list[float]:
        return self.ask(self._scripts)

    def to_dict(self) -> dict[str, Any]:
        """Only the digests can speak for an agent that disagrees with itself."""
        steady = self._is_asked and self._is_steady(tuple(range(len(self.answers))))
        return self.digests | {"answers": [round(e, 5) for e in self.answers] if steady else []}

    def differences(self, kept: Mapping[str, Any]) -> list[str]:
        """In words that follow "had"."""
        now = self.digests
        changed = [key for key in now if kept.get(key, now[key]) != now[key]]
        if kept.get("answers") == []:  # Asking cannot tell, so what has gone or come counts too.
            gone = (key for key in kept if key not in now and key != "answers")
            come = (key for key in now if key not in kept and key.startswith("file "))
            # Which modules are found depends on `sys.path`, and a new import changes the code.
            changed += [key for key in (*gone, *come) if not key.endswith(".py")]
        found = list(map(_in_words, changed))
        if not found and kept.get("answers"):
            other = _differing(kept["answers"], self.answers)
            if len(other) >= _SURELY_ANOTHER or (other and self._is_steady(other)):
                found.append(f"other answers to {len(other)} of {QUESTIONS} test positions")
        return list(dict.fromkeys(found))

    def disowns(self, scripts: Sequence[Script], moves: Sequence[int]) -> bool:
        """For a folder that kept no answers. A slip or two may be a random agent's."""
        now = self.ask(scripts, "move") if self._is_asked else []
        slips = min(2, len(moves) // 10)
        return len(_differing(moves, now)) > slips and now == self.ask(scripts, "move")

    def _is_steady(self, places: tuple[int, ...]) -> bool:
        if places not in self._steady:
            again = list(itertools.islice(itertools.cycle(places), QUESTIONS))
            now = self.ask([self._scripts[each] for each in again])
            before = [self.answers[each] for each in again]
            self._steady[places] = len(now) == len(before) and not _differing(before, now)
        return self._steady[places]

    def ask(self, scripts: Sequence[Script], method: str = "answer") -> list[float]:
        """Nothing, if it is late or loses its process: each further try might cost as much."""
        answers: list[float] = []
        for seed, views in scripts:
            wanted = len(answers) + len(views)
            try:
                with contextlib.ExitStack() as stack:
                    stack.enter_context(unseeded_globals())
                    player = stack.enter_context(
                        self.entrant.player(views[0].seat, seed, self._rules)
                    )
                    for view in views:
                        answers.append(float(getattr(player, method)(view)))
            except AgentError as error:
                if as_fault(error).kind not in ("exception", "exit", "illegal"):
                    return []
            answers += [_NO_MOVE] * (wanted - len(answers))
        return answers


_KNOWN: weakref.WeakKeyDictionary[Entrant, Identity] = weakref.WeakKeyDictionary()


def identity_of(entrant: Entrant, fixture: Fixture) -> Identity:
    """An entrant's matches all have one table and one set of rules."""
    if entrant not in _KNOWN:
        _KNOWN[entrant] = Identity(entrant, fixture)
    return _KNOWN[entrant]


def _in_words(key: str) -> str:
    single = key.startswith("file ") or key in ("prompt", "fallback", "temperature", "level")
    usual = f"{'another' if single else 'other'} {key.removeprefix('file ')}"
    return {"kind": "another kind of agent", "function": "other code"}.get(key, usual)


def _differing(before: Sequence[float], now: Sequence[float]) -> tuple[int, ...]:
    pairs = enumerate(zip(before, now, strict=False))
    return tuple(place for place, pair in pairs if not math.isclose(*pair, abs_tol=_CLOSE))
