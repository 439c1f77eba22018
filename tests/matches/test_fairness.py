"""A timed competition, and what its ranking may claim."""

import json
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, thirtyone
from hypothesis import given, settings
from hypothesis import strategies as st
from match_helpers import entry, steady, wait_for

from thirtyone.evaluation import Forfeit, MatchResult, evaluate, tournament
from thirtyone.evaluation.matches import round_robin
from thirtyone.evaluation.matches.ratings import rate
from thirtyone.web import replay

SPY = """
    import os
    seen = set()
    class agent:
        def reset(self, seed): self.first = True
        def act(self, view):
            if self.first and not view.results and len(view.hand) == 3:
                assert (deal := (view.hand, view.seat)) not in seen
                assert {seat for _, seat in seen} <= {view.seat}
                seen.add(deal)
            self.first = False
            return view.legal_actions[-1]
"""


def test_no_process_sees_a_deal_twice_or_sits_in_two_seats(capsys):
    path, options = entry("spy", SPY), ("--games", 6, "--move-seconds", 30)
    assert thirtyone(capsys, "evaluate", path, "--vs", "easy", "--vs", "random", *options)[0] == 0
    assert thirtyone(capsys, "evaluate", "easy", "--vs", path, "--players", 3, *options)[0] == 0


def test_global_generators_are_seeded_and_an_interrupt_is_the_entrants_own_fault():
    path = entry(
        "dice",
        """
        import random, numpy
        AT_IMPORT = random.random() + hash("text") % 7
        def act(view):
            if random.random() < 0.01: raise KeyboardInterrupt
            return view.legal_actions[int(AT_IMPORT * 99 + numpy.random.randint(9)) % 2]
        """,
    )
    whole, resumed = [], []
    options = {"forfeit": True, "move_seconds": 30, "save": "out"}
    result = evaluate(path, "easy", games=12, on_game=whole.append, **options)
    for game in Path("out").glob("game-00000[358].*"):
        game.unlink()
    evaluate(path, "easy", games=12, on_game=resumed.append, **options)
    assert {game.index: game for game in resumed} == {game.index: game for game in whole}
    assert 0 < result.conduct[0].faults["exception"].games == result.faults["agent"] < 12


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_a_pause_of_the_whole_match_is_charged_to_nobody():
    path = entry(
        "calm",
        """
        import os, time
        moves = []
        def act(view):
            moves.append(view)
            if view.seat == 0 and len(moves) in (2, 3):
                open(f"moving-{len(moves)}", "w").close()
                while not os.path.exists(f"paused-{len(moves)}"): time.sleep(0.01)
            return view.legal_actions[-1]
        """,
    )
    options = "--vs", "easy", "--games", "4", "--forfeit", "--move-seconds", "1.5", "--json"
    with subprocess.Popen([*COMMAND, "evaluate", path, *options], stdout=subprocess.PIPE) as match:
        for move, as_in_sleep in ((2, False), (3, True)):
            wait_for(Path(f"moving-{move}").exists)
            parent = psutil.Process(match.pid)
            stopped = [parent, *parent.children(recursive=True) * as_in_sleep]
            [each.send_signal(signal.SIGSTOP) for each in stopped]
            Path(f"paused-{move}").touch(), time.sleep(2)
            [each.send_signal(signal.SIGCONT) for each in stopped]
        assert json.load(match.stdout)["results"][0]["faults"]["agent"] == 0


class FailsToSit:
    act = staticmethod(steady)

    def reset(self, seed):
        raise RuntimeError


@pytest.mark.parametrize("players", [2, 4])
def test_an_entrant_that_makes_no_legal_move_wins_no_game(players):
    field = {"gone": entry("gone", "1 / 0"), "illegal": lambda view: 99, "unseated": FailsToSit}
    field |= {"raises": lambda view: 1 / 0, "sound": steady}
    event = tournament(field, 8, players, forfeit=True)
    for result in event.results:
        assert result.wins == result.outcomes.sum() == 8 * (result.agent == "sound")
    sound, *hopeless = event.ratings
    assert sound.agent == "sound" and len({round(each.rating) for each in hopeless}) == 1


def test_nor_does_it_win_any_in_a_match_that_is_stopped():
    def interrupt(done, total):
        if done == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        evaluate(lambda view: 99, lambda view: 99, 4, 12, forfeit=True, progress=interrupt)
    assert (stop.value.result.games, stop.value.result.wins) == (8, 0)


def test_a_replay_tells_a_fault_in_one_line_with_no_path(tmp_path):
    path = entry("eve", "def secret_plan(view): open(__file__ + '.npy')\nact = secret_plan")
    evaluate(tmp_path / path, "easy", games=2, forfeit=True, save="out")
    page = replay("out/game-000001.json").html
    assert "raised an exception" in page and "FileNotFoundError" in page and "agent.py.npy" in page
    assert not any(each in page for each in ("secret_plan", "Traceback", tmp_path.name))


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("no file: '/home/a b/w.npy'\nmore", "no file: 'w.npy'"),
        ("no file: 'C:\\\\Users\\\\Al B\\\\w.npy'", "no file: 'w.npy'"),
        ("agent /srv/my class/al/agent.py: importing failed", "agent agent.py: importing failed"),
        ("agent class/al/agent.py raised (see ~/x/u.py)", "agent agent.py raised (see u.py)"),
        ("unsupported operand type(s) for /: 'a' and 'b'",) * 2,
    ],
)
def test_a_faults_summary_keeps_only_a_paths_last_part(message, told):
    assert Forfeit(0, 0, "exception", message).summary == told


def test_an_end_that_the_games_do_not_bound_is_open():
    event = tournament({"easy": "easy", "medium": "medium", "bad": lambda v: 99}, 20, forfeit=True)
    assert [[math.isinf(end) for end in each.ci95] for each in event.ratings] == [
        *([False, False], [False, False], [True, False])
    ]
    assert json.loads(json.dumps(event.to_dict(), allow_nan=False))["ratings"][2]["ci95"][0] is None
    assert "below -" in str(event) and "100.0 (67-100)" in str(event) and "±" not in str(event)
    winner, loser = rate([MatchResult("a", "b", 2, (0, 0, 10))])
    assert (winner.ci95[1], loser.ci95[0]) == (math.inf, -math.inf) and winner.ci95[0] > 0


@settings(max_examples=25)
@given(st.integers(2, 64), st.integers(2, 4), st.integers(1, 9))
def test_blocks_play_each_pair_once_with_few_entrants_awake(count, players, size):
    names = [f"{number:02}" for number in range(count)]
    order = list(round_robin._in_blocks(names, players, size))
    assert sorted(pair for pair, _ in order) == sorted(round_robin._pairs(names, players))
    assert all(set(pair) <= awake and len(awake) <= size + 1 for pair, awake in order)
    before = [set(), *(awake for _, awake in order)]
    starts = sum(len(awake - last) for last, (_, awake) in zip(before, order, strict=False))
    assert starts <= sum(range(count, 0, -size))
