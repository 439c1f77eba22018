"""One hand as an OpenSpiel game, under OpenSpiel's own tools, and its bots at our table."""

import copy
import itertools
import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts, random_agent
from open_spiel.python.bots.policy import PolicyBot
from open_spiel.python.bots.uniform_random import UniformRandomBot
from open_spiel.python.observation import make_observation
from open_spiel.python.policy import Policy

from thirtyone.agents import AgentError, from_open_spiel
from thirtyone.env import DRAW, KNOCK, SHOW, Rules, parse_cards, throw
from thirtyone.env.open_spiel import ThirtyOneGame, replayed
from thirtyone.evaluation import evaluate

SMALL = pyspiel.load_game("python_thirtyone", {"rules": "small"})


def after(cards, *actions, game=SMALL):
    return replayed(game, [*parse_cards(cards), *actions])


def some_states(game, rng):
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            yield state.clone()
            legal = state.legal_actions()
            state.apply_action(rng.choices(legal, [0.2 if a == 2 else 1 for a in legal])[0])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_open_spiels_own_check(players):
    game = pyspiel.load_game("python_thirtyone", {"players": players})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize(("players", "rules"), [(2, "small"), (3, "county")])
def test_a_resampled_state_looks_the_same_to_the_mover_alone(players, rules):
    game = pyspiel.load_game("python_thirtyone", {"players": players, "rules": rules})
    rng, changed, tensors = random.Random(0), 0, {}
    for state in (state for _ in range(12) for state in some_states(game, rng)):
        seat = state.current_player()
        other, told = (
            state.resample_from_infostate(seat, rng.random),
            state.information_state_string(),
        )
        assert other.information_state_string(seat) == told
        assert other.observation_tensor(seat) == state.observation_tensor(seat)
        tensor = np.array(state.information_state_tensor(seat)).tobytes()
        assert tensors.setdefault(tensor, told) == told
        changed += str(other) != str(state)
    assert changed > 20


def test_an_open_spiel_policy_takes_a_seat_in_whole_games():
    from open_spiel.python.policy import UniformRandomPolicy

    agent = from_open_spiel(UniformRandomPolicy(pyspiel.load_game("python_thirtyone")))
    low, high = evaluate(agent, "random", games=100).ci95
    assert low < 0.5 < high


@pytest.mark.parametrize(
    "rules",
    [
        Rules(2),
        Rules(1, 30.5, False, "AS KS 10S 5S KH QH 5H KD", 2),
        Rules(three_of_a_kind=30),
        Rules.preset("three-lives"),
    ],
)
def test_every_kind_of_copy_keeps_the_rules(rules):
    game = ThirtyOneGame(rules=rules)
    state = next(some_states(game, random.Random(0)))
    twins = [
        pickle.loads(pickle.dumps(state)),
        copy.deepcopy(state),
        state.clone(),
        pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1],
    ]
    for twin in twins:
        assert twin.information_state_tensor() == state.information_state_tensor()
    games = [
        *(twin.get_game() for twin in twins),
        pickle.loads(pickle.dumps(game)),
        copy.deepcopy(game),
        pyspiel.load_game(str(game)),
        pyspiel.load_game("python_thirtyone", game.get_parameters()),
    ]
    assert {each.rules for each in games} == {rules} and "rules=county" not in str(game)


def test_a_game_keeps_the_rules_of_a_file_that_is_gone(tmp_path):
    (path := tmp_path / "ours, (new).toml").write_text("lives = 2")
    game = pyspiel.load_game("python_thirtyone", {"rules": str(path)})
    path.unlink()
    assert str(game) == "python_thirtyone(players=2,rules=house;lives:2)"
    assert copy.deepcopy(game.new_initial_state()).get_game().rules == Rules(2)


@pytest.mark.parametrize(
    ("typed", "cause"), [("house;lives:two", "as in 'house;"), ("house;life:2", "'lives'")]
)
def test_mistyped_house_rules_are_refused(typed, cause):
    with pytest.raises(ValueError, match=cause):
        pyspiel.load_game("python_thirtyone", {"rules": typed})


@pytest.mark.parametrize(
    ("cards", "shower", "returns"),
    [
        ("AS QS KS 5H QH KH 5D", 0, [1, -1]),
        ("5H QH KH AS QS KS 5D", 1, [-1, 1]),
        ("AS QS KS AH QH KH 5D", 0, [0, 0]),
    ],
)
def test_a_dealt_31_is_shown_by_its_holder(cards, shower, returns):
    state = after(cards, game=ThirtyOneGame(rules=Rules(1)))
    assert (state.current_player(), state.legal_actions()) == (shower, [SHOW])
    assert state.returns() == [0, 0]
    with pytest.raises(ValueError, match="must be shown"):
        state.child(KNOCK)
    assert state.child(SHOW).is_terminal() and state.child(SHOW).returns() == returns


def test_the_holder_of_a_dealt_31_learns_nothing_of_the_other_hands():
    game, rng = ThirtyOneGame({"players": 3}), random.Random(0)
    state = after("2H 3H 4H AS QS KS AH QH KH 5D", game=game)
    others = [state.resample_from_infostate(1, rng.random) for _ in range(5)]
    assert len({str(each) for each in others}) == 5
    for other in others:
        assert other.current_player() == 1
        assert other.information_state_string() == state.information_state_string()
        assert other.observation_tensor() == state.observation_tensor()
        assert other.observation_string() == state.observation_string()


@pytest.mark.parametrize("seen", rl_environment.ObservationType)
def test_every_episode_opens_with_a_move(seen):
    env = rl_environment.Environment(SMALL, observation_type=seen)
    env.seed(0)
    np.random.seed(0)  # The agents draw from it, and their moves shift the later deals.
    agents, shows = [random_agent.RandomAgent(seat, 56) for seat in range(2)], 0
    for _ in range(300):
        step = env.reset()
        assert step.current_player() in (0, 1)
        shows += step.observations["legal_actions"][step.current_player()] == [SHOW]
        while not step.last():
            step = env.step([agents[step.current_player()].step(step).action])
    assert shows > 0


@pytest.mark.parametrize("name", ["(rules=small)", "(players=3,rules=house;turn_limit:2)"])
def test_a_playthrough(name):
    text = generate_playthrough.playthrough(f"python_thirtyone{name}", None, seed=0)
    assert "PublicObservationString()" in text and "PrivateObservationString(1)" in text
    assert "IsTerminal() = True" in text


@pytest.mark.parametrize(
    ("public", "hands", "recall"),
    list(itertools.product([True, False], ["NONE", "SINGLE_PLAYER", "ALL_PLAYERS"], [True, False])),
)
def test_each_kind_of_observer_sees_its_part_and_no_more(public, hands, recall):
    kind = pyspiel.IIGObservationType(public, recall, getattr(pyspiel.PrivateInfoType, hands))
    game = ThirtyOneGame()
    observer = make_observation(game, kind)

    def seen(own="2S 3S 4S", rivals="2H 3H 4H", pile="5D", drawn="6D", player=0):
        moves = DRAW, *parse_cards(drawn), throw(*parse_cards("2S"))
        state = after(f"{own} {rivals} {pile}", *moves, game=game)
        observer.set_from(state, player)
        return observer.tensor.tobytes(), observer.string_from(state, player)

    def notices(**change):
        tensor, string = (one != other for one, other in zip(seen(), seen(**change), strict=True))
        # The text render names only the pile's top card.
        assert tensor == string or (tensor and "pile" in change and not recall)
        return tensor

    assert notices(pile="7D") == public
    assert notices(own="2S 3S 9S") == notices(drawn="7D") == (hands != "NONE")
    assert notices(rivals="2H 3H 9H") == (hands == "ALL_PLAYERS")
    assert notices(player=1) == (hands == "SINGLE_PLAYER")


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize(
    "make",
    [
        lambda player: UniformRandomBot(player, np.random.RandomState(0)),
        lambda player: pyspiel.make_uniform_random_bot(player, 0),
        lambda player: pyspiel.make_stateful_random_bot(SMALL, player, 0),
        lambda player: pyspiel.load_bot(
            "fixed_action_preference",
            SMALL,
            player,
            {"actions": ":".join(map(str, range(56)))},
        ),
    ],
    ids=["Python", "C++", "C++ that follows the game", "C++ from the registry"],
)
def test_a_bot_that_was_built_for_one_seat_plays_both(make, player):
    assert evaluate(from_open_spiel(make(player)), "medium", games=20, rules="small").games == 20


class KnocksOnlyAsSeat(Policy):
    def __init__(self, seat):
        self.knocks_as, self.asked = f"seat {seat}", set()

    def action_probabilities(self, state, player_id=None):
        player = state.current_player() if player_id is None else player_id
        told, legal = state.information_state_string(player), state.legal_actions(player)
        self.asked.add(told[:6])
        knocks = told.startswith(self.knocks_as) and KNOCK in legal
        return {KNOCK if knocks else max(set(legal) - {KNOCK}): 1}


@pytest.mark.parametrize("players", [2, 3])
def test_a_bot_in_another_seat_sees_that_seats_information(players):
    policy = KnocksOnlyAsSeat(1)
    bot = PolicyBot(1, np.random.RandomState(0), policy)
    as_bot, as_policy = (
        evaluate(from_open_spiel(each), "medium", players, 12, Rules(1)) for each in (bot, policy)
    )
    assert np.array_equal(as_bot.outcomes, as_policy.outcomes) and len(policy.asked) == players


def test_a_list_has_a_bot_for_each_seat():
    policies = [KnocksOnlyAsSeat(0), KnocksOnlyAsSeat(0)]
    agent = from_open_spiel([PolicyBot(n, np.random, each) for n, each in enumerate(policies)])
    evaluate(agent, "medium", games=10, rules="small")
    assert [each.asked for each in policies] == [{"seat 0"}, {"seat 1"}]
    with pytest.raises(AgentError, match="3 players need 3 bots, not 2"):
        evaluate(agent, "medium", players=3, games=3)


class Secretive:
    def step(self, state):
        return (state.legal_actions(0) or [pyspiel.INVALID_ACTION])[0]


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (Secretive(), "a list with a bot for each seat"),
        (UniformRandomBot(2, np.random), "build it for seat 0"),
        (pyspiel.make_uniform_random_bot(2, 0), "build it for seat 0"),
    ],
)
def test_a_bot_that_cannot_be_seated_is_told_why(bot, cause):
    with pytest.raises(AgentError, match=cause):
        evaluate(from_open_spiel(bot), "medium", games=10, rules="small")


def test_the_searches_in_cpp_are_refused_and_those_in_python_play():
    rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
    final = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    in_cpp = {
        "ismcts.ISMCTSBot": pyspiel.ISMCTSBot(0, rollouts, 2.0, 10, -1, final, False, False),
        "mcts.MCTSBot": pyspiel.MCTSBot(SMALL, rollouts, 2.0, 10, 10, False, 0, False),
    }
    for instead, bot in in_cpp.items():
        for given in (bot, [bot, bot]):
            with pytest.raises(ValueError, match=f"use open_spiel.python.algorithms.{instead}"):
                from_open_spiel(given)
    rollouts = mcts.RandomRolloutEvaluator(1, np.random.RandomState(0))
    for bot in (ismcts.ISMCTSBot(SMALL, rollouts, 2.0, 5), mcts.MCTSBot(SMALL, 2.0, 5, rollouts)):
        assert evaluate(from_open_spiel(bot), "random", games=4, rules="small").games == 4
