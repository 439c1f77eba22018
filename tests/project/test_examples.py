import re
import runpy

import torch
from helpers import ROOT, python

from thirtyone.env import BatchEnv, get_encoding
from thirtyone.evaluation import evaluate

EXAMPLES = ROOT / "examples"


def test_the_own_bot_beats_easy():
    bot = runpy.run_path(str(EXAMPLES / "own_bot.py"))["bot"]
    assert evaluate(bot, "easy", games=200).ci95[0] > 0.5


def test_the_search_bot_beats_medium():
    done = python(EXAMPLES / "search_bot.py", "--games", 200)
    assert float(re.search(r"medium: ([\d.]+)%", done.stdout)[1]) > 50, done.stderr


def test_the_sb3_example_learns_and_takes_a_seat():
    done = python(EXAMPLES / "sb3_ppo.py", "--steps", 140_000, "--games", 100, input="q\n")
    assert done.returncode == 0, done.stderr
    assert float(re.search(r"medium\D+100\D+([\d.]+)%", done.stdout)[1]) > 25  # Random wins 1%.
    assert "sb3_ppo:agent" in done.stdout.split("An equal player")[1]


def test_the_sb3_example_can_play_itself(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    import sb3_ppo

    seated, met = sb3_ppo.seated, []

    def watched(model, deterministic):
        agent = seated(model, deterministic)
        return lambda view: met.append(view.seat) or agent.act(view)

    monkeypatch.setattr(sb3_ppo, "ROUND", 3200)
    monkeypatch.setattr(sb3_ppo, "seated", watched)
    sb3_ppo.learn(4000, self_play=True)
    assert set(met) == {1}


def test_open_spiels_solvers_run_unmodified():
    small = "--iterations", 1, "--simulations", 4, "--games", 2
    done = python(EXAMPLES / "open_spiel_solvers.py", *small)
    assert 0 < float(re.search(r"exploitability ([\d.]+)", done.stdout)[1]) < 1, done.stderr
    assert "IS-MCTS" in done.stdout


def test_the_batch_ppo_example_learns():
    done = python(EXAMPLES / "batch_ppo.py", "--steps", 400_000, "--games", 400)
    assert float(re.search(r"medium: ([\d.]+)%", done.stdout)[1]) > 25, done.stderr


def test_the_sequence_model_scores_every_action_from_a_history():
    batch = BatchEnv(8, encoding="history", seed=0)
    model = runpy.run_path(str(EXAMPLES / "sequence_model.py"))["Reader"](get_encoding("history"))
    logits, values = model(torch.from_numpy(batch.reset().observation))
    assert logits.shape == (8, 56) and values.shape == (8,) and logits.isfinite().all()
