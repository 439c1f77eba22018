import dataclasses
import json
import os
import signal
import subprocess
import threading
import time

import numpy as np
import pytest
import torch
from helpers import COMMAND, python, refusal, thirtyone
from tiny_runs import TINY, logged, stop_at, tiny, weights

from thirtyone.env import Rules, get_encoding
from thirtyone.env.support.resampling import systematic_sample
from thirtyone.evaluation import evaluate
from thirtyone.training import Config, cuda_graph, train
from thirtyone.training.best_response import exploit
from thirtyone.training.hardware import choose_precision
from thirtyone.training.ppo import privileged, returns, update
from thirtyone.training.ppo import rollout as rollout_module
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network, critic_widths
from thirtyone.training.ppo.opponents import Opponents
from thirtyone.training.ppo.rollout import Rollout
from thirtyone.training.ranks import Ranks
from thirtyone.training.runtime.run_folder import RunFolder

UNIX = pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")


def test_it_learns_from_random_weights_and_logs_as_it_goes():
    config = Config(steps=700_000, hidden=[64, 64], num_games=128, minibatches=16, players=2)
    config = dataclasses.replace(
        config, learning_rate=0.004, eval_every=300_000, eval_against="easy"
    )
    result = train(config, "run")
    assert result.finished and 700_000 <= result.steps < 700_000 + 128
    assert evaluate("run", "medium", games=2000).ci95[0] > 0.6
    assert len(logged("run", "win_rate/easy")) == 3
    assert logged("run", "policy/entropy")[-1][1] < logged("run", "policy/entropy")[0][1] / 2
    assert logged("run", "loss/value") and logged("run", "speed/decisions_per_second")
    assert Config.load("run/config.toml") == config


def test_advantages_follow_each_seats_own_decisions():
    seats = np.array([[[s, 1 - s, -1, -1]] for s in (0, 1, 0, 1, 0, 0)], np.int8)
    values, luck, found = np.zeros((3, 6, 1, 4), np.float32)
    values[:, 0, 0] = 0.1, 0.2, 0.4, 0.3, 0.5, 0.7
    rewards, done = np.zeros((6, 1, 2), np.float32), np.arange(6)[:, None] == 3
    rewards[3] = 0.5, -0.5
    ahead = np.full((1, 4), np.nan, np.float32)
    returns.lambda_returns(seats, values, luck, rewards, luck + 0.5, done, 0.5, ahead, found)
    expected = [0.3 + 0.5 * 0.6, 0.1 + 0.5 * -1.3, 0.6, -1.3, 0.2, np.nan]
    np.testing.assert_allclose((found - values)[:, 0, 0], expected, atol=1e-6)


def test_a_sample_has_an_exact_size_and_follows_the_chances():
    rng, chances = np.random.default_rng(0), np.float32([0.1, 1, 0.4, 0.5])
    samples = np.array([systematic_sample(chances, 2, rng) for _ in range(4000)])
    np.testing.assert_allclose(np.bincount(samples.flat) / 4000, chances, atol=0.03)
    assert sorted(systematic_sample(np.ones(50, np.float32), 50, rng)) == list(range(50))


def test_threads_do_not_change_the_games():
    played = []
    for threads in (1, 3):
        config = tiny(threads=threads, opponents=["self", "medium"])
        rollout = Learner(config, Network([16]), torch.device("cpu"), Ranks()).rollout
        rollout.collect(16, np.random.default_rng(0), bool)
        played.append((rollout.observations, rollout.actions, rollout.returns))
    np.testing.assert_equal(*played)


def test_a_run_does_not_depend_on_the_number_of_cores(monkeypatch):
    for cores in (1, 2):
        monkeypatch.setattr(rollout_module, "usable_cores", lambda cores=cores: cores)
        train(tiny(opponents=["self", "past", "easy"], num_games=33), f"on-{cores}")
    np.testing.assert_equal(weights("on-1"), weights("on-2"))


@pytest.mark.parametrize(("opponent", "threads"), [("easy", 2), (lambda v: v.legal_actions[0], 1)])
def test_only_our_own_opponents_are_met_in_two_threads(monkeypatch, opponent, threads):
    monkeypatch.setattr(rollout_module, "usable_cores", lambda: 8)
    rollout, used = Rollout(TINY, Network([16]), Opponents([opponent])), set()
    rollout.collect(16, np.random.default_rng(0), lambda: bool(used.add(threading.get_ident())))
    assert len(used) == threads


@pytest.mark.parametrize(("encoding", "hidden"), [("compact", [70, 130]), ("cards-9", [16])])
def test_a_rollout_computes_what_torch_does(encoding, hidden):
    network = Network(hidden, encoding=get_encoding(encoding))
    generator = torch.Generator().manual_seed(0)
    for each in network.parameters():  # New heads are nearly zero, and would hide a slip.
        each.data += 0.1 * torch.randn(each.shape, generator=generator)
    rollout = Rollout(tiny(encoding=encoding), network, Opponents(["self"]))
    rollout.collect(16, np.random.default_rng(0), bool)
    with torch.no_grad():
        last = network(*(torch.from_numpy(each[15]) for each in rollout.inputs))
    found = rollout.logits[15], rollout.values[15], rollout._coefficients
    for ours, torchs in zip(found, (last.logits, last.values, last.coefficients), strict=True):
        np.testing.assert_allclose(ours, torchs, atol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_graphs_compute_what_plain_calls_do(monkeypatch):
    config = tiny(device="cuda", precision="float32", opponents=["self", "past"], threads=2)
    train(config, "graphs")
    monkeypatch.setattr(cuda_graph, "_WARM_UP_CALLS", 10**9)
    train(config, "plain")
    for name, each in weights("graphs").items():
        np.testing.assert_allclose(each, weights("plain")[name], atol=1e-4)
    train(tiny(steps=8192, opponents=["self", "past"]), "graphs", resume=True)


def test_a_run_that_leaves_the_critic_out_of_its_policy_still_resumes_exactly():
    train(TINY, "whole")
    train(tiny(save_critic=False), "lean", progress=stop_at(0.5))
    train(None, "lean", resume=True)
    expected = {name: each for name, each in weights("whole").items() if "critic" not in name}
    assert len(expected) < len(weights("whole"))
    np.testing.assert_equal(weights("lean"), expected)


def test_such_a_run_resumes_exactly_after_a_crash_before_its_first_save():
    def crash(done, total, note):
        raise MemoryError

    train(TINY, "whole")
    with pytest.raises(MemoryError):
        train(tiny(save_critic=False, save_seconds=3600), "lean", progress=crash)
    assert not RunFolder("lean").checkpoint.exists()
    train(None, "lean", resume=True)
    lean = weights("lean")
    np.testing.assert_equal(lean, {name: weights("whole")[name] for name in lean})


def test_init_keeps_a_critic_that_fits_and_replaces_one_that_does_not():
    policy = Network([16], seed=1, critic=[12]).policy(0)
    np.testing.assert_equal(Network.from_policy(policy).policy(0).tensors, policy.tensors)
    policy.tensors["critic.1.bias"] = np.zeros(3, np.float32)
    assert critic_widths(Network.from_policy(policy, critic=[5]).policy(0)) == (5,)


def test_the_update_prefers_surprises_and_can_pick_any_decision():
    interest = np.random.default_rng(0).exponential(size=5000) ** 2
    chances = update.inclusion_probs(interest, 0.25)
    assert chances.mean() == pytest.approx(0.25, rel=0.01)
    assert chances[interest.argmin()] > 0.05 and chances[interest.argmax()] == 1


def test_a_saved_policy_computes_what_the_network_does():
    network, seen = Network([32, 16], seed=1), torch.rand(5, 263)
    expected = network(seen, torch.rand(5, privileged.layout_for(4).size)).logits.detach().numpy()
    np.testing.assert_allclose(network.policy(0).logits(seen.numpy()), expected, atol=1e-5)


@pytest.mark.parametrize("opponents", [["self"], ["past", "medium", "self"]])
def test_a_resumed_run_ends_as_an_unbroken_one_does(opponents):
    train(tiny(opponents=opponents), "whole")
    assert not train(tiny(opponents=opponents), "broken", progress=stop_at(0.3)).finished
    assert not train(None, "broken", resume=True, progress=stop_at(0.7)).finished
    assert train(None, "broken", resume=True).finished
    np.testing.assert_equal(weights("broken"), weights("whole"))
    assert logged("broken", "loss/total") == logged("whole", "loss/total")


def test_curves_join_up_after_a_crash_between_saves():
    def crash(done, total, note):
        if done > 0.6:
            raise SystemExit

    train(TINY, "whole")
    train(tiny(save_seconds=1000), "crashed", progress=stop_at(0.3))
    with pytest.raises(SystemExit):
        train(None, "crashed", resume=True, progress=crash)
    train(None, "crashed", resume=True)
    assert logged("crashed", "loss/total") == logged("whole", "loss/total")


@UNIX
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_live_run_is_not_shared_and_survives_a_signal(capsys, tmp_path, name):
    (tmp_path / "tiny.toml").write_text(tiny(steps=10**9).to_toml())
    command = [*COMMAND, "train", "--config", "tiny.toml", "--out", "my run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not RunFolder("my run").checkpoint.exists() and process.poll() is None:
                time.sleep(0.05)
            for extra in (["--resume"], []):
                assert "still going" in refusal(capsys, "train", "--out", "my run", *extra)
        finally:
            process.send_signal(getattr(signal, name))
        said = process.stderr.read()
    assert ("thirtyone train --out 'my run' --resume" in said) == (name == "SIGTERM")
    goal = RunFolder("my run").load().header["steps"] + 512
    status, out, _ = thirtyone(capsys, "train", "--out", "my run", "--resume", "--steps", goal)
    assert status == 0 and f"{goal:,} decisions" in out


def test_a_run_is_never_overwritten_or_resumed_as_something_else(capsys):
    train(TINY, "run")
    before = weights("run")
    assert "already holds a run" in refusal(capsys, "train", "--out", "run")
    assert "cannot change seed" in refusal(capsys, "train", "--out", "run", "--resume", "--seed", 9)
    np.testing.assert_equal(weights("run"), before)


@pytest.mark.parametrize(("fault", "said"), [("disk", "No space left"), ("nan", "NaN")])
def test_a_full_disk_or_a_nan_stops_the_run_and_leaves_the_last_good_policy(
    capsys, monkeypatch, fault, said
):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    train(TINY, "run", progress=stop_at(0.5))
    before, losses = weights("run"), update.losses
    with monkeypatch.context() as patch:
        if fault == "disk":
            patch.setattr(os, "fsync", full_disk)
        else:
            patch.setattr(
                update, "losses", lambda *a: {k: v * np.nan for k, v in losses(*a).items()}
            )
        assert said in refusal(capsys, "train", "--out", "run", "--resume")
    np.testing.assert_equal(weights("run"), before)
    assert train(None, "run", resume=True).finished


def test_init_starts_from_a_policy_and_the_stored_config_says_what_was_used(capsys, tmp_path):
    train(tiny(hidden=[24, 8]), "first")
    (tmp_path / "frozen.toml").write_text(tiny(learning_rate=0).to_toml())
    arguments = "--config", "frozen.toml", "--init", "first", "--rules", "three-lives"
    assert thirtyone(capsys, "train", *arguments, "--minutes", 0.002, "--out", "tuned")[0] == 0
    np.testing.assert_equal(weights("tuned"), weights("first"))
    used = Config.load("tuned/config.toml")
    assert (used.hidden, used.rules, used.steps) == ((24, 8), (Rules.preset("three-lives"),), None)


def test_two_ranks_play_different_games_and_keep_the_same_weights(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY.to_toml())
    (tmp_path / "mine.py").write_text(
        "import torch\n"
        "class Loss(torch.nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.mean = torch.nn.Parameter(torch.zeros(()))\n"
        "    def forward(self, step):\n"
        "        return step.terms['total'] + (self.mean - step.returns).square().mean()\n"
    )
    (tmp_path / "spy.py").write_text(
        "import os, numpy as np\n"
        "from thirtyone.cli.main import main\n"
        "from thirtyone.training.ppo.learner import Learner\n"
        "iterate = Learner.iterate\n"
        "def spying(self, stop):\n"
        "    figures = iterate(self, stop)\n"
        "    np.savez(os.environ['RANK'], seen=self.rollout.masks, **self.stored())\n"
        "    return figures\n"
        "Learner.iterate = spying\n"
        "main()\n"
    )
    launch = "-m torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d"
    local = "--rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    command = "spy.py train --config tiny.toml --loss mine:Loss --out run"
    done = python(*f"{launch} {local} {command}".split())
    assert done.returncode == 0 and done.stdout.count("Trained on 6,144") == 1, done.stderr
    first, second = (dict(np.load(f"{rank}.npz")) for rank in range(2))
    assert not np.array_equal(first.pop("seen"), second.pop("seen"))
    np.testing.assert_equal(first, second)
    assert first.pop("loss.mean") != 0
    np.testing.assert_equal(first, weights("run"))
    assert len(list((tmp_path / "run").glob("events.*"))) == 1


def test_exploit_tries_each_start_and_reports_the_better(capsys):
    arguments = "exploit", "easy", "--steps", 20_000, "--games", 400, "--save", "counter", "--json"
    status, out, err = thirtyone(capsys, *arguments)
    (result,) = json.loads(out)["results"]
    assert status == 0 and "lower bound" in err and "Start: net" in err
    assert (result["opponent"], result["games"]) == ("easy", 400)
    assert result["win_rate"] == evaluate("counter", "easy", games=400).win_rate > 0.7


def test_exploit_learns_to_punish_a_users_agent():
    def knocks_at_once(view):
        return 2 if 2 in view.legal_actions else view.legal_actions[0]

    found = exploit(knocks_at_once, steps=16_000, games=200, start="net")
    assert found.result.opponent == "knocks_at_once" and found.result.win_rate > 0.8


@pytest.mark.parametrize(("native", "expected"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_is_chosen_only_where_the_processor_has_it(monkeypatch, native, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native, raising=False)
    assert choose_precision("auto", torch.device("cpu")) == expected
    assert choose_precision("float32", torch.device("cpu")) == torch.float32


def test_bfloat16_changes_only_the_rounding():
    for precision in ("float32", "bfloat16"):
        train(tiny(steps=512, precision=precision), precision)
    exact, rounded = (logged(run, "loss/value")[0][1] for run in ("float32", "bfloat16"))
    assert rounded != exact and rounded == pytest.approx(exact, rel=0.2)
    assert all(each.dtype == np.float32 for each in weights("bfloat16").values())
