import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents import load_agent
from thirtyone.agents.layers import Layers
from thirtyone.agents.policy import Policy, choose, probabilities
from thirtyone.env import BatchEnv


@settings(max_examples=40)
@given(
    st.lists(st.integers(1, 200), min_size=2, max_size=5), st.integers(0, 70), st.integers(0, 99)
)
def test_it_gives_what_matrices_give_whatever_the_batch(sizes, rows, seed):
    rng = np.random.default_rng(seed)
    stack = [
        (rng.normal(size=(after, before)) / before**0.5, rng.normal(size=after))
        for before, after in itertools.pairwise(sizes)
    ]
    inputs = values = rng.normal(size=(rows, sizes[0])) * (rng.random((rows, sizes[0])) < 0.5)
    for weight, bias in stack:
        values = np.maximum(expected := values @ weight.T + bias, 0)
    found = (layers := Layers(stack))(inputs)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    for row in range(0, rows, 9):
        np.testing.assert_equal(layers(inputs[row]), found[row])


def test_a_policy_takes_any_array_of_observations_and_refuses_the_rest():
    policy, seen = load_agent("net").policy, np.random.default_rng(0).random((3, 263))
    frozen = np.broadcast_to(seen.astype(np.float32), (2, 3, 263))
    for same in (seen.tolist(), np.asfortranarray(seen), frozen[1]):
        np.testing.assert_equal(policy.logits(same), policy.logits(frozen)[0])
    with pytest.raises(ValueError, match="rows of 263 numbers"):
        policy.logits(seen[:, :100])


@pytest.mark.parametrize("temperature", [0, 0.5, 1, 4])
def test_probabilities_are_how_often_each_action_is_chosen(temperature):
    logits = np.tile(np.float32([0.3, 9, -1, 1.2, 1.2, -np.inf]), (20_000, 1))
    masks, chosen = np.tile(np.int8([1, 0, 1, 1, 1, 1]), (20_000, 1)), np.empty(20_000, np.int64)
    choose(logits, masks, float(temperature), np.arange(20_000), chosen)
    shares = np.bincount(chosen, minlength=6) / 20_000
    np.testing.assert_allclose(probabilities(logits, masks, temperature)[0], shares, atol=0.015)


@pytest.mark.parametrize(("games", "players"), [(1500, 2), (40, [2, 6])])
def test_a_subclass_changes_each_logit_once_however_the_batch_is_split(games, players):
    class Bolder(Policy):
        def rows_logits(self, states, rows):
            logits, masks = super().rows_logits(states, rows)
            return logits + 1, masks

    net, batch = load_agent("net").policy, BatchEnv(games, players)
    batch.reset()
    asked = batch.arena.states, batch.arena.rows
    found = Bolder(net.encoding, net.tensors, wide=net.wide).rows_logits(*asked)[0]
    np.testing.assert_equal(found, net.rows_logits(*asked)[0] + 1)
