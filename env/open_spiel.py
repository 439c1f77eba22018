"""One hand of Thirty-One as the OpenSpiel game `python_thirtyone`. Importing this registers it.

Seat 0 moves first, and everyone is on full lives. A return is the mean of the lives that the others
lost, less the seat's own. Each hand is dealt in ascending order, since the order cannot matter.
OpenSpiel's learners expect a move in every episode, so a dealt 31 has to be shown.
"""

import dataclasses
import json
import math
import random
from collections.abc import Callable, Iterable
from typing import Any

from .core.cards import NUM_ACTIONS, SHOW, action_name, card_name, mask_of, members
from .core.sampling import which_show_31
from .core.state import MAX_PLAYERS, NOBODY, PLAYING, from_bytes
from .game import Game, IllegalActionError, View
from .open_spiel_observers import (
    FactoredObservation,
    InformationState,
    Observation,
    Sight,
    names,
    story,
)
from .rules import PRESETS, Rules, load_rules
from .stepping.one_hand import OneHand, possible_history
from .support.checks import shown, whole_number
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
_HANDS_SEEN: dict[Any, Any] = {
    pyspiel.PrivateInfoType.NONE: "none",
    pyspiel.PrivateInfoType.SINGLE_PLAYER: "own",
    pyspiel.PrivateInfoType.ALL_PLAYERS: "all",
}
_HOUSE, _TEXT, _ATTEMPTS = "house;", ("deck", "tied_knocker"), 500


def _as_parameter(rules: Rules) -> str:
    """OpenSpiel rebuilds a game from its name, where a comma, a bracket or "=" would be misread."""
    if rules in PRESETS.values():
        return str(rules)
    usual = dataclasses.asdict(Rules()).items()
    changed = (each for each in rules.to_dict().items() if each not in usual)
    return _HOUSE + ";".join(
        f"{key}:{value if key in _TEXT else json.dumps(value)}" for key, value in changed
    )


def _from_parameter(parameter: Any) -> Rules:
    if not (isinstance(parameter, str) and parameter.startswith(_HOUSE)):
        return load_rules(parameter)
    settings = (each.partition(":") for each in parameter.removeprefix(_HOUSE).split(";") if each)
    try:
        return load_rules({k: v if k in _TEXT else json.loads(v) for k, _, v in settings})
    except json.JSONDecodeError:
        example = f"{_HOUSE}lives:2;turn_limit:30"
        raise ValueError(f"write house rules as in {example!r}, not {shown(parameter)}") from None


class ThirtyOneGame(pyspiel.Game):
    def __init__(self, params: dict[str, Any] | None = None, rules: Rules | None = None) -> None:
        """`rules` takes the place of the parameter of that name."""
        params = {"players": 2, "rules": "county", **(params or {})}
        players = whole_number(params["players"], "players", 2, MAX_PLAYERS)
        self.rules = _from_parameter(params["rules"] if rules is None else rules)
        params |= {"players": players, "rules": _as_parameter(self.rules)}
        self.rules.check_table(players)
        self.most_turns = self.rules.turn_limit + players - 1
        most_lost = min(self.rules.lives, self.rules.failed_knock)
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
        return ThirtyOneGame, (self.get_parameters(),)

    def new_initial_state(self) -> "ThirtyOneState":
        return ThirtyOneState(self)

    def max_chance_nodes_in_history(self) -> int:
        return len(self.rules.cards)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if params:
            raise ValueError(f"an observer takes no parameters, not {shown(params)}")
        kind = iig_obs_type
        sight = Sight(kind.public_info, _HANDS_SEEN[kind.private_info]) if kind else Sight()
        if kind and kind.perfect_recall:
            return InformationState(sight, self.rules, self.num_players(), self.most_turns)
        players = self.num_players()
        return Observation(players) if sight == Sight() else FactoredObservation(sight, players)


class ThirtyOneState(pyspiel.State):
    # OpenSpiel copies a state's own attributes at every node, so these stay here until they change.
    first_player = 0
    """OpenSpiel's number for seat 0. It is changed only to seat a bot that has a fixed number."""
    to_show_31: int | None = None
    """The first seat that was dealt 31, until it shows it."""
    has_shown_31 = False

    def __init__(self, game: ThirtyOneGame) -> None:
        super().__init__(game)
        self.hand = OneHand(game.rules, game.num_players())

    def seat_of(self, player: int) -> int:
        return (player - self.first_player) % self.hand.players

    def player_in(self, seat: int) -> int:
        return (seat + self.first_player) % self.hand.players

    def current_player(self) -> int:
        hand = self.hand
        if hand.over:
            return _TERMINAL if self.to_show_31 is None else self.player_in(self.to_show_31)
        return _CHANCE if hand.needs_card else self.player_in(hand.mover)

    def is_terminal(self) -> bool:
        return self.hand.over and self.to_show_31 is None

    def _legal_actions(self, player: int) -> list[int]:
        return list(members(self.hand.legal)) if self.to_show_31 is None else [SHOW]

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
        hand = self.hand
        if self.to_show_31 is not None:
            if action != SHOW:
                raise IllegalActionError(f"action {action} is illegal; a dealt 31 must be shown")
            self.to_show_31, self.has_shown_31 = None, True
        elif hand.needs_card:
            self.hand = hand.given(action)
            if self.hand.over and not hand.moves:
                self.to_show_31 = _first_with_31(self.hand.dealt)
        else:
            self.hand = hand.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return card_name(action, True) if player == _CHANCE else action_name(action, True)

    def returns(self) -> list[float]:
        players = self.hand.players
        lost = self.hand.lost() if self.to_show_31 is None else [0] * players
        by_seat = [(sum(lost) - own) / (players - 1) - own for own in lost]
        return by_seat[-self.first_player :] + by_seat[: -self.first_player]

    def view(self, player: int) -> View:
        if self.to_show_31 is None:
            return self.hand.view(self.seat_of(player))
        # The engine settles a dealt 31 at once, but here nobody has seen it yet.
        states = from_bytes(self.hand.data)
        table = states["table"]
        table["lives"] += table["lost"]
        table["known"] = table["lost"] = states["journal"]["written"] = 0
        table["seen"], table["ending"], table["winner"] = table["piled"], PLAYING, NOBODY
        table["dealer"], table["to_move"] = table["dealt_by"], self.to_show_31
        return Game.from_state(states, self.hand.rules).view(self.seat_of(player))

    def resample_from_infostate(
        self, player: int, sampler: Callable[[], float]
    ) -> "ThirtyOneState":
        """A state that `player` cannot tell from this one."""
        hand, seat, rng = self.hand, self.seat_of(player), random.Random(sampler())
        if seat == self.to_show_31:
            history = _other_hands_redealt(hand, seat, rng)
        elif hand.over or hand.needs_card:
            raise ValueError("only a state in which a hand is being played can be resampled")
        else:
            history = possible_history(hand.view(seat), rng, hand.draws_of(seat))
        return replayed(self.get_game(), history, self.first_player)

    def __str__(self) -> str:
        return f"dealt {names(self.hand.dealt)}; {story(self, range(self.hand.players))}"


def replayed(game: Any, history: Iterable[int], first_player: int = 0) -> ThirtyOneState:
    state = game.new_initial_state()
    if first_player:
        state.first_player = first_player
    for action in history:
        state.apply_action(action)
    return state


def _first_with_31(dealt: tuple[int, ...]) -> int:
    hands = [mask_of(dealt[at : at + 3]) for at in range(0, len(dealt) - 1, 3)]
    return int(which_show_31(hands).argmax())


def _other_hands_redealt(hand: OneHand, seat: int, rng: random.Random) -> tuple[int, ...]:
    """A deal in which `seat` has the same 31, and is still the first to show one."""
    own, pile = hand.dealt[3 * seat : 3 * seat + 3], hand.dealt[-1]
    unseen = [card for card in hand.rules.cards if card not in (*own, pile)]
    for _ in range(_ATTEMPTS):
        cards = rng.sample(unseen, 3 * hand.players - 3)
        cards[3 * seat : 3 * seat] = own
        hands = (sorted(cards[at : at + 3]) for at in range(0, len(cards), 3))
        dealt = (*(card for each in hands for card in each), pile)
        if _first_with_31(dealt) == seat:
            return dealt
    return hand.dealt


pyspiel.register_game(_TYPE, ThirtyOneGame)
