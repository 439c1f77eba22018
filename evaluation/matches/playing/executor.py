"""Where and when the loop runs: here, in threads or in processes. No outcome depends on that."""

import contextlib
import functools
import itertools
import multiprocessing
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from ....agents.adapters.trust import runs_users_code
from ....agents.hosting.child import Child
from ....env.support.cores import usable_cores
from ...games import Fixture
from .entrants import Entrant
from .identity import identity_of
from .loop import Pairing

Pieces = Iterator[np.ndarray]
Lane = Iterator[list[Any]]
"""Takes pieces as it needs them, and yields the games of each."""

MOST_PROCESSES = 16
"""About how many the timed agents hold at once, for each core that is in use."""
_SECONDS_ALONE = 0.2  # Played here first, which also compiles once rather than in every worker.
_SECONDS_WORTH_WORKERS = 2.5
_SECONDS_A_CALL = 0.1


def play(pairing: Pairing, done: np.ndarray, workers: int | None) -> Generator[list[Any]]:
    """The games that are not `done`, as they end."""
    # A pool's worker has siblings that fill the other cores.
    workers = workers or (1 if multiprocessing.current_process().daemon else usable_cores())
    lanes, players = 1 if pairing.alone else pairing.concurrency or workers, pairing.fixture.players
    if pairing.here or players * (players - 1) <= MOST_PROCESSES:
        yield from _play(pairing, done, lanes)
        return
    # No process may see a deal twice, so each seat of each of a deal's games needs another one.
    # Played seat by seat, only one game's are alive at a time.
    for seat in range(players):
        passed_over = np.ones_like(done)
        passed_over[seat::players] = done[seat::players]
        yield from _play(pairing, passed_over, lanes)
        for entrant in pairing.entrants:
            entrant.end_processes()


def _play(pairing: Pairing, done: np.ndarray, workers: int) -> Generator[list[Any]]:
    agents, size = [each.agent for each in pairing.entrants], 1
    if pairing.in_batches:
        quick = all(getattr(each, "quick", False) for each in agents)
        size = pairing.fixture.players * (1000 if quick else 100 if pairing.all_batched else 20)
    parts = (at + np.flatnonzero(~done[at : at + size]) for at in range(0, len(done), size))
    pieces, left = filter(len, parts), -(-int(np.count_nonzero(~done)) // size)
    threads = pairing.all_batched and pairing.in_batches
    portable = pairing.here and all(each.portable for each in pairing.entrants)
    # Threads queue for a user's code, while each process has a copy of its own.
    copies = portable and left >= 8 and any(map(runs_users_code, agents))
    if pairing.concurrency or (threads and not copies):
        return _in_lanes(pairing, pieces, [_here] * min(workers, left))
    return _alone_at_first(pairing, pieces, left, workers if portable or not pairing.here else 1)


def _alone_at_first(
    pairing: Pairing, pieces: Pieces, left: int, workers: int
) -> Generator[list[Any]]:
    """Then in more processes, if enough is left to pay for starting them."""
    began, starts = None, 1 if pairing.here else pairing.fixture.players - 1
    for timed, piece in enumerate(pieces):
        yield pairing.play(piece)
        began = began or time.monotonic()  # The first piece may have had to compile.
        pace = (time.monotonic() - began) / max(timed, 1)
        worth = pace * (left - timed) > _SECONDS_WORTH_WORKERS * starts
        if workers > 1 and timed and pace * timed > _SECONDS_ALONE and worth:
            with contextlib.ExitStack() as stack:
                lanes: list[Any] = [_here] * workers  # A timed agent brings its own processes.
                for number in range(1, workers if pairing.here else 0):
                    child = Child(" or ".join(pairing.fixture.names))
                    stack.callback(child.stop)
                    lanes[number] = functools.partial(_there, child, _SECONDS_A_CALL // pace + 1)
                yield from _in_lanes(pairing, pieces, lanes)


def _here(pairing: Pairing, take: Callable[[int], list[np.ndarray]]) -> Lane:
    while taken := take(1):
        yield pairing.play(*taken)


def _there(child: Child, count: float, pairing: Pairing, take: Callable[[int], Any]) -> Lane:
    """A new process for each match, because an old one holds the code that it first imported."""
    given = [each.given for each in pairing.entrants]
    match = pairing.fixture, given, pairing.forfeit, pairing.with_moves
    try:
        child.call(_worker, *match, _identities(pairing))
    except ValueError:  # The other lanes then play its share.
        return
    while taken := take(int(count)):
        yield child.call("play", *taken)


def _identities(pairing: Pairing) -> list[Any]:
    """A file may have changed since it was loaded here, as one that a trainer writes does."""
    found = (identity_of(each, pairing.fixture) for each in pairing.entrants)
    return [(each.digests, each.entrant.traits.model and each.answers) for each in found]


def _worker(
    fixture: Fixture, given: list[Any], forfeit: bool, with_moves: bool, identities: list[Any]
) -> Pairing:
    named = zip(given, fixture.names, strict=True)
    entrants = [Entrant(*each, {}).load(fixture.players) for each in named]
    if _identities(pairing := Pairing(fixture, entrants, forfeit, None, with_moves)) != identities:
        raise ValueError("an agent has changed since the match began")
    return pairing


def _in_lanes(
    pairing: Pairing, pieces: Pieces, lanes: list[Callable[..., Lane]]
) -> Generator[list[Any]]:
    """Each in a thread of its own. Ctrl-C waits for none of them."""
    taking, arrivals = threading.Lock(), queue.Queue[Any](2 * len(lanes))

    def take(count: int) -> list[np.ndarray]:
        with taking:
            return [] if pairing.stopped.is_set() else list(itertools.islice(pieces, count))

    def deliver(arrival: Any) -> None:
        while not pairing.stopped.is_set():
            with contextlib.suppress(queue.Full):
                return arrivals.put(arrival, timeout=0.1)

    def run(lane: Callable[..., Lane]) -> None:
        try:
            for games in lane(pairing, take):
                deliver(games)
            deliver(None)
        except BaseException as error:
            deliver(error)

    if len(lanes) == 1:
        yield from lanes[0](pairing, take)
        return
    try:
        for lane in lanes:
            threading.Thread(target=run, args=(lane,), daemon=True).start()
        running = len(lanes)
        while running:
            with contextlib.suppress(queue.Empty):
                arrival = arrivals.get(timeout=0.2)  # On Windows, an endless wait ignores Ctrl-C.
                if isinstance(arrival, BaseException):
                    raise arrival
                running -= arrival is None
                yield arrival or []
    except BaseException:
        pairing.stopped.set()
        raise
