"""Short packs, and the presets' names."""

import pytest
from helpers import refusal
from helpers import thirtyone as run_here

from thirtyone.env import PRESETS, BatchEnv, Game, Rules, aec_env, load_rules
from thirtyone.evaluation import evaluate

PIQUET = " ".join(rank + suit for suit in "SHDC" for rank in (*"789JQKA", "10"))


def test_a_pack_is_the_same_however_it_is_written(tmp_path):
    (tmp_path / "family.toml").write_text(f'deck = "{PIQUET.lower()}"\nturn_limit = 30')
    rules = load_rules("family.toml")
    assert rules == Rules(deck=PIQUET.split()[::-1], turn_limit=30) == load_rules(rules.to_dict())
    assert sorted(Game(4, rules).deck(0)) == list(rules.cards) and len(rules.cards) == 32
    assert Rules(deck=range(52)) == Rules()


@pytest.mark.parametrize("make", [Game, aec_env, lambda *table: BatchEnv(4, *table)])
def test_a_pack_too_small_for_the_table_is_refused(make):
    with pytest.raises(ValueError, match="8 cards is too small for 3 players"):
        make(3, Rules.preset("tiny"))


def test_commands_refuse_it_too(capsys):
    for command in (("evaluate", "--players", 3), ("play", "--vs", "easy", "--vs", "easy")):
        assert "too small" in refusal(capsys, *command, "--rules", "tiny")


@pytest.mark.parametrize("agent", ["easy", "medium", "hard", "expert", "net"])
def test_every_agent_plays_every_pack(agent):
    for rules, players in (("tiny", 2), ("small", 3), (Rules(2, deck=PIQUET), 4)):
        result = evaluate(agent, "random", players, 240, rules)
        assert result.win_rate > 1 / players


@pytest.mark.parametrize(
    "typed",
    [
        *("Three Lives", "THREE_LIVES", " three  lives\n", "ThreeLives", "three–lives"),
        *("three\u00a0lives", "“Three Lives”", "'three-lives'", "3 lives", "Three Lives rules"),
    ],
)
def test_a_preset_is_found_however_its_name_is_typed(typed):
    assert load_rules(typed) is Rules.preset(typed) is PRESETS["three-lives"]


def test_a_file_but_not_a_folder_comes_before_a_preset_with_a_name_like_it(tmp_path):
    (tmp_path / "Three Lives").write_text("lives = 7")
    (tmp_path / "County").mkdir()
    assert load_rules("Three Lives").lives == 7 and load_rules("County") == Rules()


@pytest.mark.parametrize("typed", ["three", "2 lives", "small.toml", "./small", "", "rules"])
def test_no_other_name_is_taken_for_a_preset(typed):
    with pytest.raises(ValueError, match=r"unknown rules .*three-lives"):
        load_rules(typed)


def test_a_command_takes_the_name_as_typed(capsys):
    out = run_here(
        capsys, "evaluate", "easy", "--vs", "easy", "--games", 2, "--rules", "Three Lives"
    )
    assert out[0] == 0 and "three-lives rules" in out[1]
