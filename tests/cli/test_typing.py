"""Flags as people type them, and commands as their shells read them."""

import json
import os
import shutil

import pytest
import typer
from helpers import ROOT, SAMPLES
from table_helpers import command, data_folder  # noqa: F401

from thirtyone.cli import terminal
from thirtyone.cli.commands.options import parse_count
from thirtyone.env.record import load_record

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.mark.parametrize(
    "text", ["10000", "10,000", "10_000", "10 000", "10k", "10K", "1e4", "1.0E+4", "0.01M", " +10k"]
)
def test_a_count_is_read_as_people_write_it(text):
    assert parse_count(text) == 10_000


def test_a_count_is_exact():
    assert [parse_count(text) for text in ("4.1M", "-3", "9" * 40)] == [4_100_000, -3, 10**40 - 1]


@pytest.mark.parametrize("text", ["", "many", "1,5", "10.000", "1.5", "1e-1", "1e999999", "nan"])
def test_a_doubtful_count_is_refused(text):
    with pytest.raises(typer.BadParameter, match="not a whole number"):
        parse_count(text)


@pytest.mark.parametrize("joined", [False, True])
def test_a_tilde_is_the_home_folder(command, home, tmp_path, joined):
    shutil.copy(SAMPLES / "rules-v1.toml", home / "rules.toml")
    shutil.copy(ROOT / "checkpoints" / "net.safetensors", home / "mine.safetensors")
    flags = {"--save": "~/game.json", "--rules": "~/rules.toml", "--vs": "~/mine.safetensors"}
    words = [word for pair in flags.items() for word in (["=".join(pair)] if joined else pair)]
    assert command("play", *words, "--seed", "1k")[0] == 0
    record = load_record(home / "game.json")
    assert (record.rules.lives, record.seed) == (5, 1000)
    assert record.seats[1].agent == str(home / "mine.safetensors")
    assert command("review", "~/game.json")[0] == 0
    assert not (tmp_path / "~").exists()


@pytest.mark.parametrize("folder", ["games/", "games/."])
def test_a_folder_to_be_never_becomes_a_file(command, tmp_path, folder):
    status, _, errors = command("play", "--vs", "easy", "--save", folder)
    assert status and "names a folder" in errors
    assert not list(tmp_path.iterdir())


def test_a_level_is_saved_in_lower_case(command):
    assert command("play", "--vs", "Easy", "--save", "game.json")[0] == 0
    assert load_record("game.json").seats[1].agent == "easy"
    assert command("play", "--resume", "--vs", "EASY")[0] == 0


@pytest.mark.parametrize(("lives", "seat"), [("4,4", 1), ("4,0,2", 2)])
def test_the_only_opponent_needs_no_seat(command, monkeypatch, lives, seat):
    def stop(position, seed):
        raise ValueError(json.dumps([position.hand, position.took, position.threw]))

    monkeypatch.setattr("thirtyone.evaluation.advise", stop)
    cards = "--hand", "two, three and four of spades", "--pile", "♠5"
    errors = command("advise", *cards, "--lives", lives, "--took", "AH", "--threw", "♠6")[2]
    assert json.loads(errors.removeprefix("Error: ")) == [[1, 2, 3], [[seat, 13]], [[seat, 5]]]


@pytest.mark.parametrize(
    ("windows", "word", "quoted"),
    [
        (False, "my game's.json", "'my game'\"'\"'s.json'"),
        (True, r"C:\runs\first", r"C:\runs\first"),
        (True, r"C:\Tom&Ann(2)", r'"C:\Tom&Ann(2)"'),
        (True, "my runs\\", '"my runs\\\\"'),
    ],
)
def test_a_suggested_command_is_quoted_for_the_shell(monkeypatch, windows, word, quoted):
    monkeypatch.setattr(terminal, "WINDOWS", windows)
    assert terminal.command_line("review", word) == f"thirtyone review {quoted}"


def test_an_old_windows_console_is_wiped_with_its_own_command(monkeypatch, capsys):
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: True)
    monkeypatch.setattr(os, "system", print)
    with terminal.private_screen():
        print("cards")
    assert capsys.readouterr().out == "cls\ncards\ncls\n"
