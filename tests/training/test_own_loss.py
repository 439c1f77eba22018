import copy
import os

import numpy as np
import pytest
import torch
from helpers import ROOT, refusal, thirtyone
from test_own_network import Mine
from tiny_runs import TINY, logged, stop_at, tiny, weights

from thirtyone.training import Config, train
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ranks import Ranks
from thirtyone.training.runtime.networks import blank_network
from thirtyone.training.runtime.run_folder import RunFolder

SEEN = []


def same(step):
    return step.terms["total"]


def sharp(step, strength=0.05):
    distance = (step.log_probs.exp() * step.log_probs * step.masks).sum(1) @ step.weights
    late = {"late": 7} if step.progress >= 0.5 else {}
    return {"total": step.terms["total"] + strength * distance, "distance": distance, **late}


def watching(step):
    SEEN.append((step, step.network(step.observations)))
    return step.terms["total"]


class Stateful(torch.nn.Module):
    """A count, a parameter, random numbers, and a copy and a layer that its first call makes."""

    def __init__(self, rate=0.1):
        super().__init__()
        self.register_buffer("calls", torch.tensor(0))
        self.rate, self.slow = rate, None
        self.scale, self.head = torch.nn.Parameter(torch.ones(())), torch.nn.LazyLinear(1)

    def forward(self, step):
        self.slow = self.slow or copy.deepcopy(step.network).requires_grad_(False)
        self.calls += 1
        for slow, fast in zip(self.slow.parameters(), step.network.parameters(), strict=True):
            slow.lerp_(fast.detach(), self.rate)
        gap = (step.network(step.observations)[0] - self.slow(step.observations)[0]).square().mean()
        error = (self.head(step.observations)[:, 0] - step.returns).square() @ step.weights
        return step.terms["total"] + gap * torch.rand(()) + error + self.scale.square()


class Noisy(Mine):
    """With dropout, running statistics, and two more outputs."""

    def __init__(self, encoding):
        super().__init__(encoding)
        self.norm = torch.nn.Sequential(torch.nn.BatchNorm1d(4), torch.nn.Dropout(0.3))

    def forward(self, observations):
        hidden = self.norm(self.body(observations))
        out = self.heads(hidden)
        return out[:, 1:], out[:, 0], hidden, hidden.sum(1)


def learned(config):
    learner = Learner(config, blank_network(config), torch.device("cpu"), Ranks())
    for _ in range(3):
        learner.iterate()
    return learner.policy().tensors


@pytest.mark.parametrize("changes", [{}, {"network": "test_own_loss:Noisy", "encoding": "cards"}])
def test_the_recipes_total_gives_the_same_weights_as_no_loss(changes):
    usual = learned(tiny(**changes))
    np.testing.assert_equal(learned(tiny(loss="test_own_loss:same", **changes)), usual)
    other = learned(tiny(loss="test_own_loss:sharp", **changes))
    assert not all(np.array_equal(other[name], each) for name, each in usual.items())


@pytest.mark.parametrize(("encoding", "actions"), [("compact", 8), ("cards", 56)])
def test_a_step_numbers_its_actions_as_the_network_does(encoding, actions):
    learned(tiny(loss="test_own_loss:watching", encoding=encoding, precision="float32"))
    step, (logits, values) = SEEN[-2]  # The first after a rollout, so nothing has moved yet.
    SEEN.clear()
    expected = logits.masked_fill(~step.masks, -1e9).log_softmax(1)
    assert step.masks.shape == step.pg_weights.shape == (len(values), actions)
    torch.testing.assert_close(step.log_probs, expected)
    torch.testing.assert_close(step.old_log_probs, expected)
    assert step.masks.gather(1, step.actions[:, None]).all() and step.progress == 1024 / 6144
    assert step.returns.isfinite().all() and step.returns.shape == step.values.shape
    assert -step.pg_weights.sum(1) @ step.weights == pytest.approx(step.terms["policy"].item())
    entropy = -(step.log_probs.exp() * step.log_probs).sum(1) @ step.weights
    torch.testing.assert_close(entropy, step.terms["entropy"])


def test_a_networks_further_outputs_reach_the_loss():
    learned(tiny(loss="test_own_loss:watching", network="test_own_loss:Noisy"))
    hidden, sums = SEEN[-1][0].extras
    assert type(SEEN[-1][0].network) is Noisy and hidden.requires_grad
    SEEN.clear()
    torch.testing.assert_close(hidden.sum(1), sums)


def test_each_entry_is_logged(capsys, tmp_path):
    (tmp_path / "tiny.toml").write_text(tiny(steps=2048).to_toml())
    flags = "--loss", "test_own_loss:sharp", "--set", "loss_options.strength=2"
    assert thirtyone(capsys, "train", "--config", "tiny.toml", "--out", "run", *flags)[0] == 0
    assert Config.load("run/config.toml").loss_options == {"strength": 2}
    entropy = logged("run", "policy/entropy")
    np.testing.assert_allclose(logged("run", "loss/distance"), np.multiply(entropy, [1, -1]), 1e-5)
    assert logged("run", "loss/late") == [(1536, 7), (2048, 7)]


@pytest.mark.parametrize("loss", ["test_own_loss:Stateful", "mmd:MMD"])
def test_a_loss_with_state_resumes_exactly(monkeypatch, loss):
    monkeypatch.syspath_prepend(ROOT / "examples")
    config = tiny(loss=loss, finish={"entropy": 0.0}, finish_share=0.3)
    train(config, "whole")
    for share, resume in ((0.3, False), (0.8, True)):
        assert not train(config, "cut", resume, stop_at(share)).finished
    train(config, "cut", resume=True)
    saved = RunFolder("whole").load().tensors
    np.testing.assert_equal(RunFolder("cut").load().tensors, saved)
    assert not [name for name in weights("whole") if name.startswith("loss.")]
    if "Stateful" in loss:
        assert saved["loss.calls"] == 2 * RunFolder("whole").load().header["iterations"]
        assert saved["loss.scale"] < 1 and saved["optimiser.loss.head.weight.mean"].any()
    else:
        assert not np.array_equal(saved["loss.magnet.layers.0.weight"], saved["policy.0.weight"])


class Growing(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("seen", torch.zeros(0))

    def forward(self, step):
        self.seen = torch.cat([self.seen, step.returns])
        return step.terms["total"]


class Wrong:
    rows = staticmethod(lambda step: step.values)
    entry = staticmethod(lambda step: {"total": same(step), "each": step.values})
    words = staticmethod(lambda step: {"total": same(step), "note": "fine"})
    nameless = staticmethod(lambda step: {"loss": same(step)})
    constant = staticmethod(lambda step: same(step).detach())
    nothing = staticmethod(lambda step: None)
    nan = staticmethod(lambda step: same(step) * np.nan)
    steep = staticmethod(lambda step: (step.values - step.values.detach()).abs().sqrt().sum())
    typo = staticmethod(lambda step: step.logprobs)
    built = Growing()


@pytest.mark.parametrize(
    ("loss", "options", "said"),
    [
        ("Wrong.rows", [], "one number as 'total', but it is of shape (64,)"),
        ("Wrong.entry", [], "one number as 'each'"),
        ("Wrong.words", [], "one number as 'note'"),
        ("Wrong.nameless", [], "under 'total'"),
        ("Wrong.constant", [], "has gradients"),
        ("Wrong.nothing", [], "not None"),
        ("Wrong.nan", [], "NaN or infinity as loss/total"),
        ("Wrong.steep", [], "NaN or infinite gradient"),
        ("Wrong.typo", [], "Wrong.typo failed: AttributeError"),
        ("Wrong.built", [], "subclass of torch.nn.Module"),
        ("Wrong", [], "subclass of torch.nn.Module"),
        ("Growing", [], "changes the shape of 'seen'"),
        ("sharp", ["--set", "loss_options.strenght=1"], "'strenght'"),
        ("Stateful", ["--set", "loss_options.speed=1"], "'speed'"),
        ("absent", [], "there is no absent"),
    ],
)
def test_a_wrong_loss_is_refused_before_a_folder_is_made(capsys, tmp_path, loss, options, said):
    (tmp_path / "tiny.toml").write_text(TINY.to_toml())
    flags = "--config", "tiny.toml", "--out", "run", "--loss", f"test_own_loss:{loss}", *options
    assert said in refusal(capsys, "train", *flags)
    assert os.listdir() == ["tiny.toml"]
