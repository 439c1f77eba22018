"""Matches at five to nine seats."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from match_helpers import entry, steady

from thirtyone.agents import load_agent
from thirtyone.agents.hosting import isolation
from thirtyone.env import Rules
from thirtyone.evaluation import MatchResult, evaluate, kept_games, tournament
from thirtyone.evaluation.games import Fixture
from thirtyone.evaluation.matches.playing import executor
from thirtyone.evaluation.matches.ratings import rate

SHORT = Rules(lives=1)


def hasty(view):
    return view.legal_actions[-1]


@pytest.fixture
def children(monkeypatch):
    """Stand-ins for the timed processes, since 81 real ones take over a minute to start."""
    started = []

    class InProcess:
        def __init__(self, name):
            self.alive, self.left, self.seeds = True, 1, []
            started.append(self)
            self.crowd = sum(each.alive for each in started)

        def call(self, method, *arguments, **limits):
            assert self.alive
            if not isinstance(method, str):
                self.guest = method(*arguments)
                return None
            if method == "sit" and arguments[-1]:
                self.seeds.append(arguments[0])
            return getattr(self.guest, method)(*arguments)

        def stop(self):
            self.alive = False

    monkeypatch.setattr(isolation, "Child", InProcess)
    for name in ("_SECONDS_ALONE", "_SECONDS_WORTH_WORKERS"):
        monkeypatch.setattr(executor, name, -1)
    return started


@pytest.mark.parametrize(("players", "workers"), [(5, 2), (9, 1)])
def test_a_timed_match_keeps_one_tables_processes_and_none_sees_a_deal_twice(
    children, players, workers
):
    match = steady, hasty, players, 5 * players, SHORT
    timed = evaluate(*match, move_seconds=30, workers=workers)
    np.testing.assert_equal(timed.outcomes, evaluate(*match).outcomes)
    assert max(each.crowd for each in children) <= players * workers + 1
    assert not any(each.alive for each in children)
    fixture = Fixture(("", ""), players, SHORT, 0)
    deal_of = {fixture.seat_seed(deal, seat): deal for deal in range(5) for seat in range(players)}
    seen = [[deal_of[seed] for seed in each.seeds] for each in children]
    assert sum(map(len, seen)) == 5 * players**2
    assert all(len(set(deals)) == len(deals) for deals in seen)


def test_a_timed_tournament_resumes_and_ends_as_an_untimed_one(children):
    field, terms = {"steady": steady, "hasty": hasty, "also": hasty}, (9, 9, SHORT)
    plain = tournament(field, *terms)
    assert tournament(field, *terms, move_seconds=30, workers=1, save="out") == plain
    assert max(each.crowd for each in children) <= 9 + 2
    Path("out/hasty-v-steady/game-000007.json").unlink()
    again = tournament(field, *terms, move_seconds=30, workers=1, save="out")
    assert again == plain and again.reused == 6 * 9 - 1
    kept = [game.won for game in kept_games("out/hasty-v-steady")]
    assert kept == plain.result("hasty", "steady").outcomes.ravel().tolist()


NARROW = "from thirtyone.agents import from_policy\nagent = from_policy(lambda _, m: m.argmax())"


@pytest.mark.parametrize("seconds", [None, 30])
def test_an_agent_with_no_room_for_the_table_is_refused_before_any_game(children, seconds):
    options = {"players": 5, "games": 5, "move_seconds": seconds, "save": "out"}
    with pytest.raises(ValueError, match=r"net-v1 cannot play here.*compact-9"):
        tournament(["easy", hasty, "net-v1"], forfeit=True, **options)
    with pytest.raises(ValueError, match=r"cannot play here.*--forfeit"):
        evaluate(entry("narrow", NARROW), "easy", **options)
    assert not Path("out").exists()
    last = tournament([entry("narrow", NARROW), "easy"], forfeit=True, **options).ratings[-1]
    assert (last.win_rate, last.faults) == (0, 10) and "compact-9" in last.failure


def test_new_wide_weights_are_refused():
    net = load_agent("net").policy
    evaluate(net.agent(), "easy", 6, 6, SHORT, save="out")
    other = dataclasses.replace(net, wide=dataclasses.replace(net.wide, temperature=1.0))
    with pytest.raises(ValueError, match="the agent had other wide weights"):
        evaluate(other.agent(), "easy", 6, 6, SHORT, save="out")


@pytest.mark.parametrize("players", [5, 9])
def test_equal_players_win_their_share_and_get_equal_ratings(players):
    event = tournament({"a": steady, "b": steady}, 2 * players, players, SHORT)
    assert [each.win_rate for each in event.ratings] == [1 / players] * 2
    assert [round(each.rating) for each in event.ratings] == [0, 0]


def test_ratings_recover_the_strengths_that_made_the_games():
    """One against eight copies of another wins with odds of its strength to eight of theirs."""
    rng, elo = np.random.default_rng(0), {"a": 120, "b": 0, "c": -120}
    results = []
    for agent, opponent in ((a, b) for a in elo for b in elo if a != b):
        chance = 1 / (1 + 8 * 10 ** ((elo[opponent] - elo[agent]) / 400))
        deals_won = np.bincount(rng.binomial(9, chance, 2000), minlength=10)
        results.append(MatchResult(agent, opponent, 9, tuple(deals_won)))
    for each in rate(results):
        assert each.ci95[0] < elo[each.agent] < each.ci95[1] < each.ci95[0] + 20
