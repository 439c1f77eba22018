"""What runs in a `Child`: it reads calls, times them, and sends back what came of them."""

import contextlib
import os
import sys
from typing import Any

import cloudpickle

from ..base import AgentError
from .faults import as_fault
from .move_clock import MoveClock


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
