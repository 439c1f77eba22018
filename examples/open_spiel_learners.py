"""OpenSpiel's NFSP and Deep CFR, unmodified, judged by their exact exploitability.

They need torch, and `pip install dm-tree`.
"""

import argparse
import time
from collections.abc import Iterator

import pyspiel
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import deep_cfr, nfsp
from rich.progress import Progress

import thirtyone.env.open_spiel  # noqa: F401 (registers the game)
from thirtyone.agents import Agent, from_open_spiel
from thirtyone.training import compare

NFSP = {
    "hidden_layers_sizes": (64, 64),
    "anticipatory_param": 0.5,
    "reservoir_buffer_capacity": 200_000,
    "replay_buffer_capacity": 20_000,
    "optimizer_str": "adam",
    "rl_learning_rate": 0.003,
    "sl_learning_rate": 0.003,
    "learn_every": 8,
    "update_target_network_every": 100,
    "epsilon_start": 0.1,
    "epsilon_end": 0.1,
}
DEEP_CFR = {
    "policy_network_layers": (128,),
    "advantage_network_layers": (128,),
    "num_traversals": 200,
    "learning_rate": 0.003,
    # Without batch sizes it also trains on memory that it has not written, and can learn NaNs.
    "batch_size_advantage": 128,
    "batch_size_strategy": 128,
    "advantage_network_train_steps": 200,
    "policy_network_train_steps": 200,
    "reinitialize_advantage_networks": False,
    "memory_capacity": 200_000,
}


def train_nfsp(game: pyspiel.Game, seed: int) -> Iterator[Agent]:
    """It yields the agent after every few hands, for as long as it is asked."""
    env = rl_environment.Environment(game)
    env.seed(seed)
    sizes = game.information_state_tensor_size(), game.num_distinct_actions()
    learners = [nfsp.NFSP(seat, *sizes, seed=2 * seed + seat, **NFSP) for seat in (0, 1)]
    while True:
        for _ in range(100):
            step = env.reset()
            while not step.last():
                step = env.step([learners[step.current_player()].step(step).action])
            for learner in learners:
                learner.step(step)
        yield from_open_spiel(learners)


def train_deep_cfr(game: pyspiel.Game, seed: int) -> Iterator[Agent]:
    """It yields the agent after each iteration."""
    solver = deep_cfr.DeepCFRSolver(game, num_iterations=1, seed=seed, **DEEP_CFR)
    while True:
        solver.solve()
        yield from_open_spiel(solver)


def after(seconds: float, training: Iterator[Agent]) -> Agent:
    """The agent, once it has trained for so much more CPU time."""
    end = time.process_time() + seconds
    return next(agent for agent in training if time.process_time() >= end)


def main(rules: str, seconds: float, seeds: int) -> None:
    torch.set_num_threads(1)
    game = pyspiel.load_game("python_thirtyone", {"rules": rules})
    groups = {
        name: [after(seconds, train(game, seed)) for seed in range(seeds)]
        for name, train in {"NFSP": train_nfsp, "Deep CFR": train_deep_cfr}.items()
    }
    with Progress(transient=True, speed_estimate_period=3600) as bar:
        task = bar.add_task("Comparing")

        def show(done: float, total: float) -> None:
            bar.update(task, completed=done, total=total)

        found = compare(groups, games=200, rules=rules, exact=True, progress=show)
    print(found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="tiny", help="tiny or small")
    parser.add_argument("--seconds", type=float, default=30, help="of CPU time, for each seed")
    parser.add_argument("--seeds", type=int, default=3)
    main(**vars(parser.parse_args()))
