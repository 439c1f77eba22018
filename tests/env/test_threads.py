import copy
import pickle
import threading
import time

import pytest

from thirtyone.env.stepping.threads import ThreadPool


def games_visited(pool):
    visited = []
    pool.share_out(lambda part: visited.extend(range(part.start, part.stop)))
    return sorted(visited)


@pytest.mark.parametrize(("games", "threads"), [(1, 1), (7, 3), (2, 5)])
def test_a_pool_and_its_copies_visit_each_game_once(games, threads):
    pool = ThreadPool(games, threads)
    assert games_visited(pool) == list(range(games))
    for twin in (copy.deepcopy(pool), pickle.loads(pickle.dumps(pool))):
        assert games_visited(twin) == list(range(games))


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_comes_out_only_when_no_thread_is_still_writing(failing):
    finished = []

    def work(part):
        if part.start == failing:
            raise KeyError(failing)
        time.sleep(0.05)
        finished.append(part.start)

    with pytest.raises(KeyError):
        ThreadPool(3, 3).share_out(work)
    assert len(finished) == 2


def test_one_pool_can_use_another_in_its_work():
    """An opponent in a threaded training run may step a threaded batch of its own."""
    found = []

    def work(part):
        found.append(games_visited(ThreadPool(2, 2)))

    outer = threading.Thread(target=ThreadPool(2, 2).share_out, args=[work], daemon=True)
    outer.start()
    outer.join(30)
    assert found == [[0, 1], [0, 1]]
