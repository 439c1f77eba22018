"""The full-screen table, played through Textual's pilot."""

import asyncio
import functools
import re
import threading

import pytest
from table_helpers import ALONE, PEOPLE, data_folder, press, sensible_key, sit, stacked  # noqa: F401
from textual import events

from thirtyone.agents import DESCRIPTIONS
from thirtyone.cli.screens import app as app_module
from thirtyone.cli.screens.app import TableApp
from thirtyone.cli.screens.table import TableScreen
from thirtyone.env import DRAW, TAKE, Rules, card_name, parse_cards, throw
from thirtyone.env.record import Record, Seat, load_record
from thirtyone.table.controller import Pace, Stage, TableController
from thirtyone.table.saves import SaveFile
from thirtyone.table.setup import Setup, suggested_setup

pytestmark = pytest.mark.usefixtures("data_folder")

NO_WAITING = Pace(0, 0, 0)
FINISHED = (Stage.SHOWDOWN, Stage.OVER)
SPOTS = {"d": "#stock", "p": "#pile", "k": "#knock"} | {key: f"#card-{key}" for key in "1234"}


def on_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        asyncio.run(asyncio.wait_for(test(*arguments, **named), timeout=600))

    return run


def table(record, size=(80, 24)):
    return TableApp(sit(record), NO_WAITING).run_test(size=size)


def start_screen():
    return TableApp((Record.new(Rules(), ALONE, seed=1), SaveFile()), NO_WAITING).run_test()


def strips(app):
    return app.screen._compositor.render_strips()


def frame(app):
    return "\n".join(strip.text for strip in strips(app))


def cards_in(text):
    return set(re.findall(r"(?:10|[2-9AJQK])[♠♥♦♣]", text))


async def settled(pilot):
    """The screen, once the computers and the coach have finished."""
    await pilot.pause()
    while any(not worker.is_finished for worker in pilot.app.workers):
        await pilot.pause(0.01)
    await pilot.pause()
    return frame(pilot.app)


async def play_to_the_end(pilot, mouse):
    controller = pilot.app.controller
    while True:
        shown = await settled(pilot)
        if controller.stage is Stage.OVER:
            return shown
        if controller.stage is Stage.TURN:
            key = sensible_key(controller)
            await (pilot.click(SPOTS[key]) if mouse else pilot.press(key))
        else:
            spot = "#lift" if controller.stage is Stage.COVER else "#continue"
            await (pilot.click(spot) if mouse else pilot.press("enter"))


@pytest.mark.parametrize("mouse", [False, True])
@on_a_loop
async def test_a_whole_game_and_a_rematch(mouse):
    async with table(Record.new(Rules(lives=2), ALONE, seed=3)) as pilot:
        controller = pilot.app.controller
        assert "won the game!" in await play_to_the_end(pilot, mouse)
        assert load_record(controller.save_file.path).replay().over
        await (pilot.click("#rematch") if mouse else pilot.press("N"))
        assert re.search("hand 1 +Games won: You [01], Ada [01]", await settled(pilot))
        assert not controller.game.over


@pytest.mark.parametrize("mouse", [False, True])
@on_a_loop
async def test_no_frame_of_a_shared_game_shows_another_persons_cards(mouse):
    controller = sit(Record.new(Rules(lives=1), (PEOPLE[0], ALONE[1], PEOPLE[1]), seed=5))
    leaks, covers = [], []

    class Watched(TableApp):
        def post_display_hook(self):
            if isinstance(self.screen, TableScreen) and controller.stage not in FINISHED:
                public = cards_in(controller.narrator.turns(controller.view().history))
                for seat, hand in enumerate(controller.game.hands):
                    if seat != controller.viewer:
                        leaks.extend(cards_in(frame(self)) & set(map(card_name, hand)) - public)
                covers.append(
                    controller.stage is Stage.COVER and "Pass the keyboard" in frame(self)
                )

    async with Watched(controller, NO_WAITING).run_test() as pilot:
        assert "won the game!" in await play_to_the_end(pilot, mouse)
    assert any(covers)
    assert not leaks


@on_a_loop
async def test_a_doubled_key_does_not_lift_the_cover():
    controller = sit(stacked("KH QH 2S", "KS QS 9S"))
    controller.lift_cover()
    async with TableApp(controller, Pace(guard=3600)).run_test() as pilot:
        await pilot.press("enter", "enter", "enter")
        shown = await settled(pilot)
        assert "Pass the keyboard to Bob" in shown
        assert not cards_in(shown)


@pytest.mark.parametrize(("guard", "stage"), [(3600, Stage.SHOWDOWN), (0, Stage.COVER)])
@on_a_loop
async def test_a_click_anywhere_ends_a_showdown_but_not_at_once(guard, stage):
    controller = sit(stacked("KH QH 2S", "KS QS 9S"))
    press(controller, "kd4")
    async with TableApp(controller, Pace(guard=guard)).run_test() as pilot:
        await pilot.click(offset=(1, 10))
        await settled(pilot)
        assert controller.stage is stage


@on_a_loop
async def test_the_mouse_lights_what_it_points_at():
    async with table(stacked("KH QH 2S", "KS QS 9S", seats=ALONE)) as pilot:
        await pilot.hover("#knock")
        assert "► K Knock ◄" in await settled(pilot)
        assert not pilot.app.controller.record.moves


@on_a_loop
async def test_a_turn_by_arrows_then_a_last_turn_and_the_showdown():
    async with table(stacked("KH QH 2S", "KS QS 9S", seats=ALONE, pile="5H", stock="3C")) as pilot:
        shown = await settled(pilot)
        assert cards_in(shown) == {"K♥", "Q♥", "2♠", "5♥"}
        for part in ("20 in hearts", "Ada (medium)  Dealer", "3 coins", "45", "KNOCK", "► You"):
            assert part in shown
        await pilot.press("right", "enter", "4")
        shown = await settled(pilot)
        assert "Keep" in shown and "must keep" in shown and "KNOCK" not in shown
        await pilot.press("left", "right", "enter")
        shown = await settled(pilot)
        assert pilot.app.controller.record.moves[:2] == (TAKE, throw(*parse_cards("2S")))
        assert "Knocked" in shown and "your last turn" in shown and "KNOCK" not in shown
        await pilot.press("D")
        assert "New" in await settled(pilot)
        await pilot.press("4")
        shown = await settled(pilot)
        for part in ("29 in spades", "25 in hearts  Pays 1", "had the lowest hand", "any key"):
            assert part in shown
        await pilot.press("x")
        assert "hand 2" in await settled(pilot)


@on_a_loop
async def test_the_empty_stock_shows_hands():
    controller = sit(stacked("KH QH 2S", "KS QS 9S"))
    press(controller, "d4" * 45)
    controller.lift_cover()
    async with TableApp(controller, NO_WAITING).run_test() as pilot:
        assert "D  Show hands" in await settled(pilot)
        await pilot.click("#stock")
        assert "the stock ran out" in await settled(pilot)


@on_a_loop
async def test_help_hint_and_review():
    hands = "KH QH 2S", "KS QS 9S"
    record = stacked(*hands, seats=ALONE, pile="AH", stock="3C", rules=Rules(lives=1))
    async with table(record) as pilot:
        await pilot.press("?", "end")
        assert "Common mistakes" in await settled(pilot)
        await pilot.press("escape", "H")
        shown = await settled(pilot)
        assert re.search("take A♥ .* best", shown) and "► P  Take" in shown
        await pilot.press("k")
        assert "best" not in await settled(pilot)
        await pilot.press("space", "r")
        assert "1 decision, 1 clear mistake" in await settled(pilot)
        await pilot.press("w")
        assert "better: take A♥" in await settled(pilot)
        await pilot.click("#next")
        assert "A failed knock costs two" in await settled(pilot)
        await pilot.press("q")
        assert "Rematch" in await settled(pilot)


@on_a_loop
async def test_a_slow_computer_does_not_freeze_the_screen(monkeypatch):
    controller, done = sit(stacked("KH QH 2S", "KS QS 9S", seats=ALONE)), threading.Event()
    monkeypatch.setattr(controller, "computer_move", lambda: done.wait() and DRAW)
    async with TableApp(controller, NO_WAITING).run_test() as pilot:
        await pilot.press("k", "f")
        assert "Ada is thinking" in frame(pilot.app) and "F Slower" in frame(pilot.app)
        await pilot.press("ctrl+c")
    done.set()
    assert len(load_record(controller.save_file.path).moves) == 1


@on_a_loop
async def test_a_faulty_agent_closes_the_table_with_its_error(monkeypatch):
    controller = sit(stacked("KH QH 2S", "KS QS 9S", seats=ALONE))
    monkeypatch.setattr(controller, "computer_move", lambda: int("a fault"))
    async with TableApp(controller, NO_WAITING).run_test() as pilot:
        await pilot.press("k")
        await pilot.app.workers.wait_for_complete()
    assert "a fault" in str(pilot.app.return_value)


@on_a_loop
async def test_four_seats_fit_at_every_size():
    seats = (Seat("[b]Eve\x1b[2J"), *(Seat(name, "easy") for name in ("Ada", "Bruno", "Cleo")))
    record = stacked("KH QH 2S", "KS QS 9S", "2D 3D 4D", "5C 6C 7C", seats=seats, stock="10D")
    async with table(record) as pilot:
        await pilot.press("d")
        for size in [(80, 24), (70, 23), (84, 30), (110, 40), (200, 60)]:
            await pilot.resize_terminal(*size)
            shown = await settled(pilot)
            assert cards_in(shown) == {"K♥", "Q♥", "2♠", "10♦", "2♣"}
            assert shown.count("3 coins") == 4
            for part in ("[b]Eve\\x1b[2J", "Cleo", "Stock", "Throw a card.", "► 3 ◄", "Q Quit"):
                assert part in shown
        await pilot.resize_terminal(40, 10)
        assert "needs 70 columns" in await settled(pilot)


@on_a_loop
async def test_nine_seats_fit_with_their_lives_last_moves_and_seen_cards():
    hands = [f"{rank}S {rank}H {rank}D" for rank in (10, *"2345678J")]
    seats = [Seat(f"Grandmother Alexandria {letter}") for letter in "ABCDEFGHI"]
    controller = TableController(stacked(*hands, seats=seats, rules=Rules(1)), SaveFile(), 16)
    press(controller, "p1" * 9)
    controller.lift_cover()
    async with TableApp(controller, NO_WAITING).run_test() as pilot:
        for size in [(70, 23), (84, 30), (110, 40), (80, 24)]:
            await pilot.resize_terminal(*size)
            shown = await settled(pilot)
            seen = re.findall(
                r"…([B-I]) .*on the county +(\S+) +\? +\? +took \2, threw \w+[♠♥♦♣]", shown
            )
            assert [letter for letter, _ in seen] == list("BCDEFGHI")
            assert all(part in shown for part in ("D  Draw", "Your turn.", "10♥", "Q Quit"))
        await pilot.press("h")
        shown = await settled(pilot)
        assert shown.count("on the county") == 9 and "Wins game" in shown and "10♥" in shown
        assert cards_in(shown) >= {card for _, card in seen}
        await pilot.press("h")
        press(controller, "k" + "d4" * 8)
        held = {card_name(card) for hand in controller.game.results[0].hands for card in hand}
        await pilot.press("f")
        shown = await settled(pilot)
        assert cards_in(shown) >= held and "Pays 1" in shown and "Press any key" in shown
        assert " ".join(shown.split()).count(controller.outcome()[1]) == 1


@on_a_loop
async def test_the_start_screen_seats_nine_and_remembers_the_rules_of_knocking():
    async with start_screen() as pilot:
        await settled(pilot)
        for key in (*["down", "right"] * 7, *["down"] * 4, *["down", "right"] * 3):
            pilot.app.post_message(events.Key(key, None))  # All at once, as over a slow link.
        assert "Nobody may knock" in await settled(pilot)
        await pilot.press("enter")
        assert "after a round" in await settled(pilot)
    again = suggested_setup(Setup(ALONE, Rules()))
    assert again.rules == Rules(failed_knock=1, tied_knocker="pays", opening_knock=False)
    assert again.seats == pilot.app.controller.record.seats and len(again.seats) == 9


@on_a_loop
async def test_ascii_without_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(app_module, "ascii_only", lambda: True)
    async with table(stacked("KH QH 2S", "KS QS 9S", seats=ALONE)) as pilot:
        shown = await settled(pilot)
        assert shown.isascii()
        assert re.search(r"\|KH +\| +\|QH +\| +:2S +:", shown)  # Dots for the card that is dimmed.
        styles = [segment.style for strip in strips(pilot.app) for segment in strip]
        assert all(style.color.is_default and style.bgcolor.is_default for style in styles)


@on_a_loop
async def test_one_key_starts_the_suggested_game():
    async with start_screen() as pilot:
        assert DESCRIPTIONS["medium"][1][:30] in await settled(pilot)
        await pilot.press("enter")
        assert "Ada (medium)" in await settled(pilot)
        assert pilot.app.controller.record.seats == ALONE


@on_a_loop
async def test_the_start_screen_sets_people_opponents_and_house_rules():
    async with start_screen() as pilot:
        await pilot.press("up", *"Quin", "down", "left", "down", "left", "down", *"quin", "enter")
        assert "two seats have the name" in await settled(pilot)
        await pilot.press("n")
        await pilot.click("#rules", offset=(7, 0))
        assert "three-lives" in await settled(pilot)
        await pilot.click("#lives", offset=(0, 0))
        assert "house" in await settled(pilot)
        await pilot.click("#play")
        await settled(pilot)
        record = pilot.app.controller.record
        assert record.seats == (Seat("Quin"), Seat("Ada", "easy"), Seat("quinn"))
        assert record.rules == Rules(lives=2, three_of_a_kind=30.5, county=False)


@on_a_loop
async def test_the_start_screen_offers_the_unfinished_game():
    unfinished = sit(stacked("KH QH 2S", "KS QS 9S", seats=ALONE))
    press(unfinished, "d")
    async with start_screen() as pilot:
        await pilot.press("r")
        await settled(pilot)
        assert pilot.app.controller is None  # The first window still has it.
        unfinished.save_file.release()
        await pilot.press("r")
        assert "Throw a card." in await settled(pilot)
        assert pilot.app.controller.save_file.path == unfinished.save_file.path


@on_a_loop
async def test_a_refusal_leaves_the_last_turn_warning():
    press(controller := sit(stacked("KH QH 2S", "KS QS 9S")), "k")
    controller.lift_cover()
    async with TableApp(controller, NO_WAITING).run_test(size=(70, 23)) as pilot:
        await pilot.press("k")
        shown = await settled(pilot)
        assert "only one knock" in shown and "this is your last turn" in shown
