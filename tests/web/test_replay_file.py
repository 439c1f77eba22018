"""What a replay's file holds, and the commands that make it."""

import dataclasses
import webbrowser
from pathlib import Path

import pytest
from helpers import SAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st
from table_helpers import command, data_folder, stacked  # noqa: F401
from web_helpers import MARKUP, cards_in, data_in, played, saved

from thirtyone.agents import from_text, load_agent
from thirtyone.env import Rules
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.coach.analysis import move_name
from thirtyone.table.history import reviews
from thirtyone.web import replay
from thirtyone.web.watching import play_watched

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")


def notes_in(html):
    return {each["move"]: each["note"] for each in data_in(html)["frames"] if "note" in each}


def test_a_long_game_of_four_is_small_and_fetches_nothing():
    record, notes, _ = play_watched(["easy"] * 4, Rules(), seed=2)
    html = replay(record).html
    assert len(record.moves) > 300 and not notes.forfeit
    assert len(html.encode()) < 400_000
    assert "http" not in html.replace("http://www.w3.org/2000/svg", "")


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(2, 4), st.integers(0, 60))
def test_an_unfinished_games_page_does_not_depend_on_the_hand_in_play(seed, players, moves):
    record = played(players, seed=seed, moves=moves)
    if (hands := record.replay().hands_played) == len(record.decks):
        return
    finished = [action for game, action in record.positions() if game.hands_played < hands]
    other = dataclasses.replace(
        record,
        seed=seed + 1,
        decks=(*record.decks[:hands], tuple(range(52))),
        moves=tuple(finished),
    )
    assert replay(other).html == replay(record).html
    assert all(
        frame["table"]["hand"] <= max(hands, 1) for frame in data_in(replay(record).html)["frames"]
    )


def test_before_any_showdown_the_page_has_no_card():
    assert not cards_in(data_in(replay(played(moves=2), review=True).html))


def test_a_dealt_31_has_a_frame_of_its_own():
    record = stacked("AS KS QS", "2D 3D 4S", rules=Rules(lives=1))
    (frame,) = data_in(replay(record).html)["frames"]
    assert (frame["headline"], frame["table"]["winner"]) == ("A dealt thirty-one!", 0)


def test_a_kept_review_is_reused(monkeypatch):
    record = played(rules=Rules(lives=1))
    first = replay(record, review=True).html
    monkeypatch.setattr(reviews, "judge_all", lambda choices, *_: (1 / 0 for _ in choices))
    assert replay(record, review=True).html == first
    own = [number + 1 for number, (game, _) in enumerate(record.positions()) if game.to_move == 0]
    assert list(notes_in(first)) == own
    assert all(note["advice"]["reason"] for note in notes_in(first).values())


def test_costs_that_are_added_up_are_points_and_not_a_chance():
    record = played(rules=Rules(lives=1))
    (line,) = data_in(replay(record, review=True).html)["lines"]
    (person,) = reviews.KeptReview(record).review().people
    assert line["summary"].endswith(f"which cost {-100 * person.skill:.1f} points in all.")


def test_watch_shows_the_networks_own_probabilities(command):
    assert command("watch", "net", "easy", "--seed", 3, "--out", "game.html")[0] == 0
    notes, network = notes_in(Path("game.html").read_text("utf-8")), load_agent("net")
    for move, (game, _) in enumerate(
        play_watched(["net", "easy"], Rules(), 3).record.positions(), 1
    ):
        assert (move in notes) == (game.to_move == 0)
        if move in notes:
            view = game.view(0)
            true = {move_name(view, a): f"{p:.1%}" for a, p in network.preferences(view).items()}
            assert {row["move"]: row["probability"] for row in notes[move]["probabilities"]} == true


def test_watch_shows_a_game_up_to_a_fault(command):
    Path("bot.py").write_text("def act(view):\n    print('hm')\n    return 0\n")
    status, output, errors = command("watch", "bot.py", "easy", "--seed", 1, "--out", "game.html")
    assert (status, output) == (1, "game.html\n") and "played 0" in errors
    assert data_in(Path("game.html").read_text("utf-8"))["frames"][-1]["headline"] == "A forfeit"


def test_a_kept_game_shows_its_replies_and_its_forfeit():
    def ask(prompt):
        return f"{MARKUP * 9000}\nMove: draw"

    evaluate(from_text(ask, retries=1), "easy", games=2, forfeit=True, save="match")
    html = replay(min(Path("match").rglob("game-*1.json"))).html
    drew, forfeited = (frame for frame in data_in(html)["frames"] if "note" in frame)
    assert drew["note"]["replies"][0]["text"].endswith(f"{MARKUP}\nMove: draw")
    assert forfeited["headline"] == "A forfeit"
    assert [bool(reply["problem"]) for reply in forfeited["note"]["replies"]] == [True, True]
    assert len(html.encode()) < 400_000 and MARKUP not in html


def test_without_a_browser_the_command_says_where_the_latest_games_page_is(command, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda address: opened.append(address) or False)
    saved(record := played())
    status, output, errors = command("replay")
    assert status == 0 and "No browser" in errors
    assert Path(output.strip()).read_text("utf-8") == replay(record).html
    assert opened == [Path(output.strip()).as_uri()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "cut.json"], "cut short"),
        (["replay", "nothing"], "No such file"),
        (["replay", "game", "--out", "cut.json"], "would be lost"),
        (["replay", "game", "--out", "no/page.html"], "no folder"),
        (["replay", "game", "--move", 9999], "the move must be"),
        (["replay", "game", "--seat", 2], "the seat must be"),
        (["watch", "easy"], "2 to 9"),
        (["watch", *["easy"] * 10], "2 to 9"),
        (["watch", "easy", "nobody"], "unknown agent"),
        (["watch", "easy", "easy", "easy", "--rules", "tiny"], "too small"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, message):
    saved(played())
    Path("cut.json").write_text(cut := (SAMPLES / "game-v1.json").read_text()[:99])
    status, output, errors = command(*arguments)
    assert (status, output, errors.count("\n")) == (1, "", 1) and message in errors
    assert Path("cut.json").read_text() == cut
