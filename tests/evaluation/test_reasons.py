"""The hints' words, and advice that does not rest on one network."""

import copy
import itertools
import json
import re

import numpy as np
import pytest
from helpers import action, dealt, play, positions, thirtyone

from thirtyone.env import DRAW, TAKE, THROW, Rules, parse_cards
from thirtyone.env.core.cards import mask_of
from thirtyone.env.core.state import STATE
from thirtyone.evaluation import MoveValue, Position, advise, analyse, explain
from thirtyone.evaluation.coach import advice as advice_module
from thirtyone.evaluation.coach import reading
from thirtyone.evaluation.coach.reasons import LONGEST, explain_each

HOUSE = Rules(failed_knock=1, tied_knocker="pays", opening_knock=False)


@pytest.fixture(autouse=True)
def fewer_playouts(monkeypatch):
    monkeypatch.setattr(advice_module, "PLAYOUTS", 1800)
    monkeypatch.setattr(advice_module, "HISTORIES", 12)


def advised(capsys, hand, *flags):
    answer = json.loads(thirtyone(capsys, "advise", "--hand", hand, *flags, "--json")[1])
    return [move["move"] for move in answer["moves"]], answer["reason"]


def test_it_says_which_card_would_hand_the_rival_31(capsys):
    moves, reason = advised(capsys, "KS 9S QH 4D", "--turns", 3, "--took", "AH", "--took", "KH")
    assert moves[0] == "throw 4♦" and "Q♥ would keep 19, but it would hand your rival 31." in reason


def test_it_says_why_waiting_pays(capsys):
    moves, reason = advised(capsys, "KS QS JS", "--pile", "3D")
    assert moves[0] == "draw" and "Waiting can win more" in reason and "would fail" not in reason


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


@pytest.mark.parametrize(
    "flags",
    [
        "JD,7D,2S --pile 3C --knocked 1 --turns 13",
        "KD,6D,2C --pile 9S --turns 20",
        "KD,9D,2C,AS --turns 31 --threw 0:4H",
        "AS,KS,5D --pile 5H --rules small --turns 3",
    ],
)
def test_a_typed_position_is_read_only_from_what_was_typed(capsys, flags):
    reason = advised(capsys, *flags.split())[1]
    assert not re.search("collecting|took|hand your rival", reason)
    typed = len(re.findall(r"[\dAKQJ][SHDC]", flags))
    assert re.findall(r"of the (\d+) unseen", reason) in ([], [str(52 - typed)], [str(10 - typed)])


def test_a_typed_take_is_read_and_the_view_can_be_copied():
    took = tuple((1, card) for card in parse_cards("AH 9H"))
    advice = advise(Position(parse_cards("KS 9S 2D"), 40, turns=7, knocked=1, took=took), 0, 300)
    reason = explain(advice.view, advice.moves)
    assert "took A♥ 9♥, is collecting hearts" in reason
    assert explain(copy.deepcopy(advice.view), advice.moves) == reason


def test_a_certain_loss_counts_no_outs(capsys):
    flags = "--pile", "3C", "--knocked", 1, "--turns", 9, "--took", "AH KH 9H"
    assert "holds 30. Whatever you play, you will lose a life." in (
        reason := advised(capsys, "7S 4S 2D", *flags)[1]
    )
    assert "unseen" not in reason


def test_a_last_draw_counts_only_the_cards_that_save(capsys):
    flags = "--pile", "3C", "--knocked", 1, "--turns", 9, "--took", "KH 9H 8H"
    assert "4 of the 45 unseen cards would save you" in advised(capsys, "KS 9S 2D", *flags)[1]
    assert "Your 28 is enough already" in advised(capsys, "KS QS 8S", *flags)[1]


def test_knocking_is_left_out_where_nobody_would_knock(capsys):
    assert advised(capsys, "AS KS 2D", "--pile", "QS")[1].startswith("Taking Q♠ makes 31")
    for hand, pile, told in (("AS KS 2D", "QS", 0), ("9S 7S 2D", "3C", 0), ("9S 8S 2D", "3C", 1)):
        assert ("knock" in advised(capsys, hand, "--pile", pile, "--turns", 9)[1]) == told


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


def reason_if(monkeypatch, view, figures, hands=("2C 3D 4S",)):
    """`figures` give each move and its risk, best first. The rival holds any of `hands`."""
    deals = np.zeros(len(hands), STATE)
    deals["hands"][:, 1 - view.seat] = [mask_of(parse_cards(hand)) for hand in hands]
    monkeypatch.setattr(reading, "likely_deals", lambda *_: deals)
    moves = [
        MoveValue(action(move), move, 0.5, (0, 1), risk, (0, 1), rank / 10, not rank)
        for rank, (move, risk) in enumerate(figures.items())
    ]
    return explain(view, moves)


@pytest.mark.parametrize(("risk", "counted"), [(0.94, True), (0.96, False)])
def test_outs_are_not_counted_in_a_hopeless_hand(monkeypatch, risk, counted):
    view = dealt("9S 2D 3C", "KH QH 5D").view(0)
    reason = reason_if(monkeypatch, view, {"draw": risk, "take": 1, "knock": 1})
    assert ("unseen" in reason, "sure to lose a life" in reason) == (counted, not counted)


@pytest.mark.parametrize(("in_100", "said"), [(69, False), (70, True)])
def test_a_rival_collects_a_suit_that_is_best_in_7_hands_of_10(monkeypatch, in_100, said):
    view = play(dealt("KH QH 5D", "9S 2D 3C"), "pass", "pass", "knock").view(1)
    hands = ["KH QH 5D"] * in_100 + ["KD QH 5D"] * (100 - in_100)
    reason = reason_if(monkeypatch, view, {"draw": 0.5, "take": 0.6}, hands)
    assert ("collecting hearts" in reason) == said


@pytest.mark.parametrize(
    ("to_31", "rising", "warning"),
    [(15, 0, "31 about 15%"), (14, 36, "would want it about 50%"), (0, 2, "")],
)
def test_a_card_that_may_help_the_rival_gets_a_warning(monkeypatch, to_31, rising, warning):
    view = play(dealt("KH AH 5D", "9S 8S QH", stock="7D 2D"), "pass", "draw").view(1)
    hands = ["KH AH 5C"] * to_31 + ["9H 8H 5C"] * rising + ["AC KC 5C"] * (100 - to_31 - rising)
    reason = reason_if(monkeypatch, view, dict.fromkeys(["2D", "QH", "8S", "9S"], 0.5), hands)
    assert warning in reason and ("your rival" in reason) == bool(warning)


@pytest.mark.parametrize(
    ("rival", "cause"),
    [
        ("QH JH 2C", "your rival can take K♥ and pass your 24. A failed knock costs two."),
        ("AH JH 2C", "your rival can take K♥ and make 31. Your rival"),
        ("QS JS 9S", "your 24 is probably lowest already."),
        ("QS JS 2C", "your rival gets a turn to pass your 24."),
    ],
)
def test_a_failing_knock_is_put_down_to_its_cause(monkeypatch, rival, cause):
    view = play(dealt("2D 3D 4C", "7H 8H 9H", stock="KH"), "pass").view(1)
    reason = reason_if(monkeypatch, view, {"take": 0.3, "knock": 0.81, "draw": 0.4}, [rival])
    assert f"A knock would fail 81% of the time, since {cause}" in reason


@pytest.mark.parametrize(
    ("rules", "lives", "best", "said", "unsaid"),
    [
        (Rules(), 1, "knock", "no worse than any other loss", "costs"),
        (Rules(failed_knock=1), 1, "knock", "A failed knock costs only one", "last life"),
        (Rules(failed_knock=1), 4, "draw", "pass your 24", "costs two"),
        (Rules(tied_knocker="pays"), 4, "draw", "who ties pays too", "pass your 24"),
    ],
)
def test_a_knock_is_explained_by_the_rules_in_force(monkeypatch, rules, lives, best, said, unsaid):
    view = dealt("7H 8H 9H", "2D 3D 4C", rules=rules, lives=[lives, 4]).view(0)
    figures = {best: 0.3} | {move: 0.8 for move in ("knock", "draw", "take") if move != best}
    reason = reason_if(monkeypatch, view, figures, ["QS JS 4S"])
    assert said in reason and unsaid not in reason


def test_breaking_up_a_hand_has_its_reason(capsys):
    moves, reason = advised(capsys, "10C 9H 7D JD", "--took", "KC QH")
    assert moves[0] == "throw 7♦" and "would keep 17, but your rival would want it" in reason
    assert "If your rival knocks, you can take 7♦ back for 17." in reason


@pytest.mark.parametrize(
    ("pile", "fault"),
    [
        ("2C", "Taking 2♣ would break up your 24"),
        ("10H", "After taking 10♥ you would throw 7♥, and your rival seems to be collecting"),
    ],
)
def test_a_take_is_judged_by_the_throw_that_it_forces(monkeypatch, pile, fault):
    view = play(dealt("2D 3D 4C", "7H 8H 9H", stock=pile), "pass").view(1)
    figures = {"draw": 0.3, "take": 0.6, "knock": 0.8}
    assert fault in reason_if(monkeypatch, view, figures, ["QH JH 3C"])


@pytest.mark.parametrize(
    ("safe", "extra", "why"),
    [
        ("knock", {}, "but a failed knock costs two."),
        ("take", {"catches_knock": 0.1}, "but more often catches a rival in a failed knock."),
        ("take", {"makes_31": 0.1}, "but more often makes 31."),
        ("take", {}, "too small to be sure of."),
    ],
)
def test_a_move_that_is_as_good_at_a_higher_risk_says_why(safe, extra, why):
    moves = [
        MoveValue(DRAW, "draw", 0.5, (0, 1), 0.58, (0, 1), 0, True, **extra),
        MoveValue(action(safe), safe, 0.5, (0, 1), 0.44, (0, 1), 0, True),
    ]
    reason = explain(dealt("9S 8S 2D", "KH QH 5D").view(0), moves)
    assert "Drawing risks a life more than" in reason and "(58% against 44%)" in reason
    assert reason.endswith(why)


@pytest.mark.parametrize(("players", "rules"), [(2, "county"), (3, "three-lives"), (9, HOUSE)])
def test_every_move_gets_a_reason_and_a_fault_does_not_give_the_answer_away(players, rules):
    for game in itertools.islice(positions(players, players, rules, every=5), 4):
        view = game.view(game.to_move)
        best, *others = moves = analyse(view, samples=60)
        reasons = explain_each(view, moves)
        assert all(0 < len(reasons[each]) <= LONGEST for each in view.legal_actions)
        for move in filter(lambda move: move.charge, others):
            assert best.action < THROW or best.move.split()[1] not in reasons[move.action]
            first = reasons[move.action].split(". ")[0]
            assert explain(view, moves, played=move.action).startswith(first)
