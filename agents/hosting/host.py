"""What runs in a `Child`: it reads calls, times them, and sends back what came of them."""

import builtins
import contextlib
import importlib
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import cloudpickle
from numba.core import event

from ..base import AgentError
from .faults import as_fault


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)  # An agent's prints are not results.
    sys.stdout = sys.stderr
    if sys.platform != "win32":  # A fork that held the pipe open would hide this process's death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nowhere, replies.fileno()))

    def send(*reply: Any) -> None:
        replies.write(cloudpickle.dumps(reply))
        replies.flush()

    clock, kept = MoveClock(lambda left: send("clock", None, left)), None
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments, seconds = cloudpickle.load(requests)
            clock.start(seconds)
            try:
                if isinstance(method, str):
                    reply = "value", getattr(kept, method)(*arguments)
                else:
                    kept, reply = method(*arguments), ("value", None)
            except (ValueError, KeyboardInterrupt) as error:
                reply = "error", as_fault(error) if isinstance(error, AgentError) else error
            send(*reply, clock.stop())


class MoveClock(event.Listener):
    """It stands still while the moving thread imports a module, or Numba compiles.

    It hooks every import, so it is for a process that only runs agents. `tell` gets the seconds
    that are left whenever the clock stands still (infinity) or runs again.
    """

    def __init__(self, tell: Callable[[float], None]) -> None:
        self._tell, self._due, self._left, self._pauses = tell, math.inf, math.inf, 0
        event.register("numba:compiler_lock", self)
        usual_import = builtins.__import__

        def timed_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            module = None if level else sys.modules.get(name)
            if module and all(each in vars(module) for each in fromlist or ()):
                return usual_import(name, globals, locals, fromlist, level)
            with self._paused():
                return usual_import(name, globals, locals, fromlist, level)

        builtins.__import__ = timed_import
        importlib.import_module = self._paused()(importlib.import_module)

    def start(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds

    def stop(self) -> float:
        """The seconds that were left; below zero if the time had run out."""
        due, self._due = self._due, math.inf
        return due - time.monotonic()

    @contextlib.contextmanager
    def _paused(self) -> Iterator[None]:
        self.on_start(None)
        try:
            yield
        finally:
            self.on_end(None)

    @property
    def _counts(self) -> bool:
        return self._due < math.inf and threading.current_thread() is threading.main_thread()

    def on_start(self, event: Any) -> None:
        if self._counts:
            self._pauses += 1
            if self._pauses == 1:
                self._left = self._due - time.monotonic()
                self._tell(math.inf if self._left > 0 else self._left)

    def on_end(self, event: Any) -> None:
        if self._counts:
            self._pauses -= 1
            if not self._pauses:
                self._due = time.monotonic() + self._left
                self._tell(self._left)
