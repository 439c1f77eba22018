"""Train Stable-Baselines3's MaskablePPO, then meet it at the table. Needs sb3-contrib."""

import argparse
import functools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from thirtyone.agents import Agent, from_policy
from thirtyone.env import ENV_ID, View

MODEL = "sb3_model.zip"  # It holds pickles, so load only one that you trained yourself.
ROUND = 40_000


def seated(model: MaskablePPO, deterministic: bool = True) -> Agent:
    def choose(observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return model.predict(observation, action_masks=mask, deterministic=deterministic)[0]

    return from_policy(choose, encoding="compact")


@functools.cache
def saved() -> Agent:
    return seated(MaskablePPO.load(MODEL, device="cpu"))


def agent(view: View) -> int:
    """`sb3_ppo:agent` on the command line."""
    return saved().act(view)


def learn(steps: int, self_play: bool) -> None:
    settings = {"opponents": ["medium"], "encoding": "compact", "reward": "lives"}
    envs = make_vec_env(ENV_ID, n_envs=32, env_kwargs=settings)
    network = {"net_arch": [128, 128], "activation_fn": torch.nn.ReLU}
    model = MaskablePPO(
        "MlpPolicy", envs, learning_rate=1e-3, n_steps=125, batch_size=500, n_epochs=3,
        gamma=0.95, gae_lambda=0.8, ent_coef=0.01, policy_kwargs=network, device="cpu", seed=0,
    )  # fmt: skip
    while (left := steps - model.num_timesteps) > 0:
        model.learn(min(ROUND, left), reset_num_timesteps=False)
        model.save(MODEL)
        mean = np.mean([episode["r"] for episode in model.ep_info_buffer])
        print(f"{model.num_timesteps:,} steps: {mean:.2f} lives a game", file=sys.stderr)
        if self_play:
            frozen = MaskablePPO.load(MODEL, device="cpu", seed=None)
            envs.env_method("set_opponents", [seated(frozen, deterministic=False)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--games", default="2000")
    parser.add_argument("--self-play", action="store_true", help="after one round against Medium")
    arguments = parser.parse_args()
    learn(arguments.steps, arguments.self_play)
    os.environ["PYTHONPATH"] = str(Path(__file__).parent)  # So that `sb3_ppo` can be imported.
    thirtyone, name = [sys.executable, "-m", "thirtyone.cli"], "sb3_ppo:agent"
    subprocess.run([*thirtyone, "evaluate", name, "--vs", "medium", "--games", arguments.games], check=True)
    subprocess.run([*thirtyone, "play", "--vs", name], check=True)
