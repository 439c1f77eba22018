"""A class of agents in files, and its ranking."""

import json
import sys
import types

import pytest
from helpers import ROOT, refusal, thirtyone
from match_helpers import entry, steady
from rich.cells import cell_len

from thirtyone.agents import load_agent
from thirtyone.agents.base import for_game
from thirtyone.env import Game
from thirtyone.evaluation import evaluate, tournament
from thirtyone.evaluation.matches.names import entrant_names
from thirtyone.tables import lay_out

VIEW = Game(seed=0).view(0)
KNOCKER = "def act(view): return view.legal_actions[-1]"


@pytest.mark.parametrize(
    "source",
    [
        "import utils\ndef act(view): return utils.OWN",
        "def act(view):\n from utils import OWN\n return OWN",
        "def act(view):\n import middle\n return middle.later()",
        "import os\nos.chdir(os.path.dirname(__file__))\nimport utils\nact = lambda v: utils.OWN",
        "from tools.inner import OWN\nagent = lambda view: OWN",
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/tools')\n"
        "import plain\ndef act(view): return plain.OWN",
        "import importlib\nOWN = importlib.import_module('utils').OWN\ndef act(view): return OWN",
        "import importlib\nclass Bot:\n def reset(self, seed): self.act(None)\n"
        " def act(self, view): return importlib.import_module('utils').OWN\nagent = Bot()",
        "from thirtyone.agents.base import SeededAgent\nclass Bot(SeededAgent):\n"
        " def act(self, view):\n  import utils\n  return utils.OWN\nagent = Bot()",
        "import dataclasses, pickle, utils\n@dataclasses.dataclass\nclass agent:\n x: 'int' = 0\n"
        " def __post_init__(self): self.box = pickle.loads(pickle.dumps(utils.Box()))\n"
        " def act(self, view): return self.box.own",
    ],
)
def test_entrants_do_not_get_each_others_modules(source, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "utils", mine := types.ModuleType("utils"))
    path, agents = list(sys.path), []
    for own in range(3):
        middle = "def later():\n import utils\n return utils.OWN"
        file = entry(f"s{own}", source, utils=f"OWN = {own}\nclass Box: own = OWN", middle=middle)
        (tools := tmp_path / "class" / f"s{own}" / "tools").mkdir()
        (tools / "inner.py").write_text("from .plain import OWN")
        (tools / "plain.py").write_text(f"OWN = {own}")
        agents.append(load_agent(file))
    agents = [for_game(each, 1) for each in agents]
    assert [each.act(VIEW) for each in agents * 2] == [0, 1, 2] * 2
    assert sys.modules["utils"] is mine and sys.path == path
    assert not {"agent", "middle", "tools", "tools.inner", "plain"} & set(sys.modules)


def test_a_file_may_name_its_agent_and_be_saved_by_any_editor(tmp_path):
    source = "\ufeff# Café\r\ndef first(view): return 1\r\nif __name__ == '__main__': 1 / 0\r\n"
    for name in ("my bot.v2.PY", "random.py", "bot.py"):
        (tmp_path / name).write_bytes(source.encode())
        assert load_agent(f"{name}:first").act(VIEW) == 1
    assert hasattr(sys.modules["random"], "choice")
    with pytest.raises(ValueError, match="neither agent nor act"):
        load_agent(tmp_path / "bot.py")


@pytest.mark.parametrize(
    ("agents", "names"),
    [
        ("c/al/agent.py c/bo/agent.py net", "al bo net"),
        ("c/al.py c/bo.py", "al bo"),
        ("c/al/src/agent.py ./c/bo/x/src/agent.py", "al bo/x"),
        ("c/al/one.py c/bo/two.py", "al/one bo/two"),
        ("bots.py:Fast bots.py:Slow", "Fast Slow"),
        ("c/agent.py c/bo/agent.py", "c/agent.py bo"),
        ("c/al/agent.py easy", "c/al/agent.py easy"),
        ("c/easy/agent.py c/bo/agent.py easy", "c/easy/agent.py bo easy"),
        ("runs/a runs/b", "runs/a runs/b"),
    ],
)
def test_files_are_named_after_what_differs(agents, names):
    assert entrant_names(agents.split()) == names.split()


def test_the_example_class_is_ranked_with_its_faults(capsys):
    arguments = "tournament", ROOT / "examples" / "class" / "*" / "agent.py", "--games", 20
    ratings = json.loads(thirtyone(capsys, *arguments, "--forfeit", "--json")[1])["ratings"]
    faults = {each["agent"]: each["faults"] for each in ratings}
    assert list(faults)[::3] == ["alice", "dan"] and "'strategy'" in ratings[-1]["failure"]
    assert (faults["alice"], faults["bob"], faults["dan"]) == (0, 0, 60) and faults["carol"]
    assert "--forfeit" in refusal(capsys, *arguments)


def test_one_that_fails_to_import_comes_below_one_that_loses_every_game_it_plays():
    field = [entry("a", "raise SystemExit"), entry("b", "def act(view): return 99"), "easy"]
    event = tournament(field, 4, forfeit=True, save="out")
    assert [each.agent for each in event.ratings] == ["easy", "b", "a"]
    assert "a could not be loaded" in str(event) and "SystemExit" in str(event)
    entry("a", KNOCKER)
    assert tournament(field, 4, forfeit=True, save="out").conduct("a").forfeits == 0


@pytest.mark.parametrize(
    ("name", "said"),
    [("nobody.py", "no such file"), ("x/*/agent.py", "no file matches"), ("medum", "unknown")],
)
def test_a_wrong_name_is_no_forfeit(capsys, name, said):
    assert said in refusal(capsys, "tournament", name, "easy", "--forfeit", "--move-seconds", 1)


def test_a_large_ranking_folds_to_fit_and_names_stay_text(capsys):
    long = [f"runs/{'experiment-' * 5}/{seed}/{'policy-' * 5}" for seed in ("seed1", "seed2")]
    names = [*long, "名" * 60, "<b>\x1b[31m", *"abcdefgh"]
    event = tournament(dict(zip(names, ["easy", "random"] * 6, strict=True)), 2)
    text, page = str(event), event._repr_html_()
    assert max(map(cell_len, lay_out(event.report()[0], "-", 100))) <= 100
    assert len(event.to_dict()["results"]) == 132
    assert long[0] in text and "\x1b" not in text + page and "&lt;b&gt;" in page
    assert page.count("<tr>") == 13 and "<b>" not in page
    best = event.ratings[0]
    wins = sum(each.wins for each in event.results if each.agent == best.agent)
    assert (best.games, best.win_rate) == (22, wins / 22) and f"{wins / 22:.1%}" in text


def test_str_gives_the_commands_table(capsys):
    def cells(text):
        return [line.replace("|", " ").split() for line in text.splitlines()[:5:2]]

    out = thirtyone(capsys, "tournament", "easy", "medium", "random", "--games", 20)[1]
    assert cells(out) == cells(str(tournament(["easy", "medium", "random"], 20)))
    out = thirtyone(capsys, "evaluate", "easy", "--vs", "medium", "--games", 20)[1]
    assert cells(out)[:2] == cells(str(evaluate("easy", "medium", games=20)))
    assert "<td" in evaluate(steady, "easy", games=2)._repr_html_()
