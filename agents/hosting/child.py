"""A process that keeps one object and answers calls of its methods. `host.py` is its other end."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Any

import cloudpickle

from .faults import Fault

_GRACE_SECONDS = 0.25  # The host times the move itself, and its answer needs time to arrive.
_TICK_SECONDS, _PAUSE_SECONDS = 0.02, 0.1
_THREAD_POOLS = "OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR"
_SETTINGS = {f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS}
_SETTINGS |= {"VECLIB_MAXIMUM_THREADS": "1", "PYTHONHASHSEED": "0"}

# The user's folders come first on the path only once this package's imports are done.
_HOST = f"""
import sys
path, sys.argv[1:] = sys.argv[1:], []
sys.path += path
from {__package__}.host import serve
sys.path[:] = path
serve()
"""
# A thread in the host could not do this job: an agent may never let go of the interpreter lock.
_GUARDIAN = """
import os, sys
sys.stdin.buffer.read(1)
if os.name == "nt":
    os.system(f"taskkill /F /T /PID {sys.argv[1]} >NUL 2>&1")
else:
    os.killpg(int(sys.argv[1]), 9)
"""


def _python(*arguments: object, **streams: Any) -> Any:
    """Out of reach of the terminal's Ctrl-C, which is this process's affair."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdin=subprocess.PIPE,
        env=os.environ | _SETTINGS,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


class Child:
    """It ends, with whatever it has started, when it is stopped or when this process dies."""

    def __init__(self, name: str) -> None:
        self.name, self.alive = name, True
        self._process = _python("-P", "-c", _HOST, *sys.path, stdout=subprocess.PIPE)
        silent = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        self._guardian = _python("-I", "-S", "-c", _GUARDIAN, self._process.pid, **silent)
        self._deadline, self._overdue = math.inf, False
        self._ticked, self._paused, self._lock = time.monotonic(), 0.0, threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def call(
        self, method: Any, *arguments: Any, limit: float = math.inf, seconds: float = math.inf
    ) -> Any:
        """A method's value, or what it raises. Given a callable, it keeps what that returns.

        The call may take `seconds`, and `limit` more to import and compile. `left` is then what
        remained of `seconds`. Losing the process is a `Fault`.
        """
        request = cloudpickle.dumps((method, arguments, seconds))
        latest = self._now() + limit + (seconds if seconds < math.inf else 0)
        paused = self._paused
        reply: Any = "clock", None, seconds
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            while True:
                # The child's own clock runs on through a pause.
                now, self.left = self._now(), reply[2] + self._paused - paused
                if reply[0] != "clock":
                    break
                self._deadline = min(latest, now + self.left + _GRACE_SECONDS)
                reply = cloudpickle.load(self._process.stdout)
        except Exception:  # However the pipe broke, the process is of no more use.
            raise self._loss(reply[2] < math.inf, limit) from None
        except BaseException:
            self.stop()
            raise
        finally:
            self._deadline = math.inf
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def stop(self) -> None:
        with self._lock:
            if self.alive:
                self.alive = False
                self._guardian.communicate(b"x")
                self._process.kill()
                self._process.wait()
                with contextlib.suppress(OSError):
                    self._process.stdin.close()

    def __del__(self) -> None:
        if hasattr(self, "_process"):
            self._process.stdout.close()

    def _now(self) -> float:
        """A clock that stands still while this process does, as when it is suspended."""
        with self._lock:
            gap, self._ticked = (now := time.monotonic()) - self._ticked, now
            self._paused += gap if gap > _PAUSE_SECONDS else 0
            return now - self._paused

    def _watch(self) -> None:
        while self.alive:
            time.sleep(_TICK_SECONDS)
            if self._now() > self._deadline:
                self._overdue = True
                self.stop()

    def _loss(self, moving: bool, limit: float) -> Fault:
        self.stop()
        who, status = f"agent {self.name}", self._process.returncode
        if self._overdue and moving:
            return Fault(f"{who} was late", "late")
        if self._overdue:
            return Fault(f"{who} took more than {limit:g} s to load or compile", "stuck")
        if status < 0:
            return Fault(
                f"{who} lost its process to a signal: {signal.strsignal(-status)}", "crash"
            )
        return Fault(f"{who} ended its process with exit status {status}", "crash")
