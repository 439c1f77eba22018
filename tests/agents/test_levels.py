"""Each behaviour in the levels' description, on a set position."""

import collections
import itertools

import numba
import numpy as np
import pytest
from helpers import HOUSE_RULES, action, dealt, play

from thirtyone.agents import LEVELS, load_agent
from thirtyone.agents.scripted.guessing import guess_hand
from thirtyone.env import Game, score
from thirtyone.env.core.cards import members
from thirtyone.env.core.chance import mix
from thirtyone.env.core.engine import unseen_by
from thirtyone.evaluation import evaluate

FILLER = "2S 3D 5C"


def share(level, game, *moves, times=400):
    """How often the level makes one of these moves."""
    agent, view = load_agent(level), game.view(game.to_move)
    made = collections.Counter(agent.act(view) for _ in range(times))
    return sum(made[action(move)] for move in moves) / times


@pytest.mark.parametrize("level", LEVELS)
def test_no_level_misses_a_31_and_taking_it_comes_before_knocking(level):
    game = dealt("KH QH JH", FILLER, pile="AH")
    assert share(level, game, "take") == 1
    assert share(level, play(game, "take"), "KH", "QH", "JH") == 1
    assert share(level, play(dealt("KH QH 2C", FILLER, stock="AH"), "draw"), "2C") == 1


@pytest.mark.parametrize("level", LEVELS)
def test_no_level_slips_into_or_out_of_a_knock(level):
    late = play(dealt("KH QH JH", FILLER, pile="4C"), *["pass"] * 30)
    assert share(level, late, "knock", times=100) == 1
    assert share(level, dealt("KH 6H 2C", FILLER, pile="4C"), "knock") == 0


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_that_would_draw_shows_when_the_stock_is_empty(level):
    game = play(dealt("AH 5H 2D", FILLER, pile="4H"), "burn", "knock")
    assert game.to_move == 0 and share(level, game, "show") > 0.85


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_knows_three_of_a_kind(level):
    for rules, wanted in [("three-lives", True), ("county", False)]:
        made = dealt("7S 7H 7D", FILLER, pile="2C", stock="KS", rules=rules)
        assert (share(level, play(made, "draw"), "KS") > 0.8) == wanted
        near = dealt("3S 3H KD", "2S 4D 5C", pile="3C", rules=rules)
        assert (share(level, near, "take") > 0.8) == wanted
        assert (share(level, play(near, "take"), "KD") > 0.8) == wanted


@pytest.mark.parametrize(
    ("level", "enough", "short"), [("easy", "7H", "6H"), ("medium", "5H", "4H")]
)
def test_easy_knocks_at_27_and_medium_at_25(level, enough, short):
    assert share(level, dealt(f"KH QH {enough}", FILLER, pile="4C"), "knock") == 1
    assert share(level, dealt(f"KH QH {short}", FILLER, pile="4C"), "knock") == 0


def test_easy_takes_only_what_raises_its_score_at_once():
    assert share("easy", dealt("9H 8C 3S", FILLER, pile="2H"), "take") > 0.85
    assert share("easy", dealt("9H 8H 3S", FILLER, pile="AD"), "draw") > 0.85


def test_medium_takes_only_what_beats_the_average_draw():
    assert share("medium", dealt("9H 8C 3S", FILLER, pile="2H"), "draw") > 0.85
    assert share("medium", dealt("9H 8C 3S", FILLER, pile="7H"), "take") > 0.85


@pytest.mark.parametrize(
    ("level", "source", "throw"),
    # Easy's slip is any legal move, so it can hit the intended one.
    [
        ("easy", 1 / 10, 3 / 20),
        ("medium", 1 / 10, 1 / 10),
        ("hard", 1 / 16, 1 / 16),
        ("expert", 0, 0),
    ],
)
def test_how_often_each_level_slips(level, source, throw):
    game = dealt("KH 4H 2C", FILLER, pile="3S", stock="9H")
    assert share(level, game, "take", times=3000) == pytest.approx(source, rel=0.2)
    play(game, "draw")
    assert share(level, game, "KH", "4H", "9H", times=3000) == pytest.approx(throw, rel=0.2)


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_hard_values_what_cards_could_grow_into(level):
    game = play(dealt("5H 4H 2H", FILLER, pile="3S", stock="KC"), "draw")
    assert share("medium", game, "KC") > 0.85  # Keeps 11 in hearts.
    assert share(level, game, "2H") > 0.85


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_hard_knocks_early_on_a_modest_hand_but_not_late(level):
    game = dealt("9H 8H 3H", FILLER, pile="4C")
    assert share(level, game, "knock", times=50) > 0.7
    assert share(level, play(game, *["pass"] * 12), "knock", times=50) < 0.1


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_hard_remembers_what_a_player_took(level):
    def after(first, second):
        game = dealt("2S 3D 5C", "9H 8H 3H", pile=first, stock=second)
        return play(game, "take", "3D", "pass", "take", "5C")

    assert share(level, after("AS", "KS"), "knock", times=50) < 0.1
    assert share(level, after("4D", "3C"), "knock", times=50) > 0.7


@pytest.mark.parametrize(
    ("one", "other"),
    [
        pytest.param(("2H", "2D", ["pass"]), ("2H", "AD", ["pass"]), id="the latest throw"),
        pytest.param(("2H", "2D", ["pass"]), ("AD", "2D", ["pass"]), id="the card left"),
        pytest.param(
            ("2H", "2D", ["pass"] * 2), ("2H", "2D", ["pass"] * 2 + ["knock"]), id="a knock"
        ),
    ],
)
def test_expert_weighs_sampled_hands_by_what_the_player_did_and_hard_does_not(one, other):
    def imagined(pile, thrown, moves, weighted):
        """Seat 0's mean total in diamonds, and its mean score."""
        game = play(dealt("KS 6S 5C", "9H 8H 2C", pile=pile, stock=f"{thrown} 3C"), *moves)
        hands = np.empty(600, dtype=np.int64)
        guess_hands(game.view(1).states(), weighted, hands)
        cards = [members(hand) for hand in hands.tolist()]
        return np.mean(
            [[score([c for c in hand if c // 13 == 2]), score(hand)] for hand in cards], 0
        )

    assert np.abs(imagined(*one, False) - imagined(*other, False)).max() < 1.2
    assert np.abs(imagined(*one, True) - imagined(*other, True)).max() > 1.2


@numba.njit(_nrt=False)
def guess_hands(states, weighted, hands):
    table = states[0].table
    unseen = unseen_by(table, states[0].hands[1])
    for row in range(len(hands)):
        hands[row] = guess_hand(table, np.int64(0), unseen, weighted, mix(np.int64(1), row))


def test_expert_avoids_feeding_the_next_player():
    def after(taken):
        game = dealt("2S 3D 5C", "KH QH 8S", pile=taken, stock="8D")
        return play(game, "take", "5C", "draw")

    assert share("expert", after("KS"), "8D", times=5) == 1
    assert share("expert", after("KD"), "8S", times=5) == 1
    assert share("hard", after("KS"), "8D") < 0.5 or share("hard", after("KD"), "8S") < 0.5


def test_on_a_last_turn_expert_gambles_when_a_sure_gain_is_not_enough():
    game = play(dealt(FILLER, "9H 8H 2C", pile="2H"), "knock")
    assert share("hard", game, "take") > 0.85  # 19 for sure, above the average draw.
    assert share("expert", game, "draw", times=50) > 0.85


def test_each_level_beats_the_one_below():
    for weaker, stronger in itertools.pairwise(LEVELS):
        assert evaluate(stronger, weaker, games=600, seed=1).ci95[0] > 0.5


@pytest.mark.parametrize("house", HOUSE_RULES, ids=str)
def test_the_levels_play_only_legal_moves_at_every_table(house):
    agents = [load_agent(level) for level in LEVELS]
    for players in range(2, 10):
        game = Game(players, {"lives": 1, **house}, seed=players)
        while not game.over:  # The game refuses an illegal move.
            game.step(agents[(game.to_move + players) % 4].act(game.view(game.to_move)))
        assert sum(map(bool, game.lives)) == 1


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_that_may_not_knock_yet_plays_on(level):
    game = dealt("KH QH JH", FILLER, pile="4C", rules={"opening_knock": False})
    assert share(level, game, "draw", "take", times=50) == 1
    assert share(level, play(game, *["pass"] * 30), "knock", times=50) == 1


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_hard_counts_a_failed_knock_at_what_it_costs(level):
    def knocks(cost):
        game = dealt("9H 8H 2H", FILLER, pile="4C", rules={"failed_knock": cost})
        return share(level, play(game, "pass", "pass"), "knock", times=50)

    assert knocks(1) > knocks(2) + 0.3
