"""Many games and their rewards: the checked base of the batch and vector environments."""

import itertools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.chance import key_from
from ..core.rewards import chances_for, reward_kind
from ..core.state import MAX_PLAYERS, STATE, from_bytes
from ..encodings import get_encoding
from ..game import Game, IllegalActionError
from ..rules import RulesLike, load_rules
from ..support.checks import flag, one_of, shown, whole_number
from ..view import View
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


class Arena:
    def __init__(
        self,
        num_games: int,
        num_players: int | Sequence[int],
        rules: RulesLike | Sequence[RulesLike],
        encoding: str,
        reward: str,
        illegal: str,
        episode: str = "game",
        random_lives: bool = False,
    ) -> None:
        games = whole_number(num_games, "the number of games", 1, MAX_GAMES)
        sizes = [
            whole_number(size, "num_players", 2, MAX_PLAYERS)
            for size in _several(num_players, "num_players")
        ]
        choices = [load_rules(each) for each in _several(rules, "rules")]
        self.encoding = get_encoding(encoding)
        self._raises = one_of(illegal, "illegal", ILLEGAL) == "raise"
        self._warned = False
        kind = reward_kind(reward)
        one_hand = one_of(episode, "episode", ("game", "hand")) == "hand"
        settings = kind, one_hand, flag(random_lives, "random_lives")
        self._settings = np.array([settings], dtype=loops.SETTINGS)
        self._chances = chances_for(kind)
        self._tables = list(itertools.product(sizes, choices))
        self._kinds = np.array([(n, r.lives, r.triple) for n, r in self._tables], dtype=np.int64)
        self._ledgers = np.zeros(games, dtype=loops.LEDGER)
        self.states = np.zeros(games, dtype=STATE)
        self.rows = np.arange(games, dtype=np.int64)
        self.rewards = np.zeros((games, max(sizes)), dtype=np.float32)
        self.done = np.zeros(games, dtype=np.bool_)

    def seed(self, seed: int | None) -> None:
        generator = np.random.default_rng(key_from(seed, "batch"))
        self._ledgers["key"] = generator.integers(2**63, size=len(self.rows), dtype=np.int64)
        self._ledgers["episodes"] = 0

    def begin(self, rows: np.ndarray, keys: np.ndarray = _NO_KEYS) -> None:
        """Start new episodes. Those that are dealt from given `keys` may be over already."""
        tally = self._ledgers, self._kinds, self._settings, self._chances
        loops.begin(self.states, rows, keys, *tally)

    def movers(self, rows: np.ndarray) -> np.ndarray:
        seats = np.empty_like(rows)
        loops.movers(self.states, rows, seats)
        return seats

    def episodes(self, rows: np.ndarray) -> np.ndarray:
        """A number that changes whenever the game restarts."""
        return self._ledgers["begun"][rows]

    def view(self, row: int) -> View:
        """What one game's mover knows."""
        rules = self._tables[self._ledgers["kind"][row]][1]
        game = Game.from_state(from_bytes(self.states[row].tobytes()), rules)
        return game.view(game.to_move)

    def checked(self, actions: Any) -> np.ndarray:
        """A user's actions as a fresh array with one for each game, all in the action space."""
        try:
            given = np.asarray(actions)
        except (ValueError, TypeError):
            raise ValueError(f"actions must be an array of numbers, not {shown(actions)}") from None
        if given.shape != self.rows.shape:
            raise ValueError(f"actions must have shape {self.rows.shape}, not {given.shape}")
        last = self.encoding.num_actions - 1
        if given.dtype.kind not in "iu":
            raise ValueError(f"actions must be whole numbers from 0 to {last}, not {given.dtype}")
        checked = given.astype(np.int64)
        if (wrong := loops.first_outside(checked, last + 1)) >= 0:
            whole_number(given[wrong], f"the action for game {wrong}", 0, last)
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
        """Play the engine's actions. Adds to `rewards` and sets `done` in those rows."""
        tally = self._ledgers, self._settings, self._chances, self.rewards, self.done
        if loops.play(self.states, rows, actions, *tally) and not self._warned:
            self._warned = True
            warnings.warn(FORFEIT_WARNING, stacklevel=2)
