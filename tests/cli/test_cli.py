import importlib.util
import json
import os
import shutil
import subprocess

import pytest
from helpers import COMMAND, ROOT, python, refusal, run, thirtyone

COMMANDS = (
    "play",
    "evaluate",
    "train",
    "compare",
    "tournament",
    "exploit",
    "dataset",
    "advise",
    "review",
    "games",
    "stats",
)
QUICK = "evaluate", "easy", "--vs", "random", "--games", 20


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(capsys, command):
    status, out, _ = thirtyone(capsys, command, "--help")
    assert status == 0 and f"Example: thirtyone {command}" in out


def test_help_imports_neither_numba_nor_torch():
    imports = python("-X", "importtime", "-m", "thirtyone", "train", "--help").stderr
    assert "typer" in imports and "numba" not in imports and "torch" not in imports


def test_evaluate_prints_one_json_object_even_if_an_agent_talks(capsys, tmp_path):
    (tmp_path / "chatty.py").write_text("def act(view):\n print(1)\n return view.legal_actions[-1]")
    arguments = "chatty:act", "--vs", "easy", "--vs", "net", "--games", 8, "--players", 3
    status, out, _ = thirtyone(capsys, "evaluate", *arguments, "--seed", 4, "--json")
    answer = json.loads(out)
    assert status == 0 and list(answer) == ["version", "rules", "seed", "results"]
    assert [(r["agent"], r["opponent"], r["players"], r["games"]) for r in answer["results"]] == [
        ("chatty:act", "easy", 3, 9),
        ("chatty:act", "net", 3, 9),
    ]
    assert all(r["ci95"][0] <= r["win_rate"] <= r["ci95"][1] for r in answer["results"])


def test_evaluate_defaults_to_net_against_the_four_levels(capsys):
    out = thirtyone(capsys, "evaluate", "--games", 10)[1]
    rows = [line.replace("|", " ").split()[:2] for line in out.splitlines() if "net" in line]
    assert rows == [["net", level] for level in ("easy", "medium", "hard", "expert")]


def test_tournament_prints_ratings_and_draws_them(capsys, tmp_path):
    arguments = "tournament", "easy", "medium", "--games", 400
    status, out, _ = thirtyone(capsys, *arguments, "--plot", "cross.png")
    assert status == 0 and out.index("1 medium") < out.index("2 easy")
    assert (tmp_path / "cross.png").read_bytes().startswith(b"\x89PNG")
    assert len(json.loads(thirtyone(capsys, *arguments, "--json")[1])["ratings"]) == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("evalute", "The commands are play"),
        ("evaluate nett", "choose easy, medium"),
        ("evaluate --players 10", "from 2 to 9"),
        ("evaluate --games many", "--games"),
        ("evaluate --rules missing.toml", "choose county, three-lives"),
        ("tournament easy", "from 2 to 64"),
        ("tournament easy easy", "twice"),
        ("tournament easy hard --plot x.gif", ".png, .svg, .pdf"),
        ("train --steps 0", "steps must be"),
        ("train --config missing.toml", "missing.toml: No such file"),
        ("train --device tpu", "choose auto, cpu"),
        ("train --init easy", "init must be"),
        ("train --resume", "no run"),
        ("exploit easy --start middle", "all, scratch, net"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(capsys, tmp_path, arguments, said):
    assert said in refusal(capsys, *arguments.split())
    assert not list(tmp_path.iterdir())


def test_train_without_torch_names_the_extra(capsys, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n, *a: None if n == "torch" else find(n)
    )
    assert "thirtyone[train]" in refusal(capsys, "train")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such file name")
def test_markup_and_escape_codes_print_as_plain_text(capsys):
    name = "[bold]:smile:\x1b[31m.safetensors"
    shutil.copy(ROOT / "checkpoints" / "net.safetensors", name)
    _, out, err = thirtyone(capsys, "evaluate", name, "--vs", "easy", "--games", 2)
    assert "[bold]:smile:\\x1b[31m" in out and "\x1b" not in out + err
    assert "\x1b" not in refusal(capsys, "train", "--config", name)


def test_a_reader_that_leaves_early_ends_it_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *map(str, QUICK)], **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read() and process.wait() == 0


def test_two_first_runs_compile_at_once_and_a_later_one_does_not(tmp_path):
    env = os.environ | {"THIRTYONE_CACHE": str(tmp_path / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "env": env}
    both = [subprocess.Popen([*COMMAND, *map(str, QUICK)], **pipes) for _ in range(2)]
    (first, said), (second, also_said) = (process.communicate() for process in both)
    later = run(*QUICK, env=env)
    assert "Compiling" in said + also_said and "Compiling" not in later.stderr
    assert first == second == later.stdout and "random" in first


def test_it_runs_with_nowhere_to_write(tmp_path):
    (tmp_path / "file").touch()  # No folder can be made under a file, even by root.
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "THIRTYONE_CACHE"), str(tmp_path / "file/x"))
    code = (
        "import tempfile; tempfile.tempdir = 'file/x'\n"
        "from thirtyone.env import score; print(score([0, 11, 12]))"
    )
    assert python("-c", code, env=nowhere).stdout == "31\n"


def test_the_program_that_compiles_the_levels_aside_runs():
    from thirtyone.cli.output import _PLAY_LEVELS

    done = python("-P", "-c", _PLAY_LEVELS)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
