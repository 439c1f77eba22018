"""What Gymnasium's own environments do, and what other libraries count on."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from thirtyone.agents import sb3_vec_env
from thirtyone.env import ENV_ID, Rules, aec_env, describe

SHORT = {"rules": Rules(lives=1), "encoding": "history"}


def compiled_and_looped(mode="NextStep", **options):
    fast = gymnasium.make_vec(ENV_ID, 3, autoreset_mode=mode, **SHORT, **options)
    slow = gymnasium.make_vec(ENV_ID, 3, "sync", {"autoreset_mode": mode}, **SHORT, **options)
    assert type(fast).__name__ == "CompiledVectorEnv"
    return fast, slow


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("limit", [None, 3])
def test_with_a_seed_for_each_game_it_plays_as_gymnasiums_own_loop(mode, limit):
    pair, rng = compiled_and_looped(mode, max_episode_steps=limit), np.random.default_rng(0)
    fast, slow = (envs.reset(seed=[4, 5, 9]) for envs in pair)
    over, ended = np.zeros(3, bool), 0
    for _ in range(50):
        np.testing.assert_equal(fast[:-1], slow[:-1])
        assert fast[-1].keys() == slow[-1].keys()
        np.testing.assert_equal(fast[-1]["action_mask"], slow[-1]["action_mask"])
        for ours, theirs in zip(*(s[-1].get("final_obs", ()) for s in (fast, slow)), strict=True):
            np.testing.assert_equal(ours, theirs)
        actions = (rng.random((3, 56)) + fast[-1]["action_mask"]).argmax(axis=1)
        actions[over & (mode == "NextStep")] = 999  # An autoreset step ignores its action.
        fast, slow = (envs.step(actions) for envs in pair)
        over = fast[2] | fast[3]
        ended += fast[3 if limit else 2].sum()
    assert ended > 3


def test_reset_mask_restarts_only_those_games():
    envs = gymnasium.make_vec(ENV_ID, 3, autoreset_mode="Disabled")
    before = envs.reset(seed=0)[0]
    after = envs.reset(options={"reset_mask": np.array([False, True, False])})[0]
    assert (before != after).any(axis=1).tolist() == [False, True, False]
    with pytest.raises(ValueError, match="needs 3"):
        envs.reset(seed=[1, 2])


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 2)])
def test_np_random_fixes_the_deals_and_its_seed_replays_them(make):
    dealt = []
    for seed in (7, 7, 8):
        env = make(ENV_ID)
        env.unwrapped.np_random = np.random.default_rng(seed)
        dealt.append(np.array([env.reset()[0], env.reset()[0]]))
    assert (dealt[0] == dealt[1]).all() and (dealt[0] != dealt[2]).any()
    env = make(ENV_ID)
    unseeded = env.reset()[0]
    np.testing.assert_equal(env.reset(seed=env.np_random_seed)[0], unseeded)


@pytest.mark.parametrize("rules", [Rules(lives=2), Rules(deck="AS KS 9S 5S AH KH 9H 5H")])
def test_a_spec_rebuilds_its_environment_from_json(rules):
    env = gymnasium.make(ENV_ID, rules=rules)
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    np.testing.assert_equal(again.reset(seed=1), env.reset(seed=1))
    assert again.unwrapped.game.rules == rules


def test_last_gives_the_agents_info_and_render_its_seat():
    env = aec_env(render_mode="ansi")
    env.reset(seed=1)
    env.infos[env.agent_selection]["note"] = 1
    assert env.last()[4] == {"note": 1}
    for _ in range(5):
        seat = env.possible_agents.index(env.agent_selection)
        assert env.render() == describe(env.game.view(seat))
        env.step(env.last()[0]["action_mask"].argmax())


def test_stable_baselines_gets_masks_final_observations_and_episode_totals():
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import VecMonitor, is_vecenv_wrapped

    envs = sb3_vec_env(8, ["easy"], "compact", rules=Rules(lives=1))
    assert is_vecenv_wrapped(envs, VecMonitor)
    envs.seed(1)
    assert envs.reset().shape == (8, 263)
    finals = []
    for _ in range(40):
        _, rewards, over, infos = envs.step(get_action_masks(envs).argmax(axis=1))
        finals += [(rewards[row], infos[row]) for row in np.flatnonzero(over)]
    assert len(finals) > 8
    for reward, info in finals:
        assert info["episode"]["r"] == reward and info["terminal_observation"].shape == (263,)
