import json
from pathlib import Path

import pytest
from helpers import SAMPLES, dealt, play, refusal, thirtyone

from thirtyone.agents import CutOff, move_reward, rules_prompt
from thirtyone.agents.text import dataset
from thirtyone.env import load_rules


def columns(lines):
    return {key: [line[key] for line in lines] for key in lines[0]}


def test_the_command_writes_the_lines_that_its_seed_fixes(capsys):
    options = "--players", 3, "--rules", "three-lives", "--seed", 4
    status, out, err = thirtyone(capsys, "dataset", "--positions", 12, "--out", "a.jsonl", *options)
    assert (status, out) == (0, "") and "100%" in err
    assert [path.name for path in Path().glob("*a.jsonl*")] == ["a.jsonl"]
    lines = [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]
    rules = load_rules("three-lives")
    assert len(lines) == 12 and lines[5:10] == dataset.positions_of(1, 3, rules, 4)
    for line in lines:
        text = line["prompt"][0]["content"]
        assert text.startswith(rules_prompt(rules)) and "player 2" in text
        assert all(f'"Move: {move}"' in text for move in line["moves"])
        assert all(type(value) is float and 0 <= value <= 1 for value in line["values"])
    assert move_reward(columns(lines)["completion"], **columns(lines)) == [0] * 12


def test_different_seeds_share_no_game(monkeypatch):
    monkeypatch.setattr(dataset, "move_values", lambda view, key: [0.5] * len(view.legal_actions))
    monkeypatch.setattr(dataset, "PLAYERS", ["medium"])
    rules = load_rules("county")
    games = [dataset.positions_of(n, 2, rules, seed) for seed in range(3) for n in range(3)]
    prompts = [line["prompt"][0]["content"] for lines in games for line in lines]
    assert len(set(prompts)) == len(prompts) == 45


def test_values_know_a_good_move_and_no_hidden_card():
    game = play(dealt("AS KS 2H", "2C 3D 5H", pile="4D", stock="9C QS"), "pass", "pass")
    view = game.view(0)
    draw, take, knock = values = dataset.move_values(view, 1)
    assert take > 0.6 and take > max(draw, knock) + 0.05  # The QS makes 31.
    assert dataset.move_values(view.sample(5).view(0), 1) == values


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--positions", 0], "--positions"),
        (["--players", 99], "players"),
        (["--rules", "tiny", "--players", 4], "cards"),
        (["--workers", 0], "--workers"),
        (["--out", "missing/a.jsonl"], "no folder"),
    ],
)
def test_a_bad_request_is_refused_and_the_old_file_stays(capsys, arguments, cause):
    Path("a.jsonl").write_text("old")
    assert cause in refusal(capsys, "dataset", "--positions", 1, "--out", "a.jsonl", *arguments)
    assert [path.read_text() for path in Path().glob("*a.jsonl*")] == ["old"]


@pytest.mark.parametrize(
    ("reply", "reward"),
    [
        ("Move: take", 0),
        ("I could knock.\n**Move:** Draw", -0.06),
        ([{"role": "assistant", "content": "Move: knock"}], -0.17),
        ([{"role": "assistant", "content": [{"type": "text", "text": "Move: knock"}]}], -0.17),
        ([{"role": "assistant", "content": None}], -1),
        ("Move: take 4H", 0),
        ("Move: take 9C", -1),
        ("Move: show", -1),
        ("Move: draw or take", -1),
        (CutOff("Move: take"), -1),
    ],
)
def test_a_reply_earns_minus_the_chance_that_it_gives_up(reply, reward):
    line = {"moves": [["draw", "take", "knock"]], "values": [[0.52, 0.58, 0.41]]}
    assert move_reward([reply], **line, top=["4H"], trainer_state=None) == [pytest.approx(reward)]
    assert move_reward(["Move: take"], **line) == [0]


def test_columns_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match="the column values"):
        move_reward(["Move: take"], moves=[["take"]])
    with pytest.raises(ValueError, match="each of 2 completions"):
        move_reward(["Move: take"] * 2, moves=[["take"]], values=[[0.5]])
    with pytest.raises(ValueError, match="text or a list of messages"):
        move_reward([[1, 2]], moves=[["take"]], values=[[0.5]])


def test_the_first_versions_lines_are_rewarded():
    lines = [json.loads(line) for line in (SAMPLES / "dataset-v1.jsonl").read_text().splitlines()]
    assert move_reward(["Move: throw 8H", ""], **columns(lines)) == [pytest.approx(-0.0192), -1]
