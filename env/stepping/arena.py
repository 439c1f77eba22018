"""Many games and their rewards: the checked base of the batch and vector environments."""

import itertools
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.chance import key_from
from ..core.rewards import chances_for, reward_kind
from ..core.state import MAX_PLAYERS, PLAYING, STATE, from_bytes
from ..encodings import get_encoding
from ..game import Game, IllegalActionError, View, finished_hands
from ..rules import Rules, RulesLike, load_rules, setup_of
from ..support.checks import flag, one_of, shown, whole_number
from ..view import HandResult, Move, moves_of, result_of
from . import loops

MAX_GAMES = 2**17
_NO_KEYS = np.zeros(0, dtype=np.int64)
ILLEGAL = ("forfeit", "raise")
FORFEIT_WARNING = (
    "an illegal action forfeited a game; choose among the actions that the mask allows, "
    'or pass illegal="raise" to get an error instead'
)


def _several(value: Any, name: str) -> list[Any]:
    several = list(value) if isinstance(value, list | tuple | range) else [value]
    if not several:
        raise ValueError(f"{name} must not be empty")
    return several


def tables_of(
    num_players: int | Sequence[int], rules: RulesLike | Sequence[RulesLike]
) -> list[tuple[int, Rules]]:
    """Each of a user's table sizes with each of the rules."""
    sizes = [
        whole_number(n, "num_players", 2, MAX_PLAYERS) for n in _several(num_players, "num_players")
    ]
    tables = list(itertools.product(sizes, map(load_rules, _several(rules, "rules"))))
    for players, each in tables:
        each.check_table(players)
    return tables


class Finished(NamedTuple):
    results: tuple[HandResult, ...] = ()
    histories: tuple[tuple[Move, ...], ...] = ()


class Arena:
    def __init__(
        self,
        num_games: int,
        tables: Sequence[tuple[int, Rules]],
        encoding: str,
        reward: str,
        illegal: str,
        episode: str = "game",
        random_lives: bool = False,
    ) -> None:
        games = whole_number(num_games, "the number of games", 1, MAX_GAMES)
        most = max(n for n, _ in tables)
        self.encoding = get_encoding(encoding, most)
        self._raises = one_of(illegal, "illegal", ILLEGAL) == "raise"
        self._warned = False
        kind = reward_kind(reward)
        one_hand = one_of(episode, "episode", ("game", "hand")) == "hand"
        settings = kind, one_hand, flag(random_lives, "random_lives")
        self._settings = np.array([settings], dtype=loops.SETTINGS)
        self._chances = chances_for(kind, most)
        self._tables = tables
        self._kinds = np.array([(setup_of(r)[0], n) for n, r in self._tables], dtype=loops.KIND)
        self._ledgers = np.zeros(games, dtype=loops.LEDGER)
        self.states = np.zeros(games, dtype=STATE)
        self.rows = np.arange(games, dtype=np.int64)
        self.rewards = np.zeros((games, most), dtype=np.float32)
        self.done, self.hand_done = np.zeros((2, games), dtype=np.bool_)
        self._ended = np.zeros(0, dtype=STATE)
        self.finished: dict[int, Finished] = {}
        """By row, the finished hands of the game in play. Empty until `keep_finished_hands`."""

    def keep_finished_hands(self) -> None:
        """From now on. It costs a Python call a hand, so only those who read them ask for it."""
        if not len(self._ended):
            self._ended = np.zeros_like(self.states)

    def _note_finished(self, rows: np.ndarray) -> None:
        for row in rows[self._ended["table"]["ending"][rows] != PLAYING].tolist():
            tables = finished_hands(self._ended[row : row + 1])
            results, histories = self.finished.get(row, Finished())
            self.finished[row] = Finished(
                (*results, *(result_of(table, self._rules_of(row)) for table in tables)),
                (*histories, *map(moves_of, tables)),
            )

    def _rules_of(self, row: int) -> Rules:
        return self._tables[self._ledgers["kind"][row]][1]

    def seed(self, seed: int | None) -> None:
        generator = np.random.default_rng(key_from(seed, "batch"))
        self._ledgers["key"] = generator.integers(2**63, size=len(self.rows), dtype=np.int64)
        self._ledgers["episodes"] = 0

    def begin(self, rows: np.ndarray, keys: np.ndarray = _NO_KEYS) -> None:
        """Start new episodes. Those that are dealt from given `keys` may be over already."""
        tally = self._ledgers, self._kinds, self._settings, self._chances
        loops.begin(self.states, rows, keys, *tally, self._ended)
        if len(self._ended):
            self.finished.update(dict.fromkeys(rows.tolist(), Finished()))
            self._note_finished(rows)

    def movers(self, rows: np.ndarray) -> np.ndarray:
        return self.states["table"]["to_move"][rows].astype(np.int64)

    def episodes(self, rows: np.ndarray) -> np.ndarray:
        """A number that changes whenever the game restarts."""
        return self._ledgers["begun"][rows]

    def view(self, row: int) -> View:
        """What one game's mover knows."""
        state = from_bytes(self.states[row].tobytes())
        results, histories = self.finished.get(row, Finished())
        game = Game.from_state(state, self._rules_of(row), results, histories)
        return game.view(game.to_move)

    def checked(self, actions: Any, rows: np.ndarray) -> np.ndarray:
        """From a user's action for each game, a fresh array of those in `rows`, all in range."""
        try:
            given = np.asarray(actions)
        except (ValueError, TypeError):
            raise ValueError(f"actions must be an array of numbers, not {shown(actions)}") from None
        if given.shape != self.rows.shape:
            raise ValueError(f"actions must have shape {self.rows.shape}, not {given.shape}")
        last = self.encoding.num_actions - 1
        if given.dtype.kind not in "iu":
            raise ValueError(f"actions must be whole numbers from 0 to {last}, not {given.dtype}")
        checked = given[rows].astype(np.int64)
        if checked.view(np.uint64).max(initial=0) > last:  # Read as unsigned, -1 is too large.
            for row in rows:
                whole_number(given[row], f"the action for game {row}", 0, last)
        return checked

    def refuse_illegal(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Under `illegal="raise"`, raise if any of these actions of the encoding's is illegal."""
        if self._raises:
            translated = actions.copy()
            self.encoding.translate(self.states, rows, translated)
            if (wrong := loops.first_illegal(self.states, rows, translated)) >= 0:
                raise IllegalActionError(
                    f"action {actions[wrong]} is illegal in game {rows[wrong]}; see its mask"
                )

    def play(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Play the engine's actions. Adds to `rewards`, and sets `done` and `hand_done`."""
        outcomes = self.rewards, self.done, self.hand_done, self._ended
        tally = self._ledgers, self._settings, self._chances
        forfeits = loops.play(self.states, rows, actions, *tally, *outcomes)
        if len(self._ended):
            self._note_finished(rows[self.hand_done[rows]])
        if forfeits and not self._warned:
            self._warned = True
            warnings.warn(FORFEIT_WARNING, stacklevel=2)
