"""The terminal and the shell that a command runs in."""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from .output import console

WINDOWS = os.name == "nt"
# The alternate screen keeps no scrollback. Wiping the scrollback too covers terminals without one.
PRIVATE_ON = "\x1b[?1049h\x1b[H\x1b[2J"
PRIVATE_OFF = "\x1b[H\x1b[2J\x1b[3J\x1b[?1049l"


def has_terminal() -> bool:
    """Whether a person is typing at a screen that can be redrawn."""
    streams = (sys.stdin, sys.stdout)
    return all(stream and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"


def command_line(*arguments: object, program: str = "thirtyone") -> str:
    """A command to suggest, quoted for this system's shell."""
    quote = _quoted_for_windows if WINDOWS else shlex.quote
    return " ".join([program, *(quote(str(word)) for word in arguments)])


def _quoted_for_windows(word: str) -> str:
    """For cmd and PowerShell. `list2cmdline` would leave `&`, `(` and `;` for them to obey."""
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    # Backslashes before a quotation mark would escape it.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


@contextlib.contextmanager
def private_screen() -> Iterator[None]:
    """Whatever is printed inside is wiped afterwards, from the scrollback too."""
    _wipe(PRIVATE_ON)
    try:
        yield
    finally:
        _wipe(PRIVATE_OFF)


def _wipe(codes: str) -> None:
    if console().legacy_windows:  # Such a console would print the codes, and obey none.
        sys.stdout.flush()
        os.system("cls")
    else:
        print(codes, end="", flush=True)


@contextlib.contextmanager
def drawing_on_stdout() -> Iterator[None]:
    """Textual draws on `sys.__stderr__`, which may lead to a log file."""
    system: Any = sys  # Its type stubs call the name final.
    usual, system.__stderr__ = sys.__stderr__, sys.__stdout__
    try:
        yield
    finally:
        system.__stderr__ = usual
