"""Each term of the loss, and the advantages, against arithmetic that can be followed on paper.

`docs/trainer.md` has the equations.
"""

from math import log, sqrt
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import dealt
from tiny_runs import tiny

from thirtyone.agents.policy import probabilities
from thirtyone.env import DRAW, TAKE
from thirtyone.env.core.win_chance import chance_table
from thirtyone.training import Config
from thirtyone.training.ppo import returns, update
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network, Outputs
from thirtyone.training.ppo.privileged import CARD_FACTS, CONTROLS, HAND_FACTS
from thirtyone.training.ranks import Ranks

NAN, CPU = float("nan"), torch.device("cpu")


def two_decisions(hands=True):
    """Two moves are legal in the first and three in the second. They weigh 1/4 and 3/4."""
    masks = torch.tensor([[1, 1, 0], [1, 1, 1]], dtype=torch.int8)
    batch = update.Minibatch(
        masks=masks,
        log_probs=update.masked_log_probs(torch.zeros(2, 3), masks),  # Evenly, before.
        pg_weights=torch.tensor([[2, 1, 0], [-1, -2, 0.5]]),
        returns=torch.tensor([[1, -1, NAN, NAN], [0, 1, 2, NAN]]),
        controls=torch.tensor([[1.0, -1], [2, 0]]),
        importance=torch.tensor([0.25, 0.75]),
        actions=torch.tensor([[0], [2]]),
    )
    coefficients = torch.zeros(2, 4, 2)
    coefficients[0, 0], coefficients[1, 1] = torch.tensor([0.5, 0.25]), torch.tensor([1.0, 7])
    outputs = Outputs(
        logits=torch.tensor([[3.0, 1, 9], [3, 1, 2]]).log(),  # (3/4, 1/4) and (1/2, 1/6, 1/3).
        hands=torch.tensor([[1.0], [3]]).expand(2, HAND_FACTS) if hands else None,
        values=torch.tensor([[0.25, 1, 5, 5], [2, 0, -1, 5]]),
        coefficients=coefficients,
    )
    for each in outputs[:4]:
        if each is not None:
            each.requires_grad_()
    secrets = torch.cat([torch.full((2, HAND_FACTS), 0.5), torch.full((2, 4), 9)], dim=1)
    config = Config(clip=0.2, barrier=0.03, value_weight=2, hands_weight=0.7)
    log_probs = update.masked_log_probs(outputs.logits, masks)
    found = update.losses(outputs, log_probs, secrets, batch, config, torch.tensor(0.1))
    return found, outputs


# The ratios are (1.5, 0.5) and (1.5, 0.5, 1). Clipping holds only where it makes things worse.
POLICY = -(1.2 * 2 + 0.5 * 1) / 4 - (1.5 * -1 + 0.8 * -2 + 1 * 0.5) * 3 / 4
ENTROPY = (log(4 / 3) * 3 / 4 + log(4) / 4) / 4 + (log(2) / 2 + log(6) / 6 + log(3) / 3) * 3 / 4
BARRIER = (log(4 / 3) + log(4)) / 4 + (log(2) + log(6) + log(3)) * 3 / 4
KL = -(log(1.5) + log(0.5)) / 2 / 4 - (log(1.5) + log(0.5) + log(1)) / 3 * 3 / 4
VALUE = (0.25 + 0.5 - 0.25 - 1) ** 2 / 4 + (2 - 0) ** 2 * 3 / 4
OTHERS = (1 + 1) ** 2 / 4 + ((0 + 2 - 1) ** 2 + (-1 - 2) ** 2) * 3 / 4
HANDS = (1 - 0.5) ** 2 / 4 + (3 - 0.5) ** 2 * 3 / 4


@pytest.mark.parametrize("guesses", [True, False])
def test_each_term_of_the_loss(guesses):
    hands = HANDS if guesses else 0
    total = POLICY - 0.1 * ENTROPY + 0.03 * BARRIER + 2 * (VALUE + OTHERS / 3) + 0.7 * hands
    expected = {
        "total": total,
        "policy": POLICY,
        "value": VALUE,
        "others": OTHERS,
        "auxiliary": hands,
        "entropy": ENTROPY,
        "barrier": BARRIER,
        "kl": KL,
    }
    found = {name: each.item() for name, each in two_decisions(guesses)[0].items()}
    assert found == pytest.approx(expected, abs=1e-5)


def test_each_terms_gradient_reaches_the_output_that_it_trains():
    found, outputs = two_decisions()
    found["total"].backward()
    # In the first decision only the second move is unclipped. The slope of its ratio is 0.5 · 3/4.
    policy, entropy, barrier = 0.5 * 3 / 4, -3 / 16 * log(3), 2 * 3 / 4 - 1
    slope = (policy - 0.1 * entropy + 0.03 * barrier) / 4
    np.testing.assert_allclose(outputs.logits.grad[0], [slope, -slope, 0], atol=1e-6)
    # value_weight × importance × 2 × error, and a third of that for the others.
    slopes = [[-0.5, 2 / 3, 0, 0], [6, 1, -3, 0]]
    np.testing.assert_allclose(outputs.values.grad, slopes, atol=1e-6)
    np.testing.assert_allclose(outputs.coefficients.grad[0, 0], [-0.5, 0.5], atol=1e-6)
    np.testing.assert_allclose(outputs.hands.grad.sum(dim=1), [0.175, 2.625], atol=1e-6)


def three_decisions(**settings):
    """The minibatches of one step in three games. The third was cut off in mid-hand."""
    arrays = {
        "logits": np.log([[3, 1, 9], [1, 1, 2], [1, 1, 1]]),
        "advantages": [[1, -3, 7], [2, 2, -2], [0, 0, 0]],
        "returns": [[2, 9], [0, 9], [NAN, 9]],
        "values": [[0.5, 0], [0.5, 0], [0.5, 0]],
        "control_terms": [[0.5, 0], [1.5, 0], [0, 0]],
        "controls": [[0], [1], [2]],
    }
    rollout = SimpleNamespace(
        **{name: np.float32([each, each]) for name, each in arrays.items()},
        masks=np.int8([[[1, 1, 0], [1, 1, 1], [1, 1, 1]]]),
        actions=np.array([[0, 2, 0]]),
        inputs=[],
        steps=1,
    )
    config, rng = Config(minibatches=1, **settings), np.random.default_rng(0)
    return [update.Minibatch(*each) for each in update.minibatches(rollout, config, rng, CPU)]


def test_the_policy_gradients_weights():
    (batch,) = three_decisions(update_share=1)
    order = batch.controls[:, 0].argsort()
    # The residuals are 2 - 0.5 - 0.5 = 1, and 0 - 0.5 - 1.5 = -2.
    weights = [[3 / 4 * 1 + 1, 1 / 4 * -3, 0], [2 / 4, 2 / 4, -2 / 2 - 2], [0, 0, 0]]
    scale = sqrt(((1 + 1) ** 2 + (-2 - 2) ** 2 + 0) / 3)
    np.testing.assert_allclose(batch.pg_weights[order] * scale, weights, atol=1e-5)
    np.testing.assert_allclose(batch.importance[order], [1 / 3, 1 / 3, 0], atol=1e-6)
    np.testing.assert_allclose(batch.log_probs[order][0].exp(), [3 / 4, 1 / 4, 0], atol=1e-6)


def test_decisions_are_sampled_by_their_gradients_size_and_weighted_back():
    # The gradients are (1, -1, 0) and (1, 1, -2) over the scale, so the sizes are 2, 4 and 0.
    included = np.array([0.7 * 2 / 2 + 0.3, 0.7 * 4 / 2 + 0.3, 0.3]) * 0.3
    batches = three_decisions(update_share=0.3, epochs=64)
    weights = {int(each.controls): each.importance.item() for each in batches}
    assert weights == pytest.approx({0: 0.3 / included[0], 1: 0.3 / included[1], 2: 0})
    assert len(batches) == 64


def test_the_advantages_and_the_control_terms():
    logits = np.tile(np.log([3, 1, 9, 9, 9, 9, 9, 9], dtype=np.float32), (2, 1))
    masks = np.tile(np.int8([1, 1, 0, 0, 0, 0, 0, 0]), (2, 1))
    coefficients, controls = np.zeros((2, 4, CONTROLS), "f4"), np.zeros((2, CONTROLS), "f4")
    controls[:, 0], coefficients[:, :2, 0] = 0.5, (2, -4)  # The luck of the card, if one is drawn.
    coefficients[:, 0, CARD_FACTS : CARD_FACTS + 3] = 1, 5, 100
    advantages, terms = np.zeros((2, 8), "f4"), np.zeros((2, 4), "f4")
    actions = np.array([DRAW, TAKE])
    returns.control_terms(
        probabilities(logits, masks), actions, coefficients, controls, advantages, terms
    )
    mean = 3 / 4 * 1 + 1 / 4 * 5
    np.testing.assert_allclose(advantages[:, :2], [[1 - mean, 5 - mean]] * 2, atol=1e-6)
    expected = [[2 * 0.5 + 1 - mean, -4 * 0.5, 0, 0], [5 - mean, 0, 0, 0]]
    np.testing.assert_allclose(terms, expected, atol=1e-6)


def test_returns_mix_values_and_control_terms_along_a_seats_own_decisions():
    seats = np.int8([[[seat, 1 - seat, -1, -1]] for seat in (0, 1, 0, 1)])
    values, terms, found = np.zeros((3, 4, 1, 4), np.float32)
    values[2, 0], terms[1:, 0, :2] = (0.5, 9, 0, 0), [[9, 0.3], [0.2, 9], [9, 0.1]]
    rewards, stakes = np.zeros((4, 1, 2), np.float32), np.full((4, 1, 4), 0.25, np.float32)
    rewards[3], done = (0.5, -0.5), np.arange(4)[:, None] == 3
    ahead = np.full((1, 4), np.nan, np.float32)
    returns.lambda_returns(seats, values, terms, rewards, stakes, done, 0.25, ahead, found)
    later = 0.5 / 0.25 - 0.1  # Seat 0's reward over its stake, less the luck of the rival's move.
    earlier = 0.5 + 0.25 * (later - 0.2 - 0.5) - 0.3
    np.testing.assert_allclose(found[[0, 2], 0, 0], [earlier, later], atol=1e-6)


def test_the_whole_game_is_at_stake_when_both_players_have_one_life():
    game = dealt("KH QH 2C", "8S 6H 3C", rules="three-lives", lives=[1, 1])
    stakes = np.zeros((1, 4), np.float32)
    returns.stakes(game.states, np.int8([[0, 1, -1, -1]]), chance_table(2), stakes)
    np.testing.assert_allclose(stakes, [[1, 1, 0, 0]], atol=1e-6)


def test_the_schedules_and_the_clipping_of_gradients(monkeypatch):
    settings = {"learning_rate": 0.003, "entropy": 0.5, "final_entropy": 0.1, "max_grad_norm": 0.01}
    learner = Learner(tiny(steps=2048, **settings), Network([8]), CPU, Ranks())
    bonuses, norms, usual = [], [], update.losses
    monkeypatch.setattr(update, "losses", lambda *a: bonuses.append(a[-1].item()) or usual(*a))
    learner.optimiser.register_step_pre_hook(
        lambda *_: norms.append(
            torch.cat([each.grad.flatten() for each in learner.network.parameters()]).norm().item()
        )
    )
    rates = [learner.iterate()["policy/learning_rate"] for _ in range(4)]
    assert rates == pytest.approx([0.003 / 3, 0.003 * 3 / 4 * 2 / 3, 0.003 / 2, 0.003 / 4])
    assert bonuses[::2] == pytest.approx([0.5, 0.4, 0.3, 0.2])
    assert norms == pytest.approx([0.01] * 8, rel=1e-3)
