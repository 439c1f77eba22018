import copy
import pickle

import pytest
from helpers import action, dealt, play

from thirtyone.env import SHOW, TAKE, THROW, Game, Move, Rules, parse_cards, score

THIRTY_ONE, OTHER_31 = "AS KS QS", "AH KH QH"
TWENTY, OTHER_20, THIRD_20 = "KH QH 2C", "KS QS 3D", "KD QD 4C"
EIGHT, OTHER_8 = "8S 6H 3C", "8H 5S 2D"


def legal(*moves):
    return tuple(sorted(map(action, moves)))


@pytest.mark.parametrize(
    ("cards", "county", "three_lives"),
    [
        ("AS KS QS", 31, 31),
        ("AH KH 9C", 21, 21),
        ("10H 7H 2H", 19, 19),
        ("AC 5H 4H", 11, 11),
        ("8S 6H 3D", 8, 8),
        ("7S 7H 7D", 7, 30.5),
        ("KS QH JD", 10, 10),
    ],
)
def test_scores(cards, county, three_lives):
    assert score(parse_cards(cards)) == county
    assert score(parse_cards(cards), Rules.preset("three-lives")) == three_lives


def test_the_deal_goes_round_from_the_dealers_left():
    game = Game(3, dealer=0, decks=[range(52)])
    assert game.hands == ((2, 5, 8), (0, 3, 6), (1, 4, 7))
    assert (game.to_move, game.view(0).pile, game.view(0).stock_size) == (1, (9,), 42)


def test_a_drawn_card_may_go_back_but_a_taken_one_may_not():
    drawn = play(dealt(TWENTY, EIGHT, stock="9D"), "draw")
    assert drawn.legal_actions() == legal("KH", "QH", "2C", "9D")
    assert play(dealt(TWENTY, EIGHT), "take").legal_actions() == legal("KH", "QH", "2C")


def test_one_knock_a_hand_and_no_passing():
    game = dealt(TWENTY, EIGHT)
    assert game.legal_actions() == legal("draw", "take", "knock")
    assert play(game, "knock").legal_actions() == legal("draw", "take")


@pytest.mark.parametrize(
    ("hands", "lives"),
    [
        pytest.param((TWENTY, EIGHT), (4, 3), id="the lowest pays one"),
        pytest.param((EIGHT, TWENTY), (2, 4), id="a knocker alone lowest pays two"),
        pytest.param((TWENTY, OTHER_20), (4, 3), id="the knocker is safe in a tie"),
        pytest.param((TWENTY, OTHER_20, THIRD_20), (4, 3, 3), id="all tied with the knocker pay"),
        pytest.param((TWENTY, EIGHT, OTHER_8), (4, 3, 3), id="two tied below the knocker pay"),
        pytest.param((TWENTY, "AD KD 2S", EIGHT), (4, 4, 3), id="a knocker in the middle is safe"),
    ],
)
def test_who_pays_after_a_knock(hands, lives):
    game = play(dealt(*hands), "knock", *["pass"] * (len(hands) - 1))
    assert (game.lives, game.results[0].ending, game.results[0].knocker) == (lives, "knock", 0)


def test_seats_before_the_knocker_get_a_last_turn():
    game = play(dealt(TWENTY, OTHER_20, EIGHT), "pass", "knock", "pass")
    assert (game.to_move, game.results) == (0, ())


def test_you_may_take_back_your_own_throw_after_a_knock():
    game = play(dealt(TWENTY, OTHER_20, stock="9D"), "draw", "2C", "knock", "take")
    assert game.legal_actions() == legal("KH", "QH", "9D")


def test_31_ends_the_hand_at_the_throw():
    game = play(dealt(TWENTY, EIGHT, OTHER_20, stock="AH"), "draw")
    assert game.results == ()
    assert play(game.copy(), "AH").results == ()
    assert (play(game, "2C").lives, game.results[0].ending) == ((4, 3, 3), "thirty_one")


def test_31_after_a_knock_costs_the_knocker_one():
    assert play(dealt(EIGHT, TWENTY, pile="AH"), "knock", "take", "2C").lives == (3, 4)


@pytest.mark.parametrize(
    ("hands", "lives"),
    [
        ((EIGHT, THIRTY_ONE, TWENTY), (3, 4, 3)),
        ((THIRTY_ONE, OTHER_31, OTHER_8), (4, 4, 3)),
        ((THIRTY_ONE, OTHER_31), (4, 4)),
    ],
)
def test_a_dealt_31_is_settled_and_the_deal_passes(hands, lives):
    game = dealt(*hands)
    assert (game.lives, game.dealer, game.results[0].ending) == (lives, 0, "dealt_31")


def test_a_dealt_31_can_end_the_game_before_a_move():
    game = dealt(EIGHT, THIRTY_ONE, lives=[1, 1])
    assert (game.over, game.winner, game.legal_actions()) == (True, 1, ())


def test_lives_stop_at_zero():
    game = play(dealt(EIGHT, TWENTY, lives=[1, 4]), "knock", "pass")
    assert (game.lives, game.results[0].lost, game.winner) == ((0, 4), (1, 0), 1)


def test_a_player_on_the_county_still_plays():
    assert not play(dealt(TWENTY, EIGHT, lives=[4, 2]), "knock", "pass").over


def test_a_seat_that_is_out_gets_no_cards_turns_or_deal():
    game = play(dealt(TWENTY, "", EIGHT, lives=[4, 0, 4]), "knock")
    assert (game.hands[1], game.to_move) == ((), 2)
    game = play(dealt(EIGHT, TWENTY, OTHER_20, lives=[1, 4, 4]), "knock", "pass", "pass")
    assert (game.dealer, game.to_move) == (1, 2)


def test_an_empty_stock_offers_show_and_is_never_refilled():
    game = play(dealt(TWENTY, EIGHT), "burn")
    assert game.legal_actions() == legal("take", "knock", "show")
    assert SHOW in play(game, "take", "3C").legal_actions()


@pytest.mark.parametrize(
    ("hands", "moves", "lives"),
    [
        ((TWENTY, EIGHT), ["show"], (4, 3)),
        ((TWENTY, EIGHT, OTHER_8), ["show"], (4, 3, 3)),
        ((TWENTY, EIGHT), ["knock", "show"], (4, 2)),
        ((TWENTY, OTHER_20), ["knock", "show"], (3, 4)),
        ((TWENTY, OTHER_20, EIGHT), ["knock", "show"], (4, 4, 3)),
    ],
)
def test_show_compares_the_hands_at_once(hands, moves, lives):
    game = play(dealt(*hands), "burn", *moves)
    assert (game.lives, game.results[0].ending) == (lives, "show")


def test_a_hand_that_would_put_everyone_out_is_void():
    game = play(dealt(TWENTY, OTHER_20, lives=[1, 1]), "burn", "show")
    assert (game.lives, game.dealer, game.results[0].ending) == ((1, 1), 1, "void")


def pass_the_pile(game, turns):
    for _ in range(turns):
        game.step(TAKE)
        game.step(game.legal_actions()[0])
    return game


def test_the_200th_turn_ends_a_hand_unless_it_is_a_knock():
    game = pass_the_pile(dealt("2S 3H 4D", "5C 6S 7H", pile="8D"), 199)
    assert game.results == ()
    assert pass_the_pile(game.copy(), 1).results[0].ending == "turn_limit"
    assert play(game, "knock").results == ()
    assert play(game, "pass").results[0].ending == "knock"


def test_three_of_a_kind_ties_beats_30_and_ends_nothing():
    game = dealt("7S 7H 7D", "2S 2H 2D", "KC QC JC", rules="three-lives")
    assert game.results == ()
    play(game, "knock", "pass", "pass")
    assert (game.results[0].scores, game.lives) == ((30.5, 30.5, 30), (3, 3, 2))


def test_an_illegal_move_changes_nothing():
    game = dealt(TWENTY, EIGHT)
    before = pickle.dumps(game)
    for move in (SHOW, THROW + parse_cards("KH")[0]):
        with pytest.raises(ValueError, match="illegal"):
            game.step(move)
    assert pickle.dumps(game) == before


def test_a_hands_deck_depends_only_on_the_seed_and_its_number():
    quick = play(Game(seed=5, dealer=0), "knock", "pass")
    slow = play(Game(seed=5, dealer=0), "pass", "pass", "knock", "pass")
    assert quick.hands == slow.hands != Game(seed=5, dealer=1).hands


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_independent_and_has_the_same_future(clone):
    game = play(Game(3, seed=2), "pass", "draw")
    twin, hands = clone(game), game.hands
    while not twin.over:
        twin.step(twin.legal_actions()[-1])
    assert game.hands == hands
    while not game.over:
        game.step(game.legal_actions()[-1])
    assert game.results == twin.results


def test_the_history_tells_public_moves_only():
    game = play(dealt(TWENTY, EIGHT, stock="9D"), "draw", "9D", "take", "3C", "knock")
    nine, three = parse_cards("9D 3C")
    assert game.view(1).history == (
        Move(0, "draw", None),
        Move(0, "throw", nine),
        Move(1, "take", nine),
        Move(1, "throw", three),
        Move(0, "knock", None),
    )
