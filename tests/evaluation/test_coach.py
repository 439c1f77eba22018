import dataclasses
import itertools
import json
import random
import re
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from helpers import action, dealt, play, positions, refusal, thirtyone
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from thirtyone.agents import load_agent
from thirtyone.agents.policy import shipped_policy
from thirtyone.agents.search.deals import likely_deals
from thirtyone.agents.search.public_states import public_states
from thirtyone.env import KNOCK, Game, Rules, View, load_rules, parse_cards, score
from thirtyone.env.core.cards import mask_of, members
from thirtyone.env.stepping.one_hand import OneHand, possible_history
from thirtyone.evaluation import Position, advise, analyse
from thirtyone.evaluation.coach import advice as advice_module
from thirtyone.evaluation.coach.histories import MOST_UNTOLD_TAKES, histories, with_turns


def guessed_hands(view, seat, samples=400):
    worlds = likely_deals(shipped_policy(), view, samples, np.random.default_rng(0))
    return [members(hand) for hand in worlds["hands"][:, seat].tolist()]


@pytest.mark.parametrize("players", [2, 4])
def test_every_legal_move_is_listed_best_first_even_after_blunders(players):
    for game in list(positions(players, players, every=13))[:8]:
        view = game.view(game.to_move)
        moves = analyse(view, samples=60)
        assert sorted(move.action for move in moves) == list(view.legal_actions)
        others = [m.win_chance for m in moves[1:]]
        assert others == sorted(others, reverse=True)
        assert all(m.cost == max(moves[0].win_chance - m.win_chance, 0) for m in moves)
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
            world = Game.from_state(worlds[row : row + 1], view.rules, view.results, view.histories)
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
    assert answer["reason"].startswith("Taking Q♥ makes 31")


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
        ("--hand KS,QS,5S,KH --pile QH --rules tiny --turns 2", "turn limit"),
        ("--hand 5S,5H,5D --pile KH --rules small --took AS,KS,QS --turns 3", "more turns"),
        ("--hand AH,KH,9C --pile QH --lives 4,4,4 --took AS", "SEAT:CARD"),
    ],
)
def test_an_impossible_position_names_the_card_or_the_cause(capsys, arguments, named):
    assert named in refusal(capsys, "advise", *arguments.split())


FLUSHES = Rules(2, deck="AS KS QS JS 10S AH KH QH JH 10H AD KD QD JD", turn_limit=20)
NO_OPENING = Rules(opening_knock=False)
PACKS = st.sampled_from([*map(load_rules, ("county", "small", "tiny")), FLUSHES, NO_OPENING])


def check_history(view, position):
    """The engine itself must be able to reach it, from some deal."""
    hand = OneHand(view.rules, len(position.seats))
    for step in possible_history(view, random.Random(0), {}):
        hand = hand.given(step) if hand.needs_card else hand.after(step)
    reached = hand.view(hand.mover)
    assert reached.hand == tuple(sorted(position.hand))
    assert (reached.pile, reached.legal_actions) == (view.pile, view.legal_actions)
    assert position.taken is not None or position.pile in (None, view.pile[-1])
    for kind, told in (("take", position.took), ("throw", position.threw)):
        for seat in position.seats:
            made = (move.card for move in view.history if move[:2] == (seat, kind))
            assert all(card in made for who, card in told if who == seat)  # In that order.


@settings(max_examples=60)
@given(PACKS, st.integers(0, 10**6), st.sampled_from([(), range(1, 9), range(9)]), st.booleans())
def test_any_position_from_a_real_game_is_accepted(rules, seed, described, counted):
    rng = random.Random(seed)
    games = positions(seed, rng.randint(2, rules.most_players), rules)
    views = [game.view(0) for game in itertools.islice(games, 120) if game.to_move == 0]
    assume(views)
    view = rng.choice(views)
    done = view.history[:-1] if len(view.hand) == 4 else view.history
    took, threw = (
        tuple((m.seat, m.card) for m in done if m.kind == kind and m.seat in described)
        for kind in ("take", "throw")
    )
    position = Position(
        hand=view.hand,
        pile=view.pile[-1] if view.pile else None,
        lives=view.lives,
        turns=sum(move.kind != "throw" for move in done) if counted else None,
        knocked=view.knocker,
        taken=view.history[-1].card if len(view.hand) == 4 else None,
        took=took,
        threw=threw,
        rules=rules,
    )
    assume(position.takes_needed(position.turns or 0) - len(took) <= MOST_UNTOLD_TAKES)
    position = with_turns(position)
    check_history(next(histories(position, position.turns, random.Random(0))), position)


@settings(max_examples=40)
@given(PACKS, st.integers(0, 10**6))
def test_any_typed_position_gets_advice_or_a_reason(rules, seed):
    rng = random.Random(seed)
    players, (pile, *hand) = rng.randint(2, rules.most_players), rng.sample(rules.cards, 5)
    took, threw = (
        tuple((rng.randrange(players), rng.choice(rules.cards)) for _ in range(rng.randrange(3)))
        for _ in range(2)
    )
    turns = rng.choice([None, rng.randrange(min(rules.turn_limit + 1, 60))])
    given = tuple(hand[: rng.randint(3, 4)]), pile, (1,) * players, turns, rng.choice([None, 1])
    try:
        position = with_turns(Position(*given, None, took, threw, rules))
    except ValueError as error:
        assert re.search("31|turn|given twice|no order of play", str(error))
        return
    with mock.patch.object(advice_module, "HISTORIES", 3):
        advice = advise(position, samples=6)
    assert sorted(move.action for move in advice.moves) == list(advice.view.legal_actions)
    for view in advice.view.guesses:
        check_history(view, position)


@pytest.mark.parametrize(
    "arguments",
    [
        "--hand 9S,8S,2C --pile 3D --turns 45",
        "--rules small --hand 5S,5H,5D --pile KH --turns 3",
        "--hand 9S,8S,2C --pile 3D --turns 60",
        "--rules small --hand 5S,5H,5D,QD --turns 3",
    ],
)
def test_a_hand_that_has_used_up_the_stock_gets_advice(capsys, arguments):
    status, out, _ = thirtyone(capsys, "advise", *arguments.split())
    assert status == 0 and re.search("best|coach's pick", out) and "1 lives" not in out


@pytest.mark.parametrize(("players", "knocker"), [(2, 1), (9, 1), (9, 8)])
def test_a_typed_knock_comes_only_after_the_first_round_where_the_rules_say_so(players, knocker):
    given = {"lives": (4,) * players, "knocked": knocker, "rules": NO_OPENING}
    position = Position(parse_cards("KH 8H 4H"), parse_cards("2C")[0], **given)
    fewest = 2 * players - knocker
    assert with_turns(position).turns == fewest
    with pytest.raises(ValueError, match="cannot have knocked, since nobody may knock until"):
        with_turns(dataclasses.replace(position, turns=fewest - 1))


def test_advise_takes_nine_seats_and_says_when_it_is_too_early_to_knock(capsys):
    Path("house.toml").write_text("opening_knock = false")
    flags = "--hand KH,9H,8H --pile 2C --took 8:AS --rules house.toml --json"
    with (
        mock.patch.object(advice_module, "HISTORIES", 2),
        mock.patch.object(advice_module, "PLAYOUTS", 80),
    ):
        answer = json.loads(thirtyone(capsys, "advise", *flags.split())[1])
    assert {"9 players with 4 lives each", "it is too early to knock"} < set(answer["assumed"])
    assert len(answer["moves"]) == 2 and "Nobody may knock until" in answer["reason"]


def test_a_rival_who_could_only_hold_31_is_refused_and_hangs_no_sampler():
    rules, hand = Rules(deck="AS KS QS 5S 5H 5D KH"), parse_cards("5S 5H 5D")
    with pytest.raises(ValueError, match="seat 1 would have held 31"):
        advise(Position(hand, *parse_cards("KH"), rules=rules))
    states = public_states((4, 4), 1, rules, *parse_cards("KH"), [])
    states["hands"][0, 0] = mask_of(hand)
    view = View(states.tobytes(), 0, rules, ())
    assert view.sample(0).hands[0] == hand
    with pytest.raises(ValueError, match="31"):
        analyse(view)


def test_the_table_groups_close_moves_and_json_keeps_each_figure(capsys):
    command = "advise", "--hand", "AH KH 9C", "--pile", "5H"
    moves = json.loads(thirtyone(capsys, *command, "--json")[1])["moves"]
    assert len({move["win_chance"] for move in moves}) == 3
    close = [100 * move["win_chance"] for move in moves if move["equal_to_best"]]
    first, second = thirtyone(capsys, *command)[1].splitlines()[2:4]
    assert f"{min(close):.1f}–{max(close):.1f}%" in first and "coach's pick" in first
    assert second.split() == ["or", *moves[1]["move"].split(), "as", "good"]


def test_what_the_others_took_changes_the_advice():
    def knock_risk(*took):
        taken = tuple((1, card) for card in parse_cards(" ".join(took)))
        position = Position(parse_cards("KH 8H 4H"), parse_cards("2C")[0], turns=4, took=taken)
        return next(m.life_risk for m in advise(position, samples=900).moves if m.action == KNOCK)

    assert knock_risk("AS", "KS") > knock_risk() + 0.1
