"""The layer that the plain game and the full-screen table share."""

import pytest
from table_helpers import ALONE, PEOPLE, data_folder, play_on, press, sit, stacked  # noqa: F401

from thirtyone.cli.table.scene import KEEP, NEW
from thirtyone.cli.table.seating import seats_from_flags
from thirtyone.cli.table.sitting import RefusedKeyError, Stage
from thirtyone.env import Rules, card_names
from thirtyone.env.record import Record, Seat, load_record
from thirtyone.env.text import lives_text

pytestmark = pytest.mark.usefixtures("data_folder")


def laid_out(sitting):
    return card_names((card.number for card in sitting.scene().players[0].cards), ascii=True)


def test_cards_are_sorted_once_and_then_keep_their_places():
    sitting = sit(stacked("4H 9S KH", "2D 3D 4S", seats=ALONE, stock="AH"))
    assert laid_out(sitting) == "KH 4H 9S"
    press(sitting, "d")
    assert laid_out(sitting) == "KH 4H 9S AH"
    assert sitting.cards()[3].mark == NEW
    press(sitting, "2")
    assert laid_out(sitting) == "KH AH 9S"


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
    sitting = sit(stacked(hand, "2D 3D 4S", seats=ALONE, rules=Rules.preset(rules)))
    player = sitting.scene().players[0]
    assert (player.total, sum(card.counts for card in player.cards)) == (total, counting)


def test_a_taken_card_must_stay_and_the_total_allows_for_that():
    sitting = sit(stacked("KS QS 9S", "2D 3D 4S", seats=ALONE, pile="2H"))
    press(sitting, "p")
    assert sitting.cards()[3].mark == KEEP
    assert sitting.scene().players[0].total == "20 in spades"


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
    sitting = sit(stacked("KS QS 9S", "2D 3D 4S"))
    press(sitting, before)
    with pytest.raises(RefusedKeyError, match=reason):
        press(sitting, key)
    assert len(sitting.record.moves) == len(before)


@pytest.mark.parametrize(
    ("hands", "lives", "keys", "verdict"),
    [
        (("KS QS 9S", "2D 3D 4S"), 4, "kd4", "Bob had the lowest hand, 5, and paid one."),
        (("2D 3D 4S", "KS QS 9S"), 4, "kd4", "Ann knocked and had the lowest hand, 5. A failed"),
        (("2D 3D 4S", "KS QS 9S"), 3, "kd4", "costs two. That put Ann on the county."),
        (("2D 3D 4S", "KS QS 9S"), 2, "kd4", "costs two. That put Ann out."),
        (("KS QS 2D", "KH QH 3D"), 4, "kd4", "Bob tied with the knocker on 20 and paid one"),
        (("KS QS 9S", "KH 2D 3S", "KD 2H 4S"), 4, "kd4d4", "Bob and Cat tied for the lowest hand"),
        (("2D 3D 4S", "KC QC 9S"), 4, "kp3", "Bob made 31, so Ann paid: a 31 costs every other"),
        (("AS KS QS", "2D 3D 4S"), 4, "", "Ann held 31 from the deal, so Bob paid"),
        (("AS KS QS", "AH KH QH"), 4, "", "Everyone held 31 from the deal, so nobody pays."),
        (("KS QS 2D", "KH QH 3D"), 1, "d4" * 45 + "d", "would have put everyone out"),
    ],
)
def test_a_showdown_says_who_pays_and_why(hands, lives, keys, verdict):
    sitting = sit(stacked(*hands, rules=Rules(lives=lives), pile="AC"))
    press(sitting, keys)
    assert sitting.stage is Stage.SHOWDOWN
    assert verdict in sitting.outcome()[1]
    assert all(player.total for player in sitting.scene().players)


def test_the_turn_limit_is_explained():
    sitting = sit(stacked("2S 3H 4D", "5S 6H 7D"))
    press(sitting, "p1" * 200)
    assert sitting.outcome()[0] == "Showdown: nobody knocked in 200 turns"


def test_lives_are_shown_as_coins_under_county():
    shown = [lives_text(lives, Rules()) for lives in (4, 2, 1, 0)]
    assert shown == ["3 coins", "1 coin", "on the county", "out"]
    assert lives_text(1, Rules.preset("three-lives")) == "1 life"


def test_the_news_catches_a_player_up_and_names_no_drawn_card():
    sitting = sit(stacked("KS QS 9S", "2D 3D 4S", "5H 6H 7C", stock="8D 9D"))
    press(sitting, "d4d3k")
    sitting.lift_cover()
    assert sitting.news() == "Bob drew and threw 4♠. Cat knocked."
    assert sitting.warning() == "Cat knocked: this is your last turn."


def test_between_people_only_the_one_at_the_keyboard_has_cards_face_up():
    sitting = sit(Record.new(Rules(lives=2), (PEOPLE[0], ALONE[1], PEOPLE[1]), seed=2))
    stages = set()
    while sitting.stage is not Stage.OVER:
        if sitting.stage is Stage.COVER:
            assert not any(player.total for player in sitting.scene().players)
            sitting.lift_cover()
        elif sitting.stage is Stage.SHOWDOWN:
            sitting.leave_showdown()
        else:
            stages.add(sitting.stage)
            face_up = {
                seat
                for seat, player in enumerate(sitting.scene().players)
                if any(card.number is not None for card in player.cards)
            }
            if sitting.game.lives[0] and sitting.game.lives[2]:
                assert face_up == {sitting.game.to_move} - {1}
            assert 1 not in face_up
            play_on(sitting, len(sitting.record.moves) + 1)
    assert stages >= {Stage.TURN, Stage.COMPUTER}


def test_once_the_last_person_is_out_the_computers_finish_without_showdowns():
    seats = (*ALONE, Seat("Bruno", "easy"))
    hands = "2S 3H 4D", "KS QS 9S", "KH QH 9H"
    sitting = sit(stacked(*hands, seats=seats, rules=Rules(lives=2), stock="3C 4C"))
    press(sitting, "k")
    while sitting.stage is Stage.COMPUTER:
        sitting.play(sitting.computer_move())
    sitting.leave_showdown()
    while sitting.stage is Stage.PLAY_OUT:
        sitting.play(sitting.computer_move())
    assert sitting.stage is Stage.OVER
    assert load_record(sitting.save_file.path).replay().hands_played > 1


def test_a_rematch_has_new_cards_a_new_file_and_a_running_tally():
    sitting = play_on(sit(Record.new(Rules(lives=1), ALONE, seed=3)))
    first, first_path = sitting.record, sitting.save_file.path
    sitting.rematch()
    assert sum(sitting.wins()) == 1
    assert sum(play_on(sitting).wins()) == 2
    assert sitting.record.decks[0] != first.decks[0]
    assert load_record(first_path) == first


def test_default_seats():
    assert seats_from_flags(1, [], []) == (Seat("You"), Seat("Ada", "net"))
    assert seats_from_flags(2, ["Ann"], []) == (Seat("Ann"), Seat("Player 2"))
    assert seats_from_flags(1, ["ada"], ["easy"]) == (Seat("ada"), Seat("Bruno", "easy"))
