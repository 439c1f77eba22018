import json

import numpy as np
import pytest
from helpers import action, dealt, play, positions, refusal, thirtyone
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents import load_agent
from thirtyone.agents.policy import shipped_policy
from thirtyone.agents.search.deals import likely_deals
from thirtyone.env import KNOCK, Game, parse_cards, score
from thirtyone.env.core.cards import members
from thirtyone.evaluation import Position, advise, analyse


def guessed_hands(view, seat, samples=400):
    worlds = likely_deals(shipped_policy(), view, samples, np.random.default_rng(0))
    return [members(hand) for hand in worlds["hands"][:, seat].tolist()]


@pytest.mark.parametrize("players", [2, 4])
def test_every_legal_move_is_listed_best_first_even_after_blunders(players):
    for game in list(positions(players, players, every=13))[:8]:
        view = game.view(game.to_move)
        moves = analyse(view, samples=60)
        assert sorted(move.action for move in moves) == list(view.legal_actions)
        assert [m.win_chance for m in moves] == sorted((m.win_chance for m in moves), reverse=True)
        assert all(0 <= m.ci95[0] <= m.win_chance <= m.ci95[1] <= 1 for m in moves)
        assert (moves[0].cost, moves[0].equal_to_best) == (0, True)


def test_a_sure_win_and_a_hopeless_knock():
    best = analyse(dealt("KH QH 2C", "2S 3D 5C", pile="AH", lives=[1, 1]).view(0), samples=200)[0]
    assert (best.move, best.win_chance, best.life_risk) == ("take A♥", 1, 0)
    worst = analyse(dealt("2S 3D 4C", "KH QH 2C").view(0), samples=200)[-1]
    assert worst.action == KNOCK and worst.life_risk > 0.98 and not worst.equal_to_best


def test_moves_that_come_to_the_same_are_called_equal():
    game = play(dealt("2S 3D 5C", "KH QH JH", stock="10H"), "knock", "draw")
    assert all(move.equal_to_best for move in analyse(game.view(1), samples=100))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_sampled_deals_fit_all_that_the_seat_has_seen(players):
    for game in list(positions(7, players, every=9))[:10]:
        view = game.view(game.to_move)
        worlds = likely_deals(shipped_policy(), view, 10, np.random.default_rng(0))
        for row in range(10):
            world = Game.from_state(worlds[row : row + 1], view.rules, view.results)
            assert world.view(view.seat) == view
            stock = worlds["deck"][row, 52 - view.stock_size :].tolist()
            assert sorted([*sum(world.hands, ()), *view.pile, *stock]) == list(range(52))


def test_sampled_hands_follow_what_the_other_player_did():
    def fresh():
        return dealt("KH 9H 5H", "2S 3D 5C", pile="8H", stock="2C")

    knocked = guessed_hands(play(fresh(), "knock").view(1), 0)
    passed = guessed_hands(play(fresh(), "pass").view(1), 0)
    assert np.median(list(map(score, knocked))) > np.median(list(map(score, passed))) + 2
    took = guessed_hands(play(fresh(), "take", "5H").view(1), 0)
    assert np.mean([sum(card // 13 == 1 for card in hand) == 3 for hand in took]) > 0.5


def test_the_coach_leaves_the_networks_move_only_for_a_clearly_better_one(monkeypatch):
    view, coach = dealt("KH QH 2C", "2S 3D 5C", pile="AH").view(0), load_agent("coach")
    monkeypatch.setattr(coach.network, "preferences", lambda v: dict.fromkeys(v.legal_actions, 0.3))
    monkeypatch.setattr(coach.network, "act_with_key", lambda view, key: KNOCK)
    assert coach.act(view) == action("take")
    level = play(dealt("2S 3D 5C", "KH QH JH", stock="10H"), "knock", "draw").view(1)
    monkeypatch.setattr(coach.network, "act_with_key", lambda view, key: action("QH"))
    assert coach.act(level) == action("QH")


def test_advise_lists_moves_as_json_and_says_what_it_assumed(capsys):
    status, out, _ = thirtyone(
        capsys, "advise", "--hand", "ah,kh,9c", "--pile", "Q♥\ufe0f", "--json"
    )
    answer = json.loads(out)
    assert status == 0 and len(answer["moves"]) == 3
    assert (answer["moves"][0]["action"], answer["moves"][0]["move"]) == (1, "take Q♥")
    assert "2 players with 4 lives each" in answer["assumed"]
    assert "A knock would fail" in answer["reason"]


def test_advise_never_offers_to_throw_the_taken_card(capsys):
    arguments = "--hand", "AH KH 9C 2D", "--taken", "2D", "--coins", "3,0,1", "--knocked", 1
    status, out, _ = thirtyone(capsys, "advise", *arguments, "--took", "2:5S", "--json")
    assert status == 0
    assert {move["move"] for move in json.loads(out)["moves"]} == {
        "throw A♥",
        "throw K♥",
        "throw 9♣",
    }


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--hand AH,AH,9C --pile QH", "A♥ is given twice"),
        ("--hand AH,KH,9C --pile KH", "K♥ is given twice"),
        ("--hand AH,KH,9C --pile QH --took 1:9C", "9♣"),
        ("--hand AH,KH --pile QH", "three cards"),
        ("--hand AH,KH,9C", "--pile"),
        ("--hand AH,KH,QH --pile 2C", "31 already"),
        ("--hand AH,KH,9C,2D --taken 3D", "3♦"),
        ("--hand AH,KH,9C --pile QH --lives 0,4", "two seats"),
        ("--hand AH,KH,9C --pile QH --lives 4,7", "0 to 4"),
        ("--hand AH,KH,9C --pile QH --lives 4,4 --coins 3,3", "not both"),
        ("--hand AH,KH,9C --pile QH --knocked 0", "no further turn"),
        ("--hand AH,KH,9C --pile QH --knocked 1 --turns 0", "has not moved"),
        ("--hand AH,KH,9C --pile QH --turns 99", "turns must be"),
        ("--hand AH,KH,9C --pile QH --took 1:AS,KS,QS", "31"),
        ("--hand AH,KH,9C --pile QH --lives 4,4,4 --took AS", "SEAT:CARD"),
    ],
)
def test_an_impossible_position_names_the_card_or_the_cause(capsys, arguments, named):
    assert named in refusal(capsys, "advise", *arguments.split())


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(0, 12))
def test_any_position_from_a_real_game_is_accepted(seed, players, skip):
    views = [game.view(0) for game in positions(seed, players) if game.to_move == 0]
    view = views[min(skip, len(views) - 1)] if views else dealt("KH QH 2C", "2S 3D 5C").view(0)
    done = view.history[:-1] if len(view.hand) == 4 else view.history
    position = Position(
        hand=view.hand,
        pile=view.pile[-1] if view.pile else None,
        lives=view.lives,
        turns=sum(move.kind != "throw" for move in done),
        knocked=view.knocker,
        taken=view.history[-1].card if len(view.hand) == 4 else None,
        took=tuple((seat, cards[0]) for seat, cards in enumerate(view.known) if seat and cards),
    )
    moves = advise(position, samples=30).moves
    assert sorted(move.action for move in moves) == list(view.legal_actions)


def test_what_the_others_took_changes_the_advice():
    def knock_risk(*took):
        taken = tuple((1, card) for card in parse_cards(" ".join(took)))
        position = Position(parse_cards("KH 8H 4H"), parse_cards("2C")[0], turns=4, took=taken)
        return next(m.life_risk for m in advise(position, samples=900).moves if m.action == KNOCK)

    assert knock_risk("AS", "KS") > knock_risk() + 0.1
