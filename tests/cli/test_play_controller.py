"""The layer that the plain game and the full-screen table share."""

import dataclasses
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from table_helpers import ALONE, PEOPLE, data_folder, play_on, press, sit, stacked  # noqa: F401

from thirtyone.agents import DESCRIPTIONS, rules_prompt
from thirtyone.env import Rules, card_names
from thirtyone.env.record import Record, Seat, load_record
from thirtyone.env.render.description import lives_text
from thirtyone.table.controller import Pace, RefusedKeyError, Stage
from thirtyone.table.help import help_sections
from thirtyone.table.scene import KEEP, NEW
from thirtyone.table.seating import seats_from_flags
from thirtyone.table.wording import Narrator
from thirtyone.text import printable

pytestmark = pytest.mark.usefixtures("data_folder")


def laid_out(controller):
    return card_names((card.number for card in controller.scene().players[0].cards), ascii=True)


def test_cards_are_sorted_once_and_then_keep_their_places():
    controller = sit(stacked("4H 9S KH", "2D 3D 4S", seats=ALONE, stock="AH"))
    assert laid_out(controller) == "KH 4H 9S"
    press(controller, "d")
    assert laid_out(controller) == "KH 4H 9S AH"
    assert controller.cards()[3].mark == NEW
    press(controller, "2")
    assert laid_out(controller) == "KH AH 9S"


@pytest.mark.parametrize(
    ("hand", "rules", "total", "counting"),
    [
        ("AH KH 9C", "county", "21 in hearts", 2),
        ("AC 5H 4H", "county", "11 in clubs", 1),
        ("7S 7H 7D", "county", "7 in spades", 1),
        ("7S 7H 7D", "three-lives", "30.5, three of a kind", 3),
    ],
)
def test_the_total_names_its_suit_and_the_cards_that_count(hand, rules, total, counting):
    controller = sit(stacked(hand, "2D 3D 4S", seats=ALONE, rules=Rules.preset(rules)))
    player = controller.scene().players[0]
    assert (player.total, sum(card.counts for card in player.cards)) == (total, counting)


def test_a_taken_card_must_stay_and_the_total_allows_for_that():
    controller = sit(stacked("KS QS 9S", "2D 3D 4S", seats=ALONE, pile="2H"))
    press(controller, "p")
    assert controller.cards()[3].mark == KEEP
    assert controller.scene().players[0].total == "20 in spades"


@pytest.mark.parametrize(
    ("before", "key", "reason"),
    [
        ("", "1", "Pick up a card"),
        ("", "x", "not a move"),
        ("d", "k", "press 1 to 4"),
        ("p", "d", "press 1 to 3"),
        ("p", "4", "must keep"),
        ("k", "k", "only one knock"),
    ],
)
def test_a_wrong_key_says_why_and_changes_nothing(before, key, reason):
    controller = sit(stacked("KS QS 9S", "2D 3D 4S"))
    press(controller, before)
    with pytest.raises(RefusedKeyError, match=reason):
        press(controller, key)
    assert len(controller.record.moves) == len(before)


@pytest.mark.parametrize(
    ("hands", "lives", "keys", "verdict"),
    [
        (("KS QS 9S", "2D 3D 4S"), 4, "kd4", "Bob had the lowest hand, 5, and paid one."),
        (("2D 3D 4S", "KS QS 9S"), 4, "kd4", "Ann knocked and had the lowest hand, 5. A failed"),
        (("2D 3D 4S", "KS QS 9S"), 3, "kd4", "costs two. That put Ann on the county."),
        (("2D 3D 4S", "KS QS 9S"), 2, "kd4", "costs two. That put Ann out."),
        (("2D 3D 4S", "KS QS 9S"), 1, "kd4", "costs two, but Ann had only one life left."),
        (("KS QS 2D", "KH QH 3D"), 4, "kd4", "Bob tied with the knocker on 20 and paid one"),
        (("KS QS 9S", "KH 2D 3S", "KD 2H 4S"), 4, "kd4d4", "Bob and Cat tied for the lowest hand"),
        (("2D 3D 4S", "KC QC 9S"), 4, "kp3", "Bob made 31, so Ann paid: a 31 costs every other"),
        (("AS KS QS", "2D 3D 4S"), 4, "", "Ann held 31 from the deal, so Bob paid"),
        (("AS KS QS", "AH KH QH"), 4, "", "Everyone held 31 from the deal, so nobody pays."),
        (("KS QS 2D", "KH QH 3D"), 1, "d4" * 45 + "d", "would have put everyone out"),
    ],
)
def test_a_showdown_says_who_pays_and_why(hands, lives, keys, verdict):
    controller = sit(stacked(*hands, rules=Rules(lives=lives), pile="AC"))
    press(controller, keys)
    assert controller.stage is Stage.SHOWDOWN
    assert verdict in controller.outcome()[1]
    assert all(player.total for player in controller.scene().players)


def test_the_turn_limit_is_explained():
    controller = sit(stacked("2S 3H 4D", "5S 6H 7D"))
    press(controller, "p1" * 200)
    assert controller.outcome()[0] == "Showdown: nobody knocked in 200 turns"


def test_lives_are_shown_as_coins_under_county():
    shown = [lives_text(lives, Rules()) for lives in (4, 2, 1, 0)]
    assert shown == ["3 coins", "1 coin", "on the county", "out"]
    assert lives_text(1, Rules.preset("three-lives")) == "1 life"


def test_the_news_catches_a_player_up_and_names_no_drawn_card():
    controller = sit(stacked("KS QS 9S", "2D 3D 4S", "5H 6H 7C", stock="8D 9D"))
    press(controller, "d4d3k")
    controller.lift_cover()
    assert controller.news() == "Bob drew and threw 4♠. Cat knocked."
    assert controller.warning() == "Cat knocked: this is your last turn."


def test_between_people_only_the_one_at_the_keyboard_has_cards_face_up():
    controller = sit(Record.new(Rules(lives=2), (PEOPLE[0], ALONE[1], PEOPLE[1]), seed=2))
    stages = set()
    while controller.stage is not Stage.OVER:
        if controller.stage is Stage.COVER:
            assert not any(player.total for player in controller.scene().players)
            controller.lift_cover()
        elif controller.stage is Stage.SHOWDOWN:
            controller.leave_showdown()
        else:
            stages.add(controller.stage)
            face_up = {
                seat
                for seat, player in enumerate(controller.scene().players)
                if any(card.number is not None for card in player.cards)
            }
            if controller.game.lives[0] and controller.game.lives[2]:
                assert face_up == {controller.game.to_move} - {1}
            assert 1 not in face_up
            play_on(controller, len(controller.record.moves) + 1)
    assert stages >= {Stage.TURN, Stage.COMPUTER}


def test_once_the_last_person_is_out_the_computers_finish_without_showdowns():
    seats = (*ALONE, Seat("Bruno", "easy"))
    hands = "2S 3H 4D", "KS QS 9S", "KH QH 9H"
    controller = sit(stacked(*hands, seats=seats, rules=Rules(lives=2), stock="3C 4C"))
    press(controller, "k")
    while controller.stage is Stage.COMPUTER:
        controller.play(controller.computer_move())
    controller.leave_showdown()
    while controller.stage is Stage.PLAY_OUT:
        controller.play(controller.computer_move())
    assert controller.stage is Stage.OVER
    assert load_record(controller.save_file.path).replay().hands_played > 1


def test_a_rematch_has_new_cards_a_new_file_and_a_running_tally():
    controller = play_on(sit(Record.new(Rules(lives=1), ALONE, seed=3)))
    first, first_path = controller.record, controller.save_file.path
    controller.rematch()
    assert sum(controller.wins()) == 1
    assert sum(play_on(controller).wins()) == 2
    assert controller.record.decks[0] != first.decks[0]
    assert load_record(first_path) == first


def test_default_seats():
    assert seats_from_flags(1, [], []) == (Seat("You"), Seat("Ada", "net"))
    assert seats_from_flags(2, ["Ann"], []) == (Seat("Ann"), Seat("Player 2"))
    assert seats_from_flags(1, ["ada"], ["easy"]) == (Seat("ada"), Seat("Bruno", "easy"))


def test_names_keep_their_spaces_and_joiners_but_cannot_steer_a_terminal():
    scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    for name in (
        "山田\u3000太郎",
        "👩\u200d🍳",
        "علی\u200cرضا",
        "Jo\xa0Ann",
        "\U0001fa77",
        scotland,
    ):
        assert printable(name) == name
    assert printable("\x1b\x9b\u202e\u2028\ud800") == r"\x1b\x9b\u202e\u2028\ud800"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["Alexandria", "山田太郎", "A", "B"]), min_size=1, max_size=5).map(
            " ".join
        ),
        min_size=2,
        max_size=9,
        unique=True,
    )
)
def test_shortened_names_fit_and_still_differ(names):
    short = Narrator(list(map(Seat, names)), Rules(), 16).names
    assert len(set(short)) == len(names) and max(map(cell_len, short)) <= 16


def test_long_names_keep_the_end_that_tells_them_apart():
    seats = [Seat(f"Grandmother Anna {end}") for end in ("Smithson", "Smithsen", "Jones")]
    assert Narrator(seats, Rules(), 16).names == ["Grandmo…on", "Grandmo…en", "Grandmo…Jones"]


def test_every_computer_says_how_strong_it_is():
    assert all(strength and play for strength, play in DESCRIPTIONS.values())


@pytest.mark.parametrize(
    ("hands", "rules", "verdict"),
    [
        (("2D 3D 4S", "KS QS 9S"), Rules(failed_knock=1), "5. A failed knock costs only one."),
        (("2D 3D 4S", "KS QS 9S"), Rules(1, failed_knock=1), "only one. That put Ann out."),
        (("KS QS 2D", "KH QH 3D"), Rules(), "paid one: a knocker wins a tie."),
        (
            ("KS QS 2D", "KH QH 3D"),
            Rules(tied_knocker="pays"),
            "Ann and Bob tied on 20 and paid one: a knocker who ties pays too.",
        ),
    ],
)
def test_a_showdown_gives_the_house_rule(hands, rules, verdict):
    press(controller := sit(stacked(*hands, rules=rules, pile="AC")), "kd4")
    assert controller.outcome()[1].endswith(verdict)


def test_a_knock_that_is_too_early_is_marked_and_refused_with_the_rule():
    controller = sit(stacked("KS QS 9S", "2D 3D 4S", rules=Rules(opening_knock=False)))
    for _ in range(2):
        with pytest.raises(RefusedKeyError, match="until everyone has had a turn"):
            press(controller, "k")
        assert controller.knock_note() == "after a round"
        press(controller, "d4")
    press(controller, "k")
    controller.lift_cover()
    assert not controller.knock_note()


@pytest.mark.parametrize("cost", [1, 2])
@pytest.mark.parametrize("tie", ["safe", "pays"])
@pytest.mark.parametrize("opening", [True, False])
def test_the_help_and_the_prompt_state_the_rules_in_force_and_no_others(cost, tie, opening):
    rules = Rules(failed_knock=cost, tied_knocker=tie, opening_knock=opening)
    claims = {
        r"(costs|pays|loses) two": cost == 2,
        r"(costs|loses) only one": cost == 1,
        r"wins a tie|loses nothing": tie == "safe",
        r"pays too|even a knocker in the tie": tie == "pays",
        r"even the first": opening,
        r"everyone has had a turn": not opening,
    }
    for text in (str(help_sections(rules)), rules_prompt(rules)):
        assert {claim: bool(re.search(claim, text)) for claim in claims} == claims


def test_a_round_of_eight_computers_takes_no_longer_than_one_of_three():
    records = (Record.new(Rules(), seats_from_flags(1, [], ["easy"] * n), 1) for n in (1, 3, 8))
    tables = (sit(dataclasses.replace(record, dealer=0)) for record in records)
    assert [table.pause(Pace(8), fast=False) for table in tables] == [8, 8, 3]
