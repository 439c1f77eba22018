"""What has been released must not change: the environment, the four levels and the file formats.

Never record these samples again. A new version gets new samples beside them.
"""

import shutil

import numpy as np
import pytest
from helpers import SAMPLES

from thirtyone.agents import Policy, load_agent
from thirtyone.env import Rules, aec_env, get_encoding, load_rules
from thirtyone.evaluation import evaluate
from thirtyone.training import Config, train

TABLES = {
    "two": (["easy", "expert"], "county", "win"),
    "three": (["medium", "hard", "expert"], "three-lives", "lives"),
    "four": (["expert", "hard", "medium", "easy"], Rules(2, 30), "win"),
}


def record(levels, rules, reward):
    env, agents = aec_env(len(levels), rules, reward=reward), [load_agent(n, 31) for n in levels]
    env.reset(seed=31)
    steps = []
    while not env.game.over:
        view = env.game.view(env.game.to_move)
        seen, move = env.last()[0], agents[view.seat].act(view)
        compact, compact_mask = get_encoding("compact").observe(view)
        step = seen | {"compact": compact, "compact_mask": compact_mask, "state": env.state()}
        env.step(move)
        steps.append(step | {"move": move, "rewards": list(env.rewards.values())})
    return {key: np.array([step[key] for step in steps]) for key in steps[0]}


@pytest.mark.parametrize("name", TABLES)
def test_the_levels_moves_and_the_environments_version_0(name):
    played = record(*TABLES[name])
    with np.load(SAMPLES / f"environment-v0-{name}.npz") as recorded:
        assert played["move"].tolist() == recorded["move"].tolist()
        for key, values in played.items():
            np.testing.assert_allclose(values, recorded[key], atol=1e-6, err_msg=key)


def test_a_version_1_policy_computes_what_it_did():
    logits = Policy.load(SAMPLES / "run-v1" / "policy.safetensors").logits(np.ones((1, 263), "f4"))
    np.testing.assert_allclose(logits[0, :3], [0.005, -0.0038, -2.0059], atol=1e-3)


def test_a_version_1_run_resumes():
    shutil.copytree(SAMPLES / "run-v1", "run")
    config = Config.load("run/config.toml")
    assert (config.hidden, config.opponents, config.steps) == ((8,), ("self", "past"), 4096)
    progress = []
    assert train(None, "run", resume=True, progress=lambda done, *_: progress.append(done)).finished
    assert progress == [0.625, 0.75, 0.875, 1]


def test_a_version_1_rules_file():
    assert load_rules(SAMPLES / "rules-v1.toml") == Rules(5, 30, county=False)


def test_onnx_policy_version_1():
    agent = load_agent(SAMPLES / "policy-v1.onnx")
    assert (agent.policy.encoding.name, agent.policy.temperature) == ("compact", 0)
    assert evaluate(agent, "random", games=200).ci95[0] > 0.8


def test_rules_version_1_with_a_short_pack():
    assert load_rules(SAMPLES / "rules-v1-short-pack.toml") == Rules.preset("tiny")
