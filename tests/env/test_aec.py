import copy
import pickle
import random
import warnings

import numpy as np
import pettingzoo
import pytest
from helpers import HOUSE_RULES, QUIET_DECK, action, deck_for
from pettingzoo.test import api_test, render_test, seed_test

from thirtyone.env import DRAW, ENV_ID, KNOCK, SHOW, aec_env

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TABLES = pytest.mark.parametrize("players", [2, 3, 4])
ENCODINGS = pytest.mark.parametrize("encoding", ["cards", "compact"])


def finish(env, seed=0):
    """Play on at random: what the agents were shown, and each one's total reward."""
    rng, shown, totals = random.Random(seed), [], dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        shown.append((agent, observation["observation"].tobytes(), reward))
        allowed = np.flatnonzero(observation["action_mask"])
        env.step(None if terminated or truncated else rng.choice(allowed))
    return shown, list(totals.values())


def seated(*hands, lives=None, **settings):
    env = aec_env(len(hands), **settings)
    decks = [deck_for(*hands, stock="9D 7D"), QUIET_DECK]
    env.reset(0, {"dealer": len(hands) - 1, "lives": lives, "decks": decks})
    return env


@TABLES
@ENCODINGS
@pytest.mark.parametrize("reward", ["win", "lives"])
def test_pettingzoos_own_checks(players, encoding, reward):
    api_test(aec_env(players, encoding=encoding, reward=reward), num_cycles=300)
    seed_test(lambda: aec_env(players, encoding=encoding, reward=reward))


@pytest.mark.parametrize("players", [5, 9])
@pytest.mark.parametrize("encoding", ["cards", "compact", "history"])
def test_pettingzoos_own_checks_at_a_wide_table(players, encoding):
    settings = {"encoding": encoding, "rules": {"lives": 2, **HOUSE_RULES[players - 2]}}
    env = aec_env(players, **settings)
    assert env.encoding.name == f"{encoding}-9"
    api_test(env, num_cycles=60)
    seed_test(lambda: aec_env(players, **settings), num_cycles=30)
    env.reset(seed=1)
    assert env.state() in env.state_space and sum(finish(env)[1]) == pytest.approx(0)


def test_pettingzoos_render_check():
    render_test(lambda render_mode: aec_env(3, render_mode=render_mode))


def test_the_registry_passes_arguments_on():
    env = pettingzoo.make("aec", ENV_ID, num_players=3, max_cycles=2)
    env.reset(seed=1)
    assert env.agents == ["player_0", "player_1", "player_2"]
    finish(env)
    assert not env.unwrapped.game.over


@TABLES
def test_a_seed_fixes_whole_games_and_leaves_global_state_alone(players):
    before = random.getstate(), np.random.get_state()[1].tolist()

    def two_games(seed):
        env = aec_env(players)
        env.reset(seed)
        first = finish(env)
        env.reset()
        return first, finish(env)

    first, second = two_games(3)
    assert (first, second) == two_games(3) and first != second != two_games(4)[1]
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@ENCODINGS
def test_a_copy_made_in_mid_hand_plays_on_identically(clone, encoding):
    env = aec_env(3, encoding=encoding)
    env.reset(1)
    env.step(DRAW)
    assert finish(clone(env)) == finish(env)


@TABLES
@pytest.mark.parametrize("reward", ["win", "lives"])
def test_rewards_add_up_over_a_game(players, reward):
    env = aec_env(players, reward=reward)
    for seed in range(20):
        env.reset(seed)
        totals, game = finish(env, seed)[1], env.game
        by_win = [1 if seat == game.winner else -1 / (players - 1) for seat in range(players)]
        by_lives = [lives - 4 for lives in game.lives]
        assert totals == pytest.approx(by_win if reward == "win" else by_lives)


def test_a_player_who_goes_out_is_paid_then_and_stays_listed():
    env = seated("8S 6H 3C", "KH QH 2C", "KS QS 3D", lives=[1, 4, 4])
    for move in ("knock", "draw", "9D", "draw", "7D"):
        env.step(action(move))
    assert env.rewards == {"player_0": -0.5, "player_1": 0, "player_2": 0}
    assert len(env.agents) == 3 and not any(env.terminations.values())
    assert env.agent_selection == "player_2" and not env.observe("player_0")["action_mask"].any()


@pytest.mark.parametrize(
    ("reward", "lives", "totals"),
    [
        ("lives", [3, 4, 4], [-3, 0, 0]),
        ("win", [3, 4, 4], [-1, 0.5, 0.5]),
        ("win", [3, 0, 4], [-1, -0.5, 1.5]),
    ],
)
def test_a_forfeit_never_pays(reward, lives, totals):
    env = seated("KH QH 2C", "8S 6H 3C" * bool(lives[1]), "KS QS 3D", lives=lives, reward=reward)
    with pytest.warns(UserWarning, match="forfeit"):
        env.step(SHOW)
    assert all(env.terminations.values())
    assert finish(env)[1] == totals
    env.reset()
    with warnings.catch_warnings(action="error"):
        env.step(SHOW)


def test_illegal_can_raise_instead_and_change_nothing():
    env = seated("KH QH 2C", "8S 6H 3C", illegal="raise")
    before = pickle.dumps(env)
    with pytest.raises(ValueError, match=r"allows \[0, 1, 2\]"):
        env.step(SHOW)
    assert pickle.dumps(env) == before


def test_max_cycles_truncates_everyone_after_that_many_turns_each():
    env = seated("KH QH 2C", "8S 6H 3C", max_cycles=1)
    for move in ("draw", "9D", "draw"):
        env.step(action(move))
    assert not any(env.truncations.values())
    env.step(action("7D"))
    assert all(env.truncations.values()) and not any(env.terminations.values())


def test_a_dealt_31_at_reset_is_paid_on_the_first_step():
    env = seated("8S 6H 3C", "AS KS QS", reward="lives")
    assert not any(env.rewards.values())
    env.step(KNOCK)
    assert env.rewards == {"player_0": -1, "player_1": 0}


def test_a_reset_never_returns_a_finished_game():
    env = aec_env()
    for seed in range(1500):  # About four of these deal a 31.
        env.reset(seed, {"lives": [1, 1]})
        assert not env.game.over
    with pytest.raises(ValueError, match="dealt 31"):
        seated("8S 6H 3C", "AS KS QS", lives=[1, 1])


def test_state_holds_every_card_and_a_render_holds_one_seats():
    env = seated("KH QH 2C", "8S 6H 3C", render_mode="ansi")
    assert env.state_space.contains(env.state())
    assert np.count_nonzero(env.state()[-5 * 52 :]) == 51
    assert "K♥" in env.render() and "8♠" not in env.render()


def test_human_mode_shows_each_step(capsys):
    seated("KH QH 2C", "8S 6H 3C", render_mode="human").step(KNOCK)
    assert "player_0 knocked" in capsys.readouterr().out
