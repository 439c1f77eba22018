"""Whatever seats a user's agent in a batch hides the other cards, and checks its moves."""

import gymnasium
import numpy as np
import pytest
import torch
from tiny_runs import TINY

from thirtyone.agents import AgentError, load_agent
from thirtyone.agents.base import BatchAgent
from thirtyone.env import ENV_ID, SHOW
from thirtyone.evaluation import evaluate
from thirtyone.training.ppo.learner import Learner, SingleRank
from thirtyone.training.ppo.network import Network


class Mine(BatchAgent):
    name = "mine"

    def __init__(self, change=lambda actions, states, rows: actions):
        super().__init__()
        self.change, self.medium = change, load_agent("medium")

    def act_rows(self, states, rows, keys):
        return self.change(self.medium.act_rows(states, rows, keys), states, rows)


def in_a_match(agent):
    evaluate(agent, "easy", players=3, games=30)


def in_a_vector_environment(agent):
    envs = gymnasium.make_vec(ENV_ID, 8, opponents=[agent, "easy"])
    info = envs.reset(seed=0)[1]
    for _ in range(20):
        info = envs.step(info["action_mask"].argmax(axis=1))[-1]


def in_a_rollout(agent):
    Learner(TINY, Network([8]), torch.device("cpu"), SingleRank(), [agent]).iterate()


EVERYWHERE = pytest.mark.parametrize("seat", [in_a_match, in_a_vector_environment, in_a_rollout])


@EVERYWHERE
def test_a_batch_agent_sees_no_hidden_card(seat):
    seen = []

    def peek(actions, states, rows):
        hands = states["hands"].copy()
        assert hands[rows, states["table"]["to_move"][rows]].all()
        hands[rows, states["table"]["to_move"][rows]] = 0
        seen.append(hands.any() or states["deck"].any() or states["key"].any())
        return actions

    seat(Mine(peek))
    assert seen and not any(seen)


@EVERYWHERE
@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda actions, *_: actions * 0 + SHOW, r"played 3, but the legal actions .*hand=\["),
        (lambda actions, *_: actions + 64, "played 6"),
        (lambda actions, *_: actions - 64, "played -6"),
        (lambda actions, *_: actions[1:], "one for each game"),
        (lambda actions, *_: actions / 1, "not float64"),
        (lambda *_: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_wrong_answer_stops_play(seat, change, said):
    with pytest.raises(AgentError, match=f"agent mine .*{said}"):
        seat(Mine(change))


def test_what_a_batch_agent_writes_to_does_not_change_the_game():
    def scribble(actions, states, rows):
        states["table"]["lives"] = 9
        rows[:] = 0
        return actions

    ours, theirs = (evaluate(each, "easy", games=200) for each in ("medium", Mine(scribble)))
    np.testing.assert_equal(theirs.deals_won, ours.deals_won)
