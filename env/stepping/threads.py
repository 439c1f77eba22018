"""Sharing a batch's games out among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any


class ThreadPool:
    """Up to `threads` threads, the caller's among them, with one slice of the games each."""

    def __init__(self, games: int, threads: int) -> None:
        parts = min(threads, games)
        self._parts = [slice(games * k // parts, games * (k + 1) // parts) for k in range(parts)]
        # By process, because a forked child does not inherit running threads.
        self._executors: dict[int, ThreadPoolExecutor] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_executors": {}}

    def share_out(self, work: Callable[[slice], None]) -> None:
        """Returns, or raises, only once every thread has finished."""
        mine, *rest = self._parts
        if not rest:
            return work(mine)
        if (process := os.getpid()) not in self._executors:
            self._executors[process] = ThreadPoolExecutor(len(rest))
        others = [self._executors[process].submit(work, part) for part in rest]
        try:
            work(mine)
        finally:
            wait(others)
        for other in others:
            other.result()
