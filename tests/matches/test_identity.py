"""A kept game is never credited to another agent, and an unchanged agent always resumes."""

import random
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import SAMPLES, refusal, thirtyone
from match_helpers import entry, steady

from thirtyone import __version__
from thirtyone.agents import from_logits, from_policy, load_agent
from thirtyone.env import KNOCK, Rules, score
from thirtyone.evaluation import evaluate, kept_games, tournament

NET = load_agent("net-v1").policy
KNOCKER = "def act(view): return view.legal_actions[-1]"
DRAWER = "def act(view): return view.legal_actions[0]"


def saved(agent, games=4, **options):
    return evaluate(agent, "easy", games=games, save="out", **options)


def refused(first, second, said):
    saved(first)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    with pytest.raises(ValueError, match=f"{said}.*Save to another folder"):
        saved(second())
    assert before == {path: path.read_bytes() for path in Path("out").iterdir()}


@pytest.mark.parametrize("name", ["mine:act", "mine.py"])
@pytest.mark.parametrize(
    ("file", "said"),
    [("mine.py", "other code"), ("tools/odds.py", "tools/odds.py"), ("w.npy", "another w.npy")],
)
def test_a_change_to_any_of_its_files_is_named(capsys, monkeypatch, name, file, said):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("tools").mkdir()
    Path("mine.py").write_text(
        "import numpy, random\nW = numpy.load('w.npy')\ndef act(view):\n"
        " if not view.hand: from tools import first\n return random.choice(view.legal_actions)\n"
    )
    Path("tools/first.py").write_text("from . import odds")
    Path("tools/odds.py").touch(), np.save("w.npy", [1]), Path("unrelated.py").touch()
    command = "evaluate", name, "--vs", "easy", "--games", 4, "--save", "out"
    assert "0 of the 4 games were reused" in thirtyone(capsys, *command)[1]
    Path("unrelated.py").write_text("1")
    assert "4 of the 4 games were reused" in thirtyone(capsys, *command)[1]
    Path(file).write_bytes(Path(file).read_bytes() + b"\n")
    assert said in refusal(capsys, *command)
    sys.modules.pop("mine", None)


def test_new_weights_change_a_random_agent_but_its_own_cache_does_not():
    path = entry(
        "dice",
        """
        import os, random, numpy
        if not os.path.exists("cache.npy"): numpy.save("cache.npy", [0])
        TRAINED = os.path.exists("w.npy")
        def act(view): return random.choice(view.legal_actions[: 1 if TRAINED else None])
        """,
    )
    assert [saved(path).reused for _ in range(2)] == [0, 4]
    refused(path, lambda: np.save("w.npy", [1]) or path, "another ../../w.npy")


def test_a_name_that_passes_to_another_agent_keeps_none_of_its_games():
    def dice(view):
        return random.choice(view.legal_actions)

    dice.__module__ = "__main__"
    single = from_policy(lambda seen, mask: int(np.flatnonzero(mask)[-1]))
    for agent in ("medium", "easy", steady, "random", dice, "net", "medium", single, "easy"):
        field = {"alice": agent, "bob": "easy"}
        assert [tournament(field, 2, save="out").reused for _ in range(2)] == [0, 2], agent


def test_an_onnx_files_external_data_counts():
    model = onnx.load(SAMPLES / "policy-v1.onnx")
    onnx.save(model, "m.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)

    def nudged():
        Path("w.bin").write_bytes(b"\1\2" + Path("w.bin").read_bytes()[2:])
        return "m.onnx"

    refused("m.onnx", nudged, "another w.bin")


def test_a_model_whose_logits_have_barely_moved_is_refused():
    def model(scale):
        return from_logits(lambda seen: NET.logits(seen) * scale, NET.encoding.name)

    refused(model(1), lambda: model(1.02), "other answers")
    assert saved(model(1 + 1e-6)).reused == 4


def test_a_lambda_is_known_by_its_code_and_by_its_answers():
    def knocking(at):
        return lambda v: KNOCK if KNOCK in v.legal_actions and score(v.hand) > at else steady(v)

    refused(knocking(19), lambda: knocking(15), "other answers")
    refused(knocking(19), lambda: lambda view: steady(view), "other code")


@pytest.mark.parametrize("slips", [0, 0.002, 0.01, 0.05, 1])
def test_an_unchanged_agent_always_resumes_and_is_asked_at_most_200_questions(slips):
    asked = []

    def act(view):
        asked.append(view)
        return random.choice(view.legal_actions) if random.random() < slips else steady(view)

    for _ in range(3):
        shutil.rmtree("out", ignore_errors=True)
        games, _ = [], asked.clear()
        saved(act, on_game=games.append)
        moves = sum(at.to_move == game.seat for game in games for at, _ in game.record.positions())
        assert len(asked) - moves == 200
        asked.clear()
        assert saved(act).reused == 4 and len(asked) <= 200


def test_asking_leaves_the_callers_random_numbers_alone():
    games = {"out": [], None: []}
    for save, found in games.items():
        random.seed(1)
        agent = lambda view: random.choice(view.legal_actions)  # noqa: E731
        evaluate(agent, "easy", games=4, save=save, on_game=lambda g, to=found: to.append(g.moves))
    assert games["out"] == games[None]


@pytest.mark.parametrize("file", ["game-000001.json", "game-000002.notes.jsonl", "match.toml"])
def test_a_file_from_a_later_release_is_refused_and_left_alone(file):
    shutil.copytree(SAMPLES / "match-v1", "out")
    path = Path("out", file)
    later = path.read_text().replace('"version": 1', '"version": 9').replace("n = 1", "n = 9")
    path.write_text(later)
    with pytest.raises(ValueError, match=f"{file}: .*newer"):
        saved(from_logits(NET.logits, name="model"), 2, rules=Rules(lives=1), forfeit=True)
    assert path.read_text() == later


def test_a_league_plays_only_the_matches_of_new_and_changed_entrants():
    def league(*names):
        field = [f"class/{name}/agent.py" for name in names]
        event = tournament([*field, "easy"], 4, save="out", forfeit=True)
        assert event == tournament([*field, "easy"], 4, forfeit=True)
        return event, {f"{e.agent} {e.opponent}" for e in event.matches if not e.reused}

    for name in "bcd":
        entry(name, KNOCKER)
    league("b", "c", "d")
    entry("a", DRAWER)
    assert league(*"abcd")[1] == {"a b", "a c", "a d", "a easy"}
    for times, source in enumerate((DRAWER, KNOCKER), 1):
        entry("c", source)
        assert league(*"abcd")[1] == {"a c", "b c", "c d", "c easy"}
        assert len(list(Path("out/replaced").rglob("game-*.json"))) == 16 * times
    event, played = league(*"abc")
    assert not played and "24 of the 24 games were reused" in str(event)
    assert "4 kept matches moved to replaced/" in str(event)
    assert len(list(kept_games("out/replaced/b-v-d"))) == 4
    assert f'thirtyone = "{__version__}"' in Path("out/match.toml").read_text()


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_tournament_keeps_its_games_and_its_seeds(version):
    """Version 1 numbered its seeds. One match is taken out, as if it had not been played yet."""
    shutil.copytree(SAMPLES / f"tournament-v{version}", "out")
    missing = [game.record for game in kept_games("out/easy-v-mine")]
    shutil.rmtree("out/easy-v-mine")
    exec(KNOCKER, mine := {})  # It has no file, which could change.
    field, terms = {"easy": "easy", "mine": mine["act"], "net": "net-v1"}, (2, 2, Rules(lives=2))
    assert tournament(field | {"aaron": "random"}, *terms, save="out").reused == 4
    assert [game.record for game in kept_games("out/easy-v-mine")] == missing
    shutil.copytree(SAMPLES / f"tournament-v{version}", "other")
    changed = tournament(field | {"mine": steady}, *terms, save="other")
    assert (changed.reused, changed.replaced) == (2, 2)
