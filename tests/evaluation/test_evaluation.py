import random

import numpy as np
import pytest

from thirtyone.agents import from_logits, load_agent
from thirtyone.env import Rules
from thirtyone.evaluation import MatchResult, evaluate, tournament
from thirtyone.evaluation.games import Fixture
from thirtyone.evaluation.matches.playing.entrants import Entrant
from thirtyone.evaluation.matches.playing.loop import Pairing
from thirtyone.evaluation.matches.ratings import rate


def knocker(view):
    return view.legal_actions[-1]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_seats_rotate_over_the_same_deals_so_equal_players_tie_exactly(players):
    result = evaluate(knocker, knocker, players, games=60)
    assert (result.games, result.wins) == (60, 60 // players)


@pytest.mark.parametrize("players", [2, 4, 9])
def test_a_batch_plays_the_games_that_one_by_one_play_does(players):
    entrants = [Entrant(name, name, {}).load(players) for name in ("hard", "easy")]
    pairing = Pairing(Fixture(("hard", "easy"), players, Rules(2), 3), entrants)
    indices = [0, 1, 2, 5, *range(9, 40)]
    assert pairing.play_batch(np.array(indices)) == list(map(pairing.play_game, indices))


def test_results_follow_the_seed_and_not_the_number_of_workers(tmp_path):
    (tmp_path / "far_bot.py").write_text("def act(view): return view.legal_actions[-1]\n")
    for agent, games in [("medium", 5000), ("far_bot:act", 100)]:
        alone = evaluate(agent, "easy", games=games, workers=1)
        assert alone == evaluate(agent, "easy", games=games, workers=2)
    assert evaluate("medium", "easy", games=5000, seed=1) != evaluate("medium", "easy", games=5000)


def test_the_interval_covers_the_true_rate_95_times_in_100():
    truth = evaluate("medium", "easy", games=60_000, seed=-1).win_rate
    intervals = [evaluate("medium", "easy", games=200, seed=seed).ci95 for seed in range(300)]
    assert 0.92 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.985


def test_the_interval_counts_a_deal_once():
    def width(deals_won):
        return np.ptp(MatchResult("a", "b", 2, deals_won).ci95)

    assert width((5000, 0, 5000)) == pytest.approx(2 * 1.96 * 0.5 / 100, rel=0.01)
    assert width((500, 9000, 500)) < width((5000, 0, 5000)) / 3
    assert width((0, 0, 5)) > 0.3


def test_a_tournament_ranks_the_agents_whatever_their_order():
    event = tournament(["easy", "random", "medium"], games=1000)
    assert event == tournament(["medium", "easy", "random"], games=1000)
    assert [rating.agent for rating in event.ratings] == ["medium", "easy", "random"]
    assert event.result("easy", "medium").wins + event.result("medium", "easy").wins == 1000


def test_ratings_are_on_the_elo_scale():
    better, worse = rate([MatchResult("a", "b", 2, (1000, 20_000, 100_000))])  # 10 to 1.
    assert better.rating - worse.rating == pytest.approx(400, abs=1)
    assert better.ci95[0] < better.rating < better.ci95[1]


class Wanderer:
    def reset(self, seed):
        self.rng = random.Random(seed)

    def act(self, view):
        return self.rng.choice(view.legal_actions) if self.rng.random() < 0.2 else NET.act(view)


NET, WANDERER = load_agent("net-v1"), Wanderer()
MODEL = from_logits(NET.policy.logits, NET.policy.encoding.name, temperature=1.0)


@pytest.mark.parametrize("options", [{}, {"forfeit": True, "save": "out"}], ids=["plain", "kept"])
@pytest.mark.parametrize(
    ("match", "released"),
    [
        (("hard", "easy", 3), "f3d2f7d67a77"),
        ((Wanderer, "medium", 2), "0cf12080a810"),
        ((Wanderer, MODEL, 2), "847840011801"),
        ((WANDERER, WANDERER, 3), "46128a862489"),
        ((MODEL, "easy", 2), "ffffe3bdfeff"),
    ],
)
def test_a_seed_gives_the_outcomes_that_the_first_release_gave(match, released, options):
    outcomes = evaluate(*match, 48, seed=5, **options).outcomes
    assert np.packbits(outcomes).tobytes().hex() == released
