import threading
import time
import zlib

import pytest

from thirtyone.agents import AgentError, from_text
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
    counts = len(model.prompts) - retries, len(model.prompts), retries, fallbacks
    assert 0 < fallbacks < retries and list(result.text) == ["opponent"]
    assert tuple(result.to_dict()["text"]["opponent"].values()) == counts
    assert str(result).split()[-4:] == [f"{count:,}" for count in counts]


def test_prompts_and_replies_are_kept_and_never_asked_for_again():
    model = Model()
    agent = from_text(model, 1, 4, name="model")
    first, games = played(agent, forfeit=True, save="out")
    kept = list(kept_games("out"))
    exchanges = [e for game in kept for move in game.notes.asked.values() for e in move.exchanges]
    assert kept == games and sorted(each.prompt for each in exchanges) == sorted(model.prompts)
    model.prompts.clear()
    assert played(agent, forfeit=True, save="out")[0].to_dict() == first.to_dict()
    assert not model.prompts and first.faults["agent"]


def test_a_lost_connection_is_a_fault_and_keeps_the_replies_before_it():
    def ask(prompt):
        if "was not accepted" in prompt:
            raise ConnectionError("gone")
        return "Hmm"

    agent = from_text(ask, concurrency=3, fallback="medium")
    result, games = played(agent, forfeit=True)
    assert result.conduct[0].faults["exception"].games == 12 and result.text["agent"]["calls"] == 24
    assert games[0].notes.asked[len(games[0].moves)].exchanges[0].reply == "Hmm"
    with pytest.raises(AgentError, match="ConnectionError: gone"):
        played(agent)


def test_a_text_agent_is_counted_from_its_own_process_too():
    agent = from_text(lambda prompt: "Move: knock", fallback="easy")
    assert played(agent, move_seconds=30)[1] == played(agent)[1]
