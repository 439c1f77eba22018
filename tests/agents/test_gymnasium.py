import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import QUIET_DECK, deck_for

from thirtyone.env import DRAW, ENV_ID, KNOCK, SHOW

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def first_legal(view):
    return KNOCK if KNOCK in view.legal_actions else view.legal_actions[0]


def sample(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


@pytest.mark.parametrize("encoding", ["cards", "compact"])
@pytest.mark.parametrize("opponents", [["medium"], ["net", "expert", first_legal]])
def test_the_checkers_of_gymnasium_and_stable_baselines(encoding, opponents):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    env = gymnasium.make(ENV_ID, opponents=opponents, encoding=encoding)
    check_env(env.unwrapped)
    check_for_sb3(env)


@pytest.mark.parametrize("reward", ["win", "lives"])
def test_an_episode_is_seat_0s_game(reward):
    env, rng = (
        gymnasium.make(ENV_ID, opponents=["random"] * 2, reward=reward),
        np.random.default_rng(0),
    )
    dealers, early = set(), 0
    for seed in range(40):
        _, info = env.reset(seed=seed)
        game, total, over = env.unwrapped.game, 0, False
        while not over:
            assert game.to_move == 0
            np.testing.assert_array_equal(info["action_mask"], env.unwrapped.action_masks())
            _, paid, over, _, info = env.step(np.array(sample(info["action_mask"], rng)))
            total += paid
        assert total == (
            game.lives[0] - 4 if reward == "lives" else 1 if game.winner == 0 else -0.5
        )
        assert info["action_mask"].sum() == 1
        dealers.add(game.results[0].dealer)
        early += not game.over
    assert dealers == {0, 1, 2} and early


def test_new_opponents_sit_down_at_the_next_reset():
    env = gymnasium.make(ENV_ID, opponents=["easy"])
    options = {"dealer": 0, "decks": [deck_for("8S 6H 3C", "KH QH 2C"), QUIET_DECK]}
    env.reset(seed=0, options=options)
    env.unwrapped.set_opponents([first_legal])
    env.step(DRAW)
    env.step(env.unwrapped.game.legal_actions()[0])
    assert env.unwrapped.game.view(0).knocker is None
    env.reset(seed=0, options=options)
    assert env.unwrapped.game.view(0).knocker == 1


@pytest.mark.parametrize(
    ("opponent", "options"),
    [
        ("medium", {}),
        (first_legal, {}),
        ("medium", {"vectorization_mode": "async", "vector_kwargs": {"context": "spawn"}}),
    ],
    ids=["compiled", "python opponent", "spawned"],
)
def test_vector_environments_play_whole_games(opponent, options):
    envs = gymnasium.make_vec(ENV_ID, 2, opponents=[opponent], illegal="raise", **options)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    rng, returns = np.random.default_rng(0), []
    observations, info = envs.reset(seed=0)
    while len(returns) < 10:
        assert envs.observation_space.contains(observations)
        observations, _, over, _, info = envs.step(sample(info["action_mask"], rng))
        returns += info["episode"]["r"][over].tolist() if over.any() else []
    envs.close()
    assert set(returns) <= {-1, 1}


def test_the_compiled_environment_follows_its_seed_and_restarts_on_the_next_step():
    def trace(seed):
        envs = gymnasium.make_vec(ENV_ID, 8, opponents=["expert", "net"], encoding="compact")
        rng, steps = np.random.default_rng(0), [envs.reset(seed=seed)]
        return [*steps, *(envs.step(sample(envs.action_masks(), rng)) for _ in range(60))]

    steps = trace(1)
    np.testing.assert_equal(trace(1), steps)
    assert not np.array_equal(trace(2)[0][0], steps[0][0])
    over, rewards = (np.array([step[part] for step in steps[1:]]) for part in (2, 1))
    assert over.any() and not (over[:-1] & over[1:]).any() and not rewards[1:][over[:-1]].any()


def test_a_forfeit_in_the_compiled_environment():
    envs = gymnasium.make_vec(ENV_ID, 2, reward="lives")
    envs.reset(seed=0)
    _, rewards, over, _, _ = envs.step([SHOW, DRAW])
    assert rewards.tolist() == [-4, 0] and over.tolist() == [True, False]


def test_record_video(tmp_path):
    env = gymnasium.make(ENV_ID, render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"), lambda episode: True)
    _, info = env.reset(seed=0)
    for _ in range(4):
        info = env.step(info["action_mask"].argmax())[-1]
    env.close()
    assert next((tmp_path / "videos").glob("*.mp4")).stat().st_size > 2000


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_call_and_its_kin_answer_for_each_game(mode):
    envs = gymnasium.make_vec(ENV_ID, 3, mode, encoding="compact")
    infos = envs.reset(seed=[1, 2, 3])[1]
    masks = envs.call("action_masks")
    assert type(masks) is tuple and np.array_equal(masks, infos["action_mask"])
    assert envs.get_attr("action_space") == (gymnasium.spaces.Discrete(8),) * 3
    assert envs.get_attr("observation_space") == (envs.single_observation_space,) * 3
    assert [each.name for each in envs.call("encoding")] == ["compact"] * 3
    assert envs.get_attr("render_mode") == envs.call("render") == envs.render() == (None,) * 3
    assert envs.call("set_opponents", opponents=["easy"]) == (None,) * 3
    easy = gymnasium.make_vec(ENV_ID, 3, mode, encoding="compact", opponents=["easy"])
    assert np.array_equal(*(each.reset(seed=[4, 5, 6])[0] for each in (envs, easy)))
    envs.set_attr("level", [1, 2, 3])
    envs.set_attr("doubled", lambda number: 2 * number)
    assert (envs.get_attr("level"), envs.call("doubled", 4)) == ((1, 2, 3), (8, 8, 8))
    with pytest.raises(ValueError, match="3"):
        envs.set_attr("level", [1, 2])
    with pytest.raises(AttributeError, match="gravity"):
        envs.call("gravity")


def test_what_only_single_environments_have_is_refused_with_the_way_to_get_it():
    envs = gymnasium.make_vec(ENV_ID, 2)
    for ask in (lambda: envs.get_attr("game"), lambda: envs.set_attr("encoding", "compact")):
        with pytest.raises(AttributeError, match='vectorization_mode="sync"'):
            ask()
