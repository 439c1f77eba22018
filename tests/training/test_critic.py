import dataclasses
import itertools

import numpy as np
import pytest
import torch
from helpers import dealt, play, positions
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents.policy import probabilities
from thirtyone.env import DRAW
from thirtyone.env.core.state import from_bytes
from thirtyone.training import Config
from thirtyone.training.ppo import privileged, returns
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network
from thirtyone.training.ranks import Ranks

SECRETS = privileged.layout_for(4)


def refereed(states):
    secrets = np.full((len(states), SECRETS.size), np.nan, np.float32)
    surprises = np.full((len(states), privileged.CONTROLS), np.nan, np.float32)
    privileged.observe(states, secrets, surprises)
    return secrets, surprises[:, : privileged.CARD_FACTS]


def last_rollout(**changes):
    config = Config(steps=400_000, hidden=[32], num_games=128, minibatches=16, players=2)
    config = dataclasses.replace(config, **changes)
    network = Network(config.hidden, critic=config.critic_in_use)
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
    makes_31 = SECRETS.split(secrets)["now"].size - 1
    assert surprise[makes_31] == pytest.approx(1 - 1 / 45)

    game = dealt("KH QH 2S", "KS QS 3D", pile="4C", stock="5D")
    play(game, "draw")
    (secrets,), (surprise,) = refereed(game.states)
    assert sorted(SECRETS.split(secrets)["feeds"][:, 0] * 6) == pytest.approx([0, 0, 0, 2])
    assert not surprise.any()


def test_secrets_change_the_value_and_never_the_move():
    network, seen = Network([16], seed=1), torch.rand(5, 263)
    one, other = (network(seen, torch.rand(5, SECRETS.size)) for _ in range(2))
    assert torch.equal(one.logits, other.logits) and torch.equal(one.hands, other.hands)
    assert not torch.equal(one.values, other.values)


def test_the_referee_knows_each_sides_chance_of_catching_the_other():
    game = dealt("KH QH 2C", "KS 9S 3D", pile="4C", stock="5D")
    (secrets,), _ = refereed(game.states)
    theirs, own = SECRETS.split(secrets)["chases"][0]
    # On 19 against 20, any of the other eleven spades passes it.
    assert theirs == pytest.approx([0, 0, 11 / 45, 11 / 45]) and own.tolist() == [1, 1, 1, 1]


def test_later_luck_leaves_each_seats_result():
    seats = np.array([[[0, 1, 2, -1]], [[1, 2, 0, -1]], [[2, 0, 1, -1]]], np.int8)
    values, luck, found = np.zeros((3, 3, 1, 4), np.float32)
    rewards, done = np.zeros((3, 1, 3), np.float32), np.arange(3)[:, None] == 2
    rewards[2], luck[1] = (-1, 0.5, 0.5), (0.4, -0.1, -0.3, 0)
    ahead = np.full((1, 4), np.nan, np.float32)
    returns.lambda_returns(seats, values, luck, rewards, values + 1, done, 1.0, ahead, found)
    np.testing.assert_allclose(found[0, 0], [-1 + 0.3, 0.5 - 0.4, 0.5 + 0.1, np.nan], atol=1e-6)
    np.testing.assert_allclose(found[1, 0], [0.5, 0.5, -1, np.nan])


def test_the_luck_of_a_sampled_move_averages_zero_whatever_the_critic_thinks():
    rng, actions = np.random.default_rng(0), np.array([0, 1, 2])
    logits = np.tile(rng.normal(size=8).astype(np.float32), (3, 1))
    masks = np.tile(np.int8([1, 1, 1, 0, 0, 0, 0, 0]), (3, 1))
    worths = np.tile(rng.normal(size=(4, privileged.CONTROLS)).astype(np.float32), (3, 1, 1))
    surprises, gains, luck = (np.zeros((3, n), np.float32) for n in (privileged.CONTROLS, 8, 4))
    returns.control_terms(probabilities(logits, masks), actions, worths, surprises, gains, luck)
    np.testing.assert_allclose(probabilities(logits, masks)[0, :3] @ luck, 0, atol=1e-6)
    np.testing.assert_allclose(gains[0, :3], luck[:, 0], atol=1e-6)
    assert luck.all()


def test_the_referee_takes_noise_out_of_the_advantages():
    settings = {"learning_rate": 0.004, "gae_lambda": 1.0}
    judged, plain = (last_rollout(referee=each, **settings) for each in (True, False))
    noise = [np.nanvar((r.returns - r.values - r.control_terms)[..., 0]) for r in (judged, plain)]
    assert noise[0] < 0.6 * noise[1]
    cards = judged.controls[..., : privileged.CARD_FACTS]
    assert cards[judged.actions == DRAW].any() and not cards[judged.actions != DRAW].any()
    assert judged.control_terms.any() and not plain.control_terms.any()


def test_the_barrier_keeps_poor_moves_in_play():
    def rarest(rollout):
        masks = rollout.masks.reshape(-1, 8)
        return np.quantile(probabilities(rollout.logits.reshape(-1, 8), masks)[masks == 1], 0.02)

    greedy = {"entropy": 0.0, "final_entropy": 0.0, "learning_rate": 0.004}
    kept, dropped = (rarest(last_rollout(barrier=each, **greedy)) for each in (0.01, 0.0))
    assert kept > 3 * dropped
