import re
import runpy

import pytest
from helpers import ROOT, python

from thirtyone.evaluation import evaluate

EXAMPLES = ROOT / "examples"


def test_the_own_bot_beats_easy():
    bot = runpy.run_path(str(EXAMPLES / "own_bot.py"))["bot"]
    assert evaluate(bot, "easy", games=200).ci95[0] > 0.5


def test_the_search_bot_beats_medium():
    done = python(EXAMPLES / "search_bot.py", "--games", 200)
    assert float(re.search(r"medium: ([\d.]+)%", done.stdout)[1]) > 50, done.stderr


@pytest.mark.parametrize(("options", "least"), [([], 35), (["--self-play"], 25)])
def test_the_sb3_example_learns_and_takes_a_seat(options, least):
    arguments = "--steps", 48_000, "--games", 200, *options
    done = python(EXAMPLES / "sb3_ppo.py", *arguments, input="q\n")
    assert done.returncode == 0, done.stderr
    assert float(re.search(r"medium\D+200\D+([\d.]+)%", done.stdout)[1]) > least  # Random wins 1%.
    assert "sb3_ppo:agent" in done.stdout.split("An equal player")[1]
