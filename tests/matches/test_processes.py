"""Agents in processes of their own. Each start costs a second, so tests share them."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import COMMAND, run, thirtyone
from match_helpers import entry, running, steady, wait_for

from thirtyone.agents import AgentError, from_logits, load_agent
from thirtyone.agents.hosting import isolation
from thirtyone.evaluation import evaluate, tournament
from thirtyone.evaluation.matches.playing import entrants, executor

COUNTING = """
    import glob, os, time
    def act(view):
        with open(f"asked-{os.getpid()}", "a") as file:
            file.write(".")
            late = file.tell() > 20 and os.path.exists("wait for a worker")
        while late and len(glob.glob("asked-*")) < 2:
            time.sleep(0.02)
        return view.legal_actions[-1]
"""


def asked():
    """By process, the moves since the last call."""
    counts = [len(path.read_text()) for path in Path().glob("asked-*")]
    for path in Path().glob("asked-*"):
        path.unlink()
    return counts


@pytest.fixture
def eager(monkeypatch):
    """Workers start however little is left to play."""
    for name in ("_SECONDS_ALONE", "_SECONDS_WORTH_WORKERS"):
        monkeypatch.setattr(executor, name, -1)
    monkeypatch.setattr(executor, "_SECONDS_A_CALL", 0)


def test_a_sound_agent_plays_the_same_games_in_its_own_process():
    class Remembering:
        def reset(self, seed):
            self.seed = seed

        def act(self, view):
            past = sum(map(len, view.histories)) + sum(sum(each.lost) for each in view.results)
            return view.legal_actions[(self.seed + past) % len(view.legal_actions)]

    net = load_agent("net").policy
    model = from_logits(net.logits, net.encoding.name, temperature=1.0)
    here, there, before = [], [], psutil.Process().children(recursive=True)
    evaluate(Remembering, model, 2, 12, on_game=here.append)
    result = evaluate(Remembering, model, 2, 12, move_seconds=30, workers=1, on_game=there.append)
    assert here == sorted(there, key=lambda game: game.index)
    assert psutil.Process().children(recursive=True) == before
    np.testing.assert_equal(result.outcomes, evaluate(Remembering, model, 2, 12).outcomes)


def test_an_accident_costs_one_game_and_json_stays_valid():
    path = entry(
        "eve",
        """
        import faulthandler, os, pathlib, sys
        print("loading")
        ACCIDENTS = [
            input, lambda: 9**9**9, faulthandler._sigsegv, lambda: os._exit(3), sys.exit
        ]
        class Bot:
            def __init__(self):
                self.game = len(list(pathlib.Path().glob("game-*")))
            def act(self, view):
                pathlib.Path(f"game-{self.game}").touch()
                print("{"), os.write(1, b"{")
                return ACCIDENTS[self.game]() if self.game < 5 else view.legal_actions[-1]
        """,
    )
    options = "--games", 8, "--forfeit", "--move-seconds", 1, "--json"
    done = run("evaluate", f"{path}:Bot", "--vs", "easy", *options, input="0\n" * 99)
    (result,) = json.loads(done.stdout)["results"]
    kinds = {each["kind"]: each["games"] for each in result["fault_kinds"]["agent"]}
    assert kinds == {"late": 1, "crash": 2, "exception": 1, "exit": 1}, done.stderr


def test_importing_loading_and_compiling_are_not_charged_to_a_move():
    path = entry(
        "slow",
        """
        import time, numba
        from numba.extending import overload
        time.sleep(0.6)
        def stub(): pass
        @overload(stub)
        def slow_to_compile():
            time.sleep(0.6)
            return lambda: 1
        compiled = numba.njit(lambda: stub())
        loaded = []
        class agent:
            def reset(self, seed): time.sleep(0.6)
            def act(self, view):
                if not loaded:
                    return loaded.append(time.sleep(0.6)) or view.legal_actions[-1]
                import heavy
                return view.legal_actions[-compiled()]
        """,
        heavy="import time; time.sleep(0.6)",
    )
    assert evaluate(path, "easy", games=2, move_seconds=0.3).games == 2


def test_loading_has_a_limit(monkeypatch):
    monkeypatch.setattr(isolation, "LOADING_SECONDS", 0.5)
    with pytest.raises(AgentError, match=r"more than 0.5 s to load.*--forfeit"):
        evaluate(entry("stuck", "while True: pass"), "easy", move_seconds=1)


def test_an_agent_that_is_always_late_is_withdrawn(monkeypatch):
    monkeypatch.setattr(entrants, "MOST_STRIKES", 4)
    path = entry("late", "import time\ndef act(view): time.sleep(0.02); return 0")
    event = tournament([path, "easy", "medium"], 100, forfeit=True, move_seconds=0.01, workers=1)
    kinds = {kind: count.games for kind, count in event.conduct(path).faults.items()}
    assert kinds == {"late": 4 + 2, "withdrawn": 194} and event.ratings[-1].faults == 200


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_the_match(stop):
    path = entry(
        "busy",
        """
        import pathlib, subprocess, sys
        def act(view):
            if view.seat == 1 and pathlib.Path("out/game-000003.json").exists():
                subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(200)"])
                pathlib.Path("busy").touch()
                9**9**9
            return view.legal_actions[-1]
        """,
    )
    arguments = "evaluate", path, "--vs", "easy", "--move-seconds", "200", "--save", "out", "--json"
    with subprocess.Popen(
        [*COMMAND, *arguments, "--workers", "1"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as match:
        try:
            wait_for(Path("busy").exists)
            family = psutil.Process(match.pid).children(recursive=True)
        finally:
            match.send_signal(getattr(signal, stop))
        out = match.stdout.read()
    assert len(family) == 5  # A process and its guardian for each seat, and the agent's own.
    wait_for(lambda: not running(family), 20)
    if stop == "SIGINT":  # Three games had ended, and so one deal.
        assert match.returncode == 130 and json.loads(out)["results"][0]["games"] == 2


def test_an_agent_that_cannot_be_copied_is_refused():
    stream = (each for each in ())
    with pytest.raises(ValueError, match="put it in a file"):
        evaluate(lambda view: stream and 0, "easy", move_seconds=1, forfeit=True)


def test_workers_ask_no_question_twice(eager):
    path = entry("counted", COUNTING)
    alone, (moves,) = evaluate(path, "easy", games=40, workers=1), asked()
    Path("wait for a worker").touch()
    np.testing.assert_equal(evaluate(path, "easy", games=40, workers=2).outcomes, alone.outcomes)
    assert len(counts := asked()) > 1 and sum(counts) == moves


def _in_a_sweep(path):
    alone = evaluate(path, "easy", games=40).wins
    assert len(asked()) == 1
    Path("wait for a worker").touch()
    return [alone, evaluate(path, "easy", games=40, workers=2).wins]


@pytest.mark.skipif(sys.platform != "linux", reason="the pool must inherit the fixture")
def test_a_match_runs_in_a_pools_worker(eager):
    path = entry("swept", COUNTING)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        wins = pool.apply_async(_in_a_sweep, [path]).get(200)
    assert len(asked()) > 1 and wins[0] == wins[1]


def test_ctrl_c_leaves_with_the_finished_deals():
    def interrupt(done, total):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        evaluate(steady, "easy", games=100, progress=interrupt, behaviour=True)
    shorter = evaluate(steady, "easy", games=6, behaviour=True)
    assert stop.value.result.to_dict() == shorter.to_dict()


@pytest.mark.parametrize("command", [("evaluate", "--vs"), ("tournament",)])
def test_ctrl_c_prints_the_finished_games_of_a_match_in_play(capsys, command):
    path = entry(
        "tired",
        """
        games = []
        class agent:
            def reset(self, seed): games.append(seed)
            def act(self, view):
                if len(set(games)) == 7:  # Its test positions have a seed too.
                    raise KeyboardInterrupt
                return view.legal_actions[-1]
        """,
    )
    status, out, err = thirtyone(capsys, *command, "easy", path, "--save", "out", "--json")
    assert status == 130 and json.loads(out)["results"][0]["games"] == 4
    assert "after 4 games" in err and "leaves out 1 finished game. The same command" in err
