"""The screens around the table, the hint's place on it, and held keys."""

import dataclasses
import re
import threading

import pytest
import typer
from helpers import python
from table_helpers import ALONE, data_folder, press, sit, stacked  # noqa: F401
from test_table import NO_WAITING, cards_in, frame, on_a_loop, settled, start_screen, table
from textual import events

from thirtyone.cli.screens import start, walkthrough
from thirtyone.cli.screens.app import ReviewApp, TableApp
from thirtyone.cli.screens.parts.held_keys import RepeatFilter
from thirtyone.cli.screens.table import TableScreen
from thirtyone.env import Rules, parse_cards, score
from thirtyone.env.record import Record, Seat
from thirtyone.evaluation import review as coach
from thirtyone.table import hints
from thirtyone.table.controller import Pace
from thirtyone.table.help import help_sections
from thirtyone.table.saves import SaveFile
from thirtyone.table.setup import Setup, suggested_setup

pytestmark = pytest.mark.usefixtures("data_folder")

FOUR = (Seat("You"), *(Seat(name, "easy") for name in ("Ada", "Bruno", "Cleo")))
LONGEST_REASON = " ".join(f"{line}{'-' * 76}{line}" for line in "wxyz")


def won_at_once():
    controller = sit(stacked("KH QH 2S", "KS QS 9S", seats=ALONE, pile="AH", rules=Rules(lives=1)))
    press(controller, "p3")
    return controller.record


async def until(pilot, text):
    while text not in frame(pilot.app):
        await pilot.pause(0.01)
    return frame(pilot.app)


async def type_at(pilot, key, *times):
    """The key arrives once for each of the `times`, as the keyboard stamped them."""
    for time in times:
        event = events.Key(key, " " if key == "space" else None)
        event.time = time
        pilot.app.post_message(event)
    return await settled(pilot)


@pytest.mark.parametrize("wait", [0.25, 0.66, 1e6])
@on_a_loop
async def test_a_held_key_neither_lifts_the_cover_nor_moves_for_the_next_person(monkeypatch, wait):
    monkeypatch.setattr(TableScreen, "_just_changed", lambda _: False)
    controller = sit(stacked("KH QH 2S", "KS QS 9S"))
    press(controller, "d")
    held = [0, *(wait + 0.03 * repeat for repeat in range(8))]
    async with TableApp(controller, Pace(guard=3600)).run_test() as pilot:
        shown = await type_at(pilot, "enter", *held)
        assert "Pass the keyboard to Bob" in shown and not cards_in(shown)
        await pilot.press("?")
        await type_at(pilot, "enter", 0)  # It closes the help, and then repeats.
        assert "held down" in await type_at(pilot, "enter", *held[1:])
        assert "K♠" in await type_at(pilot, "space", *held)
        assert len(controller.record.moves) == 2


@on_a_loop
async def test_the_same_key_counts_again_after_a_pause():
    async with table(stacked("KH QH 2S", "KS QS 9S", seats=ALONE)) as pilot:
        pressed = []
        repeats = RepeatFilter(pilot.app.screen, pressed.append, quiet=0.01)
        assert repeats.offer("enter", pause=1) and not pressed
        while not pressed:
            await pilot.pause(0.01)
        repeats.offer("enter", pause=1)
        repeats.offer("d", pause=None)
        assert pressed == ["enter", "enter", "d"]


@on_a_loop
async def test_a_taken_card_lies_face_up_until_it_is_thrown():
    controller = sit(stacked("2S 3S 4C", "KH QH 9D", pile="5S", stock="6C 7C 8C"))
    press(controller, "p3d4d4")
    controller.lift_cover()
    async with TableApp(controller, NO_WAITING).run_test() as pilot:
        assert cards_in("".join((await settled(pilot)).splitlines()[:7])) == {"5♠"}
    press(controller, "d4d3")
    controller.lift_cover()
    assert controller.scene().players[0].known == ()


@pytest.mark.parametrize(
    ("hand", "drawn", "key"),
    [
        ("KH QH 2S", "5H", "3"),
        ("KH QH 9S", "3C", "4"),
        ("KH 9H 8H", "10H", "3"),
        ("AS 3D 2C", "9C", "2"),
    ],
)
def test_the_cursor_starts_on_the_least_useful_card(hand, drawn, key):
    controller = sit(stacked(hand, "KS QS 8S", seats=ALONE, pile="2D", stock=drawn))
    assert controller.likeliest_key() == "d"
    press(controller, "d")
    assert controller.likeliest_key() == key


@pytest.mark.parametrize("keys", ["", "d"])
@on_a_loop
async def test_the_longest_hint_leaves_the_coins_and_the_hand_in_sight(monkeypatch, keys):
    monkeypatch.setattr(hints, "explain", lambda *_: LONGEST_REASON)
    record = stacked("KH QH 2S", "KS QS 9S", "2D 3D 4D", "5C 6C 7C", seats=FOUR)
    async with table(record) as pilot:
        await pilot.press(*keys, "h")
        for size in [(80, 24), (70, 23), (84, 30), (84, 34), (110, 40)]:
            await pilot.resize_terminal(*size)
            shown = await settled(pilot)
            assert shown.count("3 coins") == 4 and "Wins game" in shown
            assert shown.count("-") - shown.count("Thirty-One") == 4 * 76
            assert cards_in(shown) >= {"K♥", "Q♥", "2♠"} and "Q Quit" in shown
            assert "◄" in shown or (size, keys) == ((70, 23), "")


@on_a_loop
async def test_the_review_has_room_for_the_longest_reason_and_works_it_out_once(monkeypatch):
    asked = []
    monkeypatch.setattr(walkthrough, "reason_for", lambda *_: asked.append(1) or LONGEST_REASON)
    async with ReviewApp(won_at_once()).run_test() as pilot:
        await settled(pilot)
        await pilot.press("right", "left", "right")
        shown = await settled(pilot)
        assert (shown.count("-"), asked) == (4 * 76, [1]) and "take A♥: best" in shown
        assert re.search(r"best, played.*\n.*costs.*\n.*costs", shown)


@on_a_loop
async def test_a_review_shows_each_decision_as_it_comes(monkeypatch):
    go_on, examined = threading.Event(), coach.examined

    def slow_at_throws(view, **how):
        assert len(view.hand) == 3 or go_on.wait(300)
        return examined(view, **how)

    monkeypatch.setattr(coach, "examined", slow_at_throws)
    async with ReviewApp(won_at_once()).run_test() as pilot:
        assert "Luck" not in await until(pilot, "1 of 2")
        await pilot.press("right", "right")
        assert "take A♥: best" in frame(pilot.app)
        go_on.set()
        await pilot.press("s")
        assert "Luck" in await settled(pilot)


@pytest.mark.parametrize("rules", [Rules(), Rules.preset("three-lives")])
def test_the_worked_scores_are_the_engines(rules):
    for hand, words in help_sections(rules)["Scores"]:
        assert float(re.match(r"[\d.]+", words)[0]) == score(parse_cards(hand), rules)


@on_a_loop
async def test_the_start_screen_answers_while_the_engine_compiles(monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(start, "warm_up", lambda _: compiled.wait(300))
    async with TableApp((Setup(ALONE, Rules()), SaveFile()), NO_WAITING).run_test() as pilot:
        await pilot.press("up", *"Sam", "down", "enter", "?")
        assert "Who pays" in frame(pilot.app)
        compiled.set()
        assert "Sam" in await until(pilot, "Ada (medium)")


def test_the_start_screen_compiles_nothing_before_it_shows():
    code = """
import sys
from numba.core.dispatcher import Dispatcher
from thirtyone.cli.commands.playing import play
from thirtyone.cli.main import main
from thirtyone.cli.screens import app, start
Dispatcher.compile = lambda *_: sys.exit("compiled")
play.has_terminal = lambda: True
start.warm_up = lambda _: None
async def look(pilot):
    await pilot.press("?")
    pilot.app.exit()
run = app.TableApp.run
app.TableApp.run = lambda self: run(self, headless=True, auto_pilot=look)
main()
"""
    done = python("-c", code, "play")
    assert (done.returncode, done.stderr) == (0, "")


@on_a_loop
async def test_the_start_screen_remembers_and_keeps_rules_that_it_has_no_chooser_for():
    @dataclasses.dataclass(frozen=True)
    class Wider(Rules):
        extra: int = 0

    async with start_screen() as pilot:
        await pilot.press("up", *"Sam", "down", "left", "enter")
        await settled(pilot)
    setup = suggested_setup(Setup(ALONE, Wider(extra=5)), keep_rules=True)
    async with TableApp((setup, SaveFile()), NO_WAITING).run_test() as pilot:
        shown = await settled(pilot)
        assert re.search("person +Sam", shown) and re.search("◄ +easy", shown)
        assert "Continue: Sam v easy, hand 1" in shown
        await pilot.click("#lives", offset=(0, 0))
        await pilot.press("enter")
        await settled(pilot)
        assert pilot.app.controller.record.rules == Wider(lives=3, extra=5)


@on_a_loop
async def test_past_games_open_to_review_or_to_go_on(data_folder):  # noqa: F811
    unfinished = sit(stacked("KH QH 2S", "KS QS 9S", seats=ALONE)).save_file.path
    won_at_once()
    (data_folder / "games" / "cut.json").write_text("{")
    async with start_screen() as pilot:
        await pilot.press("g")
        shown = await settled(pilot)
        assert re.search("►.*won in 1 hand +You v medium.*\n.*unfinished", shown)
        assert "Skipped 1 damaged file" in shown
        await pilot.press("enter")
        assert "2 decisions, 0 clear mistakes" in await settled(pilot)
        await pilot.press("q", "q", "s")
        shown = await settled(pilot)
        assert re.search("medium +1 +1 +100%", shown) and "1 reviewed game" in shown
        await pilot.press("escape", "g")
        await settled(pilot)
        await pilot.click("#games", offset=(5, 2))
        await pilot.click("#games", offset=(5, 2))
        await settled(pilot)
        assert pilot.app.controller.save_file.path == unfinished


@on_a_loop
async def test_a_game_that_cannot_go_on_leaves_the_start_screen_open():
    SaveFile().write(Record.new(Rules(), (Seat("You"), Seat("Ada", "/gone.safetensors")), seed=1))
    async with start_screen() as pilot:
        await pilot.press("c")
        assert "gone.safetensors" in await settled(pilot)
        await pilot.press("enter")
        assert "Ada (medium)" in await settled(pilot)


def test_a_crash_at_the_table_is_a_failure(monkeypatch):
    app, run = TableApp(sit(stacked("KH QH 2S", "KS QS 9S", seats=ALONE))), TableApp.run
    monkeypatch.setattr(TableScreen, "on_mount", lambda _: 1 / 0)
    monkeypatch.setattr(TableApp, "run", lambda self: run(self, headless=True))
    with pytest.raises(typer.Exit) as stopped:
        app.run_to_the_end()
    assert stopped.value.exit_code == 1
