import gc
import sys

import numpy as np
import pytest
import torch
from helpers import SAMPLES, python, refusal, thirtyone
from tiny_runs import logged, stop_at, tiny

from thirtyone.agents import from_logits, load_agent
from thirtyone.env import BatchEnv
from thirtyone.evaluation import evaluate
from thirtyone.training import train
from thirtyone.training.best_response import exploit
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network
from thirtyone.training.ranks import Ranks
from thirtyone.training.runtime.run_folder import RunFolder


class Mine(torch.nn.Module):
    def __init__(self, encoding):
        super().__init__()
        self.body = torch.nn.Linear(encoding.layout.size, 4)
        self.heads = torch.nn.Linear(4, encoding.num_actions + 1)

    def forward(self, observations):
        out = self.heads(self.body(observations).tanh())
        return out[:, 1:], out[:, 0]


class NoValues(Mine):
    def forward(self, observations):
        return super().forward(observations)[0]


OWN = {"network": "test_own_network:Mine", "encoding": "cards", "steps": 2048}


def test_a_run_resumes_exactly_and_plays_without_the_module_or_torch(capsys):
    config = tiny(**OWN, opponents=["self", "past"], keep_every=1000)
    train(config, "whole")
    train(config, "cut", progress=stop_at(0.5))
    assert "--network" in refusal(capsys, "train", "--out", "cut", "--resume")
    resume = "train", "--out", "cut", "--resume", "--network", OWN["network"]
    assert thirtyone(capsys, *resume)[0] == 0
    tensors = RunFolder("whole").load().tensors
    np.testing.assert_equal(RunFolder("cut").load().tensors, tensors)
    assert logged("whole", "loss/value")

    module = Mine(BatchEnv(1).encoding)
    module.load_state_dict({k: torch.tensor(tensors[f"policy.{k}"]) for k in module.state_dict()})
    direct = from_logits(lambda seen: module(torch.from_numpy(seen))[0], "cards")
    expected = evaluate(direct, "random", games=100).outcomes
    np.testing.assert_equal(evaluate("cut/policy.onnx", "random", games=100).outcomes, expected)
    early, last = (evaluate(each, "random", games=100) for each in RunFolder("cut").kept().values())
    assert np.array_equal(last.outcomes, expected) and not np.array_equal(early.outcomes, expected)
    done = python(
        "-c",
        "import sys; sys.modules['torch'] = None\n"
        "from thirtyone.evaluation import evaluate\n"
        "print(evaluate('cut', 'random', games=100).wins)",
    )
    assert done.stdout.split() == [str(expected.sum())], done.stderr


def test_a_file_never_imports_the_network_that_it_names(capsys, tmp_path):
    (tmp_path / "named_in_a_file.py").write_text("")
    (tmp_path / "own.toml").write_text('network = "named_in_a_file:Mine"')
    assert "--network" in refusal(capsys, "train", "--config", "own.toml")
    assert "named_in_a_file" not in sys.modules


@pytest.mark.parametrize(
    ("network", "said"),
    [
        ("test_own_network:NoValues", "(logits, values)"),
        ("test_own_network:OWN", "not a class"),
        ("nowhere:Mine", "importing nowhere failed"),
        ("Mine", "module:Class"),
    ],
)
def test_a_wrong_network_is_refused_before_a_folder_is_made(capsys, tmp_path, network, said):
    assert said in refusal(capsys, "train", "--network", network, "--out", "run")
    assert not (tmp_path / "run").exists()


def test_a_damaged_onnx_file_is_named(capsys, tmp_path):
    (tmp_path / "cut.onnx").write_bytes((SAMPLES / "policy-v1.onnx").read_bytes()[:300])
    assert "cut.onnx: this is not a usable ONNX model" in refusal(capsys, "evaluate", "cut.onnx")


def test_the_built_in_network_trains_on_any_encoding():
    train(tiny(steps=1024, encoding="history"), "run")
    assert load_agent("run").policy.encoding.name == "history"


@pytest.mark.parametrize(
    ("opponent", "changes", "episode"),
    [
        ("net", {}, "hand"),
        ("net", {"episode": "game"}, "game"),
        (lambda view: view.legal_actions[0], {}, "game"),
        (from_logits(lambda seen: seen[:, :56], "history"), {}, "game"),
        (from_logits(lambda seen, memory: (seen[:, :8], memory), memory=1), {}, "game"),
    ],
)
def test_whole_games_are_played_whenever_a_seat_can_remember(opponent, changes, episode):
    config = tiny(players=2, rules="county", rollout_steps=64, **changes)
    network, device = Network([16]), torch.device("cpu")
    rollout = Learner(config, network, device, Ranks(), [load_agent(opponent)]).rollout
    rollout.collect(64, np.random.default_rng(0), bool)
    events = rollout.arena.states["journal"]["written"]
    assert events.any() == (episode == "game")


def test_exploit_trains_against_the_agent_that_it_scores():
    earlier = []

    def remembering(view):
        earlier.append(len(view.results))
        return view.legal_actions[-1]

    class Stop(Exception):
        pass

    def stop(*report):
        raise Stop

    with pytest.raises(Stop):  # Before any match that scores.
        exploit(remembering, steps=4000, start="scratch", progress=stop)
    assert max(earlier) > 1


def test_training_leaves_the_process_as_it_was():
    gc.collect()
    gc.disable()
    try:
        train(tiny(steps=512), "run")
        exploit("easy", steps=512, games=2, start="scratch")
        assert not [each for each in gc.get_objects() if type(each) is Learner]
    finally:
        gc.enable()
    assert np.float32(1e-38) / np.float32(100) > 0  # Denormals are not flushed.


def test_running_out_of_memory_is_one_line(capsys, monkeypatch):
    monkeypatch.setattr(Learner, "iterate", lambda *_: torch.empty(2**50))
    assert "not enough memory" in refusal(capsys, "train", "--out", "run", "--steps", 1000)
