"""One hand of Thirty-One as the OpenSpiel game `python_thirtyone`. Importing this registers it.

Seat 0 moves first, and everyone is on full lives. A return is the mean of the lives that the others
lost, less the seat's own. Each hand is dealt in ascending order, since the order cannot matter.
"""

import functools
import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from .core.cards import DRAW, NUM_ACTIONS, THROW, action_name, card_name, card_names, members
from .core.state import MAX_PLAYERS
from .encodings import get_encoding
from .render.text import describe
from .rules import Rules, load_rules
from .stepping.one_hand import OneHand, possible_history
from .support.checks import whole_number
from .support.extras import need_extra

need_extra("openspiel", "the OpenSpiel game", "pyspiel")

import pyspiel as _pyspiel  # noqa: E402

pyspiel: Any = _pyspiel
_TYPE = pyspiel.GameType(
    short_name="python_thirtyone",
    long_name="Thirty-One (one hand)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"players": 2, "rules": "county"},
)
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_CARDS = get_encoding("cards")
# Solvers ask for millions of strings.
_ACTION_NAMES = [action_name(action, True) for action in range(NUM_ACTIONS)]
_DRAW_NAMES = [f"draw {card_name(card, True)}" for card in range(52)]


class ThirtyOneGame(pyspiel.Game):
    def __init__(self, params: dict[str, Any] | None = None, rules: Rules | None = None) -> None:
        """`rules` stands in for the parameter, for rules that have no name or file."""
        params = {"players": 2, "rules": "county", **(params or {})}
        players = whole_number(params["players"], "players", 2, MAX_PLAYERS)
        self.rules = rules or load_rules(params["rules"])
        self.rules.check_table(players)
        self.most_turns = self.rules.turn_limit + players - 1
        most_lost = min(self.rules.lives, 2)
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=52,
            num_players=players,
            min_utility=-most_lost,
            max_utility=max(most_lost / (players - 1), 1),
            utility_sum=0.0,
            max_game_length=2 * self.most_turns,
        )
        super().__init__(_TYPE, info, params)

    def __reduce__(self) -> tuple[Any, ...]:
        return ThirtyOneGame, (self.get_parameters(), self.rules)

    def new_initial_state(self) -> "ThirtyOneState":
        return ThirtyOneState(self)

    def max_chance_nodes_in_history(self) -> int:
        return len(self.rules.cards)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if params or (iig_obs_type and not _is_one_seats_view(iig_obs_type)):
            raise ValueError(
                "an observer sees the public moves and one seat's cards, and no more or less"
            )
        return _Recall(self) if iig_obs_type and iig_obs_type.perfect_recall else _Glance()


def _is_one_seats_view(kind: Any) -> bool:
    return kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER


class ThirtyOneState(pyspiel.State):
    def __init__(self, game: ThirtyOneGame) -> None:
        super().__init__(game)
        self.hand = OneHand(game.rules, game.num_players())

    def current_player(self) -> int:
        return _TERMINAL if self.hand.over else _CHANCE if self.hand.needs_card else self.hand.mover

    def is_terminal(self) -> bool:
        return self.hand.over

    def _legal_actions(self, player: int) -> list[int]:
        return list(members(self.hand.legal))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        hand, left = self.hand, self.hand.undealt()
        if len(hand.dealt) >= 3 * hand.players:
            return [(card, 1 / len(left)) for card in left]
        # The chance that a card is the lowest of those that this hand still needs.
        needed = 3 - len(hand.dealt) % 3
        left = [card for card in left if needed == 3 or card > hand.dealt[-1]]
        ways = [math.comb(len(left) - 1 - place, needed - 1) for place in range(len(left))]
        total = math.comb(len(left), needed)
        return [(card, each / total) for card, each in zip(left, ways, strict=True) if each]

    def _apply_action(self, action: int) -> None:
        self.hand = self.hand.given(action) if self.hand.needs_card else self.hand.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return card_name(action, True) if player == _CHANCE else action_name(action, True)

    def returns(self) -> list[float]:
        lost, others = self.hand.lost(), self.hand.players - 1
        return [(sum(lost) - own) / others - own for own in lost]

    def resample_from_infostate(
        self, player: int, sampler: Callable[[], float]
    ) -> "ThirtyOneState":
        """A state that `player` cannot tell from this one."""
        hand, rng = self.hand, random.Random(sampler())
        if hand.over or hand.needs_card:
            raise ValueError("only a state in which somebody is to move can be resampled")
        return replayed(
            self.get_game(), possible_history(hand.view(player), rng, hand.draws_of(player))
        )

    def __str__(self) -> str:
        return f"dealt {_names(self.hand.dealt)}; {_story(self.hand, None)}"


def replayed(game: Any, history: list[int]) -> ThirtyOneState:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


@functools.lru_cache(2**16)
def _names(cards: tuple[int, ...]) -> str:
    return card_names(cards, ascii=True)


def _story(hand: OneHand, seat: int | None) -> str:
    """The moves, with the cards that `seat` drew; or with everyone's."""
    words = []
    for mover, action, drawn in hand.moves:
        hidden = drawn is None or seat not in (None, mover)
        words.append(_ACTION_NAMES[action] if hidden else _DRAW_NAMES[drawn or 0])
    return ", ".join(words)


def _own_deal(hand: OneHand, seat: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The cards dealt to `seat`, and the pile's first card once it is there."""
    return hand.dealt[3 * seat : 3 * seat + 3], hand.dealt[3 * hand.players :]


class _Recall:
    """Everything that a seat has seen, in order. Cards are counted within the pack."""

    def __init__(self, game: ThirtyOneGame) -> None:
        self.places = {card: place for place, card in enumerate(game.rules.cards)}
        cards, turns = len(self.places), game.most_turns
        shapes = {"seat": (game.num_players(),), "dealt": (cards,), "first_pile": (cards,)}
        shapes |= {"opening": (turns, THROW), "drawn": (turns, cards), "thrown": (turns, cards)}
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: ThirtyOneState, player: int) -> None:
        self.tensor.fill(0)
        self.dict["seat"][player], turn = 1, -1
        for name, cards in zip(("dealt", "first_pile"), _own_deal(state.hand, player), strict=True):
            self.dict[name][[self.places[card] for card in cards]] = 1
        for mover, action, drawn in state.hand.moves:
            if action >= THROW:
                self.dict["thrown"][turn, self.places[action - THROW]] = 1
                continue
            turn += 1
            self.dict["opening"][turn, action] = 1
            if action == DRAW and mover == player and drawn is not None:
                self.dict["drawn"][turn, self.places[drawn]] = 1

    def string_from(self, state: ThirtyOneState, player: int) -> str:
        dealt, pile = map(_names, _own_deal(state.hand, player))
        return f"seat {player}; dealt {dealt}; pile {pile}; {_story(state.hand, player)}"


class _Glance:
    """What the other environments show: the `cards` observation, and the text render."""

    def __init__(self) -> None:
        self.tensor = np.zeros(_CARDS.layout.size, np.float32)
        self.dict = {"cards": self.tensor}

    def set_from(self, state: ThirtyOneState, player: int) -> None:
        self.tensor[:] = _CARDS.observe(state.hand.view(player))[0] if state.hand.data else 0

    def string_from(self, state: ThirtyOneState, player: int) -> str:
        return describe(state.hand.view(player), ascii=True) if state.hand.data else "Dealing."


pyspiel.register_game(_TYPE, ThirtyOneGame)
