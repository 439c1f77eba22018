"""A process that keeps one object and answers calls of its methods. `host.py` is its other end."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import cloudpickle

from ..faults import Fault

LOADING_SECONDS = 60
"""For starting, for setting a game up, and for importing and compiling within one move."""
_GRACE_SECONDS = 0.25  # The host times the move itself, and its answer needs time to arrive.
_THREAD_SETTINGS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"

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
    os.system(f"taskkill /F /T /PID {sys.argv[1]}")
else:
    os.killpg(int(sys.argv[1]), 9)
"""
_APART: dict[str, Any] = (  # Out of reach of the terminal's Ctrl-C, which is this process's affair.
    {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    if sys.platform == "win32"
    else {"start_new_session": True}
)


class Child:
    """It ends, with whatever it has started, when it is stopped or when this process dies."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _HOST, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_THREAD_SETTINGS, "1"),
            **_APART,
        )
        self._guardian: Any = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARDIAN, str(self._process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **_APART,
        )
        self._deadline, self._overdue = math.inf, False
        self._stopped, self._stopping = threading.Event(), threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._stopped.is_set()

    def build(self, maker: Callable[..., Any], *arguments: Any, limit: float = math.inf) -> None:
        """Make the object whose methods are called from now on."""
        self.call("", maker, *arguments, limit=limit)

    def call(self, method: str, *arguments: Any, limit: float = math.inf) -> Any:
        """Its value, or the `ValueError` that it raises. Losing the process is a `Fault`."""
        return self.timed_call(method, arguments, limit, None)[0]

    def timed_call(
        self, method: str, arguments: tuple[Any, ...], limit: float, seconds: float | None
    ) -> tuple[Any, float]:
        """Also what was left of `seconds`. Importing and compiling have `limit` more."""
        request = cloudpickle.dumps((method, arguments, seconds))
        latest = time.monotonic() + limit + (seconds or 0)
        left = math.inf if seconds is None else seconds
        try:
            self._deadline = min(latest, time.monotonic() + left + _GRACE_SECONDS)
            self._process.stdin.write(request)
            self._process.stdin.flush()
            while (reply := cloudpickle.load(self._process.stdout))[0] == "clock":
                left = reply[1]
                self._deadline = min(latest, time.monotonic() + left + _GRACE_SECONDS)
        except Exception:  # However the pipe broke, the process is of no more use.
            raise self._loss(left < math.inf, limit) from None
        except BaseException:
            self.stop()
            raise
        finally:
            self._deadline = math.inf
        if reply[0] == "error":
            raise reply[1]
        return reply[1], reply[2]

    def stop(self) -> None:
        with self._stopping:
            if self.alive:
                self._stopped.set()
                self._guardian.communicate(b"x")
                self._process.kill()
                self._process.wait()
                with contextlib.suppress(OSError):
                    self._process.stdin.close()

    def __del__(self) -> None:
        if hasattr(self, "_process"):
            self._process.stdout.close()

    def _watch(self) -> None:
        while not self._stopped.wait(0.05):
            if time.monotonic() > self._deadline:
                self._overdue = True
                self.stop()

    def _loss(self, moving: bool, limit: float) -> Fault:
        self.stop()
        if not self._overdue:
            return Fault(f"agent {self.name} {_ending(self._process.returncode)}", "crash")
        if moving:
            return Fault(f"agent {self.name} was late", "late")
        return Fault(f"agent {self.name} took more than {limit:g} s to load or compile", "stuck")


def _ending(status: int) -> str:
    if status < 0:
        return f"lost its process to a signal: {signal.strsignal(-status)}"
    return f"ended its process with exit status {status}"
