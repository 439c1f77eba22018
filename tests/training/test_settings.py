"""`--set`, code that a file names, and what a run's folder keeps beside its policy."""

import os
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SAMPLES, refusal, thirtyone
from tiny_runs import TINY, stop_at, tiny, weights

import thirtyone as package
from thirtyone import training
from thirtyone.agents import Policy
from thirtyone.env import Rules
from thirtyone.training import Config, train
from thirtyone.training.runtime.run import TrainResult
from thirtyone.training.runtime.run_folder import RunFolder


@pytest.fixture
def asked(monkeypatch):
    """The configs with which the command would have trained. Each run is stopped at once."""
    configs = []
    stopped = TrainResult(Path(), 0, 0, False)
    monkeypatch.setattr(training, "train", lambda config, *_: configs.append(config) or stopped)
    return configs


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["entropy=0.05"], {"entropy": 0.05}),
        (["Learning-Rate = .5", "clip=1"], {"learning_rate": 0.5, "clip": 1.0}),
        (["keep_every=1.5M", "steps=1,000,000"], {"keep_every": 1_500_000, "steps": 10**6}),
        (["steps=1e6", "minutes=5"], {"steps": 10**6, "minutes": 5}),
        (["minutes=5"], {"minutes": 5}),
        (["hidden=256,256", "critic=[8, 8]"], {"hidden": [256, 256], "critic": [8, 8]}),
        (["players=2", "referee=False"], {"players": 2, "referee": False}),
        (["opponents=[Self, PAST, Medium]"], {"opponents": ["self", "past", "medium"]}),
        (['eval_against=["a, b", "net"]'], {"eval_against": ["a, b", "net"]}),
        (["eval_against="], {"eval_against": []}),
        (["encoding=CARDS", "episode=Game"], {"encoding": "cards", "episode": "game"}),
        (["device=CPU", "precision=Float32"], {"precision": "float32"}),
        (["rules={ lives = 2 }"], {"rules": Rules(2)}),
        (["rules=small,tiny", "players=2"], {"rules": ["small", "tiny"], "players": 2}),
        (["init=2024", "seed=1", "seed=2"], {"init": "2024", "seed": 2}),
        (["finish.opponents=self,past"], {"finish": {"opponents": ["self", "past"]}}),
        (["loss_options.a=1", "loss_options.B=x=y"], {"loss_options": {"a": 1, "B": "x=y"}}),
    ],
)
def test_set_takes_values_as_people_type_them(capsys, asked, typed, expected):
    thirtyone(capsys, "train", *(word for each in typed for word in ("--set", each)))
    assert asked == [Config(**expected)]


def test_players_chooses_the_table_and_so_the_wide_encoding(capsys, asked):
    thirtyone(capsys, "train", "--players", 6)
    assert (asked[0].players, asked[0].encoding) == ((6,), "compact-9")


def test_set_changes_one_entry_of_a_files_table_and_can_unset(capsys, asked):
    Path("a.toml").write_text('encoding = "CARDS"\nkeep_every = 5\n[loss_options]\na = 1\nb = 2')
    thirtyone(
        capsys,
        *["train", "--config", "a.toml", "--set", "loss_options.b=3", "--set", "keep_every="],
    )
    assert asked == [Config(encoding="cards", loss_options={"a": 1, "b": 3})]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--set entropy", "KEY=VALUE"),
        ("--set entropi=1", "nearest valid one is 'entropy'"),
        ("--set entropy=0,05", "entropy must be a number"),
        ("--set entropy=", "entropy must be a number"),
        ("--set entropy.x=1", "not a table"),
        ("--set finish.seed=1", "finish cannot change seed"),
        ("--set seed=1 --seed 2", "give seed once"),
        ("--set loss_options=3", "loss_options must be a table"),
        ("--set loss_options.a=3", "needs a loss"),
        ("--loss magnet", "module:name"),
    ],
)
def test_a_wrong_setting_is_refused(capsys, flags, said):
    assert said in refusal(capsys, "train", *flags.split())
    assert not os.listdir()


NAMING_CODE = [
    {"opponents": ["self", "planted:act"]},
    {"opponents": "planted.py"},
    {"eval_against": "planted.py:act"},
    {"finish": {"opponents": "planted:act"}},
    {"init": "planted:act"},
    {"network": "planted:Net"},
    {"loss": "planted:loss"},
]


@pytest.mark.parametrize("changes", NAMING_CODE, ids=str)
def test_a_file_runs_no_code_unasked(capsys, changes):
    Path("planted.py").write_text("open('ran', 'w').close()\nraise SystemExit('planted')")
    shutil.copytree(SAMPLES / "run-v1", "run")
    Path("run/config.toml").write_text(tiny(**changes).to_toml())
    for flags in ("--out run --resume", "--config run/config.toml --out new"):
        assert "--trust-code" in refusal(capsys, "train", *flags.split())
    with pytest.raises(ValueError, match="--trust-code"):
        train(None, "run", resume=True)
    assert not os.path.exists("ran") and "planted" not in sys.modules
    refusal(capsys, "train", "--config", "run/config.toml", "--out", "new", "--trust-code")
    assert os.path.exists("ran")


@pytest.mark.parametrize(
    ("flags", "again"),
    [
        ("--network a:Net --loss a:loss", "--resume --network a:Net --loss a:loss"),
        ("--set finish.opponents=a:act", "--resume --trust-code"),
        ("--init a:agent --loss a:loss", "--resume --trust-code"),
    ],
)
def test_typed_code_is_trusted_and_the_command_to_go_on_trusts_it_too(capsys, asked, flags, again):
    assert again in thirtyone(capsys, "train", *flags.split())[2]
    Path("a.toml").write_text(asked[0].to_toml())
    thirtyone(capsys, "train", "--config", "a.toml", *flags.split())
    assert asked == [asked[0]] * 2


def test_naming_one_piece_of_code_again_trusts_no_other(capsys):
    Path("a.toml").write_text('network = "a:Net"\n[finish]\nopponents = "b:act"')
    flags = "--network a:Net --set finish.entropy=0 --set opponents=self"
    assert "'b:act'" in refusal(capsys, "train", "--config", "a.toml", *flags.split())


def test_kept_policies_are_the_run_at_those_moments_however_it_was_stopped():
    train(TINY, "plain", progress=stop_at(0.33))
    train(tiny(keep_every=2000), "run", progress=stop_at(0.5))
    train(None, "run", resume=True)
    kept = RunFolder("run").kept()
    assert [path.name for path in kept.values()] == sorted(os.listdir("run/kept"))
    assert list(kept) == [2048, 4096, 6144]
    np.testing.assert_equal(Policy.load(kept[2048]).tensors, weights("plain"))
    np.testing.assert_equal(Policy.load(kept[6144]).tensors, weights("run"))


def test_a_run_records_the_weights_of_its_init_and_not_their_path():
    digests = []
    for number, (start, seed) in enumerate([(1, 1), (1, 2), (2, 1)]):
        train(tiny(steps=16, seed=start, save_critic=False), f"start-{number}")
        shutil.copy(f"start-{number}/policy.safetensors", "start")
        train(tiny(steps=16, seed=seed, init="start"), str(number))
        digests.append(RunFolder(str(number)).init_digest())
    assert digests[0] == digests[1] != digests[2] and RunFolder("start-0").init_digest() is None
    train(tiny(steps=64, seed=1, init="start"), "0", resume=True)
    assert RunFolder("0").init_digest() == digests[0]


def test_a_run_records_each_version_that_trained_it(monkeypatch):
    def versions(run):
        return tomllib.loads(Path(run, "run.toml").read_text())["trained_by"]

    train(tiny(steps=16), "run")
    assert versions("run") == [package.__version__]
    shutil.copytree(SAMPLES / "run-v1", "released")
    monkeypatch.setattr("thirtyone.training.runtime.run_folder.__version__", "9.0")
    for run in ("run", "run", "released"):
        train(None, run, resume=True)
    assert versions("run") == [package.__version__, "9.0"]
    assert versions("released") == ["0.1.0", "9.0"]


def test_a_version_1_run_with_a_loss_and_kept_policies_resumes(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    folder = RunFolder(shutil.copytree(SAMPLES / "run-v1-own-loss", "run"))
    assert train(folder.config(), "run", resume=True).finished
    assert list(folder.kept()) == [1024, 2048] and folder.init_digest().startswith("eea8f176")
    Path("run/run.toml").write_text("version = 2")
    with pytest.raises(ValueError, match=r"run\.toml: .* from a newer"):
        train(folder.config(), "run", resume=True)
