"""Train Stable-Baselines3's MaskablePPO, then meet it at the table. Needs sb3-contrib."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from thirtyone.agents import Agent, from_policy, sb3_vec_env

MODEL = "sb3_model.zip"  # It holds pickles, so load only one that you trained yourself.
ROUND = 40_000


def seated(model: MaskablePPO, deterministic: bool = True) -> Agent:
    def choose(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return model.predict(observations, action_masks=masks, deterministic=deterministic)[0]

    return from_policy(choose, encoding="compact", batched=True)


def __getattr__(name: str) -> Agent:
    """`sb3_ppo:agent` on the command line is the saved model."""
    if name != "agent":
        raise AttributeError(name)
    return seated(MaskablePPO.load(MODEL, device="cpu"))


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
    model = MaskablePPO(
        "MlpPolicy",
        sb3_vec_env(160, opponents=["medium"], encoding="compact", reward="lives"),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=25,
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
    thirtyone, name = [sys.executable, "-m", "thirtyone"], "sb3_ppo:agent"
    subprocess.run(
        [*thirtyone, "evaluate", name, "--vs", "medium", "--games", arguments.games], check=True
    )
    subprocess.run([*thirtyone, "play", "--vs", name], check=True)
