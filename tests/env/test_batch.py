import copy
import itertools
import runpy

import numpy as np
import pytest
from helpers import HOUSE_RULES, ROOT
from hypothesis import given
from hypothesis import strategies as st

from thirtyone.env import SHOW, BatchEnv, Game, Rules, aec_env, win_chances


def mirror(batch, row, **settings):
    """An AEC environment that is dealt the same cards as one game of a batch."""
    game = Game.from_state(copy.deepcopy(batch.arena.states[row : row + 1]), Rules())
    env = aec_env(game.num_players, **settings)
    env.reset(0, {"dealer": game.dealer, "decks": [game.deck(hand) for hand in range(40)]})
    return env


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(("encoding", "reward"), [("cards", "win"), ("compact", "lives")])
def test_a_batch_shows_and_pays_what_the_aec_environment_does(players, encoding, reward):
    batch = BatchEnv(4, players, encoding=encoding, reward=reward, seed=1)
    now = batch.reset()
    playing = {row: mirror(batch, row, encoding=encoding, reward=reward) for row in range(4)}
    while playing:
        actions, state = batch.random_actions(), batch.state()
        for row, env in playing.items():
            assert env.agent_selection == f"player_{now.seat[row]}"
            np.testing.assert_array_equal(env.last()[0]["observation"], now.observation[row])
            np.testing.assert_array_equal(env.last()[0]["action_mask"], now.action_mask[row])
            np.testing.assert_array_equal(env.state(), state[row])
            env.step(actions[row])
        now = batch.step(actions)
        for row, env in list(playing.items()):
            assert list(env.rewards.values()) == pytest.approx(now.reward[row])
            assert env.game.over == now.done[row]
            if env.game.over:
                del playing[row]


def trace(batch, steps=150):
    batch.reset()
    return [copy.deepcopy(batch.step(batch.random_actions())) for _ in range(steps)]


def test_the_seed_fixes_the_games_and_threads_do_not():
    alone = trace(BatchEnv(33, seed=2**64 - 1))
    np.testing.assert_equal(trace(BatchEnv(33, seed=2**64 - 1, threads=3)), alone)
    assert not np.array_equal(trace(BatchEnv(33, seed=1))[0].observation, alone[0].observation)
    assert sum(now.done.sum() for now in alone) > 33


def test_single_hands_at_mixed_tables_pay_changes_in_winning_chance():
    batch = BatchEnv(
        200, [2, 3, 4], ["county", "three-lives"], "compact", "win_chance",
        episode="hand", random_lives=True,
    )  # fmt: skip
    for now in trace(batch, 30):
        assert np.abs(now.reward.sum(axis=1)).max() < 1e-5
        assert not now.reward[~now.done].any()
    table = batch.arena.states["table"]
    assert set(table["players"]) == {2, 3, 4} and set(table["triple"]) == {0, 61}
    assert set(table["lives"][:, 0]) == {1, 2, 3, 4}


def test_winning_chances_follow_the_lives_and_the_first_move():
    assert win_chances([3, 0], dealer=0) == (1, 0)
    assert 0.5 < win_chances([1, 1], dealer=1)[0] < win_chances([2, 1], dealer=1)[0]
    assert sum(win_chances([9, 1, 0, 4], dealer=3)) == pytest.approx(1)


@given(st.lists(st.integers(0, 9), min_size=5, max_size=9).filter(any), st.integers(0, 4))
def test_winning_chances_in_a_crowd_sum_to_one_and_grow_with_the_lives(lives, dealer):
    chances, still_in = win_chances(lives, dealer), list(filter(None, lives))
    assert sum(chances) == pytest.approx(1)
    assert [each > 0 for each in chances] == [each > 0 for each in lives]
    if len(still_in) > 4:
        for one, other in itertools.permutations(range(len(lives)), 2):
            assert (chances[one] > chances[other]) == (lives[one] > lives[other])
    elif len(still_in) > 1 and lives[dealer]:
        narrow = win_chances(still_in, sum(map(bool, lives[:dealer])))
        assert tuple(filter(None, chances)) == narrow


def test_one_batch_mixes_narrow_and_wide_tables():
    batch = BatchEnv(64, [2, 5, 9], HOUSE_RULES, reward="win_chance", illegal="raise")
    assert batch.encoding.name == "cards-9"
    for now in trace(batch, 300):
        assert now.reward.shape == (64, 9) and np.abs(now.reward.sum(axis=1)).max() < 1e-5
    assert batch.state()[:, -52 - 9 * 52 : -52].sum(axis=1).max() >= 3 * 7


def test_an_illegal_action_forfeits_only_its_own_game():
    batch = BatchEnv(2)
    offender = int(batch.reset().seat[0])
    with pytest.warns(UserWarning, match="forfeit"):
        now = batch.step([SHOW, 0])
    assert now.done.tolist() == [True, False] and now.reward[0, offender] == -1


def test_or_it_raises_and_changes_no_game():
    batch = BatchEnv(2, illegal="raise")
    batch.reset()
    before = batch.state()
    with pytest.raises(ValueError, match="game 1"):
        batch.step([0, SHOW])
    np.testing.assert_array_equal(batch.state(), before)


@pytest.mark.skipif(not hasattr(np, "bitwise_count"), reason="The benchmarks need NumPy 2")
def test_a_short_soak_passes_and_notices_a_lost_card(capsys):
    soak = runpy.run_path(str(ROOT / "benchmarks" / "reliability" / "soak.py"))
    soak["soak"](200_000)
    assert "games" in capsys.readouterr().out
    batch = BatchEnv(4)
    batch.reset()
    batch.arena.states["hands"][2, 0] = 0
    with pytest.raises(AssertionError, match="lost"):
        soak["check_cards"](batch.arena.states)
