import shutil
import threading
import time
import zlib
from pathlib import Path

import pytest
from helpers import SAMPLES

from thirtyone.agents import AgentError, CutOff, from_text
from thirtyone.agents.hosting.replies import Replies
from thirtyone.env import Rules
from thirtyone.evaluation import evaluate, kept_games

SHORT = {"games": 12, "rules": Rules(lives=2)}


class Model:
    """It answers by the prompt alone, sometimes badly, and counts its calls."""

    def __init__(self, seconds=0.0):
        self.seconds, self.prompts, self.now, self.most = seconds, [], 0, 0
        self.lock = threading.Lock()

    def __call__(self, prompt):
        with self.lock:
            self.prompts.append(prompt)
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(self.seconds)
        with self.lock:
            self.now -= 1
        return ("Move: knock", "Move: draw", "Hmm \ud800")[zlib.crc32(prompt.encode()) % 3]


def played(agent, opponent="easy", **options):
    games = []
    result = evaluate(agent, opponent, on_game=games.append, **SHORT | options)
    return result, sorted(games, key=lambda game: game.index)


def test_calls_overlap_up_to_the_concurrency_and_change_nothing():
    inside = threading.Lock()

    def unsafe(view):
        assert inside.acquire(blocking=False)
        time.sleep(0.0002)
        inside.release()
        return view.legal_actions[-1]

    models = {1: Model(), 4: Model(0.005)}
    (one, games), (four, same) = (
        played(from_text(model, 1, count, unsafe), unsafe) for count, model in models.items()
    )
    assert games == same and one.to_dict() == four.to_dict()
    assert [model.most for model in models.values()] == [1, 4]


def test_each_side_keeps_its_own_limit_and_one_model_on_both_sides_shares_it():
    wide, narrow, both = Model(0.002), Model(0.002), Model(0.005)
    played(from_text(wide, 0, 6, "easy"), from_text(narrow, 0, 2, "easy"))
    agent = from_text(both, 0, 3, "easy")
    played(agent, agent)
    assert (wide.most <= 6, narrow.most, both.most) == (True, 2, 3)


def test_the_report_gives_calls_retries_and_fallbacks():
    model = Model()
    result, games = played("easy", from_text(model, retries=1, fallback="medium"))
    retries = sum("was not accepted" in prompt for prompt in model.prompts)
    moves = [each for game in games for each in game.notes.asked.values()]
    fallbacks = sum(all(exchange.problem for exchange in each.exchanges) for each in moves)
    counts = len(model.prompts) - retries, len(model.prompts), retries, fallbacks, 0
    assert 0 < fallbacks < retries and list(result.text) == ["opponent"]
    assert tuple(result.to_dict()["text"]["opponent"].values()) == counts
    assert str(result).split()[-5:] == [f"{count:,}" for count in counts]


def test_prompts_and_replies_are_kept_and_never_asked_for_again():
    model = Model()
    agent = from_text(model, 1, 4, name="model")
    first, games = played(agent, forfeit=True, save="out")
    kept = list(kept_games("out"))
    exchanges = [e for game in kept for move in game.notes.asked.values() for e in move.exchanges]
    assert kept == games and sorted(each.prompt for each in exchanges) == sorted(model.prompts)
    model.prompts.clear()
    assert played(agent, forfeit=True, save="out")[0].to_dict() == first.to_dict() | {"reused": 12}
    assert not model.prompts and first.faults["agent"]


def test_a_lost_connection_is_a_fault_and_keeps_the_replies_before_it():
    def ask(prompt):
        if "was not accepted" in prompt:
            raise ConnectionError("gone")
        return "Hmm"

    agent = from_text(ask, concurrency=3, fallback="medium")
    result, games = played(agent, forfeit=True)
    assert result.conduct[0].faults["outage"].games == 12 and result.text["agent"]["calls"] == 24
    assert games[0].notes.asked[len(games[0].moves)].exchanges[0].reply == "Hmm"
    with pytest.raises(AgentError, match="ConnectionError: gone"):
        played(agent)


def test_a_text_agent_is_counted_from_its_own_process_too():
    agent = from_text(lambda prompt: "Move: knock", fallback="easy")
    assert played(agent, move_seconds=30)[1] == played(agent)[1]


def test_replies_that_were_cut_off_are_counted_apart():
    agent = from_text(
        lambda text: "Hmm" if "accepted" in text else CutOff("Move: draw"), 1, 1, "easy"
    )
    counts = played(agent, save="out")[0].text["agent"]
    assert counts["cut_off"] == counts["fallbacks"] == counts["calls"] / 2 > 0
    assert played(agent, save="out")[0].text["agent"] == counts


@pytest.mark.parametrize("stop", [ConnectionError, KeyboardInterrupt])
def test_a_game_that_is_cut_off_is_played_again_and_no_reply_is_paid_for_twice(stop):
    unbroken, model = Model(), Model()
    whole = played(from_text(unbroken, 1, 1, "easy", "model"))[0]

    def failing(prompt):
        if len(model.prompts) == 25:
            raise stop
        return model(prompt)

    try:
        broken = played(from_text(failing, 1, 1, "easy", "model"), forfeit=True, save="out")[0]
        told = " ".join(str(broken).split())
        assert "could not reach its model" in told and "plays it again" in told
    except KeyboardInterrupt:
        assert stop is KeyboardInterrupt
    assert list(Path("out").glob("*.replies.jsonl"))
    mended = played(from_text(model, 1, 1, "easy", "model"), forfeit=True, save="out")[0]
    assert (mended, mended.text, mended.faults) == (whole, whole.text, whole.faults)
    assert model.prompts == unbroken.prompts and not list(Path("out").glob("*.replies.jsonl"))


def test_the_first_versions_replies_are_used():
    asked = []
    ask = Replies(shutil.copy(SAMPLES / "replies-v1.jsonl", "r"), asked.append)
    assert [ask("one"), ask("one"), ask("two"), asked] == ["Hmm", "Move: draw", "Move", []]


def test_a_game_whose_notes_are_gone_is_missing():
    agent = from_text(Model(), 0, 1, "medium")
    first = played(agent, save="out")[0]
    Path("out/game-000002.notes.jsonl").unlink()
    assert len(list(kept_games("out"))) == 11
    again = played(agent, save="out")[0]
    assert (again.text, again.reused) == (first.text, 11)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"retries": 0}, "other retries"),
        ({"fallback": "hard"}, "another fallback"),
        ({"fallback": None}, "another fallback"),
        ({"prompt": lambda view: f"Move? {view.hand}"}, "another prompt"),
    ],
)
def test_other_settings_are_refused_and_the_model_is_asked_nothing(change, said):
    settings = {"ask": (model := Model()), "retries": 1, "fallback": "easy"}
    played(from_text(**settings), save="out")
    model.prompts.clear()
    with pytest.raises(ValueError, match=said):
        played(from_text(**settings | change), save="out")
    assert played(from_text(**settings, concurrency=5), save="out")[0].reused == 12
    assert not model.prompts
