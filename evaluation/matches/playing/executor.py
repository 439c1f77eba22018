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
Lane = Callable[[np.ndarray], list[Any]]
"""It plays one piece at a time."""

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
    if workers > 1 and left > 1 and (pairing.concurrency or (threads and not copies)):
        return _in_lanes(pairing, pieces, [pairing.play] * workers)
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
            if pairing.here:
                yield from _with_workers(pairing, pieces, int(_SECONDS_A_CALL / pace) + 1, workers)
            else:  # A timed agent brings its own processes.
                yield from _in_lanes(pairing, pieces, [pairing.play] * workers)


def _with_workers(
    pairing: Pairing, pieces: Pieces, at_once: int, workers: int
) -> Generator[list[Any]]:
    """New processes for each match, because an old one holds the code that it first imported."""
    given, fixture = [each.given for each in pairing.entrants], pairing.fixture
    match = fixture, given, pairing.forfeit, pairing.with_moves, _identities(pairing)

    @functools.cache
    def lane_in(child: Child) -> Lane:
        try:
            child.call(_worker, *match)
        except ValueError:
            return pairing.play
        return functools.partial(child.call, "play")

    with contextlib.ExitStack() as stack:
        lanes: list[Lane] = [pairing.play]
        for _ in range(1, workers):
            stack.callback((child := Child(" or ".join(fixture.names))).stop)
            lanes.append(lambda piece, child=child: lane_in(child)(piece))
        several = iter(lambda: list(itertools.islice(pieces, at_once)), [])
        yield from _in_lanes(pairing, map(np.concatenate, several), lanes)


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


def _in_lanes(pairing: Pairing, pieces: Pieces, lanes: list[Lane]) -> Generator[list[Any]]:
    """Each piece in a thread, once a lane is free. Ctrl-C waits for none of them."""
    free, ended = list(lanes), queue.Queue[Any]()

    def run(lane: Lane, piece: np.ndarray) -> None:
        try:
            ended.put((lane, lane(piece)))
        except BaseException as error:
            ended.put((lane, error))

    try:
        while True:
            for piece in itertools.islice(pieces, len(free)):
                threading.Thread(target=run, args=(free.pop(), piece), daemon=True).start()
            if len(free) == len(lanes):
                return
            with contextlib.suppress(queue.Empty):
                lane, games = ended.get(timeout=0.2)  # On Windows, an endless wait ignores Ctrl-C.
                if isinstance(games, BaseException):
                    raise games
                free.append(lane)
                yield games
    except BaseException:
        pairing.stopped.set()
        raise
