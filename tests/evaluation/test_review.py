import dataclasses
import json
import re
import sys
from pathlib import Path

import joblib
import pytest
from table_helpers import ALONE, command, data_folder, play_on, press, sit, stacked  # noqa: F401

from thirtyone.agents import load_agent
from thirtyone.cli.screens.walkthrough import pages_of
from thirtyone.env import KNOCK, Game, Rules, win_chances
from thirtyone.env.record import Record, Seat, load_record, save_record
from thirtyone.evaluation import analyse
from thirtyone.evaluation import review as review_module
from thirtyone.evaluation.coach.analysis import examined
from thirtyone.evaluation.review import Choice, judge_all, review_game
from thirtyone.table.report import decision_lines, reason_for_each, summary_lines
from thirtyone.table.wording import Narrator

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")

SAMPLE = Path(__file__).parents[1] / "samples" / "game-v1.json"


def one_hand(keys, other="KS QS 9S", lives=1):
    controller = sit(stacked("KH QH 2S", other, pile="AH", rules=Rules(lives=lives)))
    press(controller, keys)
    return controller.record


def everything_shown(record):
    review = review_game(record)
    pages = pages_of(review, narrator := Narrator(record.seats, record.rules))
    lines = *decision_lines(review.decisions, narrator), *summary_lines(review, narrator)
    return review.to_dict(), lines, pages


def test_passing_up_a_31_is_a_mistake_and_taking_it_is_not():
    (blunder,) = review_game(one_hand("kd4")).people[0].mistakes
    assert (blunder.played.move, blunder.moves[0].move) == ("knock", "take A♥")
    assert blunder.cost > 0.02
    flawless = review_game(one_hand("p3")).people[0]
    assert (len(flawless.decisions), flawless.skill, flawless.end) == (2, 0, 1)


def test_every_decision_of_a_person_is_judged_and_the_sums_agree():
    record = load_record(SAMPLE)
    review = review_game(record)
    (person,) = review.people
    assert len(review.decisions) == sum(game.to_move == 0 for game, _ in record.positions())
    assert person.start == win_chances([record.rules.lives] * 2, record.dealer)[0]
    assert person.end == (review.winner == 0)
    assert person.skill == pytest.approx(-sum(made.cost for made in review.decisions))
    costs = [made.cost for made in person.mistakes]
    assert costs == sorted(costs, reverse=True)


def test_the_review_charges_what_the_hint_does_even_for_the_networks_own_move(monkeypatch):
    monkeypatch.setattr(review_module, "examined", examined)  # At its full effort.
    game, players = Game(seed=5), [load_agent("medium", 5), load_agent("net")]
    charged = {}
    for number in range(25):
        view = game.view(game.to_move)
        if number in (14, 24):
            hint = analyse(view)
            for made in judge_all([Choice(number, view, each) for each in view.legal_actions]):
                value = next(move for move in hint if move.action == made.action)
                if made.cost or (value.cost >= 0.02 and not value.equal_to_best):
                    assert made.moves == hint
                    charged[number, made.played.move] = made.cost
        game.step(players[view.seat].act(view))
    assert charged[14, "draw"] == pytest.approx(0.02, abs=0.005)
    assert charged[24, "knock"] == pytest.approx(0.03, abs=0.005) and players[1].act(view) == KNOCK


def test_the_number_of_cores_changes_nothing(monkeypatch):
    reviews = []
    for cores in (1, 3):
        monkeypatch.setattr(joblib, "cpu_count", lambda cores=cores: cores)
        reviews.append(review_game(one_hand("d4kd4", lives=4)))
    assert reviews[0] == reviews[1] and len(reviews[0].decisions) > 2


def test_a_decision_is_judged_without_the_cards_that_its_seat_could_not_see():
    strong, weak = (review_game(one_hand("kd4", other)) for other in ("KS QS 9S", "3S 4D 5C"))
    assert strong.winner != weak.winner
    assert strong.decisions[0].moves == weak.decisions[0].moves


def test_an_unfinished_game_reveals_nothing_of_the_hand_in_play():
    record = one_hand("p3", lives=4)
    played_on = play_on(sit(record), len(record.moves) + 3).record
    other_cards = dataclasses.replace(record, seed=9, decks=(record.decks[0], tuple(range(52))))
    assert played_on.replay().hands_played == 1
    assert everything_shown(record) == everything_shown(played_on) == everything_shown(other_cards)


def test_a_game_with_no_finished_hand_has_an_empty_review(command):
    command("play", "--vs", "easy", "--seed", 1, typed="d")
    status, output, _ = command("review")
    assert status == 0
    assert "unfinished after 0 hands" in output
    assert not set(output) & set("♠♥♦♣")


def test_json_for_the_latest_game(command):
    controller = play_on(sit(Record.new(Rules(lives=1), ALONE, seed=3)))
    status, output, errors = command("review", "--json")
    review = json.loads(output)
    assert (status, review["winner"]) == (0, controller.game.winner)
    assert {"move", "best_move", "cost"} <= review["decisions"][0].keys()
    assert str(controller.save_file.path) in errors


def test_reviewing_imports_nothing_that_the_file_names(command, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("bot = None")
    monkeypatch.syspath_prepend(tmp_path)
    seats = (Seat("[b]\x1b[2J"), Seat("Bob", "planted:bot"))
    save_record(tmp_path / "game.json", dataclasses.replace(one_hand("kd4"), seats=seats))
    status, output, _ = command("review", tmp_path / "game.json")
    assert (status, "planted" in sys.modules) == (0, False)
    assert "[b]\\x1b[2J: 1 decision, 1 clear mistake." in output


def test_no_game_or_a_bad_file_gets_one_line(command, tmp_path):
    assert "no saved game yet" in command("review")[2]
    (tmp_path / "empty.json").touch()
    expected = f"Error: {tmp_path / 'empty.json'}: the file is empty\n"
    assert command("review", tmp_path / "empty.json") == (1, "", expected)


def test_the_printed_review_lists_the_worst_move_beside_the_better_one():
    text = "\n".join(everything_shown(one_hand("kd4"))[1])
    assert "better: take A♥\n      Knocking passes up 31. Taking A♥ makes 31" in text
    assert re.search(r"1  2♠ Q♥ K♥, pile A♥ +knock +take A♥ +\d+\.\d%", text)
    assert re.search(r"Skill +-\d.*\n  Luck +[+-]\d", text)


def test_each_legal_move_of_a_mistake_has_a_verdict():
    (made,) = review_game(one_hand("kd4")).people[0].mistakes
    (best, *wrong), why = made.moves, reason_for_each(made)
    assert (best.move, best.charge) == ("take A♥", 0) and sorted(why) == [*made.view.legal_actions]
    assert all(each.charge and why[each.action].endswith("passes up 31.") for each in wrong)


def test_any_seat_can_be_reviewed_and_a_game_of_agents_is_reviewed_for_all(command):
    def reviewed(path, *flags):
        review = json.loads(command("review", path, *flags, "--json")[1])
        seats = [person["seat"] for person in review["people"]]
        assert sorted({made["seat"] for made in review["decisions"]}) == seats
        return seats

    record = one_hand("kd4")
    save_record("person.json", dataclasses.replace(record, seats=(Seat("Al"), Seat("Bo", "easy"))))
    agents = (Seat("Al", "easy"), Seat("Bo", "easy"))
    save_record("agents.json", dataclasses.replace(record, seats=agents))
    assert [reviewed("person.json"), reviewed("person.json", "--seat", 1)] == [[0], [1]]
    assert [reviewed("agents.json"), reviewed("agents.json", "--seat", 0)] == [[0, 1], [0]]
    assert "Bo: " in command("review", "agents.json", "--seat", 1)[1]
    status, _, errors = command("review", "agents.json", "--seat", 2)
    assert status == 1 and "from 0 to 1" in errors
