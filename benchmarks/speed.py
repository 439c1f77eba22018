"""Decisions a second, as ratios against peers in the same run. Needs the `bench` extra.

Environments are stepped with random legal actions, and build an observation at every step.
Run it on an idle machine.
"""

import argparse
import itertools
import os
import random
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gymnasium
import numpy as np

from thirtyone.agents import from_logits, load_agent
from thirtyone.env import ENV_ID, BatchEnv, Encoding, Game, aec_env
from thirtyone.evaluation import analyse, evaluate
from thirtyone.training import Config

Work = Iterator[int]
"""Each `next` does some work, and says how many decisions that was."""


def open_spiel() -> Work:
    import pyspiel

    game = pyspiel.load_game("gin_rummy")
    while True:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():  # Its chance outcomes are all equally likely.
                state.observation_tensor()
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        yield decisions


def aec() -> Work:
    env = aec_env()
    while True:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            if terminated:
                break
            env.step(random.choice(observation["action_mask"].nonzero()[0].tolist()))
            decisions += 1
        yield decisions


def batch(encoding: str, games: int = 1024, threads: int = 1, players: int = 2) -> Work:
    env = BatchEnv(games, players, encoding=encoding, threads=threads)
    env.reset()
    while True:
        env.step(env.random_actions())
        yield games


def vector(games: int = 256) -> Work:
    """Only seat 0's decisions count, not Medium's."""
    envs, rng = gymnasium.make_vec(ENV_ID, games, opponents=["medium"]), np.random.default_rng(0)
    info, over = envs.reset(seed=0)[1], np.zeros(games, dtype=np.bool_)
    while True:
        masks, decisions = info["action_mask"], games - int(over.sum())
        _, _, over, _, info = envs.step(
            (rng.random(masks.shape, np.float32) + masks).argmax(axis=1)
        )
        yield decisions


def matches(agent: Any) -> Work:
    """It counts games, not decisions."""
    for seed in itertools.count():
        yield evaluate(agent, "medium", games=1000, seed=seed, workers=1).games


def like_ours(encoding: Encoding) -> Any:
    """A user's module of the built-in shape."""
    from torch import nn

    class Mine(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            widths = itertools.pairwise((encoding.layout.size, *Config().hidden))
            layers = [part for pair in widths for part in (nn.Linear(*pair), nn.ReLU())]
            self.body = nn.Sequential(*layers)
            self.heads = nn.Linear(Config().hidden[-1], encoding.num_actions + 1)

        def forward(self, observations: Any) -> Any:
            out = self.heads(self.body(observations))
            return out[:, 1:], out[:, 0]

    return Mine()


def our_training(config: Config) -> Work:
    import torch

    from thirtyone.training.ppo.learner import Learner
    from thirtyone.training.ranks import Ranks
    from thirtyone.training.runtime.networks import blank_network

    learner = Learner(config, blank_network(config), torch.device("cpu"), Ranks())
    while True:
        learner.iterate()
        yield config.num_games * config.rollout_steps


def sb3_training() -> Work:
    """The same layers, shared by policy and value, and the same rollout, minibatches and epochs."""
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp
    from torch import Tensor, nn

    config = Config()
    size = config.num_games * config.rollout_steps

    class Trunk(BaseFeaturesExtractor):
        def __init__(self, space: gymnasium.spaces.Box) -> None:
            super().__init__(space, config.hidden[-1])
            self.layers = nn.Sequential(*create_mlp(space.shape[0], -1, list(config.hidden)))

        def forward(self, observations: Tensor) -> Tensor:
            return self.layers(observations)

    model = MaskablePPO(
        "MlpPolicy",
        make_vec_env(ENV_ID, config.num_games, env_kwargs={"encoding": "compact"}),
        n_steps=config.rollout_steps,
        batch_size=size // config.minibatches,
        n_epochs=config.epochs,
        policy_kwargs={"features_extractor_class": Trunk, "net_arch": []},
        device="cpu",
    )
    while True:
        model.learn(size, reset_num_timesteps=False)
        yield size


def rate(work: Work, seconds: float = 0.5) -> float:
    began, decisions = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        decisions += next(work)
    return decisions / spent


def compare(name: str, ours: Work, peer_name: str, peer: Work, rounds: int = 7) -> None:
    """The two take turns, so that a slow spell of the machine hits both."""
    next(ours), next(peer)
    pairs = [(rate(ours), rate(peer)) for _ in range(rounds)]
    mine, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(one / other for one, other in pairs)
    print(f"{name}: {mine:,.0f} a second, {ratio:.2f}x {peer_name} ({theirs:,.0f})", flush=True)


def environments() -> None:
    for name, work in [
        ("aec_env", aec()),
        ("BatchEnv, cards", batch("cards")),
        ("BatchEnv, compact", batch("compact")),
        ("BatchEnv, cards-9, nine seats", batch("cards", players=9)),
        ("BatchEnv, compact-9, nine seats", batch("compact", players=9)),
        ("make_vec v Medium", vector()),
    ]:
        compare(name, work, "OpenSpiel's gin rummy", open_spiel())


def threads() -> None:
    for encoding in ("cards", "compact"):
        two, one = (batch(encoding, 16_384, count) for count in (2, 1))
        compare(f"BatchEnv, {encoding}, two threads", two, "one thread", one)


def training() -> None:
    compare("Training", our_training(Config()), "MaskablePPO", sb3_training(), rounds=3)


def hints_at(players: int) -> Work:
    """In the first hand or two of games of `net`, while everyone is in."""
    net = load_agent("net")
    for seed in itertools.count():
        game = Game(players, seed=seed)
        for _ in range(seed * 7 % (5 * players)):
            game.step(net.act(game.view(game.to_move)))
        analyse(game.view(game.to_move))
        yield 1


def hints() -> None:
    """By the totals, since hints differ so much in length."""
    work, seconds = {players: hints_at(players) for players in (2, 4, 9)}, Counter[int]()
    for turn, players in itertools.product(range(31), work):
        began = time.process_time()
        next(work[players])
        seconds[players] += (time.process_time() - began) * (turn > 0) / 30
    for players, each in seconds.items():
        print(f"A hint, {players} players: {each:.2f} s, {each / seconds[4]:.2f}x four players'")


def own() -> None:
    model = from_logits(load_agent("net").policy.logits)
    compare("Games through from_logits", matches(model), "net", matches("net"))
    mine = our_training(Config(network="__main__:like_ours"))
    compare("Training with --network", mine, "the built-in", our_training(Config()), rounds=5)


def expert() -> None:
    agent = load_agent("expert")
    for players in (2, 3, 4, 9):
        times = []
        for seed in range(40 if players < 9 else 4):
            game = Game(players, seed=seed)
            while not game.over:
                view, began = game.view(game.to_move), time.perf_counter()
                action = agent.act(view)
                times.append(1000 * (time.perf_counter() - began))
                game.step(action)
        median, slow = np.percentile(times, [50, 99])
        print(f"Expert, {players} players: {median:.2f} ms, {slow:.2f} ms at the 99th percentile")


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (environments, threads, training, hints, own, expert)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    for chosen in parser.parse_args().only or PARTS:
        PARTS[chosen]()
