"""The terminal that the game runs in."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator


def has_terminal() -> bool:
    """Whether a person is typing at a screen that can be redrawn."""
    streams = (sys.stdin, sys.stdout)
    return all(stream and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"


def command_line(*arguments: str) -> str:
    """A `thirtyone` command, quoted for this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["thirtyone", *arguments])


@contextlib.contextmanager
def tidy_on_sigterm() -> Iterator[None]:
    """Take a polite kill as Ctrl-C, so that cards leave the screen and the terminal is restored."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
