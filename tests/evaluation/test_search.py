"""The rules by which the coach decides, on made-up results; and its solver, against brute force."""

import collections
import itertools
import random
import re

import numpy as np
import pytest
from helpers import dealt, patient_move, play
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents import load_agent
from thirtyone.agents.search import coach, deals, last_turn
from thirtyone.agents.search.coach import Findings
from thirtyone.agents.search.comparison import Comparison, joined
from thirtyone.agents.search.rivals import Sensible, network, rivals
from thirtyone.agents.search.simulation import Outcomes, play_out
from thirtyone.env import DRAW, KNOCK, TAKE, Game, load_rules
from thirtyone.evaluation import analyse, explain
from thirtyone.evaluation.coach.analysis import ranked
from thirtyone.evaluation.review import Choice, judge_all
from thirtyone.table.hints import move_rows

VIEW = dealt("9H 4S 2C", "KS QS 2D", pile="3D").view(0)
RIVALS = np.arange(600) // 100
ERROR = 0.004
WOBBLE = np.resize([1, -1], 600) * ERROR * 599**0.5  # Its mean is 0, with that standard error.
SPREAD = np.repeat([1, -1] * 3, 100) * 5**0.5  # The rivals' means have a standard error of 1.


def results(gains):
    """Drawing wins half. Each other move's gain over it is given, deal by deal."""
    chances = 0.5 + np.array([np.zeros(600), *gains.values()])
    return Comparison((DRAW, *gains), Outcomes(chances, *[0 * chances] * 3), RIVALS)


@pytest.fixture
def script(monkeypatch):
    """Make the network draw, and each look at `VIEW` give the next results. It lists the looks."""

    def begin(*looks, take=0.3, knock=0.3):
        asked, liked = [], {DRAW: 1 - take - knock, TAKE: take, KNOCK: knock}

        def try_moves(view, actions, count, key):
            asked.append((sorted(actions), count))
            found = looks[len(asked) - 1]
            yield results({a: found.get(a, np.full(600, -0.3)) for a in actions if a != DRAW})

        monkeypatch.setattr(coach, "try_moves", try_moves)
        monkeypatch.setattr(Sensible, "preferences", lambda self, view: liked)
        monkeypatch.setattr(Sensible, "act_with_key", lambda self, view, key: DRAW)
        return asked

    return begin


@pytest.mark.parametrize(
    ("gain", "odds", "advised"),
    [
        (WOBBLE + 1.9 * ERROR, 1, DRAW),
        (WOBBLE + 2.1 * ERROR, 1, TAKE),
        ((SPREAD + 1.9) / 100, 1, DRAW),
        ((SPREAD + 2.1) / 100, 19, TAKE),
        ((SPREAD + 2.1) / 100, 21, DRAW),  # It loses against half of the rivals.
        (WOBBLE + 2.9 * ERROR, 21, DRAW),
        (WOBBLE + 3.1 * ERROR, 21, TAKE),
    ],
)
def test_a_gain_must_hold_over_deals_and_rivals_and_more_so_if_unlikely(gain, odds, advised):
    assert Findings(results({TAKE: gain}), DRAW, (TAKE,)).best({DRAW: odds, TAKE: 1}) == advised


@pytest.mark.parametrize(("least", "advised"), [(0, TAKE), (-0.001, DRAW)])
def test_a_solved_move_that_is_never_worse_is_advised(least, advised):
    chances = 0.5 + np.array([[0] * 6, [least, 0, 0, 0, 0, 0.2]])
    solved = Comparison((DRAW, TAKE), Outcomes(*[chances] * 4), np.arange(6), solved=True)
    assert Findings(solved, DRAW, (TAKE,)).best({DRAW: 1, TAKE: 0}) == advised


@pytest.mark.parametrize(("lead", "looks"), [(-2.1, []), (-1.9, [([DRAW, TAKE], 2100)])])
def test_only_moves_that_may_be_best_get_a_second_look(script, lead, looks):
    asked = script({TAKE: WOBBLE + lead * ERROR}, {})
    analyse(VIEW)
    assert asked == [([DRAW, TAKE, KNOCK], 480), *looks]


@pytest.mark.parametrize(("lead", "advised"), [(0.4, DRAW), (0.6, TAKE)])
def test_a_move_that_shows_no_promise_at_first_keeps_its_chance_unproven(script, lead, advised):
    script({TAKE: WOBBLE + lead * ERROR}, {TAKE: WOBBLE + 0.06})
    moves = analyse(VIEW)
    by_action = {move.action: move for move in moves}
    assert (moves[0].action, by_action[TAKE].gain_unproven) == (advised, advised == DRAW)
    assert by_action[TAKE].win_chance == pytest.approx(0.53 + lead * ERROR / 2)
    assert (by_action[DRAW].win_chance, by_action[TAKE].cost) == (0.5, 0)


@pytest.mark.parametrize(("lead", "note"), [(-1.9, "as good"), (-2.0, "costs 0.8%")])
def test_a_move_is_as_good_inside_the_95_percent_interval(script, lead, note):
    script({TAKE: WOBBLE + lead * ERROR})
    moves = analyse(VIEW, samples=600)
    assert move_rows(moves)[1].note == note


@pytest.mark.parametrize(
    ("gain", "take", "note", "why"),
    [
        (3 * WOBBLE + 0.015, 0.3, "as good", "too unsteadily"),
        ((SPREAD + 1.9) / 100, 0.3, "less reliable", "who you are playing"),
        (WOBBLE + 2.9 * ERROR, 0.01, "less reliable", "hardly ever"),
    ],
)
def test_a_move_that_scores_higher_and_is_not_advised_says_why(script, gain, take, note, why):
    script({TAKE: gain}, take=take)
    moves = analyse(VIEW, samples=600)
    assert move_rows(moves)[1] == ("or take 3♦", "", "", note)
    assert re.search(f"Taking 3♦ scored higher, but [^.]*{why}", explain(VIEW, moves))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(-30, 30), st.integers(0, 4)), min_size=2, max_size=2))
def test_no_row_of_the_table_has_a_higher_figure_than_the_first(figures):
    take, knock = (gain / 1000 + noise * WOBBLE for gain, noise in figures)
    moves = ranked(VIEW, Findings(results({TAKE: take, KNOCK: knock}), DRAW, (TAKE, KNOCK)))
    first, *rest = rows = move_rows(moves)
    low, high = (float(first.wins[:-1].split("–")[end]) for end in (0, -1))
    for move, row in zip(moves, rows, strict=True):
        grouped = row is first or not row.wins
        assert grouped == (row is first or row.move.startswith("or "))
        assert low <= round(100 * move.win_chance, 1) <= high or not grouped
    assert all(float(row.wins[:-1]) <= low for row in rest if row.wins)
    assert (first.note == "best") == bool(rest[0].wins)


def test_a_move_that_was_dropped_early_is_not_flattered_by_its_lucky_deals():
    chances = 0.6 + np.array([WOBBLE, WOBBLE - 0.01, 0 * WOBBLE - 0.6])
    lucky = Comparison((DRAW, TAKE, KNOCK), Outcomes(*[chances] * 4), RIVALS)
    both = joined([lucky, results({})])
    means = [both.estimates(action, DRAW)[0].mean for action in both.actions]
    assert means == pytest.approx([0.55, 0.54, 0])


@pytest.mark.parametrize(("take", "played"), [(0.09, DRAW), (0.1, TAKE)])
def test_as_a_player_it_tries_only_moves_that_the_network_considers(script, take, played):
    asked = script({TAKE: WOBBLE + 0.1}, take=take, knock=0)
    assert load_agent("coach").act(VIEW) == played
    assert asked == [([DRAW, TAKE], 600)] * (played == TAKE)


@pytest.mark.parametrize(("gain", "looks"), [(0.0095, 1), (0.0105, 2)])
def test_the_review_looks_again_if_a_hint_might_charge_two_points(script, gain, looks):
    asked = script({TAKE: WOBBLE + gain}, {TAKE: WOBBLE + 0.04}, take=0.01, knock=0)
    (made,) = judge_all([Choice(0, VIEW, DRAW)])
    assert (len(asked), made.cost > 0.02) == (looks, looks == 2)


def test_the_review_does_not_call_a_move_best_on_a_first_look_alone(script):
    script({TAKE: WOBBLE + 0.012}, {TAKE: WOBBLE - 0.01})
    (made,) = judge_all([Choice(0, VIEW, TAKE)])
    assert (made.moves[0].action, made.played.gain_unproven, made.cost) == (DRAW, True, 0)


@pytest.mark.parametrize(("doubt", "obvious"), [(0.029, True), (0.031, False)])
def test_a_move_is_obvious_if_the_network_gives_it_97_percent(script, doubt, obvious):
    script({}, take=doubt, knock=0)
    assert next(judge_all([Choice(0, VIEW, DRAW)])).obvious == obvious


def test_each_rival_is_read_from_its_last_16_moves(monkeypatch):
    weighed = []
    monkeypatch.setattr(deals, "_likelihood", lambda *given: weighed.append(given) or 1.0)
    view = play(dealt("9H 4S 2C", "KS QS 2D"), *["pass"] * 20).view(0)
    deals.likely_deals(network().policy, view, 5, np.random.default_rng(0))
    assert len(weighed) == 16


def test_the_solver_reads_the_hands_last_16_moves(monkeypatch):
    weighed, even = [], lambda public, held: weighed.append(1) or np.ones((len(held.hands), 8))
    monkeypatch.setattr(last_turn, "as_read_by", lambda reader: even)
    monkeypatch.setattr(last_turn, "rivals", lambda: rivals()[:1])
    view = play(dealt("9H 4S 2C", "KS QS 2D"), *["pass"] * 12, "knock", "draw").view(1)
    last_turn.solve_for_two(view, view.legal_actions)
    assert len(weighed) == 7  # Three turns and the knock.


def test_the_noisy_rival_is_a_small_network_with_30_percent_noise():
    plain, noisy = (rivals()[n].reader.tensors["policy.0.weight"] for n in (1, 4))
    assert (noisy - plain).std() / plain.std() == pytest.approx(0.3, abs=0.01)


def test_nobody_in_a_playout_knocks_into_cards_known_to_beat_them(monkeypatch):
    game = play(dealt("2D 3D 4C", "KS 9S 2C", pile="KH", stock="QH"), "take", "2D", "pass")
    eager = lambda self, seen: np.tile(np.eye(8)[KNOCK], (len(seen), 1))  # noqa: E731
    monkeypatch.setattr(type(network().policy), "logits", eager)
    assert network().act(game.view(0)) == KNOCK
    assert network().act(play(game, "take", "3D").view(1)) != KNOCK


def test_each_seat_has_its_own_player_counting_from_the_mover():
    class Drawing:
        def __init__(self):
            self.seats = set()

        def act_rows(self, states, rows, keys):
            self.seats |= {(row, states["table"]["to_move"][row]) for row in rows}
            return load_agent("medium").act_rows(states, rows, keys)

    game, players = dealt("9H 4S 2C", "KS 3S 2D", "5C 6D 7S"), [Drawing() for _ in range(3)]
    both = np.concatenate([game.states.copy(), play(game, "pass").states], dtype=game.states.dtype)
    play_out(both, np.array([[DRAW, DRAW]]), players, key=0)
    assert [each.seats for each in players] == [{(0, n), (1, (n + 1) % 3)} for n in range(3)]


def last_turns(count):
    """On `small`: the deck, the moves so far, and the game."""
    for seed in itertools.count():
        game, rng, moves = Game(2, load_rules("small"), seed, dealer=1), random.Random(seed), []
        while not game.hands_played and count:
            if game.view(0).knocker is not None:
                count -= 1
                yield game.deck(0), list(moves), game.copy()
            moves.append(patient_move(game, rng, knocks=0.5))
            game.step(moves[-1])
        if not count:
            return


def decks_that_fit(deck, moves, view):
    """Every order of the cards that the mover was neither dealt nor drew, that gives its view."""
    drawers = [move.seat for move in view.history if move.kind == "draw"]
    own = {
        6,
        *range(view.seat, 6, 2),
        *(7 + n for n, who in enumerate(drawers) if who == view.seat),
    }
    places = [place for place in range(10) if place not in own]
    for order in itertools.permutations([deck[place] for place in places]):
        if list(order[:3]) != sorted(order[:3]):
            continue  # The order in which a hand was dealt is of no account.
        other = [dict(zip(places, order, strict=True)).get(at, deck[at]) for at in range(10)]
        game, knockers_moves = Game(2, view.rules, 0, dealer=1, decks=[other]), []
        for action in moves:
            if game.hands_played or action not in game.legal_actions():
                break
            knockers_moves += [(game.view(game.to_move), action)] * (game.to_move != view.seat)
            game.step(action)
        else:
            if not game.hands_played and game.view(view.seat) == view:
                yield game, knockers_moves


def chance_by_force(weighted, action, seat):
    """The weight of the games that `action` wins, with the best throw for each card that comes."""
    won, by_hand = 0.0, collections.defaultdict(list)
    for game, weight in weighted:
        (game := game.copy()).step(action)
        won += weight * (game.winner == seat)
        if not game.over:
            by_hand[game.hands[seat]].append((game, weight))
    return won + sum(
        max(chance_by_force(alike, throw, seat) for throw in alike[0][0].legal_actions())
        for alike in by_hand.values()
    )


def test_the_last_turn_solver_agrees_with_brute_force_for_all_six_rivals():
    def likelihood(reader, view, action):
        return 0.98 * reader.agent().preferences(view)[action] + 0.02 / len(view.legal_actions)

    uncertain = 0
    for deck, moves, game in last_turns(16):
        view = game.view(game.to_move)
        games, stories = zip(*decks_that_fit(deck, moves, view), strict=True)
        truth = collections.Counter()
        for rival in rivals():
            weights = [np.prod([likelihood(rival.reader, *m) for m in story]) for story in stories]
            weighted = list(zip(games, weights / np.sum(weights), strict=True))
            for action in view.legal_actions:
                truth[action] += chance_by_force(weighted, action, view.seat) / 6
        found = {move.action: move.win_chance for move in analyse(view)}
        assert found == pytest.approx(dict(truth), abs=1e-4)
        uncertain += any(0.05 < chance < 0.95 for chance in found.values())
    assert uncertain >= 5
