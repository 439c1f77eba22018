"""One game with its rewards and its picture: what the AEC and single-seat environments share."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from thirtyone.text import ascii_only

from ..core.cards import DRAW, TAKE
from ..core.chance import key_from
from ..core.rewards import LIVES, chances_for, pay, reward_kind
from ..core.state import MAX_PLAYERS, NOBODY, States
from ..encodings import get_encoding
from ..game import Game, IllegalActionError
from ..render.description import describe
from ..rules import RulesLike, load_rules
from ..support.checks import items, one_of, shown, whole_number
from ..support.jit import compiled
from .arena import FORFEIT_WARNING, ILLEGAL

RENDER_MODES = ["ansi", "human", "rgb_array"]


@compiled
def _pay(
    states: States,
    kind: int,
    chances: np.ndarray,
    offender: int,
    paid: np.ndarray,
    owed: np.ndarray,
) -> None:
    pay(states[0].table, kind, chances, offender, paid, owed)


class Episode:
    def __init__(
        self,
        num_players: int,
        rules: RulesLike,
        encoding: str,
        reward: str,
        illegal: str,
        max_cycles: int | None,
        render_mode: str | None,
    ) -> None:
        self.players = whole_number(num_players, "num_players", 2, MAX_PLAYERS)
        self.rules = load_rules(rules)
        self.rules.check_table(self.players)
        self.encoding = get_encoding(encoding, self.players)
        self.render_mode = render_mode and one_of(render_mode, "render_mode", RENDER_MODES)
        self._kind = reward_kind(one_of(reward, "reward", ("win", "lives")))
        self._raises = one_of(illegal, "illegal", ILLEGAL) == "raise"
        self._max_cycles = None if max_cycles is None else whole_number(max_cycles, "max_cycles", 1)
        self._warned = False
        self._game: Game | None = None
        self._next_seed: int | None = None
        self.terminated = self.truncated = False

    @property
    def game(self) -> Game:
        if self._game is None:
            raise RuntimeError("call reset() first")
        return self._game

    def reset(
        self, seed: int | None, options: Mapping[str, Any] | None, players: int | None = None
    ) -> None:
        """A seed deals `Game(seed=seed)`, and fixes the games of later resets that have none."""
        if options is not None and not isinstance(options, Mapping):
            raise ValueError(f"options must be a dict, not {shown(options)}")
        given = {key: (options or {}).get(key) for key in ("dealer", "lives", "decks")}
        given = {key: value for key, value in given.items() if value is not None}
        decks = given["decks"] = items(given.get("decks", ()), "decks")
        seed = self._next_seed if seed is None else seed
        while True:
            game = Game(players or self.players, self.rules, seed, **given)
            seed = key_from(seed, "next game")
            if not game.over:
                break
            if game.hands_played <= len(decks):
                raise ValueError("these decks end the game with a dealt 31 before anybody moves")
        self._game, self._next_seed, self.players = game, seed, game.num_players
        self._paid = np.array(game.starting_lives, np.float64) * (self._kind == LIVES)
        self._hands_paid, self._offender, self._turns = -1, NOBODY, 0
        self.terminated = self.truncated = False

    def play(self, action: Any) -> None:
        """Play one of the encoding's actions for the mover."""
        game = self.game
        if self.terminated or self.truncated:
            raise RuntimeError("the episode is over; call reset()")
        chosen = self.encoding.engine_action(game.states, action)
        try:
            self.play_engine_action(chosen)
        except IllegalActionError:
            if self._raises:
                allowed = np.flatnonzero(self.observe(game.to_move)[1]).tolist()
                raise IllegalActionError(
                    f"action {int(action)} is illegal for seat {game.to_move}; "
                    f"its mask allows {allowed}"
                ) from None
            if not self._warned:
                self._warned = True
                warnings.warn(FORFEIT_WARNING, stacklevel=3)
            self._offender, self._hands_paid, self.terminated = game.to_move, -1, True

    def play_engine_action(self, action: int) -> None:
        game = self.game
        game.step(action)
        self.terminated = game.over
        if self._max_cycles is not None and not self.terminated:
            self._turns += action not in (DRAW, TAKE)  # A draw or a take is only half a turn.
            self.truncated = self._turns >= self._max_cycles * self.players

    def rewards(self) -> list[float] | None:
        """What each seat has earned since the last call, or `None` if no hand has ended."""
        game = self.game
        if game.hands_played == self._hands_paid:
            return None
        self._hands_paid, owed = game.hands_played, np.zeros(self.players)
        chances = chances_for(self._kind, self.players)
        _pay(game.states, self._kind, chances, self._offender, self._paid, owed)
        return owed.tolist()

    def observe(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        seen = self.encoding.observe_one(self.game.states, seat)
        if self.terminated:
            seen[1].fill(0)
        return seen

    def render(self, seat: int) -> str | np.ndarray | None:
        if self.render_mode is None:
            warnings.warn("render() needs a render_mode, given to the constructor", stacklevel=3)
            return None
        view = self.game.view(seat)
        if self.render_mode == "rgb_array":
            from ..render.picture import draw

            return draw(view)
        if self.render_mode == "ansi":
            return describe(view)
        print(describe(view, ascii=ascii_only()), end="\n\n")
        return None
