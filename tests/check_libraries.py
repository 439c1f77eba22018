"""TorchRL and Tianshou, which are too heavy for the main test command.

pip install torchrl tianshou && pytest tests/check_libraries.py
"""

import re

import gymnasium
import numpy as np
import pytest
import torch
from helpers import ROOT, python
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentPolicy
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from torchrl.envs import GymWrapper, PettingZooWrapper, check_env_specs

from thirtyone.env import ENV_ID, aec_env

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_torchrl_plays_on_after_a_player_goes_out():
    table = aec_env(3, encoding="compact", reward="lives", illegal="raise")
    env = PettingZooWrapper(table, use_mask=True, categorical_actions=True, seed=0)
    check_env_specs(env)
    went_out_early = 0
    for _ in range(5):
        game = env.rollout(10_000)
        paid = torch.cat([game["next", name, "reward"][:, 0] for name in table.possible_agents], 1)
        assert table.game.over and paid.sum(0).tolist() == [each - 4 for each in table.game.lives]
        went_out_early += bool((paid[:-1].sum(0) == -4).any())
    assert went_out_early


def test_torchrl_steps_the_compiled_vector_environment():
    envs = gymnasium.make_vec(ENV_ID, 16, encoding="compact", autoreset_mode="SameStep")
    steps = GymWrapper(envs, categorical_action_encoding=True).rollout(
        50, break_when_any_done=False
    )
    assert steps["observation"].shape == (16, 50, 263) and steps["next", "done"].any()


def test_the_torchrl_example_learns():
    done = python(ROOT / "examples" / "torchrl_ppo.py")
    assert float(re.search(r"easy: ([\d.]+)%", done.stdout)[1]) > 40, done.stderr


def untrained_dqn():
    torch.manual_seed(0)
    model = Net(state_shape=263, action_shape=8, hidden_sizes=[16])
    actions = gymnasium.spaces.Discrete(8)
    return DiscreteQLearningPolicy(model=model, action_space=actions, eps_inference=0.5)


def collect(policy, make):
    """Illegal actions raise in these environments, so collecting at all shows the masks hold."""
    collector = Collector(
        policy, DummyVectorEnv([make] * 2), VectorReplayBuffer(50_000, 2), exploration_noise=True
    )
    return collector.collect(n_episode=6, reset_before_collect=True)


def test_tianshou_collects_whole_games_from_the_aec_environment():
    def make():
        return PettingZooEnv(aec_env(3, encoding="compact", illegal="raise"))

    returns = collect(
        MultiAgentPolicy({name: untrained_dqn() for name in make().agents}), make
    ).returns
    np.testing.assert_allclose(np.sort(returns), [[-0.5, -0.5, 1]] * 6)


class WithMask(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks().astype(bool)}


def test_tianshou_collects_whole_games_from_the_single_seat_environment():
    def make():
        return WithMask(gymnasium.make(ENV_ID, encoding="compact", illegal="raise"))

    returns = collect(untrained_dqn(), make).returns
    assert len(returns) == 6 and set(returns) <= {-1, 1}
