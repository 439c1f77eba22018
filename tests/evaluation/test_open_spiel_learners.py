"""OpenSpiel's learners, unmodified, in our matches and under the exact solver."""

import re
import runpy

import numpy as np
import pytest
import torch
from helpers import ROOT
from open_spiel.python.algorithms import tabular_qlearner
from open_spiel.python.policy import Policy, UniformRandomPolicy

from thirtyone.agents import AgentError, from_open_spiel
from thirtyone.env import Rules
from thirtyone.env.open_spiel import ThirtyOneGame
from thirtyone.evaluation import evaluate, exploitability
from thirtyone.evaluation.exploits import exact

RULES = Rules(1, deck="AS KS QS 5S KH QH 5H KD", turn_limit=1)
EXAMPLE = ROOT / "examples" / "open_spiel_learners.py"
GAME = ThirtyOneGame(rules=RULES)


def library(name):
    pytest.importorskip("tree", reason="OpenSpiel's PyTorch learners need dm-tree")
    return pytest.importorskip(f"open_spiel.python.pytorch.{name}")


def opinionated(network):
    with torch.no_grad():
        for weights in network.parameters():
            weights.mul_(3)


def nfsp(game):
    """Each would play its best response in the next episode, and the list is out of order."""
    size, kind = game.information_state_tensor_size(), library("nfsp").NFSP
    learners = [kind(seat, size, 56, (16,), 10, 1.0, seed=seat) for seat in (1, 0)]
    for each in learners:
        opinionated(each._avg_network)
    return learners


def deep_cfr(game):
    return library("deep_cfr").DeepCFRSolver(game, (16,), (16,))


def test_nfsp_plays_its_average_policy_in_each_seat():
    learners = nfsp(GAME)

    class Average(Policy):
        def action_probabilities(self, state, player_id=None):
            network, legal = (
                learners[1 - state.current_player()]._avg_network,
                state.legal_actions(),
            )
            logits = network(torch.tensor(state.information_state_tensor()))[legal]
            return dict(zip(legal, logits.softmax(0).tolist(), strict=True))

    agent, reference = from_open_spiel(learners), from_open_spiel(Average(GAME, [0, 1]))
    ours, expected = (evaluate(each, "random", 2, 100, RULES) for each in (agent, reference))
    assert np.array_equal(ours.outcomes, expected.outcomes)
    assert {each.mode.name for each in learners} == {"BEST_RESPONSE"}
    assert {each.step_counter for each in learners} == {0}


@pytest.mark.parametrize("seat", [0, 1])
def test_one_learner_plays_every_seat(seat):
    learner = tabular_qlearner.QLearner(seat, 56)
    assert evaluate(from_open_spiel(learner), "random", 3, 6, "small").games == 6


@pytest.mark.parametrize("make", [nfsp, deep_cfr])
def test_a_network_asked_in_batches_answers_as_its_learner_does(make):
    rules, rng, kinds = Rules.preset("small"), np.random.default_rng(0), set()
    player = exact.solvable(from_open_spiel(make(ThirtyOneGame(rules=rules))), rules)

    def checked_and_thinned(public, held):
        some = rng.integers(len(held.hands), size=12)
        chances = np.zeros((len(held.hands), 8))
        chances[some] = own = player._one_by_one(public, held.where(some))
        batched = player._by_network(public, held.where(some))
        np.testing.assert_allclose(batched[own.any(axis=1)], own[own.any(axis=1)], atol=1e-5)
        kinds.add((int(public["table"]["turns"][0]), int(public["table"]["throwing"][0])))
        return chances

    for seat in range(2):
        walk = exact._Walk(rules, checked_and_thinned, seat, True)
        walk.from_deal(exact.first_public_states(rules)[3:4])
    assert len(kinds) == 2 * (rules.turn_limit + 1)  # A knock on the last turn gives one more.


def test_a_solution_asks_the_network_and_not_the_learner(monkeypatch):
    solver, asked, reports = deep_cfr(GAME), [], []
    own = solver.action_probabilities
    monkeypatch.setattr(solver, "action_probabilities", lambda s: asked.append(s) or own(s))
    quick = exploitability(from_open_spiel(solver), RULES, lambda *each: reports.append(each))
    assert len(asked) < 50 and reports == sorted(reports) and reports[-1] == (8, 8)
    assert 0 < reports[0][0] < 1
    # As if another release used its network otherwise.
    monkeypatch.setattr(solver, "action_probabilities", Scaled(GAME, 1).action_probabilities)
    assert exploitability(from_open_spiel(solver), RULES) == pytest.approx(
        exploitability("random", RULES)
    )
    assert quick != pytest.approx(exploitability("random", RULES))


class Scaled(UniformRandomPolicy):
    def __init__(self, game, factor):
        super().__init__(game)
        self.factor = factor

    def action_probabilities(self, state, player_id=None):
        return {a: self.factor * p for a, p in super().action_probabilities(state).items()}


def test_probabilities_that_leave_a_share_on_illegal_moves_do_not_flatter():
    truth = exploitability("random", RULES)
    assert exploitability(from_open_spiel(Scaled(GAME, 0.1)), RULES) == pytest.approx(truth)


@pytest.mark.parametrize("factor", [0, -1, np.inf, np.nan])
def test_impossible_probabilities_are_named(factor):
    with pytest.raises(AgentError, match="its probabilities are"):
        exploitability(from_open_spiel(Scaled(GAME, factor)), RULES)


def test_deep_cfr_that_learned_nans_is_told_the_usual_cause():
    solver = deep_cfr(GAME)
    next(solver._policy_network.parameters()).data.fill_(np.nan)
    with pytest.raises(AgentError, match="Give Deep CFR a batch_size_advantage"):
        evaluate(from_open_spiel(solver), "random", 2, 2, RULES)


def test_the_example_trains_both_and_compares_them_exactly(capsys):
    library("nfsp")
    example, threads = runpy.run_path(str(EXAMPLE)), torch.get_num_threads()
    example["DEEP_CFR"].update(num_traversals=20, policy_network_train_steps=5)
    example["DEEP_CFR"].update(advantage_network_train_steps=5)
    example["main"]("tiny", seconds=0, seeds=1)
    torch.set_num_threads(threads)
    out = capsys.readouterr().out
    for name in ("NFSP", "Deep CFR"):
        assert 0.3 < float(re.search(rf"{name} +1 +(0\.\d+)", out)[1]) < 1
