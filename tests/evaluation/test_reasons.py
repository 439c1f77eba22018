"""The hints' words, and advice that does not rest on one network."""

import json

import pytest
from helpers import dealt, play, positions, thirtyone

from thirtyone.env import DRAW, TAKE, parse_cards
from thirtyone.evaluation import analyse, explain
from thirtyone.evaluation.coach.analysis import top_hint


def advised(capsys, hand, *flags):
    answer = json.loads(thirtyone(capsys, "advise", "--hand", hand, *flags, "--json")[1])
    return [move["move"] for move in answer["moves"]], answer["reason"]


def test_it_says_which_card_would_hand_the_rival_31(capsys):
    moves, reason = advised(capsys, "KS 9S QH 4D", "--turns", 3, "--took", "AH", "--took", "KH")
    assert moves[0] == "throw 4♦" and "Q♥ would hand them 31" in reason


def test_it_says_why_waiting_pays(capsys):
    moves, reason = advised(capsys, "KS QS JS", "--pile", "3D")
    assert moves[0] == "draw" and "Waiting pays" in reason and "would fail" not in reason


def test_a_draw_with_an_out_beats_a_certain_loss(capsys):
    moves, reason = advised(capsys, "KS 9S 5S", "--pile", "3D", "--took", "AH KH 9H")
    assert moves[0] == "draw" and moves[-1] == "knock"
    assert "holds 30" in reason and "costs two" in reason


def test_the_last_turn_is_solved_exactly():
    """The knocker is known to hold 27, so only a card that makes 28 or more saves the last life."""
    game = dealt("2D 3D 4C", "KS 9S 2C", pile="KH", stock="9H 8H 3C", lives=[1, 1])
    play(game, "take", "2D", "pass", "take", "3D", "pass", "take", "4C", "pass", "knock")
    view = game.view(1)
    assert view.known[0] == parse_cards("8H 9H KH")
    chances = {move.action: move.win_chance for move in analyse(view)}
    outs = parse_cards("AS 10S JS QS")
    assert chances == pytest.approx({DRAW: len(outs) / view.stock_size, TAKE: 0})


def test_the_benchmarks_shortcut_gives_the_top_hint():
    for game in list(positions(11, every=9))[:3]:
        view = game.view(game.to_move)
        assert top_hint(view) == analyse(view)[0].action


@pytest.mark.parametrize("players", [2, 3])
def test_a_short_pack_gets_advice_about_its_own_cards(capsys, players):
    for seed in range(3):
        for game in positions(seed, players, "small", every=2):
            view = game.view(game.to_move)
            moves = analyse(view, samples=12)
            assert {move.action for move in moves} == set(view.legal_actions)
            assert explain(view, moves)
    flags = "--rules", "small", "--pile", "5H", "--lives", ",".join("1" * players)
    assert len(advised(capsys, "AS KS QH", *flags)[0]) == 3
    assert "not in the pack" in thirtyone(capsys, "advise", "--hand", "AS KS 2D", *flags)[2]
