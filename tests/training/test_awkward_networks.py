"""A user's module either trains and resumes, or is refused with the cause before it starts."""

import os
import shutil
import threading

import numpy as np
import pytest
import torch
from helpers import ROOT, SAMPLES, python, refusal
from tiny_runs import stop_at, tiny
from torch import nn

from thirtyone.agents import load_agent
from thirtyone.env import get_encoding
from thirtyone.training import Config, train
from thirtyone.training.ppo.network import load_arrays
from thirtyone.training.runtime.run_folder import RunFolder


class Normalised(nn.Module):
    def __init__(self, encoding):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(encoding.layout.size, 4), nn.BatchNorm1d(4), nn.Tanh())
        self.heads = nn.Linear(4, encoding.num_actions + 1)

    def middle(self, hidden):
        return hidden

    def forward(self, observations):
        out = self.heads(self.middle(self.body(observations)))
        return out[:, 1:], out[:, 0]


class Awkward(Normalised):
    """Much that is ordinary in torch, and is more than a stack of linear layers."""

    def __init__(self, encoding):
        super().__init__(encoding)
        self.spectral = nn.utils.spectral_norm(nn.Linear(4, 4))
        self.never, self.sometimes = nn.Linear(2, 2), nn.Linear(4, 4)
        self.scale, causal = nn.Parameter(torch.ones(())), torch.full((4, 4), -torch.inf)
        self.frozen = nn.Parameter(causal.triu(1), requires_grad=False)
        self.register_buffer("weight_mask", causal.triu(1))
        self.register_buffer("positive", torch.tensor(0))

    def train(self, mode=True):
        super().train(mode)

    def middle(self, hidden):
        hidden = self.spectral(hidden) * self.scale
        hidden = hidden + (hidden[:, None] + self.weight_mask + self.frozen).softmax(2).sum(1)
        if self.training:
            self.positive += (hidden > 1).sum()
            self.kept = [hidden]
            hidden = self.sometimes(hidden) if torch.rand(()) < 0.3 else hidden
        return hidden


def test_buffers_hooks_and_unused_parameters_train_and_resume_exactly():
    # The last rollout is one step long, so its minibatches have one row.
    changes = {"steps": 1568, "minibatches": 8, "snapshot_noise": 0.1, "snapshot_every": 500}
    config = tiny(network=f"{__name__}:Awkward", opponents=["self", "past"], **changes)
    train(config, "whole")
    assert not train(config, "cut", progress=stop_at(0.5)).finished
    train(config, "cut", resume=True)
    tensors = RunFolder("whole").load().tensors
    np.testing.assert_equal(RunFolder("cut").load().tensors, tensors)
    assert tensors["policy.body.1.num_batches_tracked"] == 24 and tensors["policy.scale"] != 1
    assert np.isneginf(tensors["policy.weight_mask"]).sum() == 6

    module, seen = Awkward(get_encoding("compact")), torch.rand(5, 263)
    load_arrays({f"policy.{key}": each for key, each in module.state_dict().items()}, tensors)
    module.eval()
    exported = load_agent("cut").policy.model(seen.numpy())
    np.testing.assert_allclose(exported, module(seen)[0].detach(), atol=1e-5)


def test_a_released_run_with_batch_norm_resumes():
    shutil.copytree(SAMPLES / "run-v1-batch-norm", "run")
    assert RunFolder("run").load().tensors["policy.body.1.num_batches_tracked"] == 4
    assert train(Config.load("run/config.toml"), "run", resume=True).finished
    assert RunFolder("run").load().tensors["policy.body.1.num_batches_tracked"] == 8


def test_two_ranks_agree_on_a_module_with_buffers_and_unused_parameters(tmp_path):
    (tmp_path / "own.toml").write_text(tiny(steps=3072, minibatches=4).to_toml())
    (tmp_path / "spy.py").write_text(
        "import os, torch\n"
        "from thirtyone.cli.main import main\n"
        "from thirtyone.training.ppo.own_network import OwnNetwork\n"
        "def before_each_rollout(self):\n"
        "    torch.save(self.actor.state_dict(), os.environ['RANK'] + '.pt')\n"
        "    return self.train(False)\n"
        "OwnNetwork.eval = before_each_rollout\n"
        "main()\n"
    )
    launch = "-m torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d"
    local = "--rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    command = f"spy.py train --config own.toml --network {__name__}:Awkward --out run"
    path = os.pathsep.join(str(ROOT / each) for each in ("tests", "tests/training"))
    done = python(*f"{launch} {local} {command}".split(), env={"PYTHONPATH": path})
    assert done.returncode == 0 and "Trained on 3,072" in done.stdout, done.stderr
    first, second = (torch.load(f"{rank}.pt", weights_only=True) for rank in range(2))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert first["positive"] > 0


def flawed(build=lambda module: None, middle=Normalised.middle):
    class Flawed(Normalised):
        def __init__(self, encoding):
            super().__init__(encoding)
            build(self)

    Flawed.middle = middle
    return Flawed


def holding(tensor):
    return lambda module: module.register_buffer("kept", tensor)


def growing(module, hidden):
    module.kept = torch.cat([module.kept, hidden.detach()]) if module.training else module.kept
    return hidden


Locked = flawed(lambda module: setattr(module, "lock", threading.Lock()))
Complex, Huge = flawed(holding(torch.tensor(1j))), flawed(holding(torch.tensor(2**24 + 1)))
Expanded = flawed(holding(torch.ones(1).expand(3)))
InPlace = flawed(middle=lambda module, hidden: hidden.add_(1))
AllMasked = flawed(middle=lambda module, hidden: (hidden - torch.inf).softmax(1))
Growing = flawed(holding(torch.zeros(1, 4)), growing)
Sparse = flawed(
    lambda module: setattr(module, "table", nn.Embedding(2, 4, sparse=True)),
    lambda module, hidden: hidden + module.table((hidden[:, 0] > 0).long()),
)


@pytest.mark.parametrize(
    ("network", "said"),
    [
        ("Locked", "cannot be copied"),
        ("Complex", "'kept' in its state_dict"),
        ("Huge", "'kept' in its state_dict"),
        ("Expanded", "'kept' in its state_dict"),
        ("InPlace", "inplace operation"),
        ("AllMasked", "NaN or infinite outputs"),
        ("Growing", "changes the shape of 'kept'"),
        ("Sparse", "sparse gradients"),
    ],
)
def test_what_cannot_train_or_resume_is_refused_first(capsys, tmp_path, network, said):
    arguments = "--network", f"{__name__}:{network}", "--steps", 1000, "--out", "run"
    assert said in refusal(capsys, "train", *arguments)
    assert not (tmp_path / "run").exists()
