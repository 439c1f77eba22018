"""Sharing a match's games out among threads and processes. No outcome depends on how."""

import contextlib
import functools
import itertools
import math
import multiprocessing
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from ....agents import AgentError
from ....agents.adapters.trust import runs_users_code
from ....agents.loading import AgentLike
from ....env.support.cores import in_threads, usable_cores
from ..faults import as_fault
from ..games import Fixture, PlayedGame
from .child import Child
from .entrants import Entrant
from .pairing import Pairing, Wins

T = TypeVar("T")
Results = Generator[Iterable[PlayedGame | Wins], None, None]

_DEALS_A_WORKER = 20  # A shorter match gets fewer workers.
_SECONDS_ALONE = 0.2  # Played here first, which also compiles once rather than in every worker.
_SECONDS_WORTH_WORKERS = 2.5
_SECONDS_A_PIECE = 0.1
_BATCHES_WORTH_WORKERS = 8  # Each process has to import the model first, and perhaps torch.


def play(pairing: Pairing, done: np.ndarray, workers: int | None, saving: bool) -> Results:
    """The games that are not `done`, as they end.

    A kill loses the batches in play, so `saving` makes them smaller, or does without them.
    """
    entrants, players = pairing.entrants, pairing.fixture.players
    # A pool's worker has siblings that fill the other cores.
    workers = workers or (1 if multiprocessing.current_process().daemon else usable_cores())
    here = all(each.agent is not None for each in entrants)
    # A fault in a batch could not be laid on one game.
    may_batch = here and (not pairing.forfeit or all(each.built_in for each in entrants))
    if may_batch and all(each.traits.batched for each in entrants):
        return _in_batches(pairing, done, workers, saving)
    pieces: Iterator[Any] = (index for index in range(len(done)) if not done[index])
    count, size = len(done) - int(np.count_nonzero(done)), players * _DEALS_A_WORKER
    if pairing.concurrency:
        return _overlapping(pairing, pieces, min(pairing.concurrency, count))
    shareable = all(each.as_loaded if here else each.by_name for each in entrants)
    workers = min(workers, -(-count // size)) if shareable else 1
    if may_batch and pairing.has_model and not saving:
        pieces, count = _batches(done, size), -(-count // size)
    return _alone_at_first(pairing, pieces, count, workers, _in_processes if here else _overlapping)


def _batches(done: np.ndarray, size: int) -> Iterator[np.ndarray]:
    for first in range(0, len(done), size):
        if len(indices := first + np.flatnonzero(~done[first : first + size])):
            yield indices


def _in_batches(pairing: Pairing, done: np.ndarray, workers: int, saving: bool) -> Results:
    entrants = pairing.entrants
    quick = all(getattr(each.agent, "quick", False) for each in entrants)
    size = pairing.fixture.players * (50 if saving else 1000 if quick else 100)
    batches, count = _batches(done, size), -(-len(done) // size)
    workers = min(workers, count)
    # Threads would queue for a user's model, while each process has a copy of its own.
    queueing = any(runs_users_code(each.agent) for each in entrants)
    if queueing and all(each.as_loaded for each in entrants) and count >= _BATCHES_WORTH_WORKERS:
        yield from _alone_at_first(pairing, batches, count, workers, _in_processes)
    elif workers > 1:
        yield from in_threads(pairing.play_batch, batches, workers)  # Compiled code needs no lock.
    else:
        yield from map(pairing.play_batch, batches)


class _Abandoned(KeyboardInterrupt):
    """Ends a game whose match has stopped. Nothing takes it for an agent's fault."""


def _overlapping(pairing: Pairing, missing: Iterator[int], lanes: int) -> Results:
    """A thread for each game in play. Only one of them runs, except while they wait."""
    if lanes <= 1:
        yield from ([pairing.play_game(index)] for index in missing)
        return
    turn, stopped = threading.Lock(), threading.Event()

    @contextlib.contextmanager
    def waiting(calls: threading.Semaphore) -> Iterator[None]:
        turn.release()
        try:
            with calls:
                if stopped.is_set():
                    raise _Abandoned
                yield
        finally:
            turn.acquire()
        if stopped.is_set():
            raise _Abandoned

    agent, opponent = pairing.entrants
    limits = [threading.Semaphore(each.traits.concurrency or lanes) for each in pairing.entrants]
    limits[1] = limits[0] if agent.shares_model(opponent) else limits[1]
    waits = functools.partial(waiting, limits[0]), functools.partial(waiting, limits[1])

    def lane() -> Iterator[list[PlayedGame]]:
        while True:
            with turn:
                if stopped.is_set() or (index := next(missing, None)) is None:
                    return
                game = pairing.play_game(index, waits, shared=True)
            yield [game]

    yield from _merged([lane() for _ in range(lanes)], stopped)


def _merged(lanes: list[Iterator[T]], stopped: threading.Event) -> Iterator[T]:
    """What each yields in a thread of its own. Ctrl-C waits for none of them."""
    arrivals: queue.Queue[tuple[Any, BaseException | None] | None] = queue.Queue(2 * len(lanes))

    def deliver(arrival: Any) -> None:
        while not stopped.is_set():
            with contextlib.suppress(queue.Full):
                return arrivals.put(arrival, timeout=0.1)

    def run(lane: Iterator[T]) -> None:
        try:
            for each in lane:
                deliver((each, None))
            deliver(None)
        except BaseException as error:
            deliver((None, error))

    try:
        for lane in lanes:
            threading.Thread(target=run, args=(lane,), daemon=True).start()
        running = len(lanes)
        while running:
            try:
                arrival = arrivals.get(timeout=0.2)  # On Windows, an endless wait ignores Ctrl-C.
            except queue.Empty:
                continue
            if arrival is None:
                running -= 1
            elif arrival[1]:
                raise arrival[1]
            else:
                yield arrival[0]
    finally:
        stopped.set()


def _play_piece(pairing: Pairing, piece: int | np.ndarray) -> list[Wins] | list[PlayedGame]:
    """A piece is one game, or a batch."""
    if isinstance(piece, np.ndarray):
        return pairing.play_batch(piece)
    return [pairing.play_game(piece)]


def _alone_at_first(
    pairing: Pairing,
    pieces: Iterator[Any],
    count: int,
    workers: int,
    spread: Callable[..., Results],
) -> Results:
    """Then `spread` takes over, if enough is left to pay for more processes."""
    began = math.inf
    for timed, piece in enumerate(pieces):
        yield _play_piece(pairing, piece)
        began = min(began, time.monotonic())  # The first piece may have had to compile.
        spent = time.monotonic() - began
        to_come = spent / max(timed, 1) * (count - timed - 1)
        if workers > 1 and spent > _SECONDS_ALONE and to_come > _SECONDS_WORTH_WORKERS:
            yield from spread(pairing, pieces, workers)
            workers = 1  # Whatever it has left is played here.


def _in_processes(pairing: Pairing, pieces: Iterator[Any], workers: int) -> Results:
    """New processes for each match, because old ones hold the code that they first imported."""
    taking, stopped = threading.Lock(), threading.Event()
    given = [each.given for each in pairing.entrants]

    def lane(child: Child) -> Iterator[list[PlayedGame | Wins]]:
        try:
            child.build(_Worker, pairing.fixture, given, pairing.forfeit, pairing.with_moves)
            # A module that was changed in memory, or on disk alone, is another agent over there.
            if child.call("as_loaded") != [each.as_loaded for each in pairing.entrants]:
                return
        except ValueError:
            return
        size = 1
        while not stopped.is_set():
            with taking:
                if not (taken := list(itertools.islice(pieces, size))):
                    return
            began = time.monotonic()
            played, error = child.call("play", taken)
            size = size * 2 if time.monotonic() - began < _SECONDS_A_PIECE else -(-size // 2)
            yield played
            if error:
                raise error

    with contextlib.ExitStack() as stack:
        children = []
        for _ in range(workers):
            children.append(Child(" or ".join(e.name for e in pairing.entrants if not e.built_in)))
            stack.callback(children[-1].stop)
        yield from _merged([lane(child) for child in children], stopped)


class _Worker:
    def __init__(self, fixture: Fixture, given: list[AgentLike], *options: bool) -> None:
        agent, opponent = map(Entrant, given, fixture.names, [False] * 2, [None] * 2)
        self.pairing = Pairing(fixture, (agent, opponent), *options)

    def as_loaded(self) -> list[str]:
        return [each.as_loaded for each in self.pairing.entrants]

    def play(self, pieces: list[Any]) -> tuple[list[PlayedGame | Wins], Exception | None]:
        """The games that ended, and the fault that stopped the rest."""
        played: list[PlayedGame | Wins] = []
        try:
            for piece in pieces:
                played += _play_piece(self.pairing, piece)
        except AgentError as error:
            return played, as_fault(error)
        return played, None
