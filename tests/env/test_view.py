"""Views are equal exactly when an agent could not tell them apart."""

import copy
import pickle

import pytest
from helpers import QUIET_DECK, dealt, deck_for, play, positions

from thirtyone.env import Game, View, get_encoding

HANDS = "AS KS 9S", "2H 3D 4C"


def same_and_hash_alike(one, other):
    return one == other and hash(one) == hash(other)


def test_views_differ_by_the_moves_of_earlier_hands():
    quick = play(dealt(*HANDS), "knock", "pass").view(0)
    slow = play(dealt(*HANDS), "pass", "pass", "knock", "pass").view(0)
    assert (quick.results, quick.hand, quick.history) == (slow.results, slow.hand, slow.history)
    assert len({quick, slow}) == 2
    assert View(quick.states().tobytes(), 0, quick.rules, quick.results, slow.histories) != quick


def test_views_differ_by_a_first_pile_card_that_only_the_history_encoding_remembers():
    one, other = (
        play(dealt(*HANDS, pile=pile, stock="7C"), "knock", "pass").view(0) for pile in ("4H", "5H")
    )
    assert (one.results, one.histories) == (other.results, other.histories)
    seen = get_encoding("history").observe
    assert (seen(one)[0] != seen(other)[0]).any() and len({one, other}) == 2


def test_views_do_not_differ_by_hidden_cards():
    decks = [[deck_for(HANDS[0], rival), QUIET_DECK] for rival in ("2H 3D 4C", "5H 6D 7C")]
    one, other = (Game(2, seed=seed, dealer=1, decks=each) for seed, each in enumerate(decks))
    assert same_and_hash_alike(one.view(0), other.view(0)) and one.view(1) != other.view(1)


@pytest.mark.parametrize("players", [2, 4])
def test_a_view_equals_its_copies_and_its_samples_and_no_other_of_its_game(players):
    views = [game.view(game.to_move) for game in positions(3, players, every=5)]
    assert len(set(views)) == len(views) > 10
    for view in views:
        for twin in (pickle.loads(pickle.dumps(view)), copy.deepcopy(view)):
            assert same_and_hash_alike(view, twin.sample(1).view(view.seat))
