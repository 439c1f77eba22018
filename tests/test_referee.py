import dataclasses
import itertools

import numpy as np
import pytest
import torch
from helpers import dealt, play, positions
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents.policy import probabilities, shipped_policy
from thirtyone.env import DRAW
from thirtyone.env.state import from_bytes
from thirtyone.training import Config, referee, targets
from thirtyone.training.learner import Learner
from thirtyone.training.network import Network
from thirtyone.training.ranks import Ranks


def refereed(states):
    secrets = np.full((len(states), referee.SECRETS), np.nan, np.float32)
    surprises = np.full((len(states), referee.CARD_FACTS), np.nan, np.float32)
    referee.observe(states, secrets, surprises)
    return secrets, surprises


def last_rollout(start=None, **changes):
    config = Config(steps=400_000, hidden=[32], num_games=128, minibatches=16, players=2)
    config = dataclasses.replace(config, **changes)
    if start:
        network = Network.from_policy(start, referee=config.referee)
    else:
        network = Network(config.hidden, referee=config.referee)
    learner = Learner(config, network, torch.device("cpu"), Ranks())
    while learner.progress < 0.9:
        learner.iterate()
    return learner.rollout


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 4), st.sampled_from(["county", "three-lives"]))
def test_surprises_average_zero_and_secrets_ignore_the_stocks_order(seed, players, rules):
    for game in itertools.islice(positions(seed, players, rules, every=7), 12):
        stock = game.view(0).stock_size
        states = from_bytes(game.states.tobytes() * max(stock, 1))
        for turn in range(stock):
            states["deck"][turn, -stock:] = np.roll(states["deck"][turn, -stock:], turn)
        secrets, surprises = refereed(states)
        assert np.abs(surprises.mean(axis=0)).max() < 1e-5
        assert np.abs(secrets - secrets[0]).max() < 1e-5


def test_the_referee_sees_a_lucky_draw_and_what_a_throw_would_feed():
    game = dealt("KH QH 2C", "KS QS 3D", pile="4C", stock="AH")
    (secrets,), (surprise,) = refereed(game.states)
    makes_31 = referee.LAYOUT.split(secrets)["now"].size - 1
    assert surprise[makes_31] == pytest.approx(1 - 1 / 45)

    game = dealt("KH QH 2S", "KS QS 3D", pile="4C", stock="5D")
    play(game, "draw")
    (secrets,), (surprise,) = refereed(game.states)
    assert sorted(referee.LAYOUT.split(secrets)["feeds"] * 6) == pytest.approx([0, 0, 0, 2])
    assert not surprise.any()


def test_secrets_change_the_value_and_never_the_move():
    network, seen = Network([16], seed=1), torch.rand(5, 263)
    one, other = (network(seen, torch.rand(5, referee.SECRETS)) for _ in range(2))
    assert torch.equal(one.logits, other.logits) and torch.equal(one.hands, other.hands)
    assert not torch.equal(one.values, other.values)


def test_a_draws_luck_leaves_the_movers_result_and_is_shared_among_its_rivals():
    seats, done = np.array([[0], [1], [2], [0]]), np.arange(4)[:, None] == 2
    values, rewards = np.zeros((4, 1), np.float32), np.zeros((4, 1, 3), np.float32)
    rewards[2] = -1, 0.5, 0.5
    luck, found = np.array([[0], [0.4], [0], [0.8]], np.float32), np.empty_like(values)
    rivals = np.full_like(seats, 2)
    targets.advantages(seats, values, rewards, values + 1, done, luck, rivals, 1.0, found)
    np.testing.assert_allclose(found[:, 0], [-1 + 0.2, 0.5 - 0.4, 0.5, np.nan], atol=1e-6)


def test_the_referee_takes_noise_out_of_the_advantages():
    settings = {"start": shipped_policy(), "steps": 40_000, "learning_rate": 1e-4}
    judged, plain = (last_rollout(referee=each, **settings) for each in (True, False))
    assert np.nanvar(judged.advantages) < 0.6 * np.nanvar(plain.advantages)
    assert judged.luck[judged.actions == DRAW].any()
    assert not judged.luck[judged.actions != DRAW].any() and not plain.luck.any()


def test_the_barrier_keeps_poor_moves_in_play():
    def rarest(rollout):
        masks = rollout.masks.reshape(-1, 8)
        return np.quantile(probabilities(rollout.logits.reshape(-1, 8), masks)[masks == 1], 0.02)

    greedy = {"entropy": 0.0, "final_entropy": 0.0, "learning_rate": 0.004}
    kept, dropped = (rarest(last_rollout(barrier=each, **greedy)) for each in (0.01, 0.0))
    assert dropped < 1e-3 < kept
