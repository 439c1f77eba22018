"""Ordinary slips lose no work, and give no wrong answer."""

import importlib
import json
import os
import stat
import sys
from pathlib import Path

import pytest
from helpers import refusal, run, thirtyone
from tiny_runs import tiny

from thirtyone import evaluation
from thirtyone.agents import load_agent
from thirtyone.env import Rules, load_rules
from thirtyone.env.support import files
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.matches import round_robin
from thirtyone.training import hardware, train


def test_a_tilde_is_the_home_folder_in_python_too(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    train(tiny(steps=512), "~/run")
    load_agent("~/run").policy.save("~/copy.safetensors")
    assert (home / "copy.safetensors").exists() and not (tmp_path / "~").exists()


@pytest.mark.parametrize(
    "arguments",
    [("exploit", "easy", "--save", "x"), ("tournament", "easy", "hard", "--plot", "x.png")],
)
def test_a_destination_is_checked_before_the_work(capsys, monkeypatch, arguments):
    def read_only(dir):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(files, "check_writable", read_only)
    monkeypatch.setattr("thirtyone.training.best_response.exploit", None)
    monkeypatch.setattr(evaluation, "tournament", None)
    assert "Permission denied" in refusal(capsys, *arguments)


@pytest.mark.parametrize(
    "arguments", [("evaluate", "easy"), ("tournament", "easy", "medium", "random")]
)
def test_ctrl_c_prints_the_matches_that_were_finished(capsys, monkeypatch, arguments):
    played = []

    def interrupted(*match, **options):
        if len(played) == 2:
            raise KeyboardInterrupt
        played.append(evaluate(*match, **options))
        return played[-1]

    for module in (evaluation, round_robin):
        monkeypatch.setattr(module, "evaluate", interrupted)
    status, out, _ = thirtyone(capsys, *arguments, "--games", 20, "--json")
    assert status == 130 and len(json.loads(out)["results"]) == 2


def test_a_run_named_like_a_built_in_agent_is_not_mistaken_for_it(capsys):
    Path("tiny.toml").write_text(tiny(steps=512).to_toml())
    out = thirtyone(capsys, "train", "--config", "tiny.toml", "--out", "./net")[1]
    assert f"evaluate .{os.sep}net" in out
    assert load_agent(Path("net")).policy.widths == load_agent("./net").policy.widths == (16, 8)


def test_workers_score_the_code_as_it_is_now(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("edited_bot.py").write_text("def act(view): return view.legal_actions[-1]\n")
    assert evaluate("edited_bot:act", "easy", games=120, workers=2).win_rate < 0.2
    Path("edited_bot.py").write_text(
        "from thirtyone.agents import load_agent\n"
        "def act(view, net=load_agent('net')): return net.act(view)\n"
    )
    importlib.reload(sys.modules["edited_bot"])
    assert evaluate("edited_bot:act", "easy", games=120, workers=2).win_rate > 0.7
    monkeypatch.setattr(sys.modules["__main__"], "act", lambda v: v.legal_actions[-1], False)
    assert evaluate("__main__:act", "easy", games=120, workers=2).win_rate < 0.2


def test_numba_disable_jit_is_refused_in_one_line():
    done = run("evaluate", env={"NUMBA_DISABLE_JIT": "1"})
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "unset" in done.stderr


def test_names_are_read_in_any_case():
    assert load_agent("Expert").name == "expert" and load_rules(" County") == Rules()


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_saving_keeps_a_files_permissions():
    Path("private").touch(0o600)
    files.write_atomic("private", "new")
    assert stat.S_IMODE(os.stat("private").st_mode) == 0o600


def test_saving_waits_for_a_reader_that_blocks_it(monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 2, os.replace

    def blocked(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(files, "_REPLACE_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", blocked)
    files.write_atomic("game.json", "new")
    assert Path("game.json").read_text() == "new"


@pytest.mark.parametrize(
    ("name", "gpus", "ranks", "own"),
    [("cuda", 2, 2, True), ("cuda", 1, 2, False), ("cuda:0", 2, 2, False), ("cuda:1", 2, 1, True)],
)
def test_nccl_is_used_only_if_no_gpu_is_shared(monkeypatch, name, gpus, ranks, own):
    monkeypatch.setattr(hardware.torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    assert hardware.has_own_gpu(name, hardware.torch.device(name)) == own
