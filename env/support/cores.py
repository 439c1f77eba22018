"""Using every core for independent pieces of work."""

import collections
import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_lock, _users, _limits = threading.Lock(), [0], contextlib.ExitStack()


def usable_cores() -> int:
    from joblib import cpu_count  # It knows of containers' limits.

    return cpu_count()


@functools.lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """Finding them takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


@contextlib.contextmanager
def one_thread_each() -> Iterator[None]:
    """Keep NumPy, and torch if it is loaded, from starting threads of their own inside ours."""
    with _lock:  # The limits are the whole process's, so the last to leave restores them.
        if not _users[0]:
            _limits.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
            if torch := sys.modules.get("torch"):
                _limits.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)
        _users[0] += 1
    try:
        yield
    finally:
        with _lock:
            _users[0] -= 1
            if not _users[0]:
                _limits.close()


def in_order(
    pool: Executor, work: Callable[[Piece], Result], pieces: Iterable[Piece], workers: int
) -> Iterator[Result]:
    """Like `pool.map`, but few pieces are begun ahead, so there may be no end to them."""
    ahead: collections.deque[Future[Result]] = collections.deque()
    for piece in pieces:
        ahead.append(pool.submit(work, piece))
        if len(ahead) > 4 * workers:
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()


def in_threads(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], workers: int
) -> Generator[Result, None, None]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield from in_order(pool, work, pieces, workers)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Its caller may need to stop the rest.
