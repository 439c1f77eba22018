"""Hints and reviews that are worked out while people think."""

import collections
import shutil
import subprocess
import threading
import time

import pytest
from table_helpers import press, sit, stacked

from thirtyone.agents.search import coach
from thirtyone.env import Rules
from thirtyone.evaluation.coach import luck, reading
from thirtyone.evaluation.coach.ready import READY
from thirtyone.table.hints import hint_for
from thirtyone.table.history import ahead
from thirtyone.table.history.folder import data_folder
from thirtyone.table.history.reviews import KeptReview
from thirtyone.web.replay_page import replay_of

HANDS = "KH QH 2S", "KS QS 9S"


@pytest.fixture
def worker(monkeypatch):
    """Turns thinking ahead on, at the usual priority. It yields the list of processes started."""
    started, start = [], subprocess.Popen

    def popen(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.delenv("THIRTYONE_THINK_AHEAD")
    monkeypatch.setattr(subprocess, "Popen", popen)
    unstarved = ahead._WORKER.replace("nice(19)", "nice(0)").replace("SCHED_IDLE", "SCHED_OTHER")
    monkeypatch.setattr(ahead, "_WORKER", unstarved)
    monkeypatch.setattr(ahead, "_backlog", collections.deque())
    monkeypatch.setattr(ahead, "_feeder", threading.Thread(target=ahead._feed, daemon=True))
    yield started
    READY.clear()


def until(done):
    latest = time.monotonic() + 500
    while not done():
        assert time.monotonic() < latest and ahead._feeder.is_alive()
        time.sleep(0.02)


def test_all_is_ready_at_the_end_and_the_same_as_if_it_had_not_been(worker, monkeypatch):
    def shown():
        shutil.rmtree(data_folder() / "reviews")
        pages = (replay_of(controller.record, review=True, only=only) for only in (None, 1))
        return hint_for(first), [page.html for page in pages]

    def hints_ready():
        return sum(key[0] == "hint_for" for key in list(READY))

    controller = sit(stacked(*HANDS, pile="AH", stock="3C 4C", rules=Rules(lives=1)))
    first = controller.view()
    until(hints_ready)
    press(controller, "d4kd4")  # The first move passes up 31, and the rest outrun the coach.
    until(lambda: KeptReview(controller.record).review().people[0].others)
    until(lambda: sum(key[0] == "gains" for key in list(READY)) == 5)
    with monkeypatch.context() as no_search:
        for module in (coach, luck, reading):
            no_search.delattr(module, "likely_deals")
        ready = shown()
    READY.clear()
    assert shown() == ready and "passes up 31" in ready[1][0]

    worker[0].stdin.close()  # As when the table's process is killed.
    worker[0].wait(60)
    controller.rematch()
    ahead._feeder.join(60)
    assert not ahead._feeder.is_alive() and hint_for(controller.view()).reason
    ahead._latest.clear()


def test_a_review_replaces_the_one_of_the_same_game_with_fewer_hands():
    controller = sit(stacked(*HANDS, pile="AH"))
    press(controller, "p3")
    KeptReview(controller.record).finish()
    controller.leave_showdown()
    press(controller, "kd4")
    KeptReview(controller.record).finish()
    assert len(list(data_folder().glob("reviews/*"))) == 1
    assert len(KeptReview(controller.record).decisions) == 5
