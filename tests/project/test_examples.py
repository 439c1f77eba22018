import re
import runpy

from helpers import ROOT, python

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
