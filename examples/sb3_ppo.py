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
from stable_baselines3.common.callbacks import BaseCallback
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


class Rounds(BaseCallback):
    """Every so often: save, report, and in self-play seat a copy as the opponent."""

    def __init__(self, self_play: bool) -> None:
        super().__init__()
        self.self_play = self_play

    def _on_step(self) -> bool:
        if self.num_timesteps % ROUND == 0:
            self.model.save(MODEL)
            mean = np.mean([episode["r"] for episode in self.model.ep_info_buffer])
            print(f"{self.num_timesteps:,} steps: {mean:.2f} lives a game", file=sys.stderr)
            if self.self_play:
                frozen = MaskablePPO.load(MODEL, device="cpu", seed=None)
                self.training_env.env_method("set_opponents", [seated(frozen, deterministic=False)])
        return True


def learn(steps: int, self_play: bool) -> None:
    settings = {"opponents": ["medium"], "encoding": "compact", "reward": "lives"}
    model = MaskablePPO(
        "MlpPolicy",
        make_vec_env(ENV_ID, n_envs=32, env_kwargs=settings),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=125,
        batch_size=500,
        n_epochs=3,
        gamma=0.98,
        gae_lambda=0.7,
        ent_coef=0.02,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        device="cpu",
        seed=0,
    )
    model.learn(steps, Rounds(self_play)).save(MODEL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--games", default="2000")
    parser.add_argument("--self-play", action="store_true", help="after one round against Medium")
    arguments = parser.parse_args()
    learn(arguments.steps, arguments.self_play)
    os.environ["PYTHONPATH"] = str(Path(__file__).parent)  # So that `sb3_ppo` can be imported.
    thirtyone, name = [sys.executable, "-m", "thirtyone.cli"], "sb3_ppo:agent"
    subprocess.run(
        [*thirtyone, "evaluate", name, "--vs", "medium", "--games", arguments.games], check=True
    )
    subprocess.run([*thirtyone, "play", "--vs", name], check=True)
