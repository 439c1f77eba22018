import dataclasses
import re

import numpy as np
import pytest
from table_helpers import press, sit, stacked

from thirtyone.env import Rules
from thirtyone.env.record import Seat
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.coach import luck
from thirtyone.evaluation.grading.blend import margin
from thirtyone.evaluation.review import review_game
from thirtyone.table.history import reviews
from thirtyone.table.report import summary_lines
from thirtyone.table.wording import Narrator


def reckless_knock(other="KS QS 9S"):
    """Seat 0 passes up a 31, to knock on 20."""
    controller = sit(stacked("KH QH 2S", other, pile="AH", rules=Rules(lives=1)))
    press(controller, "kd4")
    return dataclasses.replace(controller.record, seats=(Seat("Al"), Seat("Bo")))


def test_one_players_blunder_is_the_others_gain_and_not_the_cards():
    review = review_game(reckless_knock())
    blunderer, winner = review.people
    # The coach's own figure is against a mix of rivals, and has a margin too.
    assert winner.others.chance == pytest.approx(-blunderer.skill, abs=2 * winner.others.margin)
    assert winner.others.chance > 2 * winner.others.margin > 0
    assert winner.cards.chance + winner.others.chance == pytest.approx(winner.luck)
    assert review.to_dict()["people"][1]["cards"]["chance"] == winner.cards.chance
    split = r"Luck .*\n +of it, [+-]\d+ ± \d+ from the cards\n.*from the others' play"
    narrator = Narrator(review.record.seats, review.record.rules)
    assert re.search(split, "\n".join(summary_lines(review, narrator)))


def test_a_move_is_valued_without_the_cards_that_its_player_could_not_see():
    strong, weak = reckless_knock(), reckless_knock("3S 4D 5C")
    assert strong.replay().winner != weak.replay().winner
    assert luck.others_play(strong, [1]) == luck.others_play(weak, [1])


def test_over_many_games_the_cards_favour_nobody(monkeypatch):
    monkeypatch.setattr(luck, "DEALS", 16)
    games, match = [], {"agent": "net", "opponent": "random", "rules": Rules(lives=1)}
    evaluate(**match, games=60, on_game=games.append)
    gifts = np.array([luck.others_play(e.record, [e.seat])[e.seat].chance for e in games])
    edge = evaluate(**match, games=2000).win_rate - 0.5
    assert abs(gifts.mean() - edge) < 1.5 * margin(gifts) < edge / 2
    assert luck.others_play(games[0].record, [1]) == {1: luck.Share(0, 0)}, "net gives nothing away"


def test_the_split_is_kept_with_the_review(monkeypatch):
    first = reviews.KeptReview(reckless_knock(), [1])
    assert first.review().people[0].cards is None
    list(first.each_decision())
    monkeypatch.delattr(reviews, "others_play")
    again = reviews.KeptReview(reckless_knock(), [1])
    list(again.each_decision())
    assert again.review() == first.review() and again.review().people[0].others.chance > 0
