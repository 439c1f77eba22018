import hashlib
import itertools
import re

import pytest
from helpers import ROOT, dealt, play, positions
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents import parse_move, position_prompt, prompt, rules_prompt
from thirtyone.env import Game, Rules, card_names, load_rules

HOUSE = Rules(failed_knock=1, tied_knocker="pays", opening_knock=False)
TABLES = st.sampled_from(
    [(2, "county"), (3, "three-lives"), (4, "county"), (2, "small"), (9, HOUSE)]
)


def views(seed, players, rules):
    games = itertools.islice(positions(seed, players, rules, every=7), 20)
    return [game.view(game.to_move) for game in games]


def test_the_position_is_told_in_full():
    game = dealt("AS KS 2H", "", "9C 3D 5H", "7D 8D 2C", stock="10D 6C", lives=[3, 0, 1, 2])
    play(game, "draw", "throw 2H", "take", "throw 9C", "knock", "take")
    assert position_prompt(game.view(0)).splitlines() == [
        "POSITION",
        "You are player 0.",
        "Lives: player 0 (you) has 3, player 1 has 0 and is out, player 2 has 1, player 3 has 2.",
        "Order of play: player 0 (you), player 2, player 3. The dealer is player 3.",
        "The pile began with 4H.",
        "Turn 1: player 0 (you) drew and threw 2H.",
        "Turn 2: player 2 took 2H and threw 9C.",
        "Turn 3: player 3 knocked.",
        "Turn 4: player 0 (you) took 9C.",
        "Stock: 41 cards.",
        "Pile, from bottom to top: 4H.",
        "Top of the pile: 4H.",
        "Cards that player 2 is known to hold: 2H.",
        "Cards that player 3 is known to hold: none.",
        "Player 3 has knocked. This is your last turn in this hand.",
        "Your cards: AS KS 10D 9C. The best three that you can keep score 21.",
        "You must now throw one card, but not the 9C you took.",
        "Legal moves: throw AS, throw KS or throw 10D.",
    ]


@settings(max_examples=15)
@given(st.integers(0, 10**6), TABLES)
def test_other_hidden_cards_give_the_same_prompt(seed, table):
    for view in views(seed, *table):
        assert prompt(view.sample(seed).view(view.seat)) == prompt(view)


@settings(max_examples=15)
@given(st.integers(0, 10**6), TABLES)
def test_the_rules_come_first_and_each_answer_that_is_offered_is_read(seed, table):
    for view in views(seed, *table):
        text = prompt(view)
        assert text.startswith(f"{rules_prompt(table[1])}\n\n{position_prompt(view)}\n\n")
        assert text.isascii() and f"top: {card_names(view.pile, ascii=True) or 'empty'}." in text
        offered = re.findall(r'"(Move: [^"]+)"', text)
        assert tuple(parse_move(line, view) for line in offered) == view.legal_actions


@pytest.mark.parametrize(
    ("rules", "fact"),
    [
        (Rules(lives=1), "starts with 1 life,"),
        (Rules(three_of_a_kind=30), "scores 30,"),
        ("three-lives", "scores 30.5,"),
        (Rules(turn_limit=12), "turn 12 of a hand"),
        ("tiny", f"only these 8 cards: {load_rules('tiny').deck}."),
    ],
)
def test_house_rules_and_short_packs_are_told(rules, fact):
    assert fact in rules_prompt(rules) and fact not in rules_prompt()


def test_a_knock_that_is_too_early_is_not_offered_and_is_refused_with_the_rule():
    view = dealt("AS KS 2H", "9C 3D 5H", rules=HOUSE).view(0)
    assert "Nobody may knock until everyone" in position_prompt(view)
    with pytest.raises(ValueError, match="nobody may knock until everyone"):
        parse_move("Move: knock", view)


def test_the_released_prompts_are_unchanged():
    """Kept matches hold digests of them."""
    tables = [(2, "county"), (3, "three-lives"), (4, "county"), (2, "small")]
    text = "".join(prompt(view) for table in tables for view in views(1, *table))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "58ddd1281ee94836"


def test_three_of_a_kind_counts_in_the_total():
    view = dealt("7S 7H 7D", "2C 3D 5H", rules="three-lives").view(0)
    assert "They score 30.5." in position_prompt(view)


def test_a_seat_with_no_move_has_a_position_but_no_prompt():
    game = dealt("AS KS 2H", "9C 3D 5H")
    assert position_prompt(game.view(1)).endswith("It is not your turn.")
    with pytest.raises(ValueError, match="not seat 1's turn"):
        prompt(game.view(1))
    with pytest.raises(ValueError, match="a View from"):
        prompt(game)


def test_the_manual_shows_a_real_position():
    view = play(Game(2, seed=1), "draw", "throw 2H").view(0)
    assert position_prompt(view) in (ROOT / "docs" / "language-models.md").read_text("utf-8")
