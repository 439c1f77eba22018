import collections
import itertools
import random

import pytest
from helpers import HOUSE_RULES
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import Reference, worth

from thirtyone.env import KNOCK, SHOW, TAKE, Game, Rules, score

STYLES = {
    "random": lambda legal: legal,
    "never knocks": lambda legal: [each for each in legal if each != KNOCK],
    "always takes": lambda legal: [TAKE] if TAKE in legal else legal,
    "empties the stock": lambda legal: [each for each in legal if each not in (TAKE, KNOCK)],
    "knocks at the end": lambda legal: legal if SHOW in legal or legal[0] else legal[:1],
}


def play_both(seed, lives, triple, style, **house):
    rng = random.Random(seed)
    dealer = rng.choice([seat for seat, each in enumerate(lives) if each])
    game = Game(len(lives), Rules(three_of_a_kind=triple, **house), seed, dealer, lives)
    twin = Reference(lives, dealer, triple, game.deck, **house)
    while not game.over:
        view = game.view(game.to_move)
        assert list(game.legal_actions()) == twin.legal() == list(view.legal_actions)
        assert (game.to_move, game.dealer, view.knocker) == (twin.mover, twin.dealer, twin.knocker)
        assert game.hands == tuple(tuple(sorted(hand)) for hand in twin.hands)
        assert (view.pile, view.stock_size) == (tuple(twin.pile), len(twin.stock))
        move = rng.choice(STYLES[style](twin.legal()))
        game.step(move)
        twin.step(move)
        assert game.lives == tuple(twin.lives)
    assert list(game.results) == twin.results
    assert [game.winner] == twin.seats
    return [result.ending for result in game.results]


@settings(max_examples=40)
@given(
    st.integers(0, 2**64 - 1),
    st.lists(st.integers(0, 3), min_size=2, max_size=9).filter(lambda x: sum(map(bool, x)) > 1),
    st.sampled_from([None, 30, 30.5]),
    st.sampled_from(list(STYLES)),
    st.sampled_from(HOUSE_RULES),
)
def test_any_game_follows_the_reference(seed, lives, triple, style, house):
    assert play_both(seed, lives, triple, style, **house)


@pytest.mark.parametrize("house", HOUSE_RULES, ids=str)
def test_every_table_follows_the_reference_under_every_mix_of_house_rules(house):
    tens = "10S JS QS KS 10H JH QH KH 10D JD QD KD 10C JC QC KC"  # Ties in nearly every hand.
    for players, seed in itertools.product(range(2, 10), range(3)):
        assert play_both(seed, [2] * players, None, "random", **house)
        assert play_both(seed, [2] * min(players, 5), None, "random", deck=tens, **house)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(2, 9), st.integers(0, 20), st.integers(1, 9))
def test_a_short_pack_and_a_turn_limit_follow_the_reference(seed, players, stock, limit):
    deck = random.Random(seed).sample(range(52), 3 * players + 1 + stock)
    style = list(STYLES)[seed % len(STYLES)]
    assert play_both(
        seed, [2] * players, None, style, deck=deck, turn_limit=limit, **HOUSE_RULES[seed % 8]
    )


def test_every_kind_of_ending_follows_the_reference():
    endings = collections.Counter()
    for seed, style in itertools.product(range(60), STYLES):
        endings.update(
            play_both(seed, [1, 1, 1][: 2 + seed % 2], (None, 30.5)[seed % 3 > 0], style)
        )
    for seed in range(150):
        endings.update(play_both(seed, [2, 2, 2, 2], None, "random"))
    assert set(endings) == {"knock", "show", "thirty_one", "dealt_31", "turn_limit", "void"}


def test_every_hand_scores_as_in_the_reference():
    for triple in (None, 30.5):
        rules = Rules(three_of_a_kind=triple)
        for hand in itertools.combinations(range(52), 3):
            assert score(hand, rules) == worth(hand, triple)
