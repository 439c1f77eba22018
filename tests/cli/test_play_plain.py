"""`thirtyone play`, line by line."""

import io
import os
import re
import subprocess
import sys

import pytest
from table_helpers import ALONE, command, data_folder, sit, stacked  # noqa: F401

from thirtyone.cli import plain_game as plain
from thirtyone.cli.plain_game import play_plain
from thirtyone.cli.terminal import PRIVATE_OFF, PRIVATE_ON
from thirtyone.env import Rules
from thirtyone.env.record import save_record

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.fixture
def transcript(monkeypatch, capsys):
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)

    def play(record, typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{key}\n" for key in typed)))
        play_plain(sit(record))
        return capsys.readouterr().out

    return play


@pytest.mark.parametrize("opponents", [[], ["easy"], ["medium", "hard", "random"]])
def test_a_whole_game(command, opponents):
    flags = [flag for name in opponents for flag in ("--vs", name)]
    status, output, errors = command("play", *flags, "--seed", 1, typed="d1d2k" * 200)
    assert status == 0
    assert f"Ada ({opponents[0] if opponents else 'net'})" in output
    assert "won the game!" in output
    assert "thirtyone review" in errors


def test_a_hand_reads_like_a_table(transcript):
    record = stacked("KH QH 2S", "KS QS 9S", seats=ALONE, pile="5H", stock="3C")
    lines = transcript(record, ["x", "P", "4", " 3 ", "d", "4"]).splitlines()
    assert lines[3:22] == [
        "Hand 1. Ada dealt.",
        "You: 3 coins. Ada: 3 coins.",
        "Your cards: K♥ Q♥ 2♠, 20 in hearts. Pile: 5♥. Stock: 45.",
        "[d] draw, [p] take 5♥, [k] knock, [h] hint, [q] quit: x",
        "That is not a move. Press ? for help.",
        "[d] draw, [p] take 5♥, [k] knock, [h] hint, [q] quit: p",
        "You took 5♥, and must keep it. Your best three make 25 in hearts.",
        "Throw [1] K♥, [2] Q♥, [3] 2♠: 4",
        "You must keep the card that you took. Throw another.",
        "Throw [1] K♥, [2] Q♥, [3] 2♠: 3",
        "You took 5♥ and threw 2♠.",
        "Ada knocked.",
        "Ada knocked: this is your last turn.",
        "Your cards: K♥ Q♥ 5♥, 25 in hearts. Pile: 2♠. Stock: 45.",
        "[d] draw, [p] take 2♠, [h] hint, [q] quit: d",
        "You drew 3♣. Your best three make 25 in hearts.",
        "Throw [1] K♥, [2] Q♥, [3] 5♥, [4] 3♣: 4",
        "You drew and threw 3♣.",
        "",
    ]
    assert lines[22:26] == [
        "Showdown: Ada knocked",
        "  You  K♥ Q♥ 5♥     25 in hearts    paid 1, now 2 coins",
        "  Ada  K♠ Q♠ 9♠     29 in spades    3 coins",
        "You had the lowest hand, 25, and paid one.",
    ]


def test_help_hint_and_review(transcript):
    record = stacked("KH QH 2S", "KS QS 9S", seats=ALONE, pile="AH", rules=Rules(lives=1))
    output = transcript(record, "?hkr")
    assert "Common mistakes" in output
    assert re.search(r"take A♥ +100.0% +0% +best", output)
    assert "better: take A♥" in output


def test_no_card_of_a_person_reaches_the_shared_screen(transcript):
    record = stacked("KH QH 2S", "KS QS 9S", stock="3C 4C")
    output = transcript(record, ["", "d", "3", "", "h", "d"])
    private = re.compile(f"{re.escape(PRIVATE_ON)}(.*?){re.escape(PRIVATE_OFF)}", re.DOTALL)
    ann, bob = private.findall(output)
    assert "K♥ Q♥ 2♠" in ann and "K♠" not in ann
    assert "Ann drew and threw 2♠." in bob and "K♥" not in bob and "3♣" not in bob
    assert re.findall(r"\w+[♠♥♦♣]", private.sub("", output)) == ["2♠"]


def test_a_held_enter_does_not_lift_the_cover(monkeypatch, capsys):
    class Keyboard(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(plain, "HELD_KEY_SECONDS", 3600)
    monkeypatch.setattr(sys, "stdin", Keyboard("y\nd\n4\n" + "\n" * 20))
    play_plain(sit(stacked("KH QH 2S", "KS QS 9S")))
    output = capsys.readouterr().out
    assert "K♥" in output and "K♠" not in output and "Enter may be held down" in output


def test_the_cards_that_a_rival_took_are_told_on_each_turn(transcript):
    record = stacked("2S 3S 4C", "KH QH 9D", pile="5S", stock="6C 7C 8C")
    output = transcript(record, ["", "p", "3", "", "d", "4", "", "d", "4", ""])
    assert output.count("Ann took and kept 5♠.") == 2


def test_names_print_as_plain_text(command):
    output = command("play", "--vs", "easy", "--name", "[red]\x1b[2JEve")[1]
    assert "[red]\\x1b[2JEve" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vs exprt", "choose easy, medium"),
        ("--rules conty", "choose county, three-lives"),
        ("--humans 0", "--humans must be a whole number from 1 to 9"),
        ("--humans 2", "several people need a terminal"),
        ("--humans 8 --vs easy --vs easy", "10 seats; a table has 9"),
        ("--name Ann --name Bob", "add --humans 2"),
        ("--humans 2 --name Ann --name ann", "two seats have the name"),
        ("--save .", "is a folder"),
        ("--resume", "no unfinished game"),
        ("--resume --seed 0", "drop --seed"),
        ("--resume --save missing.json", "missing.json: No such file"),
    ],
)
def test_a_wrong_flag_gets_one_line_and_starts_no_game(command, data_folder, flags, message):
    status, output, errors = command("play", *flags.split())
    assert (status, output, errors.count("Error: ")) == (1, "", 1)
    assert errors.splitlines()[-1].startswith("Error: ")
    assert message in errors
    assert not data_folder.exists()


def test_a_reader_that_leaves_early_ends_the_game_quietly():
    with subprocess.Popen(
        [sys.executable, "-m", "thirtyone", "play", "--vs", "easy"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as game:
        assert game.stdout.readline().startswith(b"Thirty-One")
        game.stdout.close()
        errors = game.communicate(b"?\n")[1].decode()
    assert [line for line in errors.splitlines() if not line.startswith("Compiling")] == []


@pytest.mark.parametrize("name", ["play", "review"])
def test_help_loads_nothing_heavy(name):
    arguments = [sys.executable, "-X", "importtime", "-m", "thirtyone", name, "--help"]
    shown = subprocess.run(arguments, capture_output=True, check=True, text=True)
    assert "Example" in shown.stdout
    assert not re.search(r"\| +(numba|torch|textual)$", shown.stderr, re.MULTILINE)


def test_an_output_without_the_suits_gets_ascii(tmp_path):
    save_record(tmp_path / "game.json", stacked("KH QH 2S", "KS QS 9S", seats=ALONE))
    output = subprocess.run(
        [sys.executable, "-m", "thirtyone", "play", "--resume", "--save", "game.json"],
        input=b"\xff\n?\n",
        capture_output=True,
        check=True,
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    ).stdout
    assert output.isascii()
    assert b"Your cards: KH QH 2S" in output
