"""Whatever seats a user's agent in a batch hides the other cards, and checks its moves."""

import dataclasses
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
import torch
from tiny_runs import TINY

from thirtyone.agents import AgentError, Policy, PolicyAgent, from_logits, from_policy, load_agent
from thirtyone.agents.base import BatchAgent
from thirtyone.env import ENV_ID, SHOW, BatchEnv
from thirtyone.evaluation import evaluate, exploitability
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network
from thirtyone.training.ranks import Ranks

NET = load_agent("net").policy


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
    Learner(TINY, Network([8]), torch.device("cpu"), Ranks(), [agent]).iterate()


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


def spies(look):
    """Each way in which a user's code can come to be handed states. All play as `net` does."""

    def watching(function, at=0):
        def watched(*arguments):
            look(*arguments[at : at + 2])
            return function(*arguments)

        return watched

    class Subclass(Policy):
        rows_logits = watching(Policy.rows_logits, 1)

    class Stranger:
        encoding, temperature = NET.encoding, 0
        rows_logits = staticmethod(watching(NET.rows_logits))

    def remembering(encoding):
        return from_logits(lambda seen, memory: (NET.logits(seen), memory), encoding, memory=1)

    def best(seen, masks):
        return np.where(masks, NET.logits(seen), -np.inf).argmax(axis=1)

    own = dataclasses.replace(NET.encoding, translate=watching(NET.encoding.translate))
    patched, recurrent = load_agent("net"), remembering("compact")
    patched.act_rows = watching(patched.act_rows)
    recurrent.recall = watching(recurrent.recall)
    return {
        "a Policy subclass": Subclass(NET.encoding, NET.tensors).agent(),
        "another scorer": PolicyAgent(Stranger()),
        "a replaced method": patched,
        "a replaced recall": recurrent,
        "a policy's encoding": Policy(own, NET.tensors).agent(),
        "a model's encoding": from_logits(NET.logits, own),
        "a recurrent model's encoding": remembering(own),
        "a chooser's encoding": from_policy(best, own, batched=True),
    }


def in_a_batch(agent):
    batch = BatchEnv(8)
    batch.reset()
    batch.step(batch.actions(agent))


@pytest.mark.parametrize("kind", spies(None))
def test_no_code_of_a_users_is_handed_a_hidden_card(kind):
    hidden = []

    def look(states, rows):
        hands = states["hands"].copy()
        hands[rows, states["table"]["to_move"][rows]] = 0
        hidden.append(hands.any() or states["deck"].any() or states["key"].any())

    agent = spies(look)[kind]
    for seat in (in_a_vector_environment, in_a_rollout, in_a_batch):
        seat(agent)
    ours, theirs = (evaluate(each, "easy", games=30) for each in ("net", agent))
    np.testing.assert_equal(theirs.outcomes, ours.outcomes)
    assert hidden and not any(hidden)


def test_a_policy_subclass_that_samples_can_still_be_solved():
    class Subclass(Policy):
        pass

    ours, theirs = (kind("compact", NET.tensors, 1.0).agent() for kind in (Policy, Subclass))
    assert exploitability(theirs, rules="tiny") == exploitability(ours, rules="tiny")


class Scratch:
    """It answers in one buffer, which its next call writes over, and notes who is inside."""

    def __init__(self):
        self.buffer, self.inside, self.most, self.threads = np.zeros((64, 8), "f4"), 0, 0, set()

    def logits(self, seen):
        self.inside += 1
        self.most = max(self.most, self.inside)
        self.threads.add(threading.get_ident())
        self.buffer[: len(seen)] = NET.logits(seen)
        time.sleep(0.001)
        self.inside -= 1
        return LateCopy(self.buffer[: len(seen)])


class LateCopy:
    """Like a tensor, it becomes an array only when asked, and other threads run meanwhile."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        time.sleep(0.002)
        return self.values


def as_a_policy(logits):
    return type("Subclass", (Policy,), {"logits": staticmethod(logits)})("compact", NET.tensors)


@pytest.mark.parametrize(
    "seated",
    [
        from_logits,
        lambda logits: from_logits(lambda seen, memory: (logits(seen), memory), memory=1),
        lambda logits: from_policy(
            lambda seen, masks: np.where(masks, logits(seen), -np.inf).argmax(axis=1), batched=True
        ),
        lambda logits: as_a_policy(lambda seen: np.array(logits(seen))).agent(),
        lambda logits: from_logits(as_a_policy(logits).logits),
        lambda logits: Mine(lambda actions, *_: logits(np.zeros((1, 263))) and actions),
    ],
    ids=["logits", "memory", "choices", "a Policy subclass", "its method", "a BatchAgent"],
)
def test_a_users_code_is_entered_by_one_thread_at_a_time(seated):
    model = Scratch()
    agents = [seated(model.logits), seated(model.logits)]  # Two agents may share one model.

    def moves(seed):
        batch = BatchEnv(16, seed=seed)
        batch.reset()
        return [batch.step(batch.actions(agents[seed])).observation.copy() for _ in range(6)]

    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_equal(list(pool.map(moves, (0, 1))), [moves(0), moves(1)])
    assert model.most == 1 and len(model.threads) == 3


def test_a_users_wide_policy_inside_ours_sees_no_hidden_card():
    seen = []

    class Spy(Policy):
        def rows_logits(self, states, rows):
            seen.append(states["deck"].any())
            return super().rows_logits(states, rows)

    agent = Policy(NET.encoding, NET.tensors, wide=Spy(NET.wide.encoding, NET.wide.tensors)).agent()
    evaluate(agent, "easy", players=5, games=5, rules={"lives": 1})
    assert seen and not any(seen)
